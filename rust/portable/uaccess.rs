// SPDX-License-Identifier: GPL-2.0

//! Copies to and from user space.

use crate::{
    bindings as c,
    error::{code::EFAULT, Result},
    transmute::FromBytes,
};
use core::mem::MaybeUninit;

#[derive(Clone, Copy)]
pub struct UserPtr(usize);

impl UserPtr {
    pub fn from_addr(address: usize) -> Self {
        Self(address)
    }
}

pub struct UserSlice {
    address: usize,
    len: usize,
}

pub struct UserSliceReader(UserSlice);
pub struct UserSliceWriter(UserSlice);

impl UserSlice {
    pub fn new(UserPtr(address): UserPtr, len: usize) -> Self {
        Self { address, len }
    }

    pub fn reader(self) -> UserSliceReader {
        UserSliceReader(self)
    }

    pub fn writer(self) -> UserSliceWriter {
        UserSliceWriter(self)
    }

    /// Moves on by `size` bytes, if there are that many and `copy` succeeds at their address.
    fn advance(&mut self, size: usize, copy: impl FnOnce(usize) -> bool) -> Result {
        let rest = self.len.checked_sub(size).filter(|_| copy(self.address));
        self.len = rest.ok_or(EFAULT)?;
        self.address = self.address.wrapping_add(size);
        Ok(())
    }
}

impl UserSliceReader {
    pub fn read<T: FromBytes>(&mut self) -> Result<T> {
        let (mut value, size) = (MaybeUninit::<T>::uninit(), size_of::<T>());
        // SAFETY: `value` has `size` writable bytes, and `copy_from_user()` checks the user
        // address.
        self.0.advance(size, |from| unsafe {
            c::portable_copy_from_user(value.as_mut_ptr().cast(), from, size)
        })?;
        // SAFETY: `advance` succeeded, so every byte was copied, and by `FromBytes` any bytes are a
        // valid `T`.
        Ok(unsafe { value.assume_init() })
    }
}

impl UserSliceWriter {
    pub fn len(&self) -> usize {
        self.0.len
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn write_slice(&mut self, bytes: &[u8]) -> Result {
        // SAFETY: The length is that of `bytes`, and `copy_to_user()` checks the user address.
        self.0.advance(bytes.len(), |to| unsafe {
            c::portable_copy_to_user(to, bytes.as_ptr().cast(), bytes.len())
        })
    }
}
