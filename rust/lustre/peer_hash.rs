// SPDX-License-Identifier: GPL-2.0

//! The hash of peer NIs. Each CPU partition has one table of it.

use super::{
    cpt_count,
    layout::{
        lnet_peer, lnet_peer_ni,
        locks::{AnyCpt, OwnCpt},
        part, read, Shared,
    },
    net_lock::NetLock,
    or_empty,
};
use crate::{
    bindings as c,
    plain::{hash, nid::Nid},
};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use kernel::prelude::*;

/// `LNET_PEER_HASH_BITS`, or 0 until a table has been seen.
static BITS: AtomicU32 = AtomicU32::new(0);

/// The number of chains in each table.
///
/// # Invariants
///
/// Each `pt_hash` has 2 to the power of `bits` heads.
#[derive(Clone, Copy)]
pub(super) struct Size {
    bits: u32,
}

/// One chain of one partition's table.
///
/// # Invariants
///
/// Each `pt_hash` has more than `chain` heads.
#[derive(Clone, Copy)]
pub(super) struct Bucket {
    pub(super) cpt: u32,
    chain: u32,
}

impl Size {
    /// The first call takes the net lock, and fails as [`NetLock::for_peers`] does.
    pub(super) fn get() -> Result<Self> {
        Self::known().map_or_else(|| NetLock::for_peers(None)?.hash_size(), Ok)
    }

    fn known() -> Option<Self> {
        let bits = BITS.load(Relaxed);
        (bits != 0).then_some(Self { bits })
    }

    /// Counts through the buckets of all partitions.
    pub(super) fn nth(self, index: u32) -> Option<Bucket> {
        let cpt = index.wrapping_shr(self.bits);
        let chain = index.wrapping_sub(cpt.wrapping_shl(self.bits));
        (cpt < cpt_count()).then_some(Bucket { cpt, chain })
    }

    /// Where a NID may be. LNet does not export the function that picks the partition.
    pub(super) fn candidates(self, nid: &Nid) -> impl Iterator<Item = Bucket> {
        let chain = hash::peer_chain(nid, self.bits);
        (0..cpt_count()).map(move |cpt| Bucket { cpt, chain })
    }
}

impl NetLock {
    /// Debug information does not have that macro, so this asks the allocator, which rounds a
    /// power of two up to nothing larger. Only one build of `lnet` is ever read, so once is enough.
    fn hash_size(&self) -> Result<Size> {
        if let Some(size) = Size::known() {
            return Ok(size);
        }
        let lnet = self.lnet();
        let table = part!(lnet.ln_peer_tables).get(0);
        let first = table.and_then(|table| read!(table.pt_hash)).ok_or(ENODEV)?;
        // SAFETY: `pt_hash` is the start of an allocation. `self` holds a partition of
        // `ln_net_lock`, which keeps that live.
        let bytes = unsafe { c::shim_allocated_size(first.as_ptr()) };
        let heads = bytes.checked_div(size_of::<[usize; 2]>());
        BITS.store(heads.and_then(usize::checked_ilog2).unwrap_or(0), Relaxed);
        Size::known().ok_or(EINVAL)
    }

    fn chain(&self, bucket: Bucket) -> impl Iterator<Item = &Shared<lnet_peer_ni, AnyCpt>> {
        let lnet = self.lnet();
        let table = part!(lnet.ln_peer_tables).get(bucket.cpt);
        let first = table.and_then(|table| read!(table.pt_hash));
        // SAFETY: By `Bucket`'s invariant `pt_hash` has that element. `self` holds a partition of
        // `ln_net_lock`, which keeps the table live.
        let chain = first.map(|first| unsafe { first.nth(bucket.chain as usize) });
        or_empty(chain.map(|chain| chain.entries(|ni| &ni.lpni_hashlist)))
    }

    /// Gives a peer NI of `bucket` its own partition's token, if that is the one that is held.
    pub(super) fn own_peer_ni<'a>(
        &'a self,
        bucket: Bucket,
        ni: &'a Shared<lnet_peer_ni, AnyCpt>,
    ) -> Option<&'a Shared<lnet_peer_ni, OwnCpt>> {
        // SAFETY: `ni` is in the table of partition `bucket.cpt`, which is therefore its own. The
        // condition checks that `self` holds that partition of `ln_net_lock`.
        (bucket.cpt == self.cpt()).then(|| unsafe { ni.holding() })
    }

    /// A bucket's peer NIs; none unless its partition is the one that is held.
    pub(super) fn peer_nis(
        &self,
        bucket: Bucket,
    ) -> impl Iterator<Item = &Shared<lnet_peer_ni, OwnCpt>> {
        self.chain(bucket)
            .map_while(move |ni| self.own_peer_ni(bucket, ni))
    }

    /// Searches every partition's table, whichever is held.
    pub(super) fn locate(&self, nid: &Nid) -> Result<(Bucket, &Shared<lnet_peer_ni, AnyCpt>)> {
        let find = |bucket| self.chain(bucket).find(|ni| part!(ni.lpni_nid).is(nid));
        let mut buckets = self.hash_size()?.candidates(nid);
        let found = buckets.find_map(|bucket| Some((bucket, find(bucket)?)));
        found.ok_or(ENODEV)
    }

    pub(super) fn peer(&self, nid: &Nid) -> Result<&Shared<lnet_peer, AnyCpt>> {
        self.locate(nid)?.1.peer().ok_or(ENODEV)
    }
}
