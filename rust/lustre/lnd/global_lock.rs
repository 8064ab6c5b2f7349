// SPDX-License-Identifier: GPL-2.0

//! An LND's global lock, which exists only while the LND has an NI.
//!
//! An LND wipes its globals, lock and all, whenever its first NI starts.

use super::{walk::Walker, Lnd};
use crate::{
    bindings as c,
    lustre::{
        layout::{lnet_ni, locks::Unlocked, read, Shared},
        net_lock::{Hold, NetLock, PinnedNi},
    },
    os,
    plain::nid::Nid,
};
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
    lnd: &Walker<L>,
    local: Option<&Nid>,
    work: impl FnOnce(&Shared<L::Globals, L::Lock>, &Shared<lnet_ni, L::Lock>) -> Result<R>,
) -> Result<R> {
    let is_chosen =
        |nid: Nid| nid.net.kind == L::ABOUT.net_type && local.map_or(true, |local| *local == nid);
    loop {
        let net_lock = NetLock::any()?;
        let ni = net_lock
            .nis()
            .find(|ni| is_chosen(read!(ni.ni_nid)))
            .ok_or(ENODEV)?
            .address();
        // SAFETY: The listed NI keeps its LND loaded. Both stay under the net lock, and then under
        // the global lock, as `Lnd` promises.
        let found =
            unsafe { Shared::<_, Unlocked>::at(lnd.globals()?).zip(Shared::<_, Unlocked>::at(ni)) };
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
            // SAFETY: The global lock is held until `work` has returned.
            let (globals, ni) = unsafe { (globals.holding(), ni.holding()) };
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
    lnd: &Walker<L>,
    ni: &PinnedNi,
    work: impl FnOnce(&Shared<L::Globals, L::Lock>) -> R,
) -> Result<R> {
    if ni.net_type() != L::ABOUT.net_type {
        return Err(ENODEV);
    }
    // SAFETY: The pinned NI keeps its LND loaded and started.
    let globals = unsafe { Shared::<_, Unlocked>::at(lnd.globals()?) }.ok_or(ENODEV)?;
    let lock = L::lock(globals).as_ptr();
    // SAFETY: The lock is initialised while the LND has an NI, and held until `work` has returned.
    Ok(masking(L::MASKS, || unsafe {
        c::shim_write_lock(lock);
        let result = work(globals.holding());
        c::shim_write_unlock(lock);
        result
    }))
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
