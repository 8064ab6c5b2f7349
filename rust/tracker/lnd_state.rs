// SPDX-License-Identifier: GPL-2.0

//! One LND's connections and totals.

use super::{
    events::{Event, EventKind, Ring, Stamps},
    reports::{Missed, Report},
    totals::{ByPair, Totals},
};
use crate::{
    lustre::lnd::{ConnKey, Direction, Observation, Reject},
    ordered::{find_after, visit_from, Searched},
    os::{self, SECOND},
    plain::nid::{Nid, Pair},
};
use core::ops::ControlFlow;
use kernel::{prelude::*, rbtree::RBTree};

/// A hook can report a connection just before its LND lists it, so a sweep keeps connections that
/// were seen this recently.
const HOOKED_GRACE_NS: u64 = 10 * SECOND;

/// What the LNDs share.
pub(super) struct EventLog {
    pub(super) events: Ring,
    last_id: u64,
}

impl EventLog {
    pub(super) fn new() -> Result<Self> {
        Ok(Self {
            events: Ring::new()?,
            last_id: 0,
        })
    }

    fn next_id(&mut self) -> u64 {
        self.last_id = self.last_id.wrapping_add(1);
        self.last_id
    }
}

/// A connection's place in the tracker, where those of one peer NID are together.
pub(crate) type ConnPlace = (Pair, ConnKey);

/// What one step of a sweep did.
#[derive(Default)]
pub(crate) struct Swept {
    /// Where to go on, if anywhere.
    pub(crate) last: Option<ConnPlace>,
    /// Whether it kept a connection that only a later scan can show to be gone.
    pub(crate) is_in_doubt: bool,
}

#[derive(Clone, Copy)]
struct Conn {
    id: u64,
    direction: Direction,
    /// `None` if it was established before we attached.
    opened_ns: Option<u64>,
    seen_ns: u64,
}

pub(crate) struct LndState {
    lnd: usize,
    /// Whether hooks report its events. If not, they are inferred from scans.
    pub(crate) is_hooked: bool,
    /// Whether a full scan has found the connections that existed before we attached.
    has_baseline: bool,
    pub(crate) reset_count: u64,
    conns: RBTree<ConnPlace, Conn>,
    /// Errors of failed connects whose local NID is still to be reported. Oldest last.
    connect_errors: [Option<(Nid, i32)>; 16],
    totals: Totals,
    by_pair: ByPair,
}

impl LndState {
    pub(crate) fn new(lnd: usize) -> Self {
        Self {
            lnd,
            is_hooked: false,
            has_baseline: false,
            reset_count: 0,
            conns: RBTree::new(),
            connect_errors: [None; 16],
            totals: Totals::ZERO,
            by_pair: ByPair::new(),
        }
    }

    pub(crate) fn reset(&mut self) {
        self.totals = Totals::ZERO;
        self.by_pair = ByPair::new();
        self.reset_count = self.reset_count.wrapping_add(1);
    }

    pub(crate) fn totals(&self) -> &Totals {
        &self.totals
    }

    pub(crate) fn totals_of(&self, pair: &Pair) -> &Totals {
        self.by_pair.get(pair)
    }

    pub(crate) fn totals_evicted(&self) -> u64 {
        self.by_pair.evicted
    }

    /// Visits some of the peers that have had errors, and returns the pair to resume from.
    pub(crate) fn failed_from(
        &mut self,
        first: Pair,
        visit: impl FnMut(&Pair, &Totals) -> Result,
    ) -> Result<Option<Pair>> {
        self.by_pair.failed_from(first, visit)
    }

    pub(crate) fn failed_with(&mut self, peer: Nid, visit: impl FnMut(Pair) -> Result) -> Result {
        self.by_pair.failed_with(peer, visit)
    }

    /// Searches the connections to `peer`, or without one, all.
    pub(super) fn connection(&mut self, id: u64, peer: Option<Nid>) -> Option<ConnPlace> {
        let first = Pair {
            peer: peer.unwrap_or_default(),
            local: Nid::default(),
        };
        visit_from(
            &mut self.conns,
            &(first, ConnKey::default()),
            |place, conn| {
                if peer.is_some_and(|peer| peer != place.0.peer) {
                    ControlFlow::Break(None)
                } else if conn.id == id {
                    ControlFlow::Break(Some(*place))
                } else {
                    ControlFlow::Continue(())
                }
            },
        )?
    }

    /// Notes that a scan saw a connection, and returns its id.
    pub(super) fn note_seen(
        &mut self,
        pair: Pair,
        key: ConnKey,
        now: u64,
        log: &mut EventLog,
    ) -> Result<u64> {
        if let Some(conn) = self.conns.get_mut(&(pair, key)) {
            conn.seen_ns = now;
            return Ok(conn.id);
        }
        let is_inferred_connect = self.has_baseline && !self.is_hooked;
        let conn = Conn {
            opened_ns: is_inferred_connect.then_some(now),
            ..Conn::new(log.next_id(), now)
        };
        self.conns
            .try_create_and_insert((pair, key), conn, GFP_KERNEL)?;
        if is_inferred_connect {
            self.record(
                EventKind::Connect,
                (pair, conn),
                now,
                (0, None),
                Stamps::default(),
                log,
            );
        }
        Ok(conn.id)
    }

    /// Forgets one of the next few connections, if a whole scan that began at `since` did not see it.
    pub(super) fn sweep(
        &mut self,
        after: Option<ConnPlace>,
        since: u64,
        log: &mut EventLog,
    ) -> Swept {
        let unseen = |conn: &Conn| (conn.seen_ns < since).then_some(*conn);
        let Some(Searched { last, found }) = find_after(&mut self.conns, after, unseen) else {
            self.has_baseline = true;
            return Swept::default();
        };
        let is_recent = |conn: Conn| since.saturating_sub(conn.seen_ns) < HOOKED_GRACE_NS;
        let is_in_doubt = self.is_hooked && found.is_some_and(is_recent);
        if let Some(conn) = found.filter(|_| !is_in_doubt) {
            self.conns.remove(&last);
            if !self.is_hooked {
                self.record(
                    EventKind::Close,
                    (last.0, conn),
                    os::now_ns(),
                    (0, None),
                    Stamps::default(),
                    log,
                );
            }
        }
        Swept {
            last: Some(last),
            is_in_doubt,
        }
    }

    pub(super) fn apply(&mut self, report: Report, log: &mut EventLog) {
        let Report {
            observation,
            time_ns,
            stamps,
            ..
        } = report;
        let attempt = |pair, direction| {
            (
                pair,
                Conn {
                    direction,
                    ..Conn::new(0, time_ns)
                },
            )
        };
        let (kind, conn, outcome) = match observation {
            Observation::Connected(pair, key, _, direction) => {
                // A scan may have given it an id already.
                let id = self
                    .conns
                    .get(&(pair, key))
                    .map_or_else(|| log.next_id(), |conn| conn.id);
                let conn = Conn {
                    id,
                    opened_ns: Some(time_ns),
                    ..attempt(pair, direction).1
                };
                // If the allocation fails, the next scan gives it another id.
                let _ = self
                    .conns
                    .try_create_and_insert((pair, key), conn, GFP_KERNEL);
                (EventKind::Connect, (pair, conn), (0, None))
            }
            Observation::Closed(pair, key, _, errno) => {
                let unseen = || Conn::new(log.next_id(), time_ns);
                (
                    EventKind::Close,
                    (pair, self.conns.remove(&(pair, key)).unwrap_or_else(unseen)),
                    (errno, None),
                )
            }
            Observation::Failed(pair, direction, errno, reject) => (
                EventKind::Failure,
                attempt(pair, direction),
                (errno, reject),
            ),
            Observation::Negotiated(pair, direction, reject) => (
                EventKind::Reject,
                attempt(pair, direction),
                (0, Some(reject)),
            ),
            Observation::RefusedUnnamed(errno, reject) => {
                return self.totals.count_outcome(errno, Some(reject), time_ns)
            }
            Observation::ConnectError(nid, errno) => return self.save_connect_error(nid, errno),
            Observation::PeerFailed(pair) => match self.take_connect_error(pair.peer) {
                Some(errno) => (
                    EventKind::Failure,
                    attempt(pair, Direction::Active),
                    (errno, None),
                ),
                None => return,
            },
        };
        self.record(kind, conn, time_ns, outcome, stamps, log);
    }

    pub(super) fn apply_missed(&mut self, missed: Missed<u64>, log: &mut EventLog) {
        log.events.skip(self.totals.count_missed(missed));
    }

    fn save_connect_error(&mut self, nid: Nid, errno: i32) {
        let mut moving = Some((nid, errno));
        for slot in &mut self.connect_errors {
            moving = core::mem::replace(slot, moving);
            if moving.is_none() {
                break;
            }
        }
    }

    fn take_connect_error(&mut self, peer: Nid) -> Option<i32> {
        let slot = self
            .connect_errors
            .iter_mut()
            .find(|slot| slot.is_some_and(|(nid, _)| nid == peer))?;
        slot.take().map(|(_, errno)| errno)
    }

    fn record(
        &mut self,
        kind: EventKind,
        (pair, conn): (Pair, Conn),
        time_ns: u64,
        (errno, reject): (i32, Option<Reject>),
        stamps: Stamps,
        log: &mut EventLog,
    ) {
        let Conn {
            id,
            direction,
            opened_ns,
            ..
        } = conn;
        let lifetime_ns = opened_ns.map_or(0, |opened| time_ns.saturating_sub(opened));
        // The LNDs pass some errors with either sign.
        let errno = errno.wrapping_abs().wrapping_neg();
        let event = Event {
            time_ns,
            lnd: self.lnd,
            kind,
            pair,
            id,
            direction,
            lifetime_ns,
            errno,
            reject,
            stamps,
        };
        self.totals.count(&event);
        self.by_pair.count(&event);
        log.events.push(event);
    }
}

impl Conn {
    fn new(id: u64, seen_ns: u64) -> Self {
        Self {
            id,
            direction: Direction::Unknown,
            opened_ns: None,
            seen_ns,
        }
    }
}
