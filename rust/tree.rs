// SPDX-License-Identifier: GPL-2.0

//! The directories, kept in step with Lustre. Each holds a key, and never a pointer.

#![forbid(unsafe_code)]

mod collections;
mod files;
mod lnd;
mod local;
mod mirror;
mod peers;
mod worker;

pub(crate) use worker::Worker;

use crate::{
    attach::Attachments,
    lustre::{self, counters::COUNTERS, lnd::LND_COUNT},
    state::{State, NODE},
    sysfs::{Dir, FileList, Files, Group},
};
use collections::CollectionTree;
use core::sync::atomic::Ordering::Relaxed;
use files::WithTable;
use kernel::{
    new_mutex,
    prelude::*,
    sync::{Arc, Mutex},
};
use lnd::LndTree;
use local::LocalTree;
use mirror::Pass;
use peers::PeerTree;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    /// All but the peers, and so cheap at any size.
    Local,
    Everything,
}

#[pin_data]
pub(crate) struct Tree {
    #[pin]
    branches: Mutex<Branches>,
    root: Dir<()>,
    counter_files: Arc<Files<()>>,
    attachments: Arc<Attachments>,
    state: Arc<State>,
}

/// In the order in which they must go: links before their targets.
struct Branches {
    peers: PeerTree,
    lnds: [Option<LndTree>; LND_COUNT],
    local: LocalTree,
    collections: CollectionTree,
    counters: Option<Group<()>>,
}

impl Tree {
    pub(crate) fn new(state: Arc<State>, attachments: Arc<Attachments>) -> Result<Arc<Self>> {
        let (reader, resetter) = (state.clone(), state.clone());
        let root_files = FileList::new()
            .table(NODE.fields, move |(), sink| {
                (NODE.emit)(&reader, sink).ok_or(ENODEV)
            })?
            .action(c"reset", false, move || resetter.reset_lnet())?
            .finish()?;
        let counter_files = FileList::new()
            .table(COUNTERS.fields, |(), sink| {
                (COUNTERS.emit)(&(), sink).ok_or(ENODEV)
            })?
            .finish()?;
        let root = Dir::new(
            attachments.lnet_directory(),
            c"statistics",
            (),
            Some(&root_files),
        )?;
        let branches = Branches {
            peers: PeerTree::new(&root)?,
            lnds: Default::default(),
            local: LocalTree::new()?,
            collections: CollectionTree::new()?,
            counters: None,
        };
        let tree = pin_init!(Self { branches <- new_mutex!(branches), root, counter_files, attachments, state });
        Arc::pin_init(tree, GFP_KERNEL)
    }

    /// The file holds the tree, so the tree cannot hold the file.
    pub(crate) fn add_refresh(tree: &Arc<Self>) -> Result<Group<()>> {
        let held = tree.clone();
        let refresh = move || {
            let result = held.sync(Scope::Everything);
            if result.is_err() {
                held.state.wakeup.signal();
            }
            result.map(drop)
        };
        tree.root.add(
            &FileList::new()
                .action(c"refresh", true, refresh)?
                .finish()?,
        )
    }

    /// Makes the directories match Lustre, and says whether any changed.
    ///
    /// Gives `ENOMEM` if some could not be made.
    pub(crate) fn sync(&self, scope: Scope) -> Result<bool> {
        let mut branches = self.branches.lock();
        let mut pass = Pass::new(&self.state);

        self.sync_counters(&mut branches.counters, &mut pass);
        let local = branches.local.sync(&self.root, &mut pass);
        pass.note(local);
        let collections = branches.collections.sync(&self.root, &mut pass);
        pass.note(collections);
        if scope == Scope::Everything {
            let Branches { peers, lnds, .. } = &mut *branches;
            for (lnd, slot) in lnds.iter_mut().enumerate() {
                let result = self.sync_lnd(lnd, slot, peers, &mut pass);
                pass.note(result);
            }
            let result = peers.sync(lnds, &mut pass);
            pass.note(result);
        }
        if scope == Scope::Everything || pass.missing > 0 {
            let before = self.state.status.incomplete.swap(pass.missing, Relaxed);
            if before == 0 && pass.missing > 0 {
                pr_warn!("out of memory: some directories are missing, and will be tried again\n");
            }
        }
        self.announce(&pass);
        if pass.missing > 0 {
            Err(ENOMEM)
        } else {
            Ok(pass.changed)
        }
    }

    /// Leaves nothing of ours under an LND, whose unloading would wait for that.
    pub(crate) fn remove_lnd(&self, lnd: usize) {
        let mut branches = self.branches.lock();
        let mut pass = Pass::new(&self.state);
        branches.peers.unlink(lnd, |_| false, &mut pass);
        pass.changed |= branches.lnds.get_mut(lnd).and_then(Option::take).is_some();
        self.announce(&pass);
    }

    fn sync_counters(&self, counters: &mut Option<Group<()>>, pass: &mut Pass<'_>) {
        if counters.is_some() == lustre::is_running() {
            return;
        }
        if counters.take().is_none() {
            *counters = pass.note(self.root.add(&self.counter_files));
        }
        pass.changed = true;
    }

    fn sync_lnd(
        &self,
        lnd: usize,
        slot: &mut Option<LndTree>,
        peers: &mut PeerTree,
        pass: &mut Pass<'_>,
    ) -> Result {
        if let (None, Some(home)) = (&slot, self.attachments.lnd_directory(lnd)) {
            *slot = Some(LndTree::new(lnd, &home, &self.state)?);
            pass.changed = true;
        }
        let Some(tree) = slot else { return Ok(()) };
        tree.sync(|stays, pass| peers.unlink(lnd, stays, pass), pass)
    }

    fn announce(&self, pass: &Pass<'_>) {
        if pass.changed {
            self.state.status.generation.fetch_add(1, Relaxed);
            self.root.notify(c"generation");
        }
    }

    fn announce_events(&self) {
        self.root.notify(c"event_count");
    }
}
