// SPDX-License-Identifier: MIT OR Apache-2.0

//! One line of a table. What the source does not have is `None`, never zero.

use std::cmp::Ordering;
use std::time::Duration;

use lnet_sysfs::{
    Change, Conn, Count, Interval, Net, Ni, Nid, NidSet, PeerNi, Record, Sample, Stat,
};

use crate::sources::names::Names;
use crate::views::printable::printable;
use lnet_diagnosis::model::levels::{count, has_failed, is_remote, queued_on, total, waiting_for};
use lnet_diagnosis::model::routes;
use lnet_diagnosis::model::selection::has_any;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    Ni(Nid),
    /// By its primary NID.
    Peer(Nid),
    PeerNi(Nid),
    Conn(u64),
    Route(Net, Nid),
    /// By its place in the sample's list, which has the same pools while the node routes.
    Pool(usize),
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
    /// The age of the oldest message that waits, greatest first
    Age,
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
    /// Of the oldest message that waits; zero without one.
    pub age: Option<Duration>,
    pub round_trip: Option<Duration>,
    /// An NI that has failed, or a route that is down.
    pub has_failed: bool,
    pub extra: Extra,
}

/// What only the rows of the routes' screen have.
#[derive(Clone, Debug)]
pub enum Extra {
    Nothing,
    Route {
        is_up: Option<bool>,
        hop: Option<i64>,
        priority: Option<u64>,
        reason: Box<str>,
    },
    Pool {
        buffers: Option<i64>,
        fewest: Option<i64>,
    },
}

impl Row {
    pub fn rate(&self) -> f64 {
        self.sent.unwrap_or(0.0) + self.received.unwrap_or(0.0)
    }

    /// With the host in place of the address, once that is known.
    pub fn spelled(&self, names: &Names) -> String {
        match self.key {
            Key::Ni(nid) | Key::Peer(nid) | Key::PeerNi(nid) | Key::Route(_, nid) => {
                // A gateway's name has the NID that its routes have.
                let gateway = self.name.strip_suffix(" gw").and_then(Nid::reported);
                let nid = gateway.unwrap_or(nid);
                self.name.replacen(&nid.to_string(), &names.spell(nid), 1)
            }
            Key::Conn(_) | Key::Pool(_) => self.name.clone(),
        }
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
            _ if matches!(self.key, Key::Route(..)) => other.has_failed.cmp(&self.has_failed),
            Order::Rate => Ordering::Equal,
            Order::Queue => other.queued.cmp(&self.queued),
            Order::Credits => lowest_first(|row| row.credits),
            Order::Health => lowest_first(|row| row.health),
            Order::Age => other.age.cmp(&self.age),
        };
        chosen
            .then(other.rate().total_cmp(&self.rate()))
            .then_with(|| self.key.cmp(&other.key))
    }

    /// With the rates of the counters of messages sent, received and dropped.
    fn new<O>(key: Key, change: &Change<'_>, counters: [Stat<O, Count>; 3]) -> Self {
        let [sent, received, dropped] = counters.map(|counter| change.per_second(counter));
        Self {
            sent,
            received,
            dropped,
            round_trip: round_trip(change),
            ..Self::named(key, String::new())
        }
    }

    pub fn named(key: Key, name: String) -> Self {
        Self {
            key,
            name,
            aliases: String::new(),
            sent: None,
            received: None,
            dropped: None,
            queued: None,
            credits: None,
            health: None,
            posted: None,
            age: None,
            round_trip: None,
            has_failed: false,
            extra: Extra::Nothing,
        }
    }

    /// Rates and queues add up. Credits, health and times are those of the worst NID that has them.
    fn absorb(&mut self, other: Self) {
        let sum = |a: Option<f64>, b: Option<f64>| Some(a? + b?);
        let least = |a: Option<i64>, b| a.into_iter().chain(b).min();
        self.sent = sum(self.sent, other.sent);
        self.received = sum(self.received, other.received);
        self.dropped = sum(self.dropped, other.dropped);
        self.queued = total([self.queued, other.queued]);
        self.credits = least(self.credits, other.credits);
        self.health = least(self.health, other.health);
        self.age = self.age.zip(other.age).map(|(a, b)| a.max(b));
        self.round_trip = self.round_trip.max(other.round_trip);
        self.aliases.extend([" ", &other.name]);
    }
}

/// The greatest of some ages in milliseconds, if all were read.
pub fn oldest(ages: impl IntoIterator<Item = Option<u64>>) -> Option<Duration> {
    let greatest = ages
        .into_iter()
        .try_fold(0, |oldest, age| Some(age?.max(oldest)));
    greatest.map(Duration::from_millis)
}

/// The mean time to a reply or an acknowledgement, of those that came between the two samples. An NI
/// has the same fields as a peer NI.
fn round_trip(change: &Change<'_>) -> Option<Duration> {
    let operations = [
        (
            PeerNi::GET_RTT_SAMPLES.name(),
            PeerNi::GET_RTT_AVG_NSEC.name(),
        ),
        (
            PeerNi::PUT_ACK_SAMPLES.name(),
            PeerNi::PUT_ACK_AVG_NSEC.name(),
        ),
    ];
    let (mut count, mut nanoseconds) = (0.0, 0.0);
    for (samples, mean) in operations {
        let sum = |record: &Record| {
            Some(record.unsigned(samples)? as f64 * record.unsigned(mean)? as f64)
        };
        let new = change.delta(samples)?;
        // After a reset all samples are new.
        let earlier = match Some(new) == change.after.unsigned(samples) {
            true => 0.0,
            false => sum(change.before?)?,
        };
        count += new as f64;
        nanoseconds += sum(change.after)? - earlier;
    }
    Duration::try_from_secs_f64(nanoseconds / count / 1e9).ok()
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
                age: oldest(shares.iter().map(|share| share.oldest_msg_ms()))
                    .filter(|_| !shares.is_empty()),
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
    let routed_as = routes::gateway_nids(after);
    let mut rows: Vec<Row> = Vec::new();
    for (peer_ni, change) in Interval::new(before, after).peer_nis() {
        let (key, row) = (
            Key::Peer(peer_ni.primary),
            peer_ni_row(after, peer_ni, &change),
        );
        // A peer that is on a local net is reached there, whichever other NIDs it has.
        let is_unused = is_remote(after, peer_ni.nid)
            && after
                .peer(peer_ni.primary)
                .iter()
                .any(|ni| !is_remote(after, ni.nid));
        let row = match is_unused {
            true => Row {
                sent: Some(0.0),
                received: Some(0.0),
                dropped: Some(0.0),
                queued: Some(0),
                age: Some(Duration::ZERO),
                ..row
            },
            false => row,
        };
        match rows.last_mut().filter(|peer| peer.key == key) {
            Some(peer) => peer.absorb(row),
            None if peer_ni.nid == peer_ni.primary && peer_ni.gateway() != Some(1) => {
                rows.push(Row { key, ..row })
            }
            None => rows.push(Row {
                key,
                name: match peer_ni.gateway() {
                    Some(1) => format!(
                        "{} gw",
                        routed_as.get(&peer_ni.primary).unwrap_or(&peer_ni.primary)
                    ),
                    _ => peer_ni.primary.to_string(),
                },
                aliases: row.name.clone(),
                ..row
            }),
        }
    }
    rows
}

/// Drops the rows of the peers that have none of `nids`.
pub fn keep_peers(rows: &mut Vec<Row>, sample: &Sample, nids: Option<&NidSet>) {
    rows.retain(|row| match (row.key, nids) {
        (Key::Peer(primary), Some(nids)) => has_any(nids, sample.peer(primary)),
        _ => true,
    });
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
    let ages_in_lnd = sample.lnd_peers_of(peer_ni.nid).iter().flat_map(|pair| {
        let on_conns = sample
            .conns_of(pair.peer, pair.local)
            .iter()
            .map(Conn::oldest_msg_ms);
        on_conns.chain([pair.oldest_msg_ms()])
    });
    let mut counted = Row::new(
        Key::PeerNi(peer_ni.nid),
        change,
        [PeerNi::SEND_COUNT, PeerNi::RECV_COUNT, PeerNi::DROP_COUNT],
    );
    // LNet counts such a NID's messages, and keeps their queues, for the gateway.
    if is_remote(sample, peer_ni.nid) {
        (counted.sent, counted.received, counted.dropped) = (None, None, None);
        return Row {
            name: peer_ni.nid.to_string(),
            health: peer_ni.health_value(),
            ..counted
        };
    }
    Row {
        name: peer_ni.nid.to_string(),
        age: oldest(ages_in_lnd.chain([peer_ni.oldest_msg_ms(), peer_ni.oldest_routed_ms()])),
        queued: total(in_lnd.chain([waiting_for(peer_ni.available_tx_credits())])),
        // A NID behind a router has no credits, which is not the same as none left.
        credits: peer_ni
            .available_tx_credits()
            .filter(|_| peer_ni.max_ni_tx_credits() != Some(0)),
        health: peer_ni.health_value(),
        ..counted
    }
}

fn conn_row(conn: &Conn) -> Row {
    let kind = printable(conn.r#type().unwrap_or_default());
    let name = format!("{:<3} {} → {} {kind}", conn.id, conn.local, conn.peer);
    Row {
        queued: queued_on(conn),
        credits: conn.credits(),
        posted: count(conn.nsends_posted()),
        age: oldest([conn.oldest_msg_ms()]),
        round_trip: conn
            .rtt_us()
            .filter(|time| *time > 0)
            .map(Duration::from_micros),
        ..Row::named(Key::Conn(conn.id), name)
    }
}

/// The record behind a row, if there is just one and it is still there.
pub fn record_of(key: Key, sample: &Sample) -> Option<&Record> {
    Some(match key {
        Key::Ni(nid) => sample.ni(nid)?,
        Key::PeerNi(nid) => sample.peer_nis.iter().find(|peer_ni| peer_ni.nid == nid)?,
        Key::Conn(id) => sample.conns.iter().find(|conn| conn.id == id)?,
        Key::Route(net, gateway) => {
            let mut listed = routes::of(sample).into_iter();
            listed
                .find(|found| (found.net, found.gateway) == (net, gateway))?
                .route
        }
        Key::Pool(place) => sample.router_pools.get(place)?,
        Key::Peer(_) => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use lnet_diagnosis::model::fixture::sample;

    #[test]
    fn a_gateway_is_listed_as_its_route_names_it() {
        let node = sample(
            0,
            "route net=o2ib gateway=10.0.8.1@tcp gateway_primary_nid=10.0.1.1@o2ib
             peer_ni primary_nid=B peer_nid=10.0.8.1@tcp gateway=1
             peer_ni primary_nid=B peer_nid=B gateway=1",
        );
        let rows = peers(&node, &node);
        let names: Vec<_> = rows.iter().map(|row| &row.name).collect();
        assert_eq!(names, ["10.0.8.1@tcp gw"]);
    }

    #[test]
    fn the_rates_of_a_peer_behind_a_router_are_unknown() {
        let [before, after] = [0, 1].map(|second| {
            let sent = 10 * second;
            let lines = format!(
                "ni local_nid=A
                 peer_ni primary_nid=10.0.0.9@tcp peer_nid=10.0.0.9@tcp send_count=0
                 peer_ni primary_nid=B peer_nid=10.0.1.1@tcp send_count=0
                 peer_ni primary_nid=B peer_nid=B send_count={sent}"
            );
            sample(second, &lines)
        });
        let rows = peers(&before, &after);
        let rates: Vec<_> = rows.iter().map(|row| (&*row.name, row.sent)).collect();
        assert_eq!(
            rates,
            [("10.0.0.9@tcp", None), ("10.0.1.1@o2ib", Some(10.0))]
        );
    }
}
