// SPDX-License-Identifier: GPL-2.0

//! Safe wrappers for what the `kernel` crate does not wrap. Nothing here knows of LNet.

mod chardev;
mod kobject;
mod module;
mod probe;
mod rcu;
mod thread;
mod wakeup;

pub(crate) use chardev::{CharDevice, Session};
pub(crate) use kobject::Kobject;
pub(crate) use module::{Module, ModuleRef, ModuleWatch, Symbol, Watcher};
pub(crate) use probe::{Probe, SelfTest};
pub(crate) use rcu::{Published, RcuRef};
pub(crate) use thread::Thread;
pub(crate) use wakeup::Wakeup;

use crate::bindings as c;
use kernel::prelude::*;

/// Declares safe functions for C ones that have no arguments and no requirements.
macro_rules! nullary {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $function:path;)*) => {$(
        $(#[$doc])*
        pub(crate) fn $name() -> $type {
            // SAFETY: Each C function listed below takes no argument, and uses only the clock, the
            // current task, the kernel's release or a module parameter. Two of them may sleep, and
            // are called only in process context with no spinlock held.
            unsafe { $function() }
        }
    )*};
}

nullary! {
    /// Monotonic time. Works in any context.
    now_ns: u64 = c::shim_monotonic_ns;
    /// `cond_resched()`, for kernels that do not preempt.
    reschedule: () = c::shim_cond_resched;
    /// Or a little longer.
    sleep_a_millisecond: () = c::shim_sleep_a_millisecond;
    /// Whether this [`Thread`] is being stopped. False for any other task.
    should_stop: bool = c::shim_should_stop;
    /// Tells the caller from every other task that exists. It is only ever compared.
    current_task: usize = c::shim_current_task;
    /// Whether the caller has a signal pending.
    is_interrupted: bool = c::shim_signal_pending;
    /// Whether the caller has `CAP_SYS_ADMIN`.
    is_admin: bool = c::shim_capable_sys_admin;
    /// Checks `CAP_SYS_ADMIN` without an audit record.
    is_admin_noaudit: bool = c::shim_capable_sys_admin_noaudit;
    /// Whether the running kernel has the release that this module was built for.
    is_own_kernel: bool = c::shim_is_own_kernel;
    /// The module parameter.
    max_peers: u32 = c::shim_max_peers;
    /// The module parameter.
    root_only: bool = c::shim_root_only;
    /// Adds one to the module parameter `scans`.
    count_scan: () = c::shim_count_scan;
    /// The module parameter `hooks`.
    hooks_allowed: bool = c::shim_hooks_allowed;
}

pub(crate) const MILLISECOND: u64 = 1_000_000;
pub(crate) const SECOND: u64 = 1000 * MILLISECOND;

pub(crate) fn unix_ns(monotonic_ns: u64) -> u64 {
    // SAFETY: `shim_monotonic_to_unix_ns()` only adds the kernel's clock offset to its argument.
    unsafe { c::shim_monotonic_to_unix_ns(monotonic_ns) }
}

/// An error that the `kernel` crate has no name for.
pub(crate) fn errno(number: u32) -> Error {
    Error::from_errno((number as c_int).wrapping_neg())
}
