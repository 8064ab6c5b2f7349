// SPDX-License-Identifier: GPL-2.0

//! An LND's global lock, which exists only while the LND has an NI.
//!
//! An LND wipes its globals, lock and all, whenever its first NI starts.

use super::Lnd;
use crate::{
    bindings as c,
    lustre::{
        net_lock::{Hold, NetLock, PinnedNi},
        shared::{read, Shared},
    },
    os,
    plain::nid::Nid,
};
use core::sync::atomic::{AtomicPtr, Ordering};
use kernel::prelude::*;

pub(super) enum Masks {
    Interrupts,
    BottomHalves,
}

/// Runs `work`, which must not sleep, with the lock held for reading.
///
/// `work` gets the NI with the NID `local`, or without one, any NI of this LND.
///
/// The lock is taken under LNet's net lock while the NI is listed. From then on it holds off that
/// NI's shutdown by itself, so the net lock is dropped and no reference delays `net del`. It is
/// only tried, so that no order between the two locks arises.
pub(super) fn reading<L: Lnd, R>(
    globals: &AtomicPtr<L::Globals>,
    local: Option<&Nid>,
    work: impl FnOnce(&Shared<L::Globals>, &Shared<c::lnet_ni>) -> Result<R>,
) -> Result<R> {
    let is_chosen =
        |nid: Nid| nid.net.kind == L::ABOUT.net_type && local.map_or(true, |local| *local == nid);
    loop {
        let net_lock = NetLock::any()?;
        let ni = net_lock
            .nis()
            .find(|ni| is_chosen(read!(ni.ni_nid)))
            .ok_or(ENODEV)?
            .as_ptr();
        // SAFETY: The NI's LND is loaded, so a pointer that is set is to its globals. Both stay
        // valid under the net lock, and then under the global lock by the contract of `Lnd`.
        let found = unsafe { Shared::new(globals.load(Ordering::Acquire)).zip(Shared::new(ni)) };
        let (globals, ni) = found.ok_or(ENODEV)?;
        let lock = L::lock(globals).as_ptr();

        // Like the LND's own readers, ours mask interrupts if its writers do.
        // SAFETY: They are restored below.
        let flags = matches!(L::MASKS, Masks::Interrupts).then(|| unsafe { c::shim_irq_save() });
        // SAFETY: `flags` is from above.
        let unmask = || flags.map(|flags| unsafe { c::shim_irq_restore(flags) });
        // SAFETY: The lock is initialised while the LND has an NI.
        if unsafe { c::shim_read_trylock(lock) } {
            drop(net_lock);
            let hold = Hold::begin(L::ABOUT.timed_as);
            let result = work(globals, ni);
            hold.end();
            // SAFETY: It was taken above.
            unsafe { c::shim_read_unlock(lock) };
            unmask();
            return result;
        }
        unmask();
        drop(net_lock);
        os::reschedule();
    }
}

/// Runs `work`, which must not sleep, with the lock held for writing.
///
/// A writer that only tried could starve behind the data path's readers, so this pins the NI.
pub(super) fn writing<L: Lnd, R>(
    globals: &Shared<L::Globals>,
    _ni: &PinnedNi,
    work: impl FnOnce() -> R,
) -> R {
    let lock = L::lock(globals).as_ptr();
    masking(L::MASKS, || {
        // SAFETY: The lock is initialised while the LND has an NI.
        unsafe { c::shim_write_lock(lock) };
        let result = work();
        // SAFETY: It was taken above.
        unsafe { c::shim_write_unlock(lock) };
        result
    })
}

pub(super) fn masking<R>(masks: Masks, work: impl FnOnce() -> R) -> R {
    // SAFETY: Each is undone straight after `work`.
    unsafe {
        match masks {
            Masks::Interrupts => {
                let flags = c::shim_irq_save();
                let result = work();
                c::shim_irq_restore(flags);
                result
            }
            Masks::BottomHalves => {
                c::shim_bh_disable();
                let result = work();
                c::shim_bh_enable();
                result
            }
        }
    }
}
