// SPDX-License-Identifier: MIT OR Apache-2.0

//! The options that say what to read, before the subcommand or after it.

use std::cell::{Cell, OnceCell};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{bail, ensure};
use clap::{Args, ValueEnum, ValueHint};
use lnet_sysfs::recording::{Gap, Recording};
use lnet_sysfs::{Error, Filter, Origin, Sample, Source};

use crate::model::{duration, size};
use crate::sources::memory;
use crate::sources::span::{Span, gap_in_words, left_out_in_words};
use crate::sources::spool;
use crate::sources::surroundings::Surroundings;

/// That of `lnetstat-record.service`.
pub const RING: &str = "/var/lib/lnetstat/ring";
const NAMED_GAPS: usize = 5;

#[derive(Args)]
#[command(next_help_heading = "What to read")]
pub struct Input {
    /// Read a copy of the tree; DIR stands for /sys/module, /sys or /
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    root: Option<PathBuf>,
    /// Read this machine in one way only, rather than in the first that works
    #[arg(long, global = true, value_name = "WAY", conflicts_with = "root")]
    source: Option<SourceKind>,
    /// Read a recording: a file, a ring's directory, or - for standard input
    #[arg(long, global = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    from: Vec<PathBuf>,
    #[command(flatten)]
    pub span: Span,
    /// Refuse a recording that takes more memory than this to read
    #[arg(long, global = true, value_name = "SIZE", default_value = "1GB", value_parser = size::parse)]
    max_memory: u64,
    /// How long to wait for an ioctl of LNet's or for the stock lnetctl [default: 5s], or in
    /// `fleet` for a node or for Prometheus [default: 15s]
    #[arg(long, global = true, value_name = "TIME", value_parser = duration::parse_interval)]
    pub timeout: Option<Duration>,
    /// All of it, and the span.
    #[arg(skip)]
    opened: OnceCell<[Recording; 2]>,
    #[arg(skip)]
    has_warned: Cell<bool>,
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
    /// clap keeps only those that follow the subcommand, if any do.
    pub fn add_recordings(&mut self, before_the_subcommand: Vec<PathBuf>) {
        let mut all = before_the_subcommand;
        all.append(&mut self.from);
        let mut seen = HashSet::new();
        self.from = all
            .into_iter()
            .filter(|path| seen.insert(path.clone()))
            .collect();
    }

    pub fn recordings(&self) -> &[PathBuf] {
        &self.from
    }

    /// Comes before reading recordings. Returns the limit.
    pub fn limit_memory(&self) -> anyhow::Result<u64> {
        self.require_no_node()?;
        memory::limit(self.max_memory)?;
        Ok(self.max_memory)
    }

    pub fn require_no_node(&self) -> anyhow::Result<()> {
        // clap does not compare a global option before the subcommand with one after it.
        ensure!(
            self.root.is_none() && self.source.is_none(),
            "--from cannot be used with --root or --source, and nor can other nodes be read so"
        );
        Ok(())
    }

    fn open(&self) -> anyhow::Result<&[Recording; 2]> {
        if let Some(opened) = self.opened.get() {
            return Ok(opened);
        }
        let path = match &self.from[..] {
            [] => Path::new(RING),
            [path] => path,
            _ => bail!("this command reads one recording; doctor and fleet take several"),
        };
        self.limit_memory()?;
        let whole = spool::recording(path)?;
        left_out_in_words(&whole).into_iter().for_each(crate::warn);
        let chosen = self.span.of(whole.clone())?;
        if whole.is_cut_short() {
            let count = whole.sample_count();
            crate::warn(format_args!(
                "{path:?} is cut short; reading its {count} whole samples"
            ));
        }
        Ok(self.opened.get_or_init(|| [whole, chosen]))
    }

    /// The span of `--from`, or else of the unit's ring.
    pub fn recording_or_ring(&self) -> anyhow::Result<Recording> {
        Ok(self.open()?[1].clone())
    }

    /// The same, whatever the span.
    pub fn whole_recording(&self) -> anyhow::Result<Recording> {
        Ok(self.open()?[0].clone())
    }

    /// Its one sample is the last of the span, with the events and messages of all of the span.
    pub fn end_of_span(&self) -> anyhow::Result<Source> {
        let [whole, chosen] = self.open()?;
        let [start, end] = chosen.span();
        Ok(Source::recorded(
            whole
                .clone()
                .until(end)
                .with_event_memory(end.saturating_sub(start)),
        ))
    }

    /// The node or the recording to read or act on.
    pub fn source(&self) -> anyhow::Result<Source> {
        match self.from.is_empty() {
            true => self.node(),
            false => Ok(Source::recorded(self.recording_or_ring()?)),
        }
    }

    /// For a command that has read all of the span.
    pub fn warn_of_gaps(&self) {
        self.warn_of(|_| true);
    }

    /// For one that has read one sample: a gap matters if that is not the sample which was asked for.
    pub fn warn_of_gaps_before(&self, sample: &Sample) {
        let Some([_, chosen]) = self.opened.get() else {
            return;
        };
        let offset = chosen.offset_of(sample);
        self.warn_of(|gap| match self.span.has_start() {
            true => gap.offset < offset && offset > chosen.span()[0],
            false => gap.offset >= offset || gap.is_damage,
        });
    }

    fn warn_of(&self, matters: impl Fn(&Gap) -> bool) {
        let Some([_, chosen]) = self.opened.get().filter(|_| !self.has_warned.replace(true)) else {
            return;
        };
        let gaps: Vec<_> = chosen.gaps().into_iter().filter(matters).collect();
        gaps.iter()
            .take(NAMED_GAPS)
            .map(gap_in_words)
            .for_each(crate::warn);
        if gaps.len() > NAMED_GAPS {
            crate::warn(format_args!(
                "`lnetstat describe` lists all {} gaps",
                gaps.len()
            ));
        }
    }

    /// The node, for a command that has no use for a copy either.
    pub fn this_machine(&self) -> anyhow::Result<Source> {
        ensure!(
            self.is_this_machine(),
            "this command describes this machine, so it cannot take --root or --from"
        );
        self.node()
    }

    /// The node, for a command that has no use for a recording.
    pub fn node(&self) -> anyhow::Result<Source> {
        ensure!(
            self.from.is_empty(),
            "this command follows a node, so it cannot take --from"
        );
        ensure!(
            !self.span.is_given(),
            "--at needs --from, and so does --until"
        );
        let source = match (&self.root, self.source) {
            (Some(root), _) => Source::at(root)?,
            (None, Some(SourceKind::Snapshot)) => Source::only(Origin::Snapshot),
            (None, Some(SourceKind::Tree)) => Source::only(Origin::Tree),
            (None, Some(SourceKind::Stock)) => Source::only(Origin::Stock),
            (None, Some(SourceKind::Ioctl)) => Source::ioctls(),
            (None, None) => Source::new(),
        };
        Ok(self
            .timeout
            .into_iter()
            .fold(source, Source::with_time_limit))
    }

    pub fn is_this_machine(&self) -> bool {
        self.root.is_none() && self.from.is_empty()
    }

    pub fn surroundings(&self, with_versions: bool) -> std::io::Result<Surroundings> {
        match self.is_this_machine() {
            true => Surroundings::of_this_machine(with_versions),
            false => Ok(Surroundings::default()),
        }
    }

    /// The one sample that a `show` command prints.
    pub fn sample(&self, filter: &Filter) -> anyhow::Result<Sample> {
        let sample = self.source()?.sample(filter)?;
        self.warn_of_gaps_before(&sample);
        // As a recording may have it.
        sample
            .waited_in_vain()
            .map_or(Ok(sample), |limit| Err(Error::NoAnswer(limit).into()))
    }
}
