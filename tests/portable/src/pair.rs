// SPDX-License-Identifier: GPL-2.0

//! An initialiser that can fail halfway.

use crate::{
    error::{code::EBUSY, Error},
    init::{from_closure, PinInit},
    item::Element,
};

#[derive(Debug, PartialEq)]
pub struct Pair<T> {
    first: T,
    second: T,
}

impl<T: Element> Pair<T> {
    pub fn new(value: u8) -> Self {
        Self {
            first: value.into(),
            second: (!value).into(),
        }
    }

    /// Makes what `new` does. If it `fails`, it does so with `EBUSY` once `first` is in place.
    pub fn init(value: u8, fails: bool) -> impl PinInit<Self, Error> {
        let (first, second) = (T::from(value), T::from(!value));
        let write = move |slot: *mut T| {
            if fails {
                return Err(EBUSY);
            }
            // SAFETY: The caller of `pinned_init` guarantees that `slot` is writable.
            unsafe { slot.write(second) };
            Ok(())
        };
        // SAFETY: `write` fills the slot if it succeeds, and does not touch it if it fails.
        let second = unsafe { from_closure(write) };
        try_pin_init!(Self { first, second <- second })
    }
}
