// SPDX-License-Identifier: MIT OR Apache-2.0

//! Makes one finding of culprits that are alike, and says how much each matters among many nodes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::finding::Finding;
use super::words;
use crate::causes::{Harm, Kind, Severity};
use crate::engine::{Basis, Culprit, Part, episodes};
use crate::limits::{SEVERAL, wide_quorum};
use crate::nodes::{Nodes, distinct};
use crate::view::Role;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    cause: Kind,
    /// Each of these is a finding of its own.
    apart: Option<Part>,
    is_client: bool,
    is_own: bool,
    is_alarm: bool,
}

pub fn findings<'a>(nodes: &Nodes, culprits: Vec<Culprit<'a>>) -> Vec<Finding<'a>> {
    let mut alike = BTreeMap::<Likeness, Vec<Culprit<'a>>>::new();
    for mut culprit in culprits
        .into_iter()
        .filter(|it| it.severity > Severity::Notice)
    {
        let is_client = weigh(nodes, &mut culprit);
        let is_apart = culprit.part.node().is_none() || culprit.cause == Kind::DuplicateNid;
        let likeness = Likeness {
            cause: culprit.cause,
            apart: is_apart.then_some(culprit.part),
            is_client,
            is_own: matches!(culprit.basis, Basis::Own | Basis::Alone),
            is_alarm: culprit.severity > Severity::Notice,
        };
        alike.entry(likeness).or_default().push(culprit);
    }
    let (mut findings, unnamed) = (Vec::new(), words::unnamed(nodes));
    for (likeness, all) in alike {
        for mut run in episodes::of(all, |culprit| culprit.times) {
            let are_several = distinct(run.iter().map(|it| it.part.node())).len() >= SEVERAL;
            run.sort_by_key(|culprit| culprit.part.node());
            let groups = run.chunk_by_mut(|a, b| {
                are_several || !likeness.is_alarm || a.part.node() == b.part.node()
            });
            findings.extend(groups.map(|group| of_group(nodes, group, likeness, &unnamed)));
        }
    }
    findings
}

/// Lowers the severity of what is routine or may be stray. Returns whether it is a client's.
fn weigh(nodes: &Nodes, culprit: &mut Culprit<'_>) -> bool {
    let (is_client, id) = (culprit.is_client(nodes), culprit.part.node());
    let is_missed = culprit.seen.iter().any(|seen| Some(seen.witness) != id);
    // A client that is off is routine, and so is a node that has not started LNet and that nobody misses.
    let is_off = match (&culprit.basis, culprit.cause.harm()) {
        (_, Harm::Stopped) => {
            is_client || !is_missed && id.is_some_and(|id| nodes[id].role == Role::None)
        }
        (Basis::Gone | Basis::Inferred, _) => {
            is_client && culprit.seen.iter().all(|seen| Some(seen.witness) != id)
        }
        _ => false,
    };
    let is_stray = match (&culprit.basis, id) {
        // These count together.
        (Basis::Alone, Some(_)) => false,
        (_, None) if culprit.cause == Kind::NetDown => false,
        (_, None) => !nodes.has_quorum(culprit.seen.iter().map(|seen| seen.witness), wide_quorum),
        _ => !culprit.is_confirmed(nodes),
    };
    culprit.severity = match culprit.severity {
        _ if is_off => Severity::Notice,
        severity if is_stray => lower(severity),
        severity => severity,
    };
    if is_client && !matches!(culprit.basis, Basis::Compared(_)) {
        culprit.severity = culprit.severity.min(Severity::Warning);
    }
    is_client || is_off
}

fn lower(severity: Severity) -> Severity {
    match severity {
        Severity::Critical => Severity::Warning,
        _ => Severity::Notice,
    }
}

fn of_group<'a>(
    nodes: &Nodes,
    group: &mut [Culprit<'a>],
    likeness: Likeness,
    unnamed: &str,
) -> Finding<'a> {
    group.sort_by_key(|culprit| Reverse(culprit.seen.len()));
    let mut finding = Finding::of(nodes, group);
    let clients = nodes.answered(Role::Client) + nodes.answered(Role::None);
    if matches!(group[0].basis, Basis::Alone) {
        if !nodes.has_quorum(finding.seen.iter().map(|seen| seen.witness), wide_quorum) {
            finding.severity = lower(finding.severity);
        }
    } else if likeness.is_client && finding.culprits.len() >= wide_quorum(clients) {
        finding.severity = finding.severity.max(Severity::Warning);
    }
    // Those that only miss a client do not suffer.
    if likeness.is_client
        && finding
            .culprits
            .iter()
            .all(|id| nodes[*id].unread.is_some())
    {
        finding.weight = finding.culprits.len();
    }
    (finding.summary, finding.remedy) = words::of(nodes, &group[0], &finding, unnamed);
    if likeness.is_client && !finding.is_alarm() && group[0].cause.explains(Harm::Silence) {
        finding.remedy = Kind::PeerOff.remedy(None);
    }
    finding
}
