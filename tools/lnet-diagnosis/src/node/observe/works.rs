// SPDX-License-Identifier: MIT OR Apache-2.0

//! The NIDs through which messages pass, so that the engine can clear them.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use lnet_sysfs::Nid;

use super::observation::Observation;
use crate::node::window::Window;
use crate::node::window::evidence::Stage;
use crate::view::{Works, milliseconds};

/// Of those that are not complained of. A server hears thousands, and each of them speaks for itself.
const MOST_PEERS: usize = 16;

pub fn of(window: &Window, observations: &[Observation]) -> Vec<Works> {
    let (sample, evidence) = (window.last(), window.evidence());
    let alarms = observations.iter().filter(|it| it.is_alarm());
    let troubled: HashSet<Nid> = alarms
        .flat_map(|it| it.complaint.peer.iter().copied())
        .collect();
    let heard = window.latest_steps().flat_map(|step| step.peers());
    let heard = heard.filter(|(nid, rise)| rise.received > 0 && sample.ni(*nid).is_none());
    let heard: BTreeSet<Nid> = heard.map(|(nid, _)| nid).collect();
    let passes = |local: Nid, nid: Nid| {
        let is_stuck = evidence.waits_for(nid).iter().any(|wait| {
            wait.stage <= Stage::Reception
                && wait.age >= window.limits.stall / 2
                && wait.local.is_none_or(|it| it == local)
        });
        nid.net() == local.net()
            && !is_stuck
            && evidence.failures_of(nid).iter().all(|it| it.local != local)
    };
    let mut works = BTreeMap::<Nid, bool>::new();
    for ni in sample
        .nis
        .iter()
        .filter(|ni| window.receives_from_others(ni) != Some(false))
    {
        let partners = heard.iter().copied().filter(|nid| passes(ni.nid, *nid));
        let mut listed = 0;
        for nid in partners {
            let is_well = !troubled.contains(&nid);
            listed += usize::from(is_well);
            if !is_well || listed <= MOST_PEERS {
                works.insert(nid, is_well);
                *works.entry(ni.nid).or_default() |= is_well;
            } else if troubled.is_empty() {
                break;
            }
        }
    }
    // If several peers have trouble, an NI that has no other is what they have in common.
    let mut named = observations
        .iter()
        .filter(|it| it.is_alarm())
        .filter_map(|it| it.complaint.peer.first());
    let first = named.next().map(|nid| window.primary_of(*nid));
    if named.any(|nid| Some(window.primary_of(*nid)) != first) {
        works.retain(|nid, is_well| *is_well || sample.ni(*nid).is_none());
    }
    let start = window
        .samples()
        .nth(window.steps().count().saturating_sub(1));
    let times = [start.unwrap_or(sample), sample].map(|sample| milliseconds(sample.time));
    works
        .into_iter()
        .map(|(nid, is_well)| Works {
            nid,
            times,
            is_well,
        })
        .collect()
}
