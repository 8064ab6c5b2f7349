// SPDX-License-Identifier: GPL-2.0

//! Lets `max_peers` peers have directories, and remembers the others until there is room.
//!
//! A peer that has a directory keeps it, so that directories are not removed and made again.

use crate::{os, plain::nid::Nid};
use kernel::{prelude::*, rbtree::RBTree};

pub(super) struct Quota {
    admitted: u32,
    omitted: RBTree<Nid, ()>,
    omitted_count: u64,
}

impl Quota {
    pub(super) fn new() -> Self {
        Self {
            admitted: 0,
            omitted: RBTree::new(),
            omitted_count: 0,
        }
    }

    pub(super) fn omitted_count(&self) -> u64 {
        self.omitted_count
    }

    pub(super) fn is_omitted(&self, peer: &Nid) -> bool {
        self.omitted.get(peer).is_some()
    }

    /// Says whether a peer that has not been admitted before is now.
    pub(super) fn admit(&mut self, peer: Nid) -> Result<bool> {
        if self.admitted < os::max_peers() {
            self.forget(&peer, false);
            self.admitted = self.admitted.saturating_add(1);
            return Ok(true);
        }
        if !self.is_omitted(&peer) {
            self.omitted.try_create_and_insert(peer, (), GFP_KERNEL)?;
            self.omitted_count = self.omitted_count.saturating_add(1);
        }
        Ok(false)
    }

    pub(super) fn forget(&mut self, peer: &Nid, was_admitted: bool) {
        if was_admitted {
            self.admitted = self.admitted.saturating_sub(1);
        } else if self.omitted.remove(peer).is_some() {
            self.omitted_count = self.omitted_count.saturating_sub(1);
        }
    }

    /// An omitted peer for which there is room now.
    pub(super) fn next_to_admit(&self) -> Option<Nid> {
        let first = self.omitted.keys().next().copied();
        first.filter(|_| self.admitted < os::max_peers())
    }
}
