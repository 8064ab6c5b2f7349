// SPDX-License-Identifier: MIT OR Apache-2.0

//! Every cause. The help, the remedies, the tables of `docs/troubleshooting.md` and the alerts' lists
//! follow from this.

use strum::{EnumString, IntoStaticStr};

use super::harm::Harm::{self, *};

pub(super) struct Declaration {
    pub about: &'static str,
    pub harm: Harm,
    pub explains: &'static [&'static [Harm]],
    pub remedy: &'static str,
    /// Empty for most.
    pub alert: &'static str,
}

const STOPS: &[Harm] = &[Stopped];
const LINKS: &[Harm] = &[Link];
const CUTS: &[Harm] = &[Silence, Refusal, Hang, Route];
const DELAYS: &[Harm] = &[Delay, Unexplained, Residue];
const QUEUES: &[Harm] = &[Breakage, Symptom, Buffers];

/// Under each heading of the manual: `/// about`, then `Name: harm, [what it explains], remedy;`.
/// One that has an alert of its own on its node names that before the `;`.
macro_rules! causes {
    ($($heading:literal { $(#[doc = $about:literal] $kind:ident: $harm:ident, [$($explains:ident),*], $remedy:literal $(, $alert:ident)?;)* })*) => {
        /// Of two that are equally severe, or that explain each other, the earlier is reported first.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr)]
        #[strum(serialize_all = "kebab-case")]
        pub enum Kind {
            $($(#[doc = $about] $kind,)*)*
        }

        pub const SECTIONS: &[(&str, &[Kind])] = &[$(($heading, &[$(Kind::$kind),*])),*];

        impl Kind {
            pub const ALL: &[Self] = &[$($(Self::$kind,)*)*];

            pub(super) fn declaration(self) -> &'static Declaration {
                match self {
                    $($(Self::$kind => &Declaration {
                        about: $about,
                        harm: $harm,
                        explains: &[$($explains),*],
                        remedy: $remedy,
                        alert: stringify!($($alert)?),
                    },)*)*
                }
            }
        }
    };
}

causes! {
    "The fault is on the node" {
        /// A change of the configuration hangs, and holds LNet's ln_api_mutex
        LnetHung: Host, [CUTS, DELAYS, QUEUES],
            "Find the lnetctl or modprobe that is in state D, and read its `/proc/PID/stack`.", LNetHung;
        /// A net del or an unconfigure waits
        ShutdownHung: Host, [STOPS, LINKS, CUTS, DELAYS, QUEUES],
            "Run `lnetstat queues show`. Messages that hold the NI end when they time out.";
        /// LNet is not loaded, or not configured
        LnetDown: Stopped, [STOPS, LINKS, CUTS, DELAYS, QUEUES],
            "Start it: `systemctl start lnet`, or `modprobe lnet && lnetctl lnet configure --all`.", LNetDown;
        /// LNet runs without a network, as when it started before its interface
        NoNetwork: Stopped, [STOPS, LINKS, CUTS, DELAYS, QUEUES],
            "Import its configuration again, and make `lnet.service` wait for the network.";
        /// LNet, or one of its NIs, is stopped and started again and again
        LnetRestarting: Host, [CUTS, DELAYS, QUEUES],
            "Find what restarts it, such as a timer or a tool that manages its configuration: `journalctl -u lnet`.";
        /// A link or an RDMA port is down, even if its health reads 1000
        LinkDown: Link, [LINKS, CUTS, DELAYS, QUEUES],
            "Check the cable, the subnet manager, `ip link` and `rdma link`.", LNetNIFailed;
        /// The host no longer has the address that a NID was made from
        AddressLost: Link, [LINKS, CUTS, DELAYS, QUEUES],
            "Restore the address, or delete the NI and add it again.";
        /// The device cannot give what the settings ask for
        DeviceLimit: Link, [CUTS, DELAYS, QUEUES],
            "dmesg says what is short. Lower `peer_credits`, and raise `conns_per_peer` if more must be in flight.";
        /// A link goes down and up
        LinkFlapping: Link, [LINKS, CUTS, DELAYS, QUEUES],
            "Reseat or replace the cable, and check the switch port.";
        /// The host's table of ARP or IPv6 neighbours is full
        NeighbourTableFull: Host, [CUTS, DELAYS, QUEUES],
            "Raise `gc_thresh1` to `gc_thresh3` in `net.ipv4.neigh.default` above the number of neighbours.";
        /// An IP rule of the host drops LNet's packets, and lets others pass
        IpRule: Host, [CUTS, DELAYS, QUEUES],
            "Run `ip rule`, and let TCP port 988 and RoCE's UDP port 4791 pass.";
        /// The host's IP route to a peer is missing or wrong
        IpRoute: Host, [CUTS, DELAYS, QUEUES],
            "Run `ip route get {address}`, and compare the routes and `rp_filter` with another node's.";
        /// ARP is turned off, or a static entry is wrong
        Arp: Host, [CUTS, DELAYS, QUEUES],
            "Compare `ip neighbour show {address}` with `ip link` on that peer, and delete a wrong entry.";
        /// LNet's threads get too little CPU time
        CpuStarved: Host, [CUTS, DELAYS, QUEUES],
            "Find what takes the CPUs with `top`, and keep real-time tasks off those of LNet's partitions.";
        /// The host's tasks wait for memory
        MemoryStarved: Host, [CUTS, DELAYS, QUEUES],
            "Find what takes the memory with `top` and `slabtop`.";
        /// An NI's link is up, and it reaches nobody
        NiIsolated: Link, [CUTS, DELAYS, QUEUES],
            "Check the switch port of {nid}: its VLAN or partition key, and its errors.";
        /// A rule for testing drops or delays messages
        FaultRules: Host, [CUTS, DELAYS, QUEUES],
            "Run `lctl net_drop_del --all` or `lctl net_delay_del --all`.";
        /// Requests have arrived, and a service has no buffers for them
        SlowService: Host, [DELAYS],
            "The network is fine. Look at the service's threads and storage.";
        /// One NI's messages are slow, and those of others are not
        NiSlow: Link, [DELAYS, QUEUES],
            "Check the switch port of {nid}: its rate, its pause frames and its errors.";
    }
    "Nodes do not agree" {
        /// Two nodes that run at the same time have one NID
        DuplicateNid: Host, [CUTS, DELAYS, QUEUES],
            "Stop LNet on all but one, and give the others addresses of their own.";
        /// Another host answers for the IP address of a NID
        DuplicateAddress: Host, [CUTS, DELAYS, QUEUES],
            "Find that Ethernet address on the switch, and give its host an IP address of its own.";
        /// A node has another accept_port or service than its peers
        PortMismatch: Host, [CUTS, DELAYS, QUEUES],
            "Give all nodes the same `accept_port` of lnet, and the same `service` of ko2iblnd.";
        /// A node sends to a NID that its peer does not have
        StaleNid: Host, [DELAYS, QUEUES],
            "Correct `/etc/lnet.conf`, and run `lnetctl peer del --prim_nid PRIMARY --nid {nid}`.";
        /// A node has no NI on a net on which others ask for it
        MissingNi: Host, [CUTS, DELAYS, QUEUES],
            "Add the NI with `lnetctl net add`, or take {nid} out of the others' routes and peers.";
        /// A setting differs on a few nodes of a role
        OddSetting: Remark, [],
            "None, if that is meant. Otherwise compare `/etc/modprobe.d` and `/etc/lnet.conf` with another node's.";
    }
    "Traffic through a router stalls" {
        /// A node gets messages from a net, and has no route back
        NoRoute: Host, [CUTS, DELAYS, QUEUES],
            "Run `lnetctl route add --net NET --gateway NID` for each router, and correct `/etc/lnet.conf`.";
        /// Messages come through a router, and no route leads back through it
        AsymmetricRoutes: Host, [DELAYS, QUEUES],
            "Give both nets routes through the same routers, with `lnetctl route add`. With `drop_asym_route` set, such messages are dropped.";
        /// A gateway does not answer
        GatewayDown: Silence, [CUTS, DELAYS, QUEUES],
            "Check that it has power and runs LNet, and look at its console.";
        /// A gateway answers, and does not reach the remote net
        GatewayFarSideDown: Route, [CUTS, DELAYS, QUEUES],
            "Check the gateway's NI and link on that net, and that the nodes there have a route back.";
        /// A gateway is up, and forwards nothing
        GatewayNotRouting: Route, [CUTS, DELAYS, QUEUES],
            "Run `lnetctl routing show` on it, and if need be `lnetctl set routing 1`.";
        /// A route is down, for a reason that could not be read
        RoutesDown: Route, [CUTS, DELAYS, QUEUES],
            "Check that the gateway answers, routes, and is up on the remote net: `lnetctl ping {nid}`.";
        /// A router is short of buffers, or one sender holds all that it may
        RouterBuffers: Buffers, [DELAYS],
            "Enlarge the pool, as with `lnetctl set small_buffers COUNT`, or raise `peer_buffer_credits`.", LNetRouterBuffersExhausted;
        /// A router carries far more than its share
        RouterImbalance: Remark, [],
            "Look for nodes that have only this router, or prefer it: `lnetctl route show -v`, and `lnetctl udsp show`.";
    }
    "I/O hangs, or clients are evicted" {
        /// Most nodes of a net have lost their link, or do not reach each other
        NetDown: Silence, [LINKS, CUTS, DELAYS, QUEUES],
            "Check what the nodes share: the switches, the subnet manager and their power.";
        /// A peer that is waited for answers on no rail
        PeerDown: Silence, [CUTS, DELAYS, QUEUES],
            "Check that it has power, and look at its console.";
        /// A peer's host answers that LNet does not listen
        PeerLnetDown: Refusal, [CUTS, DELAYS, QUEUES],
            "Start LNet on it, or give both ends the same `accept_port` and `service`.";
        /// A peer's adapter acknowledges, and its LNet takes nothing in
        PeerHung: Hang, [CUTS, DELAYS, QUEUES],
            "Look at its console for a lock-up or a lack of memory. More credits will not help.";
        /// A peer's LNet refuses to connect, as for a wrong net number
        ConnectRejected: Refusal, [CUTS, DELAYS, QUEUES],
            "Compare {nid} with `lctl list_nids` there. dmesg at the end that refuses says why.";
        /// A node refuses a peer's attempts to connect
        RejectingPeer: Refusal, [CUTS, DELAYS, QUEUES],
            "dmesg at the end that refuses says why. Compare the NID that is asked for with `lctl list_nids` there.";
        /// TCP connects to a peer get neither an answer nor an error
        PortFiltered: Silence, [CUTS, DELAYS, QUEUES],
            "If `ping {address}` works, open TCP port 988 in the firewalls at both ends and on the way.";
        /// Small messages pass and large ones do not
        LargeMessagesFail: Breakage, [CUTS, DELAYS, QUEUES],
            "Give both ends and the switches one MTU. Test it with `ping -M do -s SIZE {address}`.";
        /// Both ends try to connect, and neither attempt finishes
        ConnectionRace: Refusal, [CUTS, DELAYS, QUEUES],
            "Check that each end reaches the other. Deleting the peer lets a new attempt begin, but fails the sends that wait.";
        /// One NID of a peer does not answer, and others do
        PeerRailDown: Silence, [CUTS, DELAYS, QUEUES],
            "Check the peer's link on {nid}, and its switch port. If the peer no longer has that NID, remove it with `lnetctl peer del`.";
        /// Two NIDs that each work do not reach each other
        PathDown: Silence, [CUTS, DELAYS, QUEUES],
            "Check the switches, the firewalls and the IP routes on the way to {nid}.";
        /// A peer does not answer discovery, and messages wait for that
        DiscoveryStuck: Delay, [DELAYS, QUEUES],
            "Try `lnetctl ping {nid}`, and run `lnetstat doctor` there.";
        /// Connections keep breaking and coming back
        ConnectionFlapping: Breakage, [DELAYS, QUEUES],
            "`lnetstat events` on both ends shows which closes first, and why. Check the links' error counters.";
        /// Requests have no reply: they are lost, or the service is stuck
        NoReply: Delay, [DELAYS, QUEUES],
            "If `lnetctl ping {nid}` is quick, look at its service and its storage. Run `lnetstat doctor` there.";
    }
    "Throughput is low" {
        /// A peer answers late
        PeerSlow: Delay, [DELAYS, QUEUES],
            "If `time lnetctl ping {nid}` is quick, its service is slow and the network is not. Run `lnetstat doctor` there.";
        /// One NID of a peer answers late, and others do not
        RailSlow: Delay, [DELAYS, QUEUES],
            "Check the rate and the errors of the peer's port on {nid}, and of its switch port.";
        /// Messages or TCP segments keep getting lost, and others pass
        Lossy: Breakage, [DELAYS, QUEUES],
            "Compare the error counters of both ends' ports, and of the switches between them.";
        /// A connection or a queue does not move, and nothing says why
        Stalled: Unexplained, [],
            "Find the queue with `lnetstat peer show --nid {nid} -v 4 --connections`.";
        /// Queues are long, and move
        Load: Unexplained, [],
            "If the link has spare bandwidth, raise `peer_credits` at both ends, or the LND's `credits`. Otherwise lower `max_rpcs_in_flight`.", LNetNIStarved;
        /// An NI or a peer NID has had errors, and nothing says why
        Errors: Unexplained, [],
            "If many nodes say so of one peer, repair its link. Health returns as messages get through.";
        /// The NIs of a net carry unequal shares
        UnevenRails: Symptom, [],
            "Correct the NI's health, the selection policy or peer discovery; the evidence says which.", LNetRailImbalance;
    }
    "Notices" {
        /// The ends have agreed on the smaller peer_credits, or a setting could be better
        Setting: Remark, [], "The finding says what to change.";
        /// A peer is silent, and nothing but LNet's own recovery pings asks for it
        PeerOff: Residue, [], "None, if it is meant to be off.";
        /// A router has marked a net down, because no node there pings it
        QuietNet: Remark, [],
            "None, if no node there is up. Otherwise check that they have a route through this router.";
        /// Health is low from errors that are over, or that were for peers which are off
        Recovering: Residue, [], "None: LNet restores its health as it answers.";
    }
}
