// SPDX-License-Identifier: GPL-2.0

//! A growing array.

use super::{allocate, free, AllocError, Flags};
use core::{
    marker::PhantomData,
    mem,
    ops::{Deref, DerefMut},
    ptr::{self, NonNull},
    slice,
};

/// # Invariants
///
/// `items` has memory for `capacity` values, and owns the first `len`. Unless `capacity` is 0, it
/// came from [`allocate`].
pub struct Vec<T, const MAY_VMALLOC: bool> {
    items: NonNull<T>,
    len: usize,
    capacity: usize,
    _owned: PhantomData<T>,
}

// SAFETY: By the type's invariant the vector owns its values, which are `Send`.
unsafe impl<T: Send, const V: bool> Send for Vec<T, V> {}
// SAFETY: `&Vec<T, V>` gives only `&T`, and `T` is `Sync`.
unsafe impl<T: Sync, const V: bool> Sync for Vec<T, V> {}

/// The value that did not fit.
pub struct PushError<T>(pub T);

impl<T, const MAY_VMALLOC: bool> Vec<T, MAY_VMALLOC> {
    pub const fn new() -> Self {
        Self {
            items: NonNull::dangling(),
            len: 0,
            capacity: 0,
            _owned: PhantomData,
        }
    }

    pub fn with_capacity(capacity: usize, flags: Flags) -> Result<Self, AllocError> {
        let mut vector = Self::new();
        vector.reserve(capacity, flags)?;
        Ok(vector)
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn reserve(&mut self, additional: usize, _: Flags) -> Result<(), AllocError> {
        let needed = self.len.checked_add(additional).ok_or(AllocError)?;
        if needed <= self.capacity {
            return Ok(());
        }
        let capacity = needed.max(self.capacity.saturating_mul(2));
        let items = allocate(capacity, MAY_VMALLOC)?;
        // SAFETY: By the type's invariant `self.items` holds `len` values, and `items` is a new
        // allocation for at least that many. `self.items` is replaced straight after it is freed.
        unsafe {
            items.copy_from_nonoverlapping(self.items, self.len);
            self.free_buffer();
        }
        (self.items, self.capacity) = (items, capacity);
        Ok(())
    }

    pub fn push_within_capacity(&mut self, value: T) -> Result<(), PushError<T>> {
        if self.len == self.capacity {
            return Err(PushError(value));
        }
        // SAFETY: `len` is less than `capacity`, so by the type's invariant that element is
        // allocated and holds no value.
        unsafe { self.items.add(self.len).write(value) };
        self.len = self.len.wrapping_add(1);
        Ok(())
    }

    pub fn push(&mut self, value: T, flags: Flags) -> Result<(), AllocError> {
        self.reserve(1, flags)?;
        self.push_within_capacity(value).map_err(|_| AllocError)
    }

    pub fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        // SAFETY: By the type's invariant that element held the last value. `len` no longer covers
        // it, so it is read only once.
        Some(unsafe { self.items.add(self.len).read() })
    }

    pub fn clear(&mut self) {
        let values = ptr::slice_from_raw_parts_mut(self.items.as_ptr(), mem::take(&mut self.len));
        // SAFETY: By the type's invariant the vector owned these values. `len` is now 0, so they
        // are dropped only once.
        unsafe { values.drop_in_place() };
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&mut T) -> bool) {
        for index in 0..mem::take(&mut self.len) {
            // SAFETY: `index` is below the old `len`, so that element holds a value, which is read
            // only once. The new `len` is at most `index`, so a push overwrites no unread value.
            let mut value = unsafe { self.items.add(index).read() };
            if keep(&mut value) {
                let _ = self.push_within_capacity(value);
            }
        }
    }

    /// Takes the values out, and keeps the allocation.
    pub fn drain_all(&mut self) -> DrainAll<'_, T> {
        // SAFETY: By the type's invariant the vector owns `len` values. It gives them up on the
        // next line, and the result borrows `self`, so the memory stays allocated.
        let all = unsafe { slice::from_raw_parts_mut(self.items.as_ptr(), self.len) };
        self.len = 0;
        DrainAll(all.iter_mut())
    }

    /// # Safety
    ///
    /// `items` is not used again.
    unsafe fn free_buffer(&mut self) {
        if self.capacity != 0 {
            // SAFETY: `capacity` is not 0, so by the type's invariant `items` came from `allocate`.
            // The caller guarantees that it is not used again.
            unsafe { free(self.items) };
        }
    }
}

impl<T: Clone, const V: bool> Vec<T, V> {
    pub fn extend_with(&mut self, count: usize, value: T, flags: Flags) -> Result<(), AllocError> {
        self.extend((0..count).map(|_| value.clone()), flags)
    }

    pub fn extend_from_slice(&mut self, values: &[T], flags: Flags) -> Result<(), AllocError> {
        self.extend(values.iter().cloned(), flags)
    }

    fn extend(
        &mut self,
        values: impl ExactSizeIterator<Item = T>,
        flags: Flags,
    ) -> Result<(), AllocError> {
        let count = values.len();
        self.reserve(count, flags)?;
        let mut len = self.len;
        for value in values.take(count) {
            // SAFETY: `reserve` made `capacity` at least `self.len + count`, and `take` ends the
            // loop after `count` values.
            unsafe { self.items.add(len).write(value) };
            len = len.wrapping_add(1);
        }
        self.len = len;
        Ok(())
    }
}

/// It owns the values that it has not given yet.
pub struct DrainAll<'a, T>(slice::IterMut<'a, T>);

impl<T> Iterator for DrainAll<'_, T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        // SAFETY: `DrainAll` owns each value that its iterator has not yet yielded, and the
        // iterator yields each only once.
        self.0.next().map(|value| unsafe { ptr::read(value) })
    }
}

impl<T> Drop for DrainAll<'_, T> {
    fn drop(&mut self) {
        self.for_each(drop);
    }
}

impl<T, const V: bool> Default for Vec<T, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T, const V: bool> Deref for Vec<T, V> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: By the type's invariant `items` holds `len` values, and the result borrows
        // `self`.
        unsafe { slice::from_raw_parts(self.items.as_ptr(), self.len) }
    }
}

impl<T, const V: bool> DerefMut for Vec<T, V> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: By the type's invariant `items` holds `len` values, and `&mut self` is exclusive.
        unsafe { slice::from_raw_parts_mut(self.items.as_ptr(), self.len) }
    }
}

impl<'a, T, const V: bool> IntoIterator for &'a Vec<T, V> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T, const V: bool> Drop for Vec<T, V> {
    fn drop(&mut self) {
        self.clear();
        // SAFETY: The vector is being dropped, so `items` is not used again.
        unsafe { self.free_buffer() };
    }
}
