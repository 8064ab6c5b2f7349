// SPDX-License-Identifier: GPL-2.0

//! The kernel's mutex, around a value.

use crate::{
    bindings as c,
    init::{from_closure, PinInit},
    types::NotThreadSafe,
};
use core::{
    cell::UnsafeCell,
    ffi::CStr,
    marker::PhantomPinned,
    mem::MaybeUninit,
    ops::{Deref, DerefMut},
};

/// A `struct lock_class_key`: lockdep knows a class by this address.
pub struct LockClass(UnsafeCell<MaybeUninit<c::portable_lock_class>>);

// SAFETY: Rust only takes the address of the `lock_class_key`. Only lockdep reads or writes it,
// under its graph lock.
unsafe impl Sync for LockClass {}

impl LockClass {
    #[expect(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self(UnsafeCell::new(MaybeUninit::zeroed()))
    }
}

#[macro_export]
macro_rules! new_mutex {
    ($value:expr) => {{
        static CLASS: $crate::sync::LockClass = $crate::sync::LockClass::new();
        const NAME: &[u8] = concat!(module_path!(), ":", line!(), "\0").as_bytes();
        let name = const {
            match ::core::ffi::CStr::from_bytes_with_nul(NAME) {
                Ok(name) => name,
                Err(_) => c"",
            }
        };
        $crate::sync::Mutex::new($value, name, &CLASS)
    }};
}

pub struct Mutex<T> {
    raw: UnsafeCell<MaybeUninit<c::portable_mutex>>,
    value: UnsafeCell<T>,
    _pinned: PhantomPinned,
}

// SAFETY: `value` is reached only through a `MutexGuard`, so by one thread at a time, and `T` is
// `Send`.
unsafe impl<T: Send> Sync for Mutex<T> {}

impl<T> Mutex<T> {
    pub fn new(value: T, name: &'static CStr, class: &'static LockClass) -> impl PinInit<Self> {
        // SAFETY: The closure initialises `value` and `raw`, and cannot fail. The caller of
        // `pinned_init` guarantees that `slot` is writable and does not move. `name` and `class`
        // are static.
        unsafe {
            from_closure(move |slot: *mut Self| {
                (&raw mut (*slot).value).write(UnsafeCell::new(value));
                let raw = (&raw mut (*slot).raw).cast();
                c::portable_mutex_init(raw, name.as_ptr().cast(), class.0.get().cast());
                Ok(())
            })
        }
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        // SAFETY: `new` initialised `raw` in place, and the `Mutex` is pinned, so it has not moved.
        unsafe { c::portable_mutex_lock(self.raw.get().cast()) };
        MutexGuard(self, NotThreadSafe)
    }
}

pub struct MutexGuard<'a, T>(&'a Mutex<T>, NotThreadSafe);

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: The guard holds the mutex that protects `value`, and the result borrows the
        // guard.
        unsafe { &*self.0.value.get() }
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: The guard holds the mutex that protects `value`, and `&mut self` is exclusive.
        unsafe { &mut *self.0.value.get() }
    }
}

impl<T> Drop for MutexGuard<'_, T> {
    fn drop(&mut self) {
        // SAFETY: The guard holds the mutex, and as it is not `Send`, this is the thread that
        // locked it.
        unsafe { c::portable_mutex_unlock(self.0.raw.get().cast()) };
    }
}
