// SPDX-License-Identifier: MIT OR Apache-2.0

//! Takes the samples of a node or a recording, and examines each window of them.

use std::time::Duration;

use anyhow::{Context, ensure};
use lnet_diagnosis::limits::EVENT_MEMORY;
use lnet_diagnosis::node::Diagnosis;
use lnet_diagnosis::node::window::Window;
use lnet_diagnosis::view::{View, milliseconds};
use lnet_sysfs::{Filter, Interval, NidSet, Sample, Source};

use crate::model::{clock, duration};
use crate::sources::outage::or_unanswered;
use crate::sources::span::{gap_in_words, left_out_in_words};

pub const USUAL_SAMPLES: u32 = 5;
pub const USUAL_INTERVAL: Duration = Duration::from_secs(1);
/// A window does not reach across a gap that is this long.
pub const LONG_GAP: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, clap::Args)]
pub struct Sampling {
    /// The time between samples [default: 1s; with --duration and without the module, longer if
    /// sampling would take 2% of the time]
    #[arg(short, long, value_name = "TIME", value_parser = duration::parse_interval)]
    interval: Option<Duration>,
    /// In how many samples in a row a symptom must show
    #[arg(short, long, value_name = "COUNT", default_value_t = USUAL_SAMPLES, value_parser = clap::value_parser!(u32).range(2..=20))]
    samples: u32,
    /// Watch for this long [default: one run of samples, or all of a recording]
    #[arg(short, long, value_name = "TIME", value_parser = duration::parse)]
    duration: Option<Duration>,
}

impl Sampling {
    pub fn examination(self) -> Examination {
        Examination {
            interval: self.interval,
            samples: self.samples,
            duration: self.duration,
            nids: None,
        }
    }
}

#[derive(Clone)]
pub struct Examination {
    pub interval: Option<Duration>,
    /// In a window.
    pub samples: u32,
    pub duration: Option<Duration>,
    pub nids: Option<NidSet>,
}

impl Default for Examination {
    fn default() -> Self {
        Self {
            interval: None,
            samples: USUAL_SAMPLES,
            duration: None,
            nids: None,
        }
    }
}

impl Examination {
    /// How long it takes on a node.
    pub fn length(&self) -> Duration {
        let window = self.interval.unwrap_or(USUAL_INTERVAL) * (self.samples - 1);
        window.max(self.duration.unwrap_or_default())
    }

    /// What the node or the recording adds to a fleet's diagnosis. Each sample goes through `prepare` first.
    pub fn view(
        self,
        source: &Source,
        prepare: impl FnMut(Sample) -> Sample,
    ) -> anyhow::Result<View> {
        let (diagnosis, window) = self.run(source, prepare)?;
        let gaps = source
            .recording()
            .into_iter()
            .flat_map(|recording| recording.gaps());
        let gaps = gaps.filter_map(|gap| Some([gap.after?, gap.before?].map(milliseconds)));
        Ok(View {
            gaps: gaps.collect(),
            ..diagnosis.view(window)
        })
    }

    /// The same for a fleet of one, with its causes.
    pub fn diagnose(
        self,
        source: &Source,
        prepare: impl FnMut(Sample) -> Sample,
    ) -> anyhow::Result<(Diagnosis, View)> {
        let (mut diagnosis, window) = self.run(source, prepare)?;
        let observed = diagnosis.conclude(window);
        Ok((diagnosis, observed))
    }

    /// The window is the last.
    fn run(
        self,
        source: &Source,
        mut prepare: impl FnMut(Sample) -> Sample,
    ) -> anyhow::Result<(Diagnosis, Window)> {
        let mut interval = self.interval.unwrap_or(USUAL_INTERVAL);
        let (mut source, mut duration) = (source.clone(), self.duration.unwrap_or_default());
        let recording = source.recording().cloned();
        if let Some(recording) = &recording {
            // A span too short for the usual spacing is used as it is.
            let [start, end] = recording.span();
            interval = interval.min(end.saturating_sub(start) / (self.samples - 1));
            duration = self.duration.unwrap_or(Duration::MAX);
            source = Source::recorded(recording.clone().with_event_memory(EVENT_MEMORY));
        }
        let gaps = recording.iter().flat_map(|recording| recording.gaps());
        let after_gaps: Vec<_> = gaps.filter_map(|gap| gap.before).collect();
        let mut samples = source.samples(
            Filter {
                events_after: Some(0),
                ..Filter::all()
            },
            interval,
        )?;
        if self.interval.is_none() && self.duration.is_some() {
            samples = samples.sparing();
        }
        let mut samples = samples.map(|sample| or_unanswered(sample).map(&mut prepare));
        let first = samples.next().context("there is no sample")??;
        let mut diagnosis = Diagnosis::new(&first, self.nids);
        let mut window = Window::new(first, self.samples as usize, clock::ZONE.clone());
        let offsets = |window: &Window| {
            let recording = recording.as_ref()?;
            Some([window.first(), window.last()].map(|sample| recording.offset_of(sample)))
        };
        loop {
            // It has waited for the time limit already, and so would each further sample.
            let is_unanswered = window.last().waited_in_vain().is_some();
            if window.is_full() || is_unanswered {
                if diagnosis.elapsed.saturating_add(interval / 2) > duration {
                    // The findings can use the memory that it keeps for the next sample.
                    drop(samples);
                    diagnosis.examine(&window, offsets(&window));
                    break;
                }
                diagnosis.examine(&window, offsets(&window));
            }
            // A recording may end before the window is full, which is then examined as it is.
            if recording.is_none() {
                window.thin();
            }
            let Some(sample) = samples.next().transpose()? else {
                if !window.is_full() && !is_unanswered && window.samples().count() > 1 {
                    diagnosis.examine(&window, offsets(&window));
                }
                ensure!(
                    diagnosis.window_count > 0,
                    "a diagnosis needs two samples in a row, and the recording gives one"
                );
                break;
            };
            let elapsed = Interval::new(window.last(), &sample).elapsed();
            let has_rebooted = window.has_rebooted_before(&sample);
            diagnosis.count(window.last(), &sample);
            if has_rebooted || elapsed > LONG_GAP && after_gaps.contains(&sample.time) {
                window.restart(sample);
            } else {
                window.push(sample);
            }
        }
        if let Some(recording) = recording {
            let read = recording.span()[0].saturating_add(diagnosis.elapsed);
            let recording = if duration == Duration::MAX {
                recording
            } else {
                recording.until(read)
            };
            if let Some(note) = left_out_in_words(&recording) {
                diagnosis.is_partial = true;
                diagnosis.note(note);
            }
            for gap in recording.gaps() {
                diagnosis.is_partial |= gap.is_damage;
                diagnosis.note(gap_in_words(&gap));
            }
        }
        Ok((diagnosis, window))
    }
}
