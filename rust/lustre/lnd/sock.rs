// SPDX-License-Identifier: GPL-2.0

//! ksocklnd.

mod threads;

use super::{
    global_lock::Masks, hook::Observe, nids, timeout, walk::Walker, About, Direction, History,
    Hook, Lnd, Observation, ThreadQueue,
};
use crate::{
    bindings as c,
    lustre::{
        build,
        layout::{
            self, called, has, hooked, ksock_conn, ksock_nal_data, ksock_peer_ni, ksock_tunables,
            ksock_tx, lnet_ni,
            locks::{Holds, KsndGlobalLock, KssLock, Token, Unlocked},
            part, read,
            types::{Elements, Embedded, HList, List, LndNid},
            Shared, Views,
        },
        lnet::symbols,
        message,
        time::unix_seconds,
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
        shutdown: "ksocknal_shutdown",
        timed_as: 2,
        history: HISTORY,
        rejects: History::UNPUBLISHED,
        hooks: &[
            // It is called once for each connection, under the same hold that lists it.
            Hook::of::<hooked::ksocknal_lib_zc_capable>(),
            Hook::of::<hooked::lnet_connect_console_error>(),
            Hook::of::<hooked::ksocknal_peer_failed>(),
            Hook::of::<hooked::ksocknal_close_conn_locked>(),
        ],
        hints: &[
            Hook::of::<hooked::ksocknal_create_peer>(),
            Hook::of::<hooked::ksocknal_destroy_peer>(),
        ],
    };
    const MASKS: Masks = Masks::BottomHalves;
    const QUEUES: &'static [ThreadQueue<Self>] = threads::QUEUES;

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
        "oldest_msg_ms": Gauge u64 = oldest_ms(part!(peer.ksnp_tx_queue))?;
        /// Zero-copy sends that the peer has yet to acknowledge; 256 stands for that or more.
        "zc_requests": Gauge u32 =
            peer.locked(|peer| &peer.ksnp_lock, |peer| part!(peer.ksnp_zc_req_list).bounded_len());
        /// When the LND may try again to connect; 0 unless its last attempt failed.
        #[unit("Unix seconds")]
        #[snapshot_only]
        "retry_time": Gauge u64 = read!(peer.ksnp_conn_cb)
            .filter(|cb| read!(cb.ksnr_retry_interval) != 0)
            .map_or(0, |cb| unix_seconds(read!(cb.ksnr_timeout)));
    };

    const CONN: Table<Locked<ksock_conn>> = table! {
        #[of(conn)] #[lnd("ksocklnd", "tcp")] |conn|
        "refcount": Gauge i32 = read!(conn.ksnc_conn_refcount);
        /// "control", "bulk_in", "bulk_out", or "any" without typed connections.
        "type": Setting text = type_name(read!(conn.ksnc_type));
        "tx_queue": Gauge u32 = with_queue(conn, |queue| queue.len())?;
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
        "oldest_msg_ms": Gauge u64 = with_queue(conn, oldest_ms)??;
        /// TCP's smoothed round-trip time; 0 until it has measured one.
        #[unit("microseconds")]
        #[metric("lnet_connection_round_trip_seconds")]
        "rtt_us": Gauge u32 = tcp(conn).rtt_us;
        /// Segments that TCP has sent again since the connection was made. No reset clears it.
        #[metric("lnet_connection_retransmitted_segments")]
        "retransmits": Gauge u32 = tcp(conn).retransmits;
        /// Bytes in the socket that the peer has not acknowledged: the `Send-Q` of `ss`.
        #[unit("bytes")]
        #[snapshot_only]
        "unacked_bytes": Gauge u32 = tcp(conn).unacked_bytes;
        /// TCP's timeouts in a row, because the peer is silent or has no room.
        #[snapshot_only]
        "backoff": Gauge u32 = tcp(conn).backoff;
        /// When the LND closes the connection unless sending goes on; 0 with nothing to send.
        #[unit("Unix seconds")]
        #[snapshot_only]
        "tx_deadline": Gauge u64 = match (read!(conn.ksnc_tx_nob), tcp(conn).unacked_bytes) {
            (0, 0) => 0,
            _ => unix_seconds(read!(conn.ksnc_tx_deadline)),
        };
        /// The same for a message that is partly received; 0 without one.
        #[unit("Unix seconds")]
        #[snapshot_only]
        "rx_deadline": Gauge u64 = match read!(conn.ksnc_rx_started) {
            0 => 0,
            _ => unix_seconds(read!(conn.ksnc_rx_deadline)),
        };
        #[snapshot_only]
        "cpt": Setting u32 = read!(conn.ksnc_scheduler).map(|scheduler| read!(scheduler.kss_cpt))?;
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

type TxQueue<K> = Shared<List<ksock_tx, ksock_tx>, K>;

/// A no-op, which has no message, can be at the head.
fn oldest_ms<K: Token>(queue: &TxQueue<K>) -> Option<u64> {
    let mut queued = queue.first_entries(|tx| &tx.tx_list);
    message::age_ms(queued.find_map(|tx| read!(tx.tx_lnetmsg)))
}

fn tcp(conn: &Locked<ksock_conn>) -> c::shim_tcp {
    let mut state = c::shim_tcp {
        unacked_bytes: 0,
        retransmits: 0,
        rtt_us: 0,
        backoff: 0,
    };
    // SAFETY: `conn` shows that `ksnd_global_lock` is held, which keeps the connection listed. A
    // listed connection holds a reference to `ksnc_sock`, which is a TCP socket.
    unsafe { c::shim_socket_tcp(read!(conn.ksnc_sock), &mut state) };
    state
}

fn with_queue<R>(
    conn: &Locked<ksock_conn>,
    work: impl FnOnce(&TxQueue<KssLock>) -> R,
) -> Option<R> {
    let scheduler = read!(conn.ksnc_scheduler)?;
    Some(scheduler.locked_bh(
        |scheduler| &scheduler.kss_lock,
        |_| {
            // SAFETY: The `kss_lock` of the connection's own scheduler is held within this closure.
            let conn = unsafe { conn.holding::<KssLock>() };
            work(part!(conn.ksnc_tx_queue))
        },
    ))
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

fn incarnation(conn: &Shared<ksock_conn, Unlocked>) -> Option<u64> {
    read!(conn.ksnc_peer).map(|peer| read!(peer.ksnp_incarnation))
}

nids! {
    ksocknal_create_peer: |(_, id)| id.and_then(|id| read!(id.nid));
    ksocknal_destroy_peer: |(peer,)| peer.map(|peer| read!(peer.nid));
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
            incarnation(conn)?,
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
            incarnation(conn?)?,
            errno,
        ))
    }
}
