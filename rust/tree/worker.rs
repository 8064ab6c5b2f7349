// SPDX-License-Identifier: GPL-2.0

//! Decides when the directories are compared with Lustre.
//!
//! A kprobe fires just before a change, so it opens a window of frequent polls. Outside such a
//! window, polling is only a fallback: the longer a comparison takes the rarer it is, and its timer
//! wakes no idle CPU.

use super::{Scope, Tree};
use crate::{
    attach::Attachments,
    os::{self, SECOND},
    state::State,
};
use kernel::sync::Arc;

const MILLISECOND: u64 = SECOND / 1000;

/// From a kprobe to the first comparison.
const KPROBE_DELAY: u64 = 20 * MILLISECOND;
/// The least time between comparisons, however often kprobes fire.
const MIN_INTERVAL: u64 = 200 * MILLISECOND;
/// The time between comparisons within the window, or without hooks.
const POLL_INTERVAL: u64 = 500 * MILLISECOND;
const FAST_POLL_WINDOW: u64 = 2 * SECOND;
/// When idle, the wait is this many times as long as the last comparison took, up to
/// `MAX_INTERVAL`.
const IDLE_BACKOFF_FACTOR: u64 = 3000;
const MAX_INTERVAL: u64 = 3600 * SECOND;

/// Times are monotonic nanoseconds.
pub(crate) struct Worker {
    state: Arc<State>,
    attachments: Arc<Attachments>,
    tree: Arc<Tree>,
    due: u64,
    local_due: u64,
    not_before: u64,
    window_ends: u64,
    /// Whether every change fires a kprobe, and none has happened lately.
    is_idle: bool,
    events_notified: u64,
}

impl Worker {
    pub(crate) fn new(state: Arc<State>, attachments: Arc<Attachments>, tree: Arc<Tree>) -> Self {
        let due = os::now_ns().saturating_add(POLL_INTERVAL);
        Self {
            state,
            attachments,
            tree,
            due,
            local_due: due,
            not_before: 0,
            window_ends: 0,
            is_idle: false,
            events_notified: 0,
        }
    }

    pub(crate) fn step(&mut self) {
        let wait = self.due.min(self.local_due).saturating_sub(os::now_ns());
        let was_signalled = self
            .state
            .wakeup
            .wait(wait.div_ceil(MILLISECOND) as u32, self.is_idle);
        if os::should_stop() {
            return;
        }
        let now = os::now_ns();
        if was_signalled {
            self.is_idle = false;
            self.window_ends = now.saturating_add(FAST_POLL_WINDOW);
            self.due = self
                .due
                .min(now.saturating_add(KPROBE_DELAY).max(self.not_before));
        }

        self.announce_events();
        if now >= self.due {
            self.compare(now);
            self.announce_events();
        } else if now >= self.local_due {
            if self.tree.sync(Scope::Local) != Ok(false) {
                self.state.wakeup.signal();
            }
            self.local_due = self.next_after(now);
        }
    }

    fn compare(&mut self, began: u64) {
        let is_unchanged = self.tree.sync(Scope::Everything) == Ok(false);
        let now = os::now_ns();
        self.is_idle =
            is_unchanged && began >= self.window_ends && self.attachments.are_all_hooked();
        self.due = self.next_after(began);
        self.local_due = now.saturating_add(POLL_INTERVAL);
        self.not_before = now.saturating_add(MIN_INTERVAL);
    }

    /// When to repeat a comparison that began at that time and has just ended.
    fn next_after(&self, began: u64) -> u64 {
        let now = os::now_ns();
        let backoff = if self.is_idle { IDLE_BACKOFF_FACTOR } else { 0 };
        let wait = now.saturating_sub(began).saturating_mul(backoff);
        now.saturating_add(wait.clamp(POLL_INTERVAL, MAX_INTERVAL))
    }

    fn announce_events(&mut self) {
        let count = self.state.tracker.lock().events().count();
        if core::mem::replace(&mut self.events_notified, count) != count {
            self.tree.announce_events();
        }
    }
}
