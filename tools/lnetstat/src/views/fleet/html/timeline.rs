// SPDX-License-Identifier: MIT OR Apache-2.0

//! When each finding's nodes complained.

use std::collections::BTreeMap;

use maud::{Markup, html};

use crate::model::clock;
use lnet_diagnosis::fleet::FleetDiagnosis;
use lnet_diagnosis::fleet::finding::Finding;
use lnet_diagnosis::fleet::node_set::shortened;
use lnet_diagnosis::fleet::view::{Milliseconds, time};

const MOST_FINDINGS: usize = 8;
const COLUMNS: usize = 60;

#[derive(Clone, Copy)]
struct Axis([Milliseconds; 2]);

impl Axis {
    fn column(self, time: Milliseconds) -> usize {
        let [start, end] = self.0;
        let share = time.saturating_sub(start) as f64 / end.saturating_sub(start).max(1) as f64;
        ((share * COLUMNS as f64) as usize).min(COLUMNS - 1)
    }

    fn label(self, column: usize) -> String {
        let [start, end] = self.0;
        let at = start + (end.saturating_sub(start) as f64 * column as f64 / COLUMNS as f64) as u64;
        // The date too, if the axis is long.
        clock::short(time(at), time(at.saturating_add(end.saturating_sub(start))))
    }

    /// For each column, how many nodes have a span there.
    fn counts(self, spans: impl Iterator<Item = (usize, [Milliseconds; 2])>) -> [usize; COLUMNS] {
        let mut columns = BTreeMap::<usize, [bool; COLUMNS]>::new();
        // The others are by a clock that is far off.
        let is_within = |[first, last]: [Milliseconds; 2]| first <= self.0[1] && last >= self.0[0];
        for (id, [first, last]) in spans.filter(|(_, span)| is_within(*span)) {
            let (first, last) = if self.0[0] == self.0[1] {
                (0, COLUMNS - 1)
            } else {
                (self.column(first), self.column(last.max(first)))
            };
            columns.entry(id).or_insert([false; COLUMNS])[first..=last].fill(true);
        }
        std::array::from_fn(|column| columns.values().filter(|of_node| of_node[column]).count())
    }
}

pub fn of(diagnosis: &FleetDiagnosis<'_>) -> Markup {
    // Notices would crowd the alarms.
    let has_alarm = diagnosis.findings.iter().any(Finding::is_alarm);
    let findings = (1..)
        .zip(&diagnosis.findings)
        .filter(|(_, finding)| finding.times.is_some() && finding.is_alarm() == has_alarm);
    let findings: Vec<(usize, &Finding<'_>)> = findings.take(MOST_FINDINGS).collect();
    let Some(axis) = diagnosis.nodes.times().filter(|_| !findings.is_empty()) else {
        return html! { p { "No node that was read has complained." } };
    };
    let spans = findings.iter().filter_map(|(_, finding)| finding.times);
    let axis = Axis(spans.fold(axis, |[start, end], [first, last]| {
        [start.min(first), end.max(last)]
    }));
    html! {
        div.timeline {
            @for (number, finding) in findings {
                a.title href={ "#finding-" (number) } { (number) ". " (finding.cause) " at " (finding.object(diagnosis.nodes)) }
                (lanes(diagnosis, finding, axis))
            }
            span {}
            div.axis { @for quarter in 0..=4 { span { (axis.label(quarter * COLUMNS / 4)) } } }
        }
        p.quiet { "A bar's height is the number of nodes, up to the most in its row. Each node's own clock gives its times." }
    }
}

fn lanes(diagnosis: &FleetDiagnosis<'_>, finding: &Finding<'_>, axis: Axis) -> Markup {
    let nodes = diagnosis.nodes;
    let votes = |of_culprits: bool| {
        let votes = finding.votes.iter().filter(move |vote| {
            finding.culprits.binary_search(&vote.witness).is_ok() == of_culprits
        });
        votes.map(|vote| (vote.witness, vote.complaint.times))
    };
    let missing = finding
        .culprits
        .iter()
        .filter(|id| nodes.was_asked(**id))
        .flat_map(|&id| {
            let view = &nodes[id];
            let tail = nodes
                .stop_within(id, [axis.0[1]; 2])
                .or(view.unread.as_ref().map(|_| 0));
            view.gaps
                .iter()
                .copied()
                .chain(tail.map(|stop| [stop, axis.0[1]]))
                .map(move |span| (id, span))
        });
    let own = shortened(&nodes.fold(&finding.culprits), 20);
    let severity = finding.severity.name();
    let lanes = [
        (
            format!("reported by {own}"),
            severity,
            axis.counts(votes(true)),
        ),
        (
            format!("no samples of {own}"),
            "unknown",
            axis.counts(missing),
        ),
        (
            "complaints of others".into(),
            severity,
            axis.counts(votes(false)),
        ),
    ];
    html! {
        @for (label, class, counts) in lanes {
            @if let Some(most @ 1..) = counts.into_iter().max() {
                span.quiet { (label) @if most > 1 { " (" (most) ")" } }
                div.lane role="img" aria-label=(label) {
                    @for (column, count) in counts.into_iter().enumerate() {
                        @let height = if count == 0 { 0 } else { (100 * count / most).max(8) };
                        i class=(class) style={ "height:" (height) "%" } title={ (axis.label(column)) ": " (count) } {}
                    }
                }
            }
        }
    }
}
