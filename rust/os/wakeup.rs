// SPDX-License-Identifier: GPL-2.0

//! Wakes a thread from any context.

use crate::bindings as c;
use core::ptr::NonNull;
use kernel::prelude::*;

/// Anyone may signal it; one thread waits for it.
pub(crate) struct Wakeup(NonNull<c::shim_wakeup>);

// SAFETY: `self.0` is the only owner of its `shim_wakeup`, and `shim_wakeup_free()` may be called
// from any thread.
unsafe impl Send for Wakeup {}
// SAFETY: `signal` and `wait` use only atomics, `READ_ONCE()` and `WRITE_ONCE()`, and the kernel's
// irq work, delayed work and wait queue, which have their own locking.
unsafe impl Sync for Wakeup {}

impl Wakeup {
    pub(crate) fn new() -> Result<Self> {
        // SAFETY: `shim_wakeup_alloc()` takes no argument, and returns null or a new object.
        let wakeup = unsafe { c::shim_wakeup_alloc() };
        NonNull::new(wakeup).map(Self).ok_or(ENOMEM)
    }

    /// Safe even in an NMI.
    pub(crate) fn signal(&self) {
        // SAFETY: `self.0` came from `shim_wakeup_alloc()`, and only `drop` frees it.
        unsafe { c::shim_wakeup_signal(self.0.as_ptr()) };
    }

    /// Sleeps until it is signalled or `ms` have passed, and says whether it was signalled.
    ///
    /// A `deferrable` time-out does not wake an idle CPU, and so may come much later.
    pub(crate) fn wait(&self, ms: u32, deferrable: bool) -> bool {
        // SAFETY: `self.0` came from `shim_wakeup_alloc()`, and only `drop` frees it.
        unsafe { c::shim_wakeup_wait(self.0.as_ptr(), ms, deferrable) }
    }
}

impl Drop for Wakeup {
    fn drop(&mut self) {
        // SAFETY: `self.0` came from `shim_wakeup_alloc()`, and `&mut self` excludes `signal` and
        // `wait`. `shim_wakeup_free()` waits for pending irq work.
        unsafe { c::shim_wakeup_free(self.0.as_ptr()) };
    }
}
