// SPDX-License-Identifier: MIT OR Apache-2.0

//! The engine's culprits among many nodes, and what else shows when they are compared.

mod comparisons;
pub mod finding;
mod grouping;
#[cfg(test)]
mod tests;
mod words;

use std::cmp::Reverse;

use self::finding::Finding;
use crate::causes::Severity;
use crate::engine;
use crate::nodes::Nodes;

pub struct FleetDiagnosis<'a> {
    pub nodes: &'a Nodes,
    /// Of those that go on, the one that explains the most is first.
    pub findings: Vec<Finding<'a>>,
}

impl<'a> FleetDiagnosis<'a> {
    pub fn of(nodes: &'a Nodes) -> Self {
        let mut findings = grouping::findings(nodes, engine::diagnose(nodes));
        let compared = comparisons::all(nodes, &findings);
        findings.extend(compared);
        // Among notices, a difference between nodes says more than a few stray complaints.
        findings.sort_by_key(|finding| {
            let is_stray = !finding.is_alarm() && !finding.seen.is_empty();
            let is_current = (finding.is_alarm(), !is_stray, Reverse(finding.outcome));
            Reverse((
                is_current,
                finding.others.is_empty(),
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
