// SPDX-License-Identifier: MIT OR Apache-2.0

//! `lnetstat doctor`: names each cause, with its symptoms and a remedy.

mod json;
mod text;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};
use lnet_sysfs::{Filter, Interval};

use crate::diagnosis::Diagnosis;
use crate::diagnosis::causes::Kind;
use crate::diagnosis::rules::RULES;
use crate::diagnosis::window::Window;
use crate::model::{duration, selection};
use crate::sources::input::Input;
use crate::sources::names::NamesOption;
use crate::sources::outage::or_unanswered;

/// The exit status of a Nagios plugin that could not check.
pub const UNKNOWN: u8 = 3;

const EXIT_STATUS: &str = "Exit status: 0 OK, 1 warning, 2 critical, 3 unknown.";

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
    /// The time between samples [default: 1s; with --duration and without the module, longer if
    /// sampling would take 2% of the processors]
    #[arg(short, long, value_name = "TIME", value_parser = duration::parse_interval)]
    interval: Option<Duration>,
    /// In how many samples in a row a symptom must show
    #[arg(short, long, value_name = "COUNT", default_value_t = 5, value_parser = clap::value_parser!(u32).range(2..=20))]
    samples: u32,
    /// Watch for this long [default: one run of samples, or all of a recording]
    #[arg(short, long, value_name = "TIME", value_parser = duration::parse)]
    duration: Option<Duration>,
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

impl Args {
    pub fn run(&self, input: &Input) -> ExitCode {
        let diagnosis = self.examine(input);
        let status = match diagnosis.as_ref().map(Diagnosis::status) {
            Ok("ok") => 0,
            Ok("warning") => 1,
            Ok("critical") => 2,
            Ok(_) => UNKNOWN,
            Err(error) => {
                crate::warn(format_args!("{error:#}"));
                UNKNOWN
            }
        };
        match self.print(&diagnosis) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                crate::warn(format_args!("standard output: {error}"));
                UNKNOWN.into()
            }
            _ => status.into(),
        }
    }

    fn examine(&self, input: &Input) -> anyhow::Result<Diagnosis> {
        let nids = selection::set_of(&self.nid)?;
        let source = input.source()?;
        let (mut interval, mut duration) = (
            self.interval.unwrap_or(Duration::from_secs(1)),
            self.duration.unwrap_or_default(),
        );
        if let Some(recording) = source.recording() {
            // A recording too short for the usual spacing is used as it is.
            interval = interval.min(recording.length() / (self.samples - 1));
            duration = self.duration.unwrap_or(Duration::MAX);
        }
        let mut samples = source.samples(
            Filter {
                events_after: Some(0),
                ..Filter::all()
            },
            interval,
        )?;
        if self.interval.is_none() && self.duration.is_some() {
            samples = samples.sparing();
        }
        let mut samples =
            samples.map(|sample| or_unanswered(sample).map(|sample| input.with_system(sample)));
        let first = samples.next().context("there is no sample")??;
        let mut diagnosis = Diagnosis::new(&source, &first, nids);
        let mut window = Window::new(first, self.samples as usize);
        loop {
            // It has waited for the time limit already, and so would each further sample.
            let is_unanswered = window.last().waited_in_vain().is_some();
            if window.is_full() || is_unanswered {
                if diagnosis.elapsed.saturating_add(interval / 2) > duration {
                    // The findings can use the memory that it keeps for the next sample.
                    drop(samples);
                    diagnosis.examine(&window);
                    break;
                }
                diagnosis.examine(&window);
            }
            // A recording may end before the window is full, which is then examined as it is.
            if window.is_full() || source.recording().is_none() {
                window.thin();
            }
            let Some(sample) = samples.next().transpose()? else {
                if !window.is_full() && !is_unanswered {
                    ensure!(
                        diagnosis.sample_count > 1,
                        "a diagnosis needs two samples, and the recording gives one"
                    );
                    diagnosis.examine(&window);
                }
                break;
            };
            diagnosis.count(&sample, Interval::new(window.last(), &sample).elapsed());
            window.push(sample);
        }
        ensure!(
            !diagnosis.has_missed_selection(),
            "no peer and no NI has any of those NIDs"
        );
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
            _ if self.json => json::write(&mut out, diagnosis)?,
            Ok(diagnosis) if self.brief => text::write_brief(&mut out, diagnosis)?,
            Ok(diagnosis) => text::write(&mut out, diagnosis, self.all)?,
            // A monitor reads standard output alone, and a person has seen the error.
            Err(error) if !io::stdout().is_terminal() => writeln!(out, "LNET UNKNOWN: {error:#}")?,
            Err(_) => {}
        }
        out.flush()
    }
}
