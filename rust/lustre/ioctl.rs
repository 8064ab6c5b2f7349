// SPDX-License-Identifier: GPL-2.0

//! The two ioctls of Lustre's that we make from within the kernel.

use super::{
    layout::{
        libcfs_ioctl_data, lnet_ioctl_config_data, lnet_ioctl_peer_cfg, locks::Unlocked, part,
        types::Element, Member, Struct,
    },
    lnet::{symbols, Symbols},
    net_lock::PinnedNi,
};
use crate::{
    bindings as c,
    os::{errno, ModuleRef},
};
use core::marker::PhantomData;
use kernel::{error::to_result, prelude::*};

/// It makes `LNetNIInit()` count one more user of a running LNet, and never start one.
const LNET_PID_ANY: u32 = u32::MAX;

/// `_IOWR('e', number, type of that size)`.
fn command(number: u32, size: usize) -> u32 {
    (3 << 30) | (size as u32).wrapping_shl(16) | (u32::from(b'e') << 8) | number
}

/// A zeroed `S`.
#[repr(C, align(8))]
struct Request<S>([u8; 256], PhantomData<S>);

impl<S: Struct + Element> Request<S> {
    fn new() -> Result<Self> {
        let request = Self([0; 256], PhantomData);
        (S::size() <= request.0.len())
            .then_some(request)
            .ok_or(EOVERFLOW)
    }

    fn set<T: Into<u64> + 'static>(
        &mut self,
        pick: fn(&'static S) -> &'static Member<S, T, Unlocked>,
        value: T,
    ) {
        let place = self.0.iter_mut().skip(pick(S::members()).offset());
        for (slot, byte) in place.take(size_of::<T>()).zip(value.into().to_le_bytes()) {
            *slot = byte;
        }
    }

    fn as_ptr(&mut self) -> *mut c_void {
        self.0.as_mut_ptr().cast()
    }
}

/// If LNet is running, returns what `pick` selects from its symbols, and a reference that keeps
/// `lnet` loaded while we sleep.
fn pinned<T>(pick: impl FnOnce(&Symbols) -> T) -> Result<(ModuleRef, T)> {
    let found = symbols().and_then(|symbols| Ok((symbols.pin_if_running()?, pick(&symbols))));
    found.map_err(|_| errno(c::ENETDOWN))
}

/// Waits, interruptibly, until `ln_api_mutex` is free. It may be taken again at once.
pub(super) fn wait_for_api_mutex() -> Result {
    let (_pin, mutex) = pinned(|symbols| {
        let lnet = symbols.the_lnet();
        part!(lnet.ln_api_mutex).as_ptr()
    })?;
    // SAFETY: `mutex` is `ln_api_mutex`, which only `lnet`'s exit function destroys. `_pin`, a
    // reference to that module, keeps the function from running.
    to_result(unsafe { c::shim_wait_for_mutex(mutex) })
}

/// `IOC_LIBCFS_DEL_PEER_NI`, with 64-bit NIDs.
pub(super) fn del_lnet_peer(primary: u64, nid: u64, force: bool) -> Result {
    let mut request = Request::<lnet_ioctl_peer_cfg>::new()?;
    request.set(|cfg| &cfg.ioc_len, lnet_ioctl_peer_cfg::size() as u32);
    request.set(|cfg| &cfg.prcfg_prim_nid, primary);
    request.set(|cfg| &cfg.prcfg_cfg_nid, nid);
    request.set(|cfg| &cfg.prcfg_count, force.into());

    let (_pin, (init, ctl, fini)) = pinned(|lnet| (lnet.ni_init, lnet.ctl, lnet.ni_fini))?;
    // SAFETY: `_pin` keeps `lnet`'s code loaded, and the reference that `LNetNIInit()` takes keeps
    // LNet running until `LNetNIFini()`. `request` is the `lnet_ioctl_peer_cfg` that this command
    // takes.
    unsafe {
        to_result(init(LNET_PID_ANY))?;
        let result = ctl(
            command(93, lnet_ioctl_config_data::size()),
            request.as_ptr(),
        );
        fini();
        to_result(result)
    }
}

/// `IOC_LIBCFS_DEL_PEER`, with a 64-bit NID that is not a wildcard. Gives `EOPNOTSUPP` if the LND
/// has no `lnd_ctl`, as kfilnd and efalnd have none.
///
/// The LND closes the peer's connections, and fails the messages that wait for one. It does not
/// stop an attempt that is under way: ko2iblnd only takes the peer out of its table, after which
/// the connection manager alone times the attempt out, and aborts the connection if it is made.
pub(super) fn del_lnd_peer(ni: &PinnedNi, nid: u64) -> Result {
    let mut request = Request::<libcfs_ioctl_data>::new()?;
    request.set(|data| &data.ioc_nid, nid);
    // SAFETY: `request` is the `libcfs_ioctl_data` that this command takes, and the only caller,
    // `disconnect_pair`, holds no lock. `ni` owns a reference to the NI.
    let result = unsafe { ni.ctl(command(74, size_of::<c_long>()), request.as_ptr()) };
    match to_result(result.ok_or(errno(c::EOPNOTSUPP))?) {
        // The LND has no such peer, and so no connection to close.
        Err(error) if error == ENOENT => Ok(()),
        result => result,
    }
}
