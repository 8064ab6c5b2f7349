// SPDX-License-Identifier: MIT OR Apache-2.0

//! `peer del` and `peer del connection`.

use anyhow::{Context, ensure};
use clap::{Args, Subcommand};
use lnet_sysfs::{Closed, Deleted, Nid};

use crate::sources::input::Input;

#[derive(Args)]
#[command(subcommand_negates_reqs = true)]
pub struct Delete {
    /// The peer's primary NID
    #[arg(
        short = 'k',
        long = "prim_nid",
        alias = "prim-nid",
        value_name = "NID",
        required = true
    )]
    primary: Option<String>,
    /// Only these NIDs: a list with commas, in which a number may be a range such as [2-8/2]
    #[arg(short, long = "nid", value_name = "NIDS")]
    nids: Vec<String>,
    /// Delete even a primary NID that Lustre has locked
    #[arg(short, long)]
    force: bool,
    #[command(subcommand)]
    part: Option<Part>,
}

#[derive(Subcommand)]
enum Part {
    /// Close one connection, and keep the peer
    ///
    /// On o2ib the others stay. On tcp, socklnd closes all its connections to that NID.
    Connection {
        /// The peer NID that the connection leads to, or that peer's primary NID
        #[arg(short, long)]
        nid: String,
        /// The number that `peer show --connections` gives the connection
        #[arg(short, long)]
        id: u64,
    },
}

impl Delete {
    pub fn run(self, input: &Input) -> anyhow::Result<()> {
        if let Some(Part::Connection { nid, id }) = self.part {
            let has_peer_options = self.primary.is_some() || !self.nids.is_empty() || self.force;
            ensure!(
                !has_peer_options,
                "peer del connection takes only --nid and --id, after its name"
            );
            let nid = Nid::resolve(&nid)?;
            if let Closed::WithSiblings(nid) = input.source()?.close_connection(nid, id)? {
                crate::warn(format_args!(
                    "socklnd also closes the sibling connections to {nid}"
                ));
            }
            return Ok(());
        }
        let primary = Nid::resolve(&self.primary.context("--prim_nid is missing")?)?;
        let mut nids = Vec::new();
        for list in &self.nids {
            nids.extend(Nid::resolve_list(list)?);
        }
        ensure!(
            input.source()?.delete_peer(primary, &nids, self.force)? == Deleted::All,
            "Lustre has locked the primary NID {primary}: LNet kept it and its connections, \
             and deleted only the peer's other NIDs; --force deletes it too"
        );
        Ok(())
    }
}
