// SPDX-License-Identifier: MIT OR Apache-2.0

//! The findings of every window, each subject once for each rule.

pub mod finding;
mod needs;
pub mod rules;
pub mod window;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use lnet_sysfs::recording::Recording;
use lnet_sysfs::{Nid, NidSet, Sample, Source};

use self::finding::{Finding, Severity, Subject};
use self::rules::RULES;
use self::window::Window;
use crate::model::routes;
use crate::model::selection::Selection;
use crate::sources::names::Names;

/// Past these, more of a long recording adds nothing but memory.
const MAX_PROBLEMS: usize = 1 << 18;
const MAX_WARNINGS: usize = 20;

/// The worst that a rule found of one subject.
pub struct Problem {
    pub rule: &'static str,
    pub finding: Finding,
    /// The primary NID of the subject's peer.
    pub primary: Option<Nid>,
    /// The start of the first window that showed it, and the end of the last.
    pub seen: [Duration; 2],
}

pub struct Diagnosis {
    /// By the rule's place in [`RULES`], and the subject.
    problems: BTreeMap<(usize, Subject), Problem>,
    /// For each rule, the first reason why some sample did not have what it needs.
    unchecked: Vec<Option<String>>,
    recording: Option<Recording>,
    pub warnings: BTreeSet<String>,
    pub sample_count: u64,
    pub elapsed: Duration,
    pub window_count: u64,
    /// Some sample lacked peers, routes or NIs that its source should have given.
    is_partial: bool,
    selection: Option<Selection>,
    /// Whether any sample had a NID that is selected.
    has_seen_selected: bool,
    pub names: Names,
}

impl Diagnosis {
    pub fn new(source: &Source, first: &Sample, nids: Option<NidSet>) -> Self {
        let mut diagnosis = Self {
            problems: BTreeMap::new(),
            unchecked: vec![None; RULES.len()],
            recording: source.recording().cloned(),
            warnings: BTreeSet::new(),
            sample_count: 0,
            elapsed: Duration::ZERO,
            window_count: 0,
            is_partial: false,
            selection: nids.map(Selection::new),
            has_seen_selected: false,
            names: Names::default(),
        };
        diagnosis.count(first, Duration::ZERO);
        diagnosis
    }

    /// Takes note of a sample that came `elapsed` after the one before.
    pub fn count(&mut self, sample: &Sample, elapsed: Duration) {
        self.sample_count += 1;
        self.is_partial |= sample.is_partial();
        if let Some(selection) = &mut self.selection {
            selection.learn(sample);
            let mut nids = (sample.peer_nis.iter().map(|ni| ni.nid))
                .chain(sample.nis.iter().map(|ni| ni.nid))
                .chain(
                    sample
                        .lnd_peers
                        .iter()
                        .chain(&sample.failed_peers)
                        .map(|pair| pair.peer),
                );
            self.has_seen_selected |= nids.any(|nid| selection.contains(nid));
        }
        self.elapsed = self.elapsed.saturating_add(elapsed);
        for (rule, reason) in RULES.iter().zip(&mut self.unchecked) {
            *reason = reason.take().or_else(|| rule.needs.lack(sample));
        }
        let room = MAX_WARNINGS.saturating_sub(self.warnings.len());
        self.warnings
            .extend(sample.warnings.iter().take(room).cloned());
    }

    pub fn examine(&mut self, window: &Window) {
        self.window_count += 1;
        let seen = match &self.recording {
            Some(recording) => {
                [window.first(), window.last()].map(|sample| recording.offset(sample.time))
            }
            None => [self.elapsed.saturating_sub(window.length()), self.elapsed],
        };
        let peer_nis = window.last().peer_nis.iter();
        let primaries: HashMap<_, _> = peer_nis
            .map(|peer_ni| (peer_ni.nid, peer_ni.primary))
            .collect();
        // A rule finds nothing in what was not read, so it can still judge the rest.
        for (place, rule) in RULES.iter().enumerate() {
            for finding in (rule.check)(window) {
                if !self.is_selected(&finding.subject, window.last()) {
                    self.warnings.insert(
                        "there are findings about other objects than those of --nid".into(),
                    );
                    continue;
                }
                let primary = finding
                    .subject
                    .peer()
                    .and_then(|nid| primaries.get(&nid).copied());
                self.add(
                    place,
                    Problem {
                        rule: rule.name,
                        finding,
                        primary,
                        seen,
                    },
                );
            }
        }
    }

    /// What is wrong with the whole node is wrong for every NID.
    fn is_selected(&self, subject: &Subject, sample: &Sample) -> bool {
        let Some(selection) = &self.selection else {
            return true;
        };
        let nids: Vec<_> = match subject {
            Subject::Node => return true,
            Subject::RemoteNet(net) => {
                let routes = routes::of(sample)
                    .into_iter()
                    .filter(|route| route.net == *net);
                let behind = sample
                    .peer_nis
                    .iter()
                    .map(|ni| ni.nid)
                    .filter(|nid| nid.net() == *net);
                routes.map(|route| route.gateway).chain(behind).collect()
            }
            _ => subject.peer().into_iter().chain(subject.local()).collect(),
        };
        nids.into_iter().any(|nid| selection.contains(nid))
    }

    /// Whether NIDs were selected, and there was neither such an object nor a finding.
    pub fn has_missed_selection(&self) -> bool {
        self.selection.is_some() && !self.has_seen_selected && self.problems.is_empty()
    }

    fn add(&mut self, place: usize, new: Problem) {
        let key = (place, new.finding.subject.clone());
        if let Some(known) = self.problems.get_mut(&key) {
            known.seen[1] = new.seen[1];
            if (new.finding.severity, new.finding.size)
                > (known.finding.severity, known.finding.size)
            {
                known.finding = new.finding;
            }
        } else if self.problems.len() < MAX_PROBLEMS {
            self.problems.insert(key, new);
        } else {
            self.warnings.insert(format!(
                "findings after the first {MAX_PROBLEMS} are left out"
            ));
        }
    }

    /// Worst first.
    pub fn problems(&self) -> Vec<&Problem> {
        let mut problems: Vec<_> = self.problems.iter().collect();
        problems.sort_by_key(|((place, _), problem)| {
            (
                Reverse(problem.finding.severity),
                *place,
                Reverse(problem.finding.size),
            )
        });
        problems.into_iter().map(|(_, problem)| problem).collect()
    }

    pub fn worst(&self) -> Option<Severity> {
        self.problems
            .values()
            .map(|problem| problem.finding.severity)
            .max()
    }

    /// `warning` or `critical`; otherwise `ok`, or `unknown` if a part could not be read.
    pub fn status(&self) -> &'static str {
        self.worst()
            .filter(|worst| *worst > Severity::Notice)
            .map_or(
                if self.is_partial { "unknown" } else { "ok" },
                Severity::name,
            )
    }

    /// The rules that could not judge every object in every sample, each with the reason.
    pub fn unchecked(&self) -> impl Iterator<Item = (&'static str, &str)> {
        RULES
            .iter()
            .zip(&self.unchecked)
            .filter_map(|(rule, reason)| Some((rule.name, reason.as_deref()?)))
    }
}

#[cfg(test)]
impl Diagnosis {
    /// Of windows of two samples, each from one [fixture](crate::model::fixture) text, a second apart.
    pub fn of(origin: lnet_sysfs::Origin, texts: &[&str]) -> Self {
        let mut samples = (0..).zip(texts).map(|(second, text)| Sample {
            origin,
            ..crate::model::fixture::sample(second, text)
        });
        let mut window = Window::new(samples.next().unwrap(), 2);
        let mut diagnosis = Self::new(&Source::new(), window.last(), None);
        for sample in samples {
            diagnosis.count(&sample, Duration::from_secs(1));
            window.push(sample);
            diagnosis.examine(&window);
        }
        diagnosis
    }
}

#[cfg(test)]
mod tests {
    use lnet_sysfs::Origin;

    use super::*;

    #[test]
    fn a_problem_that_passed_is_kept_at_its_worst_with_its_time() {
        let texts = [1000, 900, 0, 500, 1000]
            .map(|health| format!("peer_ni primary_nid=B peer_nid=B2 health_value={health}"));
        let diagnosis = Diagnosis::of(Origin::Snapshot, &texts.each_ref().map(String::as_str));
        let [problem] = diagnosis.problems()[..] else {
            panic!("expected one problem")
        };
        assert_eq!((problem.rule, diagnosis.status()), ("health", "critical"));
        assert_eq!(problem.seen.map(|time| time.as_secs()), [1, 3]);
        assert_eq!(problem.primary, "10.0.1.1@o2ib".parse().ok());
    }

    #[test]
    fn a_notice_leaves_the_status_ok() {
        let diagnosis = Diagnosis::of(
            Origin::Snapshot,
            &["router_pool cpt=0 pool=tiny credits=5 min_credits=-3"; 2],
        );
        assert_eq!(
            (diagnosis.worst(), diagnosis.status()),
            (Some(Severity::Notice), "ok")
        );
    }
}
