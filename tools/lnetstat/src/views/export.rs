// SPDX-License-Identifier: MIT OR Apache-2.0

//! `lnetstat export`: metrics for Prometheus, node_exporter and Graphite.

mod catalog;
mod collector;
mod family;
mod graphite;
mod http;
mod monotonic;
mod page;
mod prometheus;
mod server;
mod summary;
mod textfile;

use std::io::{self, Write};
use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use anyhow::Context;
use lnet_sysfs::{Filter, Source};

use self::collector::{Collector, Selection};
use self::family::Family;
use crate::model::duration;
use crate::sources::input::Input;
use crate::sources::outage::Outage;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("push").args(["textfile", "graphite", "print"]))]
pub struct Args {
    /// Serve /metrics on this address; [::]:9988 is every interface
    #[arg(
        long,
        value_name = "ADDRESS:PORT",
        default_value = "127.0.0.1:9988",
        conflicts_with = "push"
    )]
    listen: SocketAddr,
    /// Write FILE for node_exporter's textfile collector, atomically
    #[arg(long, alias = "t", value_name = "FILE")]
    textfile: Option<PathBuf>,
    /// Print Graphite's plaintext lines [default prefix: the host's name]
    #[arg(long, value_name = "PREFIX", value_parser = graphite::parse_prefix)]
    graphite: Option<Option<String>>,
    /// Print Prometheus's text format once
    #[arg(long, conflicts_with = "interval")]
    print: bool,
    /// Repeat --textfile or --graphite this often [default: once]
    #[arg(short, long, value_name = "TIME", requires = "push", value_parser = duration::parse_interval)]
    interval: Option<Duration>,
    #[command(flatten)]
    selection: Selection,
}

impl Args {
    pub fn run(&self, input: &Input) -> anyhow::Result<ExitCode> {
        let mut collector = Collector::new(self.selection);
        if self.textfile.is_none() && self.graphite.is_none() && !self.print {
            self.serve(&input.node()?, collector)?;
        } else if let Some(interval) = self.interval {
            let mut outage = Outage::default();
            for sample in input.node()?.samples(Filter::all(), interval)? {
                self.deliver(collector.collect(outage.watch(sample)), SystemTime::now())?;
            }
        } else {
            let sample = input.source()?.sample(&Filter::all());
            let time = sample
                .as_ref()
                .map_or(SystemTime::now(), |sample| sample.time);
            let sample = Outage::default().watch(sample);
            let status = if sample
                .as_ref()
                .is_some_and(|sample| sample.waited_in_vain().is_none())
            {
                ExitCode::SUCCESS
            } else {
                ExitCode::FAILURE
            };
            // A file left as it was would go on saying that LNet is up.
            self.deliver(collector.collect(sample), time)?;
            return Ok(status);
        }
        Ok(ExitCode::SUCCESS)
    }

    fn serve(&self, source: &Source, mut collector: Collector) -> anyhow::Result<()> {
        let listener = TcpListener::bind(self.listen)
            .with_context(|| format!("cannot listen on {}", self.listen))?;
        crate::warn(format_args!(
            "serving http://{}/metrics",
            listener.local_addr()?
        ));
        let mut outage = Outage::default();
        let mut sampler = source.sampler();
        let page =
            || prometheus::render(collector.collect(outage.watch(sampler.sample(&Filter::all()))));
        Ok(server::serve(listener, server::TIMEOUTS, page)?)
    }

    fn deliver(&self, families: Vec<Family>, time: SystemTime) -> anyhow::Result<()> {
        let text = match &self.graphite {
            Some(prefix) => graphite::render(&families, prefix.as_deref(), time),
            None => prometheus::render(families),
        };
        match &self.textfile {
            Some(path) => textfile::replace(path, &text).with_context(|| format!("{path:?}")),
            None => Ok(io::stdout().write_all(text.as_bytes())?),
        }
    }
}
