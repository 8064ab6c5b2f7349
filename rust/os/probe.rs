// SPDX-License-Identifier: GPL-2.0

//! Kprobes on the entry of a function.

use super::Symbol;
use crate::bindings as c;
use kernel::{error::to_result, prelude::*, types::Opaque};

type Handler = KBox<dyn Fn([usize; 3]) + Send + Sync>;

#[repr(C)]
struct Registration {
    kprobe: Opaque<c::kprobe>,
    handler: Handler,
}

/// # Invariants
///
/// The kprobe is registered.
pub(crate) struct Probe(Pin<KBox<Registration>>);

// SAFETY: Any thread may unregister it, and shared references give access to nothing.
unsafe impl Send for Probe {}
// SAFETY: As above.
unsafe impl Sync for Probe {}

impl Probe {
    /// Calls `handler` with the first three arguments whenever `function` is entered.
    ///
    /// It may run as an NMI, so it must take no lock.
    pub(crate) fn place(
        function: Symbol,
        handler: impl Fn([usize; 3]) + Send + Sync + 'static,
    ) -> Result<Self> {
        let handler: Handler = KBox::new(handler, GFP_KERNEL)?;
        let registration = KBox::pin(
            Registration {
                kprobe: Opaque::zeroed(),
                handler,
            },
            GFP_KERNEL,
        )?;
        let kprobe = registration.kprobe.get();
        // SAFETY: `kprobe` is zeroed and pinned until `drop`. The kernel checks the address.
        to_result(unsafe {
            (*kprobe).addr = function.address as *mut _;
            (*kprobe).pre_handler = Some(Self::on_entry);
            c::shim_register_kprobe(kprobe)
        })?;
        Ok(Self(registration))
    }

    /// # Safety
    ///
    /// `kprobe` is that of a live [`Registration`], and `registers` are those at the probe.
    unsafe extern "C" fn on_entry(kprobe: *mut c::kprobe, registers: *mut c::pt_regs) -> c_int {
        // SAFETY: By the contract, as the kprobe comes first.
        let registration = unsafe { &*kprobe.cast::<Registration>() };
        // SAFETY: By the contract.
        let argument = |index| unsafe { c::shim_argument(registers, index) };
        (registration.handler)([0, 1, 2].map(argument));
        0
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        // SAFETY: By the invariant. This waits for running handlers.
        unsafe { c::shim_unregister_kprobe(self.0.kprobe.get()) };
    }
}
