// SPDX-License-Identifier: MIT OR Apache-2.0

//! A diagnosis for people. Its first line is the one that a Nagios plugin prints.

use std::io::{self, Write};

use crate::diagnosis::Diagnosis;
use crate::diagnosis::causes::Cause;
use crate::diagnosis::finding::Subject;
use crate::diagnosis::report::{Explained, Problem};
use crate::sources::names::Names;
use crate::views::printable::printable;

/// A terminal's, less a row for the prompt.
const ROWS: usize = 23;
const COLUMNS: usize = 80;
const SHOWN_SYMPTOMS: usize = 3;
const NAMED_IN_BRIEF: usize = 3;

pub fn write(out: &mut impl Write, diagnosis: &Diagnosis, all: bool) -> io::Result<()> {
    let causes = diagnosis.explained();
    let (head, foot) = (headline(diagnosis, &causes), footer(diagnosis, all));
    out.write_all(head.as_bytes())?;
    let mut room = ROWS.saturating_sub(rows(&head) + rows(&foot) + 3);
    let mut shown = 0;
    for explained in causes.iter().take_while(|explained| all || explained.is_alarm()) {
        let limits = if all { usize::MAX..=usize::MAX } else { 0..=SHOWN_SYMPTOMS };
        let mut blocks = limits.rev().map(|limit| block(diagnosis, explained, shown == 0, limit));
        let fitting = blocks.find(|block| all || rows(block) <= room);
        let Some(block) = fitting.or_else(|| (shown == 0).then(|| block(diagnosis, explained, true, 0))) else {
            break;
        };
        out.write_all(block.as_bytes())?;
        (room, shown) = (room.saturating_sub(rows(&block)), shown + 1);
    }
    if let rest @ [first, ..] = &causes[shown..] {
        let what = if first.is_alarm() { "Further findings" } else { "Notices" };
        writeln!(out, "\n{what}, which --all lists: {}", kinds(rest))?;
    }
    out.write_all(foot.as_bytes())
}

/// One line, with nothing that differs between two nodes which have the same trouble.
pub fn write_brief(out: &mut impl Write, diagnosis: &Diagnosis) -> io::Result<()> {
    let causes = diagnosis.explained();
    let alarms = causes.iter().filter(|explained| explained.is_alarm());
    let mut alarms: Vec<_> = alarms.map(|explained| explained.cause).collect();
    alarms.sort_by_key(|cause| (std::cmp::Reverse(cause.severity), cause.kind, &cause.object));
    let mut named: Vec<_> = alarms.iter().take(NAMED_IN_BRIEF).map(|cause| briefly(cause, &diagnosis.names)).collect();
    match alarms.len() {
        0 => named.push(no_alarm(diagnosis).into()),
        count if count > NAMED_IN_BRIEF => named.push("and more".into()),
        _ => {}
    }
    let unchecked = not_checked(diagnosis).map_or(String::new(), |words| format!(" ({words})"));
    writeln!(out, "LNET {}: {}{unchecked}", diagnosis.status().to_uppercase(), named.join("; "))
}

fn briefly(cause: &Cause, names: &Names) -> String {
    let object = match (&cause.object, cause.object.peer(), cause.object.local()) {
        (_, Some(peer), _) => named(&Subject::Peer(peer), names),
        (_, None, Some(local)) => printable(&format!("{} on {}", cause.interface.as_deref().unwrap_or("an NI"), local.net())),
        (Subject::Pool { pool, .. }, ..) => printable(&format!("{pool} router buffers")),
        (object, ..) => named(object, names),
    };
    format!("{} at {object}, end {}", cause.kind.name(), cause.end.name())
}

fn no_alarm(diagnosis: &Diagnosis) -> &'static str {
    match diagnosis.status() {
        "ok" => "no problem found",
        _ => "no problem in what could be read, but that is not all",
    }
}

fn not_checked(diagnosis: &Diagnosis) -> Option<String> {
    match diagnosis.unchecked().count() {
        0 => None,
        1 => Some("1 rule not checked".into()),
        count => Some(format!("{count} rules not checked")),
    }
}

fn headline(diagnosis: &Diagnosis, causes: &[Explained<'_>]) -> String {
    let alarms = causes.iter().filter(|explained| explained.is_alarm()).count();
    let summary = causes.first().filter(|_| alarms > 0).map_or(no_alarm(diagnosis).into(), |first| {
        let more = match alarms - 1 {
            0 => String::new(),
            count => format!(" And {count} more."),
        };
        format!(
            "{} at {}: {}, {}. {}{more}",
            first.symptoms[0].rule,
            named(&first.cause.object, &diagnosis.names),
            first.cause.kind.name(),
            first.cause.end.words(),
            printable(first.summary())
        )
    });
    format!(
        "LNET {}: {summary} ({} samples in {:.1} s{})\n",
        diagnosis.status().to_uppercase(),
        diagnosis.sample_count,
        diagnosis.elapsed.as_secs_f64(),
        not_checked(diagnosis).map_or(String::new(), |words| format!("; {words}"))
    )
}

/// The headline has the summary of the first.
fn block(diagnosis: &Diagnosis, explained: &Explained<'_>, is_first: bool, limit: usize) -> String {
    let cause = explained.cause;
    let mut lines = vec![format!(
        "\n{} {} at {}, {}",
        cause.severity.name().to_uppercase(),
        cause.kind.name(),
        named(&cause.object, &diagnosis.names),
        cause.end.words()
    )];
    if !is_first || !explained.is_alarm() {
        lines.push(format!("  {}", printable(explained.summary())));
    }
    lines.push(format!("  Remedy: {}", printable(explained.remedy())));
    let (is_whole, has_times) = (limit == usize::MAX, diagnosis.window_count > 1);
    // The first symptom's evidence may be the summary.
    let symptoms = &explained.symptoms[usize::from(cause.summary.is_empty() && !has_times)..];
    for problem in symptoms.iter().take(limit) {
        lines.push(symptom(problem, &diagnosis.names, has_times));
        if is_whole && problem.finding.remedy != explained.remedy() {
            lines.push(format!("      {}", printable(&problem.finding.remedy)));
        }
    }
    if let more @ 1.. = symptoms.len().saturating_sub(limit) {
        lines.push(format!("  - Symptoms that --all lists: {more}"));
    }
    lines.join("\n") + "\n"
}

fn symptom(problem: &Problem, names: &Names, with_time: bool) -> String {
    let subject = &problem.finding.subject;
    let [first, last] = problem.seen.map(|time| time.as_secs_f64());
    let time = match with_time {
        true => format!(", from {first:.1} s to {last:.1} s"),
        false => String::new(),
    };
    let evidence = printable(&problem.finding.evidence);
    format!("  - {} at {}{time}: {evidence}", problem.rule, named(subject, names))
}

/// As in `peer-off (3), load`.
fn kinds(causes: &[Explained<'_>]) -> String {
    const NAMED: usize = 4;
    let runs = causes.chunk_by(|a, b| a.cause.kind == b.cause.kind);
    let mut names: Vec<_> = runs
        .map(|run| match run.len() {
            1 => run[0].cause.kind.name().into(),
            count => format!("{} ({count})", run[0].cause.kind.name()),
        })
        .collect();
    if names.len() > NAMED {
        names.splice(NAMED.., ["and more".to_string()]);
    }
    names.join(", ")
}

fn footer(diagnosis: &Diagnosis, all: bool) -> String {
    const SHOWN: usize = 3;
    let mut unchecked: Vec<_> = diagnosis.unchecked().collect();
    unchecked.sort_by_key(|(_, reason)| *reason);
    let reasons = unchecked.chunk_by(|a, b| a.1 == b.1).map(|alike| {
        let rules: Vec<_> = alike.iter().map(|(rule, _)| *rule).collect();
        format!("Not checked, because {}: {}\n", alike[0].1, rules.join(", "))
    });
    let notes = diagnosis.warnings.iter();
    let mut lines: Vec<_> = reasons.chain(notes.map(|note| format!("Note: {}\n", printable(note)))).collect();
    if !all && lines.len() > SHOWN + 1 {
        let more = format!("And {} more such lines, which --all lists.\n", lines.len() - SHOWN);
        lines.splice(SHOWN.., [more]);
    }
    match lines.is_empty() {
        true => String::new(),
        false => format!("\n{}", lines.concat()),
    }
}

fn named(subject: &Subject, names: &Names) -> String {
    let host = subject.peer().and_then(|nid| names.host(nid));
    printable(&subject.to_string()) + &host.map_or(String::new(), |host| format!(" ({host})"))
}

fn rows(text: &str) -> usize {
    let lines = text.lines();
    lines.map(|line| line.len().div_ceil(COLUMNS).max(1)).sum()
}
