// SPDX-License-Identifier: MIT OR Apache-2.0

//! A series of samples.

use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::storage::recording::Playback;
use crate::{Filter, Origin, Result, Sample, Sampler, Source};

const LONGEST_SPARING: Duration = Duration::from_secs(300);

/// Samples an interval apart: of a node without end, and of a recording without waiting.
///
/// If the filter asks for events, each sample has those since the one before.
pub struct Samples(Series);

enum Series {
    Live(Live),
    Recorded(Playback),
}

impl Source {
    /// Reads what `filter` selects every `interval`.
    pub fn samples(&self, filter: Filter, interval: Duration) -> Result<Samples> {
        Ok(Samples(match self.recording() {
            Some(recording) => Series::Recorded(recording.play(filter, interval)?),
            None => Series::Live(Live {
                sampler: self.sampler(),
                filter,
                interval,
                due: Instant::now(),
                is_sparing: false,
            }),
        }))
    }
}

impl Samples {
    /// Lengthens the interval as [`Sample::sparing_interval`] says.
    #[must_use]
    pub fn sparing(mut self) -> Self {
        if let Series::Live(live) = &mut self.0 {
            live.is_sparing = true;
        }
        self
    }
}

impl Sample {
    /// The shortest interval at which samples like this one, which took `cost`, use under 2% of the
    /// node's processors. It is zero with the module, and while LNet does not answer.
    pub fn sparing_interval(&self, cost: Duration) -> Duration {
        // The whole node's, whatever this process is confined to.
        let processors = fs::read_to_string("/proc/stat").map_or(0, |text| {
            text.lines()
                .skip(1)
                .take_while(|line| line.starts_with("cpu"))
                .count()
        });
        match self.origin == Origin::Stock && self.waited_in_vain().is_none() {
            true => (cost * 80 / processors.max(1) as u32).min(LONGEST_SPARING),
            false => Duration::ZERO,
        }
    }
}

impl Iterator for Samples {
    type Item = Result<Sample>;

    fn next(&mut self) -> Option<Self::Item> {
        match &mut self.0 {
            Series::Live(live) => Some(live.next_sample()),
            Series::Recorded(playback) => playback.next_sample().transpose(),
        }
    }
}

struct Live {
    sampler: Sampler,
    filter: Filter,
    interval: Duration,
    due: Instant,
    is_sparing: bool,
}

impl Live {
    fn next_sample(&mut self) -> Result<Sample> {
        // A late sample delays the rest, rather than have them come in a burst.
        self.due = self.due.max(Instant::now());
        thread::sleep(self.due.saturating_duration_since(Instant::now()));
        self.due += self.interval;

        let start = Instant::now();
        let sample = self.sampler.sample(&self.filter)?;
        if self.is_sparing {
            self.due = self
                .due
                .max(start + sample.sparing_interval(start.elapsed()));
        }
        if let Some(seen) = &mut self.filter.events_after {
            let newest = sample
                .node
                .as_ref()
                .and_then(|node| node.unsigned("event_count"));
            match sample.events.last() {
                Some(event) => *seen = event.sequence,
                // The module was loaded anew, and counts from 1 again.
                None if newest.is_some_and(|newest| newest < *seen) => *seen = 0,
                None => {}
            }
        }
        Ok(sample)
    }
}
