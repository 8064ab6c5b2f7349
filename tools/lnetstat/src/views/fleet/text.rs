// SPDX-License-Identifier: MIT OR Apache-2.0

//! A fleet's diagnosis for people. Its first line is the one that a Nagios plugin prints.

use std::collections::HashSet;
use std::io::{self, Write};

use crate::views::printable::printable;
use crate::views::status::{episode, first_line};
use lnet_diagnosis::engine::episodes::Outcome;
use lnet_diagnosis::fleet::FleetDiagnosis;
use lnet_diagnosis::fleet::finding::Finding;
use lnet_diagnosis::limits::QUIET;
use lnet_diagnosis::model::node_set::shortened;
use lnet_diagnosis::nodes::Nodes;
use lnet_diagnosis::view::time;

const SHOWN: usize = 3;
const LONGEST_SET: usize = 140;

/// The first cause and its part, and how many alarms there are.
pub fn headline(diagnosis: &FleetDiagnosis<'_>) -> (String, usize) {
    let alarms = diagnosis
        .findings
        .iter()
        .filter(|finding| finding.is_alarm());
    let what = match alarms.clone().next() {
        Some(first) if first.outcome == Outcome::Recovered => {
            title(diagnosis.nodes, first) + ", recovered"
        }
        Some(first) => title(diagnosis.nodes, first),
        _ if diagnosis.status() == "ok" => "no problem found".into(),
        _ if diagnosis.nodes.answering().next().is_none() => "no node could be read".into(),
        _ => "no problem in what could be read, but that is not all".into(),
    };
    (what, alarms.count())
}

pub fn title(nodes: &Nodes, finding: &Finding<'_>) -> String {
    format!("{} at {}", finding.cause.name(), finding.object(nodes))
}

/// Only if more than one moment was examined.
pub fn when(nodes: &Nodes, finding: &Finding<'_>) -> Option<String> {
    let [start, end] = nodes.times()?.map(time);
    (end.duration_since(start).ok()? > QUIET).then_some(())?;
    Some(episode(finding.times?.map(time), finding.outcome, end))
}

pub fn coverage(nodes: &Nodes) -> String {
    format!(
        "{} of {} nodes read",
        nodes.answering().count(),
        nodes.asked().count()
    )
}

pub fn write(out: &mut impl Write, diagnosis: &FleetDiagnosis<'_>, all: bool) -> io::Result<()> {
    let (nodes, findings) = (diagnosis.nodes, &diagnosis.findings);
    let (most, longest) = if all {
        (usize::MAX, usize::MAX)
    } else {
        (SHOWN, LONGEST_SET)
    };
    let mut line = |text: String| writeln!(out, "{}", printable(&text));
    let (what, alarms) = headline(diagnosis);
    line(first_line(
        diagnosis.status(),
        &what,
        alarms,
        &[coverage(nodes)],
    ))?;
    let is_shown = |finding: &&Finding<'_>| all || finding.is_alarm() || finding.seen.is_empty();
    let shown = findings.iter().take(most).take_while(is_shown).count();
    for finding in &findings[..shown] {
        line(String::new())?;
        line(format!(
            "{} {}",
            finding.severity.name().to_uppercase(),
            title(nodes, finding)
        ))?;
        for text in when(nodes, finding).iter().chain([&finding.summary]) {
            line(format!("  {text}"))?;
        }
        line(format!("  Remedy: {}", finding.remedy))?;
        for (label, ids, least) in [
            ("Nodes", &finding.culprits, 2),
            ("Seen by", &finding.witnesses, 1),
        ] {
            if ids.len() >= least {
                line(format!(
                    "  {label}: {}",
                    shortened(&nodes.fold(ids), longest)
                ))?;
            }
        }
    }
    let mut footer = Vec::new();
    if let rest @ [first, ..] = &findings[shown..] {
        let mut causes: Vec<_> = rest.iter().map(|finding| finding.cause.name()).collect();
        let mut seen = HashSet::new();
        causes.retain(|cause| seen.insert(*cause));
        let what = if first.is_alarm() {
            "Further findings"
        } else {
            "Notices"
        };
        footer.push(format!(
            "{what}, which --all lists: {}",
            shortened(&causes.join(", "), 80)
        ));
    }
    let unread = nodes.by_text(|view| view.unread.as_ref().map(|unread| &unread.reason));
    for (label, texts) in [
        ("Not read", unread),
        ("Note", nodes.by_text(|view| &view.notes)),
    ] {
        let lines = texts.iter().take(most).map(|(text, ids)| {
            format!("{label}: {}: {text}", shortened(&nodes.fold(ids), longest))
        });
        footer.extend(
            lines.chain(
                (texts.len() > most)
                    .then(|| format!("{label}: --all lists {} more", texts.len() - most)),
            ),
        );
    }
    footer
        .first()
        .map(|_| String::new())
        .into_iter()
        .chain(footer.clone())
        .try_for_each(line)
}

pub fn write_brief(out: &mut impl Write, diagnosis: &FleetDiagnosis<'_>) -> io::Result<()> {
    let alarms = diagnosis
        .findings
        .iter()
        .filter(|finding| finding.is_alarm());
    let mut named: Vec<_> = alarms
        .take(SHOWN + 1)
        .map(|finding| title(diagnosis.nodes, finding))
        .collect();
    match named.len() {
        0 => named.push(headline(diagnosis).0),
        1..=SHOWN => {}
        _ => named[SHOWN] = "and more".into(),
    }
    writeln!(
        out,
        "LNET {}: {} ({})",
        diagnosis.status().to_uppercase(),
        printable(&named.join("; ")),
        coverage(diagnosis.nodes)
    )
}
