// SPDX-License-Identifier: MIT OR Apache-2.0

//! The diagnosis of the latest samples, for a command that takes them for another purpose.

use std::time::{Duration, Instant};

use lnet_diagnosis::node::Diagnosis;
use lnet_diagnosis::node::window::Window;
use lnet_sysfs::{Interval, Sample};

use super::examination::{LONG_GAP, USUAL_INTERVAL, USUAL_SAMPLES};
use super::surroundings::Surroundings;
use crate::model::clock;

/// The pause after a diagnosis is this many times what it took.
const PAUSE_FACTOR: u32 = 20;

pub struct Watch {
    surroundings: Surroundings,
    window: Option<Window>,
    /// Those of the samples that were passed over.
    skipped: Vec<lnet_sysfs::Event>,
    due: Instant,
    pub latest: Option<Diagnosis>,
}

impl Watch {
    pub fn new(surroundings: Surroundings) -> Self {
        Self {
            surroundings,
            window: None,
            skipped: Vec::new(),
            due: Instant::now(),
            latest: None,
        }
    }

    /// It passes over a sample that comes much sooner than `doctor` would take one.
    pub fn add(&mut self, sample: &Sample) {
        self.skipped.extend_from_slice(&sample.events);
        let elapsed = self
            .window
            .as_ref()
            .map(|window| Interval::new(window.last(), sample).elapsed());
        let has_rebooted = self
            .window
            .as_ref()
            .is_some_and(|it| it.has_rebooted_before(sample));
        let is_early = |elapsed| elapsed < USUAL_INTERVAL - Duration::from_millis(100);
        if elapsed.is_some_and(is_early) && !has_rebooted {
            return;
        }
        let mut sample = self.surroundings.add_to(sample.clone());
        sample.events = std::mem::take(&mut self.skipped);
        let Some(window) = &mut self.window else {
            self.window = Some(Window::new(
                sample,
                USUAL_SAMPLES as usize,
                clock::ZONE.clone(),
            ));
            return;
        };
        // Without the module, samples can be minutes apart by design.
        let usual = window.intervals().map(Interval::elapsed).max();
        let is_after_gap = usual.is_some_and(|usual| elapsed > Some(LONG_GAP.max(usual * 2)));
        if is_after_gap || has_rebooted {
            window.restart(sample);
            self.latest = None;
            return;
        }
        window.push(sample);
        let start = Instant::now();
        if window.is_full() && (start >= self.due || self.surroundings.is_of_another_machine()) {
            let mut diagnosis = Diagnosis::new(window.last(), None);
            diagnosis.examine(window, None);
            diagnosis.conclude(&*window);
            (self.latest, self.due) = (Some(diagnosis), start + start.elapsed() * PAUSE_FACTOR);
        }
    }
}

#[cfg(test)]
mod tests {
    use lnet_diagnosis::model::fixture::sample;

    use super::*;

    /// Each sample is given by its time and its uptime.
    fn has_diagnosis(samples: impl IntoIterator<Item = (u64, u64)>) -> bool {
        let mut watch = Watch::new(Surroundings::default());
        for (second, uptime) in samples {
            let mut sample = sample(second, "");
            sample.uptime = Duration::from_secs(uptime);
            watch.add(&sample);
        }
        watch.latest.is_some()
    }

    #[test]
    fn a_diagnosis_does_not_outlast_a_gap_or_a_reboot() {
        let steady = |step: u64| (0..5).map(move |at| (at * step, 100 + at * step));
        assert!(has_diagnosis(steady(1)) && has_diagnosis(steady(120)));
        assert!(!has_diagnosis(steady(1).chain([(900, 1000)])));
        assert!(!has_diagnosis(steady(1).chain([(30, 9)])));
    }
}
