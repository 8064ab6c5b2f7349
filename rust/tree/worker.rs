// SPDX-License-Identifier: GPL-2.0

//! Decides when the directories are compared with Lustre. It has three kinds of work:
//!
//! - A check of one NID, soon after a kprobe has named it.
//! - A comparison of the nets, NIs and collections, which are few. Their kprobes fire before the
//!   change, so each opens a window of frequent comparisons.
//! - A scan of every peer: after a storm of changes, and at intervals. The longer one takes, the
//!   longer the interval.
//!
//! While kprobes report every change, the timer of the last two wakes no idle CPU.

use super::Tree;
use crate::{
    attach::Attachments,
    lustre::{api_mutex, timeouts},
    os::{self, MILLISECOND, SECOND},
    state::State,
};
use kernel::sync::Arc;

/// From a kprobe to the first comparison of the nets and NIs.
const KPROBE_DELAY: u64 = 20 * MILLISECOND;
const FAST_POLL_WINDOW: u64 = 2 * SECOND;
/// The least and the most time between two polls of either kind.
const POLL_INTERVAL: u64 = 500 * MILLISECOND;
const MAX_INTERVAL: u64 = 3600 * SECOND;
/// Waits, as multiples of the time that the work took. Polling thus takes 1/80 + 1/400 of a CPU.
const SCAN_BACKOFF_FACTOR: u64 = 80;
const STORM_BACKOFF_FACTOR: u64 = 1;
const LOCAL_BACKOFF_FACTOR: u64 = 400;
const IDLE_BACKOFF_FACTOR: u64 = 3000;

/// When some work last ended, and how long it took. Times are monotonic nanoseconds.
#[derive(Clone, Copy)]
struct Done {
    at: u64,
    cost: u64,
}

impl Done {
    fn next(self, factor: u64) -> u64 {
        let wait = self.cost.saturating_mul(factor);
        self.at
            .saturating_add(wait.clamp(POLL_INTERVAL, MAX_INTERVAL))
    }
}

pub(crate) struct Worker {
    state: Arc<State>,
    attachments: Arc<Attachments>,
    tree: Arc<Tree>,
    local: Done,
    /// When a kprobe wants the nets and NIs compared.
    local_asked: Option<u64>,
    window_ends: u64,
    scan: Done,
    /// The backoff factor that a request has asked for.
    scan_asked: Option<u64>,
    is_scanning: bool,
    events_notified: u64,
}

impl Worker {
    pub(crate) fn new(state: Arc<State>, attachments: Arc<Attachments>, tree: Arc<Tree>) -> Self {
        let done = Done {
            at: os::now_ns(),
            cost: 0,
        };
        Self {
            state,
            attachments,
            tree,
            local: done,
            local_asked: None,
            window_ends: 0,
            scan: done,
            scan_asked: None,
            is_scanning: false,
            events_notified: 0,
        }
    }

    pub(crate) fn step(&mut self) {
        let is_hooked = self.attachments.are_all_hooked();
        self.sleep(is_hooked);
        if os::should_stop() {
            return;
        }
        self.attachments.follow_arming();
        self.attachments.follow_misses();
        self.announce_events();
        api_mutex::look();
        let changes = &self.state.changes;
        changes.collect();
        let now = os::now_ns();
        if changes.retry.take() {
            self.scan_asked = self.scan_asked.or(Some(SCAN_BACKOFF_FACTOR));
        }
        if changes.overflow.take() {
            self.scan_asked = Some(STORM_BACKOFF_FACTOR);
        }
        if changes.local.take() {
            self.window_ends = now.saturating_add(FAST_POLL_WINDOW);
            self.local_asked = self.local_asked.or(now.checked_add(KPROBE_DELAY));
        }

        if now >= self.local_due(is_hooked) {
            self.compare_local();
        }
        self.tree.check_due_nids();
        if !self.is_scanning && now >= self.scan_due(is_hooked) {
            self.begin_scan();
        }
        if self.is_scanning {
            self.continue_scan();
        }
        os::reschedule();
    }

    fn sleep(&self, is_hooked: bool) {
        let changes = &self.state.changes;
        let check = changes.next_due();
        let due = match self.is_scanning {
            true => 0,
            false => self.local_due(is_hooked).min(self.scan_due(is_hooked)),
        };
        let wait = due.min(check.unwrap_or(due)).saturating_sub(os::now_ns());
        let is_asked = check.is_some() || self.scan_asked.is_some() || self.is_in_window();
        let is_deferrable = is_hooked && !is_asked && wait > 0;
        changes
            .wakeup
            .wait(wait.div_ceil(MILLISECOND) as u32, is_deferrable);
    }

    /// The window lasts until a comparison has ended after it.
    fn is_in_window(&self) -> bool {
        self.local.at < self.window_ends
    }

    fn local_due(&self, is_hooked: bool) -> u64 {
        let polled = self.local.next(match (self.is_in_window(), is_hooked) {
            (true, _) => 0,
            (false, false) => LOCAL_BACKOFF_FACTOR,
            (false, true) => IDLE_BACKOFF_FACTOR,
        });
        polled.min(self.local_asked.unwrap_or(polled))
    }

    fn scan_due(&self, is_hooked: bool) -> u64 {
        let polled = match is_hooked {
            true => IDLE_BACKOFF_FACTOR,
            false => SCAN_BACKOFF_FACTOR,
        };
        self.scan.next(self.scan_asked.unwrap_or(polled))
    }

    fn compare_local(&mut self) {
        let began = os::now_ns();
        timeouts::look();
        let outcome = self.tree.sync_local();
        let at = os::now_ns();
        // A comparison that was preempted must not put the next one off for long.
        let limit = self.local.cost.max(MILLISECOND).saturating_mul(2);
        self.local = Done {
            at,
            cost: at.saturating_sub(began).min(limit),
        };
        self.local_asked = None;
        if outcome.is_changing {
            self.window_ends = at.saturating_add(FAST_POLL_WINDOW);
        }
        if outcome.needs_scan {
            self.begin_scan();
        }
    }

    fn begin_scan(&mut self) {
        self.tree.begin_scan();
        (self.scan_asked, self.is_scanning) = (None, true);
    }

    fn continue_scan(&mut self) {
        if let Some(cost) = self.tree.continue_scan() {
            let at = os::now_ns();
            (self.scan, self.is_scanning) = (Done { at, cost }, false);
        }
        // Without hooks, the scan makes the events.
        self.announce_events();
    }

    fn announce_events(&mut self) {
        let count = self.state.tracker.lock().events().count();
        if core::mem::replace(&mut self.events_notified, count) != count {
            self.tree.announce_events();
        }
    }
}
