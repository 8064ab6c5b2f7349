// SPDX-License-Identifier: MIT OR Apache-2.0

//! What each peer NID and each path did from one sample to the next.
//!
//! A sample of 25,000 peers takes tens of megabytes. These few numbers are all that the rules need of
//! the peers that show no symptom, so the window does not keep their records.

use std::ops::AddAssign;
use std::time::Duration;

use lnet_sysfs::{Conn, Nid, PeerNi, Sample};

use crate::node::finding::Path;

/// Times that LNet measured, in sum.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Timed {
    pub count: u32,
    pub nanoseconds: u64,
}

impl Timed {
    fn of(count: Option<u64>, mean: Option<u64>) -> Self {
        let (count, mean) = count.zip(mean).unwrap_or_default();
        Self {
            count: count as u32,
            nanoseconds: count.saturating_mul(mean),
        }
    }

    pub fn mean(self) -> Option<Duration> {
        let mean = self.nanoseconds.checked_div(self.count.into());
        mean.map(Duration::from_nanos)
    }

    pub fn since(self, before: Self) -> Self {
        match self.count.checked_sub(before.count) {
            Some(count) => Self {
                count,
                nanoseconds: self.nanoseconds.saturating_sub(before.nanoseconds),
            },
            None => self,
        }
    }
}

impl AddAssign for Timed {
    fn add_assign(&mut self, more: Self) {
        self.count = self.count.saturating_add(more.count);
        self.nanoseconds = self.nanoseconds.saturating_add(more.nanoseconds);
    }
}

/// A peer NID's counters, or their rise. One that was not read stays 0: a rule must ask the record.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Counts {
    pub sent: u32,
    pub received: u32,
    /// GETs that were sent. Each asks for a reply.
    pub gets: u32,
    /// Those of `received` that are replies or acknowledgements, and so no part of an RPC.
    pub responses: u32,
    pub dropped: u32,
    pub failures: u32,
    pub recovery_pings: u32,
    /// Of GETs, and of PUTs that are acknowledged.
    pub round_trips: Timed,
    /// Until a PUT has left. On o2ib, bulk data leaves only once the peer has asked for it.
    pub egress: Timed,
}

impl Counts {
    pub fn of(ni: &PeerNi) -> Self {
        let low = |count: Option<u64>| count.unwrap_or(0) as u32;
        let failures = [
            ni.health_dropped(),
            ni.health_timeout(),
            ni.health_error(),
            ni.health_network_timeout(),
        ];
        let mut round_trips = Timed::of(ni.get_rtt_samples(), ni.get_rtt_avg_nsec());
        round_trips += Timed::of(ni.put_ack_samples(), ni.put_ack_avg_nsec());
        Self {
            sent: low(ni.send_count()),
            received: low(ni.recv_count()),
            gets: low(ni.sent_get()),
            responses: low(ni.received_reply()).wrapping_add(low(ni.received_ack())),
            dropped: low(ni.drop_count()),
            failures: failures.into_iter().map(low).fold(0, u32::wrapping_add),
            recovery_pings: low(ni.ping_count()),
            round_trips,
            egress: Timed::of(ni.put_egress_samples(), ni.put_egress_avg_nsec()),
        }
    }

    fn since(self, before: Self) -> Self {
        Self {
            sent: rise(before.sent, self.sent),
            received: rise(before.received, self.received),
            gets: rise(before.gets, self.gets),
            responses: rise(before.responses, self.responses),
            dropped: rise(before.dropped, self.dropped),
            failures: rise(before.failures, self.failures),
            recovery_pings: rise(before.recovery_pings, self.recovery_pings),
            round_trips: self.round_trips.since(before.round_trips),
            egress: self.egress.since(before.egress),
        }
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, more: Self) {
        self.sent = self.sent.saturating_add(more.sent);
        self.received = self.received.saturating_add(more.received);
        self.gets = self.gets.saturating_add(more.gets);
        self.responses = self.responses.saturating_add(more.responses);
        self.dropped = self.dropped.saturating_add(more.dropped);
        self.failures = self.failures.saturating_add(more.failures);
        self.recovery_pings = self.recovery_pings.saturating_add(more.recovery_pings);
        self.round_trips += more.round_trips;
        self.egress += more.egress;
    }
}

/// A counter that seems to have risen by half its range was reset.
fn rise(before: u32, now: u32) -> u32 {
    Some(now.wrapping_sub(before))
        .filter(|rise| *rise < 1 << 31)
        .unwrap_or(now)
}

/// What became of a path's connections.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct PathStep {
    /// How often they were lost and made again. Siblings that do so together count once.
    pub replacements: u32,
    pub retransmits: u32,
}

/// Only what changed is listed, in the order of its keys.
pub struct Step {
    pub elapsed: Duration,
    peers: Vec<(Nid, Counts)>,
    pub paths: Vec<(Path, PathStep)>,
}

impl Step {
    pub fn of_peer(&self, nid: Nid) -> Counts {
        find(&self.peers, nid).unwrap_or_default()
    }

    pub fn paths_of(&self, nid: Nid) -> &[(Path, PathStep)] {
        of_nid(&self.paths, nid, |((nid, _), _)| *nid)
    }

    pub fn peers(&self) -> impl Iterator<Item = (Nid, Counts)> {
        self.peers.iter().copied()
    }
}

#[derive(Clone, Copy)]
struct Siblings {
    newest: u64,
    closes: u32,
    retransmits: u32,
}

/// The counters of the last sample.
#[derive(Default)]
pub struct Stepper {
    peers: Vec<(Nid, Counts)>,
    paths: Vec<(Path, Siblings)>,
}

impl Stepper {
    pub fn step(&mut self, sample: &Sample, elapsed: Duration) -> Step {
        Step {
            elapsed,
            peers: self.step_peers(sample),
            paths: self.step_paths(sample),
        }
    }

    fn step_peers(&mut self, sample: &Sample) -> Vec<(Nid, Counts)> {
        let peers = sample.peer_nis.iter().map(|ni| (ni.nid, Counts::of(ni)));
        let mut peers: Vec<_> = peers.collect();
        peers.sort_unstable_by_key(|(nid, _)| *nid);
        let rises = peers.iter().filter_map(|&(nid, now)| {
            let before = find(&self.peers, nid).unwrap_or_default();
            (now != before).then(|| (nid, now.since(before)))
        });
        let rises = rises.collect();
        self.peers = peers;
        rises
    }

    /// A path is remembered while it has no connection, so that the next is seen to replace the last.
    fn step_paths(&mut self, sample: &Sample) -> Vec<(Path, PathStep)> {
        let (mut steps, mut paths) = (Vec::new(), Vec::new());
        let path_of = |conn: &Conn| (conn.peer, conn.local);
        for conns in sample.conns.chunk_by(|a, b| path_of(a) == path_of(b)) {
            let path = path_of(&conns[0]);
            let mut pairs = sample.lnd_peers_of(path.0).iter();
            let closes = pairs.find(|pair| pair.local == path.1);
            let retransmits = conns.iter().filter_map(|conn| conn.retransmits());
            let now = Siblings {
                newest: conns[conns.len() - 1].id,
                closes: closes.and_then(|pair| pair.closes()).unwrap_or(0) as u32,
                retransmits: retransmits.fold(0, u64::wrapping_add) as u32,
            };
            let step = match find(&self.paths, path) {
                // Ids only rise. The totals also have the connections that no sample saw.
                Some(before) if conns[0].id > before.newest => PathStep {
                    replacements: (rise(before.closes, now.closes) / closed_together(conns)).max(1),
                    retransmits: 0,
                },
                Some(before) => PathStep {
                    replacements: 0,
                    retransmits: now.retransmits.saturating_sub(before.retransmits),
                },
                None => PathStep::default(),
            };
            if step != PathStep::default() {
                steps.push((path, step));
            }
            paths.push((path, now));
        }
        let absent = self.paths.iter().copied();
        let absent: Vec<_> = absent
            .filter(|(path, _)| find(&paths, *path).is_none())
            .take(MAX_ABSENT_PATHS)
            .collect();
        paths.extend(absent);
        paths.sort_by_key(|(path, _)| *path);
        self.paths = paths;
        steps
    }
}

const MAX_ABSENT_PATHS: usize = 1 << 16;

/// ksocklnd has three typed connections, which a sample can see while only the first is made.
pub fn closed_together(conns: &[Conn]) -> u32 {
    let is_typed = |conn: &Conn| conn.r#type().is_some_and(|kind| kind != "any");
    let least = if conns.iter().any(is_typed) { 3 } else { 1 };
    (conns.len() as u32).max(least)
}

pub fn of_nid<T>(sorted: &[T], nid: Nid, key: fn(&T) -> Nid) -> &[T] {
    let rest = &sorted[sorted.partition_point(|item| key(item) < nid)..];
    &rest[..rest.partition_point(|item| key(item) == nid)]
}

fn find<K: Ord, V: Copy>(sorted: &[(K, V)], key: K) -> Option<V> {
    let position = sorted.binary_search_by(|(other, _)| other.cmp(&key)).ok()?;
    Some(sorted[position].1)
}
