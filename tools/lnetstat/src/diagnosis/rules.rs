// SPDX-License-Identifier: MIT OR Apache-2.0

//! The rules. Each is a pure function from a window to symptoms; `docs/doctor.md` describes them.

mod connecting;
mod credits;
pub mod flapping;
pub mod health;
pub mod interfaces;
mod losses;
mod rails;
pub mod router;
pub mod routes;
mod settings;
pub mod slow;
mod stall;
pub mod waiting;

use lnet_sysfs::{
    Conn, Counters, Deletion, LndPeer, Messages, Ni, NiCpt, Node, PeerNi, Portal, Route, RouterPool,
};

use super::causes::Symptom;
use super::finding::Finding;
use super::needs::{Needs, Source};
use super::window::Window;

pub struct Rule {
    pub name: &'static str,
    /// One line, for the man page.
    pub about: &'static str,
    pub needs: Needs,
    pub check: fn(&Window) -> Vec<Finding>,
}

/// A rule finds nothing in what was not read, so it can still judge the rest.
pub fn check(window: &Window) -> Vec<Symptom> {
    let mut symptoms = Vec::new();
    for (place, rule) in RULES.iter().enumerate() {
        for mut finding in (rule.check)(window) {
            finding.evidence.shrink_to_fit();
            finding.remedy.shrink_to_fit();
            symptoms.push(Symptom {
                rule: rule.name,
                place,
                finding,
            });
        }
    }
    symptoms
}

/// `/// about`, then `name => check, source, [fields];`, with `, watching` before the `;` if it does.
macro_rules! rules {
    ($(#[doc = $about:literal] $name:literal => $check:path, $source:ident, [$($stat:path),*] $(, $watching:ident)?;)*) => {
        &[$(Rule {
            name: $name,
            about: $about.trim_ascii(),
            needs: Needs { source: Source::$source, stats: &[$($stat.id()),*], watches: !stringify!($($watching)?).is_empty() },
            check: $check,
        }),*]
    };
}

/// The symptoms of one cause are reported in this order, and the first stands for the cause.
///
/// Each lists the fields without which it could miss its symptom or misjudge its severity.
pub const RULES: &[Rule] = rules! {
    /// Something has held LNet's configuration mutex for 3 s
    "api-mutex-held" => health::held_mutex, Mutex, [];
    /// The deletion of an NI, or LNet's shutdown, does not end
    "shutdown-hung" => waiting::hung_shutdown, Module, [Node::LNET_STATE, Deletion::AGE_MS];
    /// LNet is not loaded, or not configured
    "lnet-down" => health::lnet_down, Any, [Node::CONFIGURED];
    /// The only NI is 0@lo
    "no-network" => interfaces::only_loopback, Any, [];
    /// Rules that drop or delay messages are in place
    "fault-rules" => losses::fault_rules, Module, [Counters::DROP_RULES, Counters::DELAY_RULES];
    /// The device cannot give what peer_credits needs
    "work-requests" => settings::work_requests, Module, [Ni::PEER_CREDITS, Ni::MAX_QP_WR];
    /// LNet has an NI down, or its fatal flag set
    "ni-failed" => health::failed_ni, Any, [Ni::STATUS, Ni::FATAL_ERROR];
    /// Linux has an NI's link or RDMA port down, or lacks its address
    "interface" => interfaces::against_the_system, System, [];
    /// An NI has trouble, and its link has gone down more than once
    "link-downs" => interfaces::link_downs, System, [];
    /// A remote net has a route that is down
    "routes-down" => routes::down, Any, [Node::HAS_ROUTES, Route::STATE];
    /// Requests wait a second or more for a service's buffers
    "slow-service" => waiting::slow_service, Module, [Portal::OLDEST_MSG_MS];
    /// The peer's attempts to connect lose to one of ours that does not finish
    "connection-races" => connecting::races, LndTree, [LndPeer::ACTIVE_CONNS, LndPeer::RACES];
    /// A message has waited 3 s for a peer
    "no-answer" => waiting::no_answer, LndTree, [
        Messages::OLDEST_RESPONSE_MS, Messages::OLDEST_POSTED_COOKIE, Conn::OLDEST_MSG_MS,
        Conn::BACKOFF, PeerNi::DISCOVERY_MSGS, PeerNi::RECV_COUNT
    ], watching;
    /// A connection has work and sends nothing
    "stalled-connection" => stall::stalled_connection, LndTree, [
        Conn::TX_QUEUE, Conn::NSENDS_POSTED, Conn::LAST_SEND_NS, Conn::CREDITS,
        Conn::TX_QUEUED_BYTES, LndPeer::LAST_ALIVE
    ], watching;
    /// There is no connection, and messages wait or an attempt failed in the last minute
    "peer-unreachable" => connecting::unreachable_peer, LndTree,
        [LndPeer::ACTIVE_CONNS, LndPeer::WAITING_MSGS, LndPeer::ERRORS];
    /// Connections were lost and made again three times in five minutes
    "flapping" => flapping::flapping, LndTree, [LndPeer::RECONNECTED];
    /// An NI's messages take ten times as long as another's
    "slow-ni" => slow::slow_ni, Latencies, [];
    /// A peer takes a second to answer, or ten times as long as before or as others
    "slow-peer" => slow::slow_peer, Module,
        [Messages::OLDEST_RESPONSE_MS, Messages::OLDEST_POSTED_COOKIE, PeerNi::RECV_COUNT], watching;
    /// Messages keep being dropped, sent again or timed out
    "message-loss" => losses::message_loss, Any,
        [Counters::DROP_COUNT, Counters::RESEND_COUNT, Counters::RESPONSE_TIMEOUT_COUNT];
    /// A pool of router buffers is empty
    "router-buffers" => router::empty_pool, Any, [RouterPool::CREDITS, RouterPool::MIN_CREDITS];
    /// A peer holds all the router buffers that one peer may
    "peer-router-credits" => router::peer_starvation, Any, [PeerNi::AVAILABLE_RTR_CREDITS];
    /// Messages wait for an NI's credits
    "ni-credits" => credits::ni_starvation, Partitions, [NiCpt::AVAILABLE_TX_CREDITS, Ni::SEND_COUNT];
    /// Messages wait for a peer's credits
    "peer-credits" => credits::peer_starvation, Any,
        [PeerNi::AVAILABLE_TX_CREDITS, PeerNi::MAX_NI_TX_CREDITS, PeerNi::SEND_COUNT];
    /// An NI or a peer NID has health below 1000
    "health" => health::decay, Any, [Ni::HEALTH_VALUE, PeerNi::HEALTH_VALUE];
    /// An NI sends under half its share of a busy net
    "rail-imbalance" => rails::imbalance, Any, [Ni::SEND_COUNT];
    /// The peer allows a smaller queue depth than peer_credits here
    "peer-credits-mismatch" => settings::mismatched_peer_credits, LndTree,
        [Ni::PEER_CREDITS, Ni::MAX_QP_WR, Conn::QUEUE_DEPTH];
    /// concurrent_sends is below peer_credits
    "concurrent-sends" => settings::concurrent_sends, Any,
        [Ni::PEER_CREDITS, Ni::LND_CONCURRENT_SENDS];
    /// A router has fewer small buffers than its peers may take
    "router-sizing" => settings::router_sizing, Any,
        [RouterPool::NBUFFERS, Ni::PEER_CREDITS, Ni::PEER_BUFFER_CREDITS];
};
