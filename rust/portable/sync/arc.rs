// SPDX-License-Identifier: GPL-2.0

//! A counted reference.

use crate::{
    alloc::{allocate, free, AllocError, Flags},
    error::Error,
    init::PinInit,
};
use core::{
    marker::Unsize,
    ops::{CoerceUnsized, Deref},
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

// SAFETY: Every holder shares the value, and any of them may drop it.
unsafe impl<T: ?Sized + Send + Sync> Send for Arc<T> {}
// SAFETY: As above.
unsafe impl<T: ?Sized + Send + Sync> Sync for Arc<T> {}

impl<T: ?Sized + Unsize<U>, U: ?Sized> CoerceUnsized<Arc<U>> for Arc<T> {}

impl<T> Arc<T> {
    pub fn new(value: T, _: Flags) -> Result<Self, AllocError> {
        let (inner, references) = (allocate(1, false)?, AtomicUsize::new(1));
        // SAFETY: It is fresh room for an `Inner`.
        unsafe { inner.write(Inner { references, value }) };
        Ok(Self(inner))
    }

    pub fn pin_init<E>(init: impl PinInit<T, E>, _: Flags) -> Result<Self, Error>
    where
        Error: From<E>,
    {
        let inner = allocate::<Inner<T>>(1, false)?;
        // SAFETY: It is fresh room for an `Inner`, which never moves. A failure leaves it empty.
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
        // SAFETY: Our reference keeps it.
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
        // SAFETY: Ours was the last reference.
        unsafe {
            self.0.drop_in_place();
            free(self.0);
        }
    }
}
