// SPDX-License-Identifier: GPL-2.0

//! Puts the parts together, and takes them apart in the opposite order.

use crate::{
    attach::Attachments,
    device::Reader,
    lustre::lnd::{LNDS, LND_COUNT},
    os::{self, CharDevice, ModuleWatch, Thread, Watcher},
    state::State,
    sysfs::{Group, Releases},
    tree::{Scope, Tree, Worker},
};
use core::ffi::CStr;
use kernel::{prelude::*, sync::Arc};

/// The loaded module. Its parts stop from first to last.
pub(crate) struct Service {
    _device: CharDevice<Reader>,
    _worker: Thread,
    _refresh: Group<()>,
    _watch: ModuleWatch,
    _tree: Arc<Tree>,
    _releases: Releases,
}

impl kernel::Module for Service {
    fn init(_module: &'static ThisModule) -> Result<Self> {
        let releases = Releases::default();
        let state = Arc::pin_init(State::new(), GFP_KERNEL)?;
        let attachments = Attachments::new(state.clone())?;
        let tree = Tree::new(state.clone(), attachments.clone())?;

        let follower = Follower {
            attachments: attachments.clone(),
            tree: tree.clone(),
        };
        let watch = ModuleWatch::new(Arc::new(follower, GFP_KERNEL)?)?;
        for lnd in 0..LND_COUNT {
            // SAFETY: `watch` detaches it.
            unsafe { attachments.attach(lnd) };
        }
        // A short tree is no reason to refuse: the worker tries again.
        let _ = tree.sync(Scope::Everything);

        let refresh = Tree::add_refresh(&tree)?;
        let mut worker = Worker::new(state.clone(), attachments, tree.clone());
        let worker = Thread::spawn(move || worker.step())?;
        let mode = if os::root_only() { 0o600 } else { 0o644 };
        // SAFETY: Nothing can fail after this, so only unloading drops it.
        let device = unsafe { CharDevice::register(c"lnet_sysfs", mode, state) }?;

        Ok(Self {
            _device: device,
            _worker: worker,
            _refresh: refresh,
            _watch: watch,
            _tree: tree,
            _releases: releases,
        })
    }
}

/// Follows the LNDs as they load and unload.
struct Follower {
    attachments: Arc<Attachments>,
    tree: Arc<Tree>,
}

fn lnd_named(name: &CStr) -> Option<usize> {
    LNDS.iter().position(|lnd| lnd.about().module == name)
}

impl Watcher for Follower {
    /// LNet may be waiting for this with its mutex held, so directories are left to the worker.
    fn loaded(&self, name: &CStr) {
        if let Some(lnd) = lnd_named(name) {
            // SAFETY: `unloading` detaches it.
            unsafe { self.attachments.attach(lnd) };
        }
    }

    fn unloading(&self, name: &CStr) {
        if let Some(lnd) = lnd_named(name) {
            self.attachments.detach(lnd);
            self.tree.remove_lnd(lnd);
        }
    }
}
