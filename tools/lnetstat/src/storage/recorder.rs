// SPDX-License-Identifier: MIT OR Apache-2.0

//! `lnetstat record`: writes timed samples to a file.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use lnet_sysfs::recording::Writer;
use lnet_sysfs::{Filter, Sample};

use crate::model::duration;
use crate::sources::input::Input;
use crate::sources::outage::{Outage, or_unanswered};
use crate::sources::pace::Pace;

#[derive(clap::Args)]
pub struct Args {
    /// Where to write, or - for standard output
    file: PathBuf,
    #[command(flatten)]
    pace: Pace,
    /// Stop after this long [default: when interrupted]
    #[arg(short, long, value_name = "TIME", value_parser = duration::parse)]
    duration: Option<Duration>,
    /// Stop after this many samples
    #[arg(short, long, value_parser = clap::value_parser!(u64).range(1..))]
    count: Option<u64>,
    /// Replace FILE if it exists
    #[arg(long)]
    force: bool,
}

impl Args {
    pub fn run(&self, input: &Input) -> anyhow::Result<()> {
        let filter = Filter {
            events_after: Some(0),
            ..Filter::all()
        };
        let mut samples = self.pace.samples(&input.node()?, filter)?;
        // Read the node first, so that an error leaves an existing file unchanged.
        let first = or_unanswered(samples.next().context("there is no sample")?)?;
        first.warnings.iter().for_each(crate::warn);

        let out = self.create()?;
        self.write(input, out, [Ok(first)].into_iter().chain(samples))
            .with_context(|| format!("{:?}", self.file))
    }

    fn create(&self) -> anyhow::Result<Box<dyn Write>> {
        if self.file == Path::new("-") {
            ensure!(
                !io::stdout().is_terminal(),
                "a recording is binary: name a file, or redirect the output"
            );
            return Ok(Box::new(io::stdout()));
        }
        match if self.force {
            File::create(&self.file)
        } else {
            File::create_new(&self.file)
        } {
            Ok(file) => Ok(Box::new(file)),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                bail!("{:?} exists; --force replaces it", self.file)
            }
            Err(error) => Err(error).with_context(|| format!("{:?}", self.file)),
        }
    }

    fn write(
        &self,
        input: &Input,
        out: impl Write,
        samples: impl Iterator<Item = lnet_sysfs::Result<Sample>>,
    ) -> io::Result<()> {
        let mut writer = Writer::new(out)?;
        let mut outage = Outage::default();
        let (start, mut count) = (Instant::now(), 0);
        for sample in samples {
            if let Some(sample) = outage.watch(sample) {
                writer.write(&input.with_system(sample))?;
                count += 1;
            }
            let is_over = |duration| start.elapsed() + self.pace.interval() / 2 > duration;
            if self.count == Some(count) || self.duration.is_some_and(is_over) {
                break;
            }
        }
        Ok(())
    }
}
