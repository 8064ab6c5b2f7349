// SPDX-License-Identifier: GPL-2.0

//! The directories, kept in step with Lustre. Each holds a key, and never a pointer.

#![forbid(unsafe_code)]

mod collections;
mod files;
mod lnd;
mod lnd_peers;
mod local;
mod mirror;
mod pass;
mod peers;
mod quota;
mod scan;
mod worker;

pub(crate) use worker::Worker;

use crate::{
    attach::Attachments,
    changes::Table,
    lustre::{self, counters::COUNTERS, lnd::LNDS},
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
use lnd::{LndTree, LndTrees};
use local::LocalTree;
use pass::Pass;
use peers::PeerTree;
use scan::Scan;

/// The checks, or steps of a scan, after which the worker unlocks the directories.
const AT_ONCE: usize = 32;

/// What a comparison of the nets and NIs found.
struct LocalOutcome {
    /// Whether it should be repeated soon.
    is_changing: bool,
    /// Whether there are peers of which no kprobe will tell.
    needs_scan: bool,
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
    lnds: LndTrees,
    local: LocalTree,
    collections: CollectionTree,
    counters: Option<Group<()>>,
    /// The scan that is under way.
    scan: Option<Scan>,
    scans_begun: u32,
    /// Of the last scan that ended.
    scan_cost: u64,
    /// Directories that could not be made since the last scan began.
    missing: u64,
    /// Whether a table of peers could not be read since then.
    met_unreadable: bool,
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
            scan: None,
            scans_begun: 0,
            scan_cost: 0,
            missing: 0,
            met_unreadable: false,
        };
        let tree = pin_init!(Self { branches <- new_mutex!(branches), root, counter_files, attachments, state });
        Arc::pin_init(tree, GFP_KERNEL)
    }

    /// The file holds the tree, so the tree cannot hold the file.
    pub(crate) fn add_refresh(tree: &Arc<Self>) -> Result<Group<()>> {
        let held = tree.clone();
        let refresh = move || held.sync();
        tree.root.add(
            &FileList::new()
                .action(c"refresh", true, refresh)?
                .finish()?,
        )
    }

    /// Makes all directories match Lustre, but for a table of peers that cannot be read. Gives
    /// `ENOMEM` if some could not be made.
    pub(crate) fn sync(&self) -> Result {
        self.update(|branches, pass| {
            self.begin(branches, pass);
            while self.advance(branches, pass) {}
            (pass.missing == 0).then_some(()).ok_or(ENOMEM)
        })
    }

    /// Leaves nothing of ours under an LND, whose unloading would wait for that.
    pub(crate) fn remove_lnd(&self, lnd: usize) {
        self.update(|branches, pass| {
            if let Some(tree) = branches.lnds.get_mut(lnd).and_then(Option::take) {
                tree.unlink(&mut branches.peers, pass);
                drop(tree);
                pass.count_change();
            }
        });
    }

    /// Compares all but the peers, which is cheap at any size.
    fn sync_local(&self) -> LocalOutcome {
        self.update(|branches, pass| {
            let has_new_lnd = self.compare_local(branches, pass);
            let is_waiting = branches.met_unreadable;
            LocalOutcome {
                is_changing: pass.changes > 0 || is_waiting,
                needs_scan: has_new_lnd || is_waiting && !is_any_table_unreadable(),
            }
        })
    }

    /// Checks some of the NIDs that kprobes have named.
    fn check_due_nids(&self) {
        let mut due = core::iter::from_fn(|| self.state.changes.take_due())
            .take(AT_ONCE)
            .peekable();
        if due.peek().is_none() {
            return;
        }
        self.update(|Branches { peers, lnds, .. }, pass| {
            for (table, nid) in due {
                let checked = match table {
                    Table::Lnet => peers.check(nid, lnds, pass),
                    Table::Lnd(lnd) => match lnds.get_mut(usize::from(lnd)) {
                        Some(Some(tree)) => tree.check(nid, peers, pass),
                        _ => Ok(()),
                    },
                };
                pass.note(checked);
                pass.pause();
            }
            for tree in lnds.iter_mut().flatten() {
                let followed = tree.follow_totals(pass);
                pass.note(followed);
            }
        });
    }

    fn begin_scan(&self) {
        self.update(|branches, pass| self.begin(branches, pass));
    }

    /// Takes some steps. Once the scan has ended, returns the nanoseconds that another would take.
    fn continue_scan(&self) -> Option<u64> {
        self.update(|branches, pass| {
            let goes_on = (0..AT_ONCE).all(|_| self.advance(branches, pass));
            (!goes_on).then_some(branches.scan_cost)
        })
    }

    /// Runs `work` with the directories locked, and publishes what it did.
    fn update<R>(&self, work: impl FnOnce(&mut Branches, &mut Pass<'_>) -> R) -> R {
        let mut branches = self.branches.lock();
        let mut pass = Pass::new(&self.state, branches.scans_begun);
        let was_scanning = branches.scan.is_some();
        let scans_begun = branches.scans_begun;
        let result = work(&mut branches, &mut pass);

        let (status, changes) = (&self.state.status, &self.state.changes);
        status
            .peers_omitted
            .store(branches.peers.omitted(), Relaxed);
        for (omitted, tree) in status.lnd_peers_omitted.iter().zip(&branches.lnds) {
            omitted.store(tree.as_ref().map_or(0, LndTree::omitted), Relaxed);
        }
        if pass.met_unreadable && !core::mem::replace(&mut branches.met_unreadable, true) {
            changes.post_local();
        }

        branches.missing = branches.missing.saturating_add(pass.missing);
        let before = status.incomplete.load(Relaxed);
        // Only a whole scan can show that nothing is missing any more.
        let has_ended =
            branches.scan.is_none() && (was_scanning || branches.scans_begun != scans_begun);
        let at_least = if has_ended { 0 } else { before };
        status
            .incomplete
            .store(branches.missing.max(at_least), Relaxed);
        if pass.missing > 0 {
            changes.post_retry();
            if before == 0 {
                pr_warn!("out of memory: some directories are missing, and will be tried again\n");
            }
        }

        if pass.changes > 0 {
            status.generation.fetch_add(1, Relaxed);
            self.root.notify(c"generation");
        }
        result
    }

    /// Begins a scan, in place of any that is under way.
    fn begin(&self, branches: &mut Branches, pass: &mut Pass<'_>) {
        branches.scans_begun = branches.scans_begun.wrapping_add(1);
        pass.scan = branches.scans_begun;
        (branches.missing, branches.met_unreadable) = (0, false);
        let mut scan = Scan::new();
        scan.count_cost(pass, |pass| self.compare_local(branches, pass));
        branches.scan = Some(scan);
    }

    /// Takes one step of the scan, and says whether there is another.
    fn advance(&self, branches: &mut Branches, pass: &mut Pass<'_>) -> bool {
        let Some(scan) = &mut branches.scan else {
            return false;
        };
        if !scan.advance(&mut branches.lnds, &mut branches.peers, pass) {
            branches.scan_cost = scan.cost;
            branches.scan = None;
        }
        branches.scan.is_some()
    }

    /// Says whether it made an LND's tree.
    fn compare_local(&self, branches: &mut Branches, pass: &mut Pass<'_>) -> bool {
        self.sync_counters(&mut branches.counters, pass);
        let local = branches.local.sync(&self.root, pass);
        pass.note(local);
        let collections = branches.collections.sync(&self.root, pass);
        pass.note(collections);
        let mut has_new_lnd = false;
        for (lnd, slot) in branches.lnds.iter_mut().enumerate() {
            if let Some(tree) = slot {
                let followed = tree.follow_totals(pass);
                pass.note(followed);
            } else if let Some(home) = self.attachments.lnd_directory(lnd) {
                *slot = pass.note(LndTree::new(lnd, &home, &self.state));
                if slot.is_some() {
                    has_new_lnd = true;
                    pass.count_change();
                }
            }
        }
        has_new_lnd
    }

    fn sync_counters(&self, counters: &mut Option<Group<()>>, pass: &mut Pass<'_>) {
        if counters.is_some() == lustre::is_running() {
            return;
        }
        if counters.take().is_none() {
            *counters = pass.note(self.root.add(&self.counter_files));
        }
        pass.count_change();
    }

    fn announce_events(&self) {
        self.root.notify(c"event_count");
    }
}

fn is_any_table_unreadable() -> bool {
    lustre::is_stopping() || LNDS.iter().any(|lnd| lnd.is_unreadable())
}
