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
