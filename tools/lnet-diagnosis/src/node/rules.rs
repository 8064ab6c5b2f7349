// SPDX-License-Identifier: MIT OR Apache-2.0

//! The rules. Each is a pure function from a window to symptoms; `docs/reference/doctor.md` describes them.

mod connecting;
mod credits;
pub(crate) mod flapping;
pub(crate) mod health;
pub(crate) mod interfaces;
mod ip_stack;
mod losses;
mod rails;
pub(crate) mod router;
pub(crate) mod routes;
mod settings;
pub(crate) mod slow;
mod stall;
pub(crate) mod waiting;
mod way_back;

use lnet_sysfs::{
    Conn, Counters, Deletion, LndPeer, Messages, Ni, NiCpt, Node, PeerNi, Portal, Route, RouterPool,
};

use strum::IntoStaticStr;

use super::finding::Finding;
use super::needs::{Needs, Source};
use super::window::Window;
use crate::causes::Kind;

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

/// `/// about`, then `Name => check, cause, source, [fields];`, with `, watching` before the `;` if it does.
macro_rules! rules {
    ($(#[doc = $about:literal] $rule:ident => $check:path, $cause:ident, $source:ident, [$($stat:path),*] $(, $watching:ident)?;)*) => {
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

            /// What its symptom stands for if nothing more is known.
            pub(crate) fn cause(self) -> Kind {
                match self {
                    $(Self::$rule => Kind::$cause,)*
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
    ApiMutexHeld => health::held_mutex, LnetHung, Mutex, [];
    /// The deletion of an NI, or LNet's shutdown, does not end
    ShutdownHung => waiting::hung_shutdown, ShutdownHung, Module, [Node::LNET_STATE, Deletion::AGE_MS];
    /// LNet is not loaded, or not configured
    LnetDown => health::lnet_down, LnetDown, Any, [Node::CONFIGURED];
    /// The only NI is 0@lo
    NoNetwork => interfaces::only_loopback, NoNetwork, Any, [];
    /// Rules that drop or delay messages are in place
    FaultRules => losses::fault_rules, FaultRules, Module, [Counters::DROP_RULES, Counters::DELAY_RULES];
    /// The device cannot give what peer_credits needs
    WorkRequests => settings::work_requests, DeviceLimit, Module, [Ni::PEER_CREDITS, Ni::MAX_QP_WR];
    /// LNet has an NI down, or its fatal flag set
    NiFailed => health::failed_ni, Errors, Any, [Ni::STATUS, Ni::FATAL_ERROR];
    /// Linux has an NI's link or RDMA port down, or lacks its address
    Interface => interfaces::against_the_system, Errors, System, [];
    /// An NI has trouble, and its link has gone down more than once
    LinkDowns => interfaces::link_downs, Errors, System, [];
    /// An NI's MTU has just fallen, and errors have closed its connections
    MtuLowered => interfaces::lowered_mtu, LargeMessagesFail, Module, [];
    /// A neighbour table has just refused an entry, or is full and has none for a peer
    NeighbourTable => ip_stack::full_table, NeighbourTableFull, IpStack, [];
    /// Linux has an IP route to a peer for ICMP, and none for LNet's port
    IpRule => ip_stack::rules, IpRule, IpStack, [];
    /// The IP route to a peer is missing, fails rp_filter, or has a gateway that does not answer
    IpRoute => ip_stack::routes, IpRoute, IpStack, [];
    /// An NI's interface has ARP turned off, and receives nothing
    ArpOff => ip_stack::arp_off, Arp, IpStack, [];
    /// A thread of an LND has been runnable for 1.5 s without running
    StarvedThread => waiting::starved_thread, CpuStarved, Threads, [];
    /// Messages come from a net to which there is no route
    NoRoute => way_back::no_route, NoRoute, Any, [];
    /// Messages are dropped because of drop_asym_route
    AsymmetricDrops => way_back::asymmetric_drops, AsymmetricRoutes, LogOfDrops, [];
    /// A remote net has a route that is down
    RoutesDown => routes::down, Errors, Any, [Node::HAS_ROUTES, Route::STATE];
    /// Requests wait a second or more for a service's buffers
    SlowService => waiting::slow_service, SlowService, Module, [Portal::OLDEST_MSG_MS];
    /// The peer's attempts to connect lose to one of ours that does not finish
    ConnectionRaces => connecting::races, ConnectionRace, LndTree, [LndPeer::ACTIVE_CONNS, LndPeer::RACES];
    /// A message has waited 3 s for a peer
    NoAnswer => waiting::no_answer, Stalled, LndTree, [
        Messages::OLDEST_RESPONSE_MS, Messages::OLDEST_POSTED_COOKIE, Conn::OLDEST_MSG_MS,
        Conn::BACKOFF, PeerNi::DISCOVERY_MSGS, PeerNi::RECV_COUNT
    ], watching;
    /// A connection has work and sends nothing
    StalledConnection => stall::stalled_connection, Stalled, LndTree, [
        Conn::TX_QUEUE, Conn::NSENDS_POSTED, Conn::LAST_SEND_NS, Conn::CREDITS,
        Conn::TX_QUEUED_BYTES, LndPeer::LAST_ALIVE
    ], watching;
    /// There is no connection, and messages wait or an attempt failed in the last minute
    PeerUnreachable => connecting::unreachable_peer, Errors, LndTree,
        [LndPeer::ACTIVE_CONNS, LndPeer::WAITING_MSGS, LndPeer::ERRORS];
    /// Connections were lost and made again three times in five minutes
    Flapping => flapping::flapping, Errors, LndTree, [LndPeer::RECONNECTED];
    /// An NI's messages take ten times as long as another's
    SlowNi => slow::slow_ni, Errors, Latencies, [];
    /// A peer takes a second to answer, or ten times as long as before or as others
    SlowPeer => slow::slow_peer, Errors, Module,
        [Messages::OLDEST_RESPONSE_MS, Messages::OLDEST_POSTED_COOKIE, PeerNi::RECV_COUNT], watching;
    /// Messages keep being dropped, sent again or timed out
    MessageLoss => losses::message_loss, Lossy, Any,
        [Counters::DROP_COUNT, Counters::RESEND_COUNT, Counters::RESPONSE_TIMEOUT_COUNT];
    /// A pool of router buffers is empty
    RouterBuffers => router::empty_pool, RouterBuffers, Any, [RouterPool::CREDITS, RouterPool::MIN_CREDITS];
    /// A peer holds all the router buffers that one peer may
    PeerRouterCredits => router::peer_starvation, RouterBuffers, Any, [PeerNi::AVAILABLE_RTR_CREDITS];
    /// Messages wait for an NI's credits
    NiCredits => credits::ni_starvation, Load, Partitions, [NiCpt::AVAILABLE_TX_CREDITS, Ni::SEND_COUNT];
    /// Messages wait for a peer's credits
    PeerCredits => credits::peer_starvation, Load, Any,
        [PeerNi::AVAILABLE_TX_CREDITS, PeerNi::MAX_NI_TX_CREDITS, PeerNi::SEND_COUNT];
    /// An NI or a peer NID has health below 1000
    Health => health::decay, Errors, Any, [Ni::HEALTH_VALUE, PeerNi::HEALTH_VALUE];
    /// An NI sends under half its share of a busy net
    RailImbalance => rails::imbalance, UnevenRails, Any, [Ni::SEND_COUNT];
    /// The peer allows a smaller queue depth than peer_credits here
    PeerCreditsMismatch => settings::mismatched_peer_credits, Setting, LndTree,
        [Ni::PEER_CREDITS, Ni::MAX_QP_WR, Conn::QUEUE_DEPTH];
    /// concurrent_sends is below peer_credits
    ConcurrentSends => settings::concurrent_sends, Setting, Any,
        [Ni::PEER_CREDITS, Ni::LND_CONCURRENT_SENDS];
    /// A router has fewer small buffers than its peers may take
    RouterSizing => settings::router_sizing, Setting, Any,
        [RouterPool::NBUFFERS, Ni::PEER_CREDITS, Ni::PEER_BUFFER_CREDITS];
}
