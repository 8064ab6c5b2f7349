// SPDX-License-Identifier: MIT OR Apache-2.0

//! The rules. Each is a pure function from a window to findings; `docs/doctor.md` describes them.

mod connecting;
mod credits;
mod flapping;
mod health;
mod rails;
mod router;
mod routes;
mod settings;
mod stall;

use lnet_sysfs::{Conn, LndPeer, Ni, NiCpt, Node, PeerNi, Route, RouterPool};

use super::finding::Finding;
use super::needs::{Needs, Source};
use super::window::Window;

pub struct Rule {
    pub name: &'static str,
    pub needs: Needs,
    pub check: fn(&Window) -> Vec<Finding>,
}

/// `name => check, source, [fields];`
macro_rules! rules {
    ($($name:literal => $check:path, $source:ident, [$($stat:path),*];)*) => {
        &[$(Rule {
            name: $name,
            needs: Needs { source: Source::$source, stats: &[$($stat.id()),*] },
            check: $check,
        }),*]
    };
}

/// Causes come before their effects, and findings of one severity are reported in this order.
///
/// Each lists the fields without which it could miss its symptom or misjudge its severity.
pub const RULES: &[Rule] = rules! {
    "api-mutex-held" => health::held_mutex, Always, [];
    "lnet-down" => health::lnet_down, Any, [Node::CONFIGURED];
    "ni-failed" => health::failed_ni, Any, [Ni::STATUS, Ni::FATAL_ERROR];
    "routes-down" => routes::down, Any, [Node::HAS_ROUTES, Route::STATE];
    "stalled-connection" => stall::stalled_connection, LndTree, [
        Conn::TX_QUEUE, Conn::NSENDS_POSTED, Conn::LAST_SEND_NS, Conn::CREDITS,
        Conn::TX_QUEUED_BYTES, LndPeer::LAST_ALIVE
    ];
    "connection-races" => connecting::races, LndTree, [LndPeer::ACTIVE_CONNS, LndPeer::RACES];
    "peer-unreachable" => connecting::unreachable_peer, LndTree,
        [LndPeer::ACTIVE_CONNS, LndPeer::WAITING_MSGS, LndPeer::ERRORS];
    "flapping" => flapping::flapping, LndTree, [LndPeer::RECONNECTED];
    "router-buffers" => router::empty_pool, Any, [RouterPool::CREDITS, RouterPool::MIN_CREDITS];
    "peer-router-credits" => router::peer_starvation, Any, [PeerNi::AVAILABLE_RTR_CREDITS];
    "ni-credits" => credits::ni_starvation, Partitions, [NiCpt::AVAILABLE_TX_CREDITS, Ni::SEND_COUNT];
    "peer-credits" => credits::peer_starvation, Any,
        [PeerNi::AVAILABLE_TX_CREDITS, PeerNi::MAX_NI_TX_CREDITS, PeerNi::SEND_COUNT];
    "health" => health::decay, Any, [Ni::HEALTH_VALUE, PeerNi::HEALTH_VALUE];
    "rail-imbalance" => rails::imbalance, Any, [Ni::SEND_COUNT];
    "work-requests" => settings::work_requests, Module, [Ni::PEER_CREDITS, Ni::MAX_QP_WR];
    "peer-credits-mismatch" => settings::mismatched_peer_credits, LndTree,
        [Ni::PEER_CREDITS, Ni::MAX_QP_WR, Conn::QUEUE_DEPTH];
    "concurrent-sends" => settings::concurrent_sends, Any,
        [Ni::PEER_CREDITS, Ni::LND_CONCURRENT_SENDS];
    "router-sizing" => settings::router_sizing, Any,
        [RouterPool::NBUFFERS, Ni::PEER_CREDITS, Ni::PEER_BUFFER_CREDITS];
};
