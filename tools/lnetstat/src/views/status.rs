// SPDX-License-Identifier: MIT OR Apache-2.0

//! What a monitor gets from `doctor` and `fleet doctor`: an exit status, or why there is no diagnosis.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use serde::Serialize;

use crate::views::json;
use crate::views::printable::printable;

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
