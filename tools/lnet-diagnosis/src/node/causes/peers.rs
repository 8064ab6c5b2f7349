// SPDX-License-Identifier: MIT OR Apache-2.0

//! Gives the symptoms of each peer, on all its rails, one cause.

mod demand;
mod peer;
mod verdict;
mod words;

use std::collections::{BTreeMap, HashMap, HashSet};

use lnet_sysfs::{Net, Nid};

use self::peer::Peer;
use self::verdict::Verdict;
use super::{Cause, Claims, End, Kind};
use crate::model::levels::is_remote;
use crate::node::finding::{Severity, Subject};
use crate::node::rules::Rule;
use crate::node::rules::flapping::short_lived_connections;

/// From this many on, peers with one kind of trouble are one finding.
const MANY: usize = 10;

pub fn explain(claims: &mut Claims<'_>) {
    let window = claims.window;
    let mut peers = BTreeMap::<Nid, Vec<usize>>::new();
    for (place, symptom) in claims.open() {
        let is_trouble = match symptom.rule {
            Rule::PeerCreditsMismatch | Rule::PeerRouterCredits => false,
            _ => symptom.finding.severity > Severity::Notice,
        };
        if let Some(nid) = symptom.finding.subject.peer().filter(|_| is_trouble) {
            peers.entry(window.primary_of(nid)).or_default().push(place);
        }
    }
    if peers.is_empty() {
        return;
    }
    let heard = window.steps().flat_map(|step| step.peers());
    let heard = heard.filter(|(nid, rise)| {
        rise.received > 0 && window.last().ni(*nid).is_none() && window.hears(*nid)
    });
    let live_nets: HashSet<Net> = heard.map(|(nid, _)| nid.net()).collect();
    let short_lived = short_lived_connections(window).into_keys();
    let short_lived = short_lived.map(|(nid, _)| nid).collect();
    let verdicts = peers.into_iter().filter_map(|(primary, places)| {
        let symptoms = places
            .iter()
            .map(|place| &claims.symptoms[*place])
            .collect();
        let peer = Peer::new(claims, primary, symptoms);
        Some((peer.judge(&live_nets, &short_lived)?, places))
    });
    let mut verdicts: Vec<_> = verdicts.collect();
    // A gateway's trouble explains that of the peers behind it, so it comes first.
    verdicts.sort_by_key(|(verdict, _)| verdict.end == End::Beyond);
    let mut alike = HashMap::<_, (usize, Severity)>::new();
    for (verdict, _) in &verdicts {
        let (count, worst) = alike
            .entry(verdict.class())
            .or_insert((0, verdict.severity));
        (*count, *worst) = (*count + 1, verdict.severity.max(*worst));
    }
    let (mut of_many, mut nearer) = (HashMap::new(), Nearer::of(claims));
    for (verdict, places) in verdicts {
        let (count, worst) = alike[&verdict.class()];
        let cause = match nearer.explains(claims, &verdict) {
            Some(cause) => cause,
            None if count < MANY => claims.add(words::of(window, &verdict)),
            None => *of_many
                .entry(verdict.class())
                .or_insert_with(|| claims.add(many(claims, &verdict, count, worst))),
        };
        if verdict.is_gateway && verdict.end != End::Beyond && verdict.severity > Severity::Notice {
            nearer.gateway.get_or_insert(cause);
        }
        places
            .into_iter()
            .for_each(|place| claims.claimed[place] = Some(cause));
    }
}

/// Causes that are nearer to this node than a peer, and can account for its late or missing replies.
struct Nearer {
    /// A rule that drops or delays.
    rules: Option<usize>,
    /// An NI that has lost the messages which it had.
    ni: Option<usize>,
    gateway: Option<usize>,
}

impl Nearer {
    fn of(claims: &Claims<'_>) -> Self {
        Self {
            rules: claims.first(|cause| cause.kind == Kind::FaultRules),
            ni: claims.broken.first().map(|(_, cause)| *cause),
            gateway: claims.first(|cause| cause.end == End::Gateway),
        }
    }

    fn explains(&self, claims: &Claims<'_>, verdict: &Verdict) -> Option<usize> {
        let is_behind = verdict.end == End::Beyond || is_remote(claims.window.last(), verdict.nid);
        let gateway = self.gateway.filter(|_| is_behind);
        match verdict.kind {
            Kind::NoReply | Kind::Lossy | Kind::DiscoveryStuck => {
                self.ni.or(self.rules).or(gateway)
            }
            Kind::PeerSlow | Kind::RailSlow => self.rules.or(gateway),
            Kind::Recovering => gateway,
            _ => None,
        }
    }
}

fn many(claims: &Claims<'_>, first: &Verdict, count: usize, severity: Severity) -> Cause {
    let one = words::of(claims.window, first);
    let is_alarm = severity > Severity::Notice;
    let shared = match is_alarm {
        true => "So many point at what they share: a switch, or this node. ",
        false => "",
    };
    let summary = format!(
        "{count} peers have this. {shared}The first is {}. {}",
        first.nid, one.summary
    );
    let remedy = match is_alarm {
        true => format!(
            "To tell which, run lnetstat doctor on another node that has these peers. For the first: {}",
            one.remedy
        ),
        false => one.remedy,
    };
    let end = if is_alarm { End::Unknown } else { one.end };
    Cause::new(first.kind, Subject::Peers, end, severity).saying(summary, remedy)
}
