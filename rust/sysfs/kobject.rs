// SPDX-License-Identifier: GPL-2.0

//! A counted reference to any kobject.

use crate::bindings as c;
use core::{
    ffi::CStr,
    ptr::{null, NonNull},
};
use kernel::bindings as k;

/// # Invariants
///
/// It owns one reference.
pub(crate) struct Kobject(NonNull<k::kobject>);

// SAFETY: Kobjects do their own locking.
unsafe impl Send for Kobject {}
// SAFETY: As above.
unsafe impl Sync for Kobject {}

impl Kobject {
    /// # Safety
    ///
    /// `kobject` is null, or the caller gives up a reference to it.
    pub(crate) unsafe fn adopt(kobject: *mut k::kobject) -> Option<Self> {
        NonNull::new(kobject).map(Self)
    }

    /// The directory of a network device in the initial namespace.
    pub(crate) fn of_net_device(name: &CStr) -> Option<Self> {
        // SAFETY: The result is null or a new reference.
        unsafe { Self::adopt(c::shim_get_netdev_kobject(name.as_ptr().cast())) }
    }

    pub(crate) fn as_ptr(&self) -> *mut k::kobject {
        self.0.as_ptr()
    }

    /// Tells directories apart, even after their removal, for as long as a link leads there.
    pub(crate) fn identity(&self) -> usize {
        // SAFETY: By the invariant.
        unsafe { (&raw const (*self.as_ptr()).sd).read_volatile() as usize }
    }

    /// Wakes those who poll a file in this directory.
    pub(crate) fn notify(&self, file: &CStr) {
        // SAFETY: By the invariant.
        unsafe { k::sysfs_notify(self.as_ptr(), null(), file.as_ptr().cast()) };
    }
}

impl Clone for Kobject {
    fn clone(&self) -> Self {
        // SAFETY: By the invariant.
        unsafe { k::kobject_get(self.as_ptr()) };
        Self(self.0)
    }
}

impl Drop for Kobject {
    fn drop(&mut self) {
        // SAFETY: By the invariant.
        unsafe { k::kobject_put(self.as_ptr()) };
    }
}
