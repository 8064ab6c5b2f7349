// SPDX-License-Identifier: MIT OR Apache-2.0

//! The options that say what to read, which every subcommand takes.

use clap::Args;
use lnet_sysfs::{Filter, Sample, Source};

#[derive(Args)]
pub struct Input {}

impl Input {
    /// The node to read or act on.
    pub fn source(&self) -> anyhow::Result<Source> {
        Ok(Source::new())
    }

    /// The one sample that a `show` command prints.
    pub fn sample(&self, filter: &Filter) -> anyhow::Result<Sample> {
        Ok(self.source()?.sample(filter)?)
    }
}
