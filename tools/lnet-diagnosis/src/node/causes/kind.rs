// SPDX-License-Identifier: MIT OR Apache-2.0

//! The kinds of cause, and the ends that can be at fault.

use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};

/// Causes of one severity are reported in this order.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    EnumMessage,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    /// Something holds LNet's ln_api_mutex
    LnetHung,
    /// A net del or an unconfigure waits
    ShutdownHung,
    /// LNet is not running here
    LnetDown,
    /// LNet runs without a network
    NoNetwork,
    /// A link or an RDMA port of this node is down
    LinkDown,
    /// This host no longer has an NI's address
    AddressLost,
    /// This node's device cannot give what the settings ask for
    DeviceLimit,
    /// A link of this node goes down and up
    LinkFlapping,
    /// An NI's link is up, and it reaches nobody
    NiIsolated,
    /// This node drops or delays messages on purpose
    FaultRules,
    /// A service of this node does not keep up; the network does
    SlowService,
    /// One NI of this node is slower than the others
    NiSlow,
    /// A gateway does not answer
    GatewayDown,
    /// A gateway answers, and does not reach the remote net
    GatewayFarSideDown,
    /// A gateway is up, and forwards nothing
    GatewayNotRouting,
    /// Routes are down for several reasons, or for one that is not known
    RoutesDown,
    /// A peer that is waited for answers on no rail
    PeerDown,
    /// A peer's host answers that LNet does not listen
    PeerLnetDown,
    /// A peer's adapter acknowledges, and its LNet takes nothing in
    PeerHung,
    /// A peer's LNet refuses to connect, as for a wrong net number
    ConnectRejected,
    /// This node refuses a peer's attempts to connect
    RejectingPeer,
    /// TCP connects to a peer get neither an answer nor an error
    PortFiltered,
    /// Small messages pass and large ones do not
    LargeMessagesFail,
    /// Both ends try to connect, and neither attempt finishes
    ConnectionRace,
    /// One NID of a peer does not answer, and others do
    PeerRailDown,
    /// Two NIDs that each work do not reach each other
    PathDown,
    /// A peer does not answer discovery, and messages wait for that
    DiscoveryStuck,
    /// Connections keep breaking and coming back
    ConnectionFlapping,
    /// Requests were delivered and have no reply: they are lost, or the service is stuck
    NoReply,
    /// A peer answers late
    PeerSlow,
    /// One NID of a peer answers late, and others do not
    RailSlow,
    /// Messages keep getting lost, and others pass
    Lossy,
    /// A connection or a queue does not move, and nothing says why
    Stalled,
    /// This router is short of buffers
    RouterBuffers,
    /// Queues are long, and move
    Load,
    /// An NI or a peer NID has had errors, and nothing says why
    Errors,
    /// The NIs of a net carry unequal shares
    UnevenRails,
    /// A setting is worth a look
    Setting,
    /// A peer is off, and nothing waits for it
    PeerOff,
    /// A router has heard nothing on a net
    QuietNet,
    /// Health is low from errors that are over
    Recovering,
}

/// What a kind of cause says of who is at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// The node itself, or one of its NIs.
    Own,
    Gateway,
    /// A peer, or a NID of it, that no message reaches.
    Unreachable,
    /// A peer whose answers are late or missing.
    Late,
    /// It names nobody that holds messages up.
    Other,
}

impl Kind {
    pub const ALL: &[Self] = Self::VARIANTS;

    /// One of a later release is taken for errors that nothing explains.
    pub fn named(name: &str) -> Self {
        name.parse().unwrap_or(Self::Errors)
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// One line, for the man page.
    pub fn about(self) -> &'static str {
        self.get_documentation().unwrap_or_default()
    }

    pub fn group(self) -> Group {
        match self {
            Self::LnetHung
            | Self::ShutdownHung
            | Self::LnetDown
            | Self::NoNetwork
            | Self::LinkDown
            | Self::AddressLost
            | Self::DeviceLimit
            | Self::LinkFlapping
            | Self::NiIsolated
            | Self::FaultRules
            | Self::SlowService
            | Self::NiSlow => Group::Own,
            Self::GatewayDown
            | Self::GatewayFarSideDown
            | Self::GatewayNotRouting
            | Self::RoutesDown => Group::Gateway,
            Self::PeerDown
            | Self::PeerLnetDown
            | Self::PeerHung
            | Self::ConnectRejected
            | Self::RejectingPeer
            | Self::PortFiltered
            | Self::LargeMessagesFail
            | Self::ConnectionRace
            | Self::PeerRailDown
            | Self::PathDown => Group::Unreachable,
            Self::DiscoveryStuck
            | Self::ConnectionFlapping
            | Self::NoReply
            | Self::PeerSlow
            | Self::RailSlow
            | Self::Lossy => Group::Late,
            Self::Stalled
            | Self::RouterBuffers
            | Self::Load
            | Self::Errors
            | Self::UnevenRails
            | Self::Setting
            | Self::PeerOff
            | Self::QuietNet
            | Self::Recovering => Group::Other,
        }
    }

    /// Whether two nodes do not reach each other, by the fault of either or of a gateway.
    pub fn cuts_off(self) -> bool {
        matches!(
            self.group(),
            Group::Own | Group::Gateway | Group::Unreachable
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum End {
    Local,
    Peer,
    Gateway,
    /// The network between this node and the peer.
    Path,
    /// A gateway, or something behind it.
    Beyond,
    /// This node alone cannot tell.
    Unknown,
}

impl End {
    pub fn named(name: &str) -> Self {
        name.parse().unwrap_or(Self::Unknown)
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Local => "at this end",
            Self::Peer => "at the peer's end",
            Self::Gateway => "at the gateway",
            Self::Path => "between the two ends",
            Self::Beyond => "at or beyond the gateways",
            Self::Unknown => "at an end that this node cannot tell",
        }
    }
}
