// SPDX-License-Identifier: GPL-2.0

//! Kprobes on the functions that set connections up and tear them down.

use super::Observation;
use crate::{
    lustre::layout::{Arguments, Hooked, Views},
    os::{Module, Probe},
};
use kernel::prelude::*;

/// Turns the arguments of a hooked function into an [`Observation`]. It may run as an NMI.
pub(super) trait Observe: Hooked + Sized {
    fn observe(arguments: Views<'_, Self>) -> Option<Observation>;
}

pub(crate) struct Hook {
    function: &'static str,
    /// `lnet`, or the LND's name.
    pub(crate) module: &'static str,
    is_verified: fn() -> bool,
    /// To be called only if `is_verified`, on entry to `function`, with its arguments.
    on_entry: unsafe fn([usize; 3]) -> Option<Observation>,
}

/// # Safety
///
/// `F::is_verified()` is true, and `F` is being entered with these arguments.
unsafe fn on_entry<F: Observe>(registers: [usize; 3]) -> Option<Observation> {
    // SAFETY: The caller guarantees that `F` is verified and is being entered, so by `Hooked` the
    // registers hold `F::Arguments`. `F`'s own caller keeps their targets live until `F` returns,
    // which is after `observe` does.
    F::observe(unsafe { F::Arguments::views(registers) })
}

impl Hook {
    pub(super) const fn of<F: Observe>() -> Self {
        Self {
            function: F::NAME,
            module: F::MODULE,
            is_verified: F::is_verified,
            on_entry: on_entry::<F>,
        }
    }

    pub(crate) fn function(&self) -> &'static str {
        self.function
    }

    /// Places the kprobe, which passes each observation to `report`. `owner` is the verified module
    /// that defines the function.
    pub(crate) fn place(
        &'static self,
        owner: &Module,
        report: impl Fn(Observation) + Send + Sync + 'static,
    ) -> Result<Probe> {
        // Callers of a clone would bypass the probe.
        if !(self.is_verified)() || owner.clones(self.function).next().is_some() {
            return Err(ENOENT);
        }
        let entry = owner.symbol(self.function).ok_or(ENOENT)?;
        Probe::place(entry, move |registers| {
            // SAFETY: `is_verified` was checked above, and this closure runs only from the kprobe
            // on the entry of `self.function`, with that call's registers.
            if let Some(observation) = unsafe { (self.on_entry)(registers) } {
                report(observation);
            }
        })
    }
}
