// SPDX-License-Identifier: GPL-2.0

//! Totals of events, and the bounded table that keeps them for each LND peer.

use super::{
    events::{Event, EventKind},
    reports::Missed,
};
use crate::{
    lustre::lnd::{Direction, History, Reject},
    ordered::{remove_where, visit_from},
    os::{self, SECOND},
    plain::{
        nid::{Nid, Pair},
        table::{object, table, Object, Table},
    },
};
use core::ops::ControlFlow;
use kernel::{prelude::*, rbtree::RBTree};

/// LND peers whose totals are kept, for each LND.
const CAPACITY: u64 = 65536;

/// LND peers that one call of [`ByPair::failed_from`] looks at.
const STRIDE: usize = 256;

pub(crate) struct Totals {
    connects: u64,
    active_connects: u64,
    passive_connects: u64,
    closes: u64,
    errors: u64,
    last_error: i32,
    last_error_time: u64,
    pub(crate) history: History,
}

pub(crate) const FAILED_PEER_OBJECT: Object = object! {
    /// The totals of an LND peer that has had an error, whether or not the LND still knows it.
    /// If this node refused it, the local NID is the one that it asked for, which may not exist.
    #[lnd_directory("failed_peers/<peer NID>/<local NID>")]
    #[sections(totals = 0, rejects = 0)]
    #[read_as(lnd_peer)]
    failed_peer(peer_nid: text, local_nid: text)
};

pub(crate) const TOTALS: Table<Totals> = table! { #[of(lnd, lnd_peer, failed_peer)] |totals|
    [totals]
    /// Connections made.
    /// `lnet_sysfs` keeps this and the other totals from when it is loaded.
    #[metric("lnet_lnd_connects")]
    "connects": Counter u64 = totals.connects;
    /// Those of `connects` that we began.
    "active_connects": Counter u64 = totals.active_connects;
    /// Those of `connects` that the peer began.
    "passive_connects": Counter u64 = totals.passive_connects;
    /// Connections closed.
    #[metric("lnet_lnd_closes")]
    "closes": Counter u64 = totals.closes;
    /// Failed attempts, and connections closed by an error.
    /// ko2iblnd's failed attempts include those that this node refused. A refusal that is a step in
    /// negotiation is not counted at either end: a lost race, a stale incarnation, or a smaller
    /// queue depth or number of fragments. ksocklnd's are counted only if they were ours.
    #[metric("lnet_lnd_errors")]
    "errors": Counter u64 = totals.errors;
    /// The errno of the last error, negative; 0 for none.
    "last_error": Gauge i32 = totals.last_error;
    /// When the last error came; 0 for none.
    #[unit("Unix seconds")]
    "last_error_time": Gauge u64 = totals.last_error_time;
};

fn add(total: &mut u64, counts: &[u64]) {
    *total = counts.iter().copied().fold(*total, u64::wrapping_add);
}

impl Totals {
    pub(super) const ZERO: Self = Self {
        connects: 0,
        active_connects: 0,
        passive_connects: 0,
        closes: 0,
        errors: 0,
        last_error: 0,
        last_error_time: 0,
        history: History {
            close_error: 0,
            rejects_sent: 0,
            rejects_received: 0,
            last_reject: None,
        },
    };

    pub(super) fn count(&mut self, event: &Event) {
        match event.kind {
            EventKind::Connect => add(&mut self.connects, &[1]),
            EventKind::Close => add(&mut self.closes, &[1]),
            EventKind::Failure | EventKind::Reject => {}
        }
        // A connect's errno is 0.
        if matches!(event.kind, EventKind::Connect | EventKind::Close) {
            self.history.close_error = event.errno;
        }
        match (event.kind, event.direction) {
            (EventKind::Connect, Direction::Active) => add(&mut self.active_connects, &[1]),
            (EventKind::Connect, Direction::Passive) => add(&mut self.passive_connects, &[1]),
            _ => {}
        }
        self.count_outcome(event.errno, event.reject, event.time_ns);
    }

    pub(super) fn count_outcome(&mut self, errno: i32, reject: Option<Reject>, time_ns: u64) {
        if let Some(Reject { is_sent, reason }) = reject {
            let History {
                rejects_sent,
                rejects_received,
                last_reject,
                ..
            } = &mut self.history;
            add(
                if is_sent {
                    rejects_sent
                } else {
                    rejects_received
                },
                &[1],
            );
            *last_reject = Some(reason);
        }
        if errno == 0 {
            return;
        }
        add(&mut self.errors, &[1]);
        self.last_error = errno;
        self.last_error_time = os::unix_ns(time_ns) / SECOND;
    }

    /// Returns how many events that was.
    pub(super) fn count_missed(&mut self, missed: Missed<u64>) -> u64 {
        let Missed {
            active_connects,
            passive_connects,
            clean_closes,
            failed_closes,
            failures,
            negotiations,
            rejects_sent,
            rejects_received,
        } = missed;
        add(&mut self.history.rejects_sent, &[rejects_sent]);
        add(&mut self.history.rejects_received, &[rejects_received]);
        add(&mut self.connects, &[active_connects, passive_connects]);
        add(&mut self.active_connects, &[active_connects]);
        add(&mut self.passive_connects, &[passive_connects]);
        add(&mut self.closes, &[clean_closes, failed_closes]);
        add(&mut self.errors, &[failed_closes, failures]);
        let mut events = 0;
        add(
            &mut events,
            &[
                active_connects,
                passive_connects,
                clean_closes,
                failed_closes,
                failures,
                negotiations,
            ],
        );
        events
    }
}

struct PairTotals {
    totals: Totals,
    /// `ByPair::events` at its last event.
    touched: u64,
}

pub(super) struct ByPair {
    tree: RBTree<Pair, PairTotals>,
    len: u64,
    events: u64,
    /// Totals that were given up for want of room or memory.
    pub(super) evicted: u64,
}

impl ByPair {
    pub(super) fn new() -> Self {
        Self {
            tree: RBTree::new(),
            len: 0,
            events: 0,
            evicted: 0,
        }
    }

    pub(super) fn get(&self, pair: &Pair) -> &Totals {
        self.tree
            .get(pair)
            .map_or(&Totals::ZERO, |kept| &kept.totals)
    }

    pub(super) fn count(&mut self, event: &Event) {
        add(&mut self.events, &[1]);
        if self.tree.get(&event.pair).is_none() {
            self.evict_oldest();
            let kept = PairTotals {
                totals: Totals::ZERO,
                touched: 0,
            };
            match self
                .tree
                .try_create_and_insert(event.pair, kept, GFP_KERNEL)
            {
                Ok(_) => add(&mut self.len, &[1]),
                Err(_) => add(&mut self.evicted, &[1]),
            }
        }
        if let Some(kept) = self.tree.get_mut(&event.pair) {
            kept.totals.count(event);
            kept.touched = self.events;
        }
    }

    /// Keeps the peers of the latest events, which frees at least a quarter of the table.
    fn evict_oldest(&mut self) {
        if self.len < CAPACITY {
            return;
        }
        let horizon = self.events.saturating_sub(CAPACITY / 4 * 3);
        remove_where(
            &mut self.tree,
            |kept| kept.touched < horizon,
            |_| {
                self.len = self.len.saturating_sub(1);
                add(&mut self.evicted, &[1]);
            },
        );
    }

    /// Visits the pairs with this peer NID that have had errors.
    pub(super) fn failed_with(
        &mut self,
        peer: Nid,
        mut visit: impl FnMut(Pair) -> Result,
    ) -> Result {
        let local = Nid::default();
        let stop = visit_from(&mut self.tree, &Pair { peer, local }, |pair, kept| {
            if pair.peer != peer {
                return ControlFlow::Break(Ok(()));
            }
            match (kept.totals.errors > 0).then(|| visit(*pair)) {
                Some(Err(error)) => ControlFlow::Break(Err(error)),
                _ => ControlFlow::Continue(()),
            }
        });
        stop.unwrap_or(Ok(()))
    }

    /// Visits some of the peers that have had errors, and returns where to go on.
    pub(super) fn failed_from(
        &mut self,
        first: Pair,
        mut visit: impl FnMut(&Pair, &Totals) -> Result,
    ) -> Result<Option<Pair>> {
        let mut stride = 0..STRIDE;
        let stop = visit_from(&mut self.tree, &first, |pair, kept| {
            if stride.next().is_none() {
                return ControlFlow::Break(Ok(*pair));
            }
            match (kept.totals.errors > 0).then(|| visit(pair, &kept.totals)) {
                Some(Err(error)) => ControlFlow::Break(Err(error)),
                _ => ControlFlow::Continue(()),
            }
        });
        stop.transpose()
    }
}
