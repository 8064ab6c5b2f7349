// SPDX-License-Identifier: GPL-2.0

//! Compares the directories that exist with those that should.

use core::iter::Peekable;

/// Tests keys for membership in a sorted sequence. The keys must come in the same order.
pub(crate) struct Cursor<I: Iterator>(Peekable<I>);

impl<I> Cursor<I>
where
    I: Iterator,
    I::Item: Ord,
{
    pub(crate) fn new(sorted: I) -> Self {
        Self(sorted.peekable())
    }

    pub(crate) fn contains(&mut self, key: I::Item) -> bool {
        while self.0.next_if(|next| *next < key).is_some() {}
        self.0.peek() == Some(&key)
    }
}

/// Admits up to `limit` keys. Those that exist already always stay, so that directories are not
/// removed and made again.
pub(crate) struct Quota {
    remaining: usize,
    pub(crate) refused: usize,
}

impl Quota {
    pub(crate) fn new(limit: usize, taken: usize) -> Self {
        Self {
            remaining: limit.saturating_sub(taken),
            refused: 0,
        }
    }

    pub(crate) fn admits(&mut self, exists: bool) -> bool {
        if exists {
            return true;
        }
        match self.remaining.checked_sub(1) {
            Some(remaining) => self.remaining = remaining,
            None => {
                self.refused = self.refused.saturating_add(1);
                return false;
            }
        }
        true
    }
}
