// SPDX-License-Identifier: GPL-2.0

//! `/sys/module/lnet/statistics/peers`, kept right one peer NID at a time.

use super::{files::WithTable, pass::Pass, quota::Quota};
use crate::{
    lustre::{
        peer::{self, PeerNi, PEER, PEER_NI},
        Batch,
    },
    ordered::{find_after, Searched},
    os::{self, Kobject},
    plain::{
        chain::Position,
        name::Name,
        nid::{Filter, Nid},
    },
    sysfs::{Dir, FileList, Files, Link},
};
use kernel::{prelude::*, rbtree::RBTree, sync::Arc};

/// Finds a peer NID's directory in its LND's tree.
pub(super) trait Targets {
    fn of(&self, nid: &Nid) -> Option<&Kobject>;
}

/// A peer that LNet has. It has no directories beyond `max_peers`, or while memory is short.
struct Peer {
    /// Never empty. Dropped before `dir`.
    nis: KVec<Ni>,
    dir: Option<Dir<Nid>>,
    is_admitted: bool,
}

struct Ni {
    nid: Nid,
    /// The number of the last scan that had begun when LNet was seen to have it.
    seen: u32,
    link: Option<KBox<Link>>,
    dir: Option<Dir<Nid>>,
}

struct PeersDir {
    dir: Dir<()>,
    peer_files: Arc<Files<Nid>>,
    ni_files: Arc<Files<Nid>>,
}

pub(super) struct PeerTree {
    /// By primary NID.
    peers: RBTree<Nid, Peer>,
    /// The primary NID of each NID that is not one itself.
    primaries: RBTree<Nid, Nid>,
    quota: Quota,
    batch: Batch<PeerNi>,
    parent: PeersDir,
}

impl PeerTree {
    pub(super) fn new(root: &Kobject) -> Result<Self> {
        let peer_files = FileList::new().table(PEER.fields, peer::read_peer)?;
        let ni_files = FileList::new().table(PEER_NI.fields, peer::read_peer_ni)?;
        Ok(Self {
            peers: RBTree::new(),
            primaries: RBTree::new(),
            quota: Quota::new(),
            batch: Batch::of_keys(),
            parent: PeersDir {
                peer_files: peer_files.finish()?,
                ni_files: ni_files.finish()?,
                dir: Dir::new(root, c"peers", (), None)?,
            },
        })
    }

    pub(super) fn omitted(&self) -> u64 {
        self.quota.omitted_count()
    }

    /// Makes the directories right for a NID, and for the NIDs that share its peer or did so.
    pub(super) fn check(&mut self, nid: Nid, targets: &dyn Targets, pass: &mut Pass<'_>) -> Result {
        let mut unchecked = KVec::new();
        let former = self.peers.get(&self.primary_of(&nid));
        for ni in former.map_or(&[][..], |peer| &peer.nis) {
            unchecked.push(ni.nid, GFP_KERNEL)?;
        }
        unchecked.push(nid, GFP_KERNEL)?;
        while let Some(nid) = unchecked.pop() {
            peer::scan_peer_of(&nid, &mut self.batch)?;
            if self.batch.keys().next().is_none() {
                self.remove(&nid, pass);
            }
            unchecked.retain(|other| *other != nid && self.batch.keys().all(|ni| ni.nid != *other));
            self.place_batch(targets, pass);
        }
        while let Some(primary) = self.quota.next_to_admit() {
            let peer = self.peers.get_mut(&primary).ok_or(EINVAL)?;
            let made = self
                .parent
                .fill(primary, peer, &mut self.quota, targets, pass);
            pass.note(made);
        }
        Ok(())
    }

    /// Makes the directories of the few peer NIs at `from`, and returns where to go on.
    pub(super) fn scan(
        &mut self,
        from: Position,
        targets: &dyn Targets,
        pass: &mut Pass<'_>,
    ) -> Result<Option<Position>> {
        let next = peer::scan(from, Filter::default(), &mut self.batch)?;
        self.place_batch(targets, pass);
        Ok(next)
    }

    /// Checks one of the next few peers that the scan has not seen whole, and returns where to go
    /// on.
    pub(super) fn sweep(
        &mut self,
        after: Option<Nid>,
        targets: &dyn Targets,
        pass: &mut Pass<'_>,
    ) -> Result<Option<Nid>> {
        let unseen = |peer: &Peer| Some(peer.nis.iter().find(|ni| ni.seen != pass.scan)?.nid);
        let Some(Searched { last, found }) = find_after(&mut self.peers, after, unseen) else {
            return Ok(None);
        };
        found.map_or(Ok(()), |nid| self.check(nid, targets, pass))?;
        Ok(Some(last))
    }

    /// Makes a NID's link to `target`, or without one, removes it.
    pub(super) fn link(&mut self, nid: &Nid, target: Option<&Kobject>, pass: &mut Pass<'_>) {
        let primary = self.primary_of(nid);
        let nis = self.peers.get_mut(&primary).map(|peer| &mut peer.nis);
        if let Some(ni) = nis.and_then(|nis| nis.iter_mut().find(|ni| ni.nid == *nid)) {
            let linked = ni.link_to(target, pass);
            pass.note(linked);
        }
    }

    fn primary_of(&self, nid: &Nid) -> Nid {
        *self.primaries.get(nid).unwrap_or(nid)
    }

    fn place_batch(&mut self, targets: &dyn Targets, pass: &mut Pass<'_>) {
        let batch = core::mem::replace(&mut self.batch, Batch::of_keys());
        for found in batch.keys() {
            let placed = self.place(found, targets, pass);
            pass.note(placed);
        }
        self.batch = batch;
    }

    fn place(&mut self, found: PeerNi, targets: &dyn Targets, pass: &mut Pass<'_>) -> Result {
        let PeerNi { primary, nid } = found;
        if let Some(peer) = self.peers.get_mut(&primary) {
            if let Some(ni) = peer.nis.iter_mut().find(|ni| ni.nid == nid) {
                ni.seen = pass.scan;
                return self
                    .parent
                    .fill(primary, peer, &mut self.quota, targets, pass);
            }
        }
        self.remove(&nid, pass);
        self.insert(found, pass.scan)
            .inspect_err(|_| self.remove(&nid, pass))?;
        let peer = self.peers.get_mut(&primary).ok_or(EINVAL)?;
        self.parent
            .fill(primary, peer, &mut self.quota, targets, pass)
    }

    /// If it fails, [`PeerTree::remove`] undoes what it did.
    fn insert(&mut self, PeerNi { primary, nid }: PeerNi, seen: u32) -> Result {
        if nid != primary {
            self.primaries
                .try_create_and_insert(nid, primary, GFP_KERNEL)?;
        }
        if self.peers.get(&primary).is_none() {
            let peer = Peer {
                nis: KVec::new(),
                dir: None,
                is_admitted: false,
            };
            self.peers
                .try_create_and_insert(primary, peer, GFP_KERNEL)?;
        }
        let ni = Ni {
            nid,
            seen,
            link: None,
            dir: None,
        };
        let peer = self.peers.get_mut(&primary).ok_or(EINVAL)?;
        Ok(peer.nis.push(ni, GFP_KERNEL)?)
    }

    fn remove(&mut self, nid: &Nid, pass: &mut Pass<'_>) {
        let primary = self.primaries.remove(nid).unwrap_or(*nid);
        let Some(peer) = self.peers.get_mut(&primary) else {
            return;
        };
        let had_directory = peer.dir.is_some() && peer.nis.iter().any(|ni| ni.nid == *nid);
        peer.nis.retain(|ni| ni.nid != *nid);
        if peer.nis.is_empty() {
            self.quota.forget(&primary, peer.is_admitted);
            self.peers.remove(&primary);
        }
        if had_directory {
            pass.count_change();
        }
    }
}

impl PeersDir {
    /// Makes those of a peer's directories and links that are missing, if it is admitted.
    fn fill(
        &self,
        primary: Nid,
        peer: &mut Peer,
        quota: &mut Quota,
        targets: &dyn Targets,
        pass: &mut Pass<'_>,
    ) -> Result {
        peer.is_admitted = peer.is_admitted || quota.admit(primary)?;
        if !peer.is_admitted {
            return Ok(());
        }
        let parent = made(&mut peer.dir, &self.dir, primary, &self.peer_files, pass)?;
        for ni in peer.nis.iter_mut() {
            made(&mut ni.dir, parent, ni.nid, &self.ni_files, pass)?;
            if ni.link.is_none() {
                ni.link_to(targets.of(&ni.nid), pass)?;
            }
        }
        Ok(())
    }
}

/// The directory in `slot`, which it makes if there is none.
fn made<'a>(
    slot: &'a mut Option<Dir<Nid>>,
    parent: &Kobject,
    nid: Nid,
    files: &Arc<Files<Nid>>,
    pass: &mut Pass<'_>,
) -> Result<&'a Kobject> {
    if slot.is_none() {
        *slot = Some(Dir::new(
            parent,
            Name::of(nid).as_c_str(),
            nid,
            Some(files),
        )?);
        pass.count_change();
    }
    slot.as_deref().ok_or(EINVAL)
}

impl Ni {
    fn link_to(&mut self, target: Option<&Kobject>, pass: &mut Pass<'_>) -> Result {
        self.link = match (&self.link, self.dir.as_ref().zip(target)) {
            (None, Some((dir, target))) => Some(KBox::new(
                Link::new(dir, c"LND_peers", target)?,
                GFP_KERNEL,
            )?),
            (Some(_), None) => None,
            _ => return Ok(()),
        };
        pass.count_change();
        Ok(())
    }
}

impl Drop for Peer {
    /// Unloading drops all of them in one go.
    fn drop(&mut self) {
        os::reschedule();
    }
}
