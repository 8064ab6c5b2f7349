// SPDX-License-Identifier: MIT OR Apache-2.0

//! What a diagnosis of many nodes reports.

use std::collections::BTreeMap;

use lnet_sysfs::{Net, Nid};

use crate::causes::{Kind, Severity};
use crate::engine::episodes::{self, Outcome, Span};
use crate::engine::{Basis, Culprit, Part, Seen};
use crate::model::node_set::shortened;
use crate::nodes::{Id, Nodes, distinct, median};

pub struct Finding<'a> {
    pub cause: Kind,
    pub severity: Severity,
    /// The nodes that are at fault.
    pub culprits: Vec<Id>,
    pub nids: Vec<Nid>,
    pub net: Option<Net>,
    /// The other parts of a tie.
    pub others: Vec<String>,
    /// The other nodes whose complaints it explains.
    pub witnesses: Vec<Id>,
    pub times: Option<Span>,
    pub outcome: Outcome,
    pub summary: String,
    pub remedy: String,
    pub seen: Vec<Seen<'a>>,
    /// How many nodes suffer.
    pub weight: usize,
}

impl<'a> Finding<'a> {
    pub fn new(cause: Kind, severity: Severity, culprits: Vec<Id>) -> Self {
        Self {
            cause,
            severity,
            weight: culprits.len(),
            culprits,
            nids: Vec::new(),
            net: None,
            others: Vec::new(),
            witnesses: Vec::new(),
            times: None,
            outcome: Outcome::GoesOn,
            summary: String::new(),
            remedy: String::new(),
            seen: Vec::new(),
        }
    }

    /// Of culprits with one cause, of which there is at least one. It has no words yet.
    pub(super) fn of(nodes: &Nodes, group: &[Culprit<'a>]) -> Self {
        let first = &group[0];
        let severity = group
            .iter()
            .fold(Severity::Notice, |worst, it| worst.max(it.severity));
        let mut finding = Self::new(
            first.cause,
            severity,
            distinct(group.iter().flat_map(Culprit::nodes)),
        );
        finding.seen = group
            .iter()
            .flat_map(|culprit| culprit.seen.iter().copied())
            .collect();
        let witnesses = finding.seen.iter().map(|seen| seen.witness);
        finding.witnesses =
            distinct(witnesses.filter(|id| finding.culprits.binary_search(id).is_err()));
        finding.weight += finding.witnesses.len();
        finding.nids = distinct(group.iter().filter_map(|culprit| nid_of(nodes, culprit)));
        finding.net = match (&first.basis, first.part) {
            (Basis::Compared(proof), _) => proof.net,
            (_, Part::Net(net)) => Some(net),
            _ => None,
        };
        finding.others = first.others.iter().map(|part| name(nodes, *part)).collect();
        finding.times = times(group);
        finding.outcome = group
            .iter()
            .fold(Outcome::Recovered, |worst, it| worst.min(it.outcome(nodes)));
        finding
    }

    pub fn is_alarm(&self) -> bool {
        self.severity > Severity::Notice
    }

    pub fn object(&self, nodes: &Nodes) -> String {
        let hosts = shortened(&nodes.fold(&self.culprits), 60);
        match (self.net, &self.nids[..]) {
            (Some(net), _) if self.culprits.is_empty() => format!("net {net}"),
            (_, [nid]) if self.culprits.iter().any(|id| nodes.was_asked(*id)) => {
                format!("{hosts} ({nid})")
            }
            (_, [nid]) => nid.to_string(),
            _ => hosts,
        }
    }
}

pub(super) fn name(nodes: &Nodes, part: Part) -> String {
    match part {
        Part::Ni(id, nid) if nodes.was_asked(id) => format!("{} ({nid})", nodes[id].host),
        Part::Ni(_, nid) => nid.to_string(),
        Part::Node(id) => nodes[id].host.clone(),
        Part::Net(net) => format!("net {net}"),
        _ => part.vaguely().unwrap_or_default(),
    }
}

/// That of the part, or the one by which most of those that complain reach the node.
pub(super) fn nid_of(nodes: &Nodes, culprit: &Culprit<'_>) -> Option<Nid> {
    let id = match (&culprit.basis, culprit.part) {
        (Basis::Compared(proof), _) => return proof.nid,
        (_, Part::Ni(_, nid)) => return Some(nid),
        (_, part) => part.node()?,
    };
    let mut counts = BTreeMap::<Nid, (usize, usize)>::new();
    let accusing = culprit.seen.iter().filter(|seen| seen.accused == Some(id));
    for (seen, nid) in accusing.filter_map(|seen| Some((seen, seen.nid(nodes)?))) {
        let (direct, all) = counts.entry(nid).or_default();
        (*direct, *all) = (*direct + usize::from(!seen.is_indirect()), *all + 1);
    }
    let most = counts
        .into_iter()
        .min_by_key(|(_, count)| std::cmp::Reverse(*count));
    most.map(|(nid, _)| nid)
}

/// By the culprits' own clocks if they report the fault, and otherwise by what most witnesses say.
fn times(group: &[Culprit<'_>]) -> Option<Span> {
    let mut spans = BTreeMap::<Id, Span>::new();
    for seen in group.iter().flat_map(Culprit::main) {
        let span = spans.entry(seen.witness).or_insert(seen.complaint.times);
        *span = episodes::union([*span, seen.complaint.times])?;
    }
    let of = |end: usize| median(spans.values().map(|span| span[end]));
    Some([of(0)?, of(1)?])
}
