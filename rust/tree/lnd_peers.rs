// SPDX-License-Identifier: GPL-2.0

//! An LND's directory `peers` or `failed_peers`, with a [`Mirror`] for each peer NID.

use super::{
    mirror::{Entry, Mirror, Wanted},
    pass::Pass,
    quota::Quota,
};
use crate::{
    lustre::lnd::{ConnKey, Found},
    ordered::{find_after, Searched},
    os::Kobject,
    plain::{
        name::Name,
        nid::{Nid, Pair},
    },
    sysfs::{Dir, Files},
};
use core::ffi::CStr;
use kernel::{prelude::*, rbtree::RBTree, sync::Arc};

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(super) struct Node {
    pub(super) peer: Nid,
    /// Something of one local NID, rather than the peer NID's own directory.
    below: Option<(Nid, Part)>,
}

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Part {
    Pair,
    Conns,
    Conn(u64, ConnKey),
}

impl Node {
    pub(super) fn of_peer(peer: Nid) -> Self {
        Self { peer, below: None }
    }

    pub(super) fn of(pair: Pair, part: Part) -> Self {
        Self {
            peer: pair.peer,
            below: Some((pair.local, part)),
        }
    }

    pub(super) fn object(&self) -> Result<Found> {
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

struct Peer {
    /// Empty unless it is admitted.
    mirror: Mirror<Node>,
    is_admitted: bool,
    /// The number of the last scan that saw it, and how many nodes below it that scan saw.
    seen: (u32, u32),
}

pub(super) struct LndPeers {
    peers: RBTree<Nid, Peer>,
    pub(super) quota: Quota,
    dir: Dir<()>,
    pair_files: Arc<Files<Node>>,
    conn_files: Arc<Files<Node>>,
}

impl LndPeers {
    pub(super) fn new(
        parent: &Kobject,
        name: &CStr,
        pair_files: Arc<Files<Node>>,
        conn_files: Arc<Files<Node>>,
    ) -> Result<Self> {
        Ok(Self {
            peers: RBTree::new(),
            quota: Quota::new(),
            dir: Dir::new(parent, name, (), None)?,
            pair_files,
            conn_files,
        })
    }

    pub(super) fn nids(&self) -> impl Iterator<Item = &Nid> {
        self.peers.keys()
    }

    pub(super) fn peer_dir(&self, nid: &Nid) -> Option<&Kobject> {
        self.peers.get(nid)?.mirror.dir(&Node::of_peer(*nid)).ok()
    }

    /// Notes that a scan saw these nodes below a peer NID, and says whether they are right already.
    pub(super) fn note_seen(&mut self, nid: &Nid, nodes: &[Node], scan: u32) -> bool {
        let Some(peer) = self.peers.get_mut(nid) else {
            return false;
        };
        let before = if peer.seen.0 == scan { peer.seen.1 } else { 0 };
        peer.seen = (scan, before.saturating_add(nodes.len() as u32));
        match peer.is_admitted {
            true => nodes.iter().all(|node| peer.mirror.dir(node).is_ok()),
            false => self.quota.is_omitted(nid),
        }
    }

    /// Looks among the next few peer NIDs for one with a directory that the scan did not see.
    pub(super) fn find_unseen(
        &mut self,
        after: Option<Nid>,
        scan: u32,
    ) -> Option<Searched<Nid, ()>> {
        find_after(&mut self.peers, after, |peer| {
            let below = peer.mirror.len().saturating_sub(1) as u32;
            let is_seen = peer.seen.0 == scan && (!peer.is_admitted || peer.seen.1 == below);
            (!is_seen).then_some(())
        })
    }

    /// Makes the directories of a peer NID match `wanted`.
    pub(super) fn sync(&mut self, nid: Nid, wanted: &Wanted<Node>, pass: &mut Pass<'_>) -> Result {
        if wanted.is_empty() {
            if let Some(mut peer) = self.peers.remove(&nid) {
                self.quota.forget(&nid, peer.is_admitted);
                peer.mirror.retain(pass, |_| false);
            }
            return Ok(());
        }
        if self.peers.get(&nid).is_none() {
            let peer = Peer {
                mirror: Mirror::new(),
                is_admitted: false,
                seen: (0, 0),
            };
            self.peers.try_create_and_insert(nid, peer, GFP_KERNEL)?;
        }
        let peer = self.peers.get_mut(&nid).ok_or(EINVAL)?;
        peer.is_admitted = peer.is_admitted || self.quota.admit(nid)?;
        if !peer.is_admitted {
            return Ok(());
        }
        peer.mirror.sync(wanted, pass, |&node, made| {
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
                Some((local, Part::Conn(id, _))) => (
                    within(local, Part::Conns)?,
                    Name::of(id),
                    Some(&self.conn_files),
                ),
            };
            Dir::new(parent, name.as_c_str(), node, files).map(Entry::Dir)
        })
    }
}
