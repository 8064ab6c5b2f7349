// SPDX-License-Identifier: GPL-2.0

//! Kprobes on the functions that set connections up and tear them down.

use super::Observation;
use crate::{
    lustre::layout::{Arguments, Hooked, Views},
    os::{Module, Probe},
};
use kernel::prelude::*;

/// What a call of a hooked function means. It may run as an NMI.
pub(super) trait Observe: Hooked + Sized {
    fn observe(arguments: Views<'_, Self>) -> Option<Observation>;
}

pub(crate) struct Hook {
    function: &'static str,
    /// `lnet`, or the LND's name.
    pub(crate) module: &'static str,
    is_verified: fn() -> bool,
    /// To be called only on entry to `function`, with its arguments.
    on_entry: unsafe fn([usize; 3]) -> Option<Observation>,
}

/// # Safety
///
/// `F` is being entered with these arguments.
unsafe fn on_entry<F: Observe>(registers: [usize; 3]) -> Option<Observation> {
    // SAFETY: The build checked their types, and `F`'s caller keeps their targets for the call.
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

    /// Passes on what each call of the function means. `home` is the verified module that has it.
    pub(crate) fn place(
        &'static self,
        home: &Module,
        report: impl Fn(Observation) + Send + Sync + 'static,
    ) -> Result<Probe> {
        // Callers of a clone would bypass the probe.
        if !(self.is_verified)() || home.clones(self.function).next().is_some() {
            return Err(ENOENT);
        }
        let entry = home.symbol(self.function).ok_or(ENOENT)?;
        Probe::place(entry, move |registers| {
            // SAFETY: The probe is on that function's entry.
            if let Some(observation) = unsafe { (self.on_entry)(registers) } {
                report(observation);
            }
        })
    }
}
