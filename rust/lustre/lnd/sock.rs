// SPDX-License-Identifier: GPL-2.0

//! ksocklnd.

use super::{
    global_lock::{masking, Masks},
    hook::Observe,
    timeout, unix_seconds,
    walk::Walker,
    About, Direction, History, Hook, Lnd, Observation,
};
use crate::{
    bindings as c,
    lustre::{
        build,
        hints::SOCK_HINTS,
        layout::{
            self, called, has, hooked, ksock_conn, ksock_nal_data, ksock_peer_ni, ksock_tunables,
            lnet_ni,
            locks::{Holds, KsndGlobalLock, KssLock, Unlocked},
            part, read,
            types::{Elements, Embedded, HList, LndNid},
            Shared, Views,
        },
        lnet::symbols,
    },
    os::Module,
    plain::{
        hash,
        nid::{Nid, Pair},
        table::{table, Table},
    },
};
use kernel::prelude::*;

pub(super) static WALKER: Walker<Sock> = Walker::new();

type Locked<T> = Shared<T, KsndGlobalLock>;

pub(super) struct Sock;

// SAFETY: `ksocknal_shutdown()` begins by deleting the NI's peers under `ksnd_global_lock`, and
// `ksocknal_close_conn_locked()` unlists the connection.
unsafe impl Lnd for Sock {
    type Lock = KsndGlobalLock;
    type Globals = ksock_nal_data;
    type Tunables = ksock_tunables;
    type Peer = ksock_peer_ni;
    type Conn = ksock_conn;

    const ABOUT: &'static About = &About {
        name: "ksocklnd",
        module: || c"ksocklnd",
        net_type: layout::SOCKLND as u8,
        build_id: build::sock_id,
        globals: "ksocknal_data",
        tunables: "ksocknal_tunables",
        timed_as: 2,
        history: HISTORY,
        hooks: &[
            // It is called once for each connection, under the same hold that lists it.
            Hook::of::<hooked::ksocknal_lib_zc_capable>(),
            Hook::of::<hooked::lnet_connect_console_error>(),
            Hook::of::<hooked::ksocknal_peer_failed>(),
            Hook::of::<hooked::ksocknal_close_conn_locked>(),
        ],
        hints: SOCK_HINTS,
    };
    const MASKS: Masks = Masks::BottomHalves;

    // Fields without a comment are described in `o2ib.rs`.
    const NI: Table<Locked<lnet_ni>> = table! {
        #[of(ni)] #[lnd("ksocklnd", "tcp")] |ni|
        [lnd_tunables]
        "lnd_conns_per_peer": Setting u32 = read!(ni.lnd_sock.lnd_conns_per_peer);
        "lnd_timeout": Setting i32 = WALKER.tunables(ni).and_then(timeout_of)?;
        #[only_if(has!(lnet_ioctl_config_socklnd_tunables.lnd_tos))]
        "lnd_tos": Setting i32 = read!(ni.lnd_sock.lnd_tos)?;
    };

    const PEER: Table<Locked<ksock_peer_ni>> = table! {
        #[of(lnd_peer)] #[lnd("ksocklnd", "tcp")] |peer|
        "active_conns": Gauge u32 = Self::conns(peer).count() as u32;
        "waiting_msgs": Gauge u32 = part!(peer.ksnp_tx_queue).len();
        "accepting": Gauge i32 = read!(peer.ksnp_accepting);
        "connecting": Gauge u32 = read!(peer.ksnp_conn_cb).map_or(0, |cb| read!(cb.ksnr_connecting));
        "last_alive": Gauge u64 = unix_seconds(read!(peer.ksnp_last_alive));
        "refcount": Gauge i32 = read!(peer.ksnp_refcount);
        /// Attempts in a row that had to be repeated; 0 if we have never connected to this peer.
        /// Absent before Lustre 2.17.
        // A peer that only ever connected to us has no `conn_cb`.
        #[only_if(has!(ksock_conn_cb.ksnr_retry_count))]
        "retry_count": Gauge u32 =
            read!(peer.ksnp_conn_cb).map_or(Some(0), |cb| read!(cb.ksnr_retry_count))?;
        /// The time between attempts; 0 if we have never connected to this peer.
        #[unit("seconds")]
        "retry_interval": Gauge i64 =
            read!(peer.ksnp_conn_cb).map_or(0, |cb| read!(cb.ksnr_retry_interval));
        /// Connections wanted of each bulk type; 0 if we have never connected to this peer.
        "max_conns": Setting u32 = read!(peer.ksnp_conn_cb).map_or(0, |cb| read!(cb.ksnr_max_conns));
    };

    const CONN: Table<Locked<ksock_conn>> = table! {
        #[of(conn)] #[lnd("ksocklnd", "tcp")] |conn|
        "refcount": Gauge i32 = read!(conn.ksnc_conn_refcount);
        /// "control", "bulk_in", "bulk_out", or "any" without typed connections.
        "type": Setting text = type_name(read!(conn.ksnc_type));
        "tx_queue": Gauge u32 = queued(conn)?;
        /// Bytes that the socket has not taken.
        #[unit("bytes")]
        #[metric("lnet_connection_queued_bytes")]
        "tx_queued_bytes": Gauge i32 = read!(conn.ksnc_tx_nob);
        /// What it is reading: 1 socklnd's header, 2 LNet's header, 3 or 4 nothing until LNet has
        /// parsed that, 5 the payload, 6 bytes to be skipped.
        "rx_state": Gauge u32 = read!(conn.ksnc_rx_state);
        /// The local TCP port, as `ss` prints it.
        "local_port": Setting u32 = port(part!(conn.ksnc_myaddr));
        /// The peer's TCP port, as `ss` prints it.
        "peer_port": Setting u32 = port(part!(conn.ksnc_peeraddr));
    };

    fn find_close(module: &Module) -> Option<unsafe extern "C" fn(*mut c_void, c_int)> {
        called::ksocknal_close_conn_locked::find(module)
    }

    fn lock(globals: &Shared<ksock_nal_data, Unlocked>) -> &Shared<Embedded, Unlocked> {
        part!(globals.ksnd_global_lock)
    }

    fn is_started(globals: &Shared<ksock_nal_data, Unlocked>) -> bool {
        read!(globals.ksnd_init) != layout::SOCKNAL_INIT_NOTHING as i32
    }

    fn buckets(
        globals: &Locked<ksock_nal_data>,
    ) -> Elements<'_, HList<ksock_peer_ni>, KsndGlobalLock> {
        part!(globals.ksnd_peers)
    }

    fn hash_key(nid: &Nid) -> Option<u64> {
        Some(hash::nid_key(nid))
    }

    fn peers(
        bucket: &Locked<HList<ksock_peer_ni>>,
    ) -> impl Iterator<Item = &Locked<ksock_peer_ni>> {
        bucket.entries(|peer| &peer.ksnp_list)
    }

    fn conns(peer: &Locked<ksock_peer_ni>) -> impl Iterator<Item = &Locked<ksock_conn>> {
        part!(peer.ksnp_conns).entries(|conn| &conn.ksnc_list)
    }

    fn peer_nid<K: Holds<Unlocked>>(peer: &Shared<ksock_peer_ni, K>) -> LndNid<'_, K> {
        part!(peer.nid)
    }

    fn local_ni<K: Holds<Unlocked>>(
        peer: &Shared<ksock_peer_ni, K>,
    ) -> Option<&Shared<lnet_ni, K::Beyond>> {
        read!(peer.ksnp_ni)
    }

    fn serial<K: Holds<Unlocked>>(conn: &Shared<ksock_conn, K>) -> Option<u64> {
        // SAFETY: `conn` is listed, under `ksnd_global_lock` or as the argument of a hooked
        // function. A listed connection holds a reference to `ksnc_sock`.
        Some(unsafe { c::shim_socket_cookie(read!(conn.ksnc_sock)) })
    }
}

// ksocklnd's reaper clears its own `ksnp_error` just after the close.
const HISTORY: Table<History> = table! {
    #[of(lnd_peer)] #[lnd("ksocklnd", "tcp")] |history|
    /// The negative errno with which its last connection closed, until the next is made.
    /// Like the totals, it is kept by `lnet_sysfs` and cleared by a reset. With polling it is 0.
    "error": Gauge i32 = history.close_error;
};

fn timeout_of(tunables: &Locked<ksock_tunables>) -> Option<i32> {
    let parameter = read!(tunables.ksnd_timeout)?;
    timeout(read!(parameter))
}

fn queued(conn: &Locked<ksock_conn>) -> Option<u32> {
    let scheduler = read!(conn.ksnc_scheduler)?;
    let lock = part!(scheduler.kss_lock).as_ptr();
    // SAFETY: `lock` is the `kss_lock` of the connection's own scheduler. `conn` shows that
    // `ksnd_global_lock` is held, which keeps the scheduler live and in which `kss_lock` nests.
    // `kss_lock` is held for as long as the `KssLock` token is used.
    Some(masking(Masks::BottomHalves, || unsafe {
        c::shim_spin_lock(lock);
        let conn = conn.holding::<KssLock>();
        let length = part!(conn.ksnc_tx_queue).len();
        c::shim_spin_unlock(lock);
        length
    }))
}

fn type_name(conn_type: i32) -> &'static str {
    match conn_type as u32 {
        layout::SOCKLND_CONN_ANY => "any",
        layout::SOCKLND_CONN_CONTROL => "control",
        layout::SOCKLND_CONN_BULK_IN => "bulk_in",
        layout::SOCKLND_CONN_BULK_OUT => "bulk_out",
        _ => "unknown",
    }
}

fn port<K>(address: &Shared<Embedded, K>) -> u16 {
    // SAFETY: Each caller passes `ksnc_myaddr` or `ksnc_peeraddr`, which are `sockaddr_storage`.
    // `ksnd_global_lock` keeps their connection live, or in a hook, the hooked function's caller.
    unsafe { c::shim_sockaddr_port(address.as_ptr()) }
}

fn pair_of(conn: &Shared<ksock_conn, Unlocked>) -> Option<Pair> {
    Sock::pair(read!(conn.ksnc_peer)?)
}

impl Observe for hooked::ksocknal_lib_zc_capable {
    fn observe((conn,): Views<'_, Self>) -> Option<Observation> {
        let conn = conn?;
        let direction = match symbols()
            .ok()?
            .is_acceptor_port(port(part!(conn.ksnc_myaddr)))
        {
            true => Direction::Passive,
            false => Direction::Active,
        };
        Some(Observation::Connected(
            pair_of(conn)?,
            Sock::key(conn),
            direction,
        ))
    }
}

impl Observe for hooked::lnet_connect_console_error {
    fn observe((errno, nid): Views<'_, Self>) -> Option<Observation> {
        Some(Observation::ConnectError(read!(nid)?, errno))
    }
}

impl Observe for hooked::ksocknal_peer_failed {
    fn observe((peer,): Views<'_, Self>) -> Option<Observation> {
        Some(Observation::PeerFailed(Sock::pair(peer?)?))
    }
}

impl Observe for hooked::ksocknal_close_conn_locked {
    fn observe((conn, errno): Views<'_, Self>) -> Option<Observation> {
        Some(Observation::Closed(
            pair_of(conn?)?,
            Sock::key(conn?),
            errno,
        ))
    }
}
