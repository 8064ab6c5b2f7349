// SPDX-License-Identifier: MIT OR Apache-2.0

//! The engine's culprits in the words of one node, each with its symptoms.

mod cause;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::UNIX_EPOCH;

use jiff::tz::TimeZone;

pub use self::cause::Cause;
use super::finding::Subject;
use super::history::{History, Problem, Problems};
use super::rules::Rule;
use crate::causes::Severity;
use crate::engine::{self, episodes};
use crate::limits::MANY_PEERS;
use crate::nodes::Nodes;
use crate::view::{Complaint, View, milliseconds};

/// A cause, and its symptoms. The first of those stands for it, and there always is one.
pub struct Explained {
    pub cause: Cause,
    pub symptoms: Problems,
}

impl Explained {
    /// A symptom is no worse than its cause: a client that is off has health 0.
    pub fn severity_of(&self, symptom: &Problem) -> Severity {
        symptom.finding.severity.min(self.cause.severity)
    }

    pub fn is_alarm(&self) -> bool {
        self.cause.severity > Severity::Notice
    }

    fn sort_symptoms(&mut self) {
        let (object, symptoms) = (&self.cause.object, &mut self.symptoms);
        symptoms.sort_unstable_by(|a, b| {
            (a.rule, &a.finding.subject).cmp(&(b.rule, &b.finding.subject))
        });
        symptoms.dedup_by(|later, first| {
            let is_same =
                (later.rule, &later.finding.subject) == (first.rule, &first.finding.subject);
            if is_same {
                first.merge(Problem::clone(later));
            }
            is_same
        });
        let own_rule = symptoms
            .iter()
            .map(|it| it.rule)
            .find(|rule| rule.cause() == self.cause.kind);
        let own_rule = own_rule.filter(|_| *object == Subject::Node);
        symptoms.sort_by_key(|problem| {
            let subject = &problem.finding.subject;
            let is_of_object = match object {
                Subject::Peer(nid) if problem.rule != Rule::RoutesDown => {
                    subject.peer() == Some(*nid)
                }
                Subject::Ni(_) => subject == object,
                _ => own_rule.is_none_or(|rule| rule == problem.rule),
            };
            // What is wrong with a setting or with health says less than what waits or fails.
            (
                problem.rule == Rule::Health || !is_of_object,
                problem.rule,
                Reverse(problem.finding.size),
            )
        });
    }
}

/// Runs the engine on a fleet of one. What is worst and goes on is first. The view is given
/// back, with what it has observed.
pub fn of(mut view: View, history: History) -> (Vec<Explained>, View) {
    let mut lasting = history.lasting;
    view.works = history.works;
    let complaints = lasting.iter_mut().map(|it| {
        let complaint = &mut it.observation.complaint;
        let empty = Complaint::new(
            complaint.cause,
            complaint.severity,
            complaint.end,
            complaint.times,
        );
        std::mem::replace(complaint, empty)
    });
    view.complaints = complaints.collect();
    let nodes = Nodes::new(view.into(), UNIX_EPOCH, TimeZone::UTC);
    let all = engine::diagnose(&nodes).into_iter().filter_map(|culprit| {
        let cause = Cause::of(&nodes, &culprit, &lasting)?;
        let problems = culprit
            .seen
            .iter()
            .flat_map(|seen| std::mem::take(&mut lasting[seen.place].problems));
        let symptoms: Vec<_> = problems.collect();
        (!symptoms.is_empty()).then_some(Explained { cause, symptoms })
    });
    let mut all = with_many_as_one(all);
    let view = nodes.into_only_view();
    all.iter_mut().for_each(Explained::sort_symptoms);
    all.sort_by_cached_key(|it| {
        let (cause, size) = (&it.cause, Reverse(it.symptoms[0].finding.size));
        let worst = (!it.is_alarm(), cause.outcome, Reverse(cause.severity));
        (worst, cause.kind, size, cause.object.clone(), cause.seen)
    });
    (all, view)
}

fn with_many_as_one(all: impl Iterator<Item = Explained>) -> Vec<Explained> {
    let (mut alike, mut single) = (BTreeMap::<_, Vec<Explained>>::new(), Vec::new());
    for explained in all {
        match explained.cause.object {
            Subject::Peer(_) => alike
                .entry((explained.cause.kind, explained.is_alarm()))
                .or_default()
                .push(explained),
            _ => single.push(explained),
        }
    }
    let runs = alike
        .into_values()
        .flat_map(|all| episodes::of(all, |it| it.cause.times.map(milliseconds)));
    for mut run in runs {
        if run.len() < MANY_PEERS {
            single.append(&mut run);
            continue;
        }
        run.sort_by(|a, b| a.cause.object.cmp(&b.cause.object));
        let cause = Cause::of_many(run.iter().map(|it| &it.cause));
        let symptoms = run.into_iter().flat_map(|it| it.symptoms).collect();
        single.extend(cause.map(|cause| Explained { cause, symptoms }));
    }
    single
}
