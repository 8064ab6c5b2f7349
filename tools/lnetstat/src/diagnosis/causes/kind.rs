// SPDX-License-Identifier: MIT OR Apache-2.0

//! The kinds of cause, and the ends that can be at fault.

macro_rules! kinds {
    ($(#[doc = $about:literal] $kind:ident = $name:literal,)*) => {
        /// Causes of one severity are reported in this order.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind {
            $(#[doc = $about] $kind,)*
        }

        impl Kind {
            /// Each name, with a line for the man page.
            pub const ALL: &[(&str, &str)] = &[$(($name, $about.trim_ascii())),*];

            /// One of a later release is taken for errors that nothing explains.
            pub fn named(name: &str) -> Self {
                match name {
                    $($name => Self::$kind,)*
                    _ => Self::Errors,
                }
            }

            pub fn about(self) -> &'static str {
                Self::ALL[self as usize].1
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => $name,)*
                }
            }
        }
    };
}

kinds! {
    /// Something holds LNet's ln_api_mutex
    LnetHung = "lnet-hung",
    /// A net del or an unconfigure waits
    ShutdownHung = "shutdown-hung",
    /// LNet is not running here
    LnetDown = "lnet-down",
    /// LNet runs without a network
    NoNetwork = "no-network",
    /// A link or an RDMA port of this node is down
    LinkDown = "link-down",
    /// This host no longer has an NI's address
    AddressLost = "address-lost",
    /// This node's device cannot give what the settings ask for
    DeviceLimit = "device-limit",
    /// A link of this node goes down and up
    LinkFlapping = "link-flapping",
    /// An NI's link is up, and it reaches nobody
    NiIsolated = "ni-isolated",
    /// This node drops or delays messages on purpose
    FaultRules = "fault-rules",
    /// A service of this node does not keep up; the network does
    SlowService = "slow-service",
    /// One NI of this node is slower than the others
    NiSlow = "ni-slow",
    /// A gateway does not answer
    GatewayDown = "gateway-down",
    /// A gateway answers, and does not reach the remote net
    GatewayFarSideDown = "gateway-far-side-down",
    /// A gateway is up, and forwards nothing
    GatewayNotRouting = "gateway-not-routing",
    /// Routes are down for several reasons, or for one that is not known
    RoutesDown = "routes-down",
    /// A peer that is waited for answers on no rail
    PeerDown = "peer-down",
    /// A peer's host answers that LNet does not listen
    PeerLnetDown = "peer-lnet-down",
    /// A peer's adapter acknowledges, and its LNet takes nothing in
    PeerHung = "peer-hung",
    /// A peer's LNet refuses to connect, as for a wrong net number
    ConnectRejected = "connect-rejected",
    /// This node refuses a peer's attempts to connect
    RejectingPeer = "rejecting-peer",
    /// TCP connects to a peer get neither an answer nor an error
    PortFiltered = "port-filtered",
    /// Small messages pass and large ones do not
    LargeMessagesFail = "large-messages-fail",
    /// Both ends try to connect, and neither attempt finishes
    ConnectionRace = "connection-race",
    /// One NID of a peer does not answer, and others do
    PeerRailDown = "peer-rail-down",
    /// Two NIDs that each work do not reach each other
    PathDown = "path-down",
    /// A peer does not answer discovery, and messages wait for that
    DiscoveryStuck = "discovery-stuck",
    /// Connections keep breaking and coming back
    ConnectionFlapping = "connection-flapping",
    /// Requests were delivered and have no reply: they are lost, or the service is stuck
    NoReply = "no-reply",
    /// A peer answers late
    PeerSlow = "peer-slow",
    /// One NID of a peer answers late, and others do not
    RailSlow = "rail-slow",
    /// Messages keep getting lost, and others pass
    Lossy = "lossy",
    /// A connection or a queue does not move, and nothing says why
    Stalled = "stalled",
    /// This router is short of buffers
    RouterBuffers = "router-buffers",
    /// Queues are long, and move
    Load = "load",
    /// An NI or a peer NID has had errors, and nothing says why
    Errors = "errors",
    /// The NIs of a net carry unequal shares
    UnevenRails = "uneven-rails",
    /// A setting is worth a look
    Setting = "setting",
    /// A peer is off, and nothing waits for it
    PeerOff = "peer-off",
    /// A router has heard nothing on a net
    QuietNet = "quiet-net",
    /// Health is low from errors that are over
    Recovering = "recovering",
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
        let mut ends = [
            Self::Local,
            Self::Peer,
            Self::Gateway,
            Self::Path,
            Self::Beyond,
        ]
        .into_iter();
        ends.find(|end| end.name() == name).unwrap_or(Self::Unknown)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Local => "local",
            Self::Peer => "peer",
            Self::Gateway => "gateway",
            Self::Path => "path",
            Self::Beyond => "beyond",
            Self::Unknown => "unknown",
        }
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
