// SPDX-License-Identifier: MIT OR Apache-2.0

//! What the windows have shown, each with the time for which it lasted.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use lnet_sysfs::Nid;

use super::finding::{Finding, Subject};
use super::observe::{Observation, Observed};
use super::rules::{Rule, Symptom};
use crate::causes::Kind;
use crate::limits::QUIET;
use crate::view::Works;

/// Past this many of each, more of a long recording adds nothing but memory.
pub const MOST: usize = 1 << 18;
/// By then the trouble has shown at its other end too.
const SETTLED: u32 = 3;

/// The worst that a rule found of one subject, in one episode.
#[derive(Clone)]
pub struct Problem {
    pub rule: Rule,
    pub finding: Finding,
    /// The primary NID of the subject's peer.
    pub primary: Option<Nid>,
    /// The start of the first window that showed it, and the end of the last.
    pub seen: [Duration; 2],
    /// The same by the clock.
    pub times: [SystemTime; 2],
    /// By `--nid`.
    pub is_selected: bool,
}

impl Problem {
    pub fn merge(&mut self, other: Self) {
        if other.seen[0] < self.seen[0] {
            (self.seen[0], self.times[0]) = (other.seen[0], other.times[0]);
        }
        if other.seen[1] > self.seen[1] {
            (self.seen[1], self.times[1]) = (other.seen[1], other.times[1]);
        }
        if (other.finding.severity, other.finding.size) > (self.finding.severity, self.finding.size)
        {
            self.finding = other.finding;
        }
    }
}

/// Boxes, as a hundred thousand of them can be moved and sorted.
pub type Problems = Vec<Box<Problem>>;

/// All that one window has shown.
pub struct Examined {
    pub symptoms: Vec<Symptom>,
    /// For each of them, its [`Problem::primary`] and whether it is selected.
    pub about: Vec<(Option<Nid>, bool)>,
    pub observed: Observed,
    pub seen: [Duration; 2],
    pub times: [SystemTime; 2],
}

pub struct Lasting {
    pub observation: Observation,
    /// As those of a [`Problem`].
    pub seen: [Duration; 2],
    pub problems: Problems,
    windows: u32,
}

#[derive(Default)]
pub struct History {
    pub lasting: Vec<Lasting>,
    pub works: Vec<Works>,
    pub has_overflowed: bool,
    /// The last window's. It is added only once that window's memory can be reused.
    pub unsettled: Option<Examined>,
    /// Where the latest of its kind is. One window has no two alike, so it needs none.
    latest: HashMap<Key, usize>,
    /// Where each problem is among those of its observation, likewise.
    problems: HashMap<(usize, Rule, Subject), usize>,
    /// Those of the last window, which are not in the two maps yet.
    fresh: Vec<usize>,
    problem_count: usize,
    latest_works: HashMap<Nid, usize>,
}

type Key = (Kind, Subject, Option<Nid>, bool);

fn key(it: &Observation) -> Key {
    (
        it.complaint.cause,
        it.object.clone(),
        it.complaint.nid,
        it.is_alarm(),
    )
}

impl History {
    pub fn settle(&mut self) {
        let Some(Examined {
            mut symptoms,
            mut about,
            mut observed,
            seen,
            times,
        }) = self.unsettled.take()
        else {
            return;
        };
        self.index();
        observed
            .works
            .into_iter()
            .for_each(|works| self.add_works(works));
        let observations = observed.observations.into_iter();
        let places: Vec<_> = observations.map(|it| self.add(it, seen)).collect();
        // This list shrinks as the history grows.
        while let Some((Symptom { rule, finding }, (primary, is_selected))) =
            symptoms.pop().zip(about.pop())
        {
            if symptoms.len() % 4096 == 0 {
                symptoms.shrink_to_fit();
            }
            let problem = Problem {
                rule,
                finding,
                primary,
                seen,
                times,
                is_selected,
            };
            let links = observed
                .links
                .partition_point(|(of, _)| *of < symptoms.len());
            let links = observed.links.drain(links..);
            for (problem, (_, at)) in std::iter::repeat_n(problem, links.len()).zip(links) {
                self.has_overflowed |= !places[at].is_some_and(|at| self.add_problem(at, problem));
            }
        }
    }

    fn index(&mut self) {
        for at in std::mem::take(&mut self.fresh) {
            let lasting = &self.lasting[at];
            self.latest.insert(key(&lasting.observation), at);
            for (place, problem) in lasting.problems.iter().enumerate() {
                self.problems
                    .insert((at, problem.rule, problem.finding.subject.clone()), place);
            }
        }
    }

    /// Returns its place, if there is room for it.
    fn add(&mut self, mut new: Observation, seen: [Duration; 2]) -> Option<usize> {
        let known = self.latest.get(&key(&new)).copied();
        let known = known.filter(|at| seen[0].saturating_sub(self.lasting[*at].seen[1]) <= QUIET);
        let Some(at) = known else {
            (self.lasting.len() < MOST).then_some(())?;
            self.fresh.push(self.lasting.len());
            self.lasting.push(Lasting {
                observation: new,
                seen,
                problems: Vec::new(),
                windows: 1,
            });
            return Some(self.lasting.len() - 1);
        };
        let known = &mut self.lasting[at];
        let (old, complaint) = (&known.observation.complaint, &mut new.complaint);
        (known.seen[1], known.windows) = (seen[1], known.windows.saturating_add(1));
        complaint.times = [old.times[0], complaint.times[1].max(old.times[0])];
        complaint.severity = complaint.severity.max(old.severity);
        complaint.neighbour = complaint.neighbour.take().or(old.neighbour.clone());
        if known.windows > SETTLED {
            complaint.moment = old.moment;
        }
        known.observation = new;
        Some(at)
    }

    /// False if there is no room for it.
    fn add_problem(&mut self, at: usize, new: Problem) -> bool {
        let (problems, key) = (
            &mut self.lasting[at].problems,
            (at, new.rule, new.finding.subject.clone()),
        );
        if let Some(place) = self.problems.get(&key) {
            problems[*place].merge(new);
            return true;
        } else if self.problem_count >= MOST {
            return false;
        }
        if self.fresh.binary_search(&at).is_err() {
            self.problems.insert(key, problems.len());
        }
        problems.push(new.into());
        self.problem_count += 1;
        true
    }

    fn add_works(&mut self, new: Works) {
        let known = self
            .latest_works
            .get(&new.nid)
            .map(|at| &mut self.works[*at]);
        match known.filter(|it| {
            it.is_well == new.is_well && (it.times[0]..=it.times[1]).contains(&new.times[0])
        }) {
            Some(known) => known.times[1] = new.times[1],
            None => {
                if self.works.len() >= MOST {
                    self.forget_works();
                }
                self.latest_works.insert(new.nid, self.works.len());
                self.works.push(new);
            }
        }
    }

    /// The older half. Without them an early episode has more ties.
    fn forget_works(&mut self) {
        self.works.sort_by_key(|works| works.times[1]);
        self.works.drain(..MOST / 2);
        self.latest_works = self.works.iter().map(|works| works.nid).zip(0..).collect();
    }
}
