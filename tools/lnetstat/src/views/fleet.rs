// SPDX-License-Identifier: MIT OR Apache-2.0

//! `lnetstat fleet`: one diagnosis of many nodes.

mod html;
mod json;
mod text;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::SystemTime;

use anyhow::{Context, bail, ensure};
use clap::{Args, Subcommand, ValueHint};

use crate::model::clock;
use crate::sources::examination::Sampling;
use crate::sources::fleet::{USUAL_TIMEOUT, clush, files, prometheus};
use crate::sources::input::{Input, RING};
use crate::sources::memory;
use crate::sources::span::Instants;
use crate::sources::{spool, system};
use crate::views::status::{EXIT_STATUS, UNKNOWN, exit_status, status_after, write_error};
use lnet_diagnosis::fleet::FleetDiagnosis;
use lnet_diagnosis::nodes::{Gathering, Nodes};
use lnet_diagnosis::view::{View, milliseconds};

#[derive(Subcommand)]
pub enum Command {
    /// Name the node, NID, gateway or net that explains the most
    #[command(after_help = EXIT_STATUS)]
    Doctor {
        #[command(flatten)]
        sources: Sources,
        #[command(flatten)]
        format: Format,
    },
    /// Write the same as one HTML page, with a timeline and a map of who cannot reach whom
    Report {
        #[command(flatten)]
        sources: Sources,
        /// Where to write [default: standard output]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        /// Replace FILE if it exists
        #[arg(long, requires = "output")]
        force: bool,
    },
    /// Print what this node adds to such a diagnosis, as a line of JSON
    View(Sampling),
}

#[derive(Args)]
pub struct Sources {
    /// Recordings, rings or saved views; or the URL of a Prometheus server
    #[arg(value_name = "PATH|URL", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// Ask these nodes, through clush: oss[1-8],@routers
    #[arg(short = 'w', long, value_name = "NODESET")]
    nodes: Vec<String>,
    /// But not these
    #[arg(short = 'x', long, value_name = "NODESET", requires = "nodes")]
    exclude: Vec<String>,
    /// How many nodes to ask at once
    #[arg(long, value_name = "COUNT", default_value_t = 512, requires = "nodes", value_parser = clap::value_parser!(u32).range(1..))]
    fanout: u32,
    /// The command on the nodes
    #[arg(
        long,
        value_name = "PATH",
        default_value = "lnetstat",
        requires = "nodes"
    )]
    lnetstat: String,
    /// Run it through `sudo -n`, which a node's ring needs, and so does a node without the module
    #[arg(long, requires = "nodes")]
    sudo: bool,
    /// The ring that each node reads for --at
    #[arg(long, value_name = "DIR", default_value = RING, requires = "nodes")]
    ring: String,
    /// Ask this Prometheus server, through curl
    #[arg(long, value_name = "URL")]
    prometheus: Option<String>,
    /// Only the series with this label, such as cluster=north
    #[arg(long, value_name = "NAME=VALUE", value_parser = prometheus::parse_label)]
    label: Vec<String>,
    #[command(flatten)]
    sampling: Sampling,
}

#[derive(Args)]
pub struct Format {
    /// List every finding and every node
    #[arg(long)]
    pub all: bool,
    /// Print one line
    #[arg(long, conflicts_with_all = ["all", "json"])]
    pub brief: bool,
    /// Print JSON, with every finding
    #[arg(long)]
    pub json: bool,
}

impl Command {
    pub fn run(self, input: &Input) -> anyhow::Result<ExitCode> {
        match self {
            Self::Doctor { sources, format } => {
                memory::set_exit_status(UNKNOWN);
                return Ok(format.answer(sources.gather(input)));
            }
            Self::Report {
                sources,
                output,
                force,
            } => {
                ensure!(
                    output.is_some() || !io::stdout().is_terminal(),
                    "the report is HTML: give --output, or redirect it"
                );
                let output = output.filter(|path| path.as_os_str() != "-");
                if let Some(path) = output.as_ref().filter(|path| !force && path.exists()) {
                    bail!("{path:?} exists; --force replaces it");
                }
                let page = html::page(&FleetDiagnosis::of(&nodes_of(sources.gather(input)?)));
                let page = page.replace(|sign: char| sign.is_control() && sign != '\n', "\u{fffd}");
                match output {
                    Some(path) => {
                        std::fs::write(&path, page).with_context(|| format!("{path:?}"))?
                    }
                    None => io::stdout().write_all(page.as_bytes())?,
                }
            }
            Self::View(sampling) => {
                let view = view_of(input, sampling)?;
                let mut out = io::BufWriter::new(io::stdout().lock());
                super::json::write(
                    &mut out,
                    &View {
                        printed: milliseconds(SystemTime::now()),
                        boot_id: input.is_this_machine().then(system::boot_id).flatten(),
                        ..view
                    },
                )?;
                writeln!(out).and_then(|()| out.flush())?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn nodes_of(gathering: Gathering) -> Nodes {
    Nodes::new(gathering, SystemTime::now(), clock::ZONE.clone())
}

fn view_of(input: &Input, sampling: Sampling) -> anyhow::Result<View> {
    if let [path] = input.recordings() {
        input.limit_memory()?;
        let recording = spool::recording(path)?;
        return files::within(
            recording.clone(),
            input.span.within(recording.times())?,
            sampling.examination(),
        );
    }
    let mut surroundings = input.surroundings(true)?;
    sampling
        .examination()
        .view(&input.source()?, |sample| surroundings.add_to(sample))
}

impl Sources {
    fn gather(&self, input: &Input) -> anyhow::Result<Gathering> {
        let is_url = |text: &str| {
            ["http://", "https://"]
                .iter()
                .any(|scheme| text.trim().to_lowercase().starts_with(scheme))
        };
        let (urls, mut paths): (Vec<_>, Vec<_>) = self
            .paths
            .iter()
            .cloned()
            .partition(|path| path.to_str().is_some_and(is_url));
        let urls: Vec<_> = urls
            .iter()
            .filter_map(|url| url.to_str())
            .chain(self.prometheus.as_deref())
            .collect();
        paths.extend_from_slice(input.recordings());
        ensure!(
            self.label.is_empty() || !urls.is_empty(),
            "--label needs a Prometheus server"
        );
        input.require_no_node()?;
        let limit = input.timeout.unwrap_or(USUAL_TIMEOUT);
        match (&paths[..], &self.nodes[..], &urls[..]) {
            ([_, ..], [], []) => files::gather(&paths, input, &self.sampling.examination()),
            ([], [_, ..], []) => self.ask_nodes(input.span.before(SystemTime::now())?, limit),
            ([], [], [url]) => prometheus::gather(
                url,
                &self.label,
                input.span.before(SystemTime::now())?,
                limit,
            ),
            _ => bail!(
                "give one of these: recordings, -w NODESET, or the URL of a Prometheus server"
            ),
        }
    }

    fn ask_nodes(&self, span: Instants, limit: std::time::Duration) -> anyhow::Result<Gathering> {
        ensure!(
            span.at.is_some() || span.until.is_none() && self.ring == RING,
            "reading the nodes' rings needs --at"
        );
        let examination = self.sampling.examination();
        let seconds = |time: std::time::Duration| format!("{}ms", time.as_millis());
        let instant = |time| {
            format!(
                "@{}.{:03}",
                milliseconds(time) / 1000,
                milliseconds(time) % 1000
            )
        };
        let options = [
            ("samples", Some(examination.samples.to_string())),
            ("interval", examination.interval.map(seconds)),
            ("duration", examination.duration.map(seconds)),
            ("from", span.at.map(|_| self.ring.clone())),
            ("at", span.at.map(instant)),
            ("until", span.until.map(instant)),
        ];
        let options = options
            .into_iter()
            .filter_map(|(name, value)| Some(format!("--{name}={}", value?)));
        let sudo = ["sudo", "-n"].into_iter().filter(|_| self.sudo);
        let command = sudo
            .chain([&self.lnetstat, "fleet", "view"])
            .map(String::from)
            .chain(options)
            .collect();
        let limit = if span.at.is_some() {
            limit
        } else {
            limit + examination.length()
        };
        clush::Request {
            nodes: &self.nodes,
            excluded: &self.exclude,
            fanout: self.fanout,
            limit,
            command,
        }
        .gather()
    }
}

impl Format {
    /// Prints the diagnosis or the error, and gives the exit status.
    pub fn answer(&self, gathering: anyhow::Result<Gathering>) -> ExitCode {
        let nodes = gathering.map(nodes_of);
        let diagnosis = nodes.as_ref().map(FleetDiagnosis::of);
        let status = diagnosis
            .as_ref()
            .map_or(UNKNOWN, |diagnosis| exit_status(diagnosis.status()));
        let mut out = io::BufWriter::new(io::stdout().lock());
        let printed = match &diagnosis {
            Ok(diagnosis) if self.json => json::write(&mut out, diagnosis),
            Ok(diagnosis) if self.brief => text::write_brief(&mut out, diagnosis),
            Ok(diagnosis) => text::write(&mut out, diagnosis, self.all),
            Err(error) => write_error(&mut out, error, self.json),
        };
        status_after(printed.and_then(|()| out.flush()), status)
    }
}
