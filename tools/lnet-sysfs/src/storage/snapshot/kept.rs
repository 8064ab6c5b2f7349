// SPDX-License-Identifier: MIT OR Apache-2.0

//! One of a sample's long lists, kept from one snapshot to the next.
//!
//! Records mostly come in the same order each time, so each is first compared with the one that
//! followed its predecessor last time. Any other is decoded, and looked up by its key.

use std::mem;
use std::sync::Arc;

use super::decode::RecordReader;
use crate::Result;
use crate::model::objects::Keyed;

pub(super) struct Kept<T> {
    /// Also has those that are gone, until they are the greater part.
    entries: Vec<Entry<T>>,
    /// The entries of the last snapshot, sorted by key.
    sorted: Vec<usize>,
    /// Those of this snapshot that were not in the last.
    added: Vec<usize>,
    /// Whether two of `sorted` have one key, as socklnd's peers can.
    has_ties: bool,
    /// The entry that came first in the last snapshot.
    first: usize,
    /// The entry that came last so far in this one.
    latest: Option<usize>,
    /// The number of records so far, in all snapshots.
    count: u64,
    /// `count` when this snapshot began.
    begin: u64,
}

struct Entry<T> {
    object: T,
    /// The bytes that `object` was decoded from; `None` once it is gone.
    body: Option<Box<[u8]>>,
    /// `count` just after it last came.
    seen: u64,
    /// The entry that came next then. It is only a guess.
    next: usize,
}

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            sorted: Vec::new(),
            added: Vec::new(),
            has_ties: false,
            first: 0,
            latest: None,
            count: 0,
            begin: 0,
        }
    }
}

impl<T: Keyed> Kept<T> {
    /// Adds a record of this snapshot, unless its keys cannot be read.
    #[inline]
    pub(super) fn add(&mut self, reader: &mut RecordReader, body: &[u8]) -> Result<bool> {
        let mut index = *self.guess();
        let is_unchanged = self.entries.get(index).is_some_and(|entry| {
            entry.seen <= self.begin
                && Arc::ptr_eq(entry.object.schema(), reader.schema())
                && entry.body.as_deref() == Some(body)
        });
        if !is_unchanged {
            let Some(object) = T::parse(reader.read(body)?) else {
                return Ok(false);
            };
            index = self.store(object, body, index);
            *self.guess() = index;
        }
        self.count += 1;
        self.entries[index].seen = self.count;
        self.latest = Some(index);
        Ok(true)
    }

    /// The entry that is expected next.
    #[inline]
    fn guess(&mut self) -> &mut usize {
        match self.latest {
            Some(latest) => &mut self.entries[latest].next,
            None => &mut self.first,
        }
    }

    /// Replaces the last snapshot's entry with this key, or adds one. Returns which it is.
    fn store(&mut self, object: T, body: &[u8], guess: usize) -> usize {
        let key = object.key();
        let can_replace = |index: &usize| {
            self.entries.get(*index).is_some_and(|entry| {
                entry.seen <= self.begin && entry.body.is_some() && entry.object.key() == key
            })
        };
        let found = Some(guess).filter(can_replace).or_else(|| {
            let place = self.sorted.partition_point(|&index| self.key(index) < key);
            self.sorted.get(place).copied().filter(can_replace)
        });
        let body = Some(body.into());
        if let Some(index) = found {
            let entry = &mut self.entries[index];
            (entry.object, entry.body) = (object, body);
            return index;
        }
        self.added.push(self.entries.len());
        self.entries.push(Entry {
            object,
            body,
            seen: 0,
            next: guess,
        });
        self.entries.len() - 1
    }

    fn key(&self, index: usize) -> T::Key {
        self.entries[index].object.key()
    }

    /// Ends this snapshot, and returns its objects as [`Sample::sort`](crate::Sample::sort) would.
    pub(super) fn finish(&mut self) -> Vec<T> {
        if self.count - self.begin < (self.sorted.len() + self.added.len()) as u64 {
            self.remove_unseen();
        }
        if !self.added.is_empty() {
            self.merge_added();
        }
        if self.has_ties {
            self.order_ties();
        }
        (self.begin, self.latest) = (self.count, None);
        let objects = self.sorted.iter().map(|&index| &self.entries[index].object);
        let objects = objects.cloned().collect();
        if self.entries.len() > 2 * self.sorted.len() {
            *self = Self::default();
        }
        objects
    }

    fn remove_unseen(&mut self) {
        self.sorted.retain(|&index| {
            let entry = &mut self.entries[index];
            entry.body.take_if(|_| entry.seen <= self.begin).is_none()
        });
    }

    fn merge_added(&mut self) {
        let mut added = mem::take(&mut self.added);
        added.sort_by_cached_key(|&index| self.key(index));
        let mut merged = Vec::with_capacity(self.sorted.len() + added.len());
        let mut rest = self.sorted.as_slice();
        for index in added {
            let key = self.key(index);
            let before;
            (before, rest) = rest.split_at(rest.partition_point(|&other| self.key(other) <= key));
            merged.extend(before);
            self.has_ties |= merged.last().is_some_and(|&last| self.key(last) == key);
            merged.push(index);
        }
        merged.extend(rest);
        self.sorted = merged;
    }

    /// Puts entries that have one key in the order in which they came.
    fn order_ties(&mut self) {
        let entries = &self.entries;
        let is_tie = |&a: &usize, &b: &usize| entries[a].object.key() == entries[b].object.key();
        self.has_ties = false;
        for ties in self.sorted.chunk_by_mut(is_tie).filter(|run| run.len() > 1) {
            ties.sort_unstable_by_key(|&index| entries[index].seen);
            self.has_ties = true;
        }
    }
}
