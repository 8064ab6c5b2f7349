// SPDX-License-Identifier: MIT OR Apache-2.0

//! The peers and NIs that a set of NIDs selects.

use std::collections::HashSet;

use lnet_sysfs::{Nid, NidSet, PeerNi, Sample};

/// A set of NIDs, and the other NIDs of the peers that have one of them.
pub struct Selection {
    set: NidSet,
    of_peers: HashSet<Nid>,
    is_found: bool,
}

pub fn has_any(set: &NidSet, peer: &[PeerNi]) -> bool {
    peer.iter()
        .any(|ni| set.contains(ni.nid) || set.contains(ni.primary))
}

impl Selection {
    pub fn new(set: NidSet) -> Self {
        Self {
            set,
            of_peers: HashSet::new(),
            is_found: false,
        }
    }

    pub fn learn(&mut self, sample: &Sample) {
        let peers = sample.peers().filter(|peer| has_any(&self.set, peer));
        self.of_peers.extend(peers.flatten().map(|ni| ni.nid));
        let pairs = sample.lnd_peers.iter().chain(&sample.failed_peers);
        let mut others = (sample.nis.iter().map(|ni| ni.nid))
            .chain(pairs.map(|pair| pair.peer))
            .chain(sample.events.iter().filter_map(|event| event.peer()));
        self.is_found |= !self.of_peers.is_empty() || others.any(|nid| self.set.contains(nid));
    }

    /// Whether any sample had a peer, an NI or an event with one of the NIDs.
    pub fn is_found(&self) -> bool {
        self.is_found
    }

    pub fn contains(&self, nid: Nid) -> bool {
        self.of_peers.contains(&nid) || self.set.contains(nid)
    }
}
