// SPDX-License-Identifier: MIT OR Apache-2.0

//! The step from symptoms to causes.
//!
//! It goes from this node outwards: the node, its NIs, its gateways, its peers. Each claims the
//! symptoms that it explains, so a link that is down is never taken for a dead peer.

mod interfaces;
mod kind;
mod leftovers;
mod peers;
mod routes;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::time::SystemTime;

use lnet_sysfs::Nid;

pub use self::kind::{End, Group, Kind};
use super::finding::{Finding, Severity, Subject};
use super::rules::{Rule, Symptom};
use super::window::Window;

#[derive(Clone, Debug)]
pub struct Cause {
    pub kind: Kind,
    pub object: Subject,
    pub end: End,
    pub severity: Severity,
    /// A sentence. If it is empty, the evidence of the first symptom says it all.
    pub summary: String,
    /// If it is empty, that of the first symptom fits.
    pub remedy: String,
    /// When a peer was last heard.
    pub since: Option<SystemTime>,
    /// That of an NI.
    pub interface: Option<String>,
}

impl Cause {
    pub fn new(kind: Kind, object: Subject, end: End, severity: Severity) -> Self {
        Self {
            kind,
            object,
            end,
            severity,
            summary: String::new(),
            remedy: String::new(),
            since: None,
            interface: None,
        }
    }

    fn saying(self, summary: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            summary: summary.into(),
            remedy: remedy.into(),
            ..self
        }
    }

    fn is_alarm(&self) -> bool {
        self.severity > Severity::Notice
    }
}

/// The causes, and for each symptom the place of its own among them.
pub fn explain(window: &Window, symptoms: &[Symptom]) -> (Vec<Cause>, Vec<usize>) {
    let mut claims = Claims {
        window,
        symptoms,
        causes: Vec::new(),
        places: HashMap::new(),
        claimed: vec![None; symptoms.len()],
        broken: Vec::new(),
    };
    leftovers::of_the_node(&mut claims);
    interfaces::explain(&mut claims);
    routes::explain(&mut claims);
    peers::explain(&mut claims);
    leftovers::explain(&mut claims);
    let claimed = claims.claimed.into_iter().flatten().collect();
    (claims.causes, claimed)
}

struct Claims<'a> {
    window: &'a Window,
    symptoms: &'a [Symptom],
    causes: Vec<Cause>,
    places: HashMap<(Kind, Subject), usize>,
    claimed: Vec<Option<usize>>,
    /// The NIs that cannot carry anything, each with its cause.
    broken: Vec<(Nid, usize)>,
}

impl<'a> Claims<'a> {
    /// The symptoms that no cause has claimed, each with its place.
    fn open(&self) -> impl Iterator<Item = (usize, &'a Symptom)> {
        let symptoms = self.symptoms.iter().enumerate();
        symptoms.filter(|(place, _)| self.claimed[*place].is_none())
    }

    fn find(&self, rule: Rule, subject: &Subject) -> Option<&'a Finding> {
        let mut symptoms = self.symptoms.iter();
        let found = symptoms.find(|found| found.rule == rule && found.finding.subject == *subject);
        found.map(|found| &found.finding)
    }

    /// Returns its place, which is that of an earlier one of the same kind and object.
    fn add(&mut self, mut cause: Cause) -> usize {
        let key = (cause.kind, cause.object.clone());
        *self.places.entry(key).or_insert_with(|| {
            let ni = cause
                .object
                .local()
                .and_then(|nid| self.window.last().ni(nid));
            cause.interface = ni.and_then(|ni| ni.interface()).map(String::from);
            self.causes.push(cause);
            self.causes.len() - 1
        })
    }

    /// Gives a cause the open symptoms that it explains.
    fn claim(&mut self, cause: usize, explains: impl Fn(&Symptom) -> bool) {
        for (claimed, symptom) in self.claimed.iter_mut().zip(self.symptoms) {
            if claimed.is_none() && explains(symptom) {
                *claimed = Some(cause);
            }
        }
    }

    fn is_broken(&self, local: Nid) -> bool {
        self.broken.iter().any(|(nid, _)| *nid == local)
    }

    /// The place of the first cause that would be reported, among those that fit.
    fn first(&self, fits: impl Fn(&Cause) -> bool) -> Option<usize> {
        let causes = self.causes.iter().enumerate();
        let causes = causes.filter(|(_, cause)| fits(cause));
        let first = causes.min_by_key(|(_, cause)| (std::cmp::Reverse(cause.severity), cause.kind));
        first.map(|(place, _)| place)
    }
}
