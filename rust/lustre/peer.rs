// SPDX-License-Identifier: GPL-2.0

//! Peers and their NIs: `lnetctl peer show`.
//!
//! They are found through the hash of peer NIs, where each keeps one bucket for life. Its peer can
//! change, in a merge.

use super::{
    layout::{
        lnet_net, lnet_peer, lnet_peer_net, lnet_peer_ni,
        locks::{AnyCpt, Holds, OwnCpt, Token},
        part, read, Shared, LNET_NI_STATUS_UP, LNET_PEER_LOCK_PRIMARY, LNET_PEER_MULTI_RAIL,
        LNET_PEER_NI_RECOVERY_PENDING,
    },
    lnet::symbols,
    message,
    names::{listed_nids, spaced},
    net_lock::NetLock,
    peer_flags::PeerFlags,
    peer_hash::Size,
    time::unix_seconds,
    traffic::{table_with_traffic, total},
    Batch, LOOPBACK,
};
use crate::plain::{
    chain::Position,
    nid::{Filter, Nid},
    sink::Sink,
    table::{object, table, Object, Table},
};
use kernel::prelude::*;

/// Of a peer NI's values: one hold of the net lock copies four.
const COST: u32 = 8;

pub(crate) const PEER_OBJECT: Object = object! {
    /// A peer. Like the stock lnetctl, the tree leaves out `0@lo`. When peers merge or a primary
    /// NID changes, the peer NIs' directories are made again in their new place, and keep their
    /// values.
    #[directory("peers/<primary NID>")]
    #[sections(top = 0, state = 3, ours = 4)]
    #[read_as(peer_ni)]
    peer(primary_nid: text)
};

pub(crate) const PEER: Table<Shared<lnet_peer, AnyCpt>> = table! { #[of(peer)] |peer|
    /// 1 if the peer is Multi-Rail, else 0.
    #[stock("Multi-Rail", Flag)]
    "multi_rail": Gauge u32 = read!(peer.lp_state) & LNET_PEER_MULTI_RAIL != 0;

    [state]
    /// LNet's `LNET_PEER_*` flags, as a decimal number.
    #[stock("peer state")]
    "peer_state": Gauge u32 = read!(peer.lp_state);

    [ours]
    /// 1 if a route leads through the peer, else 0.
    #[stock("gateway", Flag)]
    "gateway": Gauge u32 = read!(peer.lp_rtr_refcount) != 0;
    /// The flags of `peer_state` as words, separated by spaces: LNet's names, in lower case and without
    /// `LNET_PEER_`.
    "peer_flags": Gauge text = PeerFlags(read!(peer.lp_state));
    /// Messages that wait for the peer's discovery; 256 stands for that or more. They hold no credits.
    "discovery_msgs": Gauge u32 = part!(peer.lp_dc_pendq).bounded_len();
    /// When discovery last sent to the peer, or dealt with its answer; 0 is never.
    #[unit("Unix seconds")]
    "last_discovery": Gauge i64 = read!(peer.lp_last_queued);
    /// The negative errno of its last discovery; 0 if that succeeded, or while the next is under way.
    "discovery_error": Gauge i32 = read!(peer.lp_dc_error);
    /// On a router, the age of its oldest message that waits because it holds all the buffers that one
    /// peer may; 0 without one.
    #[unit("milliseconds")]
    "oldest_routed_ms": Gauge u64 = if read!(peer.has_rtrq) { peer.oldest_routed_ms()? } else { 0 };
};

pub(crate) const PEER_NI_OBJECT: Object = object! {
    /// One NID of a peer.
    #[directory("peers/<primary NID>/<peer NID>")]
    #[sections(
        udsp = (4, "udsp info"),
        top = 0,
        credits = 1,
        statistics = (1, "statistics"),
        sent = (2, "sent_stats"),
        received = (2, "received_stats"),
        dropped = (2, "dropped_stats"),
        health = (2, "health stats"),
        ours = 4,
    )]
    #[family("lnet_peer_failures", "cause", "Failures that LNet blames on the peer NID.")]
    peer_ni(peer_nid: text)
};

pub(crate) const PEER_NI: Table<Shared<lnet_peer_ni, OwnCpt>> = table_with_traffic! {
    #[of(peer_ni)] |ni| lnet_peer_ni, lpni_stats, lpni_latency;
    /// "up" or "down" for a gateway, and on a router; otherwise "NA", as LNet does not track it.
    /// Before Lustre 2.17, "up" also needs the health that `router_sensitivity_percentage` asks
    /// for.
    "state": Gauge text = ni.state()?;

    [credits]
    /// Sends that may be in flight to this NID; 0 if it is behind a router.
    "max_ni_tx_credits": Setting i32 =
        read!(ni.lpni_net).map_or(0, |net| read!(net.net_tunables.lct_peer_tx_credits));
    /// Free send credits. Below 0, messages wait.
    #[metric("lnet_peer_available_tx_credits")]
    "available_tx_credits": Gauge i32 = read!(ni.lpni_txcredits);
    /// The fewest free send credits since a reset.
    #[metric("lnet_peer_min_tx_credits")]
    "min_tx_credits": LowWater i32 = read!(ni.lpni_mintxcredits);
    /// Bytes being sent to it, or waiting to be.
    /// Despite its stock name, it does not count buffers.
    #[unit("bytes")]
    #[metric("lnet_peer_queued_bytes")]
    "tx_q_num_of_buf": Gauge i64 = read!(ni.lpni_txqnob);
    /// Router buffers that it may still take.
    #[metric("lnet_peer_available_router_credits")]
    "available_rtr_credits": Gauge i32 = read!(ni.lpni_rtrcredits);
    /// The least of `available_rtr_credits` since a reset.
    "min_rtr_credits": LowWater i32 = read!(ni.lpni_minrtrcredits);
    /// LNet's references to the peer NI. We hold none.
    "refcount": Gauge i32 = read!(ni.lpni_kref);

    [statistics]
    /// Messages sent to the peer NID.
    #[metric("lnet_peer_sent_messages")]
    "send_count": Counter u32 = total(part!(ni.lpni_stats.el_send_stats));
    /// Messages received from the peer NID.
    #[metric("lnet_peer_received_messages")]
    "recv_count": Counter u32 = total(part!(ni.lpni_stats.el_recv_stats));
    /// Messages dropped for the peer NID.
    #[metric("lnet_peer_dropped_messages")]
    "drop_count": Counter u32 = total(part!(ni.lpni_stats.el_drop_stats));

    [health]
    /// Health of the peer NID, from 0 to 1000.
    #[stock("health value")]
    #[metric("lnet_peer_health")]
    "health_value": Gauge i32 = read!(ni.lpni_healthv);
    /// Sends that were dropped, blamed on this NID.
    #[stock("dropped")]
    #[metric("lnet_peer_failures", "dropped")]
    "health_dropped": Counter u32 = read!(ni.lpni_hstats.hlt_remote_dropped);
    /// Sends that timed out, blamed on this NID.
    #[stock("timeout")]
    #[metric("lnet_peer_failures", "timeout")]
    "health_timeout": Counter u32 = read!(ni.lpni_hstats.hlt_remote_timeout);
    /// Sends that failed otherwise, blamed on this NID.
    #[stock("error")]
    #[metric("lnet_peer_failures", "error")]
    "health_error": Counter u32 = read!(ni.lpni_hstats.hlt_remote_error);
    /// Sends to this NID that timed out, blamed on the network.
    #[stock("network timeout")]
    #[metric("lnet_peer_failures", "network_timeout")]
    "health_network_timeout": Counter u32 = read!(ni.lpni_hstats.hlt_network_timeout);
    /// Recovery pings sent since it became unhealthy.
    "ping_count": Gauge u32 = read!(ni.lpni_ping_count);
    /// When the next recovery ping is due.
    #[unit("seconds since boot")]
    "next_ping": Gauge i64 = read!(ni.lpni_next_ping);

    [udsp]
    /// The priority that selection policies gave the net; -1 if none did. Lower is preferred.
    #[stock("net priority")]
    "net_priority": Setting i32 = read!(ni.lpni_peer_net).map(|net| read!(net.lpn_sel_priority))?;
    /// The priority that selection policies gave the NID; -1 if none did. Lower is preferred.
    #[stock("nid priority")]
    "nid_priority": Setting i32 = read!(ni.lpni_sel_priority);
    /// The first 60 gateways that are preferred for this NID, separated by spaces.
    #[stock("Preferred gateway NIDs", Nids)]
    "preferred_gateways": Setting text = spaced(listed_nids(part!(ni.lpni_rtr_pref_nids)));
    /// The first 60 local NIDs that are preferred for this NID, separated by spaces.
    #[stock("Preferred source NIDs", Nids)]
    "preferred_sources": Setting text = spaced(ni.preferred_sources());

    [ours]
    /// When a message last came from the NID; 0 is never. Behind a router, only the gateway is heard.
    #[unit("Unix seconds")]
    "last_alive": Gauge u64 = unix_seconds(read!(ni.lpni_last_alive));
    /// 1 while LNet pings the NID to restore its health, else 0.
    #[metric("lnet_peer_in_recovery")]
    "in_recovery": Gauge u32 =
        read!(ni.lpni_recovery) || read!(ni.lpni_state) & LNET_PEER_NI_RECOVERY_PENDING != 0;
    /// 1 if the peer, a failed discovery or an LND has marked the NID down, else 0. LNet heeds it only
    /// where `state` is not "NA".
    "marked_down": Gauge u32 = read!(ni.lpni_ns_status) != LNET_NI_STATUS_UP;
    /// The age of the oldest message that waits for one of the NID's credits; 0 without one.
    #[unit("milliseconds")]
    #[metric("lnet_peer_oldest_message_age_seconds")]
    "oldest_msg_ms": Gauge u64 = if read!(ni.lpni_txcredits) < 0 { ni.oldest_msg_ms()? } else { 0 };
    /// The CPU partition that has the peer NI.
    #[snapshot_only]
    "cpt": Setting u32 = read!(ni.lpni_cpt);
};

impl<K: Holds<AnyCpt> + Token<Beyond = AnyCpt>> Shared<lnet_peer_ni, K> {
    pub(super) fn peer(&self) -> Option<&Shared<lnet_peer, AnyCpt>> {
        let net = read!(self.lpni_peer_net)?;
        read!(net.lpn_peer)
    }
}

impl Shared<lnet_peer_ni, OwnCpt> {
    /// LNet tracks aliveness only for gateways, and on routers.
    fn state(&self) -> Option<&'static str> {
        let peer = self.peer()?;
        let times_out =
            |net: &Shared<lnet_net, AnyCpt>| read!(net.net_tunables.lct_peer_timeout) > 0;
        let is_tracked = read!(peer.lp_rtr_refcount) != 0
            || self.is_routing()? && read!(self.lpni_net).is_some_and(times_out);
        if !is_tracked {
            return Some("NA");
        }
        let is_healthy = read!(self.lpni_healthv) as u32 >= symbols().ok()?.least_alive_health();
        Some(match read!(self.lpni_ns_status) {
            LNET_NI_STATUS_UP if is_healthy => "up",
            _ => "down",
        })
    }

    #[cold]
    fn oldest_msg_ms(&self) -> Option<u64> {
        self.locked(
            |ni| &ni.lpni_lock,
            |ni| message::age_ms(part!(ni.lpni_txq).oldest()),
        )
    }

    fn preferred_sources(&self) -> impl Iterator<Item = Nid> + '_ {
        let count = read!(self.lpni_pref_nnids);
        let list = part!(self.pref_nids);
        let mut one = (count == 1).then(|| read!(self.pref_nid));
        // SAFETY: `lpni_pref` is a list while `lpni_pref_nnids` is above 1. LNet changes both with
        // every partition of `ln_net_lock` held, and `self` shows that we hold one.
        let mut many = (count > 1).then(|| listed_nids(unsafe { list.assume_valid() }));
        // As LNet turns the union into a list, it writes the list's pointers over the first NID.
        // They must not reach a file. The second pointer lies across the second and third words.
        let pointer = list.address() as u64;
        let is_pointer = move |nid: &Nid| {
            let [_, first, second, _] = nid.address.map(u32::to_be);
            [first, second].contains(&(pointer as u32))
        };
        // Not `chain` and `flatten`: their types make a symbol that is too long for the kernel.
        core::iter::from_fn(move || one.take().or_else(|| many.as_mut()?.next()))
            .filter(move |nid| !is_pointer(nid))
    }
}

impl Shared<lnet_peer, AnyCpt> {
    /// LNet rewrites it without the net lock, so it is read until it stands still.
    pub(super) fn primary(&self) -> Nid {
        loop {
            let nid = read!(self.lp_primary_nid);
            if nid == read!(self.lp_primary_nid) {
                return nid;
            }
        }
    }

    fn nets(&self) -> impl Iterator<Item = &Shared<lnet_peer_net, AnyCpt>> {
        part!(self.lp_peer_nets).entries(|net| &net.lpn_peer_nets)
    }

    pub(super) fn net(&self, id: u32) -> Option<&Shared<lnet_peer_net, AnyCpt>> {
        self.nets().find(|net| read!(net.lpn_net_id) == id)
    }

    pub(super) fn nis(&self) -> impl Iterator<Item = &Shared<lnet_peer_ni, AnyCpt>> {
        self.nets().flat_map(|net| net.nis())
    }

    fn nids(&self) -> impl Iterator<Item = Nid> + '_ {
        self.nis().map(|ni| read!(ni.lpni_nid))
    }

    #[cold]
    fn oldest_routed_ms(&self) -> Option<u64> {
        self.locked(
            |peer| &peer.lp_lock,
            |peer| message::age_ms(part!(peer.lp_rtrq).oldest()),
        )
    }
}

impl Shared<lnet_peer_net, AnyCpt> {
    pub(super) fn nis(&self) -> impl Iterator<Item = &Shared<lnet_peer_ni, AnyCpt>> {
        part!(self.lpn_peer_nis).entries(|ni| &ni.lpni_peer_nis)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct PeerNi {
    pub(crate) primary: Nid,
    pub(crate) nid: Nid,
}

/// Visits the few peer NIs at `from` under one hold, and returns where to go on, if anywhere. With
/// a NID, it visits only that one. Gives `EBUSY` while LNet is stopping.
pub(super) fn visit<K: Copy>(
    from: Position,
    only: Option<Nid>,
    batch: &mut Batch<K>,
    mut visit: impl FnMut(&mut Batch<K>, &Shared<lnet_peer_ni, OwnCpt>),
) -> Result<Option<Position>> {
    let mut next = None;
    batch.fill(|batch| {
        next = None;
        let size = Size::get()?;
        let bucket_at = |index: u32| match only {
            Some(nid) => size.candidates(&nid).nth(index as usize),
            None => size.nth(index),
        };
        let cpt = bucket_at(from.chain).ok_or(ENODEV)?.cpt;
        let lock = NetLock::for_peers(Some(cpt))?;
        let chain = |index| {
            let bucket = bucket_at(index).filter(|bucket| bucket.cpt == cpt)?;
            let nis = lock.peer_nis(bucket);
            Some(nis.filter(|ni| only.map_or(true, |nid| part!(ni.lpni_nid).is(&nid))))
        };
        let key = |ni: &Shared<lnet_peer_ni, OwnCpt>| part!(ni.lpni_nid).hash();
        let after = batch.visit_table(from, chain, key, |batch, ni| {
            visit(batch, ni);
            batch.cost(COST)
        });
        next = bucket_at(after.chain).map(|_| after);
        Ok(())
    })?;
    Ok(next)
}

/// Copies what [`visit`] would visit. Each peer NI's values are [`PEER`]'s and then [`PEER_NI`]'s.
pub(crate) fn scan(
    from: Position,
    filter: Filter,
    batch: &mut Batch<PeerNi>,
) -> Result<Option<Position>> {
    visit(from, filter.nid, batch, |batch, ni| {
        let nid = read!(ni.lpni_nid);
        // Stock leaves out the node's own loopback peer too.
        if nid.net.kind == LOOPBACK || !filter.admits(&nid) {
            return;
        }
        let Some(peer) = ni.peer() else { return };
        let primary = peer.primary();
        batch.add_with(PeerNi { primary, nid }, |sink| {
            (PEER.emit)(peer, sink)?;
            (PEER_NI.emit)(ni, sink)
        });
    })
}

/// Copies the keys of the peer that has this NID, if there is one, as [`scan`] would give them.
pub(crate) fn scan_peer_of(nid: &Nid, batch: &mut Batch<PeerNi>) -> Result {
    batch.fill(|batch| {
        let lock = NetLock::for_peers(None)?;
        let peer = lock.peer(nid)?;
        let primary = peer.primary();
        for nid in peer.nids().filter(|nid| nid.net.kind != LOOPBACK) {
            batch.add_key(PeerNi { primary, nid });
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
        |peer: &Shared<lnet_peer, AnyCpt>| read!(peer.lp_state) & LNET_PEER_LOCK_PRIMARY != 0;
    NetLock::any().is_ok_and(|lock| lock.peer(primary).is_ok_and(is_locked))
}

pub(crate) fn read_peer(primary: &Nid, sink: &mut Sink<'_>) -> Result {
    (PEER.emit)(NetLock::any()?.peer(primary)?, sink).ok_or(ENODEV)
}

pub(crate) fn read_peer_ni(nid: &Nid, sink: &mut Sink<'_>) -> Result {
    let lock = NetLock::any()?;
    let (bucket, ni) = lock.locate(nid)?;
    if let Some(ni) = lock.own_peer_ni(bucket, ni) {
        return (PEER_NI.emit)(ni, sink).ok_or(ENODEV);
    }
    drop(lock);
    let lock = NetLock::new(bucket.cpt)?;
    let ni = lock.peer_nis(bucket).find(|ni| part!(ni.lpni_nid).is(nid));
    (PEER_NI.emit)(ni.ok_or(ENODEV)?, sink).ok_or(ENODEV)
}
