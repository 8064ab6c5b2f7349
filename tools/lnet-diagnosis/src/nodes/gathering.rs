// SPDX-License-Identifier: MIT OR Apache-2.0

//! Collects views as they come, and makes one of those that are of the same node.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::Hash;
use std::sync::Arc;

use lnet_sysfs::Nid;

use crate::view::{Routes, View};

pub const MAX_NODES: usize = 200_000;

#[derive(Debug, thiserror::Error)]
#[error("there are more than {MAX_NODES} nodes")]
pub struct TooManyNodes;

/// Most nodes have the same routes and settings, so those are stored once.
#[derive(Default)]
pub struct Gathering {
    pub(super) views: Vec<View>,
    places: HashMap<String, usize>,
    first_with: HashMap<Nid, usize>,
    routes: HashSet<Arc<[Routes]>>,
    settings: HashSet<Arc<BTreeMap<String, String>>>,
}

fn share<T: Hash + Eq + ?Sized>(known: &mut HashSet<Arc<T>>, value: &mut Arc<T>) {
    match known.get(value) {
        Some(shared) => *value = Arc::clone(shared),
        None => _ = known.insert(Arc::clone(value)),
    }
}

impl Gathering {
    /// Views with a NID in common are of one node if they have one name, or the node says so.
    pub fn add(&mut self, mut view: View) -> Result<(), TooManyNodes> {
        share(&mut self.routes, &mut view.routes);
        share(&mut self.settings, &mut view.settings);
        let is_same = |place: &usize| {
            let known = &self.views[*place];
            let has = |nid| known.nis.iter().any(|ni| ni.nid == nid);
            known.nis.is_empty() || view.nis.is_empty() || view.nis.iter().any(|ni| has(ni.nid))
        };
        let by_name = self.places.get(&view.host).copied().filter(is_same);
        let nids = || view.nis.iter().map(|ni| ni.nid);
        let mut by_nid = nids().filter_map(|nid| self.first_with.get(&nid).copied());
        let place = by_name.or_else(|| by_nid.find(|at| self.views[*at].is_same_node(&view)));
        for nid in nids().filter(|nid| !nid.is_loopback()) {
            let place = place.unwrap_or(self.views.len());
            self.first_with.entry(nid).or_insert(place);
        }
        if let Some(place) = place {
            merge(&mut self.views[place], view);
            return Ok(());
        }
        if self.views.len() >= MAX_NODES {
            return Err(TooManyNodes);
        }
        self.places.insert(view.host.clone(), self.views.len());
        self.views.push(view);
        Ok(())
    }

    pub fn views_mut(&mut self) -> &mut [View] {
        &mut self.views
    }
}

impl From<View> for Gathering {
    fn from(view: View) -> Self {
        Self {
            views: vec![view],
            ..Self::default()
        }
    }
}

fn merge(known: &mut View, mut other: View) {
    if (other.unread.is_none(), other.times[1]) > (known.unread.is_none(), known.times[1]) {
        std::mem::swap(known, &mut other);
    }
    if other.unread.is_none() {
        known.times[0] = known.times[0].min(other.times[0]);
        known.is_partial |= other.is_partial;
        known.complaints.append(&mut other.complaints);
        known.received.append(&mut other.received);
        known.works.append(&mut other.works);
        known.notes.append(&mut other.notes);
        known.gaps.append(&mut other.gaps);
    }
    if known.nis.is_empty() {
        known.nis = other.nis;
    }
}
