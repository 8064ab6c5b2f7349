// SPDX-License-Identifier: MIT OR Apache-2.0

//! `peer show`, `peer list` and `peer del`.

mod choice;
pub mod delete;
mod list;
mod losses;
pub mod netlink_layout;
pub mod table;

use clap::Subcommand;

use crate::sources::input::Input;

#[derive(Subcommand)]
pub enum Command {
    /// Show peers, their LND peers and their connections
    ///
    /// Level 1 adds credits and traffic; 2, message types and health; 3, the peer's state; 4, all
    /// the rest. Filters combine. A NID may have a host name, and without @ it is on tcp. The table has a
    /// line for each peer; with -v, for each NID; otherwise for each LND peer or connection.
    Show(list::Show),
    /// List the primary NID of each peer
    List(list::List),
    /// Delete a peer, or some of its NIDs, and close the connections to them
    ///
    /// If LNet refuses, no connection is touched. Closing one fails its queued sends, and LNet can
    /// lower the local NI's health for each. This needs root.
    Del(delete::Delete),
}

impl Command {
    pub fn run(self, input: &Input) -> anyhow::Result<()> {
        match self {
            Self::Show(command) => command.run(input),
            Self::List(command) => command.run(input),
            Self::Del(command) => command.run(input),
        }
    }
}
