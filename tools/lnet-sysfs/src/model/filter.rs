// SPDX-License-Identifier: MIT OR Apache-2.0

//! Which objects a sample has.

use crate::{Net, Nid, Object};

/// Which objects to read. Reading fewer is cheaper.
///
/// ```
/// use lnet_sysfs::Filter;
///
/// let one_peer = Filter { peer: Some("10.0.0.1@o2ib".parse()?), ..Filter::all() };
/// # Ok::<(), lnet_sysfs::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    /// The node, its counters, interfaces, routes, queues and router buffers, and each driver's totals.
    pub local: bool,
    /// Peer NIs.
    pub peers: bool,
    /// LND peers, failed ones included.
    pub lnd_peers: bool,
    /// Connections.
    pub conns: bool,
    /// Those events still in the module's ring whose sequence is greater than this.
    pub events_after: Option<u64>,
    /// Only the peer that has this NID. Local objects are not affected.
    pub peer: Option<Nid>,
    /// Only peer NIDs on this net. Local objects are not affected.
    pub net: Option<Net>,
}

impl Filter {
    /// Everything but events.
    pub fn all() -> Self {
        Self {
            peers: true,
            lnd_peers: true,
            conns: true,
            ..Self::local()
        }
    }

    /// Only what does not grow with the number of peers.
    pub fn local() -> Self {
        Self {
            local: true,
            ..Self::default()
        }
    }

    /// Only the events after `sequence`; 0 gives all that the module still has.
    pub fn events_after(sequence: u64) -> Self {
        Self {
            events_after: Some(sequence),
            ..Self::default()
        }
    }

    /// Whether objects of this kind are wanted.
    pub fn wants(&self, object: Object) -> bool {
        match object {
            Object::Node | Object::Counters | Object::Ni | Object::NiCpt => self.local,
            Object::RouterPool | Object::Lnd | Object::Other => self.local,
            Object::PeerNi => self.peers,
            Object::LndPeer | Object::FailedPeer => self.lnd_peers,
            Object::Conn => self.conns,
            Object::Event => self.events_after.is_some(),
        }
    }

    pub(crate) fn wants_net_of(&self, nid: Nid) -> bool {
        self.net.is_none_or(|net| nid.net() == net)
    }
}
