// SPDX-License-Identifier: MIT OR Apache-2.0

//! When each finding's nodes complained.

use maud::{Markup, html};

use super::axis::{Axis, COLUMNS};
use super::throughput;
use crate::views::fleet::text::title;
use lnet_diagnosis::engine::episodes;
use lnet_diagnosis::fleet::FleetDiagnosis;
use lnet_diagnosis::fleet::finding::Finding;
use lnet_diagnosis::model::node_set::shortened;

const MOST_FINDINGS: usize = 8;

pub fn of(diagnosis: &FleetDiagnosis<'_>) -> Markup {
    // Notices would crowd the alarms.
    let has_alarm = diagnosis.findings.iter().any(Finding::is_alarm);
    let findings = (1..)
        .zip(&diagnosis.findings)
        .filter(|(_, finding)| finding.times.is_some() && finding.is_alarm() == has_alarm);
    let mut findings: Vec<(usize, &Finding<'_>)> = findings.take(MOST_FINDINGS).collect();
    findings.sort_by_key(|(_, finding)| finding.times);
    let has_graph = diagnosis
        .nodes
        .answering()
        .any(|(_, view)| !view.received.is_empty());
    let Some(axis) = diagnosis
        .nodes
        .times()
        .filter(|_| has_graph || !findings.is_empty())
    else {
        return html! { p { "No node that was read has complained." } };
    };
    let spans = findings
        .iter()
        .flat_map(|(_, finding)| &finding.seen)
        .map(|seen| seen.times);
    let axis = Axis(episodes::union(spans.chain([axis])).unwrap_or(axis));
    html! {
        div.timeline {
            @for (number, finding) in findings {
                a.title href={ "#finding-" (number) } { (number) ". " (title(diagnosis.nodes, finding)) }
                (lanes(diagnosis, finding, axis))
            }
            (throughput::of(diagnosis.nodes, axis))
            span {}
            div.axis { @for quarter in 0..=4 { span { (axis.label(quarter * COLUMNS / 4)) } } }
        }
        p.quiet { "A bar's height is the number of nodes, up to the most in its row. A clock that is far off has been set to the others'." }
    }
}

fn lanes(diagnosis: &FleetDiagnosis<'_>, finding: &Finding<'_>, axis: Axis) -> Markup {
    let nodes = diagnosis.nodes;
    let complaints = |of_culprits: bool| {
        let complaints = finding.seen.iter().filter(move |seen| {
            finding.culprits.binary_search(&seen.witness).is_ok() == of_culprits
                && (!of_culprits || !seen.is_symptom() || finding.witnesses.is_empty())
        });
        complaints.map(|seen| (seen.witness, seen.times))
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
            axis.counts(complaints(true)),
        ),
        (
            format!("no samples of {own}"),
            "unknown",
            axis.counts(missing),
        ),
        (
            "complaints of others".into(),
            severity,
            axis.counts(complaints(false)),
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
