// SPDX-License-Identifier: GPL-2.0

//! Attaches to `lnet` and its LNDs: verifies them, and places the hooks.

#![forbid(unsafe_code)]

use crate::{
    lustre::{
        hints::LNET_HINTS,
        lnd::{Driver, LNDS, LND_COUNT},
        Lnet,
    },
    os::{self, Kobject, Module, Probe},
    state::State,
    tracker::LndState,
};
use core::sync::atomic::Ordering::Relaxed;
use kernel::{
    new_mutex,
    prelude::*,
    sync::{Arc, Mutex},
};

struct Attachment {
    /// `None` if the LND is polled.
    probes: Option<KVec<Probe>>,
    module: Module,
    driver: &'static dyn Driver,
}

impl Drop for Attachment {
    fn drop(&mut self) {
        self.driver.detach();
    }
}

#[pin_data]
pub(crate) struct Attachments {
    #[pin]
    lnds: Mutex<[Option<Attachment>; LND_COUNT]>,
    hints: Option<KVec<Probe>>,
    lnet: Lnet,
    state: Arc<State>,
}

impl Attachments {
    /// Fails, having read nothing of it, unless `lnet` is the build that we were made for.
    pub(crate) fn new(state: Arc<State>, lnet: Module) -> Result<Arc<Self>> {
        let lnet = Lnet::attach(lnet)?;
        let hints = all_or_none("lnet", |probes| {
            place_hints(&state, lnet.module(), LNET_HINTS, probes)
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
        self.lnet.module().directory()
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

    /// Whether a kprobe fires for every change, so that polling is only a fallback.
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
    pub(crate) fn attach(&self, lnd: usize) {
        let mut lnds = self.lnds.lock();
        let Some((driver, slot @ None)) = LNDS.get(lnd).zip(lnds.get_mut(lnd)) else {
            return;
        };
        let Some(module) = Module::find((driver.about().module)()) else {
            return;
        };
        if driver.attach(&module).is_err() {
            return;
        }
        let probes = all_or_none(driver.about().name, |probes| {
            self.place_hooks(lnd, *driver, &module, probes)
        });
        if let Ok(lnd_state) = self.state.tracker.lock().lnd(lnd) {
            lnd_state.is_hooked = probes.is_some();
        }
        *slot = Some(Attachment {
            probes,
            module,
            driver: *driver,
        });
        self.state.wakeup.signal();
    }

    pub(crate) fn detach(&self, lnd: usize) {
        let mut lnds = self.lnds.lock();
        drop(lnds.get_mut(lnd).and_then(Option::take));
        let mut tracked = self.state.tracker.lock();
        tracked.sweep(lnd, u64::MAX);
        if let Ok(lnd_state) = tracked.lnd(lnd) {
            *lnd_state = LndState::new(lnd);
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
                if hook.module == "lnet" {
                    self.lnet.module()
                } else {
                    module
                },
                move |observation| {
                    state.tracker.report(lnd, observation);
                    state.wakeup.signal();
                },
            );
            push_probe(probes, probe, hook.function())?;
        }
        place_hints(&self.state, module, driver.about().hints, probes)
    }
}

/// Places all of a module's kprobes or none, as a partial set would miscount. With none, the module
/// is polled.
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
            push_probe(
                probes,
                Probe::place(entry, move |_| state.wakeup.signal()),
                function,
            )?;
        }
    }
    Ok(())
}

fn push_probe(
    probes: &mut KVec<Probe>,
    probe: Result<Probe>,
    function: &'static str,
) -> Result<(), &'static str> {
    probes
        .push(probe.map_err(|_| function)?, GFP_KERNEL)
        .map_err(|_| function)
}
