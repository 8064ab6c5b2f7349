// SPDX-License-Identifier: MIT OR Apache-2.0

//! A diagnosis for people. Its first line is the one that a Nagios plugin prints.

use std::io::{self, Write};

use crate::diagnosis::finding::{Severity, Subject};
use crate::diagnosis::{Diagnosis, Problem};
use crate::sources::names::Names;
use crate::views::printable::printable;

const SHOWN_OF_EACH_RULE: usize = 5;

pub fn write(out: &mut impl Write, diagnosis: &Diagnosis, all: bool) -> io::Result<()> {
    let problems = diagnosis.problems();
    let unchecked: Vec<_> = diagnosis.unchecked().collect();
    write!(
        out,
        "LNET {}: {}",
        diagnosis.status().to_uppercase(),
        summary(&problems, diagnosis)
    )?;
    write!(
        out,
        " ({} samples in {:.1} s",
        diagnosis.sample_count,
        diagnosis.elapsed.as_secs_f64()
    )?;
    match unchecked.len() {
        0 => writeln!(out, ")")?,
        1 => writeln!(out, "; 1 rule not checked)")?,
        count => writeln!(out, "; {count} rules not checked)")?,
    }
    for group in
        problems.chunk_by(|a, b| (a.rule, a.finding.severity) == (b.rule, b.finding.severity))
    {
        let shown = if all {
            group.len()
        } else {
            group.len().min(SHOWN_OF_EACH_RULE)
        };
        writeln!(
            out,
            "\n{} {}",
            group[0].finding.severity.name().to_uppercase(),
            group[0].rule
        )?;
        for alike in group[..shown].chunk_by(|a, b| a.finding.remedy == b.finding.remedy) {
            for problem in alike {
                write_problem(out, problem, &diagnosis.names, diagnosis.window_count > 1)?;
            }
            writeln!(out, "  Remedy: {}", printable(&alike[0].finding.remedy))?;
        }
        if shown < group.len() {
            writeln!(
                out,
                "  And {} more, which --all lists.",
                group.len() - shown
            )?;
        }
    }
    if !unchecked.is_empty() || !diagnosis.warnings.is_empty() {
        writeln!(out)?;
    }
    for alike in unchecked.chunk_by(|a, b| a.1 == b.1) {
        let rules: Vec<_> = alike.iter().map(|(rule, _)| *rule).collect();
        writeln!(
            out,
            "Not checked, because {}: {}",
            alike[0].1,
            rules.join(", ")
        )?;
    }
    diagnosis
        .warnings
        .iter()
        .try_for_each(|warning| writeln!(out, "Note: {}", printable(warning)))
}

fn summary(problems: &[&Problem], diagnosis: &Diagnosis) -> String {
    let alarms = problems
        .iter()
        .filter(|problem| problem.finding.severity > Severity::Notice)
        .count();
    let Some(worst) = problems.first().filter(|_| alarms > 0) else {
        return match diagnosis.status() {
            "ok" => "no problem found".into(),
            _ => "no problem in what could be read, but that is not all".into(),
        };
    };
    let more = if alarms > 1 {
        format!(", and {} more", alarms - 1)
    } else {
        String::new()
    };
    format!(
        "{} at {}{more}",
        worst.rule,
        named(&worst.finding.subject, &diagnosis.names)
    )
}

fn named(subject: &Subject, names: &Names) -> String {
    let host = subject.peer().and_then(|nid| names.host(nid));
    printable(&subject.to_string()) + &host.map_or(String::new(), |host| format!(" ({host})"))
}

fn write_problem(
    out: &mut impl Write,
    problem: &Problem,
    names: &Names,
    with_time: bool,
) -> io::Result<()> {
    let subject = &problem.finding.subject;
    write!(out, "  {}", named(subject, names))?;
    if let Some(primary) = problem
        .primary
        .filter(|primary| Some(*primary) != subject.peer())
    {
        write!(out, " (primary NID {primary})")?;
    }
    if with_time {
        let [first, last] = problem.seen.map(|time| time.as_secs_f64());
        write!(out, ", from {first:.1} s to {last:.1} s")?;
    }
    writeln!(out, "\n    {}", printable(&problem.finding.evidence))
}

#[cfg(test)]
mod tests {
    use lnet_sysfs::Origin;

    use super::*;

    fn report(origin: Origin, text: &str) -> String {
        let mut out = Vec::new();
        write(&mut out, &Diagnosis::of(origin, &[text; 2]), false).unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn the_worst_comes_first_and_the_rest_is_cut() {
        let peer = |n| {
            format!(
                "peer_ni primary_nid=B peer_nid=10.0.1.{n}@o2ib health_value={}\n",
                900 - n
            )
        };
        let text = (1..=7).map(peer).collect::<String>()
            + "ni local_nid=A interface=ib\x1b[2J fatal_error=1\nko2iblnd/lnd";
        let report = report(Origin::Snapshot, &text);
        let lines: Vec<_> = report.lines().collect();
        assert_eq!(
            lines[0],
            "LNET CRITICAL: ni-failed at NI 10.0.0.1@o2ib, and 7 more (2 samples in 1.0 s; 10 rules not checked)"
        );
        assert_eq!(
            lines[7..9],
            [
                "WARNING health",
                "  peer 10.0.1.7@o2ib (primary NID 10.0.1.1@o2ib)"
            ]
        );
        assert!(lines.contains(&"  And 2 more, which --all lists."));
        assert!(!report.contains('\x1b'));
    }

    #[test]
    fn credits_that_were_not_read_are_no_plain_ok() {
        let peer = "peer_ni primary_nid=B peer_nid=B max_ni_tx_credits=8 send_count=1 health_value=1000 \
                    available_rtr_credits=8";
        assert_eq!(
            report(Origin::Snapshot, peer),
            "LNET OK: no problem found (2 samples in 1.0 s; 1 rule not checked)\n\n\
             Not checked, because peer_ni.available_tx_credits could not be read: peer-credits\n"
        );
        assert_eq!(
            report(Origin::Snapshot, &format!("{peer} available_tx_credits=8")),
            "LNET OK: no problem found (2 samples in 1.0 s)\n"
        );
    }

    #[test]
    fn without_the_module_it_says_what_it_could_not_check() {
        assert_eq!(
            report(Origin::Stock, ""),
            "LNET OK: no problem found (2 samples in 1.0 s; 7 rules not checked)\n\n\
             Not checked, because the lnet_sysfs module is not loaded: stalled-connection, connection-races, \
             peer-unreachable, flapping, ni-credits, work-requests, peer-credits-mismatch\n"
        );
    }
}
