// SPDX-License-Identifier: GPL-2.0

//! Integers, atomics and bit fields.

use super::{Element, InPlace, Read, Type};
use crate::{
    bindings as c,
    lustre::layout::{
        locks::{AnyCpt, Holds, Token},
        Shared,
    },
};
use core::marker::PhantomData;

/// A type for which any bytes are valid.
pub(crate) trait Integer: Copy + Default + 'static {}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Integer for $type {}
        impl InPlace for $type {}

        // SAFETY: A fixed-width integer has the same size in Rust and in C.
        unsafe impl Element for $type {
            fn size() -> usize {
                size_of::<Self>()
            }
        }

        impl<K> Read for &Shared<$type, K> {
            type Value = $type;

            #[inline(always)]
            fn read(self) -> $type {
                // SAFETY: By `Shared`'s invariant a live integer of this type is at offset 0.
                unsafe { self.load(0) }
            }
        }
    )*};
}

integers!(u8, u16, u32, u64, i16, i32, i64);

/// A counter or a water mark that a reset may write while it holds `Lock`, as Lustre's writers do.
pub(crate) struct Writable<T, Lock>(PhantomData<(T, Lock)>);
impl<T: Integer, Lock: Token> InPlace for Writable<T, Lock> {}

/// A counter that Lustre writes atomically, and a reset may zero.
pub(crate) type Atomic<T> = Writable<T, AnyCpt>;

impl<T: Integer, Lock, K> Read for &Shared<Writable<T, Lock>, K> {
    type Value = T;

    #[inline(always)]
    fn read(self) -> T {
        // SAFETY: By `Shared`'s invariant a live `T`, which is an integer, is at offset 0.
        unsafe { self.load(0) }
    }
}

impl<T: Integer, Lock, K: Holds<Lock>> Shared<Writable<T, Lock>, K> {
    pub(crate) fn write(&self, value: T) {
        // SAFETY: `members.rs` makes only statistics `Writable`. Lustre writes this one under
        // `Lock`, which `K` includes; or it is an atomic, and this is what `atomic_set()` does.
        unsafe { self.store(value) };
    }
}

/// A bit field, signed if `T` is.
pub(crate) struct Bits<T>(PhantomData<T>);

/// A value that was copied as its member was reached.
pub(crate) struct Copied<T>(T);

impl<T> Read for Copied<T> {
    type Value = T;

    fn read(self) -> T {
        self.0
    }
}

macro_rules! bit_fields {
    ($($type:ty),*) => {$(
        impl Type for Bits<$type> {
            type View<'a, K: Token> = Copied<$type>;

            unsafe fn view<'a, K: Token>(at: usize, entry: &c::shim_member) -> Self::View<'a, K> {
                // SAFETY: The caller guarantees that the field is live and readable under `K`. It
                // spans `entry.size` bytes from `at`, and `index` is less than that.
                let byte = |index| unsafe { Shared::<u8, K>::at_nonzero(at).load::<u8>(index) };
                let bytes = (0..entry.size as usize).rev().map(byte);
                let word = bytes.fold(0u32, |word, byte| word.wrapping_shl(8) | u32::from(byte));
                let above = 32u32.saturating_sub(entry.bits.into());
                let top_aligned = word.wrapping_shr(entry.first_bit.into()).wrapping_shl(above);
                Copied((top_aligned as $type).wrapping_shr(above))
            }
        }
    )*};
}

bit_fields!(u32, i32);
