// SPDX-License-Identifier: MIT OR Apache-2.0

//! What a monitor gets from `doctor` and `fleet doctor`: an exit status, or why there is no diagnosis.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::SystemTime;

use crate::model::clock;

use lnet_diagnosis::engine::episodes::Outcome;
use serde::Serialize;

use crate::views::json;
use crate::views::printable::printable;

const FIRST_LINE: usize = 100;

/// The exit status of a Nagios plugin that could not check.
pub const UNKNOWN: u8 = 3;

pub const EXIT_STATUS: &str = "Exit status: 0 OK, 1 warning, 2 critical, 3 unknown.";

/// As a Nagios plugin's.
pub fn exit_status(status: &str) -> u8 {
    match status {
        "ok" => 0,
        "warning" => 1,
        "critical" => 2,
        _ => UNKNOWN,
    }
}

/// A monitor reads standard output alone, and a person sees standard error.
pub fn write_error(out: &mut impl Write, error: &anyhow::Error, as_json: bool) -> io::Result<()> {
    crate::warn(format_args!("{error:#}"));
    match as_json {
        true => write_json_error(out, error),
        false if io::stdout().is_terminal() => Ok(()),
        false => writeln!(out, "LNET UNKNOWN: {}", printable(&format!("{error:#}"))),
    }
}

pub fn status_after(printing: io::Result<()>, status: u8) -> ExitCode {
    match printing {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            crate::warn(format_args!("standard output: {error}"));
            UNKNOWN.into()
        }
        _ => status.into(),
    }
}

fn write_json_error(mut out: impl Write, error: &anyhow::Error) -> io::Result<()> {
    let failure = Failure {
        status: "unknown",
        error: format!("{error:#}"),
    };
    json::write(&mut out, &failure)?;
    writeln!(out)
}

#[derive(Serialize)]
struct Failure {
    status: &'static str,
    error: String,
}

/// What follows the first of that many alarms.
pub fn and_more(alarms: usize) -> String {
    match alarms {
        ..=1 => String::new(),
        _ => format!(", and {} more", alarms - 1),
    }
}

/// It fits [`FIRST_LINE`] columns: the earlier parts of the coverage give way first, and then `what`.
pub fn first_line(status: &str, what: &str, alarms: usize, coverage: &[String]) -> String {
    let more = and_more(alarms);
    let line = |what: &str, coverage: &[String]| {
        format!(
            "LNET {}: {what}{more} ({})",
            status.to_uppercase(),
            coverage.join("; ")
        )
    };
    let mut lines = (0..coverage.len()).map(|first| line(what, &coverage[first..]));
    lines
        .find(|line| line.chars().count() <= FIRST_LINE)
        .unwrap_or_else(|| {
            let last = &coverage[coverage.len().saturating_sub(1)..];
            let room = FIRST_LINE.saturating_sub(line("...", last).chars().count());
            line(&(what.chars().take(room).collect::<String>() + "..."), last)
        })
}

/// `end` is that of all that was examined.
pub fn episode(times: [SystemTime; 2], outcome: Outcome, end: SystemTime) -> String {
    let [first, last] = times.map(|time| clock::short(time, end));
    match outcome {
        Outcome::NotSeenSince => format!("From {first} to {last}, and not seen since."),
        Outcome::Recovered => format!("From {first} to {last}; it has recovered."),
        Outcome::GoesOn => format!("From {first}, and not over at the end."),
    }
}
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_is_an_unknown_status() {
        let mut out = Vec::new();
        write_json_error(&mut out, &anyhow::anyhow!("\x1b").context("a")).unwrap();
        assert_eq!(out, b"{\"status\":\"unknown\",\"error\":\"a: \\u001b\"}\n");
    }
}
