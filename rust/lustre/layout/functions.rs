// SPDX-License-Identifier: GPL-2.0

//! The arguments of the functions that `members.rs` lists.

use super::{
    locks::Unlocked,
    types::{Address, Ptr},
    Shared,
};
use kernel::prelude::*;

/// A function whose entry we probe.
///
/// # Safety
///
/// If `is_verified`, the function of that name begins with those `Arguments`.
pub(crate) unsafe trait Hooked {
    const NAME: &'static str;
    const MODULE: &'static str;
    type Arguments: Arguments;

    /// Whether the build found those arguments, and no copy of the function inlined elsewhere.
    fn is_verified() -> bool;
}

/// What the handler of a kprobe on `F` is given: live objects, and no lock to walk them with.
pub(crate) type Views<'a, F> = <<F as Hooked>::Arguments as Arguments>::Views<'a>;

pub(crate) trait Argument {
    /// What we pass.
    type Raw;
    /// What a kprobe handler sees.
    type View<'a>;

    /// # Safety
    ///
    /// `register` holds such an argument, and the function's caller keeps its target for `'a`.
    unsafe fn view<'a>(register: usize) -> Self::View<'a>;
}

macro_rules! plain_arguments {
    ($($type:ty => $raw:ty),*) => {$(
        impl Argument for $type {
            type Raw = $raw;
            type View<'a> = $raw;

            unsafe fn view<'a>(register: usize) -> Self::View<'a> {
                register as $raw
            }
        }
    )*};
}

plain_arguments!(i32 => i32, u32 => u32, u64 => u64, Address => *mut c_void);

impl<T: 'static> Argument for Ptr<T> {
    type Raw = *mut c_void;
    type View<'a> = Option<&'a Shared<T, Unlocked>>;

    unsafe fn view<'a>(register: usize) -> Self::View<'a> {
        // SAFETY: The caller guarantees that `register` is null or points to a `T` that stays live
        // for `'a`. `Unlocked` claims no lock.
        unsafe { Shared::at(register) }
    }
}

/// A function's leading arguments.
pub(crate) trait Arguments {
    type Views<'a>;

    /// # Safety
    ///
    /// As for [`Argument::view`], for each of them.
    unsafe fn views<'a>(registers: [usize; 3]) -> Self::Views<'a>;
}

macro_rules! tuples {
    ($(($($type:ident $register:ident),+))*) => {$(
        impl<$($type: Argument),+> Arguments for ($($type,)+) {
            type Views<'a> = ($($type::View<'a>,)+);

            unsafe fn views<'a>([$($register,)+ ..]: [usize; 3]) -> Self::Views<'a> {
                // SAFETY: The caller guarantees that each register holds its argument, whose target
                // stays live for `'a`. That is what `view` requires.
                unsafe { ($($type::view($register),)+) }
            }
        }
    )*};
}

tuples!((A a) (A a, B b) (A a, B b, C c));
