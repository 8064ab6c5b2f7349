// SPDX-License-Identifier: GPL-2.0

//! Pointers. What one leads to lasts as long as the lock under which `members.rs` lists it.

use super::{InPlace, Read, Type};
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

/// A pointer that is never followed here: it is compared, or handed to C.
pub(crate) enum Address {}
impl InPlace for Address {}

impl<K> Read for &Shared<Address, K> {
    type Value = *mut c_void;

    #[inline(always)]
    fn read(self) -> *mut c_void {
        // SAFETY: The token's lock keeps the pointer itself live.
        unsafe { self.load::<usize>(0) as *mut c_void }
    }
}

pub(crate) struct Ptr<T>(PhantomData<T>);
impl<T: 'static> InPlace for Ptr<T> {}

/// A `void *` that leads to a `T`.
pub(crate) type VoidPtr<T> = Ptr<T>;

impl<'a, T: 'static, K: Token> Read for &'a Shared<Ptr<T>, K> {
    type Value = Option<&'a Shared<T, K::Beyond>>;

    #[inline(always)]
    fn read(self) -> Self::Value {
        // SAFETY: `K` holds the lock under which `members.rs` promises that the target is live.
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
        // SAFETY: The build allows only these two targets, and the object's lock is held.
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
        // SAFETY: `K` holds the lock under which `members.rs` promises that the array and its
        // targets are live, and the index is in range.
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
        // SAFETY: The token's lock keeps the pointer live, and the string that it leads to.
        let text = unsafe {
            let address = self.load::<usize>(0);
            (address != 0).then(|| CStr::from_ptr(address as *const _))
        };
        Name::new(text.unwrap_or_default().to_bytes().iter().copied())
    }
}
