// SPDX-License-Identifier: GPL-2.0

//! ko2iblnd.

use super::{global_lock::Masks, unix_seconds, About, Direction, Hook, Lnd, Observation};
use crate::{
    bindings as c,
    lustre::shared::{part, read, Shared},
    plain::{
        nid::Pair,
        table::{table, Table},
    },
};
use core::{mem::offset_of, ptr::null_mut};

pub(super) struct O2ib;

/// The length of one of a connection's queues.
macro_rules! queued {
    ($conn:ident.$queue:ident) => {{
        let queue = part!($conn.$queue);
        // SAFETY: This is the queue's lock, which nests in the global one.
        part!($conn.ibc_lock).holding(|| unsafe { queue.len() })
    }};
}

macro_rules! tunable {
    ($ni:ident.$name:ident) => {
        read!($ni.ni_lnd_tunables.lnd_tun_u.lnd_o2ib.$name)
    };
}

// SAFETY: `kiblnd_shutdown()` begins by write-locking `kib_global_lock`, and
// `kiblnd_close_conn_locked()` unlists an established connection, as every listed one is.
unsafe impl Lnd for O2ib {
    type Globals = c::kib_data;
    type Peer = c::kib_peer_ni;
    type Conn = c::kib_conn;

    const ABOUT: &'static About = &About {
        module: c"ko2iblnd",
        net_type: c::O2IBLND as u8,
        build_id: c::BUILD_ID_O2IB,
        globals: "kiblnd_data",
        close: "kiblnd_close_conn_locked",
        timed_as: 1,
        hooks: &[
            Hook {
                function: "kiblnd_connreq_done",
                in_lnet: false,
                observe: on_connect,
            },
            Hook {
                function: "kiblnd_peer_connect_failed",
                in_lnet: false,
                observe: on_failure,
            },
            Hook {
                function: "kiblnd_close_conn_locked",
                in_lnet: false,
                observe: on_close,
            },
        ],
        hints: &["kiblnd_create_peer", "kiblnd_destroy_peer"],
    };
    const MASKS: Masks = Masks::Interrupts;

    const NI: Table<Shared<c::lnet_ni>> = table! { |ni|
        "lnd_peercredits_hiw": Setting u32 = tunable!(ni.lnd_peercredits_hiw);
        "lnd_map_on_demand": Setting u32 = tunable!(ni.lnd_map_on_demand) != 0;
        "lnd_concurrent_sends": Setting u32 = tunable!(ni.lnd_concurrent_sends);
        "lnd_fmr_pool_size": Setting u32 = tunable!(ni.lnd_fmr_pool_size);
        "lnd_fmr_flush_trigger": Setting u32 = tunable!(ni.lnd_fmr_flush_trigger);
        "lnd_fmr_cache": Setting u32 = tunable!(ni.lnd_fmr_cache);
        "lnd_ntx": Setting u32 = tunable!(ni.lnd_ntx);
        "lnd_conns_per_peer": Setting u32 = tunable!(ni.lnd_conns_per_peer);
        "lnd_timeout": Setting i32 = ni.lnd_timeout()?;
        "lnd_tos": Setting i32 = tunable!(ni.lnd_tos);
        "max_qp_wr": Setting i32 = adapter(ni).map_or(0, |adapter| read!(adapter.ibh_max_qp_wr));
    };

    const PEER: Table<Shared<c::kib_peer_ni>> = table! { |peer|
        "active_conns": Gauge u32 = Self::conns(peer).count() as u32;
        "waiting_msgs": Gauge u32 = waiting(peer);
        "accepting": Gauge u32 = read!(peer.ibp_accepting);
        "connecting": Gauge u32 = read!(peer.ibp_connecting);
        "races": Gauge u32 = read!(peer.ibp_races);
        "reconnected": Gauge u32 = read!(peer.ibp_reconnected);
        "last_alive": Gauge u64 = unix_seconds(read!(peer.ibp_last_alive));
        "refcount": Gauge i32 = read!(peer.ibp_kref);
        "tx_queue_noop": Gauge u32 = sum(peer, |conn| queued!(conn.ibc_tx_noops));
        "tx_queue_cr": Gauge u32 = sum(peer, |conn| queued!(conn.ibc_tx_queue));
    };

    const CONN: Table<Shared<c::kib_conn>> = table! { |conn|
        "refcount": Gauge i32 = read!(conn.ibc_refcount);
        "state": Gauge text = state_name(read!(conn.ibc_state));
        "nsends_posted": Gauge i32 = read!(conn.ibc_nsends_posted);
        "noops_posted": Gauge i32 = read!(conn.ibc_noops_posted);
        "credits": Gauge i32 = read!(conn.ibc_credits);
        "outstanding_credits": Gauge i32 = read!(conn.ibc_outstanding_credits);
        "reserved_credits": Gauge i32 = read!(conn.ibc_reserved_credits);
        "comms_error": Gauge i32 = read!(conn.ibc_comms_error);
        "tx_queue": Gauge u32 = queued!(conn.ibc_tx_queue);
        "tx_queue_nocred": Gauge u32 = queued!(conn.ibc_tx_queue_nocred);
        "tx_queue_rsrvd": Gauge u32 = queued!(conn.ibc_tx_queue_rsrvd);
        "tx_queue_noop": Gauge u32 = queued!(conn.ibc_tx_noops);
        "active_txs": Gauge u32 = queued!(conn.ibc_active_txs);
        "queue_depth": Setting u32 = read!(conn.ibc_queue_depth);
        "qp_num": Setting u32 = qp_num(conn);
        "last_send_ns": Gauge i64 = read!(conn.ibc_last_send);
    };

    fn lock(globals: &Shared<c::kib_data>) -> &Shared<c::rwlock_t> {
        part!(globals.kib_global_lock)
    }

    fn buckets(globals: &Shared<c::kib_data>) -> &[Shared<c::hlist_head>] {
        part!(globals.kib_peers).items()
    }

    fn peers(bucket: &Shared<c::hlist_head>) -> impl Iterator<Item = &Shared<c::kib_peer_ni>> {
        // SAFETY: The global lock is held.
        unsafe { bucket.entries(offset_of!(c::kib_peer_ni, ibp_list)) }
    }

    fn peer_nid(peer: &Shared<c::kib_peer_ni>) -> &Shared<c::lnet_nid> {
        part!(peer.ibp_nid)
    }

    fn local_ni(peer: &Shared<c::kib_peer_ni>) -> *mut c::lnet_ni {
        read!(peer.ibp_ni)
    }

    fn conns(peer: &Shared<c::kib_peer_ni>) -> impl Iterator<Item = &Shared<c::kib_conn>> {
        let conns = part!(peer.ibp_conns);
        // SAFETY: The global lock is held.
        unsafe { conns.entries(offset_of!(c::kib_conn, ibc_list)) }
    }

    /// Some providers reuse the lowest queue pair number, but completion queue IDs go round.
    fn serial(conn: &Shared<c::kib_conn>) -> u64 {
        let queue = read!(conn.ibc_cq);
        // SAFETY: A connection has its completion queue from its creation to its destruction.
        let queue_id = unsafe { c::shim_cq_id(queue) };
        (u64::from(queue_id) << 32) | u64::from(qp_num(conn))
    }

    fn rdma_device(ni: &Shared<c::lnet_ni>) -> *mut kernel::bindings::kobject {
        match adapter(ni).map(|adapter| read!(adapter.ibh_ibdev)) {
            // SAFETY: The adapter holds its device.
            Some(device) if !device.is_null() => unsafe { c::shim_ib_device_kobject(device) },
            _ => null_mut(),
        }
    }
}

fn adapter(ni: &Shared<c::lnet_ni>) -> Option<&Shared<c::kib_hca_dev>> {
    let net = read!(ni.ni_data);
    // SAFETY: A started NI has its net and device, and failover swaps adapters under the global lock.
    unsafe {
        let net = net.cast::<c::kib_net>().cast_const();
        let device = (*net).ibn_dev;
        Shared::new((*device).ibd_hdev)
    }
}

fn waiting(peer: &Shared<c::kib_peer_ni>) -> u32 {
    let queue = part!(peer.ibp_tx_queue);
    // SAFETY: The global lock is held.
    unsafe { queue.len() }
}

fn sum(peer: &Shared<c::kib_peer_ni>, length: impl Fn(&Shared<c::kib_conn>) -> u32) -> u32 {
    O2ib::conns(peer).map(length).fold(0, u32::saturating_add)
}

fn qp_num(conn: &Shared<c::kib_conn>) -> u32 {
    let id = read!(conn.ibc_cmid);
    // SAFETY: A connection has its queue pair from its creation to its destruction.
    unsafe { c::shim_qp_num(id) }
}

fn state_name(state: i32) -> &'static str {
    match state as u32 {
        c::IBLND_CONN_ESTABLISHED => "established",
        ..c::IBLND_CONN_ESTABLISHED => "connecting",
        _ => "closing",
    }
}

/// # Safety
///
/// `conn` is a connection that the hooked function's caller holds.
unsafe fn hooked<'a>(conn: usize) -> Option<(&'a Shared<c::kib_conn>, Pair)> {
    // SAFETY: By the contract.
    let conn = unsafe { Shared::new(conn as *const c::kib_conn) }?;
    let peer = read!(conn.ibc_peer);
    // SAFETY: A connection holds its peer.
    Some((conn, O2ib::pair(unsafe { Shared::new(peer) }?)?))
}

/// # Safety
///
/// The arguments are those of `kiblnd_connreq_done()`.
unsafe fn on_connect([conn, status, _]: [usize; 3]) -> Option<Observation> {
    // SAFETY: By the contract.
    let (conn, pair) = unsafe { hooked(conn) }?;
    let direction = match read!(conn.ibc_state) as u32 {
        c::IBLND_CONN_ACTIVE_CONNECT => Direction::Active,
        _ => Direction::Passive,
    };
    // A failure goes on to the next hook.
    (status as i32 == 0).then(|| Observation::Connected(pair, O2ib::key(conn), direction))
}

/// # Safety
///
/// The arguments are those of `kiblnd_peer_connect_failed()`.
unsafe fn on_failure([peer, active, errno]: [usize; 3]) -> Option<Observation> {
    // SAFETY: By the contract.
    let pair = O2ib::pair(unsafe { Shared::new(peer as *const _) }?)?;
    let direction = if active as i32 != 0 {
        Direction::Active
    } else {
        Direction::Passive
    };
    Some(Observation::Failed(pair, direction, errno as i32))
}

/// # Safety
///
/// The arguments are those of `kiblnd_close_conn_locked()`.
unsafe fn on_close([conn, errno, _]: [usize; 3]) -> Option<Observation> {
    // SAFETY: By the contract.
    let (conn, pair) = unsafe { hooked(conn) }?;
    // It is called again for each error that a closing connection meets.
    let is_first = read!(conn.ibc_state) as u32 == c::IBLND_CONN_ESTABLISHED;
    is_first.then(|| Observation::Closed(pair, O2ib::key(conn), errno as i32))
}
