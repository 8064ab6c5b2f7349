// SPDX-License-Identifier: MIT OR Apache-2.0

//! What the `show` commands share.

use std::io::{self, StdoutLock};

use clap::Args;
use lnet_sysfs::{Error, Filter, Origin, Sample};

use crate::sources::input::Input;
use crate::views::document::{Document, Syntax};

pub type Output = Document<StdoutLock<'static>>;

#[derive(Args)]
pub struct Format {
    /// Print JSON rather than YAML
    #[arg(long)]
    pub json: bool,
}

impl Format {
    pub fn document(&self) -> Output {
        Document::new(
            io::stdout().lock(),
            if self.json {
                Syntax::Json
            } else {
                Syntax::Yaml
            },
        )
    }
}

#[derive(Args)]
pub struct Verbosity {
    /// More detail, from 1 to 4
    #[arg(short = 'v', long = "verbose", value_name = "LEVEL", num_args = 0..=1)]
    #[arg(
        default_value_t = 0,
        default_missing_value = "1",
        hide_default_value = true
    )]
    pub level: u32,
}

/// Reads the local objects, which only a configured LNet has.
pub fn local_sample(input: &Input) -> anyhow::Result<Sample> {
    let sample = input.sample(&Filter::local())?;
    anyhow::ensure!(sample.configured(), Error::NotConfigured);
    Ok(sample)
}

/// Fails, naming `what`, if the sample is from a node without the module.
pub fn require_module(sample: &Sample, what: &'static str) -> anyhow::Result<()> {
    anyhow::ensure!(sample.origin != Origin::Stock, Error::NeedsModule(what));
    Ok(())
}

/// Ends the output, and then says what it lacks.
pub fn finish(output: Output, sample: &Sample) -> anyhow::Result<()> {
    output.finish()?;
    sample.warnings.iter().for_each(crate::warn);
    Ok(())
}
