// SPDX-License-Identifier: GPL-2.0

//! A counted reference.

use crate::{
    alloc::{allocate, free, AllocError, Flags},
    error::Error,
    init::PinInit,
};
use core::{
    ops::Deref,
    ptr::NonNull,
    sync::atomic::{fence, AtomicUsize, Ordering},
};

struct Inner<T: ?Sized> {
    /// 64 bits do not overflow.
    references: AtomicUsize,
    value: T,
}

/// Its value never moves.
///
/// # Invariants
///
/// It owns one of the references, and the memory came from [`allocate`].
pub struct Arc<T: ?Sized>(NonNull<Inner<T>>);

// SAFETY: The count is atomic. Holders on several threads share the `T`, which is `Sync`, and any
// of them may drop it, as it is `Send`.
unsafe impl<T: ?Sized + Send + Sync> Send for Arc<T> {}
// SAFETY: `&Arc<T>` gives `&T`, and a clone that may be the last to drop the `T`, which is `Send`
// and `Sync`.
unsafe impl<T: ?Sized + Send + Sync> Sync for Arc<T> {}

// These traits are unstable, and Cargo builds `tests/portable` without unstable features.
#[cfg(not(test))]
impl<T: ?Sized + core::marker::Unsize<U>, U: ?Sized> core::ops::CoerceUnsized<Arc<U>> for Arc<T> {}

impl<T> Arc<T> {
    pub fn new(value: T, _: Flags) -> Result<Self, AllocError> {
        let (inner, references) = (allocate(1, false)?, AtomicUsize::new(1));
        // SAFETY: `allocate` returned aligned memory for one `Inner`, which nothing else refers to.
        unsafe { inner.write(Inner { references, value }) };
        Ok(Self(inner))
    }

    pub fn pin_init<E>(init: impl PinInit<T, E>, _: Flags) -> Result<Self, Error>
    where
        Error: From<E>,
    {
        let inner = allocate::<Inner<T>>(1, false)?;
        // SAFETY: `allocate` returned writable memory for one `Inner`, and an `Arc` never moves its
        // value. By `PinInit`, a failure leaves nothing to drop before `free`.
        unsafe {
            (&raw mut (*inner.as_ptr()).references).write(AtomicUsize::new(1));
            init.pinned_init(&raw mut (*inner.as_ptr()).value)
                .inspect_err(|_| free(inner))?;
        }
        Ok(Self(inner))
    }
}

impl<T: ?Sized> Arc<T> {
    fn inner(&self) -> &Inner<T> {
        // SAFETY: By the type's invariant `self` owns one of the references, so the `Inner` is
        // live.
        unsafe { self.0.as_ref() }
    }
}

impl<T: ?Sized> Deref for Arc<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.inner().value
    }
}

impl<T: ?Sized> Clone for Arc<T> {
    fn clone(&self) -> Self {
        self.inner().references.fetch_add(1, Ordering::Relaxed);
        Self(self.0)
    }
}

impl<T: ?Sized> Drop for Arc<T> {
    fn drop(&mut self) {
        if self.inner().references.fetch_sub(1, Ordering::Release) != 1 {
            return;
        }
        fence(Ordering::Acquire);
        // SAFETY: The count fell to 0, so `self` owned the last reference, and the fence orders
        // this after every other holder's use. By the type's invariant the memory came from
        // `allocate`.
        unsafe {
            self.0.drop_in_place();
            free(self.0);
        }
    }
}
