// SPDX-License-Identifier: GPL-2.0

//! A counted reference to any kobject.

use crate::bindings as c;
use core::{ffi::CStr, ptr::NonNull};

/// # Invariants
///
/// It owns one reference.
pub(crate) struct Kobject(NonNull<c::kobject>);

// SAFETY: A kobject's reference count is atomic, so any thread may drop the reference.
unsafe impl Send for Kobject {}
// SAFETY: Through `&self` a thread can only take a reference, which is atomic, read `sd` with
// `READ_ONCE()`, or call `sysfs_notify()`, which takes kernfs's own locks.
unsafe impl Sync for Kobject {}

impl Kobject {
    /// # Safety
    ///
    /// `kobject` is null, or the caller gives up a reference to it.
    pub(crate) unsafe fn from_raw(kobject: *mut c::kobject) -> Option<Self> {
        NonNull::new(kobject).map(Self)
    }

    /// # Safety
    ///
    /// Somebody holds a reference to `kobject` during the call.
    pub(crate) unsafe fn get(kobject: *mut c::kobject) -> Option<Self> {
        // SAFETY: The caller guarantees a reference during the call, so `kobject_get()` may take
        // another, which `from_raw` then owns.
        unsafe { Self::from_raw(c::shim_kobject_get(kobject)) }
    }

    /// The directory of a network device in the initial namespace.
    pub(crate) fn of_net_device(name: &CStr) -> Option<Self> {
        // SAFETY: `name` is a C string, and `shim_get_netdev_kobject()` returns null or a new
        // reference, which `from_raw` then owns.
        unsafe { Self::from_raw(c::shim_get_netdev_kobject(name.as_ptr().cast())) }
    }

    pub(crate) fn as_ptr(&self) -> *mut c::kobject {
        self.0.as_ptr()
    }

    /// The address of the directory's kernfs node. It is not reused while a link points to the
    /// directory, even after its removal.
    pub(crate) fn identity(&self) -> usize {
        // SAFETY: By the type's invariant `self` owns a reference, which keeps the kobject live.
        unsafe { c::shim_kobject_identity(self.as_ptr()) }
    }

    /// Wakes the tasks that `poll()` a file in this directory.
    pub(crate) fn notify(&self, file: &CStr) {
        // SAFETY: By the type's invariant `self` owns a reference, and `file` is a C string.
        unsafe { c::shim_notify(self.as_ptr(), file.as_ptr().cast()) };
    }
}

impl Clone for Kobject {
    fn clone(&self) -> Self {
        // SAFETY: By the type's invariant `self` owns a reference, so the count is not 0. The clone
        // owns the new one.
        unsafe { c::shim_kobject_get(self.as_ptr()) };
        Self(self.0)
    }
}

impl Drop for Kobject {
    fn drop(&mut self) {
        // SAFETY: By the type's invariant `self` owns the reference that this drops.
        unsafe { c::shim_kobject_put(self.as_ptr()) };
    }
}
