// SPDX-License-Identifier: MIT OR Apache-2.0

//! A recording on disk, and a span of it.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use super::frame::Clocks;
use super::index::{self, Stretch};
use super::invalid;
use super::segment::{self, Segment};
use crate::{Error, Result, Sample};

/// A file or a [ring](super::Ring) with at least one whole sample.
///
/// An offset is the time since its first sample. It only rises, even where the clock was set.
#[derive(Clone, Debug)]
pub struct Recording {
    pub(super) timeline: Arc<Timeline>,
    pub(super) at: Option<Duration>,
    pub(super) until: Duration,
    pub(super) event_memory: Duration,
}

/// A time for which a recording has no samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Gap {
    /// The offset of the sample before it.
    pub offset: Duration,
    /// The time of the sample before it, unless it is at the start.
    pub after: Option<SystemTime>,
    /// That of the sample after it, unless it is at the end.
    pub before: Option<SystemTime>,
    /// Samples were recorded, and cannot be read.
    pub is_damage: bool,
}

#[derive(Debug, Default)]
pub(super) struct Timeline {
    pub path: PathBuf,
    pub segments: Vec<Segment>,
    /// Never empty.
    pub parts: Vec<Part>,
    left_out: Vec<PathBuf>,
    is_cut_short: bool,
    was_clock_set: bool,
    /// Each with the offset at which it ends.
    gaps: Mutex<BTreeSet<(Gap, Duration)>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    pub segment: usize,
    pub offset: Duration,
    pub stretch: Stretch,
}

impl Part {
    pub fn offset_of(&self, clocks: Clocks) -> Duration {
        self.offset.saturating_add(clocks.since(self.stretch.first))
    }

    pub fn end(&self) -> Duration {
        self.offset_of(self.stretch.last)
    }

    fn offset_at(&self, time: SystemTime) -> Option<Duration> {
        let since = time.duration_since(self.stretch.first.time()).ok()?;
        (since <= self.stretch.length()).then(|| self.offset.saturating_add(since))
    }
}

impl Timeline {
    fn read(path: &Path, segments: Vec<Segment>, is_ring: bool) -> io::Result<Self> {
        let left_out = is_ring.then(|| segment::renamed_in_ring(path));
        let mut timeline = Self {
            path: path.into(),
            left_out: left_out.transpose()?.unwrap_or_default(),
            ..Self::default()
        };
        let (mut is_damaged, mut refusal) = (false, None);
        for (place, segment) in segments.iter().enumerate() {
            if is_ring && segment.is_unwritten() {
                continue;
            }
            let contents = match segment
                .open()
                .and_then(|mut frames| index::contents(&mut frames))
            {
                Ok(contents) => contents,
                // The recorder has just removed it.
                Err(error) if is_ring && error.kind() == io::ErrorKind::NotFound => continue,
                Err(error) if is_ring && error.kind() == io::ErrorKind::InvalidData => {
                    (is_damaged, refusal) = (true, Some(error));
                    continue;
                }
                Err(error) => return Err(error),
            };
            for stretch in contents.stretches {
                timeline.push(
                    place,
                    stretch,
                    std::mem::take(&mut is_damaged) || stretch.follows_damage,
                )?;
            }
            is_damaged |= contents.ends_in_damage;
            timeline.is_cut_short = contents.is_cut_short;
        }
        let Some(last) = timeline.parts.last() else {
            return Err(refusal.unwrap_or_else(|| {
                invalid(match is_damaged {
                    true => "the recording is damaged, and has no whole sample",
                    false => "the recording ends before its first whole sample",
                })
            }));
        };
        if is_damaged {
            timeline.note_damage(Some((last.end(), last.stretch.last)), None);
        }
        Ok(Self {
            segments,
            ..timeline
        })
    }

    fn push(&mut self, segment: usize, stretch: Stretch, follows_damage: bool) -> io::Result<()> {
        let mut part = Part {
            segment,
            offset: Duration::ZERO,
            stretch,
        };
        let last = self.parts.last().copied();
        let mut is_gap = false;
        if let Some(last) = last {
            // Between two files the node may have rebooted, which would look like a step forward.
            let step = stretch
                .first
                .across_a_step(last.stretch.last)
                .filter(|_| last.segment == segment || stretch.first.unix < last.stretch.last.unix);
            let pause = step.unwrap_or(stretch.first.since(last.stretch.last));
            self.was_clock_set |= step.is_some();
            part.offset = last
                .end()
                .saturating_add(pause.max(Duration::from_nanos(step.is_some().into())));
            let spacing = stretch.spacing().max(last.stretch.spacing());
            is_gap = spacing.is_some_and(|spacing| index::is_gap(pause, spacing));
        }
        if is_gap || follows_damage {
            self.note(
                last.map(|last| (last.end(), last.stretch.last)),
                Some(&part),
                follows_damage,
            );
        }
        index::push(&mut self.parts, part)
    }

    /// From the sample `after` to the start of `next`.
    pub fn note_damage(&self, after: Option<(Duration, Clocks)>, next: Option<&Part>) {
        self.note(after, next, true);
    }

    fn note(&self, after: Option<(Duration, Clocks)>, next: Option<&Part>, is_damage: bool) {
        let gap = Gap {
            offset: after.map_or(Duration::ZERO, |(offset, _)| offset),
            after: after.map(|(_, clocks)| clocks.time()),
            before: next.map(|next| next.stretch.first.time()),
            is_damage,
        };
        let mut gaps = self.gaps.lock().unwrap_or_else(PoisonError::into_inner);
        gaps.insert((gap, next.map_or(Duration::MAX, |next| next.offset)));
    }
}

impl Recording {
    /// Reads the index of a file, or of each file of a ring. Damage loses only
    /// [a part](Self::gaps).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if !path.is_dir() {
            return Self::of(path, vec![Segment::Named(path.into())], false);
        }
        let numbers = segment::numbers_in_ring(path).map_err(|error| Error::io(path, error))?;
        if numbers.is_empty() {
            let renamed = segment::renamed_in_ring(path).map_err(|error| Error::io(path, error))?;
            let reason = match renamed.is_empty() {
                true => "this directory holds no ring of lnetstat record",
                false => "the ring's files are compressed or renamed: unpack them first",
            };
            return Err(Error::io(path, invalid(reason)));
        }
        let segments = numbers
            .into_iter()
            .map(|number| Segment::Named(segment::path_in_ring(path, number)));
        Self::of(path, segments.collect(), true)
    }

    /// The same for a regular file that is open. Errors call it `name`.
    pub fn of_file(file: File, name: impl AsRef<Path>) -> Result<Self> {
        Self::of(name.as_ref(), vec![Segment::Open(file.into())], false)
    }

    fn of(path: &Path, segments: Vec<Segment>, is_ring: bool) -> Result<Self> {
        let timeline =
            Timeline::read(path, segments, is_ring).map_err(|error| Error::io(path, error))?;
        Ok(Self {
            timeline: timeline.into(),
            at: None,
            until: Duration::MAX,
            event_memory: Duration::MAX,
        })
    }

    /// The same recording from the first sample that is at least `offset` into it. Without this,
    /// a single sample is the last one, and a series starts with the first.
    pub fn at(self, offset: Duration) -> Result<Self> {
        if offset > self.length() {
            let reason = format!(
                "the recording is only {:.1} s long",
                self.length().as_secs_f64()
            );
            return Err(Error::io(&self.timeline.path, invalid(reason)));
        }
        Ok(Self {
            at: Some(offset),
            ..self
        })
    }

    /// The same recording up to the last sample that is at most `offset` into it.
    #[must_use]
    pub fn until(self, offset: Duration) -> Self {
        Self {
            until: offset,
            ..self
        }
    }

    /// The first sample that is read has the events of the samples before it. This limits how far
    /// back those are looked for.
    #[must_use]
    pub fn with_event_memory(self, event_memory: Duration) -> Self {
        Self {
            event_memory,
            ..self
        }
    }

    /// The offsets that [`at`](Self::at) and [`until`](Self::until) have chosen.
    pub fn span(&self) -> [Duration; 2] {
        [self.at.unwrap_or_default(), self.until.min(self.length())]
    }

    /// The time from the first sample to the last.
    pub fn length(&self) -> Duration {
        self.timeline.parts.last().map_or(Duration::ZERO, Part::end)
    }

    /// The earliest and the latest time by the node's clock.
    pub fn times(&self) -> [SystemTime; 2] {
        let stretches = || self.timeline.parts.iter().map(|part| part.stretch);
        [
            stretches().map(|stretch| stretch.first.time()).min(),
            stretches().map(|stretch| stretch.last.time()).max(),
        ]
        .map(|time| time.unwrap_or(SystemTime::UNIX_EPOCH))
    }

    /// Whether the node's clock was set while it was recorded.
    pub fn was_clock_set(&self) -> bool {
        self.timeline.was_clock_set
    }

    /// How far into the recording `time` is; the first such offset if the clock was set back.
    pub fn offset(&self, time: SystemTime) -> Duration {
        let parts = &self.timeline.parts;
        if !self.was_clock_set() {
            return time
                .duration_since(parts[0].stretch.first.time())
                .unwrap_or_default();
        }
        let later = || parts.iter().find(|part| part.stretch.first.time() >= time);
        let within = self.offsets(time).first().copied();
        within
            .or_else(|| Some(later()?.offset))
            .unwrap_or(self.length())
    }

    /// Each offset at which the clock showed `time`. There are several only if it was set back.
    pub fn offsets(&self, time: SystemTime) -> Vec<Duration> {
        let parts = &self.timeline.parts;
        let within = parts.iter().filter_map(|part| part.offset_at(time));
        let between = parts.windows(2).filter_map(|pair| {
            let since = time
                .duration_since(pair[0].stretch.last.time())
                .ok()
                .filter(|since| !since.is_zero())?;
            let offset = pair[0].end().saturating_add(since);
            (time < pair[1].stretch.first.time() && offset < pair[1].offset).then_some(offset)
        });
        within
            .chain(between)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    /// How far into the recording one of its samples is.
    pub fn offset_of(&self, sample: &Sample) -> Duration {
        let uptime = Clocks::of(sample).uptime;
        let parts = self
            .timeline
            .parts
            .iter()
            .take_while(|_| self.was_clock_set());
        let mut parts = parts.filter(|part| {
            (part.stretch.first.uptime..=part.stretch.last.uptime).contains(&uptime)
        });
        parts
            .find_map(|part| part.offset_at(sample.time))
            .unwrap_or_else(|| self.offset(sample.time))
    }

    /// How many whole samples there are.
    pub fn sample_count(&self) -> u64 {
        self.timeline
            .parts
            .iter()
            .map(|part| part.stretch.count)
            .fold(0, u64::saturating_add)
    }

    /// A ring's files that were not read, as they are compressed or renamed.
    pub fn left_out(&self) -> &[PathBuf] {
        &self.timeline.left_out
    }

    /// Whether part of another sample follows the last whole one.
    pub fn is_cut_short(&self) -> bool {
        self.timeline.is_cut_short
    }

    /// The gaps that reach into the [`span`](Self::span). Ask after reading it: damage that the
    /// index hides is found only then.
    pub fn gaps(&self) -> Vec<Gap> {
        let gaps = self
            .timeline
            .gaps
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let mut merged = Vec::<Gap>::new();
        let start = self.at.unwrap_or_default();
        for (gap, _) in gaps
            .iter()
            .filter(|(gap, end)| gap.offset < self.until && *end >= start)
        {
            match merged.last_mut() {
                Some(last) if last.after == gap.after || last.before == gap.before => {
                    last.before = gap.before;
                    last.is_damage |= gap.is_damage;
                }
                _ => merged.push(*gap),
            }
        }
        merged
    }
}
