// SPDX-License-Identifier: MIT OR Apache-2.0

//! The options that say what to read, before the subcommand or after it.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;
use clap::{Args, ValueEnum, ValueHint};
use lnet_sysfs::recording::Recording;
use lnet_sysfs::{Error, Filter, Origin, Sample, Source};

use crate::model::duration;
use crate::sources::system;

// The aliases are abbreviations that scripts may use, and that other options would make ambiguous.
#[derive(Args)]
#[command(next_help_heading = "What to read")]
pub struct Input {
    /// Read a copy of the tree; DIR stands for /sys/module, /sys or /
    #[arg(long, aliases = ["r", "ro"], global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    root: Option<PathBuf>,
    /// Read this machine in one way only, rather than in the first that works
    #[arg(long, aliases = ["s", "so"], global = true, value_name = "WAY", conflicts_with = "root")]
    source: Option<SourceKind>,
    /// Read a recording made by `lnetstat record`
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    from: Option<PathBuf>,
    /// Start this far into the recording [default: its start, or its end for one sample]
    #[arg(long, global = true, value_name = "TIME", value_parser = duration::parse)]
    at: Option<Duration>,
    /// How long to wait for an ioctl of LNet's or for the stock lnetctl
    #[arg(long, global = true, value_name = "TIME", default_value = "5s", value_parser = duration::parse_interval)]
    timeout: Duration,
}

#[derive(Clone, Copy, ValueEnum)]
enum SourceKind {
    /// /dev/lnet_sysfs
    Snapshot,
    /// The files under /sys/module
    Tree,
    /// LNet's own ioctls
    Ioctl,
    /// The stock lnetctl
    Stock,
}

impl Input {
    /// The node or the recording to read or act on.
    pub fn source(&self) -> anyhow::Result<Source> {
        let Some(path) = &self.from else {
            return self.node();
        };
        // clap does not compare a global option before the subcommand with one after it.
        ensure!(
            self.root.is_none() && self.source.is_none(),
            "--from cannot be used with --root or --source"
        );
        let mut recording = Recording::open(path)?;
        if let Some(offset) = self.at {
            recording = recording.at(offset)?;
        }
        if recording.is_cut_short() {
            let count = recording.sample_count();
            crate::warn(format_args!(
                "{path:?} is cut short; reading its {count} whole samples"
            ));
        }
        Ok(Source::recorded(recording))
    }

    /// The node, for a command that has no use for a copy either.
    pub fn this_machine(&self) -> anyhow::Result<Source> {
        ensure!(
            self.root.is_none() && self.from.is_none(),
            "this command describes this machine, so it cannot take --root or --from"
        );
        self.node()
    }

    /// The node, for a command that has no use for a recording.
    pub fn node(&self) -> anyhow::Result<Source> {
        ensure!(
            self.from.is_none(),
            "this command follows a node, so it cannot take --from"
        );
        ensure!(self.at.is_none(), "--at needs --from");
        let source = match (&self.root, self.source) {
            (Some(root), _) => Source::at(root)?,
            (None, Some(SourceKind::Snapshot)) => Source::only(Origin::Snapshot),
            (None, Some(SourceKind::Tree)) => Source::only(Origin::Tree),
            (None, Some(SourceKind::Stock)) => Source::only(Origin::Stock),
            (None, Some(SourceKind::Ioctl)) => Source::ioctls(),
            (None, None) => Source::new(),
        };
        Ok(source.with_time_limit(self.timeout))
    }

    /// Adds to a sample of this machine what Linux says of it.
    pub fn with_system(&self, mut sample: Sample) -> Sample {
        if self.root.is_none() && self.from.is_none() {
            system::add_to(&mut sample);
        }
        sample
    }

    /// The one sample that a `show` command prints.
    pub fn sample(&self, filter: &Filter) -> anyhow::Result<Sample> {
        let sample = self.source()?.sample(filter)?;
        // As a recording may have it.
        sample
            .waited_in_vain()
            .map_or(Ok(sample), |limit| Err(Error::NoAnswer(limit).into()))
    }
}
