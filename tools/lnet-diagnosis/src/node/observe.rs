// SPDX-License-Identifier: MIT OR Apache-2.0

//! Sorts a window's symptoms by the part that has them, and says how each part fails.
//!
//! Which part is to blame for another's trouble is for the engine to say.

mod interfaces;
mod neighbours;
mod observation;
mod others;
mod past_failures;
mod peers;
mod routes;
mod signs;
mod sorting;
mod works;

pub use self::observation::Observation;
use self::sorting::Sorting;
use super::rules::Symptom;
use super::window::Window;
use crate::view::Works;

pub struct Observed {
    pub observations: Vec<Observation>,
    /// The places of a symptom and of an observation that has it, in order. Each symptom is there.
    pub links: Vec<(usize, usize)>,
    pub works: Vec<Works>,
}

pub fn observe(window: &Window, symptoms: &[Symptom]) -> Observed {
    let mut sorting = Sorting::new(window, symptoms);
    interfaces::sort(&mut sorting);
    routes::sort(&mut sorting);
    peers::sort(&mut sorting);
    others::sort(&mut sorting);
    let (mut observations, links) = sorting.finish();
    neighbours::add(window, &mut observations);
    let works = works::of(window, &observations);
    observations.extend(signs::of(window).chain(past_failures::of(window)));
    Observed {
        observations,
        links,
        works,
    }
}
