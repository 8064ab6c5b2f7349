// SPDX-License-Identifier: GPL-2.0

//! The types that `members.rs` gives to members, and what can be done with each.
//!
//! `scripts/module/bind` checks each member against its type here, so the width of every load
//! below is that of Lustre's own member.

mod lists;
mod nids;
mod numbers;
mod pointers;

pub(crate) use lists::{Array, Elements, HLink, HList, Link, Linked, List, Queue, LONGEST_WALK};
pub(crate) use nids::{EitherNid, LndNid};
pub(crate) use numbers::{Atomic, Bits, Writable};
pub(crate) use pointers::{Address, CString, Callback, Either, PerCpt, Ptr, PtrToEither, VoidPtr};

pub(crate) use super::shared::{Element, Read, SpinLock, Type};

use super::{locks::Token, Shared};
use crate::bindings as c;
use core::marker::PhantomData;

/// A type that is the same in every release, so that reading it needs only its address.
pub(crate) trait InPlace: 'static {}

impl<T: InPlace> Type for T {
    type View<'a, K: Token> = &'a Shared<T, K>;

    #[inline(always)]
    unsafe fn view<'a, K: Token>(address: usize, _: &c::shim_member) -> Self::View<'a, K> {
        // SAFETY: The caller guarantees that a member that is present is live and readable under
        // `K` for `'a`. `scripts/module/bind` lets only an `Optional` one be absent from a module
        // that Lustre has.
        unsafe { Shared::at_nonzero(address) }
    }
}

/// A member that some releases lack.
pub(crate) struct Optional<T>(PhantomData<T>);

impl<T: Type> Type for Optional<T> {
    type View<'a, K: Token> = Option<T::View<'a, K>>;

    #[inline(always)]
    unsafe fn view<'a, K: Token>(address: usize, entry: &c::shim_member) -> Self::View<'a, K> {
        // SAFETY: A size other than 0 means that the member is present, so the caller guarantees
        // that it is a live `T`, readable under `K` for `'a`.
        (entry.size != 0).then(|| unsafe { T::view(address, entry) })
    }
}

impl<R: Read> Read for Option<R> {
    type Value = Option<R::Value>;

    #[inline(always)]
    fn read(self) -> Self::Value {
        self.map(R::read)
    }
}

/// An object of the kernel's, of which we use only the address.
pub(crate) enum Embedded {}
impl InPlace for Embedded {}

/// An array that is listed only for its length, which shows the value of a macro.
pub(crate) enum Length<const N: usize> {}
impl<const N: usize> InPlace for Length<N> {}

impl<K: Token> InPlace for SpinLock<K> {}

/// A member that is a valid `T` only for some values of other members, as in a union.
pub(crate) struct Unchecked<T>(PhantomData<T>);
impl<T: InPlace> InPlace for Unchecked<T> {}

impl<T, K> Shared<Unchecked<T>, K> {
    /// # Safety
    ///
    /// It is a valid `T` while the result is used.
    pub(crate) unsafe fn assume_valid(&self) -> &Shared<T, K> {
        // SAFETY: By `self`'s invariant the member is live and `K` is held, and the caller
        // guarantees that it is a valid `T`.
        unsafe { Shared::at_nonzero(self.address()) }
    }
}
