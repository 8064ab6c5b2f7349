// SPDX-License-Identifier: MIT OR Apache-2.0

//! `doctor`'s causes, and what they were found from, as metrics. A thread of its own makes the diagnosis, so no scrape waits for it.

use std::collections::BTreeSet;
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use lnet_sysfs::recording::Recording;
use lnet_sysfs::{Origin, Sample, Source};
use rustix::time::{ClockId, clock_gettime};

use super::family::{Family, Labels, label};
use super::observations;
use crate::sources::examination::{Examination, USUAL_INTERVAL};
use crate::sources::surroundings::Surroundings;
use lnet_diagnosis::node::report::Cause;

const MOST_SERIES: usize = 32;
const SHORTEST_PAUSE: Duration = Duration::from_secs(10);
/// The pause is at least this many times the CPU time of the diagnosis.
const PAUSE_FACTOR: u32 = 100;
const OLDEST: Duration = Duration::from_secs(600);

struct Made {
    time: Instant,
    causes: [Family; 2],
    observations: Vec<Family>,
}

pub struct Causes {
    /// `None` if there is no thread.
    wakeup: Option<SyncSender<()>>,
    latest: Arc<Mutex<Option<Made>>>,
}

impl Causes {
    pub fn start(source: Source) -> std::io::Result<Self> {
        let (wakeup, wakeups) = mpsc::sync_channel(1);
        let latest = Arc::new(Mutex::new(None));
        let shared = Arc::clone(&latest);
        thread::Builder::new().spawn(move || {
            for () in wakeups {
                let start = cpu_time();
                let made = of_this_machine(&source);
                *shared.lock().unwrap_or_else(PoisonError::into_inner) = made;
                thread::sleep(SHORTEST_PAUSE.max(cpu_time().saturating_sub(start) * PAUSE_FACTOR));
            }
        })?;
        Ok(Self {
            wakeup: Some(wakeup),
            latest,
        })
    }

    /// For a single run, which waits for its diagnosis.
    pub fn once(source: &Source) -> Self {
        Self::of(of_this_machine(source))
    }

    /// That of the samples of a recording up to this one.
    pub fn recorded(recording: Recording, last: &Sample) -> Self {
        let end = recording.offset_of(last);
        let start = end.saturating_sub(Examination::default().length() + USUAL_INTERVAL / 2);
        let span = recording
            .at(start)
            .ok()
            .filter(|_| last.origin != Origin::Stock);
        Self::of(
            span.and_then(|span| {
                diagnose(&Source::recorded(span.until(end)), Surroundings::default())
            }),
        )
    }

    fn of(made: Option<Made>) -> Self {
        Self {
            wakeup: None,
            latest: Arc::new(Mutex::new(made)),
        }
    }

    /// Gives the last diagnosis, and asks for the next.
    pub fn families(&self, with_observations: bool) -> Vec<Family> {
        if let Some(wakeup) = &self.wakeup {
            let _ = wakeup.try_send(());
        }
        let latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(made) = latest.as_ref().filter(|made| made.time.elapsed() < OLDEST) else {
            return Vec::new();
        };
        let observations = made.observations.iter().filter(|_| with_observations);
        let all = made.causes.iter().chain(observations).cloned();
        let all = [age(made.time.elapsed())].into_iter().chain(all);
        all.filter(|family| !family.series.is_empty()).collect()
    }
}

pub fn age(age: Duration) -> Family {
    Family::single(
        "lnet_diagnosis_age_seconds",
        "The time since the diagnosis that lnet_cause gives.",
        age.as_secs(),
    )
}

/// `causes` has the worst first.
pub fn families(causes: &[Labels]) -> [Family; 2] {
    let omitted = Family::single(
        "lnet_causes_omitted",
        "At least this many causes are left out of lnet_cause, which has the worst 32.",
        causes.len().saturating_sub(MOST_SERIES) as u64,
    );
    let causes = Family::info(
        "lnet_cause",
        "A cause that lnetstat doctor raises an alarm for.",
        causes.iter().take(MOST_SERIES).cloned(),
    );
    [omitted, causes]
}

fn cpu_time() -> Duration {
    Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default()
}

/// Without the module each sample takes LNet's locks for every peer, so there is none.
fn of_this_machine(source: &Source) -> Option<Made> {
    source.has_module().then_some(())?;
    diagnose(source, Surroundings::of_this_machine(false).ok()?)
}

fn diagnose(source: &Source, mut surroundings: Surroundings) -> Option<Made> {
    let made = Examination::default().diagnose(source, |sample| surroundings.add_to(sample));
    let (diagnosis, view) = made.ok().filter(|(diagnosis, _)| !diagnosis.is_partial)?;
    let mut seen = BTreeSet::new();
    let alarms = diagnosis
        .explained()
        .iter()
        .filter(|explained| explained.is_alarm());
    let causes = alarms.flat_map(|explained| series(&explained.cause));
    let causes: Vec<_> = causes
        .filter(|labels| seen.insert(labels.clone()))
        .collect();
    Some(Made {
        time: Instant::now(),
        causes: families(&causes),
        observations: observations::families(view),
    })
}

/// One for each peer, where a cause stands for several.
fn series(cause: &Cause) -> impl Iterator<Item = Labels> {
    let peers = cause
        .peers
        .iter()
        .map(Some)
        .chain(cause.peers.is_empty().then_some(None));
    peers.map(|peer| {
        let labels = [
            Some(label("cause", cause.told_as.name())),
            Some(label("severity", cause.severity.name())),
            Some(label("end", cause.end.name())),
            cause
                .object
                .local()
                .filter(|_| peer.is_none())
                .map(|nid| label("nid", nid)),
            peer.map(|nid| label("peer_nid", nid)),
            cause.net.map(|net| label("net", net)),
        ];
        labels.into_iter().flatten().collect()
    })
}

#[cfg(test)]
mod tests {
    use lnet_diagnosis::node::Diagnosis;

    use super::*;
    use crate::views::export::prometheus::render;

    #[test]
    fn a_node_that_cannot_tell_itself_from_its_gateways_names_them() {
        let routes = ["B", "B2", "C"].map(|gateway| {
            format!("route net=tcp gateway={gateway} state=down failed_test=gateway_alive")
        });
        let heard = ["B", "B2", "C"]
            .map(|nid| format!("peer_ni primary_nid={nid} peer_nid={nid} last_alive=9"));
        let text = format!(
            "ni local_nid=A\n{}\n{}",
            routes.join("\n"),
            heard.join("\n")
        );
        let diagnosis = Diagnosis::of(Origin::Snapshot, &[&*text; 2]);
        let cause = &diagnosis.explained()[0].cause;
        assert_eq!(cause.kind.name(), "ni-isolated");
        let page = render(families(&series(cause).collect::<Vec<_>>()).into());
        for nid in ["10.0.1.1@o2ib", "10.0.2.1@o2ib"] {
            let labels = format!(
                r#"cause="gateway-down",severity="critical",end="unknown",peer_nid="{nid}",net="tcp""#
            );
            assert!(page.contains(&labels), "{page}");
        }
    }

    #[test]
    fn causes_that_are_left_out_are_counted() {
        let causes: Vec<_> = (0..40).map(|peer| vec![label("object", peer)]).collect();
        let page = render(families(&causes).into());
        assert_eq!(page.matches("\nlnet_cause{").count(), 32);
        assert!(page.contains("\nlnet_causes_omitted 8\n"));
    }
}
