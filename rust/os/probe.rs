// SPDX-License-Identifier: GPL-2.0

//! Kprobes on the entry of a function.

use super::Symbol;
use crate::{bindings as c, plain::name::Name};
use core::{
    ptr::null,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};
use kernel::{error::from_err_ptr, prelude::*, sync::Arc};

/// # Invariants
///
/// `probe` is registered, with a pointer to `_handler`.
pub(crate) struct Probe {
    probe: *mut c::shim_probe,
    _handler: Arc<dyn Send + Sync>,
}

// SAFETY: `unregister_kprobe()` may be called from any thread, and the handler is `Send` and
// `Sync`.
unsafe impl Send for Probe {}
// SAFETY: The only method that takes `&self` reads one word, which may race.
unsafe impl Sync for Probe {}

impl Probe {
    /// Calls `handler` with the first three arguments whenever `function` is entered.
    ///
    /// It may run as an NMI, so it must take no lock.
    pub(crate) fn place<H>(function: Symbol, handler: H) -> Result<Self>
    where
        H: Fn([usize; 3]) + Send + Sync + 'static,
    {
        Self::register(function.address, None, handler)
    }

    /// The same for a function that the kernel or any module exports.
    pub(crate) fn place_on_export<H>(function: &str, handler: H) -> Result<Self>
    where
        H: Fn([usize; 3]) + Send + Sync + 'static,
    {
        Self::register(0, Some(&Name::of(function)), handler)
    }

    /// The calls that came while that CPU was in the handler of any kprobe, and so ran none.
    pub(crate) fn missed(&self) -> u64 {
        // SAFETY: By the type's invariant `probe` is registered, and this reads one word of it.
        unsafe { c::shim_probe_missed(self.probe) as u64 }
    }

    fn register<H>(address: usize, name: Option<&Name>, handler: H) -> Result<Self>
    where
        H: Fn([usize; 3]) + Send + Sync + 'static,
    {
        let name = name.map_or(null(), |name| name.as_c_str().as_ptr().cast());
        let handler = Arc::new(handler, GFP_KERNEL)?;
        let context: *const H = &*handler;
        // SAFETY: `context` is the `H` that `on_entry::<H>` expects, and the result holds a
        // reference to it until `drop`. `register_kprobe()` checks the address. `name` is null,
        // or a C string that is borrowed until the call returns.
        let probe = from_err_ptr(unsafe {
            c::shim_probe_register(address, name, Some(on_entry::<H>), context.cast())
        })?;
        Ok(Self {
            probe,
            _handler: handler,
        })
    }
}

/// A kprobe that we can fire at will. Root can disarm all kprobes, and the kernel tells nobody.
///
/// It is not on a function of ours: if a module goes just after an optimized kprobe in it was
/// removed, Linux 6.18 keeps that kprobe's entry, and warns at the next one with its address.
pub(crate) struct SelfTest {
    has_fired: Arc<AtomicBool>,
    _probe: Probe,
}

impl SelfTest {
    /// Every kernel exports it, it only computes, and little else calls it.
    pub(crate) const FUNCTION: &'static str = "mktime64";

    pub(crate) fn new() -> Result<Self> {
        let has_fired = Arc::new(AtomicBool::new(false), GFP_KERNEL)?;
        let flag = has_fired.clone();
        let _probe = Probe::place_on_export(Self::FUNCTION, move |_| flag.store(true, Relaxed))?;
        Ok(Self { has_fired, _probe })
    }

    /// For one thread at a time.
    pub(crate) fn are_kprobes_armed(&self) -> bool {
        self.has_fired.store(false, Relaxed);
        // SAFETY: `mktime64()` only computes from its arguments.
        unsafe { c::shim_call_mktime64() };
        self.has_fired.load(Relaxed)
    }
}

/// # Safety
///
/// `handler` is the `H` of a registered [`Probe`].
unsafe extern "C" fn on_entry<H: Fn([usize; 3])>(
    handler: *const c_void,
    first: usize,
    second: usize,
    third: usize,
) {
    // SAFETY: The caller guarantees a registered probe's `H`. `Probe::_handler` holds a reference
    // to it until `unregister_kprobe()` has waited for this call.
    let handler = unsafe { &*handler.cast::<H>() };
    handler([first, second, third]);
}

impl Drop for Probe {
    fn drop(&mut self) {
        // SAFETY: By the type's invariant `probe` is registered. This waits for running handlers,
        // and `_handler` is dropped only afterwards.
        unsafe { c::shim_probe_unregister(self.probe) };
    }
}
