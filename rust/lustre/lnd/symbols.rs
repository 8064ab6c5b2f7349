// SPDX-License-Identifier: GPL-2.0

//! An LND's globals and functions, for as long as it is loaded.

use super::Lnd;
use crate::{
    lustre::build,
    os::{Module, Published, RcuRef},
};
use core::marker::PhantomData;
use kernel::prelude::*;

/// Addresses in the verified LND, which `_module` keeps.
pub(super) struct Symbols {
    pub(super) globals: usize,
    pub(super) tunables: usize,
    pub(super) close: usize,
    _module: Module,
}

/// # Invariants
///
/// The symbols, if there are any, are those that `L::ABOUT` names.
pub(super) struct Attached<L: Lnd>(Published<Symbols>, PhantomData<L>);

impl<L: Lnd> Attached<L> {
    pub(super) const fn new() -> Self {
        Self(Published::new(), PhantomData)
    }

    pub(super) fn attach(&self, module: &Module) -> Result {
        let about = L::ABOUT;
        build::verify((about.module)(), module, (about.build_id)())?;
        self.0.publish(Symbols {
            globals: build::global::<L::Globals>(module, about.globals)?,
            tunables: build::global::<L::Tunables>(module, about.tunables)?,
            close: build::required("for closing a connection", L::find_close(module))? as usize,
            _module: module.clone(),
        })
    }

    pub(super) fn detach(&self) {
        self.0.unpublish();
    }

    pub(super) fn get(&self) -> Option<RcuRef<'_, Symbols>> {
        self.0.get()
    }

    /// The address of the LND's globals. It is valid for as long as the LND has an NI.
    pub(super) fn globals(&self) -> Result<usize> {
        Ok(self.get().ok_or(ENODEV)?.globals)
    }
}
