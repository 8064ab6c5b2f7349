// SPDX-License-Identifier: GPL-2.0

//! Attaches to `lnet` and its LNDs: verifies them, and places the hooks.

#![forbid(unsafe_code)]

use crate::{
    changes::Table,
    lustre::{
        deletion,
        hints::{LOCAL_HINTS, PEER_HINTS},
        lnd::{Driver, Hook, LNDS, LND_COUNT},
        Lnet,
    },
    os::{self, Kobject, Module, Probe, SelfTest},
    plain::nid::Nid,
    state::State,
    tracker::LndState,
};
use core::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use kernel::{
    new_mutex,
    prelude::*,
    sync::{Arc, Mutex},
};

struct Attachment {
    /// `None` if its connections are counted by polling.
    hooks: Option<KVec<Probe>>,
    /// `None` if its peers are found by polling.
    hints: Option<KVec<Probe>>,
    /// The calls that those two have missed, as far as they have been dealt with.
    missed_by_hooks: u64,
    missed_by_hints: u64,
    module: Module,
    driver: &'static dyn Driver,
}

impl Drop for Attachment {
    fn drop(&mut self) {
        deletion::set_followed(self.driver.about().net_type, false);
        self.driver.detach();
    }
}

#[pin_data]
pub(crate) struct Attachments {
    #[pin]
    lnds: Mutex<[Option<Attachment>; LND_COUNT]>,
    hints: Option<KVec<Probe>>,
    /// As in [`Attachment`]. It changes under the lock of `lnds`.
    missed_by_hints: AtomicU64,
    /// `None` if no kprobe can be placed.
    self_test: Option<SelfTest>,
    /// What that last showed. It changes under the lock of `lnds`.
    is_armed: AtomicBool,
    lnet: Lnet,
    state: Arc<State>,
}

impl Attachments {
    /// Fails, having read nothing of it, unless `lnet` is the build that we were made for.
    pub(crate) fn new(state: Arc<State>, lnet: Module) -> Result<Arc<Self>> {
        let lnet = Lnet::attach(lnet)?;
        deletion::forget_all();
        let self_test = os::hooks_allowed().then(SelfTest::new).and_then(Result::ok);
        let hints = all_or_none("lnet", self_test.as_ref(), |probes| {
            place_local_hints(&state, lnet.module(), probes)?;
            // The first step comes last, so that the end of each deletion that is noted is seen.
            place_deletion_steps(&state, lnet.module(), deletion::LATER_STEPS, probes)?;
            let first = deletion::FIRST_STEP.place(lnet.module(), deletion::begin);
            push_probe(probes, first, deletion::FIRST_STEP.function())?;
            place_peer_hints(&state, lnet.module(), Table::Lnet, PEER_HINTS, probes)
        });
        let is_armed = self_test.as_ref().is_some_and(SelfTest::are_kprobes_armed);
        (state.status.is_hinted).store(is_armed && hints.is_some(), Relaxed);
        if hints.is_none() {
            deletion::forget_all();
        }
        let attachments = pin_init!(Self {
            lnds <- new_mutex!([const { None::<Attachment> }; LND_COUNT]),
            hints,
            missed_by_hints: AtomicU64::new(0),
            self_test,
            is_armed: AtomicBool::new(is_armed),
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

    /// Turns to polling while kprobes are disarmed, and back when they are armed.
    pub(crate) fn follow_arming(&self) {
        let lnds = self.lnds.lock();
        let is_armed = (self.self_test.as_ref()).is_some_and(SelfTest::are_kprobes_armed);
        if self.is_armed.swap(is_armed, Relaxed) == is_armed {
            return;
        }
        match is_armed {
            true => pr_notice!("kprobes are armed again\n"),
            false => pr_notice!("kprobes are disarmed, so LNet is polled\n"),
        }
        deletion::forget_all();
        (self.state.status.is_hinted).store(is_armed && self.hints.is_some(), Relaxed);
        for (lnd, attachment) in lnds.iter().enumerate() {
            self.publish_hooked(lnd, attachment.as_ref());
        }
        self.state.changes.post_everything();
    }

    /// Scans if a kprobe has missed a call. Each that a hook missed counts as an event that is lost.
    pub(crate) fn follow_misses(&self) {
        let mut lnds = self.lnds.lock();
        let missed = missed_by(&self.hints);
        let mut has_missed = self.missed_by_hints.swap(missed, Relaxed) != missed;
        for lnd in lnds.iter_mut().flatten() {
            let (by_hooks, by_hints) = (missed_by(&lnd.hooks), missed_by(&lnd.hints));
            let lost = by_hooks.wrapping_sub(lnd.missed_by_hooks);
            if lost != 0 {
                self.state.tracker.lock().lose_events(lost);
            }
            has_missed |= lost != 0 || by_hints != lnd.missed_by_hints;
            (lnd.missed_by_hooks, lnd.missed_by_hints) = (by_hooks, by_hints);
        }
        if has_missed {
            self.state.changes.post_everything();
        }
    }

    fn publish_hooked(&self, lnd: usize, attachment: Option<&Attachment>) {
        if let Ok(lnd_state) = self.state.tracker.lock().lnd(lnd) {
            lnd_state.is_hooked =
                self.is_armed.load(Relaxed) && attachment.is_some_and(|it| it.hooks.is_some());
        }
    }

    /// Whether a kprobe fires for every change, so that polling is only a fallback.
    pub(crate) fn are_all_hooked(&self) -> bool {
        self.state.status.is_hinted.load(Relaxed)
            && self
                .lnds
                .lock()
                .iter()
                .flatten()
                .all(|lnd| lnd.hooks.is_some() && lnd.hints.is_some())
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
        let about = driver.about();
        let hooks = all_or_none(about.name, self.self_test.as_ref(), |probes| {
            self.place_hooks(lnd, *driver, &module, probes)
        });
        let hints = all_or_none(about.name, self.self_test.as_ref(), |probes| {
            let shutdown: deletion::Step = (about.shutdown, deletion::shut_down_lnd);
            place_deletion_steps(&self.state, &module, &[shutdown], probes)?;
            place_peer_hints(
                &self.state,
                &module,
                Table::Lnd(lnd as u8),
                about.hints,
                probes,
            )
        });
        deletion::set_followed(about.net_type, hints.is_some());
        *slot = Some(Attachment {
            hooks,
            hints,
            missed_by_hooks: 0,
            missed_by_hints: 0,
            module,
            driver: *driver,
        });
        self.publish_hooked(lnd, slot.as_ref());
        self.state.changes.post_local();
    }

    pub(crate) fn detach(&self, lnd: usize) {
        let mut lnds = self.lnds.lock();
        drop(lnds.get_mut(lnd).and_then(Option::take));
        let mut tracked = self.state.tracker.lock();
        let mut last = tracked.sweep(lnd, None, u64::MAX).last;
        while last.is_some() {
            last = tracked.sweep(lnd, last, u64::MAX).last;
            os::reschedule();
        }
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
                    state
                        .changes
                        .post(Table::Lnd(lnd as u8), observation.peer());
                },
            );
            push_probe(probes, probe, hook.function())?;
        }
        Ok(())
    }
}

fn missed_by(probes: &Option<KVec<Probe>>) -> u64 {
    let probes = probes.as_deref().unwrap_or_default();
    probes.iter().map(Probe::missed).fold(0, u64::wrapping_add)
}

/// Places all of a module's kprobes or none, as a partial set would miscount. With none, the module
/// is polled.
fn all_or_none(
    module: &str,
    self_test: Option<&SelfTest>,
    place: impl FnOnce(&mut KVec<Probe>) -> Result<(), &'static str>,
) -> Option<KVec<Probe>> {
    if !os::hooks_allowed() {
        return None;
    }
    let mut probes = KVec::new();
    if let Err(function) = self_test.map_or(Err(SelfTest::FUNCTION), |_| place(&mut probes)) {
        pr_notice!("cannot hook {}(), so {} is polled\n", function, module);
        return None;
    }
    Some(probes)
}

fn place_peer_hints(
    state: &Arc<State>,
    module: &Module,
    table: Table,
    hints: &'static [Hook<Nid>],
    probes: &mut KVec<Probe>,
) -> Result<(), &'static str> {
    hints.iter().try_for_each(|hint| {
        let state = state.clone();
        let probe = hint.place(module, move |nid| state.changes.post(table, nid));
        push_probe(probes, probe, hint.function())
    })
}

fn place_local_hints(
    state: &Arc<State>,
    module: &Module,
    probes: &mut KVec<Probe>,
) -> Result<(), &'static str> {
    for &function in LOCAL_HINTS {
        let mut entries =
            Iterator::chain(module.clones(function), module.symbol(function)).peekable();
        entries.peek().ok_or(function)?;
        for entry in entries {
            let state = state.clone();
            push_probe(
                probes,
                Probe::place(entry, move |_| state.changes.post_local()),
                function,
            )?;
        }
    }
    Ok(())
}

fn place_deletion_steps(
    state: &Arc<State>,
    module: &Module,
    steps: &[deletion::Step],
    probes: &mut KVec<Probe>,
) -> Result<(), &'static str> {
    steps.iter().try_for_each(|&(function, note)| {
        let state = state.clone();
        let probe = Probe::place(
            module.symbol(function).ok_or(function)?,
            move |[object, ..]| {
                note(object);
                state.changes.post_local();
            },
        );
        push_probe(probes, probe, function)
    })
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
