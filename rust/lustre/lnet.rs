// SPDX-License-Identifier: GPL-2.0

//! The `lnet` module's globals and functions, for as long as it is loaded.
//!
//! We import none of them, so that this module does not keep `lnet` from unloading.

use super::{
    build::{self, global, required},
    cpts,
    layout::{self, called, lnet, locks::Unlocked, read, Shared},
};
use crate::os::{Module, Published, RcuRef};
use kernel::prelude::*;

/// # Invariants
///
/// All are `module`'s, or of the `libcfs` that it depends on; and it is the verified build.
pub(super) struct Symbols {
    pub(super) module: Module,
    the_lnet: usize,
    /// `None` from 2.17 on, where LNet ignores it.
    router_sensitivity_percentage: Option<usize>,
    avoid_asym_router_failure: usize,
    discovery_disabled: usize,
    transaction_timeout: usize,
    retry_count: usize,
    pub(super) cpt_current: called::cfs_cpt_current::Pointer<c_int>,
    pub(super) percpt_lock: called::cfs_percpt_lock::Pointer<()>,
    pub(super) percpt_unlock: called::cfs_percpt_unlock::Pointer<()>,
    pub(super) nidstr: called::libcfs_nidstr_r::Pointer<*mut c_char>,
    pub(super) lnd2str: called::libcfs_lnd2str_r::Pointer<*mut c_char>,
    pub(super) ni_init: called::LNetNIInit::Pointer<c_int>,
    pub(super) ni_fini: called::LNetNIFini::Pointer<c_int>,
    pub(super) ctl: called::LNetCtl::Pointer<c_int>,
    acceptor_port: called::lnet_acceptor_port::Pointer<c_int>,
    acceptor_port_bulk: Option<called::lnet_acceptor_port_bulk::Pointer<c_int>>,
    lnd_timeout: called::lnet_get_lnd_timeout::Pointer<c_int>,
}

static SYMBOLS: Published<Symbols> = Published::new();

/// While one exists, [`symbols`] succeeds. `rmmod lnet` waits until it is dropped.
pub(crate) struct Lnet(Module);

impl Lnet {
    /// Fails, having read nothing of it, unless `module` is the build that we were made for.
    pub(crate) fn attach(module: Module) -> Result<Self> {
        build::verify(c"lnet", &module, build::lnet_id())?;
        let symbols = Symbols::find(&module)?;
        let the_lnet = symbols.the_lnet();
        let count = read!(the_lnet.ln_cpt_number);
        // SAFETY: `module` is the verified `lnet` and is live, so its init function has set
        // `ln_cpt_number`. Nothing reads its arrays before `SYMBOLS` is published below.
        unsafe { cpts::set_cpt_count(count) };
        SYMBOLS.publish(symbols)?;
        Ok(Self(module))
    }

    pub(crate) fn module(&self) -> &Module {
        &self.0
    }
}

impl Drop for Lnet {
    fn drop(&mut self) {
        SYMBOLS.unpublish();
    }
}

impl Symbols {
    fn find(module: &Module) -> Result<Self> {
        let libcfs = Module::find(c"libcfs");
        macro_rules! function {
            ($name:ident) => {{
                let in_libcfs = || called::$name::find(libcfs.as_ref()?);
                required(
                    stringify!($name),
                    called::$name::find(module).or_else(in_libcfs),
                )?
            }};
        }
        let sensitivity = || global::<u32>(module, "router_sensitivity_percentage");
        Ok(Self {
            module: module.clone(),
            the_lnet: global::<lnet>(module, "the_lnet")?,
            router_sensitivity_percentage: layout::gateway_needs_health()
                .then(sensitivity)
                .transpose()?,
            avoid_asym_router_failure: global::<u32>(module, "avoid_asym_router_failure")?,
            discovery_disabled: global::<u32>(module, "lnet_peer_discovery_disabled")?,
            transaction_timeout: global::<u32>(module, "lnet_transaction_timeout")?,
            retry_count: global::<u32>(module, "lnet_retry_count")?,
            cpt_current: function!(cfs_cpt_current),
            percpt_lock: function!(cfs_percpt_lock),
            percpt_unlock: function!(cfs_percpt_unlock),
            nidstr: function!(libcfs_nidstr_r),
            lnd2str: function!(libcfs_lnd2str_r),
            ni_init: function!(LNetNIInit),
            ni_fini: function!(LNetNIFini),
            ctl: function!(LNetCtl),
            acceptor_port: function!(lnet_acceptor_port),
            acceptor_port_bulk: called::lnet_acceptor_port_bulk::find(module),
            lnd_timeout: function!(lnet_get_lnd_timeout),
        })
    }

    #[inline]
    pub(super) fn the_lnet(&self) -> &Shared<lnet, Unlocked> {
        // SAFETY: `self.module` holds `lnet`'s kobject, which keeps its globals in memory.
        // `the_lnet` is the address of one of them, and so is not 0.
        unsafe { Shared::at(self.the_lnet).unwrap_unchecked() }
    }

    /// `address` is one of the fields of `self` that have the address of a module parameter.
    fn parameter(&self, address: usize) -> u32 {
        // SAFETY: `self.module` keeps `lnet`'s globals in memory, and `find` checked that this one
        // has the size of a `u32`.
        let parameter = unsafe { Shared::<u32, Unlocked>::at(address) };
        read!(parameter).unwrap_or(0)
    }

    /// The health below which a peer NI counts as down.
    pub(super) fn least_alive_health(&self) -> u32 {
        let percentage = self
            .router_sensitivity_percentage
            .map_or(0, |address| self.parameter(address));
        layout::LNET_MAX_HEALTH_VALUE.saturating_mul(percentage) / 100
    }

    pub(super) fn avoids_asym_router_failure(&self) -> bool {
        self.parameter(self.avoid_asym_router_failure) != 0
    }

    pub(super) fn is_discovery_disabled(&self) -> bool {
        self.parameter(self.discovery_disabled) != 0
    }

    /// In seconds.
    pub(super) fn transaction_timeout(&self) -> u32 {
        self.parameter(self.transaction_timeout)
    }

    pub(super) fn retry_count(&self) -> u32 {
        self.parameter(self.retry_count)
    }

    pub(super) fn is_acceptor_port(&self, port: u16) -> bool {
        let ports = [Some(self.acceptor_port), self.acceptor_port_bulk];
        // SAFETY: `self.module` keeps `lnet`'s code in memory, and each of the two functions only
        // reads a module parameter.
        let is_it = |get: unsafe extern "C" fn() -> c_int| unsafe { get() } == port.into();
        ports.into_iter().flatten().any(is_it)
    }

    pub(super) fn lnd_timeout(&self) -> i32 {
        // SAFETY: `self.module` keeps `lnet`'s code in memory, and `lnet_get_lnd_timeout()` only
        // reads a global.
        unsafe { (self.lnd_timeout)() }
    }
}

/// `lnet`'s code and globals stay in memory while the result is held, but its exit function may
/// have run.
#[inline]
pub(super) fn symbols() -> Result<RcuRef<'static, Symbols>> {
    SYMBOLS.get().ok_or(ENODEV)
}

pub(crate) fn is_attached() -> bool {
    SYMBOLS.is_present()
}

/// `ln_state`, which is read without a lock, as there is none to take while LNet stops.
pub(crate) fn state_name() -> Option<&'static str> {
    let symbols = symbols().ok()?;
    let lnet = symbols.the_lnet();
    Some(match read!(lnet.ln_state) as u32 {
        layout::LNET_STATE_SHUTDOWN => "shutdown",
        layout::LNET_STATE_RUNNING => "running",
        _ => "stopping",
    })
}

pub(crate) fn refcount() -> Option<i32> {
    let symbols = symbols().ok()?;
    let lnet = symbols.the_lnet();
    Some(read!(lnet.ln_refcount))
}
