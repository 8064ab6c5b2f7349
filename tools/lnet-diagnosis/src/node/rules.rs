// SPDX-License-Identifier: MIT OR Apache-2.0

//! The rules. Each is a pure function from a window to symptoms; `docs/reference/doctor.md` describes them.

mod connecting;
mod credits;
pub(crate) mod flapping;
pub(crate) mod health;
pub(crate) mod interfaces;
mod losses;
mod rails;
pub(crate) mod router;
pub(crate) mod routes;
mod settings;
pub(crate) mod slow;
mod stall;
pub(crate) mod waiting;

use lnet_sysfs::{
    Conn, Counters, Deletion, LndPeer, Messages, Ni, NiCpt, Node, PeerNi, Portal, Route, RouterPool,
};

use strum::IntoStaticStr;

use super::finding::Finding;
use super::needs::{Needs, Source};
use super::window::Window;

pub struct Symptom {
    pub rule: Rule,
    pub finding: Finding,
}

/// A rule finds nothing in what was not read, so it can still judge the rest.
pub fn check(window: &Window) -> Vec<Symptom> {
    let mut symptoms = Vec::new();
    for &rule in Rule::ALL {
        for mut finding in rule.check(window) {
            finding.evidence.shrink_to_fit();
            finding.remedy.shrink_to_fit();
            symptoms.push(Symptom { rule, finding });
        }
    }
    symptoms
}

/// `/// about`, then `Name => check, source, [fields];`, with `, watching` before the `;` if it does.
macro_rules! rules {
    ($(#[doc = $about:literal] $rule:ident => $check:path, $source:ident, [$($stat:path),*] $(, $watching:ident)?;)*) => {
        /// The symptoms of one cause are reported in this order, and the first stands for the cause.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr)]
        #[strum(serialize_all = "kebab-case")]
        pub enum Rule {
            $(#[doc = $about] $rule,)*
        }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$rule),*];

            pub fn name(self) -> &'static str {
                self.into()
            }

            /// One line, for the man page.
            pub fn about(self) -> &'static str {
                match self {
                    $(Self::$rule => $about.trim_ascii(),)*
                }
            }

            pub(crate) fn needs(self) -> Needs {
                match self {
                    $(Self::$rule => const { Needs {
                        source: Source::$source,
                        stats: &[$($stat.id()),*],
                        watches: !stringify!($($watching)?).is_empty(),
                    } },)*
                }
            }

            fn check(self, window: &Window) -> Vec<Finding> {
                match self {
                    $(Self::$rule => $check(window),)*
                }
            }
        }
    };
}

// Each lists the fields without which it could miss its symptom or misjudge its severity.
rules! {
    /// Something has held LNet's configuration mutex for 3 s
    ApiMutexHeld => health::held_mutex, Mutex, [];
    /// The deletion of an NI, or LNet's shutdown, does not end
    ShutdownHung => waiting::hung_shutdown, Module, [Node::LNET_STATE, Deletion::AGE_MS];
    /// LNet is not loaded, or not configured
    LnetDown => health::lnet_down, Any, [Node::CONFIGURED];
    /// The only NI is 0@lo
    NoNetwork => interfaces::only_loopback, Any, [];
    /// Rules that drop or delay messages are in place
    FaultRules => losses::fault_rules, Module, [Counters::DROP_RULES, Counters::DELAY_RULES];
    /// The device cannot give what peer_credits needs
    WorkRequests => settings::work_requests, Module, [Ni::PEER_CREDITS, Ni::MAX_QP_WR];
    /// LNet has an NI down, or its fatal flag set
    NiFailed => health::failed_ni, Any, [Ni::STATUS, Ni::FATAL_ERROR];
    /// Linux has an NI's link or RDMA port down, or lacks its address
    Interface => interfaces::against_the_system, System, [];
    /// An NI has trouble, and its link has gone down more than once
    LinkDowns => interfaces::link_downs, System, [];
    /// A remote net has a route that is down
    RoutesDown => routes::down, Any, [Node::HAS_ROUTES, Route::STATE];
    /// Requests wait a second or more for a service's buffers
    SlowService => waiting::slow_service, Module, [Portal::OLDEST_MSG_MS];
    /// The peer's attempts to connect lose to one of ours that does not finish
    ConnectionRaces => connecting::races, LndTree, [LndPeer::ACTIVE_CONNS, LndPeer::RACES];
    /// A message has waited 3 s for a peer
    NoAnswer => waiting::no_answer, LndTree, [
        Messages::OLDEST_RESPONSE_MS, Messages::OLDEST_POSTED_COOKIE, Conn::OLDEST_MSG_MS,
        Conn::BACKOFF, PeerNi::DISCOVERY_MSGS, PeerNi::RECV_COUNT
    ], watching;
    /// A connection has work and sends nothing
    StalledConnection => stall::stalled_connection, LndTree, [
        Conn::TX_QUEUE, Conn::NSENDS_POSTED, Conn::LAST_SEND_NS, Conn::CREDITS,
        Conn::TX_QUEUED_BYTES, LndPeer::LAST_ALIVE
    ], watching;
    /// There is no connection, and messages wait or an attempt failed in the last minute
    PeerUnreachable => connecting::unreachable_peer, LndTree,
        [LndPeer::ACTIVE_CONNS, LndPeer::WAITING_MSGS, LndPeer::ERRORS];
    /// Connections were lost and made again three times in five minutes
    Flapping => flapping::flapping, LndTree, [LndPeer::RECONNECTED];
    /// An NI's messages take ten times as long as another's
    SlowNi => slow::slow_ni, Latencies, [];
    /// A peer takes a second to answer, or ten times as long as before or as others
    SlowPeer => slow::slow_peer, Module,
        [Messages::OLDEST_RESPONSE_MS, Messages::OLDEST_POSTED_COOKIE, PeerNi::RECV_COUNT], watching;
    /// Messages keep being dropped, sent again or timed out
    MessageLoss => losses::message_loss, Any,
        [Counters::DROP_COUNT, Counters::RESEND_COUNT, Counters::RESPONSE_TIMEOUT_COUNT];
    /// A pool of router buffers is empty
    RouterBuffers => router::empty_pool, Any, [RouterPool::CREDITS, RouterPool::MIN_CREDITS];
    /// A peer holds all the router buffers that one peer may
    PeerRouterCredits => router::peer_starvation, Any, [PeerNi::AVAILABLE_RTR_CREDITS];
    /// Messages wait for an NI's credits
    NiCredits => credits::ni_starvation, Partitions, [NiCpt::AVAILABLE_TX_CREDITS, Ni::SEND_COUNT];
    /// Messages wait for a peer's credits
    PeerCredits => credits::peer_starvation, Any,
        [PeerNi::AVAILABLE_TX_CREDITS, PeerNi::MAX_NI_TX_CREDITS, PeerNi::SEND_COUNT];
    /// An NI or a peer NID has health below 1000
    Health => health::decay, Any, [Ni::HEALTH_VALUE, PeerNi::HEALTH_VALUE];
    /// An NI sends under half its share of a busy net
    RailImbalance => rails::imbalance, Any, [Ni::SEND_COUNT];
    /// The peer allows a smaller queue depth than peer_credits here
    PeerCreditsMismatch => settings::mismatched_peer_credits, LndTree,
        [Ni::PEER_CREDITS, Ni::MAX_QP_WR, Conn::QUEUE_DEPTH];
    /// concurrent_sends is below peer_credits
    ConcurrentSends => settings::concurrent_sends, Any,
        [Ni::PEER_CREDITS, Ni::LND_CONCURRENT_SENDS];
    /// A router has fewer small buffers than its peers may take
    RouterSizing => settings::router_sizing, Any,
        [RouterPool::NBUFFERS, Ni::PEER_CREDITS, Ni::PEER_BUFFER_CREDITS];
}
