// SPDX-License-Identifier: MIT OR Apache-2.0

//! `lnetstat doctor`: names each problem, with its evidence and a remedy.

mod json;
mod text;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};
use lnet_sysfs::{Filter, Interval};

use crate::diagnosis::Diagnosis;
use crate::diagnosis::finding::Severity;
use crate::diagnosis::window::Window;
use crate::model::duration;
use crate::sources::input::Input;

/// The exit status of a Nagios plugin that could not check.
pub const UNKNOWN: u8 = 3;

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 OK, 1 warning, 2 critical, 3 unknown.")]
pub struct Args {
    /// The time between samples
    #[arg(short, long, value_name = "TIME", default_value = "1s", value_parser = duration::parse_interval)]
    interval: Duration,
    /// In how many samples in a row a symptom must show
    #[arg(short, long, value_name = "COUNT", default_value_t = 5, value_parser = clap::value_parser!(u32).range(2..=20))]
    samples: u32,
    /// Watch for this long [default: one run of samples, or all of a recording]
    #[arg(short, long, value_name = "TIME", value_parser = duration::parse)]
    duration: Option<Duration>,
    /// List every finding, not just each rule's worst
    #[arg(long)]
    all: bool,
    /// Print JSON, with every finding
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(&self, input: &Input) -> ExitCode {
        let diagnosis = self.examine(input);
        let status = match diagnosis.as_ref().map(Diagnosis::worst) {
            Ok(None | Some(Severity::Notice)) => 0,
            Ok(Some(Severity::Warning)) => 1,
            Ok(Some(Severity::Critical)) => 2,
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
        let source = input.source()?;
        let (mut interval, mut duration) = (self.interval, self.duration.unwrap_or_default());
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
        let first = samples.next().context("there is no sample")??;
        let mut diagnosis = Diagnosis::new(&source, &first);
        let mut window = Window::new(first, self.samples as usize);
        for sample in samples {
            let sample = sample?;
            diagnosis.count(&sample, Interval::new(window.last(), &sample).elapsed());
            window.push(sample);
            if window.is_full() {
                diagnosis.examine(&window);
                if diagnosis.elapsed.saturating_add(interval / 2) > duration {
                    break;
                }
            }
        }
        if !window.is_full() {
            ensure!(
                diagnosis.sample_count > 1,
                "a diagnosis needs two samples, and the recording gives one"
            );
            diagnosis.examine(&window);
        }
        Ok(diagnosis)
    }

    fn print(&self, diagnosis: &anyhow::Result<Diagnosis>) -> io::Result<()> {
        let mut out = io::BufWriter::new(io::stdout().lock());
        match diagnosis {
            _ if self.json => json::write(&mut out, diagnosis)?,
            Ok(diagnosis) => text::write(&mut out, diagnosis, self.all)?,
            // A monitor reads standard output alone, and a person has seen the error.
            Err(error) if !io::stdout().is_terminal() => writeln!(out, "LNET UNKNOWN: {error:#}")?,
            Err(_) => {}
        }
        out.flush()
    }
}
