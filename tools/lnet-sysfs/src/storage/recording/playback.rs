// SPDX-License-Identifier: MIT OR Apache-2.0

//! Reads the samples of a span, from the stretch in which it starts.

use std::collections::VecDeque;
use std::io;
use std::time::Duration;

use super::frame::{Clocks, Found, Header, Kind};
use super::payload::{self, Bases};
use super::segment::SegmentFrames;
use super::timeline::Part;
use super::{Recording, invalid};
use crate::{Error, Filter, Object, Record, Result, Sample};

/// The memory for the events that are carried over from samples that are skipped.
const MAX_LOG: usize = 64 << 20;

impl Recording {
    pub(crate) fn sample(&self, filter: &Filter) -> Result<Sample> {
        let sample = match self.at {
            Some(_) => self.play(*filter, Duration::ZERO).next_sample()?,
            None => self
                .last_sample(filter)
                .map_err(|error| Error::io(&self.timeline.path, error))?,
        };
        sample.ok_or_else(|| {
            Error::io(
                &self.timeline.path,
                invalid("it has no readable sample at that time"),
            )
        })
    }

    fn last_sample(&self, filter: &Filter) -> io::Result<Option<Sample>> {
        let parts = &self.timeline.parts;
        for place in (0..parts.partition_point(|part| part.offset <= self.until)).rev() {
            let mut playback = self.play(*filter, Duration::ZERO);
            playback.start_with(place, parts[place].end().min(self.until));
            while playback.step()?.is_some() {}
            if playback.latest.is_some() {
                return playback.sample().map(Some);
            }
        }
        Ok(None)
    }

    pub(crate) fn play(&self, filter: Filter, interval: Duration) -> Playback {
        let mut playback = Playback {
            recording: self.clone(),
            filter,
            interval,
            first_part: 0,
            log_start: Duration::ZERO,
            next_part: 0,
            position: 0,
            remaining: 0,
            frames: None,
            bases: Bases::default(),
            latest: None,
            last_read: None,
            given: None,
            log: VecDeque::new(),
            log_memory: 0,
            left_out: 0,
            last_event: None,
        };
        let start = self.at.unwrap_or_default();
        playback.start_with(
            self.timeline
                .parts
                .partition_point(|part| part.end() < start),
            start,
        );
        playback
    }
}

/// The samples of a recording that are about an interval apart, or further.
pub(crate) struct Playback {
    recording: Recording,
    filter: Filter,
    interval: Duration,
    /// Of the parts before this one, only the log is read, and only from `log_start` on.
    first_part: usize,
    log_start: Duration,
    next_part: usize,
    /// Of the next frame of the part before `next_part`, and how many that has left.
    position: u64,
    remaining: u64,
    frames: Option<(usize, SegmentFrames)>,
    bases: Bases,
    /// The frame of the last step, with its payload if it is of version 1.
    latest: Option<(Header, Vec<u8>)>,
    last_read: Option<(Duration, Clocks)>,
    /// The offset of the last sample that was given.
    given: Option<Duration>,
    log: VecDeque<Record>,
    log_memory: usize,
    left_out: u64,
    /// The sequence and the time of the last event.
    last_event: Option<(u64, u64)>,
}

impl Playback {
    fn start_with(&mut self, part: usize, start: Duration) {
        self.log_start = start.saturating_sub(self.recording.event_memory);
        self.first_part = part;
        self.next_part = match self.filter.events_after {
            Some(_) => self.recording.timeline.parts[..part]
                .partition_point(|part| part.end() < self.log_start),
            None => part,
        };
    }

    pub(crate) fn next_sample(&mut self) -> Result<Option<Sample>> {
        let sample = self.advance();
        if sample.is_err() {
            (self.next_part, self.remaining) = (usize::MAX, 0);
        }
        sample.map_err(|error| Error::io(&self.recording.timeline.path, error))
    }

    fn advance(&mut self) -> io::Result<Option<Sample>> {
        // Samples are never evenly spaced.
        let due = self
            .given
            .map(|given| given.saturating_add(self.interval.mul_f64(0.9)));
        while let Some(offset) = self.step()? {
            if offset >= due.or(self.recording.at).unwrap_or_default() {
                self.given = Some(offset);
                return self.sample().map(Some);
            }
        }
        Ok(None)
    }

    /// The sample of the last step, with the log since the last sample.
    fn sample(&mut self) -> io::Result<Sample> {
        let Some((header, packed)) = self.latest.take() else {
            return Err(invalid("no sample was read"));
        };
        let log = std::mem::take(&mut self.log);
        let mut sample = match header.kind {
            Kind::Snapshot => payload::sample(
                header.clocks,
                log.iter().chain(&payload::snapshot(&packed)?),
            ),
            _ => payload::sample(header.clocks, self.bases.records().chain(&log)),
        };
        self.log_memory = 0;
        if self.left_out > 0 {
            let count = std::mem::take(&mut self.left_out);
            sample.warnings.push(format!(
                "the {count} oldest events are left out, as there are too many"
            ));
        }
        sample.retain(&self.filter);
        Ok(sample)
    }

    /// Reads the next sample that can be read, and gives its offset.
    fn step(&mut self) -> io::Result<Option<Duration>> {
        loop {
            if self.remaining == 0 && !self.enter_next_part()? {
                return Ok(None);
            }
            let part = self.recording.timeline.parts[self.next_part - 1];
            let Some((header, payload)) = self.read(&part, self.position)? else {
                self.lose_the_rest();
                continue;
            };
            let offset = part.offset_of(header.clocks);
            if offset > self.recording.until {
                return Ok(None);
            }
            let is_wanted = self.next_part > self.first_part;
            if is_wanted
                && header.kind != Kind::Snapshot
                && !self.bases.advance(&header, &payload)?
            {
                self.lose_the_rest();
                continue;
            }
            (self.position, self.remaining) =
                (self.position + header.frame_length(), self.remaining - 1);
            // A frame of version 1 is unpacked once: for its log if it is skipped, or else as a whole.
            if let Some((
                skipped @ Header {
                    kind: Kind::Snapshot,
                    ..
                },
                packed,
            )) = self.latest.take()
            {
                self.add_to_log(
                    self.last_read.map_or(offset, |(offset, _)| offset),
                    &skipped,
                    &packed,
                )?;
            }
            self.last_read = Some((offset, header.clocks));
            if header.kind != Kind::Snapshot || !is_wanted {
                self.add_to_log(offset, &header, &payload)?;
            }
            if is_wanted {
                self.latest = Some((header, payload));
                return Ok(Some(offset));
            }
        }
    }

    fn enter_next_part(&mut self) -> io::Result<bool> {
        while let Some(&part) = self.recording.timeline.parts.get(self.next_part) {
            if part.offset > self.recording.until {
                break;
            }
            self.next_part += 1;
            let is_wanted = self.next_part > self.first_part;
            if !is_wanted && !part.stretch.has_log {
                continue;
            }
            (self.position, self.remaining) = (part.stretch.position, part.stretch.count);
            if is_wanted && part.stretch.whole != part.stretch.position {
                self.read_whole(&part)?;
            }
            return Ok(true);
        }
        Ok(false)
    }

    /// If it is damaged, the part's first frame finds no base.
    fn read_whole(&mut self, part: &Part) -> io::Result<()> {
        let known = self.bases.whole.as_ref().map(|(checksum, _)| *checksum);
        let Some(frames) = self.frames_of(part)? else {
            return Ok(());
        };
        if frames
            .header(part.stretch.whole)?
            .is_some_and(|header| Some(header.checksum) != known)
        {
            if let Some((header, payload)) = self.read(part, part.stretch.whole)? {
                // The last sample stays, in case no later one can be read.
                let previous = self.bases.previous.take();
                self.bases.advance(&header, &payload)?;
                self.bases.previous = previous;
            }
        }
        Ok(())
    }

    /// `None` if the recorder has removed the file.
    fn frames_of(&mut self, part: &Part) -> io::Result<Option<&mut SegmentFrames>> {
        if self
            .frames
            .as_ref()
            .is_none_or(|(segment, _)| *segment != part.segment)
        {
            self.frames = match self.recording.timeline.segments[part.segment].open() {
                Err(error) if error.kind() == io::ErrorKind::NotFound => None,
                frames => Some((part.segment, frames?)),
            };
        }
        Ok(self.frames.as_mut().map(|(_, frames)| frames))
    }

    fn read(&mut self, part: &Part, position: u64) -> io::Result<Option<(Header, Vec<u8>)>> {
        Ok(
            match self
                .frames_of(part)?
                .map(|frames| frames.read(position))
                .transpose()?
            {
                Some(Found::Frame(header, payload)) => Some((header, payload)),
                _ => None,
            },
        )
    }

    fn lose_the_rest(&mut self) {
        let timeline = &self.recording.timeline;
        let before = self
            .next_part
            .checked_sub(2)
            .map(|place| &timeline.parts[place]);
        let before = before.map(|part| (part.end(), part.stretch.last));
        let is_at_the_start = self.remaining == timeline.parts[self.next_part - 1].stretch.count;
        let after = if is_at_the_start && self.next_part <= self.first_part {
            before
        } else {
            self.last_read.or(before)
        };
        timeline.note_damage(after, timeline.parts.get(self.next_part));
        self.remaining = 0;
    }

    fn add_to_log(&mut self, offset: Duration, header: &Header, payload: &[u8]) -> io::Result<()> {
        if self.filter.events_after.is_none() || offset < self.log_start {
            return Ok(());
        }
        let is_wanted =
            |record: &Record| self.filter.local || record.schema().object() == Object::Event;
        for record in payload::log(header, payload)?.into_iter().filter(is_wanted) {
            let event = record
                .unsigned("sequence")
                .zip(record.unsigned("time_ns"))
                .filter(|_| record.schema().object() == Object::Event);
            // A recorder that starts again stores the events that the module still has again.
            if event
                .zip(self.last_event)
                .is_some_and(|(this, last)| this.0 <= last.0 && this.1 <= last.1)
            {
                continue;
            }
            self.last_event = event.or(self.last_event);
            self.log_memory += record.memory();
            self.log.push_back(record);
        }
        while self.log_memory > MAX_LOG {
            self.log_memory -= self
                .log
                .pop_front()
                .map_or(self.log_memory, |record| record.memory());
            self.left_out += 1;
        }
        Ok(())
    }
}
