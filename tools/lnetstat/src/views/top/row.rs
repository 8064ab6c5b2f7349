// SPDX-License-Identifier: MIT OR Apache-2.0

//! One line of a table. What the source does not have is `None`, never zero.

use std::cmp::Ordering;

use lnet_sysfs::{Change, Conn, Count, Interval, Ni, Nid, PeerNi, Record, Sample, Stat};

use crate::model::levels::{count, has_failed, queued_on, total, waiting_for};
use crate::views::printable::printable;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    Ni(Nid),
    /// By its primary NID.
    Peer(Nid),
    PeerNi(Nid),
    Conn(u64),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Order {
    /// Messages sent and received a second, most first
    #[default]
    Rate,
    /// Messages that wait, most first
    Queue,
    /// Free send credits, fewest first
    Credits,
    /// Health, lowest first
    Health,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub key: Key,
    pub name: String,
    /// What a filter matches besides the name: a peer's other NIDs.
    pub aliases: String,
    /// Messages a second.
    pub sent: Option<f64>,
    pub received: Option<f64>,
    pub dropped: Option<f64>,
    pub queued: Option<u64>,
    pub credits: Option<i64>,
    pub health: Option<i64>,
    /// A connection's sends that the device has not completed.
    pub posted: Option<u64>,
    pub has_failed: bool,
}

impl Row {
    pub fn rate(&self) -> f64 {
        self.sent.unwrap_or(0.0) + self.received.unwrap_or(0.0)
    }

    pub fn matches(&self, filter: &str) -> bool {
        self.name.contains(filter) || self.aliases.contains(filter)
    }

    /// Ties keep the order of the NIDs, so that idle rows stand still.
    pub fn compare(&self, other: &Self, order: Order) -> Ordering {
        let lowest_first = |level: fn(&Self) -> Option<i64>| {
            level(self)
                .unwrap_or(i64::MAX)
                .cmp(&level(other).unwrap_or(i64::MAX))
        };
        let chosen = match order {
            Order::Rate => Ordering::Equal,
            Order::Queue => other.queued.cmp(&self.queued),
            Order::Credits => lowest_first(|row| row.credits),
            Order::Health => lowest_first(|row| row.health),
        };
        chosen
            .then(other.rate().total_cmp(&self.rate()))
            .then_with(|| self.key.cmp(&other.key))
    }

    /// With the rates of the counters of messages sent, received and dropped.
    fn new<O>(key: Key, change: &Change<'_>, counters: [Stat<O, Count>; 3]) -> Self {
        let [sent, received, dropped] = counters.map(|counter| change.per_second(counter));
        Self {
            key,
            name: String::new(),
            aliases: String::new(),
            sent,
            received,
            dropped,
            queued: None,
            credits: None,
            health: None,
            posted: None,
            has_failed: false,
        }
    }

    /// Rates and queues add up. Credits and health are those of the worst NID that has them.
    fn absorb(&mut self, other: Self) {
        let sum = |a: Option<f64>, b: Option<f64>| Some(a? + b?);
        let least = |a: Option<i64>, b| a.into_iter().chain(b).min();
        self.sent = sum(self.sent, other.sent);
        self.received = sum(self.received, other.received);
        self.dropped = sum(self.dropped, other.dropped);
        self.queued = total([self.queued, other.queued]);
        self.credits = least(self.credits, other.credits);
        self.health = least(self.health, other.health);
        self.aliases.extend([" ", &other.name]);
    }
}

/// The loopback NI has no credits and no health, so it is shown only while it has traffic.
pub fn nis(before: &Sample, after: &Sample) -> Vec<Row> {
    let rows = Interval::new(before, after)
        .nis()
        .filter_map(|(ni, change)| {
            let shares = after.cpts_of(ni.nid);
            let row = Row {
                name: format!(
                    "{} {}",
                    ni.nid,
                    printable(ni.interface().unwrap_or_default())
                ),
                queued: total(
                    shares
                        .iter()
                        .map(|share| waiting_for(share.available_tx_credits())),
                )
                .filter(|_| !shares.is_empty()),
                credits: ni.available_tx_credits(),
                health: ni.health_value(),
                has_failed: has_failed(ni) == Some(true),
                ..Row::new(
                    Key::Ni(ni.nid),
                    &change,
                    [Ni::SEND_COUNT, Ni::RECV_COUNT, Ni::DROP_COUNT],
                )
            };
            match ni.nid.is_loopback() {
                true => (row.rate() > 0.0).then_some(Row {
                    credits: None,
                    health: None,
                    ..row
                }),
                false => Some(row),
            }
        });
    rows.collect()
}

pub fn peers(before: &Sample, after: &Sample) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    for (peer_ni, change) in Interval::new(before, after).peer_nis() {
        let (key, row) = (
            Key::Peer(peer_ni.primary),
            peer_ni_row(after, peer_ni, &change),
        );
        match rows.last_mut().filter(|peer| peer.key == key) {
            Some(peer) => peer.absorb(row),
            None if peer_ni.nid == peer_ni.primary => rows.push(Row { key, ..row }),
            None => rows.push(Row {
                key,
                name: peer_ni.primary.to_string(),
                aliases: row.name.clone(),
                ..row
            }),
        }
    }
    rows
}

pub fn nids_of(primary: Nid, before: &Sample, after: &Sample) -> Vec<Row> {
    let rows = after.peer(primary).iter().map(|peer_ni| {
        let earlier = before
            .peer_nis
            .iter()
            .find(|earlier| earlier.nid == peer_ni.nid);
        peer_ni_row(
            after,
            peer_ni,
            &Interval::new(before, after).change(earlier.map(|earlier| &earlier.record), peer_ni),
        )
    });
    rows.collect()
}

pub fn conns_of(primary: Nid, sample: &Sample) -> Vec<Row> {
    let pairs = sample
        .peer(primary)
        .iter()
        .flat_map(|peer_ni| sample.lnd_peers_of(peer_ni.nid));
    pairs
        .flat_map(|pair| sample.conns_of(pair.peer, pair.local))
        .map(conn_row)
        .collect()
}

fn peer_ni_row(sample: &Sample, peer_ni: &PeerNi, change: &Change<'_>) -> Row {
    let in_lnd = sample.lnd_peers_of(peer_ni.nid).iter().map(|pair| {
        let on_conns = sample.conns_of(pair.peer, pair.local).iter().map(queued_on);
        total(on_conns.chain([pair.waiting_msgs()]))
    });
    Row {
        name: peer_ni.nid.to_string(),
        queued: total(in_lnd.chain([waiting_for(peer_ni.available_tx_credits())])),
        // A NID behind a router has no credits, which is not the same as none left.
        credits: peer_ni
            .available_tx_credits()
            .filter(|_| peer_ni.max_ni_tx_credits() != Some(0)),
        health: peer_ni.health_value(),
        ..Row::new(
            Key::PeerNi(peer_ni.nid),
            change,
            [PeerNi::SEND_COUNT, PeerNi::RECV_COUNT, PeerNi::DROP_COUNT],
        )
    }
}

fn conn_row(conn: &Conn) -> Row {
    let kind = printable(conn.r#type().unwrap_or_default());
    Row {
        key: Key::Conn(conn.id),
        name: format!("{:<3} {} → {} {kind}", conn.id, conn.local, conn.peer),
        aliases: String::new(),
        sent: None,
        received: None,
        dropped: None,
        queued: queued_on(conn),
        credits: conn.credits(),
        health: None,
        posted: count(conn.nsends_posted()),
        has_failed: false,
    }
}

/// The record behind a row, if there is just one and it is still there.
pub fn record_of(key: Key, sample: &Sample) -> Option<&Record> {
    Some(match key {
        Key::Ni(nid) => sample.ni(nid)?,
        Key::PeerNi(nid) => sample.peer_nis.iter().find(|peer_ni| peer_ni.nid == nid)?,
        Key::Conn(id) => sample.conns.iter().find(|conn| conn.id == id)?,
        Key::Peer(_) => return None,
    })
}
