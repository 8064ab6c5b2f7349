// SPDX-License-Identifier: MIT OR Apache-2.0

//! `peer del` and `peer del connection`.

use anyhow::{Context, bail, ensure};
use clap::{Args, Subcommand};
use lnet_sysfs::{Closed, Deleted, Error, Filter, Nid, Origin, Sample, Source};

use super::losses::Losses;
use crate::sources::input::Input;

#[derive(Args)]
#[command(subcommand_negates_reqs = true)]
pub struct Delete {
    /// The peer's primary NID
    #[arg(short = 'k', long = "prim_nid", value_name = "NID", required = true)]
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
    /// On o2ib the others stay. On tcp, socklnd closes all its connections to that NID. The
    /// queued sends fail, and LNet can lower the local NI's health for each.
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
            return close_connection(&input.source()?, nid, id);
        }
        let primary = Nid::resolve(&self.primary.context("--prim_nid is missing")?)?;
        let mut nids = Vec::new();
        for list in &self.nids {
            nids.extend(Nid::resolve_list(list)?);
        }
        delete_peer(&input.source()?, primary, &nids, self.force)
    }
}

/// If this fails, so does the deletion, and with the better message.
pub fn sample_of(peer: Nid) -> Option<Sample> {
    let filter = Filter {
        peer: Some(peer),
        ..Filter::all()
    };
    Source::only(Origin::Snapshot).sample(&filter).ok()
}

fn close_connection(source: &Source, nid: Nid, id: u64) -> anyhow::Result<()> {
    let before = sample_of(nid);
    let closed = source.close_connection(nid, id)?;
    if let Closed::WithSiblings(nid) = closed {
        crate::warn(format_args!(
            "socklnd also closes the sibling connections to {nid}"
        ));
    }
    let losses = before.map_or(Losses::UNKNOWN, |before| {
        Losses::of_connection(&before, id, closed != Closed::Alone)
    });
    losses.warning().into_iter().for_each(crate::warn);
    Ok(())
}

fn delete_peer(source: &Source, primary: Nid, nids: &[Nid], force: bool) -> anyhow::Result<()> {
    let before = sample_of(primary);
    report(
        before,
        primary,
        nids,
        source.delete_peer(primary, nids, force),
    )
}

/// Says which sends a deletion has failed. It is an error if it left anything.
pub fn report(
    before: Option<Sample>,
    primary: Nid,
    nids: &[Nid],
    outcome: lnet_sysfs::Result<Deleted>,
) -> anyhow::Result<()> {
    let (is_kept, not_closed, complaint) = match outcome {
        Ok(Deleted::All) => (false, Vec::new(), None),
        Ok(Deleted::PrimaryKept) => {
            let complaint = format!(
                "Lustre has locked the primary NID {primary}: LNet kept it and its connections, \
                 and deleted only the peer's other NIDs; --force deletes it too"
            );
            (true, Vec::new(), Some(complaint))
        }
        Err(
            ref error @ Error::NotClosed {
                ref nids,
                primary_kept,
                ..
            },
        ) => (primary_kept, nids.clone(), Some(error.to_string())),
        Err(error) => return Err(error.into()),
    };
    let is_whole_peer = nids.is_empty() || nids.contains(&primary);
    let was_closed = |nid: &Nid| {
        let was_deleted = (is_whole_peer || nids.contains(nid)) && !(is_kept && *nid == primary);
        was_deleted && !not_closed.contains(nid)
    };
    let losses = before.map_or(Losses::UNKNOWN, |before| {
        let members = before.peer(primary).iter().map(|peer_ni| peer_ni.nid);
        Losses::of_nids(&before, &members.filter(was_closed).collect::<Vec<_>>())
    });
    // A command that fails prints only one line.
    match (complaint, losses.warning()) {
        (Some(complaint), Some(warning)) => bail!("{complaint}; {warning}"),
        (Some(complaint), None) => bail!(complaint),
        (None, warning) => warning.into_iter().for_each(crate::warn),
    }
    Ok(())
}
