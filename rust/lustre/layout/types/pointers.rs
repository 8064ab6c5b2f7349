// SPDX-License-Identifier: GPL-2.0

//! Pointers. A target is live while the lock under which `members.rs` lists the pointer is held.

use super::{Element, InPlace, Read, Type};
use crate::{
    bindings as c,
    lustre::{
        cpt_count,
        layout::{locks::Token, Shared},
    },
    plain::name::Name,
};
use core::{ffi::CStr, marker::PhantomData};
use kernel::prelude::*;

/// A pointer that is never dereferenced here: it is compared, or handed to C.
pub(crate) enum Address {}
impl InPlace for Address {}

impl<K> Read for &Shared<Address, K> {
    type Value = *mut c_void;

    #[inline(always)]
    fn read(self) -> *mut c_void {
        // SAFETY: By `Shared`'s invariant a live pointer is at offset 0. It is not followed.
        unsafe { self.load::<usize>(0) as *mut c_void }
    }
}

/// Null, or a function that takes just these arguments.
pub(crate) struct Callback<A = (), B = (), C = ()>(PhantomData<(A, B, C)>);

impl<A: 'static, B: 'static, C: 'static> Type for Callback<A, B, C> {
    type View<'a, K: Token> = &'a Shared<Address, K>;

    #[inline(always)]
    unsafe fn view<'a, K: Token>(address: usize, entry: &c::shim_member) -> Self::View<'a, K> {
        // SAFETY: The caller guarantees a live pointer that is readable under `K` for `'a`.
        unsafe { Address::view(address, entry) }
    }
}

pub(crate) struct Ptr<T>(PhantomData<T>);
impl<T: 'static> InPlace for Ptr<T> {}

// SAFETY: A pointer has the size of a `usize` in C.
unsafe impl<T> Element for Ptr<T> {
    fn size() -> usize {
        size_of::<usize>()
    }
}

/// A `void *` that points to a `T`.
pub(crate) type VoidPtr<T> = Ptr<T>;

impl<'a, T: 'static, K: Token> Read for &'a Shared<Ptr<T>, K> {
    type Value = Option<&'a Shared<T, K::Beyond>>;

    #[inline(always)]
    fn read(self) -> Self::Value {
        // SAFETY: By `self`'s invariant the pointer is live and `K` is held for `'a`. `K` includes
        // the lock under which `members.rs` guarantees a null pointer or a live target.
        unsafe { Shared::at(self.load(0)) }
    }
}

/// A pointer to an `A` in some releases, and to a `B` in others. The two differ in size.
pub(crate) struct PtrToEither<A, B>(PhantomData<(A, B)>);

pub(crate) enum Either<A, B> {
    Left(A),
    Right(B),
}

impl<A: 'static, B: 'static> Type for PtrToEither<A, B> {
    type View<'a, K: Token> = Either<&'a Shared<Ptr<A>, K>, &'a Shared<Ptr<B>, K>>;

    unsafe fn view<'a, K: Token>(address: usize, entry: &c::shim_member) -> Self::View<'a, K> {
        // SAFETY: The caller guarantees that the pointer is live and readable under `K` for `'a`.
        // `scripts/module/bind` accepts only an `A` or a `B` as its target, and records the
        // target's size.
        unsafe {
            match entry.pointee as usize == size_of::<A>() {
                true => Either::Left(Shared::at_nonzero(address)),
                false => Either::Right(Shared::at_nonzero(address)),
            }
        }
    }
}

/// One of Lustre's arrays with a pointer for each CPU partition.
pub(crate) struct PerCpt<T>(PhantomData<T>);
impl<T: 'static> InPlace for PerCpt<T> {}

impl<T, K: Token> Shared<PerCpt<T>, K> {
    #[inline]
    pub(crate) fn get(&self, cpt: u32) -> Option<&Shared<T, K::Beyond>> {
        if cpt >= cpt_count() {
            return None;
        }
        // SAFETY: `K` includes the lock under which `members.rs` guarantees that the array and its
        // targets are null or live. It has `cpt_count()` pointers, and `cpt` is less.
        unsafe {
            let array = Shared::<u64, K>::at(self.load(0))?;
            Shared::at(array.nth(cpt as usize).load(0))
        }
    }
}

/// Reads as an empty name if it is null.
pub(crate) enum CString {}
impl InPlace for CString {}

impl<K> Read for &Shared<CString, K> {
    type Value = Name;

    fn read(self) -> Name {
        // SAFETY: By `self`'s invariant the pointer is live and `K` is held. `K` includes the lock
        // under which `members.rs` guarantees a null pointer or a live C string.
        let text = unsafe {
            let address = self.load::<usize>(0);
            (address != 0).then(|| CStr::from_ptr(address as *const _))
        };
        Name::new(text.unwrap_or_default().to_bytes().iter().copied())
    }
}
