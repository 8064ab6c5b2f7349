// SPDX-License-Identifier: MIT OR Apache-2.0

//! `peer show` and `peer del`.

mod delete;
mod list;
mod losses;

use clap::Subcommand;

use crate::sources::input::Input;

#[derive(Subcommand)]
pub enum Command {
    /// Show peers, their LND peers and their connections
    ///
    /// Level 1 adds credits and traffic; 2, message types and health; 3, the peer's state; 4, all
    /// the rest. Filters combine. A NID may have a host name, and without @ it is on tcp.
    Show(list::Show),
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
            Self::Del(command) => command.run(input),
        }
    }
}
