// SPDX-License-Identifier: GPL-2.0

//! An optional value whose readers are protected by RCU.

use crate::bindings as c;
use core::{
    cell::UnsafeCell,
    marker::PhantomData,
    ops::Deref,
    sync::atomic::{AtomicU8, Ordering},
};
use kernel::{prelude::*, types::NotThreadSafe};

const EMPTY: u8 = 0;
const CHANGING: u8 = 1;
const PRESENT: u8 = 2;

/// # Invariants
///
/// `value` is written only by the thread that set `state` to `CHANGING`, once no RCU reader that
/// saw `PRESENT` is left.
pub(crate) struct Published<T> {
    state: AtomicU8,
    value: UnsafeCell<Option<T>>,
}

// SAFETY: By the type's invariant no write of `value` overlaps another access. Readers share it, so
// `T` is `Sync`, and `unpublish` may drop it on any thread, so `T` is `Send`.
unsafe impl<T: Send + Sync> Sync for Published<T> {}

impl<T> Published<T> {
    pub(crate) const fn new() -> Self {
        Self {
            state: AtomicU8::new(EMPTY),
            value: UnsafeCell::new(None),
        }
    }

    /// Gives `EBUSY` if there is a value already.
    pub(crate) fn publish(&self, value: T) -> Result {
        self.claim(EMPTY).then_some(()).ok_or(EBUSY)?;
        // SAFETY: This call changed `state` from `EMPTY` to `CHANGING`, which excludes other
        // writers. `unpublish` waited for the last readers before it stored `EMPTY`.
        unsafe { *self.value.get() = Some(value) };
        self.state.store(PRESENT, Ordering::Release);
        Ok(())
    }

    /// Waits for the value's readers, and drops it.
    pub(crate) fn unpublish(&self) {
        if !self.claim(PRESENT) {
            return;
        }
        // SAFETY: This call changed `state` to `CHANGING`, which excludes other writers and new
        // readers. `synchronize_rcu()` waits for those that saw `PRESENT`.
        unsafe {
            c::shim_synchronize_rcu();
            *self.value.get() = None;
        }
        self.state.store(EMPTY, Ordering::Release);
    }

    pub(crate) fn is_present(&self) -> bool {
        self.state.load(Ordering::Acquire) == PRESENT
    }

    /// Nothing may sleep while the result is held.
    #[inline]
    pub(crate) fn get(&self) -> Option<RcuRef<'_, T>> {
        let section = ReadSection::enter();
        // SAFETY: `state` is `PRESENT` inside the RCU read-side critical section `section`, so by
        // the type's invariant `value` is not written until that ends. The result owns `section`.
        let value = self.is_present().then(|| unsafe { &*self.value.get() })?;
        Some(RcuRef {
            value: value.as_ref()?,
            _section: section,
            _published: PhantomData,
        })
    }

    fn claim(&self, from: u8) -> bool {
        self.state
            .compare_exchange(from, CHANGING, Ordering::AcqRel, Ordering::Acquire)
            .is_ok()
    }
}

struct ReadSection(NotThreadSafe);

impl ReadSection {
    fn enter() -> Self {
        // SAFETY: `drop` ends the critical section, and on this thread, as `Self` is not `Send`.
        unsafe { c::shim_rcu_read_lock() };
        Self(NotThreadSafe)
    }
}

impl Drop for ReadSection {
    fn drop(&mut self) {
        // SAFETY: `self` stands for the `rcu_read_lock()` that `enter` called on this thread.
        unsafe { c::shim_rcu_read_unlock() };
    }
}

/// A published value, inside an RCU read-side critical section.
pub(crate) struct RcuRef<'a, T> {
    value: *const T,
    _section: ReadSection,
    _published: PhantomData<&'a T>,
}

impl<T> Deref for RcuRef<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: `value` was read inside `_section`, an RCU read-side critical section that
        // `Published::unpublish` waits for before it drops the value.
        unsafe { &*self.value }
    }
}
