// SPDX-License-Identifier: GPL-2.0

//! Lets one kprobe handler leave a few words for a later one, without a lock or an allocation.

use core::sync::atomic::{
    AtomicU64, AtomicUsize,
    Ordering::{Acquire, Relaxed, Release},
};

const CAPACITY: usize = 128;

/// Keys that no object has as its address.
const FREE: usize = 0;
const IN_USE: usize = 1;

struct Slot<const WORDS: usize> {
    /// Whoever changes this to `IN_USE` owns `words` until it stores another value.
    key: AtomicUsize,
    words: [AtomicU64; WORDS],
}

/// The newest 128 notes, each under the address of an object. Calls for one key must not overlap.
pub(crate) struct Notes<const WORDS: usize> {
    slots: [Slot<WORDS>; CAPACITY],
    next: AtomicUsize,
}

impl<const WORDS: usize> Notes<WORDS> {
    pub(crate) const fn new() -> Self {
        Self {
            slots: [const {
                Slot {
                    key: AtomicUsize::new(FREE),
                    words: [const { AtomicU64::new(0) }; WORDS],
                }
            }; CAPACITY],
            next: AtomicUsize::new(0),
        }
    }

    /// Replaces any note under `key`, which may be from an earlier object at that address.
    pub(crate) fn put(&self, key: usize, words: [u64; WORDS]) {
        self.take(key);
        let claimed = (0..CAPACITY).find_map(|_| {
            let slot = self.slots.get(self.next.fetch_add(1, Relaxed) % CAPACITY)?;
            (slot.key.swap(IN_USE, Acquire) != IN_USE).then_some(slot)
        });
        if let Some(slot) = claimed {
            for (place, word) in slot.words.iter().zip(words) {
                place.store(word, Relaxed);
            }
            slot.key.store(key, Release);
        }
    }

    /// Removes the note under `key`, and returns it.
    pub(crate) fn take(&self, key: usize) -> Option<[u64; WORDS]> {
        let slot = self
            .slots
            .iter()
            .find(|slot| slot.key.load(Relaxed) == key)?;
        slot.key
            .compare_exchange(key, IN_USE, Acquire, Relaxed)
            .ok()?;
        let mut words = [0; WORDS];
        for (word, place) in words.iter_mut().zip(&slot.words) {
            *word = place.load(Relaxed);
        }
        slot.key.store(FREE, Release);
        Some(words)
    }
}
