// SPDX-License-Identifier: MIT OR Apache-2.0

//! A series of samples.

use std::thread;
use std::time::{Duration, Instant};

use crate::storage::recording::Playback;
use crate::{Filter, Result, Sample, Sampler, Source};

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
            }),
        }))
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
}

impl Live {
    fn next_sample(&mut self) -> Result<Sample> {
        // A late sample delays the rest, rather than have them come in a burst.
        self.due = self.due.max(Instant::now());
        thread::sleep(self.due.saturating_duration_since(Instant::now()));
        self.due += self.interval;

        let sample = self.sampler.sample(&self.filter)?;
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
