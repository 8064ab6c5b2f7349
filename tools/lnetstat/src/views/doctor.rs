// SPDX-License-Identifier: MIT OR Apache-2.0

//! `lnetstat doctor`: names each cause, with its symptoms and a remedy.

mod json;
pub mod text;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{anyhow, ensure};

use crate::model::selection;
use crate::sources::examination::{Examination, Sampling};
use crate::sources::fleet::files;
use crate::sources::input::Input;
use crate::sources::memory;
use crate::sources::names::{Names, NamesOption};
use crate::views::fleet;
use crate::views::status::{EXIT_STATUS, UNKNOWN, exit_status, status_after, write_error};
use lnet_diagnosis::causes::Kind;
use lnet_diagnosis::node::Diagnosis;
use lnet_diagnosis::node::rules::Rule;

/// The end of `--help` and of the man page.
fn manual() -> String {
    let list = |entries: &mut dyn Iterator<Item = (&str, &str)>| {
        let lines = entries.map(|(name, about)| format!("  {name:22} {about}\n"));
        lines.collect::<Vec<_>>().concat()
    };
    format!(
        "{EXIT_STATUS}\n\nRules, each of which finds a symptom:\n{}\nCauses, each of which explains symptoms:\n{}",
        list(&mut Rule::ALL.iter().map(|rule| (rule.name(), rule.about()))),
        list(&mut Kind::ALL.iter().map(|kind| (kind.name(), kind.about())))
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
            .map_or(UNKNOWN, |(diagnosis, _)| exit_status(diagnosis.status()));
        status_after(self.print(&diagnosis), status)
    }

    fn examine(&self, input: &Input) -> anyhow::Result<(Diagnosis, Names)> {
        let nids = selection::set_of(&self.nid)?;
        let examination = Examination {
            nids,
            ..self.sampling.examination()
        };
        let mut surroundings = input.surroundings(false)?;
        let (diagnosis, _) =
            examination.diagnose(&input.source()?, |sample| surroundings.add_to(sample))?;
        ensure!(!diagnosis.has_missed_selection(), selection::NOT_FOUND);
        let explained = diagnosis.explained();
        let objects = explained.iter().map(|explained| &explained.cause.object);
        let symptoms = explained.iter().flat_map(|explained| &explained.symptoms);
        let subjects = objects.chain(symptoms.map(|problem| &problem.finding.subject));
        let names = self.names.of(subjects.filter_map(|subject| subject.peer()));
        Ok((diagnosis, names))
    }

    fn print(&self, diagnosis: &anyhow::Result<(Diagnosis, Names)>) -> io::Result<()> {
        let mut out = io::BufWriter::new(io::stdout().lock());
        match diagnosis {
            Ok((diagnosis, names)) if self.json => json::write(&mut out, diagnosis, names)?,
            Ok((diagnosis, names)) if self.brief => text::write_brief(&mut out, diagnosis, names)?,
            Ok((diagnosis, names)) => text::write(&mut out, diagnosis, names, self.all)?,
            Err(error) => write_error(&mut out, error, self.json)?,
        }
        out.flush()
    }
}
