// SPDX-License-Identifier: MIT OR Apache-2.0

//! `lnetstat record`: writes timed samples to a file or a ring.

use std::fs::{File, Permissions};
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use clap::ValueHint;
use lnet_sysfs::recording::{Ring, Writer};
use lnet_sysfs::{Filter, Sample};

use crate::model::{duration, size};
use crate::sources::input::Input;
use crate::sources::outage::{Outage, or_unanswered};
use crate::sources::pace::Pace;

/// A recording can have the kernel's messages.
pub const OWNER_ONLY: u32 = 0o600;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("target").args(["file", "ring"]).required(true))]
pub struct Args {
    /// Where to write, or - for standard output
    file: Option<PathBuf>,
    /// Keep the latest samples in this directory, within --max-size and --max-age
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    ring: Option<PathBuf>,
    /// The most that the ring's files take
    #[arg(long, value_name = "SIZE", default_value = "1GB", conflicts_with = "file", value_parser = size::parse)]
    max_size: u64,
    /// How long the ring keeps samples, if they fit. The time for which the node is down does not count
    #[arg(long, value_name = "TIME", default_value = "7d", conflicts_with = "file", value_parser = duration::parse_interval)]
    max_age: Duration,
    #[command(flatten)]
    pace: Pace,
    /// Stop after this long [default: when interrupted]
    #[arg(short, long, value_name = "TIME", value_parser = duration::parse)]
    duration: Option<Duration>,
    /// Stop after this many samples
    #[arg(short, long, value_parser = clap::value_parser!(u64).range(1..))]
    count: Option<u64>,
    /// Replace FILE if it exists
    #[arg(long, conflicts_with = "ring")]
    force: bool,
}

impl Args {
    pub fn run(&self, input: &Input) -> anyhow::Result<()> {
        let filter = Filter {
            events_after: Some(0),
            ..Filter::all()
        };
        let mut samples = self.pace.samples(&input.node()?, filter)?;
        let Some(path) = &self.file else {
            let directory = self.ring.as_deref().context("name a file or a ring")?;
            return self
                .keep_ring(input, directory, samples)
                .with_context(|| format!("{directory:?}"));
        };
        // Read the node first, so that an error leaves an existing file unchanged.
        let first = or_unanswered(samples.next().context("there is no sample")?)?;
        first.warnings.iter().for_each(crate::warn);

        let out = self.create(path)?;
        let samples = [Ok(first)].into_iter().chain(samples);
        Writer::new(out)
            .and_then(|mut writer| self.for_each(input, samples, |sample| writer.write(sample)))
            .with_context(|| format!("{path:?}"))
    }

    fn create(&self, path: &Path) -> anyhow::Result<Box<dyn Write>> {
        if path == Path::new("-") {
            return standard_output();
        }
        let mut options = File::options();
        options.write(true).create(true).create_new(!self.force);
        let file = options.mode(OWNER_ONLY).open(path).and_then(|file| {
            // It may be one that was there, or a pipe.
            if file.metadata()?.is_file() {
                if file.metadata()?.permissions().mode() & 0o077 != 0 {
                    file.set_permissions(Permissions::from_mode(OWNER_ONLY))?;
                }
                file.set_len(0)?;
            }
            Ok(file)
        });
        match file {
            Ok(file) => Ok(Box::new(file)),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                bail!("{path:?} exists; --force replaces it")
            }
            Err(error) => Err(error).with_context(|| format!("{path:?}")),
        }
    }

    /// It outlasts a full disk and a node that cannot be read yet. Each is reported once, and so is its end.
    fn keep_ring(
        &self,
        input: &Input,
        directory: &Path,
        samples: impl Iterator<Item = lnet_sysfs::Result<Sample>>,
    ) -> io::Result<()> {
        let mut ring = Ring::open(directory, self.max_size, self.max_age)?;
        let (mut lost, mut told) = (0_u64, Duration::MAX);
        self.for_each(input, samples, |sample| {
            let outcome = ring.write(sample);
            if let Some(reach) = ring.reach().filter(|reach| *reach < told / 2) {
                told = reach;
                crate::warn(format_args!(
                    "for want of room the ring keeps only the last {:#}; a larger --max-size or disk, or a longer --interval, keeps more",
                    jiff::SignedDuration::from_secs(reach.as_secs() as i64)
                ));
            }
            match outcome {
                Err(error)
                    if matches!(
                        error.kind(),
                        io::ErrorKind::InvalidInput | io::ErrorKind::PermissionDenied
                    ) =>
                {
                    return Err(error);
                }
                Err(error) if lost == 0 => crate::warn(format_args!(
                    "{directory:?}: {error}; samples are lost until that ends"
                )),
                Err(_) => {}
                Ok(()) => {
                    if let count @ 1.. = std::mem::take(&mut lost) {
                        crate::warn(format_args!("recording again, after {count} lost samples"));
                    }
                    return Ok(());
                }
            }
            lost += 1;
            Ok(())
        })?;
        if lost > 0 {
            return Err(io::Error::other(format!(
                "the last {lost} samples are lost"
            )));
        }
        Ok(())
    }

    fn for_each(
        &self,
        input: &Input,
        samples: impl Iterator<Item = lnet_sysfs::Result<Sample>>,
        mut write: impl FnMut(&Sample) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut surroundings = input.surroundings(true)?;
        let mut outage = Outage::default();
        let (start, mut count) = (Instant::now(), 0);
        for sample in samples {
            if let Some(sample) = outage.watch(sample) {
                write(&surroundings.add_to(sample))?;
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

pub fn standard_output() -> anyhow::Result<Box<dyn Write>> {
    ensure!(
        !io::stdout().is_terminal(),
        "a recording is binary: name a file, or redirect the output"
    );
    Ok(Box::new(io::stdout()))
}
