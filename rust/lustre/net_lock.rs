// SPDX-License-Identifier: GPL-2.0

//! LNet's net lock: the one guard that every read goes through.
//!
//! LNet changes its state, and its lists of nets, NIs and peers, with all partitions of this lock
//! held, so that holding any one keeps them from changing. `ln_api_mutex` is not needed, and LNet
//! holds it for too long for unprivileged reads to wait on it.
//!
//! `lnet`'s exit function frees the lock before the module notifiers run. A reference to the module
//! therefore covers the wait for the lock. It is taken only while LNet is running, when `rmmod`
//! would fail anyway, and dropped as soon as the lock is held.

use super::{
    cpt_count,
    layout::{
        lnet, lnet_ni,
        locks::{AnyCpt, Holds, OwnCpt, ResLock},
        part, read,
        types::PerCpt,
        Shared, LNET_STATE_RUNNING, LNET_STATE_SHUTDOWN,
    },
    lnet::{symbols, Symbols},
};
use crate::{
    bindings as c,
    os::{ModuleRef, RcuRef},
    plain::nid::Nid,
};
use kernel::prelude::*;

pub(crate) fn is_running() -> bool {
    NetLock::any().is_ok()
}

pub(crate) fn is_stopping() -> bool {
    NetLock::for_peers(None).is_err_and(|error| error == EBUSY)
}

impl Symbols {
    /// Without the net lock, the answer may be out of date.
    fn seems_running(&self) -> bool {
        let lnet = self.the_lnet();
        read!(lnet.ln_state) == LNET_STATE_RUNNING as i32
    }

    /// Takes a reference to `lnet`, which blocks its exit function, if `ln_state` is
    /// `LNET_STATE_RUNNING`.
    pub(super) fn pin_if_running(&self) -> Result<ModuleRef> {
        let pin = self.seems_running().then(|| self.module.try_get());
        pin.flatten().ok_or(ENODEV)
    }
}

/// Times one hold of a lock, if the `time_locks` parameter asks for it.
pub(super) struct HoldTimer {
    lock: u32,
    begin: u64,
}

impl HoldTimer {
    /// `lock` is its place in the `longest_hold_ns` parameter.
    pub(super) fn begin(lock: u32) -> Self {
        // SAFETY: `shim_hold_begin()` only reads a parameter and the clock, in any context.
        let begin = unsafe { c::shim_hold_begin() };
        Self { lock, begin }
    }

    pub(super) fn end(&self) {
        // SAFETY: `shim_hold_end()` checks the index, and updates `longest_hold_ns` atomically.
        unsafe { c::shim_hold_end(self.lock, self.begin) };
    }
}

/// # Invariants
///
/// Partition `cpt` of the lock is held.
struct Partition {
    cpt: u32,
    hold: HoldTimer,
    symbols: RcuRef<'static, Symbols>,
}

impl Partition {
    /// # Safety
    ///
    /// `lnet`'s exit function cannot run until the result is dropped, and `cpt` is a partition.
    unsafe fn lock(symbols: RcuRef<'static, Symbols>, cpt: u32) -> Self {
        let lnet = symbols.the_lnet();
        // SAFETY: `ln_net_lock` exists until `lnet`'s exit function runs. The caller guarantees
        // that it cannot run, and that `cpt` is a partition.
        unsafe { (symbols.percpt_lock)(read!(lnet.ln_net_lock), cpt as c_int) };
        Self {
            cpt,
            hold: HoldTimer::begin(0),
            symbols,
        }
    }
}

impl Drop for Partition {
    fn drop(&mut self) {
        self.hold.end();
        let lnet = self.symbols.the_lnet();
        // SAFETY: By the type's invariant partition `cpt` of `ln_net_lock` is held, and `symbols`
        // keeps `cfs_percpt_unlock()` in memory until it has returned.
        unsafe { (self.symbols.percpt_unlock)(read!(lnet.ln_net_lock), self.cpt as c_int) };
    }
}

/// # Invariants
///
/// LNet is running, and cannot stop while the partition is held.
pub(super) struct NetLock(Partition);

impl NetLock {
    /// Takes one partition. Gives `ENODEV` unless LNet is running.
    pub(super) fn new(cpt: u32) -> Result<Self> {
        Self::take(Some(cpt))
    }

    /// Takes this CPU's partition.
    pub(super) fn any() -> Result<Self> {
        Self::take(None)
    }

    /// Takes one partition, to list peers. Gives `ENODEV` if LNet is down, and so has none, but
    /// `EBUSY` while it is stopping: it may still have peers then, which cannot be read.
    pub(super) fn for_peers(cpt: Option<u32>) -> Result<Self> {
        Self::take(cpt).or_else(|_| {
            let symbols = symbols()?;
            let lnet = symbols.the_lnet();
            let is_down = read!(lnet.ln_state) == LNET_STATE_SHUTDOWN as i32;
            Err(if is_down { ENODEV } else { EBUSY })
        })
    }

    fn take(cpt: Option<u32>) -> Result<Self> {
        let symbols = symbols()?;
        let _pin = symbols.pin_if_running()?;
        let lnet = symbols.the_lnet();
        // SAFETY: Only `lnet`'s exit function frees `ln_cpt_table`, and `_pin`, a reference to the
        // module, keeps it from running.
        let current = || unsafe { (symbols.cpt_current)(read!(lnet.ln_cpt_table), 1) } as u32;
        let cpt = cpt.unwrap_or_else(current);
        if cpt >= cpt_count() {
            return Err(ENODEV);
        }
        // SAFETY: `cpt` is less than `cpt_count()`, and `_pin` keeps `lnet`'s exit function from
        // running. The partition outlives `_pin` only if LNet is running, and LNet must take every
        // partition to stop.
        let partition = unsafe { Partition::lock(symbols, cpt) };
        if !partition.symbols.seems_running() {
            drop(partition);
            return Err(ENODEV);
        }
        Ok(Self(partition))
    }

    /// Runs `work` under one partition of `ln_res_lock` and the same of the net lock. They are taken
    /// in that order, as in `lnet_attach_rsp_tracker()`.
    pub(super) fn with_resource_lock<R>(
        cpt: u32,
        work: impl FnOnce(&BothLocks<'_>) -> R,
    ) -> Result<R> {
        let symbols = symbols()?;
        let pin = symbols.pin_if_running()?;
        if cpt >= cpt_count() {
            return Err(ENODEV);
        }
        let lnet = symbols.the_lnet();
        // SAFETY: `cpt` is a partition. Only `lnet`'s exit function frees `ln_res_lock`, and `pin`,
        // a reference to the module, keeps it from running.
        unsafe { (symbols.percpt_lock)(read!(lnet.ln_res_lock), cpt as c_int) };
        let hold = HoldTimer::begin(0);
        let result = Self::new(cpt).map(|net| work(&BothLocks { net: &net }));
        hold.end();
        // SAFETY: This partition of `ln_res_lock` was taken above, and `pin` is still held.
        unsafe { (symbols.percpt_unlock)(read!(lnet.ln_res_lock), cpt as c_int) };
        drop(pin);
        result
    }

    pub(super) fn cpt(&self) -> u32 {
        self.0.cpt
    }

    pub(super) fn lnet(&self) -> &Shared<lnet, AnyCpt> {
        // SAFETY: By `NetLock`'s invariant, `self` holds a partition of `ln_net_lock` with LNet
        // running. That is `AnyCpt`.
        unsafe { self.0.symbols.the_lnet().holding() }
    }

    /// The element for the partition that is held.
    pub(super) fn own<'a, T>(
        &'a self,
        array: &'a Shared<PerCpt<T>, AnyCpt>,
    ) -> Option<&'a Shared<T, OwnCpt>> {
        // SAFETY: `self` holds partition `self.cpt()` of `ln_net_lock`, and this is that
        // partition's element.
        Some(unsafe { array.get(self.cpt())?.holding() })
    }

    /// Every local NI. Its LND has started it, and has not begun to shut it down.
    pub(super) fn nis(&self) -> impl Iterator<Item = &Shared<lnet_ni, AnyCpt>> {
        let lnet = self.lnet();
        let nets = part!(lnet.ln_nets).entries(|net| &net.net_list);
        nets.flat_map(|net| part!(net.net_ni_list).entries(|ni| &ni.ni_netlist))
    }

    pub(super) fn ni(&self, nid: &Nid) -> Result<&Shared<lnet_ni, AnyCpt>> {
        self.nis().find(|ni| part!(ni.ni_nid).is(nid)).ok_or(ENODEV)
    }
}

/// # Invariants
///
/// The partition of `ln_res_lock` with the number of `net`'s is held too.
pub(super) struct BothLocks<'a> {
    net: &'a NetLock,
}

impl BothLocks<'_> {
    pub(super) fn net(&self) -> &NetLock {
        self.net
    }

    /// The element for the partition that is held.
    pub(super) fn own<'a, T>(
        &'a self,
        array: &'a Shared<PerCpt<T>, AnyCpt>,
    ) -> Option<&'a Shared<T, ResLock>> {
        // SAFETY: By the type's invariant partition `self.net.cpt()` of `ln_res_lock` is held, and
        // this is that partition's element. `self.net` keeps LNet running.
        Some(unsafe { array.get(self.net.cpt())?.holding() })
    }
}

impl<T, K: Holds<AnyCpt>> Shared<T, K> {
    /// Whether LNet routes, or is starting or ceasing to.
    pub(super) fn is_routing(&self) -> Option<bool> {
        let symbols = symbols().ok()?;
        // SAFETY: `K` includes `AnyCpt`, so by `self`'s invariant a partition of `ln_net_lock` is
        // held, with LNet running.
        let lnet = unsafe { symbols.the_lnet().holding::<AnyCpt>() };
        Some(read!(lnet.ln_routing) != 0)
    }
}

/// Keeps an NI, and so its LND and LNet, from shutting down. `net del` waits for it, so drop it
/// soon.
///
/// # Invariants
///
/// It owns one of the references that `count`, the NI's counter for partition 0, counts.
pub(super) struct PinnedNi {
    ni: *mut c_void,
    lnd_ctl: *mut c_void,
    net_type: u8,
    count: *mut i32,
}

impl PinnedNi {
    pub(super) fn new(nid: &Nid) -> Result<Self> {
        let lock = NetLock::new(0)?;
        let ni = lock.ni(nid)?;
        let lnd = read!(ni.ni_net).and_then(|net| read!(net.net_lnd));
        let (lnd, count) = lnd.zip(lock.own(part!(ni.ni_refs))).ok_or(ENODEV)?;
        let count = count.as_ptr().cast::<i32>();
        // SAFETY: `lock` holds partition 0 of `ln_net_lock`, which keeps the NI listed and guards
        // `count`. This is what `lnet_ni_addref_locked()` does.
        unsafe { *count = (*count).wrapping_add(1) };
        Ok(Self {
            ni: ni.as_ptr(),
            lnd_ctl: read!(lnd.lnd_ctl),
            net_type: nid.net.kind,
            count,
        })
    }

    pub(super) fn net_type(&self) -> u8 {
        self.net_type
    }

    /// Calls the LND's `lnd_ctl`, if it has one.
    ///
    /// # Safety
    ///
    /// `argument` is what `command` takes, and no lock is held.
    pub(super) unsafe fn ctl(&self, command: u32, argument: *mut c_void) -> Option<c_int> {
        type Ctl = unsafe extern "C" fn(*mut c_void, c_uint, *mut c_void) -> c_int;
        // SAFETY: `lnd_ctl` is null or a `Ctl`. By the type's invariant `self` owns a reference to
        // the NI, which keeps its LND loaded. The caller guarantees the argument, and holds no
        // lock.
        unsafe {
            let ctl = core::mem::transmute::<*mut c_void, Option<Ctl>>(self.lnd_ctl)?;
            Some(ctl(self.ni, command, argument))
        }
    }
}

impl Drop for PinnedNi {
    fn drop(&mut self) {
        let Ok(symbols) = symbols() else { return };
        // SAFETY: By the type's invariant `self` owns a reference to the NI. LNet waits for it
        // before it frees `count` or finishes stopping, so `lnet`'s exit function cannot run.
        // Partition 0 always exists, and guards `count`. This is what `lnet_ni_decref_locked()`
        // does.
        unsafe {
            let _partition = Partition::lock(symbols, 0);
            *self.count = (*self.count).wrapping_sub(1);
        }
    }
}
