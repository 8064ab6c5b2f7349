// SPDX-License-Identifier: GPL-2.0

//! One value on the heap.

use super::{allocate, free, AllocError, Flags};
use crate::{error::Error, init::PinInit};
use core::{
    mem::ManuallyDrop,
    ops::{Deref, DerefMut},
    pin::Pin,
    ptr::NonNull,
};

/// # Invariants
///
/// It owns a valid `T`, in memory from [`allocate`].
pub struct KBox<T: ?Sized>(NonNull<T>);

// SAFETY: By the type's invariant the box owns its `T`, which is `Send`.
unsafe impl<T: ?Sized + Send> Send for KBox<T> {}
// SAFETY: `&KBox<T>` gives only `&T`, and `T` is `Sync`.
unsafe impl<T: ?Sized + Sync> Sync for KBox<T> {}

// These traits are unstable, and Cargo builds `tests/portable` without unstable features.
#[cfg(not(test))]
impl<T: ?Sized + core::marker::Unsize<U>, U: ?Sized> core::ops::CoerceUnsized<KBox<U>> for KBox<T> {}

impl<T> KBox<T> {
    pub fn new(value: T, _: Flags) -> Result<Self, AllocError> {
        let memory = allocate(1, false)?;
        // SAFETY: `allocate` returned aligned memory for one `T`, which nothing else refers to.
        unsafe { memory.write(value) };
        Ok(Self(memory))
    }

    pub fn pin(value: T, flags: Flags) -> Result<Pin<Self>, AllocError> {
        // SAFETY: The box is the only owner of the value, and never moves it. `Pin` gives no way to
        // move it out.
        Self::new(value, flags).map(|boxed| unsafe { Pin::new_unchecked(boxed) })
    }

    pub fn pin_init<E>(init: impl PinInit<T, E>, _: Flags) -> Result<Pin<Self>, Error>
    where
        Error: From<E>,
    {
        let memory = allocate(1, false)?;
        // SAFETY: `allocate` returned writable memory for one `T`, and `Pin` keeps the value there
        // until it is dropped. By `PinInit`, a failure leaves nothing to drop before `free`.
        unsafe {
            init.pinned_init(memory.as_ptr())
                .inspect_err(|_| free(memory))?;
            Ok(Pin::new_unchecked(Self(memory)))
        }
    }

    pub(crate) fn into_inner(self) -> T {
        let memory = ManuallyDrop::new(self).0;
        // SAFETY: By the type's invariant `self` owned a valid `T` in memory from `allocate`.
        // `ManuallyDrop` keeps `drop` from using either again.
        unsafe {
            let value = memory.read();
            free(memory);
            value
        }
    }
}

impl<T: ?Sized> KBox<T> {
    pub fn into_raw(boxed: Self) -> *mut T {
        ManuallyDrop::new(boxed).0.as_ptr()
    }

    /// # Safety
    ///
    /// `raw` came from [`KBox::into_raw`], and the caller gives it up.
    pub unsafe fn from_raw(raw: *mut T) -> Self {
        // SAFETY: The caller guarantees that `raw` came from `into_raw`, which never returns null.
        Self(unsafe { NonNull::new_unchecked(raw) })
    }
}

impl<T: ?Sized> Deref for KBox<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: By the type's invariant `self` owns a valid `T`, and the result borrows `self`.
        unsafe { self.0.as_ref() }
    }
}

impl<T: ?Sized> DerefMut for KBox<T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: By the type's invariant `self` owns a valid `T`, and `&mut self` is exclusive.
        unsafe { self.0.as_mut() }
    }
}

impl<T: ?Sized> Drop for KBox<T> {
    fn drop(&mut self) {
        // SAFETY: By the type's invariant `self` owns a valid `T` in memory from `allocate`, and
        // neither is used again.
        unsafe {
            self.0.drop_in_place();
            free(self.0);
        }
    }
}
