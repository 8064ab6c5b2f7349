// SPDX-License-Identifier: MIT OR Apache-2.0

//! The NIDs that `--nid` selects.

use std::collections::HashSet;

use lnet_sysfs::{Nid, NidSet, PeerNi, Sample};

/// A set of NIDs, and the other NIDs of the peers that have one of them.
pub struct Selection {
    set: NidSet,
    of_peers: HashSet<Nid>,
}

/// Reads an option that may be given several times.
pub fn set_of(lists: &[String]) -> lnet_sysfs::Result<Option<NidSet>> {
    (!lists.is_empty())
        .then(|| NidSet::resolve(&lists.join(" ")))
        .transpose()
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
        }
    }

    pub fn learn(&mut self, sample: &Sample) {
        let peers = sample.peers().filter(|peer| has_any(&self.set, peer));
        self.of_peers.extend(peers.flatten().map(|ni| ni.nid));
    }

    pub fn contains(&self, nid: Nid) -> bool {
        self.of_peers.contains(&nid) || self.set.contains(nid)
    }
}
