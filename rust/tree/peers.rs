// SPDX-License-Identifier: GPL-2.0

//! `/sys/module/lnet/statistics/peers`.

use super::{
    files::WithTable,
    lnd::LndTree,
    mirror::{Entry, Mirror, Pass, Wanted},
};
use crate::{
    lustre::{
        lnd::{self, LND_COUNT},
        peer::{self, PeerNi, PEER, PEER_NI},
        Batch,
    },
    os::Kobject,
    plain::{
        chain::Position,
        name::Name,
        nid::{Filter, Nid},
    },
    sysfs::{Dir, FileList, Files},
};
use core::sync::atomic::Ordering::Relaxed;
use kernel::{prelude::*, sync::Arc};

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
struct Node {
    primary: Nid,
    /// A peer NI, rather than the peer.
    nid: Option<Nid>,
    /// Its link into this LND's tree, rather than the peer NI.
    link: Option<u8>,
}

pub(super) struct PeerTree {
    mirror: Mirror<Node>,
    dir: Dir<()>,
    peer_files: Arc<Files<Node>>,
    ni_files: Arc<Files<Node>>,
}

impl PeerTree {
    pub(super) fn new(root: &Kobject) -> Result<Self> {
        let peer_files = FileList::new()
            .table(PEER.fields, |node: &Node, sink| {
                peer::read_peer(&node.primary, sink)
            })?
            .finish()?;
        let ni_files = FileList::new()
            .table(PEER_NI.fields, |node: &Node, sink| {
                peer::read_peer_ni(&node.nid.ok_or(ENODEV)?, sink)
            })?
            .finish()?;
        Ok(Self {
            mirror: Mirror::new(),
            dir: Dir::new(root, c"peers", (), None)?,
            peer_files,
            ni_files,
        })
    }

    /// Removes the links into an LND's tree whose targets are about to go.
    pub(super) fn unlink(&mut self, lnd: usize, stays: impl Fn(&Nid) -> bool, pass: &mut Pass<'_>) {
        self.mirror
            .retain(pass, |node| match (node.nid, node.link) {
                (Some(nid), Some(link)) if usize::from(link) == lnd => stays(&nid),
                _ => true,
            });
    }

    pub(super) fn sync(
        &mut self,
        lnds: &[Option<LndTree>; LND_COUNT],
        pass: &mut Pass<'_>,
    ) -> Result {
        let target = |lnd: usize, nid: &Nid| lnds.get(lnd)?.as_ref()?.peer_dir(nid);
        let mut wanted = Wanted::gather(|add| {
            let mut batch = Batch::of_keys();
            let mut next = Some(Position::at(0));
            while let Some(from) = next {
                next = peer::scan(from, Filter::default(), &mut batch)?;
                for PeerNi { primary, nid } in batch.keys() {
                    add(Node {
                        primary,
                        nid: None,
                        link: None,
                    })?;
                    add(Node {
                        primary,
                        nid: Some(nid),
                        link: None,
                    })?;
                    if let Some(lnd) =
                        lnd::index_of_net(nid.net).filter(|&lnd| target(lnd, &nid).is_some())
                    {
                        add(Node {
                            primary,
                            nid: Some(nid),
                            link: Some(lnd as u8),
                        })?;
                    }
                }
                pass.pause();
            }
            Ok(())
        })?;
        let omitted = self
            .mirror
            .limit_peers(&mut wanted, |node| node.nid.is_none());
        pass.state.status.peers_omitted.store(omitted, Relaxed);

        self.mirror.sync(&wanted, pass, |&node, made| {
            let dir =
                |parent, nid, files| Dir::new(parent, Name::of(nid).as_c_str(), node, Some(files));
            Ok(match (node.nid, node.link) {
                (None, _) => Entry::Dir(dir(&self.dir, node.primary, &self.peer_files)?),
                (Some(nid), None) => Entry::Dir(dir(
                    made.dir(&Node { nid: None, ..node })?,
                    nid,
                    &self.ni_files,
                )?),
                (Some(nid), Some(lnd)) => {
                    let parent = made.dir(&Node { link: None, ..node })?;
                    let target = target(lnd.into(), &nid).ok_or(ENOENT)?;
                    Entry::link(node, parent, c"LND_peers", target)?
                }
            })
        })
    }
}
