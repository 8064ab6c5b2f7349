// SPDX-License-Identifier: MIT OR Apache-2.0

//! `list_nids` and `which_nid`.

use std::io::{self, Write};

use anyhow::Context;
use clap::Args;
use lnet_sysfs::Nid;

use crate::sources::input::Input;
use crate::sources::names::NamesOption;
use crate::views::lnetctl::show;

#[derive(Args)]
pub struct List {
    /// With the word "all", 0@lo too
    #[arg(value_parser = ["all"])]
    all: Option<String>,
    #[command(flatten)]
    names: NamesOption,
}

impl List {
    pub fn run(self, input: &Input) -> anyhow::Result<()> {
        let sample = show::local_sample(input)?;
        let mut nids: Vec<_> = sample.nis.iter().map(|ni| ni.nid).collect();
        nids.retain(|nid| self.all.is_some() || !nid.is_loopback());
        nids.sort_by_key(|nid| !nid.is_loopback());
        let names = self.names.of(nids.iter().copied());
        nids.iter()
            .try_for_each(|nid| writeln!(io::stdout(), "{}", names.spell(*nid)))?;
        if sample.is_partial() {
            sample.warnings.iter().for_each(crate::warn);
        }
        Ok(())
    }
}

#[derive(Args)]
pub struct Which {
    /// The node's NIDs
    #[arg(required = true, value_name = "NIDS")]
    nids: Vec<String>,
    #[command(flatten)]
    names: NamesOption,
}

impl Which {
    pub fn run(self, input: &Input) -> anyhow::Result<()> {
        let nids = Nid::resolve_list(&self.nids.join(" "))?;
        let distances = input.this_machine()?.distances(&nids)?;
        let reachable = nids
            .iter()
            .zip(distances)
            .filter_map(|(nid, distance)| Some((*nid, distance?)));
        let (best, _) = reachable
            .min_by_key(|(_, distance)| (distance.hops, distance.order))
            .context("no NI and no route leads to any of those NIDs")?;
        Ok(writeln!(
            io::stdout(),
            "{}",
            self.names.of([best]).spell(best)
        )?)
    }
}
