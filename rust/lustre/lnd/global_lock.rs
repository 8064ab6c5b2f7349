// SPDX-License-Identifier: GPL-2.0

//! An LND's global lock, which exists only while the LND has an NI.
//!
//! An LND zeroes its globals, including the lock, whenever its first NI starts.

use super::{symbols::Attached, Lnd};
use crate::{
    bindings as c,
    lustre::{
        layout::{lnet_ni, locks::Unlocked, read, Shared},
        net_lock::{HoldTimer, NetLock, PinnedNi},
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
/// The lock is taken under LNet's net lock while the NI is listed. From then on it blocks that NI's
/// shutdown by itself, so the net lock is dropped and no reference delays `net del`. It is taken
/// with a trylock, so that there is no lock order between the two.
pub(super) fn reading<L: Lnd, R>(
    lnd: &Attached<L>,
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
        // SAFETY: `net_lock` keeps the NI listed, and so its LND loaded. After that the LND's
        // global lock keeps both: `Lnd` guarantees that a shutdown write-locks it first.
        let found =
            unsafe { Shared::<_, Unlocked>::at(lnd.globals()?).zip(Shared::<_, Unlocked>::at(ni)) };
        let (globals, ni) = found.ok_or(ENODEV)?;
        let lock = L::lock(globals).as_ptr();

        // Like the LND's own readers, ours mask interrupts if its writers do.
        // SAFETY: `unmask` restores interrupts on both paths below, and nothing sleeps before.
        let flags = matches!(L::MASKS, Masks::Interrupts).then(|| unsafe { c::shim_irq_save() });
        // SAFETY: `flags` is what `shim_irq_save()` returned in this iteration, on this CPU.
        let unmask = || flags.map(|flags| unsafe { c::shim_irq_restore(flags) });
        // SAFETY: The LND's global lock is initialised while the LND has an NI, and `net_lock`
        // keeps one listed.
        if unsafe { c::shim_read_trylock(lock) } {
            drop(net_lock);
            let hold = HoldTimer::begin(L::ABOUT.timed_as);
            // SAFETY: The trylock took `L::Lock` for reading, and it is held until `work` has
            // returned.
            let (globals, ni) = unsafe { (globals.holding(), ni.holding()) };
            let result = work(globals, ni);
            hold.end();
            // SAFETY: This thread holds `lock` for reading, from the trylock.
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
/// A write trylock could starve behind the data path's readers, so this takes a reference to the NI
/// and waits for the lock.
pub(super) fn writing<L: Lnd, R>(
    lnd: &Attached<L>,
    ni: &PinnedNi,
    work: impl FnOnce(&Shared<L::Globals, L::Lock>) -> R,
) -> Result<R> {
    if ni.net_type() != L::ABOUT.net_type {
        return Err(ENODEV);
    }
    // SAFETY: `ni` owns a reference to an NI of this LND, which keeps the LND loaded and started.
    let globals = unsafe { Shared::<_, Unlocked>::at(lnd.globals()?) }.ok_or(ENODEV)?;
    let lock = L::lock(globals).as_ptr();
    // SAFETY: The LND's global lock is initialised while the LND has an NI, and `ni` owns a
    // reference to one. The lock is `L::Lock`, and is held until `work` has returned.
    Ok(masking(L::MASKS, || unsafe {
        c::shim_write_lock(lock);
        let result = work(globals.holding());
        c::shim_write_unlock(lock);
        result
    }))
}

fn masking<R>(masks: Masks, work: impl FnOnce() -> R) -> R {
    // SAFETY: Each arm enables again what it disabled, with the flags that it saved, as soon as
    // `work` returns.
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
