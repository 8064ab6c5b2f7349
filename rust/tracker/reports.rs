// SPDX-License-Identifier: GPL-2.0

//! Carries reports from the hooks, which cannot wait, to the tracker.

use super::events::Stamps;
use crate::{
    changes::empty_slots,
    lustre::{
        deletion,
        lnd::{Direction, Observation, LND_COUNT},
    },
    os,
    plain::queue::{Queue, Slot},
};
use core::sync::atomic::{AtomicU64, Ordering};
use kernel::prelude::*;

const CAPACITY: usize = 8192;

pub(super) struct Report {
    pub(super) lnd: usize,
    pub(super) time_ns: u64,
    pub(super) observation: Observation,
    pub(super) stamps: Stamps,
}

/// Counts of the reports that found the report queue full, so that an LND's totals stay exact.
#[derive(Default)]
pub(super) struct Missed<Count> {
    pub(super) active_connects: Count,
    pub(super) passive_connects: Count,
    pub(super) clean_closes: Count,
    pub(super) failed_closes: Count,
    pub(super) failures: Count,
    pub(super) negotiations: Count,
    /// These two are among `failures` and `negotiations`.
    pub(super) rejects_sent: Count,
    pub(super) rejects_received: Count,
}

pub(super) struct ReportQueue {
    queue: Queue<KVVec<Slot<Report>>>,
    missed: [Missed<AtomicU64>; LND_COUNT],
}

impl ReportQueue {
    pub(super) fn new() -> Result<Self> {
        Ok(Self {
            queue: Queue::new(empty_slots(CAPACITY)?),
            missed: Default::default(),
        })
    }

    pub(super) fn push(&self, lnd: usize, observation: Observation) {
        let stamps = match observation {
            Observation::Connected(_, _, incarnation, _) => Stamps {
                incarnation,
                is_ni_deleted: false,
            },
            Observation::Closed(pair, _, incarnation, _) => Stamps {
                incarnation,
                is_ni_deleted: deletion::has_begun(pair.local),
            },
            _ => Stamps::default(),
        };
        if self.queue.push(Report {
            lnd,
            time_ns: os::now_ns(),
            observation,
            stamps,
        }) {
            return;
        }
        let Some(missed) = self.missed.get(lnd) else {
            return;
        };
        if let Observation::Failed(.., Some(reject))
        | Observation::Negotiated(.., reject)
        | Observation::RefusedUnnamed(_, reject) = observation
        {
            let count = if reject.is_sent {
                &missed.rejects_sent
            } else {
                &missed.rejects_received
            };
            count.fetch_add(1, Ordering::Relaxed);
        }
        let count = match observation {
            Observation::Connected(.., Direction::Active) => &missed.active_connects,
            Observation::Connected(..) => &missed.passive_connects,
            Observation::Closed(.., 0) => &missed.clean_closes,
            Observation::Closed(..) => &missed.failed_closes,
            Observation::Failed(..) | Observation::ConnectError(..) => &missed.failures,
            Observation::Negotiated(..) => &missed.negotiations,
            Observation::RefusedUnnamed(0, _) | Observation::PeerFailed(_) => return,
            Observation::RefusedUnnamed(..) => &missed.failures,
        };
        count.fetch_add(1, Ordering::Relaxed);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    /// Ends after `CAPACITY` reports, however fast reports come.
    pub(super) fn collect(&self) -> impl Iterator<Item = Report> + '_ {
        core::iter::from_fn(|| self.queue.pop()).take(CAPACITY)
    }

    /// For each LND in turn.
    pub(super) fn collect_missed(&self) -> impl Iterator<Item = Missed<u64>> + '_ {
        let take = |count: &AtomicU64| match count.load(Ordering::Relaxed) {
            0 => 0,
            _ => count.swap(0, Ordering::Relaxed),
        };
        self.missed.iter().map(move |missed| Missed {
            active_connects: take(&missed.active_connects),
            passive_connects: take(&missed.passive_connects),
            clean_closes: take(&missed.clean_closes),
            failed_closes: take(&missed.failed_closes),
            failures: take(&missed.failures),
            negotiations: take(&missed.negotiations),
            rejects_sent: take(&missed.rejects_sent),
            rejects_received: take(&missed.rejects_received),
        })
    }
}
