// SPDX-License-Identifier: MIT OR Apache-2.0

//! The bytes that all nodes received, over the timeline's axis.

use lnet_diagnosis::nodes::Nodes;
use maud::{Markup, html};

use super::axis::{Axis, COLUMNS};
use crate::views::readable::abbreviated;

/// For each column, the bytes a second of the nodes that have samples there.
fn rates(nodes: &Nodes, axis: Axis) -> [Option<f64>; COLUMNS] {
    let mut sums = [None; COLUMNS];
    for (id, view) in nodes.answering() {
        let mut own = [(0.0, 0.0); COLUMNS];
        for received in &view.received {
            let span = nodes.aligned(id, received.times);
            for (column, milliseconds) in axis.overlaps(span) {
                own[column].0 += received.per_second() * milliseconds;
                own[column].1 += milliseconds;
            }
        }
        for (sum, (weighted, time)) in sums
            .iter_mut()
            .zip(own)
            .filter(|(_, (_, time))| *time > 0.0)
        {
            *sum.get_or_insert(0.0) += weighted / time;
        }
    }
    sums
}

pub fn of(nodes: &Nodes, axis: Axis) -> Markup {
    let rates = rates(nodes, axis);
    let most = rates.into_iter().flatten().reduce(f64::max);
    html! {
        @if let Some(most) = most {
            span.quiet { "received by all nodes, up to " (abbreviated(most)) "B/s" }
            div.lane.graph role="img" aria-label="throughput" {
                @for (column, rate) in rates.into_iter().enumerate() {
                    @match rate {
                        Some(rate) => i.notice style={ "height:" ((100.0 * rate / most.max(1.0)).round()) "%" } title={ (axis.label(column)) ": " (abbreviated(rate)) "B/s" } {},
                        None => i.unknown style="height:100%" title={ (axis.label(column)) ": no samples" } {},
                    }
                }
            }
        }
    }
}
