// SPDX-License-Identifier: MIT OR Apache-2.0

//! Faults of this node's NIs.

use lnet_sysfs::{Ni, Nid};

use super::observation::Observation;
use super::sorting::Sorting;
use crate::causes::{End, Kind, Severity};
use crate::model::levels::{FULL_HEALTH, is_positive, is_router, is_unhealthy};
use crate::node::finding::{Finding, Size, Subject};
use crate::node::rules::Rule;
use crate::node::rules::interfaces::{lacks_address, link_fault};
use crate::node::window::Window;
use crate::node::window::evidence::{Failure, Refusal};

pub fn sort(sorting: &mut Sorting<'_>) {
    for ni in sorting
        .window
        .last()
        .nis
        .iter()
        .filter(|ni| !ni.nid.is_loopback())
    {
        let Some(observation) = fault_of(sorting, ni) else {
            continue;
        };
        let kind = observation.complaint.cause;
        let symptoms = sorting.open_where(|symptom| {
            symptom.finding.subject.local() == Some(ni.nid)
                && symptom.rule != Rule::ShutdownHung
                && (kind != Kind::QuietNet || symptom.rule == Rule::NiFailed)
        });
        sorting.add(observation, &symptoms);
        sorting
            .broken
            .extend((!matches!(kind, Kind::QuietNet | Kind::NiSlow)).then_some(ni.nid));
    }
}

fn fault_of(sorting: &Sorting<'_>, ni: &Ni) -> Option<Observation> {
    let (window, subject) = (sorting.window, Subject::Ni(ni.nid));
    let name = ni.interface().unwrap_or("its interface");
    let found = |rule| sorting.find(rule, &subject);
    let fault =
        |kind, severity| Observation::new(window, kind, subject.clone(), End::Local, severity);
    let is_marked_down = found(Rule::NiFailed).is_some();
    // From 2.17 an NI is down from when its health is 0 until that is full again.
    let is_down_and_healthy = is_marked_down && !is_unhealthy(ni.health_value());
    let link = link_fault(window, ni);
    // Newer LNDs also set the fatal flag when the address goes.
    if link.is_none() && lacks_address(window, ni) {
        let remedy = found(Rule::Interface)?.remedy.clone();
        let summary = format!("{name} no longer has the address {}.", ni.nid.ip()?);
        return Some(fault(Kind::AddressLost, Severity::Critical).saying(summary, remedy));
    }
    if link.is_some() || (is_marked_down && ni.fatal_error() != Some(0)) {
        let (detail, summary) = link
            .map(|(detail, link)| (detail, format!("It cannot send: {link}.")))
            .unwrap_or_default();
        let remedy = found(Rule::Interface)
            .or(found(Rule::NiFailed))?
            .remedy
            .clone();
        let fault = fault(Kind::LinkDown, Severity::Critical).saying(summary, remedy);
        return Some(Observation { detail, ..fault });
    }
    if let Some(limit) = found(Rule::WorkRequests).filter(|it| it.severity == Severity::Critical) {
        return Some(fault(Kind::DeviceLimit, Severity::Critical).saying("", &limit.remedy));
    }
    if let Some(
        downs @ Finding {
            size: Size::Count(count),
            ..
        },
    ) = found(Rule::LinkDowns)
    {
        // What is left of this NI's trouble, once peers that are down are set aside.
        let is_alone = has_failed_with_live_peers(window, ni)
            || is_the_only_unwell(window, ni)
            || fails_where_others_are_connected(window, ni);
        // LNet can leave an NI marked down after its link has come back.
        let is_left_down = is_down_and_healthy && !is_router(window.last());
        if downs.severity > Severity::Notice || is_left_down || is_alone {
            let summary = format!(
                "The link of {name} is up now, but has gone down {count} times, and the NI has not recovered."
            );
            return Some(
                fault(Kind::LinkFlapping, Severity::Warning).saying(summary, &downs.remedy),
            );
        }
    }
    // One slow peer slows the NI that has most of its messages.
    let slow_peers = sorting
        .open()
        .filter(|(_, symptom)| symptom.rule == Rule::SlowPeer);
    if found(Rule::SlowNi).is_some() && slow_peers.count() != 1 {
        return Some(fault(Kind::NiSlow, Severity::Warning));
    }
    (is_down_and_healthy && is_router(window.last())).then(|| {
        let summary = format!(
            "No node on {} has pinged this router lately, so it offers no route there.",
            ni.nid.net()
        );
        fault(Kind::QuietNet, Severity::Notice).saying(summary, "")
    })
}

/// The NIDs that have been heard on another NI since they failed with this one.
fn live_but_failed<'a>(window: &'a Window, ni: &'a Ni) -> impl Iterator<Item = Nid> + 'a {
    let has_sibling = window.has_sibling(ni.nid);
    let failures = window.evidence().failures().filter(move |failure| {
        has_sibling
            && failure.local == ni.nid
            && failure.refusal == Refusal::None
            && window.last_heard(failure.nid) > Some(failure.time)
    });
    failures.map(|failure| failure.nid)
}

fn has_failed_with_live_peers(window: &Window, ni: &Ni) -> bool {
    let is_unwell = is_unhealthy(ni.health_value());
    let is_waiting = |nid| {
        window
            .evidence()
            .waits_for(nid)
            .iter()
            .any(|wait| wait.local == Some(ni.nid))
    };
    live_but_failed(window, ni).any(|nid| is_unwell || is_waiting(nid))
}

/// An attempt of this NI has failed, while every other NI that has tried that NID is still connected to it.
fn fails_where_others_are_connected(window: &Window, ni: &Ni) -> bool {
    let evidence = window.evidence();
    let mut attempts = evidence.failures().filter(|failure| {
        failure.local == ni.nid && !failure.was_connected && failure.refusal == Refusal::None
    });
    attempts.any(|&Failure { nid, .. }| {
        let mut pairs = window.last().lnd_peers_of(nid).iter();
        pairs.any(|pair| pair.local != ni.nid && is_positive(pair.active_conns()))
            && evidence
                .failures_of(nid)
                .iter()
                .all(|failure| failure.local == ni.nid)
            && evidence
                .waits_for(nid)
                .iter()
                .all(|wait| wait.local.is_none_or(|local| local == ni.nid))
    })
}

/// A dead peer lowers the health of every NI that tries it.
fn is_the_only_unwell(window: &Window, ni: &Ni) -> bool {
    let is_well = |ni: &Ni| ni.health_value() == Some(FULL_HEALTH);
    let nis = window.last().nis.iter();
    let mut others = nis
        .filter(|other| other.nid != ni.nid && other.nid.net() == ni.nid.net())
        .peekable();
    !is_well(ni) && others.peek().is_some() && others.all(is_well)
}
