// SPDX-License-Identifier: MIT OR Apache-2.0

//! What the `show` commands share.

use std::io::{self, StdoutLock};

use clap::Args;
use lnet_sysfs::{Error, Filter, Origin, Sample};

use crate::sources::input::Input;
use crate::sources::names::NamesOption;
use crate::sources::outage;
use crate::views::document::{Document, Syntax};
use crate::views::table::{Row, Sorting, Table};

pub type Output = Document<StdoutLock<'static>>;

#[derive(Args)]
pub struct Format {
    /// Print JSON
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

/// How a command prints a table.
#[derive(Args)]
pub struct Listing {
    #[command(flatten)]
    pub sorting: Sorting,
    #[command(flatten)]
    pub names: NamesOption,
    #[command(flatten)]
    pub format: Format,
}

impl Listing {
    pub fn table(&self, headings: &'static str) -> anyhow::Result<Table> {
        Table::new(headings, self.format.json, self.names.start()).sorted(&self.sorting)
    }

    /// Prints the table, and then says what it lacks.
    pub fn print(
        &self,
        headings: &'static str,
        rows: Vec<Row>,
        warnings: &[String],
    ) -> anyhow::Result<()> {
        self.table(headings)?.print(rows)?;
        warnings.iter().for_each(crate::warn);
        Ok(())
    }
}

/// For a command that prints a document unless it is asked for a table.
#[derive(Args)]
pub struct Presentation {
    /// Print one line for each; --sort implies it, and with --json each line is an object
    #[arg(long)]
    table: bool,
    #[command(flatten)]
    pub listing: Listing,
}

impl Presentation {
    pub fn is_table(&self) -> bool {
        self.table || self.listing.sorting.is_given()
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
    outage::require_lnet(&sample)?;
    Ok(sample)
}

/// Fails, naming `what`, if the sample is from a node without the module.
pub fn require_module(sample: &Sample, what: &'static str) -> anyhow::Result<()> {
    anyhow::ensure!(!sample.is_unloaded(), Error::NoLnet);
    anyhow::ensure!(sample.origin != Origin::Stock, Error::NeedsModule(what));
    Ok(())
}

/// Ends the output, and then says what it lacks.
pub fn finish(output: Output, sample: &Sample) -> anyhow::Result<()> {
    output.finish()?;
    sample.warnings.iter().for_each(crate::warn);
    Ok(())
}
