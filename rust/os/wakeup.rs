// SPDX-License-Identifier: GPL-2.0

//! Wakes a thread from any context.

use crate::bindings as c;
use core::ptr::NonNull;
use kernel::prelude::*;

/// Anyone may signal it; one thread waits for it.
pub(crate) struct Wakeup(NonNull<c::shim_wakeup>);

// SAFETY: The C object does its own locking, and belongs to no thread.
unsafe impl Send for Wakeup {}
// SAFETY: As above.
unsafe impl Sync for Wakeup {}

impl Wakeup {
    pub(crate) fn new() -> Result<Self> {
        // SAFETY: The function has no requirements.
        let wakeup = unsafe { c::shim_wakeup_alloc() };
        NonNull::new(wakeup).map(Self).ok_or(ENOMEM)
    }

    /// Safe even in an NMI.
    pub(crate) fn signal(&self) {
        // SAFETY: `self` owns the object.
        unsafe { c::shim_wakeup_signal(self.0.as_ptr()) };
    }

    /// Sleeps until it is signalled or `ms` have passed, and says whether it was signalled.
    ///
    /// A `deferrable` time-out does not wake an idle CPU, and so may come much later.
    pub(crate) fn wait(&self, ms: u32, deferrable: bool) -> bool {
        // SAFETY: `self` owns the object.
        unsafe { c::shim_wakeup_wait(self.0.as_ptr(), ms, deferrable) }
    }
}

impl Drop for Wakeup {
    fn drop(&mut self) {
        // SAFETY: `self` owns the object, and this is its last use.
        unsafe { c::shim_wakeup_free(self.0.as_ptr()) };
    }
}
