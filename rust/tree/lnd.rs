// SPDX-License-Identifier: GPL-2.0

//! `/sys/module/<lnd>/statistics`.

use super::{
    files::WithTable,
    mirror::{Entry, Mirror, Pass, Wanted},
};
use crate::{
    lustre::{
        lnd::{self, ConnKey, Found, LNDS},
        Batch,
    },
    os::{self, Kobject},
    plain::{
        chain::Position,
        name::Name,
        nid::{Filter, Nid, Pair},
        sink::Sink,
    },
    state::{State, LND},
    sysfs::{Dir, FileList, Files},
    tracker::{self, TOTALS},
};
use core::sync::atomic::Ordering::Relaxed;
use kernel::{prelude::*, sync::Arc};

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
struct Node {
    peer: Nid,
    /// Something of one local NID, rather than the peer NID's own directory.
    below: Option<(Nid, Part)>,
}

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Part {
    Pair,
    Conns,
    Conn(u64, ConnKey),
}

impl Node {
    fn of_peer(peer: Nid) -> Self {
        Self { peer, below: None }
    }

    fn of(pair: Pair, part: Part) -> Self {
        Self {
            peer: pair.peer,
            below: Some((pair.local, part)),
        }
    }

    fn object(&self) -> Result<Found> {
        let (local, part) = self.below.ok_or(ENODEV)?;
        let conn = if let Part::Conn(_, key) = part {
            Some(key)
        } else {
            None
        };
        Ok(Found {
            pair: Pair {
                peer: self.peer,
                local,
            },
            conn,
        })
    }
}

/// `peers` or `failed_peers`.
struct Subtree {
    mirror: Mirror<Node>,
    dir: Dir<()>,
    pair_files: Arc<Files<Node>>,
}

pub(super) struct LndTree {
    lnd: usize,
    live: Subtree,
    failed: Subtree,
    conn_files: Arc<Files<Node>>,
    _root: Dir<()>,
}

impl LndTree {
    pub(super) fn new(lnd: usize, module_dir: &Kobject, state: &Arc<State>) -> Result<Self> {
        let driver = *LNDS.get(lnd).ok_or(ENODEV)?;
        let [status, totals, resetter, of_live, of_failed] =
            core::array::from_fn(|_| state.clone());
        let root_files = FileList::new()
            .table(LND.fields, move |(), sink| status.read_lnd(lnd, sink))?
            .table(TOTALS.fields, move |(), sink| {
                totals.read_lnd_totals(lnd, sink)
            })?
            .action(c"reset", false, move || resetter.reset_lnd(lnd))?
            .finish()?;

        let read_object = move |node: &Node, sink: &mut Sink<'_>| driver.read(node.object()?, sink);
        let read_totals = move |state: &State, pair: Pair, sink: &mut Sink<'_>| {
            (TOTALS.emit)(state.tracker.lock().lnd(lnd)?.totals_of(&pair), sink).ok_or(ENODEV)
        };
        let live_files = FileList::new()
            .table(driver.fields().peer, read_object)?
            .table(TOTALS.fields, move |node, sink| {
                let pair = Some(node.object()?.pair).filter(|&pair| driver.has_peer(pair));
                read_totals(&of_live, pair.ok_or(ENODEV)?, sink)
            })?
            .finish()?;
        let failed_files = FileList::new()
            .table(TOTALS.fields, move |node: &Node, sink| {
                read_totals(&of_failed, node.object()?.pair, sink)
            })?
            .finish()?;
        let conn_files = FileList::new()
            .table(driver.fields().conn, read_object)?
            .finish()?;

        let root = Dir::new(module_dir, c"statistics", (), Some(&root_files))?;
        let subtree = |name, pair_files| -> Result<Subtree> {
            Ok(Subtree {
                mirror: Mirror::new(),
                dir: Dir::new(&root, name, (), None)?,
                pair_files,
            })
        };
        let (live, failed) = (
            subtree(c"peers", live_files)?,
            subtree(c"failed_peers", failed_files)?,
        );
        Ok(Self {
            lnd,
            live,
            failed,
            conn_files,
            _root: root,
        })
    }

    pub(super) fn peer_dir(&self, nid: &Nid) -> Option<&Kobject> {
        self.live.mirror.dir(&Node::of_peer(*nid)).ok()
    }

    /// Before directories go, `unlink` is told which peer NIDs stay, to remove the links to the rest.
    pub(super) fn sync(
        &mut self,
        unlink: impl FnOnce(&dyn Fn(&Nid) -> bool, &mut Pass<'_>),
        pass: &mut Pass<'_>,
    ) -> Result {
        let is_peer = |node: &Node| node.below.is_none();

        let mut live = self.live_nodes(pass)?;
        let omitted = self.live.mirror.limit_peers(&mut live, is_peer);
        if !self.live.mirror.matches(&live) {
            unlink(&|nid| live.contains(&Node::of_peer(*nid)), pass);
            self.live.sync(&live, &self.conn_files, pass)?;
        }
        drop(live);

        let mut failed = self.failed_nodes(pass)?;
        let omitted = omitted.saturating_add(self.failed.mirror.limit_peers(&mut failed, is_peer));
        pass.state
            .status
            .lnd_peers_omitted
            .get(self.lnd)
            .ok_or(ENODEV)?
            .store(omitted, Relaxed);
        self.failed.sync(&failed, &self.conn_files, pass)
    }

    fn live_nodes(&self, pass: &Pass<'_>) -> Result<Wanted<Node>> {
        let tracker = &pass.state.tracker;
        let everything = lnd::Wanted {
            filter: Filter::default(),
            peers: true,
            conns: true,
        };
        let began = os::now_ns();
        let nodes = Wanted::gather(|add| {
            let mut batch = Batch::of_keys();
            let mut visit =
                |Found { pair, conn }, entry: tracker::Entry<'_>, _: &[u8]| match (conn, entry) {
                    (Some(key), tracker::Entry::Conn(id)) => {
                        add(Node::of(pair, Part::Conn(id, key)))
                    }
                    _ => [
                        Node::of_peer(pair.peer),
                        Node::of(pair, Part::Pair),
                        Node::of(pair, Part::Conns),
                    ]
                    .into_iter()
                    .try_for_each(&mut *add),
                };
            let mut next = Some(Position::at(0));
            while let Some(from) = next {
                next = tracker.scan(self.lnd, from, everything, &mut batch, &mut visit)?;
                pass.pause();
            }
            Ok(())
        })?;
        tracker.lock().sweep(self.lnd, began);
        Ok(nodes)
    }

    fn failed_nodes(&self, pass: &Pass<'_>) -> Result<Wanted<Node>> {
        Wanted::gather(|add| {
            let mut next = Some(Pair::default());
            while let Some(first) = next {
                next =
                    pass.state
                        .tracker
                        .lock()
                        .lnd(self.lnd)?
                        .failed_from(first, |&pair, _| {
                            add(Node::of_peer(pair.peer))?;
                            add(Node::of(pair, Part::Pair))
                        })?;
                pass.pause();
            }
            Ok(())
        })
    }
}

impl Subtree {
    fn sync(
        &mut self,
        wanted: &Wanted<Node>,
        conn_files: &Arc<Files<Node>>,
        pass: &mut Pass<'_>,
    ) -> Result {
        self.mirror.sync(wanted, pass, |&node, made| {
            let within = |local, part| {
                made.dir(&Node {
                    below: Some((local, part)),
                    ..node
                })
            };
            let (parent, name, files) = match node.below {
                None => (&*self.dir, Name::of(node.peer), None),
                Some((local, Part::Pair)) => (
                    made.dir(&Node::of_peer(node.peer))?,
                    Name::of(local),
                    Some(&self.pair_files),
                ),
                Some((local, Part::Conns)) => (within(local, Part::Pair)?, Name::of("conns"), None),
                Some((local, Part::Conn(id, _))) => {
                    (within(local, Part::Conns)?, Name::of(id), Some(conn_files))
                }
            };
            Dir::new(parent, name.as_c_str(), node, files).map(Entry::Dir)
        })
    }
}
