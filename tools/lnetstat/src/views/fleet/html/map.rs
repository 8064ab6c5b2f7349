// SPDX-License-Identifier: MIT OR Apache-2.0

//! A table with a column for each node that is complained of, and a row for each set of nodes that complain alike.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use lnet_sysfs::Net;
use maud::{Markup, html};

use super::more;
use lnet_diagnosis::causes::Kind;
use lnet_diagnosis::fleet::FleetDiagnosis;
use lnet_diagnosis::model::node_set::shortened;
use lnet_diagnosis::nodes::Id;
use lnet_diagnosis::nodes::distinct;
use lnet_diagnosis::view::Role;

const MOST_COLUMNS: usize = 10;
const MOST_ROWS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Column {
    Node(Id),
    Net(Net),
}

pub fn of(diagnosis: &FleetDiagnosis<'_>) -> Markup {
    let nodes = diagnosis.nodes;
    let alarms = diagnosis
        .findings
        .iter()
        .filter(|finding| finding.is_alarm());
    let mut cells = BTreeMap::<Column, BTreeMap<Id, (Kind, bool)>>::new();
    for seen in alarms
        .flat_map(|finding| &finding.seen)
        .filter(|seen| !seen.harm.is_own_fault())
    {
        if let Some(column) = seen
            .accused
            .map(Column::Node)
            .or(seen.complaint.net.map(Column::Net))
        {
            let cell = match seen.harm.cuts_off() {
                true => (seen.complaint.cause, true),
                false => (Kind::PeerSlow, false),
            };
            let known = cells
                .entry(column)
                .or_default()
                .entry(seen.witness)
                .or_insert(cell);
            *known = cell.min(*known);
        }
    }
    if cells.is_empty() {
        return html! { p { "No alarm has a node that complains of another." } };
    }
    let mut columns: Vec<_> = cells.into_iter().collect();
    columns.sort_by_key(|(_, cells)| Reverse(cells.len()));
    // A column with a hundredth of the complaints would only split the rows.
    let (column_count, most) = (columns.len(), columns[0].1.len());
    columns.retain(|(_, cells)| cells.len() * 100 >= most);
    columns.truncate(MOST_COLUMNS);

    let mut rows = BTreeMap::<(Vec<_>, Role), Vec<Id>>::new();
    for (id, view) in nodes.answering() {
        let cells = columns
            .iter()
            .map(|(column, cells)| (cells.get(&id).copied(), *column == Column::Node(id)));
        rows.entry((cells.collect(), view.role))
            .or_default()
            .push(id);
    }
    let mut rows: Vec<_> = rows.into_iter().collect();
    rows.sort_by_key(|(_, ids)| Reverse(ids.len()));
    let row_count = rows.len();
    rows.truncate(MOST_ROWS);
    rows.sort_by_key(|((cells, _), _)| cells.iter().all(|(cell, _)| cell.is_none()));
    html! {
        div.scroll { table {
            tr {
                th { "From" }
                @for (column, _) in &columns {
                    th scope="col" { @match *column {
                        Column::Net(net) => { "to net " (net) },
                        Column::Node(id) => {
                            "to " (nodes[id].host)
                            @for nid in distinct(nodes[id].nis.iter().map(|ni| ni.nid)).iter().take(if nodes.was_asked(id) { 4 } else { 0 }) { br; small { (nid) } }
                        },
                    } }
                }
            }
            @for ((cells, role), ids) in &rows {
                tr {
                    th scope="row" {
                        code { (shortened(&nodes.fold(ids), 40)) }
                        br;
                        small { (ids.len()) " " @if *role == Role::None { "node" } @else { (role.name()) } @if ids.len() > 1 { "s" } }
                    }
                    @for cell in cells {
                        @match *cell {
                            (Some((kind, true)), _) => td.critical title=(kind.about()) { (kind.name()) },
                            (Some(_), _) => td.warning { "late or lost" },
                            (None, true) => td.quiet { "itself" },
                            (None, false) => td.quiet { "no complaint" },
                        }
                    }
                }
            }
        } }
        p.quiet { "Red: not reached. Amber: messages are delivered, and their answers are late or lost. A node that has sent nothing to a peer has no complaint either." }
        (more(column_count, columns.len(), "nodes, of which fewer complain,"))
        (more(row_count, MOST_ROWS, "rows"))
    }
}
