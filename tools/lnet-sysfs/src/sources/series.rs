// SPDX-License-Identifier: MIT OR Apache-2.0

//! A series of samples.

use std::thread;
use std::time::{Duration, Instant};

use crate::storage::recording::Playback;
use crate::{Filter, Node, Origin, Result, Sample, Sampler, Source};

const LONGEST_SPARING: Duration = Duration::from_secs(300);

/// Samples an interval apart: of a node without end, and of a recording without waiting.
///
/// If the filter asks for events, each sample has those since the one before, and a warning if
/// some of those are lost.
pub struct Samples {
    series: Series,
    last_event: Option<u64>,
    has_all_events: bool,
}

enum Series {
    Live(Live),
    Recorded(Box<Playback>),
}

impl Source {
    /// Reads what `filter` selects every `interval`.
    pub fn samples(&self, filter: Filter, interval: Duration) -> Result<Samples> {
        let series = match self.recording() {
            Some(recording) => Series::Recorded(recording.play(filter, interval).into()),
            None => Series::Live(Live {
                sampler: self.sampler(),
                filter,
                interval,
                due: Instant::now(),
                is_sparing: false,
            }),
        };
        Ok(Samples {
            series,
            last_event: None,
            has_all_events: filter.peer.is_none() && filter.net.is_none(),
        })
    }
}

impl Samples {
    /// Lengthens the interval as [`Sample::sparing_interval`] says.
    #[must_use]
    pub fn sparing(mut self) -> Self {
        if let Series::Live(live) = &mut self.series {
            live.is_sparing = true;
        }
        self
    }

    fn note_lost_events(&mut self, mut sample: Sample) -> Sample {
        let mut lost = 0_u64;
        for event in sample.events.iter().filter(|_| self.has_all_events) {
            if let Some(last) = self.last_event.replace(event.sequence) {
                lost = lost.saturating_add(event.sequence.saturating_sub(last).saturating_sub(1));
            }
        }
        if lost > 0 {
            let warning = format!("{lost} events are lost");
            if !sample.warnings.contains(&warning) {
                sample.warnings.push(warning);
            }
        }
        // So that a loss is also seen after a sample without events.
        let newest = sample.node().and_then(Node::event_count);
        self.last_event = self.last_event.or(newest);
        sample
    }
}

impl Sample {
    /// The shortest interval at which samples like this one, which took `cost`, take 2% of the
    /// time. More processors do not help, as each ioctl takes LNet's one `ln_api_mutex`. It is zero
    /// with the module, and while LNet does not answer.
    pub fn sparing_interval(&self, cost: Duration) -> Duration {
        match self.origin == Origin::Stock && self.waited_in_vain().is_none() {
            true => (cost * 50).min(LONGEST_SPARING),
            false => Duration::ZERO,
        }
    }
}

impl Iterator for Samples {
    type Item = Result<Sample>;

    fn next(&mut self) -> Option<Self::Item> {
        let sample = match &mut self.series {
            Series::Live(live) => live.next_sample(),
            Series::Recorded(playback) => playback.next_sample().transpose()?,
        };
        Some(sample.map(|sample| self.note_lost_events(sample)))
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

#[cfg(test)]
mod tests {
    use std::time::UNIX_EPOCH;

    use super::*;

    #[test]
    fn samples_without_the_module_take_a_fiftieth_of_the_time_on_any_number_of_processors() {
        let interval = |origin, seconds| {
            let sample = Sample::new(UNIX_EPOCH, origin);
            sample
                .sparing_interval(Duration::from_secs(seconds))
                .as_secs()
        };
        assert_eq!(interval(Origin::Stock, 2), 100);
        assert_eq!(interval(Origin::Stock, 60), 300);
        assert_eq!(interval(Origin::Snapshot, 2), 0);
    }
}
