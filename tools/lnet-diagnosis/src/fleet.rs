// SPDX-License-Identifier: MIT OR Apache-2.0

//! Joins the views of many nodes into one diagnosis.
//!
//! Each node has already named its own causes. Here each of those is a vote, which goes to the node
//! or the net that explains it.

mod comparisons;
pub mod finding;
pub mod node_set;
pub mod nodes;
#[cfg(test)]
mod tests;
mod verdicts;
pub mod view;
pub mod votes;
mod words;

use std::cmp::Reverse;

use self::finding::Finding;
use self::nodes::Nodes;
use crate::node::finding::Severity;

pub struct FleetDiagnosis<'a> {
    pub nodes: &'a Nodes,
    /// The one that explains the most is first.
    pub findings: Vec<Finding<'a>>,
}

impl<'a> FleetDiagnosis<'a> {
    pub fn of(nodes: &'a Nodes) -> Self {
        let mut findings = verdicts::of_votes(nodes, votes::count(nodes));
        let compared = comparisons::all(nodes, &findings);
        findings.extend(compared);
        // Among notices, a difference between nodes says more than a few stray complaints.
        findings.sort_by_key(|finding| {
            let is_stray = !finding.is_alarm() && !finding.votes.is_empty();
            Reverse((
                finding.is_alarm(),
                !is_stray,
                finding.weight,
                finding.severity,
            ))
        });
        Self { nodes, findings }
    }

    /// As for one node. Without an alarm it is `unknown` unless all of every node was read.
    pub fn status(&self) -> &'static str {
        let worst = self.findings.iter().map(|finding| finding.severity).max();
        let is_whole = self
            .nodes
            .asked()
            .all(|(_, view)| view.unread.is_none() && !view.is_partial);
        let alarm = worst.filter(|worst| *worst > Severity::Notice);
        alarm.map_or(if is_whole { "ok" } else { "unknown" }, Severity::name)
    }
}
