// SPDX-License-Identifier: MIT OR Apache-2.0

//! `lnetstat`: shows and explains the statistics of Lustre's LNet.

mod cli;
mod document;
mod events;
mod generate;
mod input;
mod link;
mod lnd;
mod net;
mod peer;
mod printer;
mod routing;
mod show;
mod static_libc;
mod stats;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    static_libc::avoid_shared_objects();
    if let Some(status) = link::hand_over() {
        return status;
    }
    match cli::Cli::parse().run() {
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
