// SPDX-License-Identifier: GPL-2.0

//! Takes up and lets go of Lustre's modules: verifies them, and places the hooks.

use crate::{
    ledger::Account,
    lustre::{
        build,
        hints::LNET_HINTS,
        lnd::{Driver, LNDS, LND_COUNT},
    },
    os::{self, Module, Probe},
    state::State,
    sysfs::Kobject,
};
use core::sync::atomic::Ordering::Relaxed;
use kernel::{
    new_mutex,
    prelude::*,
    sync::{Arc, Mutex},
};

struct Attachment {
    /// None while polling.
    probes: Option<KVec<Probe>>,
    module: Module,
}

#[pin_data]
pub(crate) struct Attachments {
    #[pin]
    lnds: Mutex<[Option<Attachment>; LND_COUNT]>,
    hints: Option<KVec<Probe>>,
    lnet: Module,
    state: Arc<State>,
}

impl Attachments {
    /// Fails, having read nothing of it, unless `lnet` is the build that we were made for.
    pub(crate) fn new(state: Arc<State>) -> Result<Arc<Self>> {
        let lnet = build::verified_lnet()?;
        let hints = all_or_none("lnet", |probes| {
            place_hints(&state, &lnet, LNET_HINTS, probes)
        });
        state.status.is_hinted.store(hints.is_some(), Relaxed);
        let attachments = pin_init!(Self {
            lnds <- new_mutex!([const { None::<Attachment> }; LND_COUNT]),
            hints,
            lnet,
            state,
        });
        Arc::pin_init(attachments, GFP_KERNEL)
    }

    pub(crate) fn lnet_directory(&self) -> &Kobject {
        self.lnet.directory()
    }

    pub(crate) fn lnd_directory(&self, lnd: usize) -> Option<Kobject> {
        Some(
            self.lnds
                .lock()
                .get(lnd)?
                .as_ref()?
                .module
                .directory()
                .clone(),
        )
    }

    /// Whether every change rings the bell, so that polling is only a safety net.
    pub(crate) fn are_all_hooked(&self) -> bool {
        self.hints.is_some()
            && self
                .lnds
                .lock()
                .iter()
                .flatten()
                .all(|lnd| lnd.probes.is_some())
    }

    /// Does nothing if the LND is not loaded, is attached already, or is another build.
    ///
    /// # Safety
    ///
    /// [`Attachments::detach`] is called as the LND unloads, unless we are unloading too.
    pub(crate) unsafe fn attach(&self, lnd: usize) {
        let mut lnds = self.lnds.lock();
        let Some((driver, slot @ None)) = LNDS.get(lnd).zip(lnds.get_mut(lnd)) else {
            return;
        };
        let Some(module) = Module::find(driver.about().module) else {
            return;
        };
        // SAFETY: By the contract. If we are unloading, `module` holds up the LND until we are gone.
        if unsafe { driver.attach(&module) }.is_err() {
            return;
        }
        let name = driver.about().module.to_str().unwrap_or("?");
        let probes = all_or_none(name, |probes| {
            self.place_hooks(lnd, *driver, &module, probes)
        });
        if let Ok(account) = self.state.ledger.open().account(lnd) {
            account.is_hooked = probes.is_some();
        }
        *slot = Some(Attachment { probes, module });
        self.state.bell.ring();
    }

    pub(crate) fn detach(&self, lnd: usize) {
        let mut lnds = self.lnds.lock();
        let Some((driver, slot)) = LNDS.get(lnd).zip(lnds.get_mut(lnd)) else {
            return;
        };
        driver.detach();
        *slot = None;
        let mut books = self.state.ledger.open();
        books.sweep(lnd, u64::MAX);
        if let Ok(account) = books.account(lnd) {
            *account = Account::new(lnd);
        }
    }

    fn place_hooks(
        &self,
        lnd: usize,
        driver: &dyn Driver,
        module: &Module,
        probes: &mut KVec<Probe>,
    ) -> Result<(), &'static str> {
        for hook in driver.about().hooks {
            let state = self.state.clone();
            let probe = hook.place(
                if hook.in_lnet { &self.lnet } else { module },
                move |observation| {
                    state.ledger.report(lnd, observation);
                    state.bell.ring();
                },
            );
            keep(probes, probe, hook.function)?;
        }
        place_hints(&self.state, module, driver.about().hints, probes)
    }
}

/// Half a set of hooks would miscount, so one that cannot be placed means polling.
fn all_or_none(
    module: &str,
    place: impl FnOnce(&mut KVec<Probe>) -> Result<(), &'static str>,
) -> Option<KVec<Probe>> {
    if !os::hooks_allowed() {
        return None;
    }
    let mut probes = KVec::new();
    if let Err(function) = place(&mut probes) {
        pr_notice!("cannot hook {}(), so {} is polled\n", function, module);
        return None;
    }
    Some(probes)
}

fn place_hints(
    state: &Arc<State>,
    module: &Module,
    functions: &[&'static str],
    probes: &mut KVec<Probe>,
) -> Result<(), &'static str> {
    for &function in functions {
        let mut entries =
            Iterator::chain(module.clones(function), module.symbol(function)).peekable();
        entries.peek().ok_or(function)?;
        for entry in entries {
            let state = state.clone();
            keep(
                probes,
                Probe::place(entry, move |_| state.bell.ring()),
                function,
            )?;
        }
    }
    Ok(())
}

fn keep(
    probes: &mut KVec<Probe>,
    probe: Result<Probe>,
    function: &'static str,
) -> Result<(), &'static str> {
    probes
        .push(probe.map_err(|_| function)?, GFP_KERNEL)
        .map_err(|_| function)
}
