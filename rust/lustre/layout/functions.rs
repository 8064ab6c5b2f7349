// SPDX-License-Identifier: GPL-2.0

//! The arguments of the functions that `members.rs` lists.

use super::{
    kib_peer_ni,
    locks::Unlocked,
    types::{Address, Ptr, Read},
    Shared, Struct,
};
use crate::{bindings as c, plain::nid::Nid};
use kernel::prelude::*;

/// A function whose entry we probe.
///
/// # Safety
///
/// If `entry` is not absent, the function of that name begins with those `Arguments`.
pub(crate) unsafe trait Hooked {
    const NAME: &'static str;
    const MODULE: &'static str;
    type Arguments: Arguments;

    /// The function's entry in the table.
    fn entry() -> &'static c::shim_member;

    /// Whether the build found those arguments, and no copy of the function inlined elsewhere.
    fn is_verified() -> bool {
        Self::entry().size != 0
    }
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
    /// `function` is that function's entry.
    unsafe fn view<'a>(register: usize, function: &c::shim_member) -> Self::View<'a>;
}

macro_rules! plain_arguments {
    ($($type:ty => $raw:ty),*) => {$(
        impl Argument for $type {
            type Raw = $raw;
            type View<'a> = $raw;

            unsafe fn view<'a>(register: usize, _: &c::shim_member) -> Self::View<'a> {
                register as $raw
            }
        }
    )*};
}

plain_arguments!(i32 => i32, u32 => u32, u64 => u64, Address => *mut c_void);

impl<T: 'static> Argument for Ptr<T> {
    type Raw = *mut c_void;
    type View<'a> = Option<&'a Shared<T, Unlocked>>;

    unsafe fn view<'a>(register: usize, _: &c::shim_member) -> Self::View<'a> {
        // SAFETY: The caller guarantees that `register` is null or points to a `T` that stays live
        // for `'a`. `Unlocked` claims no lock.
        unsafe { Shared::at(register) }
    }
}

/// A pointer to a `struct lnet_nid`, or as in 2.15's ko2iblnd, a 64-bit `lnet_nid_t`.
pub(crate) enum PassedNid {}

impl Argument for PassedNid {
    type Raw = usize;
    type View<'a> = Option<Nid>;

    unsafe fn view<'a>(register: usize, function: &c::shim_member) -> Self::View<'a> {
        if function.pointee == 0 {
            return Some(Nid::from_short(register as u64));
        }
        // SAFETY: `scripts/module/bind` sets `pointee` only if this argument is a pointer to a NID,
        // and the caller guarantees that its target is live.
        unsafe { Shared::<Nid, Unlocked>::at(register) }.map(Read::read)
    }
}

/// A pointer to the `ibp_kref` within a `kib_peer_ni`.
pub(crate) enum IbpKref {}

impl Argument for IbpKref {
    type Raw = *mut c_void;
    type View<'a> = Option<&'a Shared<kib_peer_ni, Unlocked>>;

    unsafe fn view<'a>(register: usize, _: &c::shim_member) -> Self::View<'a> {
        let offset = kib_peer_ni::members().ibp_kref.offset();
        // SAFETY: The caller guarantees that `register` points to that member of a peer that stays
        // live for `'a`. `Unlocked` claims no lock.
        unsafe { Shared::at(register.checked_sub(offset)?) }
    }
}

/// A function's leading arguments.
pub(crate) trait Arguments {
    type Views<'a>;

    /// # Safety
    ///
    /// As for [`Argument::view`], for each of them.
    unsafe fn views<'a>(registers: [usize; 3], function: &c::shim_member) -> Self::Views<'a>;
}

macro_rules! tuples {
    ($(($($type:ident $register:ident),+))*) => {$(
        impl<$($type: Argument),+> Arguments for ($($type,)+) {
            type Views<'a> = ($($type::View<'a>,)+);

            unsafe fn views<'a>(
                [$($register,)+ ..]: [usize; 3],
                function: &c::shim_member,
            ) -> Self::Views<'a> {
                // SAFETY: The caller guarantees that each register holds its argument, whose target
                // stays live for `'a`. That is what `view` requires.
                unsafe { ($($type::view($register, function),)+) }
            }
        }
    )*};
}

tuples!((A a) (A a, B b) (A a, B b, C c));
