// SPDX-License-Identifier: MIT OR Apache-2.0

//! `stats show` and `stats reset`.

use std::time::Duration;

use anyhow::Context;
use clap::{Args, Subcommand};
use lnet_sysfs::{Counters, Error, Filter, Interval, Object};

use crate::model::duration;
use crate::sources::input::Input;
use crate::sources::names::Names;
use crate::sources::outage;
use crate::views::lnetctl::printer::Printer;
use crate::views::lnetctl::show::{self, Format};
use crate::views::table::{Cell, Table, row};

#[derive(Subcommand)]
pub enum Command {
    /// Show LNet's global counters
    Show(Show),
    /// Zero the counters and re-arm the water marks of LNet and every driver
    ///
    /// Gauges, credits and health values stay as they are. This needs root.
    Reset,
}

#[derive(Args)]
pub struct Show {
    /// Print a line of rates this often, rather than the counters once
    #[arg(short, long, value_name = "TIME", value_parser = duration::parse_interval)]
    interval: Option<Duration>,
    /// Stop after this many lines
    #[arg(short, long, requires = "interval", value_parser = clap::value_parser!(u64).range(1..))]
    count: Option<u64>,
    #[command(flatten)]
    format: Format,
}

impl Command {
    pub fn run(self, input: &Input) -> anyhow::Result<()> {
        match self {
            Self::Show(Show {
                interval: None,
                format,
                ..
            }) => show(input, &format),
            Self::Show(Show {
                interval: Some(interval),
                count,
                format,
            }) => show_rates(input, interval, count, &format),
            Self::Reset => Ok(input.source()?.reset()?),
        }
    }
}

fn show(input: &Input, format: &Format) -> anyhow::Result<()> {
    let sample = show::local_sample(input)?;
    let counters = sample.counters().context(Error::NotConfigured)?;
    let mut output = format.document();
    output.begin_map(&output.key("statistics"));
    Printer::whole(Object::Counters).print(&mut output, counters);
    show::finish(output, &sample)
}

fn show_rates(
    input: &Input,
    interval: Duration,
    count: Option<u64>,
    format: &Format,
) -> anyhow::Result<()> {
    const HEADINGS: &str = "TIME SENT/s RECEIVED/s=RECV/s ROUTED/s DROPPED/s=DROP/s RESENT/s \
        SENT_BYTES/s=SENT_B/s RECEIVED_BYTES/s=RECV_B/s ROUTED_BYTES/s=ROUTED_B/s";
    let counters = [
        Counters::SEND_COUNT,
        Counters::RECV_COUNT,
        Counters::ROUTE_COUNT,
        Counters::DROP_COUNT,
        Counters::RESEND_COUNT,
        Counters::SEND_LENGTH,
        Counters::RECV_LENGTH,
        Counters::ROUTE_LENGTH,
    ];
    let mut table = Table::new(HEADINGS, format.json, Names::default());
    outage::for_each_interval(
        input.source()?.samples(Filter::local(), interval)?,
        count,
        |before, after| {
            let change = Interval::new(before, after).counters();
            let mut row = row![after.time];
            row.extend(
                counters.map(|counter| {
                    Cell::from(change.and_then(|change| change.per_second(counter)))
                }),
            );
            table.print(vec![row])
        },
    )
}
