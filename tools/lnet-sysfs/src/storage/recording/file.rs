// SPDX-License-Identifier: MIT OR Apache-2.0

//! A recording on disk, and a place in it.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::{Frame, Reader, invalid};
use crate::{Error, Event, Filter, Result, Sample};

/// How many events are carried over from samples that are skipped.
const MAX_EVENTS: usize = 1 << 16;

/// A file whose every checksum was right, with at least one whole sample.
#[derive(Clone, Debug)]
pub struct Recording {
    path: PathBuf,
    start: SystemTime,
    length: Duration,
    sample_count: u64,
    cut_short: bool,
    last_frame: u64,
    at: Option<Duration>,
}

impl Recording {
    /// Reads the file through, without unpacking it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::scan(path).map_err(|error| Error::io(path, error))
    }

    fn scan(path: &Path) -> io::Result<Self> {
        let mut reader = open_reader(path)?;
        let mut recording = Self {
            path: path.into(),
            start: SystemTime::UNIX_EPOCH,
            length: Duration::ZERO,
            sample_count: 0,
            cut_short: false,
            last_frame: 0,
            at: None,
        };
        loop {
            let position = reader.position();
            let frame = reader.next_frame();
            let Some(frame) =
                frame.map_err(|error| damage(error, position, recording.sample_count))?
            else {
                break;
            };
            if recording.sample_count == 0 {
                recording.start = frame.time();
            }
            recording.length = recording.length.max(recording.offset(frame.time()));
            recording.sample_count += 1;
            recording.last_frame = position;
        }
        if recording.sample_count == 0 {
            return Err(invalid("the recording ends before its first whole sample"));
        }
        recording.cut_short = reader.is_cut_short();
        Ok(recording)
    }

    /// The same recording from the first sample that is at least `offset` into it. Without this,
    /// a single sample is the last one, and a series starts with the first.
    pub fn at(self, offset: Duration) -> Result<Self> {
        if offset > self.length {
            let reason = format!(
                "the recording is only {:.1} s long",
                self.length.as_secs_f64()
            );
            return Err(Error::io(self.path, invalid(reason)));
        }
        Ok(Self {
            at: Some(offset),
            ..self
        })
    }

    /// The time from the first sample to the last.
    pub fn length(&self) -> Duration {
        self.length
    }

    /// How far into the recording `time` is.
    pub fn offset(&self, time: SystemTime) -> Duration {
        time.duration_since(self.start).unwrap_or_default()
    }

    /// How many whole samples there are.
    pub fn sample_count(&self) -> u64 {
        self.sample_count
    }

    /// Whether part of another sample follows the last whole one.
    pub fn is_cut_short(&self) -> bool {
        self.cut_short
    }

    pub(crate) fn sample(&self, filter: &Filter) -> Result<Sample> {
        let mut playback = self.play(*filter, Duration::ZERO)?;
        if self.at.is_none() {
            playback.first_frame = self.last_frame;
            if filter.events_after.is_none() {
                playback
                    .reader
                    .seek(self.last_frame)
                    .map_err(|error| Error::io(&self.path, error))?;
            }
        }
        let shrunk = || {
            Error::io(
                &self.path,
                invalid("the recording shrank while it was read"),
            )
        };
        playback.next_sample()?.ok_or_else(shrunk)
    }

    pub(crate) fn play(&self, filter: Filter, interval: Duration) -> Result<Playback> {
        Ok(Playback {
            reader: open_reader(&self.path).map_err(|error| Error::io(&self.path, error))?,
            recording: self.clone(),
            filter,
            interval,
            first_frame: 0,
            previous: None,
        })
    }
}

/// The samples of a recording that are about an interval apart, or further.
pub(crate) struct Playback {
    reader: Reader<BufReader<File>>,
    recording: Recording,
    filter: Filter,
    interval: Duration,
    first_frame: u64,
    previous: Option<SystemTime>,
}

impl Playback {
    pub(crate) fn next_sample(&mut self) -> Result<Option<Sample>> {
        self.advance()
            .map_err(|error| Error::io(&self.recording.path, error))
    }

    /// Each event is stored once, so those of the samples in between go to the next one given.
    fn advance(&mut self) -> io::Result<Option<Sample>> {
        let mut events: VecDeque<Event> = VecDeque::new();
        loop {
            let position = self.reader.position();
            let Some(frame) = self.reader.next_frame()? else {
                return Ok(None);
            };
            if position >= self.first_frame && self.is_due(&frame) {
                self.previous = Some(frame.time());
                let mut sample = frame.sample()?;
                sample.events.splice(..0, events);
                sample.retain(&self.filter);
                return Ok(Some(sample));
            }
            if self.filter.events_after.is_some() {
                events.extend(frame.sample()?.events);
                events.drain(..events.len().saturating_sub(MAX_EVENTS));
            }
        }
    }

    fn is_due(&self, frame: &Frame) -> bool {
        let Some(previous) = self.previous else {
            return self.recording.offset(frame.time()) >= self.recording.at.unwrap_or_default();
        };
        // Samples are never evenly spaced, and the clock may have been set back.
        let elapsed = frame.time().duration_since(previous);
        elapsed.map_or(true, |elapsed| elapsed >= self.interval.mul_f64(0.9))
    }
}

fn open_reader(path: &Path) -> io::Result<Reader<BufReader<File>>> {
    // Opening a pipe would wait for its writer.
    if !fs::metadata(path)?.is_file() {
        return Err(invalid("a recording must be a regular file"));
    }
    Reader::new(BufReader::new(File::open(path)?))
}

fn damage(error: io::Error, position: u64, whole_samples: u64) -> io::Error {
    if error.kind() != io::ErrorKind::InvalidData {
        return error;
    }
    let advice = match whole_samples {
        0 => String::new(),
        _ => format!("; `head -c {position}` saves the {whole_samples} before it"),
    };
    invalid(format!("the recording is damaged: {error}{advice}"))
}
