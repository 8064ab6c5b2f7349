// SPDX-License-Identifier: MIT OR Apache-2.0

//! Makes one observation of the symptoms of each peer, on all its rails.

mod demand;
mod peer;
mod verdict;
mod words;

use std::collections::{BTreeMap, HashMap};

use lnet_sysfs::Nid;

use self::peer::Peer;
use super::observation::Observation;
use super::others;
use super::sorting::Sorting;
use crate::causes::{Harm, Kind, Severity};
use crate::model::system::ip::IpPath;
use crate::node::finding::Subject;
use crate::node::rules::Rule;
use crate::node::rules::flapping::short_lived_connections;

/// Their symptoms are notices, until they are why a peer that is waited for fails.
const OF_THE_IP_STACK: [Rule; 4] = [
    Rule::NeighbourTable,
    Rule::IpRule,
    Rule::IpRoute,
    Rule::ArpOff,
];

pub fn sort(sorting: &mut Sorting<'_>) {
    let (window, symptoms) = (sorting.window, sorting.symptoms);
    let (mut peers, mut of_ip) = (
        BTreeMap::<Nid, Vec<usize>>::new(),
        HashMap::<Nid, Vec<usize>>::new(),
    );
    for (place, symptom) in sorting.open() {
        let Some(primary) = symptom
            .finding
            .subject
            .peer()
            .map(|nid| window.primary_of(nid))
        else {
            continue;
        };
        match symptom.rule {
            Rule::PeerCreditsMismatch | Rule::PeerRouterCredits => {}
            rule if OF_THE_IP_STACK.contains(&rule) => {
                of_ip.entry(primary).or_default().push(place)
            }
            _ if symptom.finding.severity > Severity::Notice => {
                peers.entry(primary).or_default().push(place)
            }
            _ => {}
        }
    }
    if peers.is_empty() {
        return;
    }
    let mut short_lived = HashMap::<Nid, Vec<Nid>>::new();
    for (nid, local) in short_lived_connections(window).into_keys() {
        short_lived.entry(nid).or_default().push(local);
    }
    let paths: Vec<_> = IpPath::all(window.last()).collect();
    for (primary, mut places) in peers {
        let peer = Peer::new(
            sorting,
            primary,
            places.iter().map(|place| &symptoms[*place]).collect(),
        );
        let Some(verdict) = peer.judge(&short_lived) else {
            continue;
        };
        let mut observation = words::of(window, &verdict);
        let complaint = &mut observation.complaint;
        if let Some(own) = peer
            .symptoms
            .iter()
            .find(|it| it.rule.cause() == complaint.cause)
        {
            complaint.remedy.clone_from(&own.finding.remedy);
        }
        let (kind, is_alarm) = (complaint.cause, complaint.severity > Severity::Notice);
        let explains = |own: &&Vec<usize>| {
            let has_fault = |&IpPath { peer, local, .. }: &IpPath| {
                own.iter()
                    .any(|place| symptoms[*place].finding.subject == Subject::Path { peer, local })
            };
            let mut failing = paths
                .iter()
                .filter(|path| window.primary_of(path.peer) == primary);
            match kind {
                // One path's fault does not silence a peer on the others.
                Kind::PeerDown | Kind::GatewayDown => failing.all(has_fault),
                _ => kind.harm() != Harm::Refusal,
            }
        };
        if let Some(own) = of_ip.get(&primary).filter(|own| is_alarm && explains(own)) {
            let first = &symptoms[own[0]];
            observation = in_the_ip_stack(others::by_itself(window, first));
            places.extend(own);
        }
        sorting.add(observation, &places);
    }
}

/// Routes and rules are the whole host's.
fn in_the_ip_stack(mut observation: Observation) -> Observation {
    let complaint = &mut observation.complaint;
    complaint.severity = Severity::Critical;
    complaint.nid = complaint.nid.filter(|_| complaint.cause == Kind::Arp);
    observation.object = complaint.nid.map_or(Subject::Node, Subject::Ni);
    observation
}
