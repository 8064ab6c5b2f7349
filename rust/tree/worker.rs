// SPDX-License-Identifier: GPL-2.0

//! Decides when the directories are compared with Lustre.
//!
//! Hooks ring the bell just before a change, so a ring starts a spell of close watching. Between
//! spells, comparing is only a safety net: it is rare at a large size, and wakes no idle CPU.

use super::{Scope, Tree};
use crate::{
    attach::Attachments,
    os::{self, SECOND},
    state::State,
};
use kernel::sync::Arc;

const MILLISECOND: u64 = SECOND / 1000;

/// From a ring to the first look.
const SETTLING: u64 = 20 * MILLISECOND;
/// The least time between looks, however often the bell rings.
const REST: u64 = 200 * MILLISECOND;
/// The time between looks within a spell, or without hooks.
const POLL: u64 = 500 * MILLISECOND;
const SPELL: u64 = 2 * SECOND;
/// The safety net waits this many times as long as it takes, up to `LONGEST_WAIT`.
const THRIFT: u64 = 3000;
const LONGEST_WAIT: u64 = 3600 * SECOND;

/// Times are monotonic nanoseconds.
pub(crate) struct Worker {
    state: Arc<State>,
    attachments: Arc<Attachments>,
    tree: Arc<Tree>,
    due: u64,
    local_due: u64,
    rested: u64,
    spell_ends: u64,
    /// Whether nothing is expected to change unannounced.
    is_calm: bool,
    events_announced: u64,
}

impl Worker {
    pub(crate) fn new(state: Arc<State>, attachments: Arc<Attachments>, tree: Arc<Tree>) -> Self {
        let due = os::now_ns().saturating_add(POLL);
        Self {
            state,
            attachments,
            tree,
            due,
            local_due: due,
            rested: 0,
            spell_ends: 0,
            is_calm: false,
            events_announced: 0,
        }
    }

    pub(crate) fn step(&mut self) {
        let wait = self.due.min(self.local_due).saturating_sub(os::now_ns());
        let was_rung = self
            .state
            .bell
            .wait(wait.div_ceil(MILLISECOND) as u32, self.is_calm);
        if os::should_stop() {
            return;
        }
        let now = os::now_ns();
        if was_rung {
            self.is_calm = false;
            self.spell_ends = now.saturating_add(SPELL);
            self.due = self.due.min(now.saturating_add(SETTLING).max(self.rested));
        }

        self.announce_events();
        if now >= self.due {
            self.look(now);
            self.announce_events();
        } else if now >= self.local_due {
            if self.tree.sync(Scope::Local) != Ok(false) {
                self.state.bell.ring();
            }
            self.local_due = self.next_after(now);
        }
    }

    fn look(&mut self, began: u64) {
        let is_unchanged = self.tree.sync(Scope::Everything) == Ok(false);
        let now = os::now_ns();
        self.is_calm =
            is_unchanged && began >= self.spell_ends && self.attachments.are_all_hooked();
        self.due = self.next_after(began);
        self.local_due = now.saturating_add(POLL);
        self.rested = now.saturating_add(REST);
    }

    /// When to repeat a look that began at that time and has just ended.
    fn next_after(&self, began: u64) -> u64 {
        let now = os::now_ns();
        let thrift = if self.is_calm { THRIFT } else { 0 };
        let wait = now.saturating_sub(began).saturating_mul(thrift);
        now.saturating_add(wait.clamp(POLL, LONGEST_WAIT))
    }

    fn announce_events(&mut self) {
        let count = self.state.ledger.open().events().count();
        if core::mem::replace(&mut self.events_announced, count) != count {
            self.tree.announce_events();
        }
    }
}
