// SPDX-License-Identifier: GPL-2.0

//! Wakes a thread from any context.

use crate::bindings as c;
use core::sync::atomic::{AtomicBool, Ordering};
use kernel::{bindings as k, container_of, prelude::*, time::msecs_to_jiffies, types::Opaque};

#[repr(C)]
struct Parts {
    ringer: c::irq_work,
    idle_timer: k::timer_list,
    woken: k::completion,
}

/// Anyone may ring it; one thread waits for it.
#[pin_data(PinnedDrop)]
pub(crate) struct Bell {
    #[pin]
    parts: Opaque<Parts>,
    rung: AtomicBool,
}

// SAFETY: The C objects do their own locking, and belong to no thread.
unsafe impl Send for Bell {}
// SAFETY: As above.
unsafe impl Sync for Bell {}

impl Bell {
    pub(crate) fn new() -> impl PinInit<Self> {
        pin_init!(Self {
            // SAFETY: `parts` is writable and pinned, and `drop` stops both callbacks.
            parts <- Opaque::ffi_init(|parts: *mut Parts| unsafe {
                c::shim_init_irq_work(&raw mut (*parts).ringer, Some(Self::on_ring));
                c::shim_init_deferrable_timer(&raw mut (*parts).idle_timer, Some(Self::on_timer));
                k::init_completion(&raw mut (*parts).woken);
            }),
            rung: AtomicBool::new(false),
        })
    }

    /// Safe even in an NMI.
    pub(crate) fn ring(&self) {
        if !self.rung.swap(true, Ordering::AcqRel) {
            // SAFETY: `new` initialised it.
            unsafe { c::irq_work_queue(&raw mut (*self.parts.get()).ringer) };
        }
    }

    /// Sleeps until it is rung or `ms` have passed, and says whether it was rung.
    ///
    /// With `lazily`, the time-out does not wake an idle CPU, and so may come much later.
    pub(crate) fn wait(&self, ms: u32, lazily: bool) -> bool {
        let parts = self.parts.get();
        // SAFETY: `new` initialised both.
        unsafe {
            let (timer, woken) = (&raw mut (*parts).idle_timer, &raw mut (*parts).woken);
            if lazily {
                c::shim_start_timer(timer, ms);
                k::wait_for_completion_interruptible(woken);
                k::timer_delete_sync(timer);
            } else {
                k::wait_for_completion_interruptible_timeout(woken, msecs_to_jiffies(ms));
            }
        }
        self.rung.swap(false, Ordering::AcqRel)
    }

    /// # Safety
    ///
    /// `ringer` is that of a live bell.
    unsafe extern "C" fn on_ring(ringer: *mut c::irq_work) {
        // SAFETY: By the contract.
        unsafe { k::complete(&raw mut (*container_of!(ringer, Parts, ringer)).woken) };
    }

    /// # Safety
    ///
    /// `timer` is that of a live bell.
    unsafe extern "C" fn on_timer(timer: *mut k::timer_list) {
        // SAFETY: By the contract.
        unsafe { k::complete(&raw mut (*container_of!(timer, Parts, idle_timer)).woken) };
    }
}

#[pinned_drop]
impl PinnedDrop for Bell {
    fn drop(self: Pin<&mut Self>) {
        // SAFETY: `new` initialised it. The timer runs only within `wait`.
        unsafe { c::irq_work_sync(&raw mut (*self.parts.get()).ringer) };
    }
}
