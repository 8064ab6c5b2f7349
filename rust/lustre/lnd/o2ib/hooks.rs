// SPDX-License-Identifier: GPL-2.0

//! Turns ko2iblnd's calls into one connect or one failure for each attempt, and one close for each
//! connect.
//!
//! A failed attempt can pass through several of the hooks, and exactly one of them reports it:
//!
//! | The attempt | Is reported by |
//! |---|---|
//! | Ours, refused by the peer | `kiblnd_connreq_done` |
//! | Ours, failed in another way | `kiblnd_peer_connect_failed` |
//! | The peer's, refused before it has a queue pair | `rdma_reject` |
//! | The peer's, failed later | `kiblnd_connreq_done` |
//! | Either, established only to be aborted | `kiblnd_connreq_done` |
//!
//! A refusal that is a step in negotiation is reported by the same hooks, but not as a failure.

use super::{
    super::{hook::Observe, nids, Direction, Hook, Lnd, Observation},
    handshake::{Refusal, Request},
    O2ib,
};
use crate::{
    bindings as c,
    lustre::layout::{
        hooked, kib_conn,
        locks::Unlocked,
        rdma_cm_id, read,
        types::{Address, Ptr},
        Hooked, Shared, Views, IBLND_CONN_ACTIVE_CONNECT, IBLND_CONN_ESTABLISHED,
        IB_CM_REJ_CONSUMER_DEFINED, RDMA_CM_EVENT_CONNECT_REQUEST, RDMA_CM_EVENT_REJECTED,
    },
    os,
    plain::{
        nid::{Nid, Pair},
        notes::Notes,
    },
};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub(super) const HOOKS: &[Hook] = &[
    // This comes before the hook that fills `ABORTING`, so that no note there is left over.
    Hook::of::<hooked::kiblnd_close_conn_locked>(),
    Hook::of::<hooked::kiblnd_connreq_done>(),
    Hook::of::<hooked::kiblnd_peer_connect_failed>(),
    Hook::of::<hooked::kiblnd_cm_callback>(),
    Hook::imported::<RdmaReject>(),
];

pub(super) const HINTS: &[Hook<Nid>] = &[
    Hook::of::<hooked::kiblnd_create_peer>(),
    Hook::of::<hooked::kiblnd_destroy_peer>(),
];

nids! {
    kiblnd_create_peer: |(_, _, nid)| nid;
    kiblnd_destroy_peer: |(peer,)| peer.map(|peer| read!(peer.ibp_nid));
}

const REFUSED: i32 = -(c::ECONNREFUSED as i32);
const ABORTED: i32 = -(c::ECONNABORTED as i32);

/// The peers' latest requests, by their `rdma_cm_id`.
static REQUESTS: Notes<3> = Notes::new();
/// The latest refusals of attempts that have a connection, by our `rdma_cm_id`.
static REFUSALS: Notes<4> = Notes::new();
/// Those that `kiblnd_peer_connect_failed` is about to report, by the task that calls it.
static FAILING: Notes<4> = Notes::new();
/// Connections that were reported as failed attempts, and that the LND is about to close.
static ABORTING: Notes<0> = Notes::new();
/// The event handler of ko2iblnd's listeners, which each of their requests inherits.
static HANDLER: AtomicUsize = AtomicUsize::new(0);

fn pair_of(conn: &Shared<kib_conn, Unlocked>) -> Option<Pair> {
    O2ib::pair(read!(conn.ibc_peer)?)
}

/// Only the event says who asks, or why the peer refuses. The later hooks are not given it.
impl Observe for hooked::kiblnd_cm_callback {
    fn observe((id, event): Views<'_, Self>) -> Option<Observation> {
        let (id, event) = id.zip(event)?;
        let (data, length) = (read!(event.private_data), read!(event.private_data_len));
        match (read!(event.event), read!(event.status) as u32) {
            (RDMA_CM_EVENT_CONNECT_REQUEST, _) => {
                HANDLER.store(read!(id.event_handler) as usize, Relaxed);
                // SAFETY: The connection manager keeps an event's private data until the callback,
                // which is being entered, returns.
                let request = unsafe { Request::parse(data, length) };
                REQUESTS.put(id.address(), request.unwrap_or_default().into());
            }
            (RDMA_CM_EVENT_REJECTED, reason) => {
                let refusal = match reason {
                    // SAFETY: The connection manager keeps an event's private data until the
                    // callback, which is being entered, returns.
                    IB_CM_REJ_CONSUMER_DEFINED => unsafe { Refusal::parse(data, length, false) },
                    _ => None,
                };
                REFUSALS.put(
                    id.address(),
                    refusal.unwrap_or(Refusal::of_cm(reason)).into(),
                );
            }
            _ => {}
        }
        None
    }
}

/// `rdma_reject()`. ko2iblnd's own wrapper of it is static, so a compiler may inline that.
enum RdmaReject {}

// SAFETY: `rdma_reject()` begins with the ID, the private data and its length in every kernel and
// OFED. `rdma_cm_id` is laid out from ko2iblnd, which is linked to the one loaded `rdma_cm`.
unsafe impl Hooked for RdmaReject {
    const NAME: &'static str = "rdma_reject";
    const MODULE: &'static str = "rdma_cm";
    type Arguments = (Ptr<rdma_cm_id>, Address, u32);

    /// ko2iblnd imports it, so the build has no inlined copy to look for.
    fn entry() -> &'static c::shim_member {
        &c::shim_member {
            offset: 0,
            size: 1,
            pointee: 0,
            first_bit: 0,
            bits: 0,
        }
    }
}

impl Observe for RdmaReject {
    fn observe((id, data, length): Views<'_, Self>) -> Option<Observation> {
        // Every user of the RDMA stack comes here.
        let id = id.filter(|id| read!(id.event_handler) as usize == HANDLER.load(Relaxed))?;
        // SAFETY: The caller of `rdma_reject()` keeps `length` bytes at `data` until it returns.
        let refusal = unsafe { Refusal::parse(data, length as u8, true) }?;
        if read!(id.qp).is_some() {
            REFUSALS.put(id.address(), refusal.into());
            return None;
        }
        let request = REQUESTS.take(id.address()).map(Request::from);
        let (reject, errno) = (refusal.reject, refusal.errno());
        let is_step = refusal.is_negotiation(request.map_or(u16::MAX, |request| request.max_frags));
        Some(match (request.and_then(Request::pair), is_step) {
            (Some(pair), true) => Observation::Negotiated(pair, Direction::Passive, reject),
            (Some(pair), false) => {
                Observation::Failed(pair, Direction::Passive, errno, Some(reject))
            }
            (None, true) => Observation::RefusedUnnamed(0, reject),
            (None, false) => Observation::RefusedUnnamed(errno, reject),
        })
    }
}

/// Whether the peer refused this attempt of ours as a step in negotiation.
fn was_negotiated(conn: &Shared<kib_conn, Unlocked>, refusal: Option<Refusal>) -> bool {
    // The LND does not try again if it has no need to, as when the winner of a race has connected.
    read!(conn.ibc_reconnect) != 0
        || refusal.is_some_and(|refusal| refusal.is_negotiation(read!(conn.ibc_max_frags)))
}

/// The error for which the LND will close a new connection at once: a bad reply, an early failure
/// of its queue pair, or the deletion of its peer.
fn early_error(conn: &Shared<kib_conn, Unlocked>) -> Option<i32> {
    let peer = read!(conn.ibc_peer)?;
    match read!(conn.ibc_comms_error) {
        0 => read!(peer.hashed_at).is_null().then_some(ABORTED),
        errno => Some(errno),
    }
}

impl Observe for hooked::kiblnd_connreq_done {
    fn observe((conn, status): Views<'_, Self>) -> Option<Observation> {
        let conn = conn?;
        let pair = pair_of(conn)?;
        let direction = match read!(conn.ibc_state) {
            IBLND_CONN_ACTIVE_CONNECT => Direction::Active,
            _ => Direction::Passive,
        };
        let noted = read!(conn.ibc_cmid).and_then(|id| REFUSALS.take(id.address()));
        let refusal = noted.filter(|_| status != 0).map(Refusal::from);
        let reject = refusal.map(|refusal| refusal.reject);
        let errno = match (direction, status) {
            (_, 0) => {
                let Some(errno) = early_error(conn) else {
                    return Some(Observation::Connected(
                        pair,
                        O2ib::key(conn),
                        read!(conn.ibc_incarnation),
                        direction,
                    ));
                };
                ABORTING.put(conn.address(), []);
                errno
            }
            (Direction::Active, REFUSED) if was_negotiated(conn, refusal) => {
                return Some(Observation::Negotiated(pair, direction, reject?));
            }
            (Direction::Active, REFUSED) => REFUSED,
            (Direction::Active, _) => {
                FAILING.put(os::current_task(), refusal?.into());
                return None;
            }
            (_, errno) => errno,
        };
        Some(Observation::Failed(pair, direction, errno, reject))
    }
}

impl Observe for hooked::kiblnd_peer_connect_failed {
    fn observe((peer, active, errno): Views<'_, Self>) -> Option<Observation> {
        let peer = peer.filter(|_| active != 0 && errno != REFUSED)?;
        Some(Observation::Failed(
            O2ib::pair(peer)?,
            Direction::Active,
            errno,
            FAILING
                .take(os::current_task())
                .map(|noted| Refusal::from(noted).reject),
        ))
    }
}

impl Observe for hooked::kiblnd_close_conn_locked {
    fn observe((conn, errno): Views<'_, Self>) -> Option<Observation> {
        // It is called again for each error that a closing connection meets.
        let conn = conn.filter(|conn| read!(conn.ibc_state) == IBLND_CONN_ESTABLISHED)?;
        let errno = match (errno, read!(conn.ibc_comms_error)) {
            (ABORTED, _) if ABORTING.take(conn.address()).is_some() => return None,
            // The error came just after `early_error` had looked.
            (ABORTED, cause @ ..0) => cause,
            _ => errno,
        };
        Some(Observation::Closed(
            pair_of(conn)?,
            O2ib::key(conn),
            read!(conn.ibc_incarnation),
            errno,
        ))
    }
}
