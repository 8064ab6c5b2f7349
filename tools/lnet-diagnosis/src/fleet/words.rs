// SPDX-License-Identifier: MIT OR Apache-2.0

//! What to say of each culprit, and what to do.

use super::finding::{Finding, Verdict};
use super::node_set::shortened;
use super::nodes::{Id, Nodes};
use super::view::{Class, Milliseconds, time};
use super::votes::{Culprit, distinct};
use crate::model::time_of_day;
use crate::node::causes::Kind;

/// In a sentence.
pub fn hosts(nodes: &Nodes, ids: &[Id]) -> String {
    shortened(&nodes.fold(ids), 80)
}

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
        Some(kind) if kind.cuts_off() => ("cannot", "cannot", "reach"),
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
    let direct = finding.votes.iter().filter(|vote| {
        let is_alike = accusation.map(Kind::cuts_off) == Some(vote.complaint.cause.cuts_off());
        is_alike && vote.accused.is_some_and(is_culprit) && !is_culprit(vote.witness)
    });
    let direct = distinct(direct.map(|vote| vote.witness));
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

/// `first` stands for the culprits. `unnamed` are the silent nodes whose NIDs are not known.
pub fn of_nodes(
    nodes: &Nodes,
    first: &Verdict<'_>,
    finding: &Finding<'_>,
    unnamed: &str,
) -> (String, String) {
    let (view, times) = (&nodes[first.id], finding.times.unwrap_or_default());
    let host = &view.host;
    let nid = first
        .nid
        .or(view.nis.first().map(|ni| ni.nid))
        .map_or(host.clone(), |nid| nid.to_string());
    let power = || format!("Check that {host} has power, and look at its console.");
    let is_late = !first.kind.cuts_off();
    let ping = match is_late {
        true => format!(
            "If `time lnetctl ping {nid}` is quick, its service is slow and the network is not."
        ),
        false => format!(
            "Check its link and its switch port. Then, on a node that complains: lnetctl ping {nid}"
        ),
    };
    let lacked = first
        .nid
        .filter(|nid| view.nis.iter().all(|ni| ni.nid != *nid));
    let renumbered = lacked.and_then(|nid| {
        view.nis
            .iter()
            .find(|ni| ni.nid.ip().is_some() && ni.nid.ip() == nid.ip())
    });
    let (state, remedy) = match (first.own, &view.unread) {
        (Some(own), _) => {
            let since = since(nodes, first.id, own.times[0]);
            let ni = view
                .nis
                .iter()
                .find(|ni| Some(ni.nid) == own.nid && !ni.interface.is_empty());
            let said = if own.summary.is_empty() {
                own.cause.about()
            } else {
                own.summary.trim_end_matches('.')
            };
            let state = match (own.cause, ni) {
                (Kind::LinkDown, Some(ni)) => format!("{host}'s {} is down {since}", ni.interface),
                _ => format!("{host} reports {} {since}: {said}", own.cause.name()),
            };
            let remedy = if own.remedy.is_empty() {
                "lnetstat doctor"
            } else {
                &own.remedy
            };
            (state, format!("On {host}: {remedy}"))
        }
        _ if !nodes.was_asked(first.id) => {
            let is_named = finding.culprits.len() == 1 && !finding.witnesses.is_empty();
            let state = format!(
                "{} is none of the nodes that were read",
                if is_named { "it" } else { &nid }
            );
            match unnamed {
                "" => (
                    state,
                    format!("Run lnetstat doctor on the node that has {nid}. {ping}"),
                ),
                _ => (
                    format!("{state}, and {} did not answer", shortened(unnamed, 80)),
                    format!("Check that the node that has {nid} has power."),
                ),
            }
        }
        (None, Some(unread)) if unread.is_silent => {
            (format!("{host} did not answer: {}", unread.reason), power())
        }
        (None, Some(unread)) => (format!("{host} could not be read: {}", unread.reason), ping),
        _ if renumbered.is_some() => (
            format!(
                "{host} has that address as {}",
                renumbered.map_or(String::new(), |ni| ni.nid.to_string())
            ),
            "Give both ends the same net number.".into(),
        ),
        _ if first.kind == Kind::NiIsolated => (
            format!(
                "{host} reports no link down, and cannot reach {} peers that others reach",
                first.unreached
            ),
            format!(
                "Check the switch port of {host}: its VLAN or partition key, and the IP routes."
            ),
        ),
        _ => match nodes.stop_within(first.id, times) {
            Some(stop) => (
                format!("{host}'s samples stop at {}", clock(nodes, stop)),
                power(),
            ),
            None => (format!("{host} reports no fault of its own"), ping),
        },
    };
    let count = finding.culprits.len();
    let object = if count == 1 {
        nid
    } else {
        format!("{count} nodes")
    };
    let complaint = match finding.witnesses.len() {
        0 if count == 1 => String::new(),
        0 => format!("{count} nodes have this"),
        _ => complaints(nodes, finding, first.accusation, &object),
    };
    let summary = match count {
        1 if complaint.is_empty() => format!("{state}."),
        1 => format!("{complaint}; {state}."),
        _ => format!("{complaint}; for one, {state}."),
    };
    match finding.is_alarm() {
        true if count > 1 => (
            summary,
            format!("Look for what they share, such as a switch or a power supply. {remedy}"),
        ),
        false if first.is_client && !is_late => {
            (summary, "None, if they are meant to be off.".into())
        }
        _ => (summary, remedy),
    }
}

/// For a culprit that is not one node.
pub fn of_many(nodes: &Nodes, culprit: Culprit, finding: &Finding<'_>) -> (String, String) {
    let share = share(nodes, finding, &finding.witnesses);
    match culprit {
        Culprit::Duplicate(nid) => {
            let suffering = match finding.witnesses.len() {
                0 => String::new(),
                count => format!("; {share} {} it", verb(Some(Kind::Errors), count)),
            };
            (
                format!(
                    "{} nodes have the NID {nid}: {}{suffering}.",
                    finding.culprits.len(),
                    hosts(nodes, &finding.culprits)
                ),
                "Stop LNet on all but one, and give the others addresses of their own.".into(),
            )
        }
        Culprit::Net(net) => {
            let failing = finding
                .votes
                .iter()
                .filter(|vote| vote.complaint.class() != Class::Late);
            let failing = distinct(failing.map(|vote| vote.accused.unwrap_or(vote.witness)));
            (
                format!(
                    "{share} have trouble with {net}, on which half or more of the nodes fail: {}.",
                    hosts(nodes, &failing)
                ),
                format!(
                    "Check what the nodes of {net} share: its switches, its subnet manager and their power."
                ),
            )
        }
        Culprit::SlowNet(net) => {
            let cause = finding
                .votes
                .iter()
                .map(|vote| vote.complaint.cause)
                .find(|cause| cause.name() == finding.cause);
            (
                format!(
                    "{share} {} nodes on {net}, of which none stands out.",
                    verb(cause, finding.witnesses.len())
                ),
                format!(
                    "Look at the load and the error counters of {net} and its routers. Include its nodes if they were not read."
                ),
            )
        }
        Culprit::Symptom(_) | Culprit::Faulty(_) | Culprit::Accused(_) => {
            let first = finding.votes[0];
            let (host, complaint) = (&nodes[first.witness].host, first.complaint);
            let said = if complaint.summary.is_empty() {
                complaint.cause.about()
            } else {
                complaint.summary.trim_end_matches('.')
            };
            let remedy = if complaint.remedy.is_empty() {
                "lnetstat doctor"
            } else {
                &complaint.remedy
            };
            (
                format!("No other node explains this. {host} reports: {said}."),
                format!("On {host}: {remedy}"),
            )
        }
    }
}
