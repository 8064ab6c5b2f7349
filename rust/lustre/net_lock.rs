// SPDX-License-Identifier: GPL-2.0

//! LNet's net lock: the one guard that every read goes through.
//!
//! LNet changes its state, and its lists of nets, NIs and peers, with all partitions of this lock
//! held, so that holding any one keeps them still. `ln_api_mutex` is not needed, and LNet holds it
//! for too long to let every user's reads queue there.

use super::shared::{part, read, Shared};
use crate::{bindings as c, plain::nid::Nid};
use core::mem::offset_of;
use kernel::{prelude::*, types::NotThreadSafe};

fn the_lnet() -> &'static Shared<c::lnet> {
    // SAFETY: We depend on its module, so it outlives us; `Shared` is transparent.
    unsafe { &*(&raw const c::the_lnet).cast() }
}

/// The number of CPU partitions, which is fixed while `lnet` is loaded.
pub(crate) fn cpt_count() -> u32 {
    let lnet = the_lnet();
    read!(lnet.ln_cpt_number)
}

pub(crate) fn is_running() -> bool {
    NetLock::any().is_ok()
}

/// Whether LNet routes, or is starting or ceasing to. It changes under all of the lock.
pub(super) fn is_routing() -> bool {
    let lnet = the_lnet();
    read!(lnet.ln_routing) != 0
}

/// Times one hold of a lock, if the `time_locks` parameter asks for it.
pub(super) struct Hold {
    lock: u32,
    begin: u64,
}

impl Hold {
    /// `lock` is its place in the `longest_hold_ns` parameter.
    pub(super) fn begin(lock: u32) -> Self {
        // SAFETY: The function has no requirements.
        let begin = unsafe { c::shim_hold_begin() };
        Self { lock, begin }
    }

    pub(super) fn end(&self) {
        // SAFETY: The function has no requirements.
        unsafe { c::shim_hold_end(self.lock, self.begin) };
    }
}

/// # Invariants
///
/// Partition `cpt` of the lock is held, and LNet is running.
pub(super) struct NetLock {
    cpt: u32,
    hold: Hold,
    _here: NotThreadSafe,
}

impl NetLock {
    /// Takes one partition. Gives `ENODEV` unless LNet is running.
    pub(super) fn new(cpt: u32) -> Result<Self> {
        let lock = Self::whatever_the_state(cpt)?;
        let lnet = the_lnet();
        if read!(lnet.ln_state) != c::LNET_STATE_RUNNING as i32 {
            return Err(ENODEV);
        }
        Ok(lock)
    }

    /// Takes this CPU's partition.
    pub(super) fn any() -> Result<Self> {
        // SAFETY: The function has no requirements.
        Self::new(unsafe { c::shim_current_cpt() } as u32)
    }

    fn whatever_the_state(cpt: u32) -> Result<Self> {
        if cpt >= cpt_count() {
            return Err(ENODEV);
        }
        // SAFETY: The lock exists while `lnet` is loaded, and has this partition.
        unsafe { c::shim_net_lock(cpt as c_int) };
        Ok(Self {
            cpt,
            hold: Hold::begin(0),
            _here: NotThreadSafe,
        })
    }

    pub(super) fn cpt(&self) -> u32 {
        self.cpt
    }

    pub(super) fn lnet(&self) -> &Shared<c::lnet> {
        the_lnet()
    }

    /// Every local NI. Its LND has started it, and has not begun to shut it down.
    pub(super) fn nis(&self) -> impl Iterator<Item = &Shared<c::lnet_ni>> {
        let lnet = self.lnet();
        let nets = part!(lnet.ln_nets);
        // SAFETY: By the invariant.
        let nets = unsafe { nets.entries::<c::lnet_net>(offset_of!(c::lnet_net, net_list)) };
        nets.flat_map(|net| {
            let nis = part!(net.net_ni_list);
            // SAFETY: By the invariant.
            unsafe { nis.entries(offset_of!(c::lnet_ni, ni_netlist)) }
        })
    }

    pub(super) fn ni(&self, nid: &Nid) -> Result<&Shared<c::lnet_ni>> {
        self.nis().find(|ni| read!(ni.ni_nid) == *nid).ok_or(ENODEV)
    }
}

impl Drop for NetLock {
    fn drop(&mut self) {
        self.hold.end();
        // SAFETY: By the invariant.
        unsafe { c::shim_net_unlock(self.cpt as c_int) };
    }
}

/// Keeps an NI, and so its LND, from shutting down. `net del` waits for it: keep it briefly.
///
/// # Invariants
///
/// It owns a reference to `ni` in partition 0.
pub(super) struct PinnedNi {
    ni: *mut c::lnet_ni,
}

impl PinnedNi {
    pub(super) fn new(nid: &Nid) -> Result<Self> {
        let lock = NetLock::new(0)?;
        let ni = lock.ni(nid)?.as_ptr();
        // SAFETY: The NI is listed, and partition 0 is held.
        unsafe { c::shim_ni_addref_locked(ni, 0) };
        Ok(Self { ni })
    }

    pub(super) fn as_ptr(&self) -> *mut c::lnet_ni {
        self.ni
    }
}

impl Drop for PinnedNi {
    fn drop(&mut self) {
        // LNet may be stopping, and waiting for this very reference.
        if let Ok(_lock) = NetLock::whatever_the_state(0) {
            // SAFETY: By the invariant, and partition 0 is held.
            unsafe { c::shim_ni_decref_locked(self.ni, 0) };
        }
    }
}
