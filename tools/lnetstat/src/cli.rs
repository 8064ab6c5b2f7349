// SPDX-License-Identifier: MIT OR Apache-2.0

//! The subcommands.

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::input::Input;

/// Shows and explains the statistics of Lustre's LNet.
#[derive(Parser)]
#[command(name = "lnetstat", version)]
pub struct Cli {
    #[command(flatten)]
    input: Input,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// LNet's global counters
    Stats,
}

impl Cli {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let input = &self.input;
        match self.command {
            Command::Stats => {
                println!("{:?}", input.sample(&lnet_sysfs::Filter::local())?.counters)
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
