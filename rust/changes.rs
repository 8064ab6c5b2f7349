// SPDX-License-Identifier: GPL-2.0

//! Carries word of changes from the kprobes to the worker, and says when each NID is to be checked.

#![forbid(unsafe_code)]

use crate::{
    os::{self, Wakeup, MILLISECOND},
    plain::{
        nid::Nid,
        queue::{Queue, Slot},
    },
};
use core::sync::atomic::{AtomicBool, Ordering};
use kernel::{new_mutex, prelude::*, rbtree::RBTree, sync::Mutex};

/// Less than the tracker's queue holds. So whenever that loses a report, this asks for a scan.
const POSTED_CAPACITY: usize = 4096;
/// Beyond this many checks, a scan of everything is cheaper, and takes no memory.
const MAX_CHECKS: usize = 131_072;

/// The least delay before each check of a NID, and the multiple to which its time is rounded up.
/// The rounding merges checks of one NID, and lets one wake-up serve many.
///
/// LNet's kprobes fire under its exclusive lock, so the first check sees their change. Some of an
/// LND's fire before it takes its lock, so its NIDs get all three.
const DELAYS: [(u64, u64); 3] = [
    (0, 50 * MILLISECOND),
    (200 * MILLISECOND, 400 * MILLISECOND),
    (1000 * MILLISECOND, 2000 * MILLISECOND),
];

/// A table of peers.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Table {
    Lnd(u8),
    Lnet,
}

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
struct Check {
    due: u64,
    table: Table,
    nid: Nid,
    /// Its place in `DELAYS`.
    round: u8,
}

struct Schedule {
    checks: RBTree<Check, ()>,
    len: usize,
}

/// A request that one thread takes.
#[derive(Default)]
pub(crate) struct Request(AtomicBool);

#[pin_data]
pub(crate) struct Changes {
    posted: Queue<KVVec<Slot<(Table, Nid)>>>,
    #[pin]
    schedule: Mutex<Schedule>,
    /// The nets, NIs, collections or LNDs may have changed.
    pub(crate) local: Request,
    /// There were too many changes to keep their NIDs. A scan costs less than so many checks.
    pub(crate) overflow: Request,
    /// Something is to be tried again by a scan, which need not be soon.
    pub(crate) retry: Request,
    pub(crate) wakeup: Wakeup,
}

impl Request {
    pub(crate) fn take(&self) -> bool {
        self.0.swap(false, Ordering::AcqRel)
    }

    fn set(&self) {
        self.0.store(true, Ordering::Release);
    }
}

impl Changes {
    pub(crate) fn new() -> impl PinInit<Self, Error> {
        try_pin_init!(Self {
            posted: Queue::new(empty_slots(POSTED_CAPACITY)?),
            schedule <- new_mutex!(Schedule { checks: RBTree::new(), len: 0 }),
            local: Request::default(),
            overflow: Request::default(),
            retry: Request::default(),
            wakeup: Wakeup::new()?,
        })
    }

    /// Says that what `table` has for `nid` may have changed. Safe even in an NMI, like the next
    /// three.
    pub(crate) fn post(&self, table: Table, nid: Nid) {
        if !self.posted.push((table, nid)) {
            self.overflow.set();
        }
        self.wakeup.signal();
    }

    pub(crate) fn post_local(&self) {
        self.local.set();
        self.wakeup.signal();
    }

    pub(crate) fn post_everything(&self) {
        self.overflow.set();
        self.post_local();
    }

    pub(crate) fn post_retry(&self) {
        self.retry.set();
        self.wakeup.signal();
    }

    /// Schedules what has been posted, which makes room for more.
    pub(crate) fn collect(&self) {
        if self.posted.is_empty() {
            return;
        }
        let mut schedule = self.schedule.lock();
        let now = os::now_ns();
        for (table, nid) in core::iter::from_fn(|| self.posted.pop()).take(POSTED_CAPACITY) {
            self.add(&mut schedule, table, nid, 0, now);
        }
    }

    pub(crate) fn next_due(&self) -> Option<u64> {
        let schedule = self.schedule.lock();
        let due = schedule.checks.keys().next()?.due;
        Some(due)
    }

    /// Takes a check that is due, and schedules its next round.
    pub(crate) fn take_due(&self) -> Option<(Table, Nid)> {
        let mut schedule = self.schedule.lock();
        let now = os::now_ns();
        let first = schedule.checks.keys().next().copied();
        let check = first.filter(|check| check.due <= now)?;
        schedule.checks.remove(&check);
        schedule.len = schedule.len.saturating_sub(1);
        if check.table != Table::Lnet {
            let round = check.round.saturating_add(1);
            self.add(&mut schedule, check.table, check.nid, round, now);
        }
        Some((check.table, check.nid))
    }

    fn add(&self, schedule: &mut Schedule, table: Table, nid: Nid, round: u8, now: u64) {
        let Some(&(delay, multiple)) = DELAYS.get(usize::from(round)) else {
            return;
        };
        let due = now.saturating_add(delay).checked_next_multiple_of(multiple);
        let check = Check {
            due: due.unwrap_or(now),
            table,
            nid,
            round,
        };
        if schedule.checks.get(&check).is_some() {
            return;
        }
        let checks = &mut schedule.checks;
        if schedule.len >= MAX_CHECKS {
            self.overflow.set();
            self.wakeup.signal();
        } else if checks.try_create_and_insert(check, (), GFP_KERNEL).is_ok() {
            schedule.len = schedule.len.saturating_add(1);
        } else {
            self.post_retry();
        }
    }
}

/// For a [`Queue`].
pub(crate) fn empty_slots<T>(count: usize) -> Result<KVVec<Slot<T>>> {
    let mut slots = KVVec::with_capacity(count, GFP_KERNEL)?;
    for _ in 0..count {
        slots.push(Slot::default(), GFP_KERNEL)?;
    }
    Ok(slots)
}
