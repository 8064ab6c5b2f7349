// SPDX-License-Identifier: MIT OR Apache-2.0

//! Messages that wait, by how far each has come.

use std::collections::HashMap;
use std::time::Duration;

use lnet_sysfs::{Conn, LndPeer, Messages, Nid, Origin, PeerNi, Sample};

use crate::limits::{BUSY_CONNECTION, YOUNGEST_WAIT};
use crate::model::levels::{in_flight, is_positive};
use crate::model::system::sockets::{StuckSocket, Trouble};
use crate::node::window::Window;

const TCP_RTO_MIN: Duration = Duration::from_millis(200);
const TCP_TIMEOUT_INIT: Duration = Duration::from_secs(1);

/// In the order in which a message passes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Discovery,
    /// It holds a credit or waits for one, and nothing has been sent or received. On o2ib that is
    /// all that can be told without the module.
    Credit,
    Connection,
    /// The peer's adapter or TCP has not acknowledged it.
    Acknowledgement,
    /// They have, and the peer's LND does not take it in.
    Reception,
    /// It is sent, and LNet awaits its reply or acknowledgement. The NID is the next hop.
    Response,
    /// A buffer is posted for the reply or the bulk data of an RPC. The NID is the server's.
    Reply,
}

#[derive(Clone, Copy, Debug)]
pub struct Wait {
    pub nid: Nid,
    pub local: Option<Nid>,
    pub stage: Stage,
    /// At least.
    pub age: Duration,
    /// On tcp, those that are not acknowledged.
    pub bytes: Option<u64>,
}

impl Wait {
    fn new(nid: Nid, local: Option<Nid>, stage: Stage, age: Duration) -> Self {
        Self {
            nid,
            local,
            stage,
            age,
            bytes: None,
        }
    }
}

pub fn of(window: &Window) -> impl Iterator<Item = Wait> {
    let sample = window.last();
    let posted = window.posted().next_back().unwrap_or_default().iter();
    let replies = posted.map(|posted| Wait::new(posted.peer, None, Stage::Reply, posted.age));
    let pairs = sample.lnd_peers.iter();
    let conns = sample.conns.iter();
    (responses(sample).chain(replies))
        .chain(pairs.filter_map(|pair| for_connection(window, pair)))
        .chain(conns.filter_map(|conn| in_connection(window, conn)))
        .chain(in_sockets(window))
        .chain(for_discovery(window))
        .chain(for_credit(window))
        .chain(unanswered_gets(window))
        .filter(|wait| wait.age >= YOUNGEST_WAIT)
}

fn responses(sample: &Sample) -> impl Iterator<Item = Wait> {
    sample.all::<Messages>().filter_map(|messages| {
        let nid = messages.nid(Messages::OLDEST_RESPONSE_PEER.name())?;
        let age = Duration::from_millis(messages.oldest_response_ms()?);
        Some(Wait::new(nid, None, Stage::Response, age))
    })
}

fn for_connection(window: &Window, pair: &LndPeer) -> Option<Wait> {
    let is_waiting =
        |pair: &LndPeer| pair.active_conns() == Some(0) && is_positive(pair.waiting_msgs());
    if !is_waiting(pair) {
        return None;
    }
    let age = match pair.oldest_msg_ms() {
        Some(age) => Duration::from_millis(age),
        None => window
            .track(pair)?
            .always(is_waiting)
            .then(|| window.length())?,
    };
    Some(Wait::new(
        pair.peer,
        Some(pair.local),
        Stage::Connection,
        age,
    ))
}

fn in_connection(window: &Window, conn: &Conn) -> Option<Wait> {
    if !super::has_work(conn) {
        return None;
    }
    let age = Duration::from_millis(conn.oldest_msg_ms().unwrap_or(0));
    let wait = |stage, age| Wait {
        bytes: conn.unacked_bytes(),
        ..Wait::new(conn.peer, Some(conn.local), stage, age)
    };
    if let Some(timeouts @ 1..) = conn.backoff() {
        // When the peer has no room, TCP sends probes, and does not count them as sent again.
        let stage = match conn.retransmits() {
            Some(again) if again < timeouts => Stage::Reception,
            _ => Stage::Acknowledgement,
        };
        return Some(wait(stage, (TCP_RTO_MIN * backed_off(timeouts)).max(age)));
    }
    if is_positive(conn.unacked_bytes()) {
        return stands_in_socket(window, conn)
            .then(|| wait(Stage::Acknowledgement, window.length()));
    }
    // A message's age includes its wait for a credit, so on o2ib it counts only while nothing is sent.
    let posted = conn.nsends_posted()?;
    let track = window.track(conn);
    let has_sent = track.is_some_and(|track| !track.is_steady(Conn::LAST_SEND_NS));
    let is_busy = window.rise_of(conn.peer).received > BUSY_CONNECTION && has_sent;
    let age = match conn.oldest_msg_ms() {
        _ if is_busy => return None,
        Some(1..) => age,
        _ => (window.track(conn)?.is_steady(Conn::LAST_SEND_NS)).then(|| window.length())?,
    };
    let stage = match posted {
        1.. => Stage::Acknowledgement,
        _ => Stage::Reception,
    };
    Some(wait(stage, age))
}

/// TCP does not back off if this host drops its segments. A busy socket can have the same number of bytes
/// in each sample too, but no message that is older than all of them.
fn stands_in_socket(window: &Window, conn: &Conn) -> bool {
    let is_old = |messages: &Messages| {
        messages.nid(Messages::OLDEST_MSG_PEER.name()) == Some(conn.peer)
            && messages.oldest_msg_state() == Some("sending")
            && messages.oldest_msg_ms().map(Duration::from_millis) >= Some(window.length())
    };
    window.last().all::<Messages>().any(is_old)
        && window
            .track(conn)
            .is_some_and(|track| track.is_steady(Conn::UNACKED_BYTES))
}

/// How many times TCP's first timeout has passed. Each doubles it.
fn backed_off(timeouts: u64) -> u32 {
    (1 << timeouts.min(9)) - 1
}

fn in_sockets(window: &Window) -> impl Iterator<Item = Wait> {
    let timeless = |socket| StuckSocket {
        timeouts: 0,
        ..socket
    };
    let mut counts = HashMap::<_, usize>::new();
    for socket in window.samples().flat_map(StuckSocket::all) {
        *counts.entry(timeless(socket)).or_default() += 1;
    }
    StuckSocket::all(window.last()).map(move |socket| {
        let (stage, least) = match socket.trouble {
            // From Linux 6.5 the first of these timeouts do not double.
            Trouble::Connecting => (
                Stage::Connection,
                TCP_TIMEOUT_INIT * socket.timeouts.min(255) as u32,
            ),
            Trouble::Retransmitting => (
                Stage::Acknowledgement,
                TCP_RTO_MIN * backed_off(socket.timeouts),
            ),
            Trouble::Probing => (Stage::Reception, Duration::ZERO),
        };
        let stands = counts[&timeless(socket)] == window.samples().count();
        let age = if stands {
            least.max(window.length())
        } else {
            least
        };
        Wait {
            bytes: Some(socket.bytes),
            ..Wait::new(socket.peer, Some(socket.local), stage, age)
        }
    })
}

fn for_discovery(window: &Window) -> impl Iterator<Item = Wait> {
    let waiting = window.persistent(|peer_ni: &PeerNi| {
        peer_ni.nid == peer_ni.primary && is_positive(peer_ni.discovery_msgs())
    });
    waiting.map(|track| Wait::new(track.last().nid, None, Stage::Discovery, window.length()))
}

/// Without the module: GETs were sent in the first interval, and nothing has come from the peer since.
fn unanswered_gets(window: &Window) -> impl Iterator<Item = Wait> {
    let sample = window.last();
    let first = window
        .steps()
        .next()
        .filter(|_| sample.origin == Origin::Stock);
    let asked = first
        .into_iter()
        .flat_map(|step| step.peers().map(|(nid, rise)| (nid, rise, step.elapsed)));
    let unanswered = asked.filter(move |(nid, rise, _)| {
        let was_read = sample
            .peer_nis
            .first()
            .is_some_and(|ni| ni.recv_count().is_some());
        was_read && rise.gets > 0 && window.rise_of(*nid).received == 0
    });
    unanswered.map(|(nid, _, elapsed)| {
        Wait::new(
            nid,
            None,
            Stage::Response,
            window.length().saturating_sub(elapsed),
        )
    })
}

fn for_credit(window: &Window) -> impl Iterator<Item = Wait> {
    let holding = window.persistent(|peer_ni: &PeerNi| is_positive(in_flight(peer_ni)));
    holding.filter_map(|track| {
        let peer_ni = track.last();
        let rise = window.rise_of(peer_ni.nid);
        let were_read = peer_ni.send_count().and(peer_ni.recv_count()).is_some();
        (were_read && rise.sent == 0 && rise.received == 0)
            .then(|| Wait::new(peer_ni.nid, None, Stage::Credit, window.length()))
    })
}
