// SPDX-License-Identifier: MIT OR Apache-2.0

//! The commands that take their names from the stock `lctl`.

mod connections;
mod nids;
mod ping;

use clap::{Args, Subcommand};

use crate::sources::input::Input;
use crate::views::lnetctl::route;
use crate::views::lnetctl::show::Listing;

#[derive(Subcommand)]
#[command(rename_all = "snake_case")]
pub enum Command {
    /// List this node's NIDs
    ListNids(nids::List),
    /// Say which of a node's NIDs Lustre would connect to
    WhichNid(nids::Which),
    /// List the network drivers' peers, a line for each pair of NIDs
    PeerList(connections::List),
    /// List the connections, a line for each
    ConnList(connections::List),
    /// List the routes, a line for each
    ShowRoute(ShowRoute),
    /// Ping NIDs from each NI that leads to them
    ///
    /// The exit status is 1 if any ping fails. This needs root and the stock lnetctl.
    Ping(ping::Ping),
}

#[derive(Args)]
pub struct ShowRoute {
    #[command(flatten)]
    choice: route::Choice,
    #[command(flatten)]
    listing: Listing,
}

impl Command {
    pub fn run(self, input: &Input) -> anyhow::Result<()> {
        match self {
            Self::ListNids(command) => command.run(input),
            Self::WhichNid(command) => command.run(input),
            Self::PeerList(command) => command.peers(input),
            Self::ConnList(command) => command.connections(input),
            Self::ShowRoute(command) => command.choice.print_table(input, &command.listing),
            Self::Ping(command) => command.run(input),
        }
    }
}
