// SPDX-License-Identifier: MIT OR Apache-2.0

//! What waits for each peer NID, what failed, and when it was last heard.
//!
//! This node's own NIDs are left out: LNet pings them to restore their health, as if they were peers.

mod failures;
mod waits;

use std::collections::HashMap;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use lnet_sysfs::{Conn, Counters, EventKind, Net, Ni, Nid, PeerNi};

pub use self::failures::{Failure, Refusal, errno_of, is_lack_of_resources};
pub use self::waits::{Stage, Wait};
use super::Window;
use super::steps::{Counts, of_nid};
use crate::limits::{LARGE_MESSAGE, STALL};
use crate::model::levels::{
    in_flight, is_positive, is_remote, is_starved, is_unhealthy, queued_on, total,
};
use crate::model::routes;

#[derive(Default)]
pub struct Evidence {
    /// In the order of their peer NIDs.
    waits: Vec<Wait>,
    /// The last error of each pair of NIDs that has no connection, in the same order.
    failures: Vec<Failure>,
    /// Where each peer NID is in the last sample.
    positions: HashMap<Nid, usize>,
    /// When each peer NID last connected, as far as the events go back.
    connected: HashMap<Nid, SystemTime>,
    /// Each route's gateway, by its primary NID, with its remote net and whether it is known to be down. In order.
    routes: Vec<(Nid, Net, bool)>,
}

impl Evidence {
    pub fn of(window: &Window) -> Self {
        let sample = window.last();
        let mut evidence = Self::default();
        let nids = sample.peer_nis.iter().map(|peer_ni| peer_ni.nid);
        evidence.positions = nids.zip(0..).collect();
        for event in window
            .events()
            .filter(|event| event.kind() == Some(EventKind::Connect))
        {
            evidence.connected.extend(event.peer().zip(event.time()));
        }
        let routes = routes::of(sample).into_iter().map(|listed| {
            let position = evidence.positions.get(&listed.gateway);
            let primary = position.map_or(listed.gateway, |at| sample.peer_nis[*at].primary);
            (primary, listed.net, listed.is_up() == Some(false))
        });
        evidence.routes = routes.collect();
        evidence.routes.sort_unstable();
        let peer_ni = |nid| evidence.positions.get(&nid).map(|at| &sample.peer_nis[*at]);
        // LNet goes on awaiting the reply to a GET that it failed to send.
        let got_nothing = |nid| {
            peer_ni(nid)
                .is_some_and(|ni| [ni.send_count(), ni.last_alive(), in_flight(ni)] == [Some(0); 3])
        };
        for wait in waits::of(window) {
            let is_void = wait.stage == Stage::Response && got_nothing(wait.nid);
            if sample.ni(wait.nid).is_none() && !is_void {
                evidence.waits.push(wait);
            }
        }
        let was_alive = |nid| peer_ni(nid).is_some_and(|ni| is_positive(ni.last_alive()));
        for failure in failures::of(window, was_alive) {
            if sample.ni(failure.nid).is_none() {
                evidence.failures.push(failure);
            }
        }
        evidence.waits.sort_by_key(|wait| wait.nid);
        evidence.failures.sort_by_key(|failure| failure.nid);
        evidence
    }

    pub fn is_gateway(&self, primary: Nid) -> bool {
        self.nets_behind(primary).next().is_some()
    }

    fn nets_behind(&self, gateway: Nid) -> impl Iterator<Item = Net> {
        let routes = of_nid(&self.routes, gateway, |route| route.0).iter();
        routes.map(|(_, net, _)| *net)
    }

    pub fn only_net_behind(&self, gateway: Nid) -> Option<Net> {
        let mut nets = self.nets_behind(gateway);
        nets.next().filter(|_| nets.next().is_none())
    }

    /// Whether each of its remote nets has a live route through another that `is_good`.
    pub fn has_spare_gateway(&self, gateway: Nid, is_good: impl Fn(Nid) -> bool) -> bool {
        self.nets_behind(gateway).all(|net| {
            let mut routes = self.routes.iter();
            routes.any(|route| route.0 != gateway && route.1 == net && !route.2 && is_good(route.0))
        })
    }

    pub fn waits(&self) -> impl Iterator<Item = &Wait> {
        self.waits.iter()
    }

    pub fn waits_for(&self, nid: Nid) -> &[Wait] {
        of_nid(&self.waits, nid, |wait| wait.nid)
    }

    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.failures.iter()
    }

    pub fn failures_of(&self, nid: Nid) -> &[Failure] {
        of_nid(&self.failures, nid, |failure| failure.nid)
    }
}

impl Window {
    pub fn peer_ni(&self, nid: Nid) -> Option<&PeerNi> {
        let position = self.evidence().positions.get(&nid)?;
        self.last().peer_nis.get(*position)
    }

    /// A NID that LNet has no peer for stands alone.
    pub fn primary_of(&self, nid: Nid) -> Nid {
        self.peer_ni(nid).map_or(nid, |peer_ni| peer_ni.primary)
    }

    /// Whether a message came from the NID in the last [`STALL`], or in the window if that is shorter.
    pub fn hears(&self, nid: Nid) -> bool {
        let mut spanned = Duration::ZERO;
        for step in self.steps().rev() {
            if step.of_peer(nid).received > 0 {
                return true;
            }
            spanned = spanned.saturating_add(step.elapsed);
            if spanned >= STALL.mul_f64(0.9) {
                return false;
            }
        }
        let silence = self.last_heard(nid).map(|time| self.age_of(time));
        silence.is_some_and(|silence| silence <= STALL)
    }

    pub fn has_never_heard(&self, nid: Nid) -> bool {
        self.last_heard(nid).is_none()
            && self
                .peer_ni(nid)
                .is_none_or(|ni| ni.recv_count() == Some(0))
    }

    /// In the [latest steps](Self::latest_steps), and apart from its own recovery pings.
    pub fn receives_from_others(&self, ni: &Ni) -> Option<bool> {
        let rises: Vec<_> = self.track(ni)?.rises(Ni::RECV_COUNT).collect();
        let steps = rises.into_iter().rev().zip(self.latest_steps());
        let others = steps
            .map(|(rise, step)| Some(rise?.saturating_sub(step.of_peer(ni.nid).received.into())));
        Some(total(others)? > 0)
    }

    /// LNet counts bytes only for the whole node. So its messages must be large on average, and those
    /// to the NID must keep leaving, through the one NI that there is for it.
    pub fn sends_large_messages(&self, nid: Nid) -> bool {
        let rise = |counters: [_; 2]| {
            let steps = self.intervals().map(|step| step.counters());
            total(steps.flat_map(|change| counters.map(|counter| change?.rise(counter))))
        };
        let bytes = rise([Counters::SEND_LENGTH, Counters::ROUTE_LENGTH]);
        let messages = rise([Counters::SEND_COUNT, Counters::ROUTE_COUNT]);
        bytes
            .zip(messages)
            .is_some_and(|(bytes, messages)| bytes / messages.max(1) >= LARGE_MESSAGE)
            && self.last().lnd_peers_of(nid).len() == 1
            && self.rise_of(nid).sent as usize >= self.steps().count()
    }

    /// Whether this node has another NI on that one's net.
    pub fn has_sibling(&self, local: Nid) -> bool {
        let mut nis = self.last().nis.iter();
        nis.any(|other| other.nid != local && other.nid.net() == local.net())
    }

    /// `None` if it never was, or that is not known.
    pub fn last_heard(&self, nid: Nid) -> Option<SystemTime> {
        unix_time(self.peer_ni(nid)?.last_alive()?)
    }

    /// The rise of all the NIDs of this NID's peer. For a peer behind a router, that of all gateways.
    pub fn rise_of_peer(&self, nid: Nid) -> Counts {
        let sample = self.last();
        let mut primaries = vec![self.primary_of(nid)];
        if sample
            .peer(primaries[0])
            .iter()
            .all(|ni| is_remote(sample, ni.nid))
            && is_remote(sample, nid)
        {
            primaries = self.evidence().routes.iter().map(|route| route.0).collect();
            primaries.sort_unstable();
            primaries.dedup();
        }
        let mut sum = Counts::default();
        let nis = primaries
            .into_iter()
            .flat_map(|primary| sample.peer(primary));
        nis.for_each(|ni| sum += self.rise_of(ni.nid));
        sum
    }

    /// Within the window.
    pub fn has_just_connected(&self, nid: Nid) -> bool {
        self.evidence().connected.get(&nid) > Some(&self.first().time)
    }

    /// Whether its NID has connected to any NI since.
    pub fn has_connected_since(&self, failure: &Failure) -> bool {
        self.evidence().connected.get(&failure.nid) > Some(&failure.time)
    }

    /// Whether any NID of its peer has.
    pub fn has_restarted_since(&self, failure: &Failure) -> bool {
        let mut nis = self.last().peer(self.primary_of(failure.nid)).iter();
        nis.any(|ni| self.evidence().connected.get(&ni.nid) > Some(&failure.time))
    }

    pub fn age_of(&self, time: SystemTime) -> Duration {
        self.last().time.duration_since(time).unwrap_or_default()
    }
}

/// 0 is never.
fn unix_time(seconds: u64) -> Option<SystemTime> {
    UNIX_EPOCH.checked_add(Duration::from_secs(Some(seconds).filter(|time| *time > 0)?))
}

/// Whether a rule may ask for this state of the peer NI once a later sample has come.
pub fn is_notable(peer_ni: &PeerNi) -> bool {
    is_positive(in_flight(peer_ni))
        || is_starved(peer_ni.available_tx_credits())
        || is_starved(peer_ni.available_rtr_credits())
        || is_unhealthy(peer_ni.health_value())
        || is_positive(peer_ni.discovery_msgs())
}

/// The same for a connection.
pub fn has_work(conn: &Conn) -> bool {
    is_positive(conn.oldest_msg_ms())
        || is_positive(conn.backoff())
        || is_positive(conn.unacked_bytes())
        || is_positive(conn.nsends_posted())
        || is_positive(conn.tx_queue())
        || is_positive(conn.active_txs())
        || is_positive(queued_on(conn))
}
