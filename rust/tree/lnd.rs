// SPDX-License-Identifier: GPL-2.0

//! `/sys/module/<lnd>/statistics`.

use super::{
    files::WithTable,
    lnd_peers::{LndPeers, Node, Part},
    mirror::Wanted,
    pass::Pass,
    peers::{PeerTree, Targets},
};
use crate::{
    lustre::{
        lnd::{self, Found, History, LNDS, LND_COUNT},
        Batch,
    },
    os::Kobject,
    plain::{
        chain::Position,
        nid::{Filter, Nid, Pair},
        sink::Sink,
        table::Table,
    },
    state::{State, LND},
    sysfs::{Dir, FileList},
    tracker::{self, ConnPlace, TOTALS},
};
use kernel::{prelude::*, sync::Arc};

/// A slot for each LND, which is filled while that is attached.
pub(super) type LndTrees = [Option<LndTree>; LND_COUNT];

impl Targets for LndTrees {
    fn of(&self, nid: &Nid) -> Option<&Kobject> {
        self.iter()
            .flatten()
            .find_map(|tree| tree.live.peer_dir(nid))
    }
}

/// The steps of a scan, in their order.
#[derive(Clone, Copy)]
pub(super) enum Step {
    Failed(Option<Pair>),
    UnseenFailed(Option<Nid>),
    Live(Position),
    UnseenLive(Option<Nid>),
    UnseenConns(Option<ConnPlace>),
}

impl Step {
    pub(super) const FIRST: Self = Self::Failed(None);
}

pub(super) struct LndTree {
    lnd: usize,
    live: LndPeers,
    failed: LndPeers,
    /// The LND's `reset_count` and `totals_evicted`, when `failed` last caught up with them.
    totals_dropped: (u64, u64),
    /// A batch keeps its place in a hash chain, and checks come between the steps of a scan.
    for_scan: Batch<Found>,
    for_check: Batch<Found>,
    _root: Dir<()>,
}

impl LndTree {
    pub(super) fn new(lnd: usize, module_dir: &Kobject, state: &Arc<State>) -> Result<Self> {
        let driver = *LNDS.get(lnd).ok_or(ENODEV)?;
        let [status, totals, rejects, resetter, of_live, of_failed] =
            core::array::from_fn(|_| state.clone());
        let root_files = FileList::new()
            .table(LND.fields, move |(), sink| status.read_lnd(lnd, sink))?
            .table(TOTALS.fields, move |(), sink| {
                totals.read_lnd_totals(lnd, sink)
            })?
            .table(driver.about().rejects.fields, move |(), sink| {
                rejects.read_lnd_rejects(lnd, sink)
            })?
            .action(c"reset", false, move || resetter.reset_lnd(lnd))?
            .finish()?;

        let read_object = move |node: &Node, sink: &mut Sink<'_>| driver.read(node.object()?, sink);
        let read_totals = move |state: &State, pair: Pair, sink: &mut Sink<'_>| {
            (TOTALS.emit)(state.tracker.lock().lnd(lnd)?.totals_of(&pair), sink).ok_or(ENODEV)
        };
        let live_pair = move |node: &Node| {
            Some(node.object()?.pair)
                .filter(|&pair| driver.has_peer(pair))
                .ok_or(ENODEV)
        };
        let with_history =
            |files: FileList<Node>, table: &'static Table<History>, is_live: bool| {
                let state = state.clone();
                files.table(table.fields, move |node, sink| {
                    let pair = if is_live {
                        live_pair(node)?
                    } else {
                        node.object()?.pair
                    };
                    let mut tracked = state.tracker.lock();
                    (table.emit)(&tracked.lnd(lnd)?.totals_of(&pair).history, sink).ok_or(ENODEV)
                })
            };
        let live_files = FileList::new()
            .table(driver.fields().peer, read_object)?
            .table(TOTALS.fields, move |node, sink| {
                read_totals(&of_live, live_pair(node)?, sink)
            })?;
        let live_files = with_history(live_files, &driver.about().history, true)?;
        let live_files = with_history(live_files, &driver.about().rejects, true)?.finish()?;
        let failed_files = FileList::new().table(TOTALS.fields, move |node: &Node, sink| {
            read_totals(&of_failed, node.object()?.pair, sink)
        })?;
        let failed_files = with_history(failed_files, &driver.about().rejects, false)?.finish()?;
        let conn_files = FileList::new()
            .table(driver.fields().conn, read_object)?
            .finish()?;

        let root = Dir::new(module_dir, c"statistics", (), Some(&root_files))?;
        Ok(Self {
            lnd,
            live: LndPeers::new(&root, c"peers", live_files, conn_files.clone())?,
            failed: LndPeers::new(&root, c"failed_peers", failed_files, conn_files)?,
            totals_dropped: (0, 0),
            for_scan: Batch::of_keys(),
            for_check: Batch::of_keys(),
            _root: root,
        })
    }

    pub(super) fn omitted(&self) -> u64 {
        let [live, failed] = [&self.live, &self.failed].map(|peers| peers.quota.omitted_count());
        live.saturating_add(failed)
    }

    /// Removes every link to this tree.
    pub(super) fn unlink(&self, peers: &mut PeerTree, pass: &mut Pass<'_>) {
        self.live.nids().for_each(|nid| peers.link(nid, None, pass));
    }

    /// Makes the directories of a peer NID right, and the link to them.
    pub(super) fn check(&mut self, nid: Nid, peers: &mut PeerTree, pass: &mut Pass<'_>) -> Result {
        self.check_failed(nid, pass)?;
        self.check_live(nid, peers, pass)
    }

    /// Removes the failed peers whose totals were reset or evicted, of which no kprobe tells.
    pub(super) fn follow_totals(&mut self, pass: &mut Pass<'_>) -> Result {
        let dropped = {
            let mut tracked = pass.state.tracker.lock();
            let lnd_state = tracked.lnd(self.lnd)?;
            (lnd_state.reset_count, lnd_state.totals_evicted())
        };
        if dropped != self.totals_dropped {
            let mut nids = KVVec::new();
            self.failed
                .nids()
                .try_for_each(|nid| nids.push(*nid, GFP_KERNEL))?;
            nids.iter()
                .try_for_each(|&nid| self.check_failed(nid, pass))?;
            self.totals_dropped = dropped;
        }
        Ok(())
    }

    /// Takes one step of the scan that began at `began`, and returns the next.
    pub(super) fn scan(
        &mut self,
        step: Step,
        began: u64,
        peers: &mut PeerTree,
        pass: &mut Pass<'_>,
    ) -> Result<Option<Step>> {
        Ok(Some(match step {
            Step::Failed(first) => match self.scan_failed(first.unwrap_or_default(), pass)? {
                None => Step::UnseenFailed(None),
                next => Step::Failed(next),
            },
            Step::UnseenFailed(after) => match self.failed.find_unseen(after, pass.scan) {
                None => Step::Live(Position::at(0)),
                Some(searched) => {
                    searched
                        .found
                        .map_or(Ok(()), |()| self.check_failed(searched.last, pass))?;
                    Step::UnseenFailed(Some(searched.last))
                }
            },
            Step::Live(from) => {
                let next = self.scan_live(from, peers, pass)?;
                next.map_or(Step::UnseenLive(None), Step::Live)
            }
            Step::UnseenLive(after) => match self.live.find_unseen(after, pass.scan) {
                None => Step::UnseenConns(None),
                Some(searched) => {
                    searched
                        .found
                        .map_or(Ok(()), |()| self.check_live(searched.last, peers, pass))?;
                    Step::UnseenLive(Some(searched.last))
                }
            },
            Step::UnseenConns(after) => {
                let swept = pass.state.tracker.lock().sweep(self.lnd, after, began);
                if swept.is_in_doubt {
                    pass.state.changes.post_retry();
                }
                return Ok(swept.last.map(|last| Step::UnseenConns(Some(last))));
            }
        }))
    }

    fn check_live(&mut self, nid: Nid, peers: &mut PeerTree, pass: &mut Pass<'_>) -> Result {
        let mut next = Some(nid);
        while let Some(nid) = next {
            let wanted = Wanted::gather(|add| {
                let mut next = Some(Position::at(0));
                while let Some(from) = next {
                    next = visit_live(
                        self.lnd,
                        from,
                        Some(nid),
                        &mut self.for_check,
                        pass,
                        |_, nodes| {
                            add(Node::of_peer(nid))?;
                            nodes.iter().copied().try_for_each(&mut *add)
                        },
                    )?;
                }
                Ok(())
            })?;
            if wanted.is_empty() {
                peers.link(&nid, None, pass);
            }
            self.live.sync(nid, &wanted, pass)?;
            peers.link(&nid, self.live.peer_dir(&nid), pass);
            next = self.live.quota.next_to_admit();
        }
        Ok(())
    }

    fn check_failed(&mut self, nid: Nid, pass: &mut Pass<'_>) -> Result {
        let mut next = Some(nid);
        while let Some(nid) = next {
            let wanted = Wanted::gather(|add| {
                pass.state
                    .tracker
                    .lock()
                    .lnd(self.lnd)?
                    .failed_with(nid, |pair| {
                        add(Node::of_peer(nid))?;
                        add(Node::of(pair, Part::Pair))
                    })
            })?;
            self.failed.sync(nid, &wanted, pass)?;
            next = self.failed.quota.next_to_admit();
            pass.pause();
        }
        Ok(())
    }

    fn scan_live(
        &mut self,
        from: Position,
        peers: &mut PeerTree,
        pass: &mut Pass<'_>,
    ) -> Result<Option<Position>> {
        let mut wrong = KVec::new();
        let next = visit_live(
            self.lnd,
            from,
            None,
            &mut self.for_scan,
            pass,
            |nid, nodes| {
                if !self.live.note_seen(&nid, nodes, pass.scan) && wrong.last() != Some(&nid) {
                    wrong.push(nid, GFP_KERNEL)?;
                }
                Ok(())
            },
        )?;
        wrong
            .iter()
            .try_for_each(|&nid| self.check_live(nid, peers, pass))?;
        Ok(next)
    }

    fn scan_failed(&mut self, first: Pair, pass: &mut Pass<'_>) -> Result<Option<Pair>> {
        let mut wrong = KVec::new();
        let mut tracked = pass.state.tracker.lock();
        let next = tracked.lnd(self.lnd)?.failed_from(first, |&pair, _| {
            if !self
                .failed
                .note_seen(&pair.peer, &[Node::of(pair, Part::Pair)], pass.scan)
            {
                wrong.push(pair.peer, GFP_KERNEL)?;
            }
            Ok(())
        })?;
        drop(tracked);
        wrong
            .iter()
            .try_for_each(|&nid| self.check_failed(nid, pass))?;
        Ok(next)
    }
}

/// Gives `visit` the peer NID and the nodes of each of the few objects at `from`, with the tracker
/// locked. Returns where to go on.
fn visit_live(
    lnd: usize,
    from: Position,
    nid: Option<Nid>,
    batch: &mut Batch<Found>,
    pass: &Pass<'_>,
    mut visit: impl FnMut(Nid, &[Node]) -> Result,
) -> Result<Option<Position>> {
    let wanted = lnd::Wanted {
        filter: Filter { nid, net: None },
        peers: true,
        conns: true,
    };
    let tracker = &pass.state.tracker;
    tracker.scan(
        lnd,
        from,
        wanted,
        batch,
        |Found { pair, conn }, entry, _| match (conn, entry) {
            (Some(key), tracker::Entry::Conn(id)) => {
                visit(pair.peer, &[Node::of(pair, Part::Conn(id, key))])
            }
            _ => visit(
                pair.peer,
                &[Part::Pair, Part::Conns].map(|part| Node::of(pair, part)),
            ),
        },
    )
}
