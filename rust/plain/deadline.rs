// SPDX-License-Identifier: GPL-2.0

//! Tells when something began from its deadline, though the timeout that made it can be changed.

use core::sync::atomic::{
    AtomicU32, AtomicU64, AtomicUsize,
    Ordering::{Acquire, Relaxed, Release},
};

const MILLISECOND: u64 = 1_000_000;
const SECOND: i64 = 1_000_000_000;
const TIME_BITS: u32 = 40;
const TIME: u64 = (1 << TIME_BITS) - 1;

/// One timeout, and its last few values. It takes no lock.
pub(crate) struct Timeout {
    /// In seconds; 0 until it has been seen.
    current: AtomicU32,
    /// Each has the seconds above the milliseconds by which they had been replaced, or is 0.
    earlier: [AtomicU64; 4],
    changes: AtomicUsize,
}

impl Timeout {
    pub(crate) const fn new() -> Self {
        Self {
            current: AtomicU32::new(0),
            earlier: [const { AtomicU64::new(0) }; 4],
            changes: AtomicUsize::new(0),
        }
    }

    /// Notes the value that it has now.
    pub(crate) fn see(&self, seconds: u32, now_ns: u64) {
        let before = self.current.load(Acquire);
        if before == seconds {
            return;
        }
        if before != 0 {
            let place = self.changes.fetch_add(1, Relaxed) % 4;
            let until = now_ns.div_ceil(MILLISECOND) & TIME;
            if let Some(slot) = self.earlier.get(place) {
                slot.store((u64::from(before) << TIME_BITS) | until, Relaxed);
            }
        }
        self.current.store(seconds, Release);
    }

    /// The latest start that fits the deadline, with `seconds` or with a value that held before.
    /// So an age is never too large.
    pub(crate) fn start_ns(&self, deadline_ns: i64, seconds: u32, now_ns: u64) -> i64 {
        self.see(seconds, now_ns);
        let fitting = |seconds: u64, until_ns: u64| {
            let start = deadline_ns.saturating_sub((seconds as i64).saturating_mul(SECOND));
            (start <= until_ns as i64).then_some(start)
        };
        let earlier = self.earlier.iter().map(|slot| slot.load(Relaxed));
        let earlier = earlier.filter(|&slot| slot != 0).filter_map(|slot| {
            fitting(slot >> TIME_BITS, (slot & TIME).saturating_mul(MILLISECOND))
        });
        let latest = earlier.max().max(fitting(seconds.into(), now_ns));
        latest.unwrap_or(now_ns as i64)
    }
}
