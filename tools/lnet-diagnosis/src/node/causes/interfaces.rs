// SPDX-License-Identifier: MIT OR Apache-2.0

//! Causes at one of this node's NIs.

use std::collections::HashSet;

use lnet_sysfs::{Ni, Nid};

use super::{Cause, Claims, End, Kind};
use crate::model::levels::{FULL_HEALTH, is_positive, is_router, is_unhealthy};
use crate::node::finding::{Finding, Severity, Size, Subject};
use crate::node::rules::Rule;
use crate::node::rules::interfaces::{lacks_address, link_fault, receives};
use crate::node::rules::waiting::is_stalled;
use crate::node::window::evidence::{Failure, Refusal, Stage};
use crate::node::window::{EVENT_MEMORY, Window};

/// So many peers rarely stop together.
const SEVERAL_PEERS: usize = 3;

pub fn explain(claims: &mut Claims<'_>) {
    let window = claims.window;
    let nis = || window.last().nis.iter().filter(|ni| !ni.nid.is_loopback());
    for ni in nis() {
        let Some(cause) = cause_at(claims, ni) else {
            continue;
        };
        let kind = cause.kind;
        let cause = claims.add(cause);
        claims.claim(cause, |symptom| match (kind, &symptom.finding.subject) {
            (Kind::QuietNet, subject) => {
                symptom.rule == Rule::NiFailed && subject.local() == Some(ni.nid)
            }
            (Kind::NiSlow, Subject::Peer(nid)) => {
                symptom.rule == Rule::SlowPeer && nid.net() == ni.nid.net()
            }
            (_, subject) => subject.local() == Some(ni.nid),
        });
        if !matches!(kind, Kind::QuietNet | Kind::NiSlow) {
            claims.broken.push((ni.nid, cause));
        }
    }
    for (nid, cause) in claims.broken.clone() {
        let mut siblings = nis().filter(|ni| ni.nid.net() == nid.net());
        if siblings.all(|ni| claims.is_broken(ni.nid)) {
            claims.claim(cause, |symptom| {
                let peer = symptom.finding.subject.peer();
                peer.is_some_and(|peer| peer.net() == nid.net())
            });
        }
    }
}

fn cause_at(claims: &Claims<'_>, ni: &Ni) -> Option<Cause> {
    let (window, subject) = (claims.window, Subject::Ni(ni.nid));
    let name = ni.interface().unwrap_or("its interface");
    let found = |rule| claims.find(rule, &subject);
    let cause = |kind, severity| Cause::new(kind, subject.clone(), End::Local, severity);
    let is_marked_down = found(Rule::NiFailed).is_some();
    // From 2.17 an NI is down from when its health is 0 until that is full again.
    let is_down_and_healthy = is_marked_down && !is_unhealthy(ni.health_value());
    let link = link_fault(window, ni);
    // Newer LNDs also set the fatal flag when the address goes.
    if link.is_none() && lacks_address(window, ni) {
        let remedy = found(Rule::Interface)?.remedy.clone();
        let summary = format!("{name} no longer has the address {}.", ni.nid.ip()?);
        return Some(cause(Kind::AddressLost, Severity::Critical).saying(summary, remedy));
    }
    if link.is_some() || (is_marked_down && ni.fatal_error() != Some(0)) {
        let summary = link.map_or(String::new(), |link| format!("It cannot send: {link}."));
        return Some(cause(Kind::LinkDown, Severity::Critical).saying(summary, ""));
    }
    if found(Rule::WorkRequests).is_some_and(|finding| finding.severity == Severity::Critical) {
        return Some(cause(Kind::DeviceLimit, Severity::Critical));
    }
    let isolation = isolation(window, ni);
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
        if downs.severity > Severity::Notice || is_left_down || isolation.is_some() || is_alone {
            let summary = format!(
                "The link of {name} is up now, but has gone down {count} times, and the NI has not recovered."
            );
            return Some(
                cause(Kind::LinkFlapping, Severity::Warning).saying(summary, downs.remedy.clone()),
            );
        }
    }
    if let Some(cause) = isolation {
        return Some(cause);
    }
    let slow_peers = claims
        .open()
        .filter(|(_, symptom)| symptom.rule == Rule::SlowPeer);
    if found(Rule::SlowNi).is_some() && slow_peers.count() != 1 {
        return Some(cause(Kind::NiSlow, Severity::Warning));
    }
    (is_down_and_healthy && is_router(window.last())).then(|| {
        let summary = format!("No node on {} has pinged this router lately, so it offers no route there.", ni.nid.net());
        let remedy = "None, if no node there is up. Otherwise check that they have a route through this router.";
        cause(Kind::QuietNet, Severity::Notice).saying(summary, remedy)
    })
}

/// The NIDs that have been heard on another NI since they failed with this one.
fn live_but_failed<'a>(window: &'a Window, ni: &'a Ni) -> impl Iterator<Item = Nid> + 'a {
    let has_sibling = window
        .last()
        .nis
        .iter()
        .any(|other| other.nid != ni.nid && other.nid.net() == ni.nid.net());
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

/// The NI hears nothing, and the peers that it does not reach are alive, or are too many.
fn isolation(window: &Window, ni: &Ni) -> Option<Cause> {
    let evidence = window.evidence();
    let waits = evidence.waits().filter(|wait| {
        wait.local == Some(ni.nid) && wait.stage != Stage::Reception && is_stalled(window, wait)
    });
    let failures = evidence.failures().filter(|failure| {
        failure.local == ni.nid
            && failure.refusal == Refusal::None
            && failure.is_recent(window)
            && !window.has_connected_since(failure)
    });
    let is_unwell = is_unhealthy(ni.health_value());
    let failures = failures.filter(|failure| is_unwell || !failure.was_connected);
    let waited: HashSet<Nid> = waits.map(|wait| wait.nid).collect();
    let unreached: HashSet<Nid> = failures
        .map(|failure| failure.nid)
        .chain(waited.iter().copied())
        .collect();
    if unreached.is_empty() || (receives(window, ni) && !is_unwell) {
        return None;
    }
    let name = ni.interface().unwrap_or("its interface");
    let remedy = |nid| {
        format!(
            "Check the switch port of {name}: its VLAN or partition key, and the IP routes. Then: lnetctl ping --source {} {nid}",
            ni.nid
        )
    };
    let has_sibling = window
        .last()
        .nis
        .iter()
        .any(|other| other.nid != ni.nid && other.nid.net() == ni.nid.net());
    let outlived: HashSet<_> = live_but_failed(window, ni).collect();
    let alive = unreached
        .iter()
        .filter(|nid| {
            has_sibling && window.hears(**nid) || waited.contains(nid) && outlived.contains(nid)
        })
        .min();
    let cause = |end, severity| Cause::new(Kind::NiIsolated, Subject::Ni(ni.nid), end, severity);
    if let Some(nid) = alive {
        let summary = format!(
            "The link of {name} is up, but it does not reach {nid}, which this node's other NIs do."
        );
        return Some(cause(End::Local, Severity::Warning).saying(summary, remedy(nid)));
    }
    let was_alive = |nid: &&Nid| {
        window
            .last_heard(**nid)
            .is_some_and(|time| window.age_of(time) < EVENT_MEMORY)
    };
    let peers: HashSet<_> = waited
        .iter()
        .filter(was_alive)
        .map(|nid| window.primary_of(*nid))
        .collect();
    let hears_any = window.last().peer_nis.iter().any(|peer_ni| {
        peer_ni.nid.net() == ni.nid.net()
            && window.last().ni(peer_ni.nid).is_none()
            && window.hears(peer_ni.nid)
    });
    let first = waited
        .iter()
        .min()
        .filter(|_| peers.len() >= SEVERAL_PEERS && !hears_any)?;
    let summary = format!(
        "The link of {name} is up, but {} peers have stopped answering on {}, and no other is heard. It is this node's switch port, or the fabric.",
        peers.len(),
        ni.nid.net()
    );
    let remedy = format!("To tell which, run on another node: lnetctl ping {first}");
    Some(cause(End::Unknown, Severity::Critical).saying(summary, remedy))
}
