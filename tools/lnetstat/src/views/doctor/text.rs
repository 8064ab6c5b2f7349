// SPDX-License-Identifier: MIT OR Apache-2.0

//! A diagnosis for people. Its first line is the one that a Nagios plugin prints.

use std::io::{self, Write};

use crate::sources::names::Names;
use crate::views::printable::printable;
use crate::views::status::{and_more, episode, first_line};
use lnet_diagnosis::engine::episodes::Outcome;
use lnet_diagnosis::node::Diagnosis;
use lnet_diagnosis::node::finding::Subject;
use lnet_diagnosis::node::history::Problem;
use lnet_diagnosis::node::report::{Cause, Explained};

/// A terminal's, less a row for the prompt.
const ROWS: usize = 23;
const COLUMNS: usize = 80;
const SHOWN_SYMPTOMS: usize = 3;
const NAMED_IN_BRIEF: usize = 3;

pub fn write(
    out: &mut impl Write,
    diagnosis: &Diagnosis,
    names: &Names,
    all: bool,
) -> io::Result<()> {
    let causes = diagnosis.explained();
    let (head, foot) = (headline(diagnosis, names, causes), footer(diagnosis, all));
    out.write_all(head.as_bytes())?;
    let mut room = ROWS.saturating_sub(rows(&head) + rows(&foot) + 3);
    let mut shown = 0;
    for explained in causes
        .iter()
        .take_while(|explained| all || explained.is_alarm())
    {
        let limits = if all {
            usize::MAX..=usize::MAX
        } else {
            0..=SHOWN_SYMPTOMS
        };
        let mut blocks = limits
            .rev()
            .map(|limit| block(diagnosis, names, explained, limit));
        let fitting = blocks.find(|block| all || rows(block) <= room);
        let Some(block) =
            fitting.or_else(|| (shown == 0).then(|| block(diagnosis, names, explained, 0)))
        else {
            break;
        };
        out.write_all(block.as_bytes())?;
        (room, shown) = (room.saturating_sub(rows(&block)), shown + 1);
    }
    if let rest @ [first, ..] = &causes[shown..] {
        let what = if first.is_alarm() {
            "Further findings"
        } else {
            "Notices"
        };
        writeln!(out, "\n{what}, which --all lists: {}", kinds(rest))?;
    }
    out.write_all(foot.as_bytes())
}

/// One line, with nothing that differs between two nodes which have the same trouble.
pub fn write_brief(out: &mut impl Write, diagnosis: &Diagnosis, names: &Names) -> io::Result<()> {
    let causes = diagnosis.explained();
    let alarms = causes.iter().filter(|explained| explained.is_alarm());
    let mut alarms: Vec<_> = alarms.map(|explained| &explained.cause).collect();
    alarms.sort_by_key(|cause| (std::cmp::Reverse(cause.severity), cause.kind, &cause.object));
    alarms.dedup_by_key(|cause| (cause.kind, &cause.object));
    let mut named: Vec<_> = alarms
        .iter()
        .take(NAMED_IN_BRIEF)
        .map(|cause| briefly(cause, names))
        .collect();
    match alarms.len() {
        0 => named.push(no_alarm(diagnosis).into()),
        count if count > NAMED_IN_BRIEF => named.push("and more".into()),
        _ => {}
    }
    let unchecked = not_checked(diagnosis).map_or(String::new(), |words| format!(" ({words})"));
    writeln!(
        out,
        "LNET {}: {}{unchecked}",
        diagnosis.status().to_uppercase(),
        named.join("; ")
    )
}

/// The worst cause and its part, without times.
pub fn alarm(diagnosis: &Diagnosis) -> Option<String> {
    let mut alarms = diagnosis
        .explained()
        .iter()
        .filter(|explained| explained.is_alarm());
    let first = &alarms.next()?.cause;
    let more = and_more(1 + alarms.count());
    let (status, object) = (
        diagnosis.status().to_uppercase(),
        named(&first.object, &Names::default()),
    );
    Some(format!("{status}: {} at {object}{more}", first.kind.name()))
}

fn briefly(cause: &Cause, names: &Names) -> String {
    let object = match (&cause.object, cause.object.peer(), cause.object.local()) {
        (_, Some(peer), _) => named(&Subject::Peer(peer), names),
        (_, None, Some(local)) => printable(&format!(
            "{} on {}",
            cause.interface.as_deref().unwrap_or("an NI"),
            local.net()
        )),
        (Subject::Pool { pool, .. }, ..) => printable(&format!("{pool} router buffers")),
        (object, ..) => named(object, names),
    };
    format!(
        "{} at {object}, end {}",
        cause.kind.name(),
        cause.end.name()
    )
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

fn headline(diagnosis: &Diagnosis, names: &Names, causes: &[Explained]) -> String {
    let alarms = causes
        .iter()
        .filter(|explained| explained.is_alarm())
        .count();
    let first = causes
        .first()
        .filter(|_| alarms > 0)
        .map(|first| &first.cause);
    let what = first.map_or(no_alarm(diagnosis).into(), |cause| {
        format!("{} at {}", cause.kind.name(), named(&cause.object, names))
    });
    let details = first.into_iter().flat_map(|cause| {
        let detail = (!cause.detail.is_empty()).then(|| format!(": {}", cause.detail));
        detail
            .into_iter()
            .chain((cause.outcome == Outcome::Recovered).then(|| ", recovered".into()))
    });
    let samples = format!(
        "{} samples in {:.1} s",
        diagnosis.sample_count,
        diagnosis.elapsed.as_secs_f64()
    );
    let coverage: Vec<_> = [samples]
        .into_iter()
        .chain(not_checked(diagnosis))
        .collect();
    first_line(
        diagnosis.status(),
        &(what + &details.collect::<String>()),
        alarms,
        &coverage,
    ) + "\n"
}

fn block(diagnosis: &Diagnosis, names: &Names, explained: &Explained, limit: usize) -> String {
    let cause = &explained.cause;
    let mut lines = vec![format!(
        "\n{} {} at {}, {}",
        cause.severity.name().to_uppercase(),
        cause.kind.name(),
        named(&cause.object, names),
        cause.end.words()
    )];
    if diagnosis.window_count > 1 {
        lines.push(format!(
            "  {}",
            episode(cause.times, cause.outcome, diagnosis.times[1])
        ));
    }
    lines.push(format!("  {}", printable(&cause.summary)));
    lines.push(format!("  Remedy: {}", printable(&cause.remedy)));
    let (is_whole, has_times) = (limit == usize::MAX, diagnosis.window_count > 1);
    // The first symptom's evidence may be the summary.
    let symptoms = &explained.symptoms
        [usize::from(cause.summary == explained.symptoms[0].finding.evidence && !has_times)..];
    for problem in symptoms.iter().take(limit) {
        lines.push(symptom(problem, names, has_times));
        if is_whole && problem.finding.remedy != cause.remedy {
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
    format!(
        "  - {} at {}{time}: {evidence}",
        problem.rule.name(),
        named(subject, names)
    )
}

/// As in `peer-off (3), load`.
fn kinds(causes: &[Explained]) -> String {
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
        format!(
            "Not checked, because {}: {}\n",
            alike[0].1,
            rules.join(", ")
        )
    });
    let notes = diagnosis.warnings.iter();
    let mut lines: Vec<_> = notes
        .map(|note| format!("Note: {}\n", printable(note)))
        .chain(reasons)
        .collect();
    if !all && lines.len() > SHOWN + 1 {
        let more = format!(
            "And {} more such lines, which --all lists.\n",
            lines.len() - SHOWN
        );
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

#[cfg(test)]
mod tests {
    use lnet_sysfs::Origin;

    use super::*;

    fn report(origin: Origin, text: &str, all: bool) -> String {
        let mut out = Vec::new();
        write(
            &mut out,
            &Diagnosis::of(origin, &[text; 2]),
            &Names::default(),
            all,
        )
        .unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn the_worst_comes_first_and_the_rest_is_cut_to_a_screen() {
        let peer = |n| {
            format!("peer_ni primary_nid=10.0.1.{n}@tcp peer_nid=10.0.1.{n}@tcp health_value=900\n")
        };
        let text = (1..=200).map(peer).collect::<String>()
            + "ni local_nid=A interface=ib\x1b[2J fatal_error=1\nni local_nid=10.0.0.1@tcp\nko2iblnd/lnd";
        let (short, whole) = (
            report(Origin::Snapshot, &text, false),
            report(Origin::Snapshot, &text, true),
        );
        assert!(
            short.starts_with("LNET CRITICAL: link-down at NI 10.0.0.1@o2ib, and 1 more ("),
            "{short}"
        );
        assert!(
            short.contains("at this end\n  The driver reports")
                && short.contains("which --all lists: errors")
        );
        assert!(rows(&short) <= ROWS, "{short}");
        assert_eq!(whole.matches("\n  - health at peer").count(), 200);
        assert!(!(short + &whole).contains('\x1b'));
    }

    #[test]
    fn a_brief_line_names_an_ni_by_its_interface() {
        let brief = |nid: &str| {
            let (mut out, text) = (
                Vec::new(),
                format!("ni local_nid={nid} interface=ib1 fatal_error=1"),
            );
            write_brief(
                &mut out,
                &Diagnosis::of(Origin::Snapshot, &[text.as_str(); 2]),
                &Names::default(),
            )
            .unwrap();
            String::from_utf8(out).unwrap()
        };
        assert!(brief("A").starts_with("LNET CRITICAL: link-down at ib1 on o2ib, end local ("));
        assert_eq!(brief("A"), brief("A2"));
    }

    #[test]
    fn credits_that_were_not_read_are_no_plain_ok() {
        let peer = "peer_ni primary_nid=B peer_nid=B max_ni_tx_credits=8 send_count=1 health_value=1000 \
                    available_rtr_credits=8 recv_count=1 discovery_msgs=0";
        let over = |count: usize, more: &str| {
            let (text, mut out) = (format!("{peer} {more}"), Vec::new());
            let diagnosis = Diagnosis::over(Origin::Snapshot, &vec![&*text; count], count);
            write(&mut out, &diagnosis, &Names::default(), false).unwrap();
            String::from_utf8(out).unwrap()
        };
        assert_eq!(
            over(5, ""),
            "LNET OK: no problem found (5 samples in 4.0 s; 1 rule not checked)\n\n\
             Not checked, because peer_ni.available_tx_credits could not be read: peer-credits\n"
        );
        assert_eq!(
            over(5, "available_tx_credits=8"),
            "LNET OK: no problem found (5 samples in 4.0 s)\n"
        );
        assert_eq!(
            over(2, "available_tx_credits=8"),
            "LNET OK: no problem found (2 samples in 1.0 s; 3 rules not checked)\n\n\
             Not checked, because the samples span under 3 s: no-answer, stalled-connection, slow-peer\n"
        );
    }

    #[test]
    fn without_the_module_it_says_what_it_could_not_check() {
        assert_eq!(
            report(Origin::Stock, "", false),
            "LNET OK: no problem found (2 samples in 1.0 s; 14 rules not checked)\n\n\
             Not checked, because the lnet_sysfs module is not loaded: shutdown-hung, fault-rules, work-requests, \
             mtu-lowered, slow-service, connection-races, no-answer, stalled-connection, peer-unreachable, flapping, slow-ni, \
             slow-peer, ni-credits, peer-credits-mismatch\n"
        );
    }
}
