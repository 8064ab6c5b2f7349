// SPDX-License-Identifier: MIT OR Apache-2.0

//! `lnetstat export`: metrics for Prometheus, node_exporter and Graphite.

mod catalog;
mod causes;
mod collector;
mod family;
mod graphite;
mod http;
mod monotonic;
mod observations;
mod page;
mod prometheus;
mod server;
mod state;
mod summary;
mod textfile;

use std::io::{self, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, ToSocketAddrs};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use anyhow::{Context, anyhow, bail};
use lnet_sysfs::{Filter, Sample, Samples, Source};

use self::causes::Causes;
use self::collector::{Collector, Selection};
use self::family::Family;
use self::state::StateFile;
use crate::model::duration;
use crate::sources::input::Input;
use crate::sources::outage::Outage;
use crate::sources::system;
use lnet_diagnosis::model::system::Host;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("push").args(["textfile", "graphite", "print"]))]
pub struct Args {
    /// Serve /metrics on this address; :9988 is every interface
    #[arg(
        long,
        value_name = "ADDRESS:PORT",
        default_value = "127.0.0.1:9988",
        conflicts_with = "push",
        value_parser = parse_address
    )]
    listen: Addresses,
    /// Write FILE for node_exporter's textfile collector, atomically
    #[arg(long, value_name = "FILE")]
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
    /// Carry the counters from one run to the next in FILE [default: a hidden file beside --textfile]
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Leave out lnet_cause and lnet_complaint, for which it makes doctor's diagnosis; that takes one --textfile 4 s
    #[arg(long)]
    no_diagnosis: bool,
    #[command(flatten)]
    selection: Selection,
}

/// The first that can be bound is used.
#[derive(Clone)]
struct Addresses(Vec<SocketAddr>);

fn parse_address(text: &str) -> Result<Addresses, String> {
    let text = text.trim();
    if let Some(port) = text.strip_prefix(':').and_then(|port| port.parse().ok()) {
        // The second is for a host that has IPv6 turned off.
        return Ok(Addresses(vec![
            (Ipv6Addr::UNSPECIFIED, port).into(),
            (Ipv4Addr::UNSPECIFIED, port).into(),
        ]));
    }
    let addresses = text.to_socket_addrs();
    let addresses = addresses.map_err(|error| {
        format!("{error}; expected such as :9988, localhost:9988 or [::1]:9988")
    })?;
    Ok(Addresses(addresses.collect()))
}

/// Makes all metrics of each reading in turn.
struct Metrics<'a> {
    input: &'a Input,
    collector: Collector,
    state: Option<StateFile>,
    outage: Outage,
    causes: Option<Causes>,
    /// `fleet` reads the observations from nothing else.
    is_for_prometheus: bool,
    /// That of the last reading, if it is known.
    host: Option<String>,
}

impl Metrics<'_> {
    fn of(&mut self, sample: lnet_sysfs::Result<Sample>) -> Vec<Family> {
        let sample = self.outage.watch(sample);
        let own = self.input.is_this_machine().then(system::host);
        let host = own
            .as_ref()
            .map_or_else(|| Host::of(sample.as_ref()?), Host::in_record);
        self.host = host.as_ref().map(|host| host.name.into());
        let info = host.map(|host| summary::of_host(&host, sample.as_ref()));
        let mut families = self.collector.collect(sample);
        families.extend(
            info.into_iter().chain(
                self.causes
                    .iter()
                    .flat_map(|it| it.families(self.is_for_prometheus)),
            ),
        );
        families
    }

    /// Comes after the metrics are delivered, so that a path which is refused leaves nothing behind.
    fn save(&mut self) {
        if let Some(file) = &mut self.state {
            file.write(self.collector.state());
        }
    }
}

impl Args {
    pub fn run(&self, input: &Input) -> anyhow::Result<ExitCode> {
        let serves = self.textfile.is_none() && self.graphite.is_none() && !self.print;
        let mut collector = Collector::new(self.selection);
        let state = self.resume(input, &mut collector)?;
        let causes = match !self.no_diagnosis && input.is_this_machine() {
            true if serves || self.interval.is_some() => Some(Causes::start(input.node()?)?),
            true if self.textfile.is_some() => Some(Causes::once(&input.node()?)),
            _ => None,
        };
        let mut metrics = Metrics {
            input,
            collector,
            state,
            outage: Outage::default(),
            causes,
            is_for_prometheus: self.graphite.is_none(),
            host: None,
        };
        if serves {
            self.serve(&input.node()?, metrics)?;
        } else if let Some(interval) = self.interval {
            self.repeat(input.node()?.samples(Filter::all(), interval)?, metrics)?;
        } else {
            let sample = input.source()?.sample(&Filter::all());
            let time = sample
                .as_ref()
                .map_or(SystemTime::now(), |sample| sample.time);
            let is_read = sample
                .as_ref()
                .is_ok_and(|sample| sample.waited_in_vain().is_none());
            sample
                .iter()
                .for_each(|sample| input.warn_of_gaps_before(sample));
            let is_recorded = !input.recordings().is_empty();
            if let (Ok(last), true) = (
                &sample,
                is_recorded && self.textfile.is_some() && !self.no_diagnosis,
            ) {
                metrics.causes = Some(Causes::recorded(input.whole_recording()?, last));
            }
            // A file left as it was would go on saying that LNet is up.
            self.deliver(metrics.of(sample), &metrics, time)?;
            metrics.save();
            return Ok(if is_read {
                ExitCode::SUCCESS
            } else {
                ExitCode::FAILURE
            });
        }
        Ok(ExitCode::SUCCESS)
    }

    /// A file that the user has named is never replaced by mistake.
    fn resume(
        &self,
        input: &Input,
        collector: &mut Collector,
    ) -> anyhow::Result<Option<StateFile>> {
        let file = match (&self.state, &self.textfile, input.is_this_machine()) {
            (Some(_), _, false) => bail!("--state is only for this machine's LNet"),
            (Some(path), ..) => StateFile::at(path.clone()),
            (None, Some(textfile), true) => StateFile::beside(textfile),
            _ => return Ok(None),
        };
        match file.read() {
            Ok(Some(state)) => collector.resume(state),
            Ok(None) => {}
            Err(error) if self.state.is_some() => return Err(error),
            Err(error) => crate::warn(format_args!("{error:#}; the counters start anew")),
        }
        Ok(Some(file))
    }

    fn serve(&self, source: &Source, mut metrics: Metrics<'_>) -> anyhow::Result<()> {
        let listener = TcpListener::bind(&self.listen.0[..])
            .with_context(|| format!("cannot listen on {}", self.listen.0[0]))?;
        crate::warn(format_args!(
            "serving http://{}/metrics",
            listener.local_addr()?
        ));
        let mut sampler = source.sampler();
        let page = || {
            let families = metrics.of(sampler.sample(&Filter::all()));
            metrics.save();
            prometheus::render(families)
        };
        Ok(server::serve(listener, server::TIMEOUTS, page)?)
    }

    /// It outlasts a full disk, which is reported once, and so is its end.
    fn repeat(&self, samples: Samples, mut metrics: Metrics<'_>) -> anyhow::Result<()> {
        let mut was_full = false;
        for sample in samples {
            let outcome = self.deliver(metrics.of(sample), &metrics, SystemTime::now());
            let kind = outcome
                .as_ref()
                .err()
                .and_then(|error| error.downcast_ref().map(io::Error::kind));
            let is_full = matches!(
                kind,
                Some(io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
            );
            match outcome {
                Err(error) if !is_full => return Err(error),
                Err(error) if !was_full => crate::warn(format_args!(
                    "{error:#}; the file is gone until there is room"
                )),
                Ok(()) if was_full => crate::warn("the file is written again"),
                _ => {}
            }
            if !is_full {
                metrics.save();
            }
            was_full = is_full;
        }
        Ok(())
    }

    fn deliver(
        &self,
        families: Vec<Family>,
        metrics: &Metrics<'_>,
        time: SystemTime,
    ) -> anyhow::Result<()> {
        let Some(prefix) = &self.graphite else {
            let text = prometheus::render(families);
            return match &self.textfile {
                Some(path) => textfile::replace(path, &text).with_context(|| format!("{path:?}")),
                None => Ok(io::stdout().write_all(text.as_bytes())?),
            };
        };
        let prefix = prefix.clone().unwrap_or_else(|| match &metrics.host {
            Some(host) => graphite::word(host),
            None if metrics.input.recordings().is_empty() => {
                graphite::word(&rustix::system::uname().nodename().to_string_lossy())
            }
            None => {
                crate::warn("the recording has no host name, so the prefix is `unknown`");
                "unknown".into()
            }
        });
        // Unlike a pager that is closed, this means that Carbon gets nothing.
        let text = graphite::render(&families, &prefix, time);
        io::stdout()
            .write_all(text.as_bytes())
            .map_err(|error| anyhow!("standard output: {error}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_may_be_a_bare_port_or_a_name() {
        let addresses = |text| parse_address(text).map(|found| found.0);
        let every = addresses(":9988").unwrap();
        assert!(
            every
                .iter()
                .all(|it| it.ip().is_unspecified() && it.port() == 9988)
        );
        assert!(every.iter().any(SocketAddr::is_ipv4));
        assert!(addresses("localhost:9988").unwrap()[0].ip().is_loopback());
        assert!(addresses("9988").unwrap_err().contains("such as :9988"));
    }
}
