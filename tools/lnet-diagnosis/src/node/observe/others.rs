// SPDX-License-Identifier: MIT OR Apache-2.0

//! The symptoms that are neither of a fault of an NI nor of a peer's trouble.

use lnet_sysfs::Ni;

use super::observation::{Observation, all_nids};
use super::sorting::Sorting;
use crate::causes::{End, Harm, Kind, Severity};
use crate::model::levels::{in_flight, is_positive, is_unhealthy};
use crate::model::system::Netdev;
use crate::node::finding::Subject;
use crate::node::rules::health::NI_FAILURES;
use crate::node::rules::router::most_blocked;
use crate::node::rules::{Rule, Symptom};
use crate::node::window::Window;

pub fn sort(sorting: &mut Sorting<'_>) {
    let window = sorting.window;
    for ni in &window.last().nis {
        let is_lowered = |symptom: &Symptom| {
            symptom.finding.subject == Subject::Ni(ni.nid)
                && match symptom.rule {
                    // From 2.17 an NI is down from when its health is 0 until that is full again.
                    Rule::NiFailed => is_unhealthy(ni.health_value()),
                    rule => matches!(rule, Rule::Health | Rule::LinkDowns),
                }
        };
        let has_any = sorting.open().any(|(_, symptom)| is_lowered(symptom));
        if let Some(recovering) = has_any.then(|| recovering(window, ni)).flatten() {
            let is_shunned = |symptom: &Symptom| {
                symptom.rule == Rule::RailImbalance
                    && symptom.finding.subject.local() == Some(ni.nid)
            };
            let symptoms = sorting.open_where(|it| is_lowered(it) || is_shunned(it));
            sorting.add(recovering, &symptoms);
        }
    }
    // Each recovery ping to a client that is off times out.
    let off = sorting
        .observations
        .iter()
        .find(|it| it.complaint.cause == Kind::PeerOff);
    if let Some(off) = off
        .cloned()
        .filter(|_| !sorting.observations.iter().any(Observation::is_alarm))
    {
        let losses = sorting
            .open_where(|it| it.rule == Rule::MessageLoss && it.finding.subject == Subject::Node);
        sorting.add(off, &losses);
    }
    router_buffers(sorting);
    let open: Vec<_> = sorting.open().collect();
    for (place, symptom) in open {
        sorting.add(by_itself(window, symptom), &[place]);
    }
}

/// LNet lowers an NI's health for sends that fail, even if that is because the peer is absent.
fn recovering(window: &Window, ni: &Ni) -> Option<Observation> {
    let track = window.track(ni)?;
    let has_risen = track.last().health_value() > track.first().health_value();
    let is_explained = window
        .evidence()
        .failures()
        .any(|failure| failure.local.net() == ni.nid.net());
    let link_is_up = Netdev::of(window.last(), ni.nid).is_some_and(|netdev| netdev.state.is_some());
    let keeps_failing = NI_FAILURES
        .iter()
        .any(|counter| track.rises(*counter).all(|rise| rise > Some(0)));
    let on_its_net = || (window.last().nis.iter()).filter(|other| other.nid.net() == ni.nid.net());
    let net_is_failing = on_its_net().all(|other| other.health_value() == Some(0))
        && (on_its_net().any(|other| has_just_failed(window, other))
            || (window.evidence().waits()).any(|wait| {
                wait.nid.net() == ni.nid.net() && window.last().ni(wait.nid).is_none()
            }));
    let summary = match is_explained || has_risen {
        true => {
            "Sends that failed, such as to peers that are off, have lowered its health. Nothing else is wrong with it."
        }
        false => {
            "Sends that failed, such as to peers that are off, have lowered its health. Its link is up."
        }
    };
    (is_explained || has_risen || link_is_up && !keeps_failing && !net_is_failing).then(|| {
        Observation::new(window, Kind::Recovering, Subject::Ni(ni.nid), End::Local, Severity::Notice).saying(
            summary,
            "None: LNet pings it until it is well. To restore it now: lnetctl net set --all --health 1000",
        )
    })
}

/// One failure may be that of LNet's own recovery ping, which goes to the NI's own NID.
fn has_just_failed(window: &Window, ni: &Ni) -> bool {
    let itself = window.peer_ni(ni.nid).and_then(|own| window.track(own));
    let was_pinging = itself.is_some_and(|own| is_positive(in_flight(own.first())));
    window.track(ni).is_none_or(|track| {
        !track.is_steady(Ni::HEALTH_VALUE)
            || (NI_FAILURES.iter()).any(|counter| track.rise(*counter) > Some(was_pinging.into()))
    })
}

/// Messages that wait for a peer hold a router's buffers, so the complaint names the one with the most.
fn router_buffers(sorting: &mut Sorting<'_>) {
    let (window, all) = (sorting.window, sorting.symptoms);
    let shortages = sorting.open_where(|it| {
        it.rule.cause() == Kind::RouterBuffers && it.finding.severity > Severity::Notice
    });
    let symptoms = shortages.iter().map(|place| &all[*place]);
    if let Some(worst) = symptoms.max_by_key(|it| it.finding.severity) {
        let mut observation = by_itself(window, worst);
        observation.complaint.peer =
            most_blocked(window.last()).map_or(Vec::new(), |nid| all_nids(window, nid));
        sorting.add(observation, &shortages);
    }
}

pub fn by_itself(window: &Window, Symptom { rule, finding }: &Symptom) -> Observation {
    let kind = match rule.cause() {
        Kind::Load if finding.severity == Severity::Critical => Kind::Stalled,
        kind => kind,
    };
    let end = match (kind, finding.subject.peer()) {
        (Kind::Stalled | Kind::Lossy, _) => End::Unknown,
        (Kind::Setting, Some(_)) => End::Peer,
        (_, Some(_)) if kind.harm() == Harm::Unexplained => End::Unknown,
        _ => End::Local,
    };
    let observation =
        Observation::new(window, kind, finding.subject.clone(), end, finding.severity);
    observation.saying(&finding.evidence, &finding.remedy)
}
