// SPDX-License-Identifier: MIT OR Apache-2.0

//! A fleet's diagnosis for programs.

use std::io::{self, Write};

use lnet_sysfs::{Net, Nid};
use serde::Serialize;

use crate::model::clock;
use crate::views::json;
use lnet_diagnosis::engine::episodes::Outcome;
use lnet_diagnosis::fleet::FleetDiagnosis;
use lnet_diagnosis::nodes::Id;
use lnet_diagnosis::view::{Milliseconds, time};

#[derive(Serialize)]
struct Report<'a> {
    status: &'static str,
    started: Option<String>,
    ended: Option<String>,
    nodes: usize,
    nodes_read: usize,
    findings: Vec<Finding<'a>>,
    not_read: Vec<Remark<'a>>,
    notes: Vec<Remark<'a>>,
}

#[derive(Serialize)]
struct Finding<'a> {
    cause: &'static str,
    severity: &'static str,
    object: String,
    /// A node set, which is empty unless the culprits are among the nodes.
    hosts: String,
    nids: &'a [Nid],
    #[serde(skip_serializing_if = "Option::is_none")]
    net: Option<Net>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    other_suspects: &'a [String],
    recovered: bool,
    seen_by: String,
    seen_by_count: usize,
    first_seen: Option<String>,
    last_seen: Option<String>,
    summary: &'a str,
    remedy: &'a str,
}

#[derive(Serialize)]
struct Remark<'a> {
    hosts: String,
    text: &'a str,
}

pub fn write<'a>(mut out: impl Write, diagnosis: &FleetDiagnosis<'a>) -> io::Result<()> {
    let nodes = diagnosis.nodes;
    let end = |times: Option<[Milliseconds; 2]>, end: usize| clock::full(time(times?[end]));
    let remarks = |texts: Vec<(&'a str, Vec<Id>)>| {
        texts
            .into_iter()
            .map(|(text, ids)| Remark {
                hosts: nodes.fold(&ids),
                text,
            })
            .collect()
    };
    let findings = diagnosis.findings.iter().map(|finding| Finding {
        cause: finding.cause.name(),
        severity: finding.severity.name(),
        object: finding.object(nodes),
        hosts: nodes.fold(
            &finding
                .culprits
                .iter()
                .copied()
                .filter(|id| nodes.was_asked(*id))
                .collect::<Vec<_>>(),
        ),
        nids: &finding.nids,
        net: finding.net,
        other_suspects: &finding.others,
        recovered: finding.outcome == Outcome::Recovered,
        seen_by: nodes.fold(&finding.witnesses),
        seen_by_count: finding.witnesses.len(),
        first_seen: end(finding.times, 0),
        last_seen: end(finding.times, 1),
        summary: &finding.summary,
        remedy: &finding.remedy,
    });
    let report = Report {
        status: diagnosis.status(),
        started: end(nodes.times(), 0),
        ended: end(nodes.times(), 1),
        nodes: nodes.asked().count(),
        nodes_read: nodes.answering().count(),
        findings: findings.collect(),
        not_read: remarks(nodes.by_text(|view| view.unread.as_ref().map(|unread| &unread.reason))),
        notes: remarks(nodes.by_text(|view| &view.notes)),
    };
    json::write(&mut out, &report)?;
    writeln!(out)
}
