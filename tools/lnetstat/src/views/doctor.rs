// SPDX-License-Identifier: MIT OR Apache-2.0

//! `lnetstat doctor`: names each cause, with its symptoms and a remedy.

mod json;
pub mod text;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{anyhow, ensure};

use crate::cli::memory;
use crate::diagnosis::Diagnosis;
use crate::diagnosis::causes::Kind;
use crate::diagnosis::examination::{Examination, USUAL_SAMPLES};
use crate::diagnosis::rules::RULES;
use crate::model::{duration, selection};
use crate::sources::fleet::files;
use crate::sources::input::Input;
use crate::sources::names::NamesOption;
use crate::views::fleet;
use crate::views::printable::printable;

/// The exit status of a Nagios plugin that could not check.
pub const UNKNOWN: u8 = 3;

pub const EXIT_STATUS: &str = "Exit status: 0 OK, 1 warning, 2 critical, 3 unknown.";

/// The end of `--help` and of the man page.
fn manual() -> String {
    let list = |entries: &mut dyn Iterator<Item = (&str, &str)>| {
        let lines = entries.map(|(name, about)| format!("  {name:22} {about}\n"));
        lines.collect::<Vec<_>>().concat()
    };
    format!(
        "{EXIT_STATUS}\n\nRules, each of which finds a symptom:\n{}\nCauses, each of which explains symptoms:\n{}",
        list(&mut RULES.iter().map(|rule| (rule.name, rule.about))),
        list(&mut Kind::ALL.iter().copied())
    )
}

#[derive(clap::Args)]
#[command(after_help = EXIT_STATUS, after_long_help = manual())]
pub struct Args {
    #[command(flatten)]
    sampling: Sampling,
    /// Only findings about these peers, gateways or local NIs: a list, with ranges such as 10.0.0.[1-8]@o2ib
    #[arg(short, long, value_name = "NIDS")]
    nid: Vec<String>,
    #[command(flatten)]
    names: NamesOption,
    /// List every cause and symptom, not just what fits one screen
    #[arg(long)]
    all: bool,
    /// Print one line without times, which is the same on nodes with the same trouble
    #[arg(long, conflicts_with_all = ["all", "json"])]
    brief: bool,
    /// Print JSON, with every finding
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::Args)]
pub struct Sampling {
    /// The time between samples [default: 1s; with --duration and without the module, longer if
    /// sampling would take 2% of the time]
    #[arg(short, long, value_name = "TIME", value_parser = duration::parse_interval)]
    interval: Option<Duration>,
    /// In how many samples in a row a symptom must show
    #[arg(short, long, value_name = "COUNT", default_value_t = USUAL_SAMPLES, value_parser = clap::value_parser!(u32).range(2..=20))]
    samples: u32,
    /// Watch for this long [default: one run of samples, or all of a recording]
    #[arg(short, long, value_name = "TIME", value_parser = duration::parse)]
    duration: Option<Duration>,
}

impl Sampling {
    pub fn examination(self) -> Examination {
        Examination {
            interval: self.interval,
            samples: self.samples,
            duration: self.duration,
            nids: None,
        }
    }
}

/// As a Nagios plugin's.
pub fn exit_status(status: &str) -> u8 {
    match status {
        "ok" => 0,
        "warning" => 1,
        "critical" => 2,
        _ => UNKNOWN,
    }
}

impl Args {
    pub fn run(&self, input: &Input) -> ExitCode {
        memory::set_exit_status(UNKNOWN);
        if input.recordings().len() > 1 {
            let format = fleet::Format {
                all: self.all,
                brief: self.brief,
                json: self.json,
            };
            return format.answer(match self.nid.is_empty() {
                true => files::gather(input.recordings(), input, &self.sampling.examination()),
                false => Err(anyhow!("--nid needs a single recording")),
            });
        }
        let diagnosis = self.examine(input);
        let status = diagnosis
            .as_ref()
            .map_or(UNKNOWN, |diagnosis| exit_status(diagnosis.status()));
        status_after(self.print(&diagnosis), status)
    }

    fn examine(&self, input: &Input) -> anyhow::Result<Diagnosis> {
        let nids = selection::set_of(&self.nid)?;
        let examination = Examination {
            nids,
            ..self.sampling.examination()
        };
        let (mut diagnosis, _) =
            examination.run(&input.source()?, |sample| input.with_system(sample))?;
        ensure!(!diagnosis.has_missed_selection(), selection::NOT_FOUND);
        let explained = diagnosis.explained();
        let objects = explained.iter().map(|explained| &explained.cause.object);
        let symptoms = explained.iter().flat_map(|explained| &explained.symptoms);
        let subjects = objects.chain(symptoms.map(|problem| &problem.finding.subject));
        let names = self.names.of(subjects.filter_map(|subject| subject.peer()));
        diagnosis.names = names;
        Ok(diagnosis)
    }

    fn print(&self, diagnosis: &anyhow::Result<Diagnosis>) -> io::Result<()> {
        let mut out = io::BufWriter::new(io::stdout().lock());
        match diagnosis {
            Ok(diagnosis) if self.json => json::write(&mut out, diagnosis)?,
            Ok(diagnosis) if self.brief => text::write_brief(&mut out, diagnosis)?,
            Ok(diagnosis) => text::write(&mut out, diagnosis, self.all)?,
            Err(error) => write_error(&mut out, error, self.json)?,
        }
        out.flush()
    }
}

/// A monitor reads standard output alone, and a person sees standard error.
pub fn write_error(out: &mut impl Write, error: &anyhow::Error, as_json: bool) -> io::Result<()> {
    crate::warn(format_args!("{error:#}"));
    match as_json {
        true => json::write_error(out, error),
        false if io::stdout().is_terminal() => Ok(()),
        false => writeln!(out, "LNET UNKNOWN: {}", printable(&format!("{error:#}"))),
    }
}

pub fn status_after(printing: io::Result<()>, status: u8) -> ExitCode {
    match printing {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            crate::warn(format_args!("standard output: {error}"));
            UNKNOWN.into()
        }
        _ => status.into(),
    }
}
