// SPDX-License-Identifier: MIT OR Apache-2.0

//! `lnetstat bundle`: a span of a recording and its diagnosis, in one file.

use std::fs::{self, Permissions};
use std::io::{BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use lnet_sysfs::recording::{Recording, Writer};
use lnet_sysfs::{Filter, Record, Sample, Source};

use crate::sources::examination::Examination;
use crate::sources::input::Input;
use crate::sources::names::Names;
use crate::sources::span::left_out_in_words;
use crate::storage::anonymizer::Anonymizer;
use crate::storage::recorder::{OWNER_ONLY, standard_output};
use crate::views::doctor;
use lnet_diagnosis::limits::EVENT_MEMORY;
use lnet_diagnosis::model::system;

const MAX_DIAGNOSIS_LINES: usize = 2000;

#[derive(clap::Args)]
#[command(after_help = "Without --from it reads the ring of lnetstat-record.service.")]
pub struct Args {
    /// Where to write, or - for standard output
    file: PathBuf,
    /// Replace addresses and names, and drop the free text that could have any
    #[arg(long)]
    anonymize: bool,
    /// Read the replacements from this file and add new ones to it, so that several bundles agree
    #[arg(long, value_name = "FILE", requires = "anonymize")]
    map: Option<PathBuf>,
    /// Replace FILE if it exists
    #[arg(long)]
    force: bool,
}

impl Args {
    pub fn run(&self, input: &Input) -> anyhow::Result<()> {
        let path = &self.file;
        let recording = input.recording_or_ring()?.with_event_memory(EVENT_MEMORY);
        if path == Path::new("-") {
            self.write(standard_output()?, &recording)?;
        } else {
            if let Ok(found) = fs::metadata(path) {
                ensure!(found.is_file(), "{path:?} is not a regular file");
                ensure!(self.force, "{path:?} exists; --force replaces it");
            }
            let mut builder = tempfile::Builder::new();
            builder
                .prefix(".lnetstat")
                .permissions(Permissions::from_mode(OWNER_ONLY));
            let file = builder
                .tempfile_in(path.parent().unwrap_or(path))
                .with_context(|| format!("{path:?}"))?;
            self.write(&file, &recording)?;
            file.persist(path).with_context(|| format!("{path:?}"))?;
        }
        input.warn_of_gaps();
        Ok(())
    }

    fn write(&self, out: impl Write, recording: &Recording) -> anyhow::Result<()> {
        let mut anonymizer = self
            .anonymize
            .then(|| Anonymizer::new(self.map.as_deref()))
            .transpose()?;
        let source = Source::recorded(recording.clone());
        let mut prepare = |sample| match &mut anonymizer {
            Some(anonymizer) => anonymizer.sample(&sample),
            None => sample,
        };
        let mut diagnosis = diagnosis(&source, &mut prepare)?;
        let filter = Filter {
            events_after: Some(0),
            ..Filter::all()
        };
        let mut samples = source.samples(filter, Duration::ZERO)?.peekable();
        ensure!(
            samples.peek().is_some(),
            "the recording has no sample in that span"
        );
        let mut writer = Writer::new(BufWriter::new(out))?;
        while let Some(mut sample) = samples.next().transpose()? {
            // That of an earlier bundle is of another span.
            sample
                .other
                .retain(|record| system::diagnosis_line(record).is_none());
            let mut sample = prepare(sample);
            if samples.peek().is_none() {
                sample.other.append(&mut diagnosis);
            }
            writer
                .write(&sample)
                .with_context(|| format!("{:?}", self.file))?;
        }
        anonymizer.map_or(Ok(()), Anonymizer::save)
    }
}

/// What `doctor --all` prints, a record for each line.
fn diagnosis(
    source: &Source,
    prepare: impl FnMut(Sample) -> Sample,
) -> anyhow::Result<Vec<Record>> {
    let mut text = Vec::new();
    match Examination::default().diagnose(source, prepare) {
        Ok((mut diagnosis, _)) => {
            // That note has a path of this machine.
            let left_out = source.recording().and_then(left_out_in_words);
            left_out.map(|note| diagnosis.warnings.remove(&note));
            doctor::text::write(&mut text, &diagnosis, &Names::default(), true)?
        }
        Err(error) if error.is::<lnet_sysfs::Error>() => return Err(error),
        Err(error) => writeln!(text, "LNET UNKNOWN: {error}")?,
    }
    let text = String::from_utf8_lossy(&text);
    let mut lines: Vec<_> = text.lines().collect();
    if lines.len() > MAX_DIAGNOSIS_LINES {
        lines.splice(
            MAX_DIAGNOSIS_LINES..,
            ["lnetstat doctor --all prints the rest."],
        );
    }
    Ok(lines.into_iter().map(system::diagnosis_record).collect())
}
