// SPDX-License-Identifier: GPL-2.0

//! What one round of updates to the directories did.

use crate::{os, state::State};
use kernel::prelude::*;

pub(super) struct Pass<'a> {
    pub(super) state: &'a State,
    /// The number of the scan that began last.
    pub(super) scan: u32,
    /// Whether a table of peers could not be read.
    pub(super) met_unreadable: bool,
    /// Directories and links that were made or removed.
    pub(super) changes: u64,
    /// Those, or whole sets of them, that could not be made.
    pub(super) missing: u64,
}

impl<'a> Pass<'a> {
    pub(super) fn new(state: &'a State, scan: u32) -> Self {
        Self {
            state,
            scan,
            met_unreadable: false,
            changes: 0,
            missing: 0,
        }
    }

    pub(super) fn note<T>(&mut self, result: Result<T>) -> Option<T> {
        match result {
            Ok(_) => {}
            Err(error) if error == EBUSY => self.met_unreadable = true,
            Err(_) => self.missing = self.missing.saturating_add(1),
        }
        result.ok()
    }

    /// Counts a directory or link that was made or removed.
    pub(super) fn count_change(&mut self) {
        self.changes = self.changes.wrapping_add(1);
        self.pause();
    }

    /// Drains the kprobes' queues and reschedules, as a pass can take seconds.
    pub(super) fn pause(&self) {
        self.state.tracker.drain_reports();
        self.state.changes.collect();
        os::reschedule();
    }
}
