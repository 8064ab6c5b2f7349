// SPDX-License-Identifier: GPL-2.0

//! Kprobes on the functions that set peers and connections up and tear them down.

use super::Observation;
use crate::{
    lustre::layout::{Arguments, Hooked, Views},
    os::{Module, Probe},
};
use kernel::prelude::*;

/// Turns the arguments of a hooked function into a `T`. It may run as an NMI.
pub(in crate::lustre) trait Observe<T = Observation>: Hooked + Sized {
    fn observe(arguments: Views<'_, Self>) -> Option<T>;
}

/// `nids! { function: |arguments| nid; ... }` says which NID each call is about.
macro_rules! nids {
    ($($function:ident: |$arguments:pat_param| $nid:expr;)*) => {$(
        impl $crate::lustre::lnd::Observe<Nid> for hooked::$function {
            fn observe($arguments: $crate::lustre::layout::Views<'_, Self>) -> Option<Nid> {
                $nid
            }
        }
    )*};
}
pub(in crate::lustre) use nids;

pub(crate) struct Hook<T = Observation> {
    function: &'static str,
    /// The name of the module that defines it.
    pub(crate) module: &'static str,
    /// Whether it is not Lustre's, but one that the LND imports.
    is_imported: bool,
    /// Whether only the calls from other files matter, which never go to a clone.
    is_external: bool,
    is_verified: fn() -> bool,
    /// To be called only if `is_verified`, on entry to `function`, with its arguments.
    on_entry: unsafe fn([usize; 3]) -> Option<T>,
}

/// # Safety
///
/// `F::is_verified()` is true, and `F` is being entered with these arguments.
unsafe fn on_entry<F: Observe<T>, T>(registers: [usize; 3]) -> Option<T> {
    // SAFETY: The caller guarantees that `F` is verified and is being entered, so by `Hooked` the
    // registers hold `F::Arguments`. `F`'s own caller keeps their targets live until `F` returns,
    // which is after `observe` does.
    F::observe(unsafe { F::Arguments::views(registers, F::entry()) })
}

impl<T> Hook<T> {
    pub(in crate::lustre) const fn of<F: Observe<T>>() -> Self {
        Self {
            function: F::NAME,
            module: F::MODULE,
            is_imported: false,
            is_external: false,
            is_verified: F::is_verified,
            on_entry: on_entry::<F, T>,
        }
    }

    /// For a function that `members.rs` marks `#[external]`.
    pub(in crate::lustre) const fn external<F: Observe<T>>() -> Self {
        Self {
            is_external: true,
            ..Self::of::<F>()
        }
    }

    /// For a function that the LND imports. The kernel may have it built in.
    pub(super) const fn imported<F: Observe<T>>() -> Self {
        Self {
            is_imported: true,
            ..Self::of::<F>()
        }
    }

    pub(crate) fn function(&self) -> &'static str {
        self.function
    }

    /// Places the kprobe, which passes each observation to `report`. `owner` is the verified module
    /// that defines the function, or that imports it and so keeps it loaded.
    pub(crate) fn place(
        &'static self,
        owner: &Module,
        report: impl Fn(T) + Send + Sync + 'static,
    ) -> Result<Probe> {
        // Callers of a clone would bypass the probe.
        let is_bypassed = !self.is_external && owner.clones(self.function).next().is_some();
        if !(self.is_verified)() || is_bypassed {
            return Err(ENOENT);
        }
        let handler = move |registers| {
            // SAFETY: `is_verified` was checked above, and this closure runs only from the kprobe
            // on the entry of `self.function`, with that call's registers.
            if let Some(observation) = unsafe { (self.on_entry)(registers) } {
                report(observation);
            }
        };
        match self.is_imported {
            true => Probe::place_on_export(self.function, handler),
            false => Probe::place(owner.symbol(self.function).ok_or(ENOENT)?, handler),
        }
    }
}
