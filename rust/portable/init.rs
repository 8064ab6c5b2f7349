// SPDX-License-Identifier: GPL-2.0

//! Initialisation in place, for what must not move afterwards.

use core::{convert::Infallible, marker::PhantomData};

/// # Safety
///
/// `pinned_init` leaves a valid `T` in the slot if it succeeds, and nothing to drop if it fails.
pub unsafe trait PinInit<T, E = Infallible> {
    /// # Safety
    ///
    /// `slot` is writable, and what is put there stays there until it is dropped.
    unsafe fn pinned_init(self, slot: *mut T) -> Result<(), E>;
}

struct Closure<F, T, E>(F, PhantomData<fn(*mut T) -> E>);

// SAFETY: Only `from_closure` makes a `Closure`, and its caller guarantees that the closure leaves
// a valid `T` on success and nothing to drop on failure.
unsafe impl<T, E, F: FnOnce(*mut T) -> Result<(), E>> PinInit<T, E> for Closure<F, T, E> {
    unsafe fn pinned_init(self, slot: *mut T) -> Result<(), E> {
        (self.0)(slot)
    }
}

/// # Safety
///
/// The closure does what [`PinInit`] promises.
pub unsafe fn from_closure<T, E>(init: impl FnOnce(*mut T) -> Result<(), E>) -> impl PinInit<T, E> {
    Closure(init, PhantomData)
}

/// Drops a field that is ready, if a later one fails.
pub struct FieldGuard<T>(*mut T);

impl<T> FieldGuard<T> {
    /// # Safety
    ///
    /// `field` is valid, and unless the result is forgotten, nothing else drops it.
    pub unsafe fn new(field: *mut T) -> Self {
        Self(field)
    }
}

impl<T> Drop for FieldGuard<T> {
    fn drop(&mut self) {
        // SAFETY: The caller of `new` guaranteed that the field is valid, and that nothing else
        // drops it unless the guard is forgotten.
        unsafe { self.0.drop_in_place() };
    }
}

/// `pin_init!(Type { field <- initialiser, field: value, field })`.
#[macro_export]
macro_rules! pin_init {
    ($type:ident { $($fields:tt)* }) => {
        $crate::init_struct!($type, ::core::convert::Infallible, $($fields)*)
    };
}

/// The same, where a field may fail with an `Error`.
#[macro_export]
macro_rules! try_pin_init {
    ($type:ident { $($fields:tt)* }) => {
        $crate::init_struct!($type, $crate::error::Error, $($fields)*)
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! init_struct {
    ($type:ident, $error:ty, $($fields:tt)*) => {{
        let init = move |slot: *mut $type| -> ::core::result::Result<(), $error> {
            $crate::init_fields!($type, slot, [] $($fields)*);
            Ok(())
        };
        // SAFETY: `init_fields!` sets every field, and drops those that it has set if one fails.
        unsafe { $crate::init::from_closure(init) }
    }};
}

#[doc(hidden)]
#[macro_export]
macro_rules! init_fields {
    ($type:ident, $slot:ident, [$($done:ident)*]) => {
        // Never called. It compiles only if each field was named, and only once.
        #[allow(unreachable_code, clippy::empty_loop, clippy::diverging_sub_expression)]
        let _ = || $type { $($done: loop {}),* };
    };
    ($type:ident, $slot:ident, [$($done:ident)*] $field:ident <- $init:expr $(, $($rest:tt)*)?) => {
        let init = $init;
        // SAFETY: The caller of `pinned_init` guarantees that the slot, and so this field, is
        // writable and does not move. Once the field is initialised, only the guard drops it.
        let guard = unsafe {
            $crate::init::PinInit::pinned_init(init, &raw mut (*$slot).$field)?;
            $crate::init::FieldGuard::new(&raw mut (*$slot).$field)
        };
        $crate::init_fields!($type, $slot, [$($done)* $field] $($($rest)*)?);
        ::core::mem::forget(guard);
    };
    ($type:ident, $slot:ident, [$($done:ident)*] $field:ident: $value:expr $(, $($rest:tt)*)?) => {
        let value = $value;
        // SAFETY: The caller of `pinned_init` guarantees that the slot, and so this field, is
        // writable. Once the field is written, only the guard drops it.
        let guard = unsafe {
            (&raw mut (*$slot).$field).write(value);
            $crate::init::FieldGuard::new(&raw mut (*$slot).$field)
        };
        $crate::init_fields!($type, $slot, [$($done)* $field] $($($rest)*)?);
        ::core::mem::forget(guard);
    };
    ($type:ident, $slot:ident, [$($done:ident)*] $field:ident $(, $($rest:tt)*)?) => {
        $crate::init_fields!($type, $slot, [$($done)*] $field: $field $(, $($rest)*)?);
    };
}
