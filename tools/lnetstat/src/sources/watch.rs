// SPDX-License-Identifier: MIT OR Apache-2.0

//! The diagnosis of the latest samples, for a command that takes them for another purpose.

use std::time::{Duration, Instant};

use lnet_diagnosis::node::Diagnosis;
use lnet_diagnosis::node::window::Window;
use lnet_sysfs::{Interval, Sample};

use super::examination::{USUAL_INTERVAL, USUAL_SAMPLES};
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
        if elapsed.is_some_and(|elapsed| elapsed < USUAL_INTERVAL - Duration::from_millis(100)) {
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
