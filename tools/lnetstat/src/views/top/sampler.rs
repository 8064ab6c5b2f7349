// SPDX-License-Identifier: MIT OR Apache-2.0

//! Reads the node or plays the recording, and makes the rows that grow with the number of peers.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use crate::model::selection;
use anyhow::Context;
use lnet_sysfs::{Filter, Interval, NidSet, Sample, Samples, Source};

use crate::sources::surroundings::Surroundings;
use crate::sources::watch::Watch;
use crate::views::doctor;

use super::Message;
use super::row::{self, Row};

const JUMP: Duration = Duration::from_secs(10);

pub enum Command {
    Interval(Duration),
    Pause(bool),
    /// Takes one sample now, even while paused.
    Step,
    Back,
    Forward,
}

pub struct Reading {
    /// The same as `after` in the first reading, which has no rates.
    pub before: Arc<Sample>,
    pub after: Arc<Sample>,
    pub peers: Vec<Row>,
    /// In a recording: how far into it this is, and its length.
    pub position: Option<[Duration; 2]>,
    /// The first line of `doctor` for the latest samples, if that is an alarm.
    pub alarm: Option<String>,
}

impl Reading {
    pub fn new(before: Arc<Sample>, after: Arc<Sample>, position: Option<[Duration; 2]>) -> Self {
        Self {
            peers: row::peers(&before, &after),
            before,
            after,
            position,
            alarm: None,
        }
    }

    pub fn interval(&self) -> Interval<'_> {
        Interval::new(&self.before, &self.after)
    }
}

pub struct Sampler {
    source: Source,
    samples: Samples,
    latest: Arc<Sample>,
    interval: Duration,
    /// Until the user chooses an interval.
    is_sparing: bool,
    nids: Option<NidSet>,
    watch: Watch,
}

impl Sampler {
    pub fn start(
        source: Source,
        interval: Duration,
        is_sparing: bool,
        nids: Option<NidSet>,
        mut watch: Watch,
    ) -> anyhow::Result<(Self, Reading)> {
        // The pace is set here, where keys can change it.
        let mut samples = source.samples(
            Filter {
                events_after: Some(0),
                ..Filter::all()
            },
            Duration::ZERO,
        )?;
        let latest = Arc::new(samples.next().context("there is no sample")??);
        // A recording's later samples may have it.
        selection::warn_unless_found(nids.as_ref(), &latest);
        watch.add(&latest);
        let sampler = Self {
            source,
            samples,
            latest,
            interval,
            is_sparing,
            nids,
            watch,
        };
        let first = sampler.reading(Arc::clone(&sampler.latest));
        Ok((sampler, first))
    }

    pub fn run(mut self, commands: &Receiver<Command>, messages: &SyncSender<Message>) {
        let mut is_paused = false;
        let mut due = Instant::now() + self.interval;
        loop {
            let command = match is_paused {
                true => commands.recv().map_err(RecvTimeoutError::from),
                false => commands.recv_timeout(due.saturating_duration_since(Instant::now())),
            };
            let start = Instant::now();
            let reading = match command {
                Ok(Command::Interval(interval)) => {
                    (self.interval, due) = (interval, due.min(start + interval));
                    self.is_sparing = false;
                    continue;
                }
                Ok(Command::Pause(pause)) => {
                    is_paused = pause;
                    continue;
                }
                Ok(Command::Step) | Err(RecvTimeoutError::Timeout) => self.step(),
                Ok(Command::Back) => self.jump(|offset| offset.saturating_sub(JUMP)),
                Ok(Command::Forward) => self.jump(|offset| offset + JUMP),
                Err(RecvTimeoutError::Disconnected) => return,
            };
            // However many peers there are, sampling takes half a core at most.
            due = start + self.interval.max(start.elapsed() * 2);
            if self.is_sparing && self.source.recording().is_none() {
                due = due.max(start + self.latest.sparing_interval(start.elapsed()));
            }
            _ = messages.send(match reading {
                Ok(reading) => Message::Reading(reading.into()),
                Err(error) => Message::Outage(format!("{error:#}")),
            });
        }
    }

    fn step(&mut self) -> anyhow::Result<Reading> {
        let sample = self.samples.next().context("the recording ends here")??;
        self.watch.add(&sample);
        let before = std::mem::replace(&mut self.latest, sample.into());
        Ok(self.reading(before))
    }

    fn jump(&mut self, to: impl Fn(Duration) -> Duration) -> anyhow::Result<Reading> {
        let recording = self
            .source
            .recording()
            .context("only a recording can be wound")?;
        let offset = to(recording.offset_of(&self.latest)).min(recording.span()[1]);
        let first;
        (*self, first) = Self::start(
            Source::recorded(recording.clone().at(offset)?),
            self.interval,
            self.is_sparing,
            self.nids.clone(),
            Watch::new(Surroundings::default()),
        )?;
        // Rates need a second sample, which the very end lacks.
        Ok(self.step().unwrap_or(first))
    }

    fn reading(&self, before: Arc<Sample>) -> Reading {
        let position = self
            .source
            .recording()
            .map(|recording| [recording.offset_of(&self.latest), recording.length()]);
        let mut reading = Reading::new(before, Arc::clone(&self.latest), position);
        reading.alarm = self.watch.latest.as_ref().and_then(doctor::text::alarm);
        row::keep_peers(&mut reading.peers, &self.latest, self.nids.as_ref());
        reading
    }
}
