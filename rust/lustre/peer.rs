// SPDX-License-Identifier: GPL-2.0

//! Peers and their NIs: `lnetctl peer show`.
//!
//! They are found through the hash of peer NIs, where each keeps one bucket for life. Its peer can
//! change, in a merge. A `Shared<lnet_peer_ni>` is hashed, and its own partition of the net lock is
//! held unless it came from [`NetLock::locate`].

use super::{
    cpt_count,
    names::{listed_nids, spaced},
    net_lock::{is_routing, NetLock},
    shared::{part, read, Shared},
    traffic::table_with_traffic,
    Batch, LOOPBACK,
};
use crate::{
    bindings as c,
    plain::{
        nid::{Filter, Nid},
        sink::Sink,
        table::{table, Table},
    },
};
use core::mem::offset_of;
use kernel::prelude::*;

pub(crate) const PEER: Table<Shared<c::lnet_peer>> = table! { |peer|
    "multi_rail": Gauge u32 = read!(peer.lp_state) & c::SHIM_PEER_MULTI_RAIL != 0;
    "peer_state": Gauge u32 = read!(peer.lp_state);
    "gateway": Gauge u32 = read!(peer.lp_rtr_refcount) != 0;
};

pub(crate) const PEER_NI: Table<Shared<c::lnet_peer_ni>> = table_with_traffic! {
    |ni| lpni_stats, lpni_latency;
    "state": Gauge text = ni.state()?;
    "max_ni_tx_credits": Setting i32 =
        ni.local_net().map_or(0, |net| read!(net.net_tunables.lct_peer_tx_credits));
    "available_tx_credits": Gauge i32 = read!(ni.lpni_txcredits);
    "min_tx_credits": LowWater i32 = read!(ni.lpni_mintxcredits);
    "available_rtr_credits": Gauge i32 = read!(ni.lpni_rtrcredits);
    "min_rtr_credits": LowWater i32 = read!(ni.lpni_minrtrcredits);
    "tx_q_num_of_buf": Gauge i64 = read!(ni.lpni_txqnob);
    "refcount": Gauge i32 = read!(ni.lpni_kref);
    "health_value": Gauge i32 = read!(ni.lpni_healthv);
    "health_dropped": Counter u32 = read!(ni.lpni_hstats.hlt_remote_dropped) as u32;
    "health_timeout": Counter u32 = read!(ni.lpni_hstats.hlt_remote_timeout) as u32;
    "health_error": Counter u32 = read!(ni.lpni_hstats.hlt_remote_error) as u32;
    "health_network_timeout": Counter u32 = read!(ni.lpni_hstats.hlt_network_timeout) as u32;
    "ping_count": Gauge u32 = read!(ni.lpni_ping_count);
    "next_ping": Gauge i64 = read!(ni.lpni_next_ping);
    "net_priority": Setting i32 = ni.peer_net().map(|net| read!(net.lpn_sel_priority))? as i32;
    "nid_priority": Setting i32 = read!(ni.lpni_sel_priority) as i32;
    "preferred_gateways": Setting text = spaced(ni.preferred_gateways());
    "preferred_sources": Setting text = spaced(ni.preferred_sources());
};

impl Shared<c::lnet_peer_ni> {
    fn peer_net(&self) -> Option<&Shared<c::lnet_peer_net>> {
        let net = read!(self.lpni_peer_net);
        // SAFETY: It holds a reference to it, and moves only under all of the net lock.
        unsafe { Shared::new(net) }
    }

    fn peer(&self) -> Option<&Shared<c::lnet_peer>> {
        let net = self.peer_net()?;
        let peer = read!(net.lpn_peer);
        // SAFETY: A peer net holds a reference to its peer.
        unsafe { Shared::new(peer) }
    }

    /// None for a peer NI behind a router.
    fn local_net(&self) -> Option<&Shared<c::lnet_net>> {
        let net = read!(self.lpni_net);
        // SAFETY: A net is freed only after its peer NIs have been unhashed.
        unsafe { Shared::new(net) }
    }

    /// LNet tracks aliveness only for gateways, and on routers.
    fn state(&self) -> Option<&'static str> {
        let peer = self.peer()?;
        let times_out = |net: &Shared<c::lnet_net>| read!(net.net_tunables.lct_peer_timeout) > 0;
        let is_tracked = read!(peer.lp_rtr_refcount) != 0
            || is_routing() && self.local_net().is_some_and(times_out);
        Some(match read!(self.lpni_ns_status) {
            _ if !is_tracked => "NA",
            c::LNET_NI_STATUS_UP => "up",
            _ => "down",
        })
    }

    fn preferred_gateways(&self) -> impl Iterator<Item = Nid> + '_ {
        let list = part!(self.lpni_rtr_pref_nids);
        // SAFETY: It changes under the peer NI's own partition of the net lock, which is held.
        unsafe { listed_nids(list) }
    }

    fn preferred_sources(&self) -> impl Iterator<Item = Nid> + '_ {
        let count = read!(self.lpni_pref_nnids);
        let list = part!(self.lpni_pref.nids);
        let mut one = (count == 1).then(|| read!(self.lpni_pref.nid));
        // SAFETY: With more than one the union is a list, which changes under all of the net lock.
        let mut many = (count > 1).then(|| unsafe { listed_nids(list) });
        // As LNet turns the union into a list, it writes the list's pointers over the first NID.
        // They must not reach a file. The second pointer lies across the second and third words.
        let pointer = list.as_ptr() as u64;
        let is_pointer = move |nid: &Nid| {
            let [_, first, second, _] = nid.address.map(u32::to_be);
            [first, second].contains(&(pointer as u32))
        };
        // Not `chain` and `flatten`: their types make a symbol that is too long for the kernel.
        core::iter::from_fn(move || one.take().or_else(|| many.as_mut()?.next()))
            .filter(move |nid| !is_pointer(nid))
    }
}

impl Shared<c::lnet_peer> {
    /// LNet rewrites it without the net lock, so it is read until it stands still.
    fn primary(&self) -> Nid {
        loop {
            let nid = read!(self.lp_primary_nid);
            if nid == read!(self.lp_primary_nid) {
                return nid;
            }
        }
    }

    fn nids(&self) -> impl Iterator<Item = Nid> + '_ {
        let nets = part!(self.lp_peer_nets);
        // SAFETY: It changes under all of the net lock, of which a partition is held.
        let nets = unsafe {
            nets.entries::<c::lnet_peer_net>(offset_of!(c::lnet_peer_net, lpn_peer_nets))
        };
        let nis = nets.flat_map(|net| {
            let nis = part!(net.lpn_peer_nis);
            // SAFETY: As above.
            unsafe { nis.entries::<c::lnet_peer_ni>(offset_of!(c::lnet_peer_ni, lpni_peer_nis)) }
        });
        nis.map(|ni| read!(ni.lpni_nid))
    }
}

/// One chain of one partition's hash table.
#[derive(Clone, Copy)]
pub(crate) struct Bucket {
    pub(super) cpt: u32,
    chain: u32,
}

impl Bucket {
    /// Counts through all of them.
    pub(crate) fn nth(index: u32) -> Option<Self> {
        let (cpt, chain) = (
            index / c::SHIM_PEER_HASH_SIZE,
            index % c::SHIM_PEER_HASH_SIZE,
        );
        (cpt < cpt_count()).then_some(Self { cpt, chain })
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..).map_while(Self::nth)
    }

    /// Where a NID may be. LNet does not export the function that picks the partition.
    pub(crate) fn candidates(nid: &Nid) -> impl Iterator<Item = Self> {
        // SAFETY: It only reads the NID.
        let chain = unsafe { c::shim_peer_bucket(&mut (*nid).into()) };
        (0..cpt_count()).map(move |cpt| Self { cpt, chain })
    }
}

impl NetLock {
    pub(super) fn peer_nis(
        &self,
        bucket: Bucket,
    ) -> impl Iterator<Item = &Shared<c::lnet_peer_ni>> {
        let lnet = self.lnet();
        let tables = read!(lnet.ln_peer_tables);
        // SAFETY: They exist while LNet is running.
        let table = unsafe { Shared::of_partition(tables, bucket.cpt) };
        let chains = table.map(|table| read!(table.pt_hash));
        // SAFETY: A bucket's chain is in range. Chains change under all of the net lock.
        let entries = chains.and_then(|chains| unsafe {
            let chain = Shared::new(chains.add(bucket.chain as usize))?;
            Some(chain.entries(offset_of!(c::lnet_peer_ni, lpni_hashlist)))
        });
        entries.into_iter().flatten()
    }

    fn find(&self, bucket: Bucket, nid: &Nid) -> Option<&Shared<c::lnet_peer_ni>> {
        self.peer_nis(bucket).find(|ni| part!(ni.lpni_nid).is(nid))
    }

    /// Searches every partition's table, whichever is held.
    fn locate(&self, nid: &Nid) -> Result<(Bucket, &Shared<c::lnet_peer_ni>)> {
        let found =
            Bucket::candidates(nid).find_map(|bucket| Some((bucket, self.find(bucket, nid)?)));
        found.ok_or(ENODEV)
    }

    fn peer(&self, nid: &Nid) -> Result<&Shared<c::lnet_peer>> {
        self.locate(nid)?.1.peer().ok_or(ENODEV)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct PeerNi {
    pub(crate) primary: Nid,
    pub(crate) nid: Nid,
}

/// Copies a bucket. Each peer NI's values are [`PEER`]'s and then [`PEER_NI`]'s.
pub(crate) fn scan(bucket: Bucket, filter: Filter, batch: &mut Batch<PeerNi>) -> Result {
    batch.fill(|batch| {
        for ni in NetLock::new(bucket.cpt)?.peer_nis(bucket) {
            let nid = read!(ni.lpni_nid);
            // Stock leaves out the node's own loopback peer too.
            if nid.net.kind == LOOPBACK || !filter.admits(&nid) {
                continue;
            }
            let Some(peer) = ni.peer() else { continue };
            batch.add_with(
                PeerNi {
                    primary: peer.primary(),
                    nid,
                },
                |sink| {
                    (PEER.emit)(peer, sink)?;
                    (PEER_NI.emit)(ni, sink)
                },
            );
        }
        Ok(())
    })
}

/// All NIDs of the peer that has this one; none if LNet does not know it.
pub(crate) fn nids_of(nid: &Nid) -> Result<Batch<Nid>> {
    let mut batch = Batch::of_keys();
    batch.fill(|batch| {
        NetLock::any()?
            .peer(nid)?
            .nids()
            .for_each(|nid| batch.add_key(nid));
        Ok(())
    })?;
    Ok(batch)
}

pub(super) fn is_primary_locked(primary: &Nid) -> bool {
    let is_locked =
        |peer: &Shared<c::lnet_peer>| read!(peer.lp_state) & c::SHIM_PEER_LOCK_PRIMARY != 0;
    NetLock::any().is_ok_and(|lock| lock.peer(primary).is_ok_and(is_locked))
}

pub(crate) fn read_peer(primary: &Nid, sink: &mut Sink<'_>) -> Result {
    (PEER.emit)(NetLock::any()?.peer(primary)?, sink).ok_or(ENODEV)
}

pub(crate) fn read_peer_ni(nid: &Nid, sink: &mut Sink<'_>) -> Result {
    let lock = NetLock::any()?;
    let (bucket, ni) = lock.locate(nid)?;
    if bucket.cpt == lock.cpt() {
        return (PEER_NI.emit)(ni, sink).ok_or(ENODEV);
    }
    drop(lock);
    let lock = NetLock::new(bucket.cpt)?;
    (PEER_NI.emit)(lock.find(bucket, nid).ok_or(ENODEV)?, sink).ok_or(ENODEV)
}
