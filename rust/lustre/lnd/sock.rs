// SPDX-License-Identifier: GPL-2.0

//! ksocklnd.

use super::{
    global_lock::{masking, Masks},
    unix_seconds, About, Direction, Hook, Lnd, Observation,
};
use crate::{
    bindings as c,
    lustre::shared::{part, read, Shared},
    plain::{
        nid::Pair,
        table::{table, Table},
    },
};
use core::mem::offset_of;

pub(super) struct Sock;

// SAFETY: `ksocknal_shutdown()` begins by deleting the NI's peers under `ksnd_global_lock`, and
// `ksocknal_close_conn_locked()` unlists the connection.
unsafe impl Lnd for Sock {
    type Globals = c::ksock_nal_data;
    type Peer = c::ksock_peer_ni;
    type Conn = c::ksock_conn;

    const ABOUT: &'static About = &About {
        module: c"ksocklnd",
        net_type: c::SOCKLND as u8,
        build_id: c::BUILD_ID_SOCK,
        globals: "ksocknal_data",
        close: "ksocknal_close_conn_locked",
        timed_as: 2,
        hooks: &[
            // It is called once for each connection, under the same hold that lists it.
            Hook {
                function: "ksocknal_lib_zc_capable",
                in_lnet: false,
                observe: on_connect,
            },
            Hook {
                function: "lnet_connect_console_error",
                in_lnet: true,
                observe: on_cause,
            },
            Hook {
                function: "ksocknal_peer_failed",
                in_lnet: false,
                observe: on_failure,
            },
            Hook {
                function: "ksocknal_close_conn_locked",
                in_lnet: false,
                observe: on_close,
            },
        ],
        hints: &["ksocknal_create_peer", "ksocknal_destroy_peer"],
    };
    const MASKS: Masks = Masks::BottomHalves;

    const NI: Table<Shared<c::lnet_ni>> = table! { |ni|
        "lnd_conns_per_peer": Setting u32 =
            read!(ni.ni_lnd_tunables.lnd_tun_u.lnd_sock.lnd_conns_per_peer);
        "lnd_timeout": Setting i32 = ni.lnd_timeout()?;
        "lnd_tos": Setting i32 = read!(ni.ni_lnd_tunables.lnd_tun_u.lnd_sock.lnd_tos);
    };

    const PEER: Table<Shared<c::ksock_peer_ni>> = table! { |peer|
        "active_conns": Gauge u32 = Self::conns(peer).count() as u32;
        "waiting_msgs": Gauge u32 = waiting(peer);
        "accepting": Gauge i32 = read!(peer.ksnp_accepting);
        "connecting": Gauge u32 = dialler(peer).is_some_and(is_connecting);
        "last_alive": Gauge u64 = unix_seconds(read!(peer.ksnp_last_alive));
        "refcount": Gauge i32 = read!(peer.ksnp_refcount);
        "error": Gauge i32 = read!(peer.ksnp_error);
        #[cfg(has_retry_count)]
        "retry_count": Gauge u32 = dialler(peer).map_or(0, |dialler| read!(dialler.ksnr_retry_count));
        "retry_interval": Gauge i64 =
            dialler(peer).map_or(0, |dialler| read!(dialler.ksnr_retry_interval));
        "max_conns": Setting u32 = dialler(peer).map_or(0, |dialler| read!(dialler.ksnr_max_conns));
    };

    const CONN: Table<Shared<c::ksock_conn>> = table! { |conn|
        "refcount": Gauge i32 = read!(conn.ksnc_conn_refcount);
        "type": Setting text = type_name(conn);
        "tx_queue": Gauge u32 = queued(conn)?;
        "tx_queued_bytes": Gauge i32 = read!(conn.ksnc_tx_nob);
        "rx_state": Gauge u32 = read!(conn.ksnc_rx_state);
        "local_port": Setting u32 = port(part!(conn.ksnc_myaddr));
        "peer_port": Setting u32 = port(part!(conn.ksnc_peeraddr));
    };

    fn lock(globals: &Shared<c::ksock_nal_data>) -> &Shared<c::rwlock_t> {
        part!(globals.ksnd_global_lock)
    }

    fn buckets(globals: &Shared<c::ksock_nal_data>) -> &[Shared<c::hlist_head>] {
        part!(globals.ksnd_peers).items()
    }

    fn peers(bucket: &Shared<c::hlist_head>) -> impl Iterator<Item = &Shared<c::ksock_peer_ni>> {
        // SAFETY: The global lock is held.
        unsafe { bucket.entries(offset_of!(c::ksock_peer_ni, ksnp_list)) }
    }

    fn peer_nid(peer: &Shared<c::ksock_peer_ni>) -> &Shared<c::lnet_nid> {
        part!(peer.ksnp_id.nid)
    }

    fn local_ni(peer: &Shared<c::ksock_peer_ni>) -> *mut c::lnet_ni {
        read!(peer.ksnp_ni)
    }

    fn conns(peer: &Shared<c::ksock_peer_ni>) -> impl Iterator<Item = &Shared<c::ksock_conn>> {
        let conns = part!(peer.ksnp_conns);
        // SAFETY: The global lock is held.
        unsafe { conns.entries(offset_of!(c::ksock_conn, ksnc_list)) }
    }

    fn serial(conn: &Shared<c::ksock_conn>) -> u64 {
        let socket = read!(conn.ksnc_sock);
        // SAFETY: A listed connection has its socket.
        unsafe { c::shim_sock_cookie(socket) }
    }
}

/// What makes a peer's outgoing connections. A peer that only ever called us has none.
fn dialler(peer: &Shared<c::ksock_peer_ni>) -> Option<&Shared<c::ksock_conn_cb>> {
    let dialler = read!(peer.ksnp_conn_cb);
    // SAFETY: The peer holds it, and lets go under the global lock.
    unsafe { Shared::new(dialler) }
}

fn is_connecting(dialler: &Shared<c::ksock_conn_cb>) -> bool {
    // SAFETY: It is live.
    unsafe { c::shim_sock_connecting(dialler.as_ptr()) }
}

fn waiting(peer: &Shared<c::ksock_peer_ni>) -> u32 {
    let queue = part!(peer.ksnp_tx_queue);
    // SAFETY: The global lock is held.
    unsafe { queue.len() }
}

fn queued(conn: &Shared<c::ksock_conn>) -> Option<u32> {
    let (scheduler, queue) = (read!(conn.ksnc_scheduler), part!(conn.ksnc_tx_queue));
    // SAFETY: Schedulers last as long as the globals.
    let scheduler = unsafe { Shared::new(scheduler) }?;
    let lock = part!(scheduler.kss_lock);
    // SAFETY: This is the queue's lock, which nests in the global one.
    let count = || unsafe { queue.len() };
    Some(masking(Masks::BottomHalves, || lock.holding(count)))
}

fn type_name(conn: &Shared<c::ksock_conn>) -> &'static str {
    // SAFETY: It is live.
    match unsafe { c::shim_sock_conn_type(conn.as_ptr()) } as u32 {
        c::SOCKLND_CONN_ANY => "any",
        c::SOCKLND_CONN_CONTROL => "control",
        c::SOCKLND_CONN_BULK_IN => "bulk_in",
        c::SOCKLND_CONN_BULK_OUT => "bulk_out",
        _ => "unknown",
    }
}

fn port(address: &Shared<c::__kernel_sockaddr_storage>) -> u16 {
    // SAFETY: It is live.
    unsafe { c::shim_sockaddr_port(address.as_ptr()) }
}

/// # Safety
///
/// `conn` is a listed connection, and the hooked function's caller holds the global lock.
unsafe fn hooked<'a>(conn: usize) -> Option<(&'a Shared<c::ksock_conn>, Pair)> {
    // SAFETY: By the contract.
    let conn = unsafe { Shared::new(conn as *const c::ksock_conn) }?;
    let peer = read!(conn.ksnc_peer);
    // SAFETY: A connection holds its peer.
    Some((conn, Sock::pair(unsafe { Shared::new(peer) }?)?))
}

/// # Safety
///
/// The arguments are those of `ksocknal_lib_zc_capable()`.
unsafe fn on_connect([conn, ..]: [usize; 3]) -> Option<Observation> {
    // SAFETY: By the contract.
    let (conn, pair) = unsafe { hooked(conn) }?;
    let local_port = port(part!(conn.ksnc_myaddr));
    // SAFETY: It only reads parameters.
    let was_accepted = unsafe { c::shim_is_acceptor_port(local_port) };
    let direction = if was_accepted {
        Direction::Passive
    } else {
        Direction::Active
    };
    Some(Observation::Connected(pair, Sock::key(conn), direction))
}

/// # Safety
///
/// The arguments are those of `lnet_connect_console_error()`.
unsafe fn on_cause([errno, nid, _]: [usize; 3]) -> Option<Observation> {
    // SAFETY: By the contract.
    let nid = unsafe { Shared::new(nid as *const c::lnet_nid) }?;
    Some(Observation::Cause(read!(nid), errno as i32))
}

/// # Safety
///
/// The arguments are those of `ksocknal_peer_failed()`.
unsafe fn on_failure([peer, ..]: [usize; 3]) -> Option<Observation> {
    // SAFETY: By the contract.
    Some(Observation::GaveUp(Sock::pair(unsafe {
        Shared::new(peer as *const _)
    }?)?))
}

/// # Safety
///
/// The arguments are those of `ksocknal_close_conn_locked()`.
unsafe fn on_close([conn, errno, _]: [usize; 3]) -> Option<Observation> {
    // SAFETY: By the contract.
    let (conn, pair) = unsafe { hooked(conn) }?;
    Some(Observation::Closed(pair, Sock::key(conn), errno as i32))
}
