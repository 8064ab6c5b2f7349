// SPDX-License-Identifier: MIT OR Apache-2.0

//! The subcommands.

mod generate;
mod help;
pub mod link;
mod repeats;

use std::env;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::sources::input::Input;
use crate::storage::recorder;
use crate::views::lnetctl::{events, lnd, net, peer, queues, route, routing, stats};
use crate::views::{bundle, describe, doctor, export, fleet, lctl, top, version};

/// Shows and explains the statistics of Lustre's LNet
///
/// Called through a link named lnetctl, it behaves as the stock lnetctl does, with more options.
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
    /// Show LNet's global counters, or reset all statistics
    #[command(subcommand, visible_alias = "statistics")]
    Stats(stats::Command),
    /// Show local nets and their interfaces
    #[command(subcommand)]
    Net(net::Command),
    /// Show routes, and why any is down
    #[command(subcommand)]
    Route(route::Command),
    /// Show router buffers
    #[command(subcommand)]
    Routing(routing::Command),
    /// Show or delete peers and their connections
    #[command(subcommand)]
    Peer(peer::Command),
    /// Show each network driver's totals and failed peers
    #[command(subcommand)]
    Lnd(lnd::Command),
    /// Show what waits, and for how long
    #[command(subcommand)]
    Queues(queues::Command),
    /// Show recent connects, closes, failures and rejects
    Events(events::Events),
    #[command(flatten)]
    Lctl(lctl::Command),
    /// Name each problem, with its evidence and a remedy
    Doctor(doctor::Args),
    /// Name each problem of many nodes once
    #[command(subcommand)]
    Fleet(fleet::Command),
    /// Watch NIs, peers, connections and routes
    Top(top::Args),
    /// Serve or write metrics for Prometheus or Graphite
    Export(export::Args),
    /// Write timed samples to a file or a ring, for --from
    Record(recorder::Args),
    /// Show a recording's host, times, gaps, versions, settings and kernel messages
    Describe(describe::Args),
    /// Cut a span of a recording into one file, with its diagnosis
    Bundle(bundle::Args),
    /// Show what support asks for: versions, what is loaded, and why a part is not
    Version(version::Version),
    /// Write the man pages and shell completions
    Generate(generate::Generate),
}

impl Cli {
    fn definition() -> clap::Command {
        repeats::allow_for_switches(help::hide_unaccepted(Self::command()))
    }

    pub fn of_process() -> Result<Self, clap::Error> {
        let matches = Self::definition().try_get_matches()?;
        let mut cli = Self::from_arg_matches(&matches)?;
        // clap keeps only what follows the subcommand of an option that stands on both sides of it.
        if env::args_os()
            .nth(1)
            .is_some_and(|first| first.as_encoded_bytes().starts_with(b"-"))
        {
            let leading = Self::command().mut_args(|option| option.global(false));
            let mut leading = leading.ignore_errors(true).try_get_matches()?;
            let recordings = leading.remove_many("from").into_iter().flatten();
            cli.input.add_recordings(recordings.collect());
            repeats::refuse_other_values(&leading, &matches)?;
        }
        Ok(cli)
    }

    /// Whether the command line, valid or not, asks for `doctor` or `fleet doctor`.
    pub fn is_doctor() -> bool {
        let matches = Self::command().ignore_errors(true).try_get_matches();
        matches.is_ok_and(|matches| match matches.subcommand() {
            Some(("fleet", fleet)) => fleet.subcommand_name() == Some("doctor"),
            other => matches!(other, Some(("doctor", _))),
        })
    }

    pub fn run(self) -> anyhow::Result<ExitCode> {
        let input = &self.input;
        match self.command {
            Command::Stats(command) => command.run(input).map(|()| input.warn_of_gaps())?,
            Command::Net(command) => command.run(input)?,
            Command::Route(command) => command.run(input)?,
            Command::Routing(command) => command.run(input)?,
            Command::Peer(command) => command.run(input)?,
            Command::Lnd(command) => command.run(input)?,
            Command::Queues(command) => command.run(input)?,
            Command::Events(command) => command.run(input)?,
            Command::Lctl(command) => command.run(input)?,
            Command::Doctor(command) => return Ok(command.run(input)),
            Command::Fleet(command) => return command.run(input),
            Command::Top(command) => return command.run(input).inspect(|_| input.warn_of_gaps()),
            Command::Export(command) => return command.run(input),
            Command::Record(command) => command.run(input)?,
            Command::Describe(command) => command.run(input)?,
            Command::Bundle(command) => command.run(input)?,
            Command::Version(command) => command.run(input)?,
            Command::Generate(command) => command.run(Self::definition())?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
