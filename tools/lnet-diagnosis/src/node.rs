// SPDX-License-Identifier: MIT OR Apache-2.0

//! From windows of samples to symptoms, and from those to causes.

pub mod causes;
pub mod finding;
mod needs;
pub mod report;
pub mod rules;
pub mod window;

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use lnet_sysfs::{NidSet, Sample};

use self::finding::{Severity, Subject};
use self::report::{Explained, MAX_PROBLEMS, Problem, Report};
use self::rules::{Rule, Symptom};
use self::window::Window;
use crate::model::routes;
use crate::model::selection::Selection;
use crate::model::system::Host;

const MAX_WARNINGS: usize = 20;

pub struct Diagnosis {
    report: Report,
    /// The node's name, unless it was not read.
    pub host: Option<String>,
    /// Of the first sample and the last.
    pub times: [SystemTime; 2],
    /// For each rule, the first reason why some sample did not have what it needs.
    unchecked: Vec<Option<String>>,
    pub warnings: BTreeSet<String>,
    pub sample_count: u64,
    pub elapsed: Duration,
    pub window_count: u64,
    longest_window: Duration,
    /// Some sample lacked peers, routes or NIs that its source should have given, or is damaged.
    pub is_partial: bool,
    selection: Option<Selection>,
}

impl Diagnosis {
    pub fn new(first: &Sample, nids: Option<NidSet>) -> Self {
        let mut diagnosis = Self {
            report: Report::default(),
            host: Host::of(first).map(|host| host.name.into()),
            times: [first.time; 2],
            unchecked: vec![None; Rule::ALL.len()],
            warnings: BTreeSet::new(),
            sample_count: 0,
            elapsed: Duration::ZERO,
            window_count: 0,
            longest_window: Duration::ZERO,
            is_partial: false,
            selection: nids.map(Selection::new),
        };
        diagnosis.count(first, Duration::ZERO);
        diagnosis
    }

    /// Takes note of a sample that came `elapsed` after the one before.
    pub fn count(&mut self, sample: &Sample, elapsed: Duration) {
        self.sample_count += 1;
        self.times[1] = sample.time;
        self.is_partial |= sample.is_partial() || sample.omits_peers();
        if let Some(selection) = &mut self.selection {
            selection.learn(sample);
        }
        self.elapsed = self.elapsed.saturating_add(elapsed);
        for (rule, reason) in Rule::ALL.iter().zip(&mut self.unchecked) {
            *reason = reason.take().or_else(|| rule.needs().lack(sample));
        }
        sample
            .warnings
            .iter()
            .for_each(|text| self.note(text.clone()));
    }

    pub fn note(&mut self, text: String) {
        let has_room = self.warnings.len() < MAX_WARNINGS || self.warnings.contains(&text);
        self.warnings.insert(match has_room {
            true => text,
            false => format!("notes after the first {MAX_WARNINGS} are left out"),
        });
    }

    /// `offsets` are those of its first and last sample, if they do not count from the first of all.
    pub fn examine(&mut self, window: &Window, offsets: Option<[Duration; 2]>) {
        self.window_count += 1;
        self.longest_window = self.longest_window.max(window.length());
        let seen = offsets.unwrap_or([self.elapsed.saturating_sub(window.length()), self.elapsed]);
        let times = [window.first().time, window.last().time];
        let mut symptoms = rules::check(window);
        let (causes, mut claimed) = causes::explain(window, &symptoms);
        self.report.begin_window(seen);
        // A selected peer's trouble is reported with its cause, even if that is an NI.
        let mut is_wanted = vec![false; causes.len()];
        for (symptom, cause) in symptoms.iter().zip(&claimed) {
            let subject = &symptom.finding.subject;
            is_wanted[*cause] |=
                *subject != Subject::Node && self.is_selected(subject, window.last());
        }
        let causes = causes.into_iter().zip(is_wanted).map(|(cause, is_wanted)| {
            let is_wanted = is_wanted || self.is_selected(&cause.object, window.last());
            is_wanted.then(|| (cause.object.clone(), self.report.add_cause(cause)))
        });
        let causes: Vec<_> = causes.collect();
        // There can be a hundred thousand, so this list shrinks as the report grows.
        while let Some((Symptom { rule, finding }, cause)) = symptoms.pop().zip(claimed.pop()) {
            if symptoms.len() % 4096 == 0 {
                symptoms.shrink_to_fit();
            }
            let cause = causes[cause].as_ref().filter(|(object, _)| {
                *object == finding.subject || self.is_selected(&finding.subject, window.last())
            });
            let Some(&(_, cause)) = cause else {
                self.warnings
                    .insert("there are findings about other objects than those of --nid".into());
                continue;
            };
            let peer_ni = finding.subject.peer().and_then(|nid| window.peer_ni(nid));
            let primary = peer_ni.map(|peer_ni| peer_ni.primary);
            if !self.report.add(Problem {
                rule,
                finding,
                primary,
                seen,
                times,
                cause,
            }) {
                self.warnings.insert(format!(
                    "findings after the first {MAX_PROBLEMS} are left out"
                ));
            }
        }
    }

    /// What is wrong with the whole node is wrong for every NID.
    fn is_selected(&self, subject: &Subject, sample: &Sample) -> bool {
        let Some(selection) = &self.selection else {
            return true;
        };
        let nids: Vec<_> = match subject {
            Subject::Node | Subject::Portal(_) => return true,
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
        self.selection.as_ref().is_some_and(|it| !it.is_found()) && self.report.is_empty()
    }

    /// Worst first.
    pub fn explained(&self) -> Vec<Explained<'_>> {
        self.report.explained()
    }

    pub fn worst(&self) -> Option<Severity> {
        self.report.worst()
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
        Rule::ALL
            .iter()
            .zip(&self.unchecked)
            .filter_map(|(rule, reason)| {
                let reason = reason.as_deref();
                Some((
                    rule.name(),
                    reason.or(rule.needs().lack_of_time(self.longest_window))?,
                ))
            })
    }
}

#[cfg(any(test, feature = "fixtures"))]
impl Diagnosis {
    /// Of windows of two samples, each from one [fixture](crate::model::fixture) text, a second apart.
    pub fn of(origin: lnet_sysfs::Origin, texts: &[&str]) -> Self {
        Self::over(origin, texts, 2)
    }

    /// The same, with windows of `count` samples.
    pub fn over(origin: lnet_sysfs::Origin, texts: &[&str], count: usize) -> Self {
        let mut samples = (0..).zip(texts).map(|(second, text)| {
            let mut changed = crate::model::fixture::sample(second, text);
            changed.origin = origin;
            changed
        });
        let mut window = Window::new(samples.next().unwrap(), count, jiff::tz::TimeZone::UTC);
        let mut diagnosis = Self::new(window.last(), None);
        for sample in samples {
            diagnosis.count(&sample, Duration::from_secs(1));
            window.push(sample);
            if window.is_full() {
                diagnosis.examine(&window, None);
            }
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
        let explained = diagnosis.explained();
        let ([problem], 1) = (&explained[0].symptoms[..], explained.len()) else {
            panic!("expected one problem")
        };
        assert_eq!(
            (problem.rule.name(), diagnosis.status()),
            ("health", "critical")
        );
        assert_eq!(problem.seen.map(|time| time.as_secs()), [1, 3]);
        assert_eq!(problem.primary, "10.0.1.1@o2ib".parse().ok());
    }

    #[test]
    fn trouble_that_returns_after_five_quiet_minutes_is_another_finding() {
        let seen_with_pause = |seconds: usize| {
            let healths = [vec![0; 3], vec![1000; seconds], vec![0; 3]].concat();
            let texts: Vec<_> = (healths.iter())
                .map(|health| format!("peer_ni primary_nid=B peer_nid=B2 health_value={health}"))
                .collect();
            let texts: Vec<_> = texts.iter().map(String::as_str).collect();
            let diagnosis = Diagnosis::of(Origin::Snapshot, &texts);
            let explained = diagnosis.explained();
            let seen = explained.iter().map(|explained| explained.symptoms[0].seen);
            seen.map(|seen| seen.map(|time| time.as_secs()))
                .collect::<Vec<_>>()
        };
        assert_eq!(seen_with_pause(200), [[0, 205]]);
        assert_eq!(seen_with_pause(400), [[0, 2], [403, 405]]);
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
