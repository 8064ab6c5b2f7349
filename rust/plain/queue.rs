// SPDX-License-Identifier: GPL-2.0

//! A bounded queue that never waits, for kprobe handlers, which can run as NMIs.

use core::{
    cell::UnsafeCell,
    ops::DerefMut,
    sync::atomic::{AtomicUsize, Ordering},
};

/// One element of a [`Queue`]'s ring.
pub(crate) struct Slot<T> {
    /// Twice the number of values that have been popped from it, plus one while it holds a value;
    /// or `BUSY`.
    sequence: AtomicUsize,
    value: UnsafeCell<Option<T>>,
}

const BUSY: usize = usize::MAX;

// SAFETY: Only the thread that changed `sequence` to `BUSY` touches `value`, so a `T` is moved
// between threads and never shared.
unsafe impl<T: Send> Sync for Slot<T> {}

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Self {
            sequence: AtomicUsize::new(0),
            value: UnsafeCell::new(None),
        }
    }
}

/// First in, first out, for any number of writers and readers. Nothing else can reach its slots.
pub(crate) struct Queue<Slots> {
    slots: Slots,
    head: AtomicUsize,
    tail: AtomicUsize,
}

impl<T, Slots: DerefMut<Target = [Slot<T>]>> Queue<Slots> {
    pub(crate) fn new(mut slots: Slots) -> Self {
        slots.fill_with(Slot::default);
        Self {
            slots,
            head: AtomicUsize::new(0),
            tail: AtomicUsize::new(0),
        }
    }

    /// Returns false if the queue is full.
    pub(crate) fn push(&self, value: T) -> bool {
        self.exchange(&self.tail, 0, Some(value)).is_some()
    }

    pub(crate) fn pop(&self) -> Option<T> {
        self.exchange(&self.head, 1, None).flatten()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.head.load(Ordering::Acquire) == self.tail.load(Ordering::Acquire)
    }

    /// Claims the slot at `end` if it is in `phase`, and swaps its content.
    fn exchange(&self, end: &AtomicUsize, phase: usize, new: Option<T>) -> Option<Option<T>> {
        let mut position = end.load(Ordering::Acquire);
        loop {
            let slot = self.slots.get(position.checked_rem(self.slots.len())?)?;
            let cycle = position.checked_div(self.slots.len())?;
            let sequence = cycle.wrapping_mul(2).wrapping_add(phase);
            if slot.sequence.load(Ordering::Acquire) != sequence {
                let seen = core::mem::replace(&mut position, end.load(Ordering::Acquire));
                if seen == position {
                    return None;
                }
                continue;
            }
            let next = position.wrapping_add(1);
            match end.compare_exchange(position, next, Ordering::AcqRel, Ordering::Acquire) {
                Ok(_) => {
                    // Advancing `end` reserved the slot for this thread. Marking the slot too keeps
                    // that true whatever `Slots` dereferences to.
                    slot.sequence
                        .compare_exchange(sequence, BUSY, Ordering::Acquire, Ordering::Relaxed)
                        .ok()?;
                    // SAFETY: This thread changed `sequence` to `BUSY`, which gives it sole access
                    // to `value` until the store below.
                    let old = unsafe { slot.value.get().replace(new) };
                    slot.sequence
                        .store(sequence.wrapping_add(1), Ordering::Release);
                    return Some(old);
                }
                Err(now) => position = now,
            }
        }
    }
}
