// SPDX-License-Identifier: MIT OR Apache-2.0

//! `stats show` and `stats reset`.

use anyhow::Context;
use clap::Subcommand;
use lnet_sysfs::{Error, Object};

use crate::sources::input::Input;
use crate::views::lnetctl::printer::Printer;
use crate::views::lnetctl::show::{self, Format};

#[derive(Subcommand)]
pub enum Command {
    /// Show LNet's global counters
    Show(Format),
    /// Zero the counters and re-arm the water marks of LNet and every driver
    ///
    /// Gauges, credits and health values stay as they are. This needs root.
    Reset,
}

impl Command {
    pub fn run(self, input: &Input) -> anyhow::Result<()> {
        match self {
            Self::Show(format) => show(input, &format),
            Self::Reset => Ok(input.source()?.reset()?),
        }
    }
}

fn show(input: &Input, format: &Format) -> anyhow::Result<()> {
    let sample = show::local_sample(input)?;
    let counters = sample.counters.as_ref().context(Error::NotConfigured)?;
    let mut output = format.document();
    output.begin_map(&output.key("statistics"));
    Printer::whole(Object::Counters).print(&mut output, counters);
    show::finish(output, &sample)
}
