// SPDX-License-Identifier: MIT OR Apache-2.0

//! `lnetstat`: shows and explains the statistics of Lustre's LNet.

mod cli;
mod model;
mod sources;
mod storage;
mod views;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

/// Does what the process's arguments ask for.
pub fn run() -> ExitCode {
    if let Some(status) = cli::link::run() {
        return status;
    }
    let cli = match cli::Cli::of_process() {
        Ok(cli) => cli,
        // To a monitor, clap's status of 2 would mean that LNet is in a critical state.
        Err(error) if error.use_stderr() && cli::Cli::is_doctor() => {
            let _ = error.print();
            return views::status::UNKNOWN.into();
        }
        Err(error) => error.exit(),
    };
    status_of(cli.run())
}

fn status_of(outcome: anyhow::Result<ExitCode>) -> ExitCode {
    match outcome {
        Ok(status) => status,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            warn(format_args!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

/// Writes one line to standard error, which may be closed.
fn warn(message: impl Display) {
    let line = message.to_string().replace(char::is_control, "\u{fffd}");
    let _ = writeln!(io::stderr(), "lnetstat: {line}");
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
