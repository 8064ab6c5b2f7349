// SPDX-License-Identifier: GPL-2.0

//! Memory from the kernel's allocators. Running out is an error, never a panic.

mod kbox;
mod kvec;

pub use kbox::KBox;
pub use kvec::Vec;

use crate::bindings as c;
use core::ptr::NonNull;

pub type KVec<T> = Vec<T, false>;
/// Falls back on `vmalloc()`.
pub type KVVec<T> = Vec<T, true>;

pub struct AllocError;

/// There is only [`GFP_KERNEL`].
#[derive(Clone, Copy)]
pub struct Flags(());

pub const GFP_KERNEL: Flags = Flags(());

/// Allocates uninitialised memory for `count` values. Release it with [`free`].
pub(crate) fn allocate<T>(count: usize, may_vmalloc: bool) -> Result<NonNull<T>, AllocError> {
    // `kmalloc()` guarantees only this alignment for every size.
    const { assert!(align_of::<T>() <= 8) };
    let size = size_of::<T>().checked_mul(count).ok_or(AllocError)?;
    // SAFETY: Both allocators accept any size, and give `ZERO_SIZE_PTR` for 0. They may sleep,
    // which the `GFP_KERNEL` that every caller passes allows.
    let memory = unsafe {
        match may_vmalloc {
            true => c::portable_kvmalloc(size),
            false => c::portable_kmalloc(size),
        }
    };
    NonNull::new(memory.cast()).ok_or(AllocError)
}

/// # Safety
///
/// `memory` came from [`allocate`], and is not used again.
pub(crate) unsafe fn free<T: ?Sized>(memory: NonNull<T>) {
    // SAFETY: The caller guarantees that `memory` came from `allocate` and is not used again.
    // `kvfree()` accepts memory from either allocator.
    unsafe { c::portable_kvfree(memory.as_ptr().cast()) };
}
