// SPDX-License-Identifier: GPL-2.0

//! Compares the directories that exist with those that should.

use core::iter::Peekable;

/// Answers "is this one of them?" for a sorted sequence, asked in the same order.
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

/// Shares out a limited number of places. Who has one keeps it, so directories do not flap.
pub(crate) struct Quota {
    spare: usize,
    pub(crate) refused: usize,
}

impl Quota {
    pub(crate) fn new(places: usize, taken: usize) -> Self {
        Self {
            spare: places.saturating_sub(taken),
            refused: 0,
        }
    }

    pub(crate) fn admits(&mut self, has_place: bool) -> bool {
        if has_place {
            return true;
        }
        match self.spare.checked_sub(1) {
            Some(spare) => self.spare = spare,
            None => {
                self.refused = self.refused.saturating_add(1);
                return false;
            }
        }
        true
    }
}
