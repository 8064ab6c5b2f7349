// SPDX-License-Identifier: GPL-2.0

//! ko2iblnd.

mod handshake;
mod hooks;
mod pools;
mod threads;

use super::{
    global_lock::Masks, timeout, walk::Walker, About, History, Lnd, Pools, ThreadQueue, Usage,
};
use crate::{
    lustre::{
        build,
        layout::{
            called, has, kib_conn, kib_data, kib_hca_dev, kib_net, kib_peer_ni, kib_tunables,
            kib_tx, lnet_ni,
            locks::{Holds, KibGlobalLock, Token, Unlocked},
            part, read,
            types::{Elements, Embedded, HList, List, LndNid},
            Shared, Struct, IBLND_CONN_ESTABLISHED, IBLND_DEV_PORT_ACTIVE, IBLND_DEV_PORT_DOWN,
            IBLND_INIT_NOTHING, O2IBLND,
        },
        time::{self, unix_seconds},
    },
    os::Module,
    plain::{
        hash,
        nid::Nid,
        table::{table, Table},
    },
    sysfs::Kobject,
};
use kernel::prelude::*;

pub(super) static WALKER: Walker<O2ib> = Walker::new();

type Locked<T> = Shared<T, KibGlobalLock>;

pub(super) struct O2ib;

/// The length of one of a connection's queues.
macro_rules! queued {
    ($conn:ident.$queue:ident) => {
        $conn.locked(|conn| &conn.ibc_lock, |conn| part!(conn.$queue).len())
    };
}

// SAFETY: `kiblnd_shutdown()` begins by write-locking `kib_global_lock`, and
// `kiblnd_close_conn_locked()` unlists an established connection, as every listed one is.
unsafe impl Lnd for O2ib {
    type Lock = KibGlobalLock;
    type Globals = kib_data;
    type Tunables = kib_tunables;
    type Peer = kib_peer_ni;
    type Conn = kib_conn;

    const ABOUT: &'static About = &About {
        name: "ko2iblnd",
        module: build::o2ib_name,
        net_type: O2IBLND as u8,
        build_id: build::o2ib_id,
        globals: "kiblnd_data",
        tunables: "kiblnd_tunables",
        shutdown: "kiblnd_shutdown",
        timed_as: 1,
        history: History::UNPUBLISHED,
        rejects: REJECTS,
        hooks: hooks::HOOKS,
        hints: hooks::HINTS,
    };
    const MASKS: Masks = Masks::Interrupts;
    const QUEUES: &'static [ThreadQueue<Self>] = threads::QUEUES;
    const POOLS: &'static [Pools<Self>] = &[
        Pools {
            table: DESCRIPTORS,
            add: pools::add_descriptors,
        },
        Pools {
            table: REGISTRATIONS,
            add: pools::add_registrations,
        },
    ];

    const NI: Table<Locked<lnet_ni>> = table! {
        #[of(ni)] #[lnd("ko2iblnd", "o2ib")] |ni|
        [lnd_tunables]
        /// Credits owed to a peer at which the LND returns them without waiting for a message.
        "lnd_peercredits_hiw": Setting u32 = read!(ni.lnd_o2ib.lnd_peercredits_hiw);
        /// 1 if the LND's `map_on_demand` is on, else 0.
        #[stock("map_on_demand", Flag)]
        "lnd_map_on_demand": Setting u32 = read!(ni.lnd_o2ib.lnd_map_on_demand) != 0;
        /// Sends that one connection may have posted.
        "lnd_concurrent_sends": Setting u32 = read!(ni.lnd_o2ib.lnd_concurrent_sends);
        /// The size of each pool of memory registrations.
        "lnd_fmr_pool_size": Setting u32 = read!(ni.lnd_o2ib.lnd_fmr_pool_size);
        /// Dirty memory registrations at which a pool is flushed.
        "lnd_fmr_flush_trigger": Setting u32 = read!(ni.lnd_o2ib.lnd_fmr_flush_trigger);
        /// 1 if memory registrations are cached, else 0.
        "lnd_fmr_cache": Setting u32 = read!(ni.lnd_o2ib.lnd_fmr_cache);
        /// Message descriptors in each pool.
        "lnd_ntx": Setting u32 = read!(ni.lnd_o2ib.lnd_ntx);
        /// Connections for each peer.
        "lnd_conns_per_peer": Setting u32 = read!(ni.lnd_o2ib.lnd_conns_per_peer);
        /// How long the LND takes to give up a message.
        #[unit("seconds")]
        "lnd_timeout": Setting i32 = WALKER.tunables(ni).and_then(timeout_of)?;
        /// The type of service, or -1. Absent before Lustre 2.16.
        #[only_if(has!(lnet_ioctl_config_o2iblnd_tunables.lnd_tos))]
        "lnd_tos": Setting i32 = read!(ni.lnd_o2ib.lnd_tos)?;

        [device]
        /// The most work requests that the device allows a queue pair.
        "max_qp_wr": Setting i32 = adapter(ni).map_or(0, |adapter| read!(adapter.ibh_max_qp_wr));
        /// The device's port; 0 while the NI has no device.
        "port": Setting u32 = adapter(ni).map_or(0, |adapter| read!(adapter.ibh_port));
        /// "active", "down" or "fatal", as the device last reported it; "unknown" while the NI has none.
        "port_state": Gauge text = match adapter(ni).map(|adapter| read!(adapter.ibh_state)) {
            Some(IBLND_DEV_PORT_ACTIVE) => "active",
            Some(IBLND_DEV_PORT_DOWN) => "down",
            Some(_) => "fatal",
            None => "unknown",
        };
        /// Attempts in a row to fail over to another device that did not succeed.
        "failed_failovers": Gauge i32 =
            net(ni).and_then(|net| read!(net.ibn_dev)).map(|device| read!(device.ibd_failed_failover))?;
        /// The NI's LND peers, with those that are closed and not yet freed. Deleting it waits for all.
        "allocated_peers": Gauge i32 = net(ni).map(|net| read!(net.ibn_npeers))?;
        /// The same for its connections.
        "allocated_conns": Gauge i32 = net(ni).map(|net| read!(net.ibn_nconns))?;
    };

    const PEER: Table<Locked<kib_peer_ni>> = table! {
        #[of(lnd_peer)] #[lnd("ko2iblnd", "o2ib")] |peer|
        /// Connections between the two NIDs.
        #[metric("lnet_lnd_peer_connections")]
        "active_conns": Gauge u32 = Self::conns(peer).count() as u32;
        /// Messages that wait for a connection.
        #[metric("lnet_lnd_peer_waiting_messages")]
        "waiting_msgs": Gauge u32 = part!(peer.ibp_tx_queue).len();
        /// The peer's attempts to connect that are under way.
        "accepting": Gauge u32 = read!(peer.ibp_accepting);
        /// Our attempts to connect that are under way.
        "connecting": Gauge u32 = read!(peer.ibp_connecting);
        /// Races lost by the peer since the last connection.
        /// At 20 the peer wins.
        #[metric("lnet_lnd_peer_races")]
        "races": Gauge u32 = read!(peer.ibp_races);
        /// Reconnects in a row. A new connection clears it.
        "reconnected": Gauge u32 = read!(peer.ibp_reconnected);
        /// When the peer was last heard from; 0 is never.
        #[unit("Unix seconds")]
        "last_alive": Gauge u64 = unix_seconds(read!(peer.ibp_last_alive));
        /// The LND's references to its peer. We hold none.
        "refcount": Gauge i32 = read!(peer.ibp_kref);
        /// Queued no-ops: the sum of the connections' `tx_queue_noop`.
        "tx_queue_noop": Gauge u32 = sum(peer, |conn| queued!(conn.ibc_tx_noops));
        /// Sends queued for a credit: the sum of the connections' `tx_queue`.
        "tx_queue_cr": Gauge u32 = sum(peer, |conn| queued!(conn.ibc_tx_queue));
        /// The age of the oldest message that waits for a connection; 0 without one.
        #[unit("milliseconds")]
        #[metric("lnet_lnd_peer_oldest_message_age_seconds")]
        "oldest_msg_ms": Gauge u64 = oldest_ms(part!(peer.ibp_tx_queue))?;
        /// Attempts of ours that were rejected, and wait to be made again. They do not count as
        /// `connecting` meanwhile.
        "reconnecting": Gauge u32 = read!(peer.ibp_reconnecting);
        /// How long our oldest request has gone unanswered; 0 without one. Absent before Lustre 2.16.
        #[unit("milliseconds")]
        #[only_if(has!(kib_peer_ni.ibp_connreqs))]
        "connecting_ms": Gauge u64 = part!(peer.ibp_connreqs)?
            .last_entries(|conn| &conn.ibc_list)
            .next()
            .map_or(0, |conn| time::age_ms(read!(conn.ibc_last_send)));
        /// The queue depth that our next request asks for.
        #[snapshot_only]
        "requested_queue_depth": Gauge u32 = read!(peer.ibp_queue_depth);
        /// The smaller queue depth that the device was able to give a connection; 0 if it gave all.
        #[snapshot_only]
        "reduced_queue_depth": Gauge u32 = read!(peer.ibp_queue_depth_mod);
        /// The number of fragments that our next request asks for.
        #[snapshot_only]
        "requested_max_frags": Gauge u32 = read!(peer.ibp_max_frags);
        /// The stamp by which the LND tells that the peer has restarted; 0 before it has connected.
        #[snapshot_only]
        "incarnation": Gauge u64 = read!(peer.ibp_incarnation);
    };

    const CONN: Table<Locked<kib_conn>> = table! {
        #[of(conn)] #[lnd("ko2iblnd", "o2ib")] |conn|
        /// The LND's references to the connection.
        "refcount": Gauge i32 = read!(conn.ibc_refcount);
        /// "established", "connecting" or "closing". The LND unlists a connection as it fails, so
        /// this reads "established".
        "state": Gauge text = state_name(read!(conn.ibc_state));
        /// Sends that the device has not completed.
        #[metric("lnet_connection_posted_sends")]
        "nsends_posted": Gauge i32 = read!(conn.ibc_nsends_posted);
        /// The no-ops among `nsends_posted`.
        "noops_posted": Gauge i32 = read!(conn.ibc_noops_posted);
        /// Sends that the peer has room for.
        #[metric("lnet_connection_credits")]
        "credits": Gauge i32 = read!(conn.ibc_credits);
        /// Credits owed to the peer.
        "outstanding_credits": Gauge i32 = read!(conn.ibc_outstanding_credits);
        /// Credits kept for messages that need a reply.
        "reserved_credits": Gauge i32 = read!(conn.ibc_reserved_credits);
        /// A negative errno. The LND unlists a connection as it fails, so this reads 0; the totals
        /// and the events keep the errno.
        "comms_error": Gauge i32 = read!(conn.ibc_comms_error);
        /// Messages in the connection's send queue.
        /// On o2ib, these are the sends that need a credit.
        #[metric("lnet_connection_queued_messages")]
        "tx_queue": Gauge u32 = queued!(conn.ibc_tx_queue);
        /// Queued sends that need no credit: `PUT_NAK`, `PUT_ACK`, `PUT_DONE` and `GET_DONE`.
        "tx_queue_nocred": Gauge u32 = queued!(conn.ibc_tx_queue_nocred);
        /// Queued sends that need a reserved credit: `PUT_REQ` and `GET_REQ`.
        "tx_queue_rsrvd": Gauge u32 = queued!(conn.ibc_tx_queue_rsrvd);
        /// Queued no-ops.
        "tx_queue_noop": Gauge u32 = queued!(conn.ibc_tx_noops);
        /// Sends that await completion.
        "active_txs": Gauge u32 = queued!(conn.ibc_active_txs);
        /// The queue depth that both ends agreed on.
        #[metric("lnet_connection_queue_depth")]
        "queue_depth": Setting u32 = read!(conn.ibc_queue_depth);
        /// The queue pair's number, as `rdma resource show qp` prints it.
        "qp_num": Setting u32 = qp_num(conn)?;
        /// When it last posted a send.
        #[unit("nanoseconds of CLOCK_MONOTONIC")]
        "last_send_ns": Gauge i64 = read!(conn.ibc_last_send);
        /// The age of the oldest message in the connection's queues; 0 without one.
        /// On o2ib that includes sends that await completion.
        #[unit("milliseconds")]
        #[metric("lnet_connection_oldest_message_age_seconds")]
        "oldest_msg_ms": Gauge u64 = oldest_on(conn)?;
        /// The path MTU, as `lctl conn_list` prints it; 0 on iWARP, which has no path record.
        #[unit("bytes")]
        "path_mtu": Setting u32 = path_mtu(conn)?;
        /// The CPU partition whose threads serve the connection.
        #[snapshot_only]
        "cpt": Setting u32 = read!(conn.ibc_sched).map(|scheduler| read!(scheduler.ibs_cpt))?;
    };

    fn find_close(module: &Module) -> Option<unsafe extern "C" fn(*mut c_void, c_int)> {
        called::kiblnd_close_conn_locked::find(module)
    }

    fn lock(globals: &Shared<kib_data, Unlocked>) -> &Shared<Embedded, Unlocked> {
        part!(globals.kib_global_lock)
    }

    fn is_started(globals: &Shared<kib_data, Unlocked>) -> bool {
        read!(globals.kib_init) != IBLND_INIT_NOTHING as i32
    }

    fn buckets(globals: &Locked<kib_data>) -> Elements<'_, HList<kib_peer_ni>, KibGlobalLock> {
        part!(globals.kib_peers)
    }

    /// 2.15 has a 64-bit NID here, and hashes that itself.
    fn hash_key(nid: &Nid) -> Option<u64> {
        match kib_peer_ni::members().ibp_nid.size() == size_of::<u64>() {
            true => nid.to_short(),
            false => Some(hash::nid_key(nid)),
        }
    }

    fn peers(bucket: &Locked<HList<kib_peer_ni>>) -> impl Iterator<Item = &Locked<kib_peer_ni>> {
        bucket.entries(|peer| &peer.ibp_list)
    }

    fn conns(peer: &Locked<kib_peer_ni>) -> impl Iterator<Item = &Locked<kib_conn>> {
        part!(peer.ibp_conns).entries(|conn| &conn.ibc_list)
    }

    fn peer_nid<K: Holds<Unlocked>>(peer: &Shared<kib_peer_ni, K>) -> LndNid<'_, K> {
        part!(peer.ibp_nid)
    }

    fn local_ni<K: Holds<Unlocked>>(
        peer: &Shared<kib_peer_ni, K>,
    ) -> Option<&Shared<lnet_ni, K::Beyond>> {
        read!(peer.ibp_ni)
    }

    /// Some providers reuse the lowest queue pair number, but completion queue IDs go round.
    fn serial<K: Holds<Unlocked>>(conn: &Shared<kib_conn, K>) -> Option<u64> {
        let queue = read!(conn.ibc_cq)?;
        Some((u64::from(read!(queue.id)) << 32) | u64::from(qp_num(conn)?))
    }

    fn rdma_device(ni: &Locked<lnet_ni>) -> Option<Kobject> {
        let adapter = adapter(ni).filter(|adapter| !read!(adapter.ibh_cmid).is_null())?;
        // SAFETY: The adapter's listener holds up its device's removal, and is taken away only
        // under `kib_global_lock`. A failover that fails leaves an adapter without one.
        let device = unsafe { part!(adapter.ibh_ibdev).assume_valid() };
        let device = read!(device)?;
        // SAFETY: `kobj` is the kobject of an `ib_device`. `ni` shows that `kib_global_lock` is
        // held, which keeps `adapter`, and so its device, live during the call.
        unsafe { Kobject::get(part!(device.kobj).as_ptr().cast()) }
    }
}

const DESCRIPTORS: Table<Usage> = table! { #[of(ni)] #[lnd("ko2iblnd", "o2ib")] |usage|
    [pools]
    /// Descriptors for sends, in the pools of all the NI's CPU partitions.
    #[metric("lnet_ni_descriptors")]
    "descriptors": Gauge u32 = usage.size;
    /// Descriptors for sends that are in use.
    #[metric("lnet_ni_descriptors_used")]
    "descriptors_used": Gauge u32 = usage.used;
    /// CPU partitions that have run out of descriptors and are making more. Senders sleep meanwhile.
    "descriptors_growing": Gauge u32 = usage.growing;
    /// CPU partitions that could not make more descriptors, and have yet to try again. Sends fail
    /// meanwhile.
    "descriptors_failing": Gauge u32 = usage.failing;
};

const REGISTRATIONS: Table<Usage> = table! { #[of(ni)] #[lnd("ko2iblnd", "o2ib")] |usage|
    [pools]
    /// Memory registrations, in the pools of all the NI's CPU partitions.
    #[metric("lnet_ni_registrations")]
    "registrations": Gauge u32 = usage.size;
    /// Memory registrations that are in use.
    #[metric("lnet_ni_registrations_used")]
    "registrations_used": Gauge u32 = usage.used;
    /// Like `descriptors_growing`, for memory registrations.
    "registrations_growing": Gauge u32 = usage.growing;
    /// Like `descriptors_failing`, for memory registrations.
    "registrations_failing": Gauge u32 = usage.failing;
};

const REJECTS: Table<History> = table! {
    #[of(lnd, lnd_peer, failed_peer)] #[lnd("ko2iblnd", "o2ib")] |history|
    [rejects]
    /// Requests to connect that this node rejected.
    /// This and the next two include steps in negotiation, and are kept like the totals.
    #[metric("lnet_lnd_sent_rejects")]
    "rejects_sent": Counter u64 = history.rejects_sent;
    /// Attempts to connect that the peer rejected.
    #[metric("lnet_lnd_received_rejects")]
    "rejects_received": Counter u64 = history.rejects_received;
    /// The reason of the last reject of either kind, as docs/reference/tree.md lists them; empty for none.
    "last_reject": Gauge text = history.last_reject;
};

/// The LND adds to the head of some queues, and to the tail of others. No-ops have no message.
fn oldest_ms<K: Token>(queue: &Shared<List<kib_tx, kib_tx>, K>) -> Option<u64> {
    let age = |tx: &Shared<kib_tx, K::Beyond>| {
        let pointer = part!(tx.tx_lntmsg).get(0);
        read!(pointer).flatten().map(Shared::age_ms)
    };
    let Some(first) = queue.first_entries(|tx| &tx.tx_list).find_map(age) else {
        return Some(0);
    };
    let last = queue.last_entries(|tx| &tx.tx_list).find_map(age);
    Some(first?.max(last.unwrap_or(first)?))
}

fn oldest_on(conn: &Locked<kib_conn>) -> Option<u64> {
    conn.locked(
        |conn| &conn.ibc_lock,
        |conn| {
            let queues = [
                part!(conn.ibc_tx_queue),
                part!(conn.ibc_tx_queue_nocred),
                part!(conn.ibc_tx_queue_rsrvd),
                part!(conn.ibc_active_txs),
            ];
            queues
                .into_iter()
                .try_fold(0, |oldest, queue| Some(oldest_ms(queue)?.max(oldest)))
        },
    )
}

/// `enum ib_mtu` counts from 1, for 256 bytes.
fn path_mtu(conn: &Locked<kib_conn>) -> Option<u32> {
    let id = read!(conn.ibc_cmid)?;
    Some(match read!(id.path_rec).map(|path| read!(path.mtu)) {
        Some(code @ 1..=5) => 128u32.wrapping_shl(code.into()),
        _ => 0,
    })
}

fn net(ni: &Locked<lnet_ni>) -> Option<&Locked<kib_net>> {
    let is_ours = read!(ni.ni_nid).net.kind == O2IBLND as u8;
    // SAFETY: An o2ib NI's data is a `kib_net`, which its shutdown frees only after it has
    // write-locked `kib_global_lock`. `ni` shows that we hold that.
    let data = is_ours.then(|| unsafe { part!(ni.ni_data).assume_valid() })?;
    read!(data)
}

fn timeout_of(tunables: &Locked<kib_tunables>) -> Option<i32> {
    let parameter = read!(tunables.kib_timeout)?;
    timeout(read!(parameter))
}

fn adapter(ni: &Locked<lnet_ni>) -> Option<&Locked<kib_hca_dev>> {
    let net = net(ni)?;
    let device = read!(net.ibn_dev)?;
    read!(device.ibd_hdev)
}

fn sum(peer: &Locked<kib_peer_ni>, length: impl Fn(&Locked<kib_conn>) -> u32) -> u32 {
    O2ib::conns(peer).map(length).fold(0, u32::saturating_add)
}

fn qp_num<K: Holds<Unlocked>>(conn: &Shared<kib_conn, K>) -> Option<u32> {
    let id = read!(conn.ibc_cmid)?;
    let queue_pair = read!(id.qp)?;
    Some(read!(queue_pair.qp_num))
}

fn state_name(state: u32) -> &'static str {
    match state {
        IBLND_CONN_ESTABLISHED => "established",
        ..IBLND_CONN_ESTABLISHED => "connecting",
        _ => "closing",
    }
}
