// SPDX-License-Identifier: MIT OR Apache-2.0

//! `route show`.

use anyhow::{bail, ensure};
use clap::{Args, Subcommand};
use lnet_sysfs::{Gateway, Net, Role, Route, Sample, View, layout};

use crate::model::selection::set_of;
use crate::sources::input::Input;
use crate::views::lnetctl::printer::Printer;
use crate::views::lnetctl::show::{self, Listing, Output, Presentation, Verbosity};
use crate::views::table::{Cell, row};
use lnet_diagnosis::model::routes::{self, Listed};

#[derive(Subcommand)]
pub enum Command {
    /// Show the routes to remote nets, and why any is down
    ///
    /// Level 1 adds the hops, priority, state and type; 4, what LNet knows of the gateway.
    Show(Show),
}

#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    verbosity: Verbosity,
    #[command(flatten)]
    presentation: Presentation,
}

#[derive(Args)]
pub struct Choice {
    /// Only routes to this remote net, such as o2ib1
    #[arg(short, long)]
    net: Option<String>,
    /// Only routes through the gateways with these NIDs: a list, with ranges such as 10.0.0.[1-8]@o2ib
    #[arg(short, long, value_name = "NIDS")]
    gateway: Vec<String>,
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
}

impl Choice {
    fn of<'a>(&self, sample: &'a Sample) -> anyhow::Result<Vec<Listed<'a>>> {
        let net: Option<Net> = self.net.as_deref().map(str::parse).transpose()?;
        let gateways = set_of(&self.gateway)?;
        // As for the stock lnetctl, -1 stands for any.
        let [hop, priority] =
            [self.hop, self.priority].map(|number| number.filter(|number| *number != -1));
        let mut listed = routes::of(sample);
        if listed.is_empty() && !routes::were_read(sample) {
            sample.warnings.iter().for_each(crate::warn);
            bail!(
                "the routes were not read; an lnet_sysfs without routes/ in its tree does not publish them"
            );
        }
        ensure!(hop != Some(0), "a route has from 1 to 255 hops, not 0");
        if let Some(set) = &gateways {
            listed.retain(|found| {
                let primary = found.route.nid(Route::GATEWAY_PRIMARY_NID.name());
                set.contains(found.gateway) || primary.is_some_and(|nid| set.contains(nid))
            });
            if listed.is_empty() {
                crate::warn("no route has a gateway with any of those NIDs");
            }
        }
        listed.retain(|found| {
            net.is_none_or(|net| net == found.net)
                && hop.is_none_or(|hop| found.route.hop() == Some(hop))
                && priority
                    .is_none_or(|priority| found.route.priority() == u64::try_from(priority).ok())
        });
        Ok(listed)
    }

    pub fn print_table(&self, input: &Input, listing: &Listing) -> anyhow::Result<()> {
        let sample = show::local_sample(input)?;
        let rows = self.of(&sample)?.into_iter().map(
            |Listed {
                 net,
                 gateway,
                 route,
             }| {
                let reason = route.reason().filter(|reason| !reason.is_empty());
                row![
                    net,
                    gateway,
                    route.hop(),
                    Cell::ordinal(route.priority()),
                    route.state(),
                    reason
                ]
            },
        );
        listing.print(
            "NET GATEWAY HOP PRIORITY STATE REASON",
            rows.collect(),
            &sample.warnings,
        )
    }
}

impl Command {
    pub fn run(self, input: &Input) -> anyhow::Result<()> {
        let Self::Show(show) = self;
        let listing = &show.presentation.listing;
        if show.presentation.is_table() {
            return show.choice.print_table(input, listing);
        }
        let sample = show::local_sample(input)?;
        let listed = show.choice.of(&sample)?;
        let names = listing.names.of(listed.iter().map(|route| route.gateway));
        let mut output = listing.format.document();
        output.begin_list(&output.key("route"));
        let mut printer = RoutePrinter::new(show.verbosity.level);
        for route in &listed {
            output.begin_item()?;
            printer.print(&mut output, &sample, route);
            if let Some(host) = names.host(route.gateway) {
                output.text(&output.key("host"), host);
            }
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
