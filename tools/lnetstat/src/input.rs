// SPDX-License-Identifier: MIT OR Apache-2.0

//! The options that say what to read, which every subcommand takes.

use std::path::PathBuf;

use clap::{Args, ValueEnum, ValueHint};
use lnet_sysfs::{Filter, Origin, Sample, Source};

#[derive(Args)]
#[command(next_help_heading = "What to read")]
pub struct Input {
    /// Read a copy of the tree; DIR stands for /sys/module, /sys or /
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    root: Option<PathBuf>,
    /// Read this machine in one way only, rather than in the first that works
    #[arg(long, global = true, value_name = "WAY", conflicts_with = "root")]
    source: Option<Way>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Way {
    /// /dev/lnet_sysfs
    Snapshot,
    /// The files under /sys/module
    Tree,
    /// The stock lnetctl
    Stock,
}

impl Input {
    /// The node to read or act on.
    pub fn source(&self) -> anyhow::Result<Source> {
        Ok(match (&self.root, self.source) {
            (Some(root), _) => Source::at(root)?,
            (None, Some(Way::Snapshot)) => Source::only(Origin::Snapshot),
            (None, Some(Way::Tree)) => Source::only(Origin::Tree),
            (None, Some(Way::Stock)) => Source::only(Origin::Stock),
            (None, None) => Source::new(),
        })
    }

    /// The one sample that a `show` command prints.
    pub fn sample(&self, filter: &Filter) -> anyhow::Result<Sample> {
        Ok(self.source()?.sample(filter)?)
    }
}
