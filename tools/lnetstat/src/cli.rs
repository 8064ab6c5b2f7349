// SPDX-License-Identifier: MIT OR Apache-2.0

//! The subcommands.

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::input::Input;
use crate::{events, generate, lnd, net, peer, routing, stats};

/// Shows and explains the statistics of Lustre's LNet
///
/// Called through a link named lnetctl, it hands every command that it lacks to the stock lnetctl.
#[derive(Parser)]
#[command(
    name = "lnetstat",
    version,
    infer_long_args = true,
    args_override_self = true
)]
pub struct Cli {
    #[command(flatten)]
    input: Input,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show LNet's global counters, or reset all statistics
    #[command(subcommand, visible_alias = "statistics")]
    Stats(stats::Command),
    /// Show local nets and their interfaces
    #[command(subcommand)]
    Net(net::Command),
    /// Show router buffers
    #[command(subcommand)]
    Routing(routing::Command),
    /// Show or delete peers and their connections
    #[command(subcommand)]
    Peer(peer::Command),
    /// Show each network driver's totals and failed peers
    #[command(subcommand)]
    Lnd(lnd::Command),
    /// Show recent connects, closes and failures
    Events(events::Events),
    /// Write the man pages and shell completions
    Generate(generate::Generate),
}

impl Cli {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let input = &self.input;
        match self.command {
            Command::Stats(command) => command.run(input)?,
            Command::Net(command) => command.run(input)?,
            Command::Routing(command) => command.run(input)?,
            Command::Peer(command) => command.run(input)?,
            Command::Lnd(command) => command.run(input)?,
            Command::Events(command) => command.run(input)?,
            Command::Generate(command) => command.run()?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
