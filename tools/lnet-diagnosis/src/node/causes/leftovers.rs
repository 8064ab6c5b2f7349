// SPDX-License-Identifier: MIT OR Apache-2.0

//! Symptoms that are their own cause, and those of the whole node that follow from another.

use lnet_sysfs::Ni;

use super::{Cause, Claims, End, Group, Kind, Symptom};
use crate::model::levels::{is_positive, is_unhealthy};
use crate::model::system::Netdev;
use crate::node::finding::{Severity, Subject};
use crate::node::rules::Rule;
use crate::node::rules::health::NI_FAILURES;
use crate::node::rules::router::most_blocked;
use crate::node::window::Window;
use crate::node::window::evidence::in_flight;

/// These come before all others, as they need no explanation.
pub fn of_the_node(claims: &mut Claims<'_>) {
    const RULES: [Rule; 6] = [
        Rule::ApiMutexHeld,
        Rule::ShutdownHung,
        Rule::LnetDown,
        Rule::NoNetwork,
        Rule::FaultRules,
        Rule::SlowService,
    ];
    for (place, symptom) in claims.symptoms.iter().enumerate() {
        if claims.claimed[place].is_some() || !RULES.contains(&symptom.rule) {
            continue;
        }
        let cause = claims.add(own_cause(symptom));
        claims.claimed[place] = Some(cause);
        match symptom.rule {
            // LNet takes nothing in or out while it waits.
            Rule::ShutdownHung => claims.claim(cause, |other| {
                let local = symptom.finding.subject.local();
                other.rule == Rule::LnetDown
                    || local.is_some() && other.finding.subject.local() == local
            }),
            Rule::NoNetwork => claims.claim(cause, |other| other.rule != Rule::FaultRules),
            _ => {}
        }
    }
}

pub fn explain(claims: &mut Claims<'_>) {
    let window = claims.window;
    let holds_messages = |cause: &Cause| {
        cause.is_alarm() && cause.kind.group() != Group::Other && cause.kind != Kind::SlowService
    };
    let alarm = claims.first(holds_messages);
    for ni in &window.last().nis {
        // From 2.17 an NI is down from when its health is 0 until that is full again.
        let is_unwell = is_unhealthy(ni.health_value());
        let is_lowered = |symptom: &Symptom| {
            symptom.finding.subject == Subject::Ni(ni.nid)
                && (matches!(symptom.rule, Rule::Health | Rule::LinkDowns)
                    || symptom.rule == Rule::NiFailed && is_unwell)
        };
        if claims.open().any(|(_, symptom)| is_lowered(symptom)) {
            if let Some(cause) =
                alarm.or_else(|| recovering(claims, ni).map(|cause| claims.add(cause)))
            {
                claims.claim(cause, |symptom| {
                    is_lowered(symptom)
                        || symptom.rule == Rule::RailImbalance
                            && symptom.finding.subject.local() == Some(ni.nid)
                });
            }
        }
    }
    if let Some(cause) = alarm {
        claims.claim(cause, |symptom| {
            matches!(symptom.rule, Rule::NiCredits | Rule::RailImbalance)
        });
    }
    // Each recovery ping to a client that is off times out.
    if let Some(cause) = alarm.or_else(|| claims.first(|cause| cause.kind == Kind::PeerOff)) {
        claims.claim(cause, |symptom| {
            symptom.rule == Rule::MessageLoss && symptom.finding.subject == Subject::Node
        });
    }
    router_buffers(claims);
    let open: Vec<_> = claims.open().collect();
    for (place, symptom) in open {
        let cause = claims.add(own_cause(symptom));
        let known = &mut claims.causes[cause].severity;
        *known = symptom.finding.severity.max(*known);
        claims.claimed[place] = Some(cause);
    }
}

/// LNet lowers an NI's health for sends that fail, even if that is because the peer is absent.
fn recovering(claims: &Claims<'_>, ni: &Ni) -> Option<Cause> {
    let window = claims.window;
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
        Cause::new(Kind::Recovering, Subject::Ni(ni.nid), End::Local, Severity::Notice).saying(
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

/// Messages that wait for a peer hold a router's buffers, and their senders then run out of credits.
fn router_buffers(claims: &mut Claims<'_>) {
    let is_shortage = |symptom: &Symptom| {
        matches!(symptom.rule, Rule::RouterBuffers | Rule::PeerRouterCredits)
            && symptom.finding.severity > Severity::Notice
    };
    let Some((_, worst)) = (claims.open().filter(|(_, symptom)| is_shortage(symptom)))
        .max_by_key(|(_, symptom)| symptom.finding.severity)
    else {
        return;
    };
    let window = claims.window;
    let blocked = most_blocked(window.last()).map(|nid| window.primary_of(nid));
    let is_blocked = |cause: &Cause| {
        blocked.is_some() && cause.object.peer().map(|nid| window.primary_of(nid)) == blocked
    };
    let cause = claims
        .first(|cause| cause.is_alarm() && cause.kind.group() != Group::Other && is_blocked(cause));
    let cause = cause.unwrap_or_else(|| claims.add(own_cause(worst)));
    let known = &mut claims.causes[cause].severity;
    *known = worst.finding.severity.max(*known);
    claims.claim(cause, is_shortage);
}

fn own_cause(Symptom { rule, finding }: &Symptom) -> Cause {
    let at_its_end = match finding.subject.peer() {
        Some(_) => End::Unknown,
        None => End::Local,
    };
    let (kind, end) = match *rule {
        Rule::ApiMutexHeld => (Kind::LnetHung, End::Local),
        Rule::ShutdownHung => (Kind::ShutdownHung, End::Local),
        Rule::LnetDown => (Kind::LnetDown, End::Local),
        Rule::NoNetwork => (Kind::NoNetwork, End::Local),
        Rule::FaultRules => (Kind::FaultRules, End::Local),
        Rule::SlowService => (Kind::SlowService, End::Local),
        Rule::SlowNi => (Kind::NiSlow, End::Local),
        Rule::WorkRequests => (Kind::DeviceLimit, End::Local),
        Rule::RouterBuffers | Rule::PeerRouterCredits => (Kind::RouterBuffers, End::Local),
        Rule::NiCredits | Rule::PeerCredits if finding.severity < Severity::Critical => {
            (Kind::Load, at_its_end)
        }
        Rule::NiCredits | Rule::PeerCredits | Rule::StalledConnection | Rule::NoAnswer => {
            (Kind::Stalled, End::Unknown)
        }
        Rule::MessageLoss => (Kind::Lossy, End::Unknown),
        Rule::RailImbalance => (Kind::UnevenRails, End::Local),
        Rule::PeerCreditsMismatch => (Kind::Setting, End::Peer),
        Rule::ConcurrentSends | Rule::RouterSizing => (Kind::Setting, End::Local),
        Rule::NiFailed
        | Rule::Interface
        | Rule::LinkDowns
        | Rule::RoutesDown
        | Rule::ConnectionRaces
        | Rule::PeerUnreachable
        | Rule::Flapping
        | Rule::SlowPeer
        | Rule::Health => (Kind::Errors, at_its_end),
    };
    Cause::new(kind, finding.subject.clone(), end, finding.severity)
}
