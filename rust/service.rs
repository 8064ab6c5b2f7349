// SPDX-License-Identifier: GPL-2.0

//! Starts the parts when `lnet` is loaded, and stops them in the opposite order when it goes.

#![forbid(unsafe_code)]

use crate::{
    attach::Attachments,
    device::Reader,
    lustre::{
        self,
        lnd::{LNDS, LND_COUNT},
    },
    os::{self, CharDevice, Module, ModuleWatch, Thread, Watcher},
    state::State,
    sysfs::{Group, Releases},
    tree::{Tree, Worker},
};
use core::ffi::CStr;
use kernel::{
    new_mutex,
    prelude::*,
    sync::{Arc, Mutex},
};

const LNET: &CStr = c"lnet";

/// The loaded module.
pub(crate) struct Service {
    _watch: ModuleWatch,
    _releases: Releases,
}

impl kernel::Module for Service {
    fn init(_module: &'static ThisModule) -> Result<Self> {
        if !lustre::is_layout_whole() {
            pr_err!("the table of offsets is from another version of this module; build afresh\n");
            return Err(ENOEXEC);
        }
        if !os::is_own_kernel() {
            pr_err!("this module was built for another kernel; build it again for this one\n");
            return Err(ENOEXEC);
        }
        let releases = Releases::default();
        let state = Arc::pin_init(State::new(), GFP_KERNEL)?;
        let watcher = pin_init!(LustreWatcher { running <- new_mutex!(None::<Running>), state });
        let watcher = Arc::pin_init(watcher, GFP_KERNEL)?;
        // The notifier does not report modules that are already loaded, so register it first and
        // then look for `lnet`.
        let watch = ModuleWatch::new(watcher.clone())?;
        watcher.start()?;
        Ok(Self {
            _watch: watch,
            _releases: releases,
        })
    }
}

/// What exists only while `lnet` is loaded. The fields are dropped from first to last.
struct Running {
    _device: CharDevice<Reader>,
    _worker: Thread,
    _refresh: Group<()>,
    tree: Arc<Tree>,
    attachments: Arc<Attachments>,
}

impl Running {
    fn new(state: &Arc<State>, lnet: Module) -> Result<Self> {
        let attachments = Attachments::new(state.clone(), lnet)?;
        let tree = Tree::new(state.clone(), attachments.clone())?;
        (0..LND_COUNT).for_each(|lnd| attachments.attach(lnd));
        // Missing directories do not fail the load: the worker tries again.
        let _ = tree.sync();
        lustre::timeouts::look();

        let refresh = Tree::add_refresh(&tree)?;
        let mut worker = Worker::new(state.clone(), attachments.clone(), tree.clone());
        let worker = Thread::spawn(move || worker.step())?;
        let mode = if os::root_only() { 0o600 } else { 0o644 };
        Ok(Self {
            _device: CharDevice::register(c"lnet_sysfs", mode, state.clone())?,
            _worker: worker,
            _refresh: refresh,
            tree,
            attachments,
        })
    }
}

/// Attaches to `lnet` and its LNDs as they load, and detaches as they unload.
#[pin_data]
struct LustreWatcher {
    #[pin]
    running: Mutex<Option<Running>>,
    /// It outlasts each `lnet`, so that connection ids and event numbers are never reused.
    state: Arc<State>,
}

impl LustreWatcher {
    /// Does nothing if `lnet` is not loaded, or is attached already.
    fn start(&self) -> Result {
        let mut running = self.running.lock();
        if let (None, Some(lnet)) = (&*running, Module::find(LNET)) {
            *running = Some(Running::new(&self.state, lnet)?);
        }
        Ok(())
    }

    fn with_lnd(&self, name: &CStr, act: impl FnOnce(&Running, usize)) {
        let Some(lnd) = LNDS.iter().position(|lnd| (lnd.about().module)() == name) else {
            return;
        };
        if let Some(running) = &*self.running.lock() {
            act(running, lnd);
        }
    }
}

impl Watcher for LustreWatcher {
    fn loaded(&self, name: &CStr) {
        if name != LNET {
            // LNet may be waiting for this load with `ln_api_mutex` held, so the worker makes the
            // directories.
            self.with_lnd(name, |running, lnd| running.attachments.attach(lnd));
        } else if let Err(error) = self.start() {
            pr_err!(
                "not attached to lnet (error {}); load this module again once that is mended\n",
                error.to_errno()
            );
        }
    }

    fn unloading(&self, name: &CStr) {
        if name == LNET {
            *self.running.lock() = None;
        }
        self.with_lnd(name, |running, lnd| {
            running.attachments.detach(lnd);
            running.tree.remove_lnd(lnd);
        });
    }
}
