// SPDX-License-Identifier: GPL-2.0

//! A buffer for what is copied under a lock, allocated before the lock is taken.

use super::layout::Shared;
use crate::plain::{
    chain::{self, Note, Position, BUDGET},
    sink::Sink,
    table::Table,
};
use kernel::prelude::*;

/// Keys, each with its encoded values if those were asked for.
pub(crate) struct Batch<K> {
    /// Each key, and where its values end in `bytes`.
    items: KVVec<(K, usize)>,
    bytes: KVVec<u8>,
    /// The entries of a hash chain that its first hold left for later ones.
    notes: KVVec<Note>,
    with_values: bool,
    out_of_notes: bool,
    out_of_items: bool,
    out_of_bytes: bool,
}

impl<K: Copy> Batch<K> {
    pub(crate) fn of_keys() -> Self {
        Self {
            items: KVVec::new(),
            bytes: KVVec::new(),
            notes: KVVec::new(),
            with_values: false,
            out_of_notes: false,
            out_of_items: false,
            out_of_bytes: false,
        }
    }

    pub(crate) fn with_values() -> Self {
        Self {
            with_values: true,
            ..Self::of_keys()
        }
    }

    /// Replaces the content with what `copy` adds, running it again with a larger buffer until it
    /// fits.
    ///
    /// `copy` takes and drops its own locks. If it fails, the batch is empty. `ENODEV` says that
    /// there is nothing to copy, and is the only error that is not passed on.
    pub(super) fn fill(&mut self, mut copy: impl FnMut(&mut Self) -> Result) -> Result {
        loop {
            self.items.clear();
            (self.out_of_notes, self.out_of_items, self.out_of_bytes) = (false, false, false);
            if let Err(error) = copy(self) {
                self.items.clear();
                return if error == ENODEV { Ok(()) } else { Err(error) };
            }
            if self.out_of_notes {
                self.notes
                    .reserve(self.notes.capacity().max(64), GFP_KERNEL)?;
            } else if self.out_of_items {
                self.items
                    .reserve(self.items.capacity().max(16), GFP_KERNEL)?;
            } else if self.out_of_bytes {
                self.bytes
                    .extend_with(self.bytes.len().max(4096), 0, GFP_KERNEL)?;
            } else {
                return Ok(());
            }
        }
    }

    /// Gives `visit` as much of a hash table as one hold of its lock should cover, and returns
    /// where to go on. To be called within [`Batch::fill`], on the same batch throughout a walk.
    ///
    /// `chain` gives nothing for an index that this hold does not cover. `key` tells apart the
    /// entries that can have one address in turn. `visit` returns its share of [`BUDGET`].
    pub(super) fn visit_table<'a, T: 'a, Lock: 'a, I: Iterator<Item = &'a Shared<T, Lock>>>(
        &mut self,
        from: Position,
        chain: impl Fn(u32) -> Option<I>,
        key: impl Fn(&Shared<T, Lock>) -> u64,
        mut visit: impl FnMut(&mut Self, &'a Shared<T, Lock>) -> u32,
    ) -> Position {
        let mut notes = core::mem::take(&mut self.notes);
        let mut index = from.chain;
        let mut done = from.notes_done.unwrap_or(0);
        match (from.notes_done, chain(index)) {
            (_, None) => notes.clear(),
            (Some(_), Some(entries)) => {
                done = done.saturating_add(chain::visit_noted(
                    entries,
                    notes.get(done..).unwrap_or_default(),
                    |entry| entry.address(),
                    |entry| key(entry),
                    |entry| visit(self, entry),
                ));
            }
            (None, Some(mut entries)) => {
                let mut first = entries.next();
                // Most chains of a small node are empty, and not worth a hold each.
                for next in (index..u32::MAX).skip(1).take(BUDGET as usize) {
                    let Some(following) = first.is_none().then(|| chain(next)).flatten() else {
                        break;
                    };
                    (index, entries) = (next, following);
                    first = entries.next();
                }
                let mut all = core::iter::from_fn(|| first.take().or_else(|| entries.next()));
                chain::visit_first(&mut all, |entry| visit(self, entry));
                notes.clear();
                self.out_of_notes = entries.any(|entry| {
                    let (address, key) = (entry.address(), key(entry));
                    notes.push_within_capacity(Note { address, key }).is_err()
                });
            }
        }
        let next = match done < notes.len() {
            true => Position {
                chain: index,
                notes_done: Some(done),
            },
            false => Position::at(index.saturating_add(1)),
        };
        self.notes = notes;
        next
    }

    /// What adding one object costs, in the units of [`BUDGET`], if its values cost `values`.
    pub(super) fn cost(&self, values: u32) -> u32 {
        if self.with_values {
            values
        } else {
            2
        }
    }

    pub(super) fn add_key(&mut self, key: K) {
        self.add_with(key, |_| Some(()));
    }

    pub(super) fn add<Row>(&mut self, key: K, table: &Table<Row>, row: &Row) {
        self.add_with(key, |sink| (table.emit)(row, sink));
    }

    pub(super) fn add_with(&mut self, key: K, emit: impl FnOnce(&mut Sink<'_>) -> Option<()>) {
        if self.out_of_items || self.out_of_bytes {
            return;
        }
        let mut end = self.items.last().map_or(0, |&(_, end)| end);
        if self.with_values {
            let mut sink = Sink::wire(self.bytes.get_mut(end..).unwrap_or_default());
            if emit(&mut sink).is_none() {
                return;
            }
            self.out_of_bytes = sink.written().is_none();
            end = end.saturating_add(sink.written().unwrap_or(0));
        }
        self.out_of_items = self.items.push_within_capacity((key, end)).is_err();
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = K> + '_ {
        self.items.iter().map(|&(key, _)| key)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (K, &[u8])> {
        let mut start = 0;
        self.items.iter().map(move |&(key, end)| {
            let values = self.bytes.get(start..end).unwrap_or_default();
            start = end;
            (key, values)
        })
    }
}
