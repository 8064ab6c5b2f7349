// SPDX-License-Identifier: MIT OR Apache-2.0

//! The causes of every window, each with its symptoms, in the order in which they are reported.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use lnet_sysfs::Nid;

use super::causes::{Cause, Kind};
use super::finding::{Finding, Severity, Subject};
use crate::node::rules::Rule;

/// Past these, more of a long recording adds nothing but memory.
pub const MAX_PROBLEMS: usize = 1 << 18;

/// Trouble that returns after this long is another incident.
const QUIET: Duration = Duration::from_secs(300);

/// The worst that a rule found of one subject, in one incident.
pub struct Problem {
    pub rule: Rule,
    pub finding: Finding,
    /// The primary NID of the subject's peer.
    pub primary: Option<Nid>,
    /// The start of the first window that showed it, and the end of the last.
    pub seen: [Duration; 2],
    /// The same by the clock.
    pub times: [SystemTime; 2],
    pub cause: usize,
}

/// A cause, and its symptoms. The first of those stands for it, and there always is one.
pub struct Explained<'a> {
    pub cause: &'a Cause,
    pub symptoms: Vec<&'a Problem>,
}

impl Explained<'_> {
    pub fn summary(&self) -> &str {
        or(&self.cause.summary, &self.symptoms[0].finding.evidence)
    }

    pub fn remedy(&self) -> &str {
        or(&self.cause.remedy, &self.symptoms[0].finding.remedy)
    }

    /// A symptom is no worse than its cause: a client that is off has health 0.
    pub fn severity_of(&self, symptom: &Problem) -> Severity {
        symptom.finding.severity.min(self.cause.severity)
    }

    pub fn is_alarm(&self) -> bool {
        self.cause.severity > Severity::Notice
    }
}

fn or<'a>(text: &'a str, otherwise: &'a str) -> &'a str {
    if text.is_empty() { otherwise } else { text }
}

#[derive(Default)]
pub struct Report {
    problems: Vec<Problem>,
    /// Where the latest is, by its rule and its subject. One window has no two alike, so it needs none.
    known: HashMap<(Rule, Subject), usize>,
    /// How many of `problems` have been put into `known`.
    indexed: usize,
    causes: Vec<Cause>,
    /// Where the latest is, and when it was last seen. A peer has one cause however its trouble
    /// develops, so its key has no kind.
    places: HashMap<(Option<Kind>, Subject), (usize, Duration)>,
    /// The start and the end of this window.
    window: [Duration; 2],
}

impl Report {
    /// Returns the place that a problem of this cause names.
    pub fn add_cause(&mut self, new: Cause) -> usize {
        let is_trouble = matches!(new.object, Subject::Peer(_)) && new.kind != Kind::Setting;
        let key = ((!is_trouble).then_some(new.kind), new.object.clone());
        let known = self
            .places
            .get(&key)
            .filter(|(_, seen)| self.is_recent(*seen));
        let place = known.map_or(self.causes.len(), |(place, _)| *place);
        self.places.insert(key, (place, self.window[1]));
        match self.causes.get_mut(place) {
            Some(known) if rank(&new) <= rank(known) => *known = new,
            Some(_) => {}
            None => self.causes.push(new),
        }
        place
    }

    /// Comes before each window's causes and problems.
    pub fn begin_window(&mut self, window: [Duration; 2]) {
        for (place, problem) in self.problems.iter().enumerate().skip(self.indexed) {
            self.known
                .insert((problem.rule, problem.finding.subject.clone()), place);
        }
        (self.indexed, self.window) = (self.problems.len(), window);
    }

    fn is_recent(&self, seen: Duration) -> bool {
        self.window[0].saturating_sub(seen) <= QUIET
    }

    /// False if there is no room for it.
    pub fn add(&mut self, new: Problem) -> bool {
        let known = self.known.get(&(new.rule, new.finding.subject.clone()));
        let Some(&place) = known.filter(|&&place| self.is_recent(self.problems[place].seen[1]))
        else {
            let has_room = self.problems.len() < MAX_PROBLEMS;
            self.problems.extend(has_room.then_some(new));
            return has_room;
        };
        let known = &mut self.problems[place];
        (known.seen[1], known.times[1]) = (new.seen[1], new.times[1]);
        if rank(&self.causes[new.cause]) < rank(&self.causes[known.cause]) {
            known.cause = new.cause;
        }
        if (new.finding.severity, new.finding.size) > (known.finding.severity, known.finding.size) {
            known.finding = new.finding;
        }
        true
    }

    /// Worst first.
    pub fn explained(&self) -> Vec<Explained<'_>> {
        let causes = self.causes.iter();
        let mut all: Vec<_> = causes
            .map(|cause| Explained {
                cause,
                symptoms: Vec::new(),
            })
            .collect();
        for problem in &self.problems {
            all[problem.cause].symptoms.push(problem);
        }
        all.retain(|explained| !explained.symptoms.is_empty());
        for explained in &mut all {
            let object = &explained.cause.object;
            explained.symptoms.sort_by_key(|&problem| {
                let subject = &problem.finding.subject;
                let is_of_object = match object {
                    Subject::Peer(nid) if problem.rule != Rule::RoutesDown => {
                        subject.peer() == Some(*nid)
                    }
                    Subject::Ni(_) => subject == object,
                    _ => true,
                };
                // What is wrong with a setting or with health says less than what waits or fails.
                (
                    problem.rule == Rule::Health || !is_of_object,
                    problem.rule,
                    Reverse(problem.finding.size),
                    subject,
                )
            });
        }
        all.sort_by_key(|explained| {
            (
                rank(explained.cause),
                Reverse(explained.symptoms[0].finding.size),
                &explained.cause.object,
            )
        });
        all
    }

    pub fn is_empty(&self) -> bool {
        self.problems.is_empty()
    }

    pub fn worst(&self) -> Option<Severity> {
        let causes = self
            .problems
            .iter()
            .map(|problem| &self.causes[problem.cause]);
        causes.map(|cause| cause.severity).max()
    }
}

/// The least comes first.
fn rank(cause: &Cause) -> (Reverse<Severity>, Kind) {
    (Reverse(cause.severity), cause.kind)
}
