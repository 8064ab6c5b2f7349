// SPDX-License-Identifier: MIT OR Apache-2.0

//! `route show`.

use anyhow::{bail, ensure};
use clap::{Args, Subcommand};
use lnet_sysfs::{Gateway, Net, Nid, Role, Route, Sample, View, layout};

use crate::model::routes::{self, Listed};
use crate::sources::input::Input;
use crate::views::lnetctl::printer::Printer;
use crate::views::lnetctl::show::{self, Format, Output, Verbosity};

#[derive(Subcommand)]
pub enum Command {
    /// Show the routes to remote nets, and why any is down
    ///
    /// Level 1 adds the hops, priority, state and type; 4, what LNet knows of the gateway.
    Show(Show),
}

#[derive(Args)]
pub struct Show {
    /// Only routes to this remote net, such as o2ib1
    #[arg(short, long)]
    net: Option<String>,
    /// Only routes through the gateway with this NID
    #[arg(short, long, value_name = "NID")]
    gateway: Option<String>,
    /// Only routes with this many hops
    #[arg(
        short = 'c',
        long,
        visible_alias = "hop-count",
        value_name = "COUNT",
        allow_negative_numbers = true
    )]
    #[arg(value_parser = clap::value_parser!(i64).range(-1..=255))]
    hop: Option<i64>,
    /// Only routes with this priority
    #[arg(short, long, allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(i64).range(-1..=i64::from(u32::MAX)))]
    priority: Option<i64>,
    #[command(flatten)]
    verbosity: Verbosity,
    #[command(flatten)]
    format: Format,
}

impl Command {
    pub fn run(self, input: &Input) -> anyhow::Result<()> {
        let Self::Show(show) = self;
        let net: Option<Net> = show.net.as_deref().map(str::parse).transpose()?;
        let gateway = show.gateway.as_deref().map(Nid::resolve).transpose()?;
        // As for the stock lnetctl, -1 stands for any.
        let [hop, priority] =
            [show.hop, show.priority].map(|number| number.filter(|number| *number != -1));
        let sample = show::local_sample(input)?;
        let mut listed = routes::of(&sample);
        if listed.is_empty() && !routes::were_read(&sample) {
            sample.warnings.iter().for_each(crate::warn);
            bail!(
                "the routes were not read; an lnet_sysfs without routes/ in its tree does not publish them"
            );
        }
        ensure!(hop != Some(0), "a route has from 1 to 255 hops, not 0");
        listed.retain(|found| {
            let primary = found.route.nid(Route::GATEWAY_PRIMARY_NID.name());
            net.is_none_or(|net| net == found.net)
                && gateway.is_none_or(|nid| nid == found.gateway || Some(nid) == primary)
                && hop.is_none_or(|hop| found.route.hop() == Some(hop))
                && priority
                    .is_none_or(|priority| found.route.priority() == u64::try_from(priority).ok())
        });

        let mut output = show.format.document();
        output.begin_list(&output.key("route"));
        let mut printer = RoutePrinter::new(show.verbosity.level);
        for route in &listed {
            output.begin_item()?;
            printer.print(&mut output, &sample, route);
            output.end();
        }
        show::finish(output, &sample)
    }
}

struct RoutePrinter {
    level: u32,
    route: Printer,
    gateway: Printer,
}

impl RoutePrinter {
    fn new(level: u32) -> Self {
        let printer = |object| Printer::at_level(layout::sections_of(object), Role::File, level);
        Self {
            level,
            route: printer(Route::OBJECT),
            gateway: printer(Gateway::OBJECT),
        }
    }

    /// A route that is up has the stock keys alone. One that is down says so, and why, at any level.
    fn print(&mut self, output: &mut Output, sample: &Sample, listed: &Listed<'_>) {
        let route = listed.route;
        output.text(&output.key("net"), listed.net);
        output.text(&output.key("gateway"), listed.gateway);
        self.route.print(output, route);
        if listed.is_up() == Some(false) {
            let state = (self.level == 0).then_some(Route::STATE);
            for stat in state.into_iter().chain([Route::FAILED_TEST, Route::REASON]) {
                if let Some(text) = stat.of(route) {
                    output.text(&output.key(stat.name()), text);
                }
            }
        }
        if let Some(gateway) =
            routes::gateway_of(sample, route).filter(|_| self.level >= layout::EVERYTHING)
        {
            output.begin_map(&output.key("gateway info"));
            self.gateway.print(output, gateway);
            output.end();
        }
    }
}
