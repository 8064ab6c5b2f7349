// SPDX-License-Identifier: GPL-2.0

//! A buffer for what is copied under a lock, allocated before the lock is taken.

use crate::plain::{sink::Sink, table::Table};
use kernel::prelude::*;

/// Keys, each with its encoded values if those were asked for.
pub(crate) struct Batch<K> {
    /// Each key, and where its values end in `bytes`.
    items: KVVec<(K, usize)>,
    bytes: KVVec<u8>,
    with_values: bool,
    out_of_items: bool,
    out_of_bytes: bool,
}

impl<K: Copy> Batch<K> {
    pub(crate) fn of_keys() -> Self {
        Self {
            items: KVVec::new(),
            bytes: KVVec::new(),
            with_values: false,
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
    /// `copy` takes and drops its own locks. If it fails, as when LNet is not running, the batch is
    /// empty.
    pub(super) fn fill(&mut self, mut copy: impl FnMut(&mut Self) -> Result) -> Result {
        loop {
            self.items.clear();
            (self.out_of_items, self.out_of_bytes) = (false, false);
            if copy(self).is_err() {
                self.items.clear();
                return Ok(());
            }
            if self.out_of_items {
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
