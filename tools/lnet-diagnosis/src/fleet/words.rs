// SPDX-License-Identifier: MIT OR Apache-2.0

//! What to say of each culprit, and what to do.

use super::finding::{Finding, name, nid_of};
use crate::causes::{Harm, Kind};
use crate::engine::{Basis, Culprit, Part, Seen};
use crate::model::time_of_day;
use crate::nodes::{Id, Nodes, distinct};
use crate::view::{Milliseconds, time};

/// As in `290 of 300 nodes`. The whole is those of the witnesses' roles that have answered.
fn share(nodes: &Nodes, finding: &Finding<'_>, witnesses: &[Id]) -> String {
    let roles = distinct(witnesses.iter().map(|id| nodes[*id].role));
    let is_counted = |id: &&Id| nodes[**id].unread.is_none() && roles.contains(&nodes[**id].role);
    let all = roles
        .iter()
        .map(|role| nodes.answered(*role))
        .sum::<usize>()
        - finding.culprits.iter().filter(is_counted).count();
    format!(
        "{} of {all} {}",
        witnesses.len(),
        if all == 1 { "node" } else { "nodes" }
    )
}

fn clock(nodes: &Nodes, milliseconds: Milliseconds) -> String {
    time_of_day::short(time(milliseconds), nodes.now, &nodes.zone)
}

/// What was there in a node's first sample began at a time that is not known.
fn since(nodes: &Nodes, witness: Id, first: Milliseconds) -> String {
    let is_from_the_start = first <= nodes[witness].times[0].saturating_add(500);
    format!(
        "since {}{}",
        clock(nodes, first),
        if is_from_the_start { " or earlier" } else { "" }
    )
}

fn verb(accusation: Option<Kind>, count: usize) -> String {
    let (one, many, rest) = match accusation {
        Some(Kind::GatewayFarSideDown | Kind::GatewayNotRouting | Kind::RoutesDown) => {
            ("cannot", "cannot", "route through")
        }
        Some(Kind::ConnectRejected | Kind::RejectingPeer | Kind::ConnectionRace) => {
            ("cannot", "cannot", "connect with")
        }
        Some(Kind::LargeMessagesFail) => ("cannot", "cannot", "exchange large messages with"),
        Some(kind) if kind.harm().cuts_off() => ("cannot", "cannot", "reach"),
        Some(Kind::PeerSlow | Kind::RailSlow) => ("gets", "get", "late answers from"),
        Some(Kind::NoReply | Kind::DiscoveryStuck) => ("gets", "get", "no reply from"),
        Some(_) => ("has", "have", "trouble with"),
        None => ("is", "are", "held up by"),
    };
    format!("{} {rest}", if count == 1 { one } else { many })
}

/// Those that do not say this of a culprit themselves are counted apart.
fn complaints(
    nodes: &Nodes,
    finding: &Finding<'_>,
    accusation: Option<Kind>,
    object: &str,
) -> String {
    let is_culprit = |id: Id| finding.culprits.binary_search(&id).is_ok();
    let direct = finding.seen.iter().filter(|seen| {
        let is_alike = accusation.map(|kind| kind.harm().cuts_off()) == Some(seen.harm.cuts_off());
        is_alike && seen.accused.is_some_and(is_culprit) && !is_culprit(seen.witness)
    });
    let direct = distinct(direct.map(|seen| seen.witness));
    let (named, accusation) = if direct.is_empty() {
        (&finding.witnesses, None)
    } else {
        (&direct, accusation)
    };
    let others = match finding.witnesses.len() - named.len() {
        0 => String::new(),
        1 => ", and 1 more is held up".into(),
        count => format!(", and {count} more are held up"),
    };
    format!(
        "{} {} {object}{others}",
        share(nodes, finding, named),
        verb(accusation, named.len())
    )
}

/// The silent nodes whose NIDs are not known.
pub fn unnamed(nodes: &Nodes) -> String {
    let asked = nodes.asked();
    let unnamed = asked.filter(|(_, view)| view.nis.is_empty() && view.is_silent());
    nodes.named(&unnamed.map(|(id, _)| id).collect::<Vec<_>>())
}

/// The summary and the remedy. `first` stands for the finding's culprits.
pub fn of(
    nodes: &Nodes,
    first: &Culprit<'_>,
    finding: &Finding<'_>,
    unnamed: &str,
) -> (String, String) {
    let summary = match first.part.node() {
        Some(id) => of_nodes(nodes, id, first, finding, unnamed),
        None => of_a_net(nodes, first, finding),
    };
    let own = first
        .lead
        .filter(|lead| is_own(first, lead) && !lead.complaint.remedy.is_empty());
    let mut remedy = match (&first.basis, own) {
        (Basis::Compared(proof), _) => proof
            .remedy
            .map_or_else(|| first.cause.remedy(proof.nid), String::from),
        (_, Some(own)) => own.complaint.remedy.clone(),
        _ => first.cause.remedy(nid_of(nodes, first)),
    };
    if let Some(id) = first
        .part
        .node()
        .filter(|_| first.lead.is_some_and(|lead| is_own(first, &lead)))
    {
        remedy = format!("On {}: {remedy}", nodes[id].host);
    }
    if finding.is_alarm() && finding.culprits.len() > first.nodes().count() {
        remedy = format!("Look for what they share, such as a switch or a power supply. {remedy}");
    }
    let test = first.test(nodes, |part| name(nodes, part));
    (
        summary,
        test.map_or(remedy.clone(), |test| format!("{remedy} {test}")),
    )
}

/// Whether the culprit says so itself.
fn is_own(culprit: &Culprit<'_>, lead: &Seen<'_>) -> bool {
    culprit.part.node() == Some(lead.witness) && (lead.harm.is_own_fault() || lead.is_symptom())
}

fn of_nodes(
    nodes: &Nodes,
    id: Id,
    first: &Culprit<'_>,
    finding: &Finding<'_>,
    unnamed: &str,
) -> String {
    let view = &nodes[id];
    let nid = nid_of(nodes, first).or(view.nis.first().map(|ni| ni.nid));
    let nid = nid.map_or(view.host.clone(), |nid| nid.to_string());
    let (count, is_one) = (
        finding.culprits.len(),
        finding.culprits.len() == first.nodes().count(),
    );
    let accusations = first.seen.iter().filter(|seen| seen.accused == Some(id));
    let accusation = accusations
        .map(|seen| (!seen.harm.cuts_off(), seen.complaint.cause))
        .min();
    let object = if count == 1 {
        nid.clone()
    } else {
        format!("{count} nodes")
    };
    let complaint = match finding.witnesses.len() {
        0 if is_one => String::new(),
        0 => format!("{count} nodes have this"),
        _ => complaints(nodes, finding, accusation.map(|(_, kind)| kind), &object),
    };
    let is_named = count == 1 && !complaint.is_empty();
    let state = state(
        nodes,
        id,
        first,
        if is_named { "it" } else { &nid },
        unnamed,
    );
    match () {
        () if complaint.is_empty() => format!("{state}."),
        () if is_one => format!("{complaint}; {state}."),
        () => format!("{complaint}; for one, {state}."),
    }
}

/// What is known of the culprit itself.
fn state(nodes: &Nodes, id: Id, culprit: &Culprit<'_>, nid: &str, unnamed: &str) -> String {
    let (view, host) = (&nodes[id], &nodes[id].host);
    let own = culprit.lead.filter(|lead| is_own(culprit, lead));
    match (&culprit.basis, own.map(|own| own.complaint), &view.unread) {
        (Basis::Compared(proof), ..) => proof.summary.clone(),
        (_, Some(own), _) => {
            let since = since(nodes, id, own.times[0]);
            let ni = view
                .nis
                .iter()
                .find(|ni| Some(ni.nid) == own.nid && !ni.interface.is_empty());
            let said = Some(own.summary.trim_end_matches('.')).filter(|said| !said.is_empty());
            match (own.cause, ni) {
                (Kind::LinkDown, Some(ni)) => format!("{host}'s {} is down {since}", ni.interface),
                (cause, _) => format!(
                    "{host} reports {} {since}: {}",
                    cause.name(),
                    said.unwrap_or(cause.about())
                ),
            }
        }
        _ if !nodes.was_asked(id) && unnamed.is_empty() => {
            format!("{nid} is none of the nodes that were read")
        }
        _ if !nodes.was_asked(id) => {
            format!("{nid} is none of the nodes that were read, and {unnamed} did not answer")
        }
        (.., Some(unread)) if unread.is_silent => {
            format!("{host} did not answer: {}", unread.reason)
        }
        (.., Some(unread)) => format!("{host} could not be read: {}", unread.reason),
        _ => match (nodes.stop_within(id, culprit.times), culprit.cause) {
            (Some(stop), _) => format!("{host}'s samples stop at {}", clock(nodes, stop)),
            (_, Kind::NiIsolated) => {
                format!("{host} runs and reports no link down, but nothing is seen to pass there")
            }
            _ => format!("{host} reports no fault of its own"),
        },
    }
}

fn of_a_net(nodes: &Nodes, first: &Culprit<'_>, finding: &Finding<'_>) -> String {
    let share = share(nodes, finding, &finding.witnesses);
    let net = match first.part {
        Part::Net(net) => net.to_string(),
        part => name(nodes, part),
    };
    if first.cause != Kind::NetDown {
        let verb = verb(Some(first.cause), finding.witnesses.len());
        return format!("{share} {verb} nodes on {net}, of which none stands out.");
    }
    let failing = finding
        .seen
        .iter()
        .filter(|seen| seen.harm == Harm::Link || seen.harm.cuts_off());
    let failing = distinct(failing.map(|seen| seen.accused.unwrap_or(seen.witness)));
    format!(
        "{share} have trouble with {net}, on which these fail: {}.",
        nodes.named(&failing)
    )
}
