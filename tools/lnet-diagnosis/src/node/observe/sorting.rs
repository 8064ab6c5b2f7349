// SPDX-License-Identifier: MIT OR Apache-2.0

//! Keeps track of which observation has which symptom.

use std::collections::HashMap;

use lnet_sysfs::Nid;

use super::observation::Observation;
use crate::causes::Kind;
use crate::node::finding::{Finding, Subject};
use crate::node::rules::{Rule, Symptom};
use crate::node::window::Window;

pub struct Sorting<'a> {
    pub window: &'a Window,
    pub symptoms: &'a [Symptom],
    pub observations: Vec<Observation>,
    /// The NIs that cannot carry anything. What waits on them says nothing of a peer.
    pub broken: Vec<Nid>,
    places: HashMap<(Kind, Subject), usize>,
    is_sorted: Vec<bool>,
    links: Vec<(usize, usize)>,
}

impl<'a> Sorting<'a> {
    pub fn new(window: &'a Window, symptoms: &'a [Symptom]) -> Self {
        Self {
            window,
            symptoms,
            observations: Vec::new(),
            broken: Vec::new(),
            places: HashMap::new(),
            is_sorted: vec![false; symptoms.len()],
            links: Vec::new(),
        }
    }

    /// The symptoms that no observation has, each with its place.
    pub fn open(&self) -> impl Iterator<Item = (usize, &'a Symptom)> {
        let symptoms = self.symptoms.iter().enumerate();
        symptoms.filter(|(place, _)| !self.is_sorted[*place])
    }

    pub fn open_where(&self, fits: impl Fn(&Symptom) -> bool) -> Vec<usize> {
        let fitting = self.open().filter(|(_, symptom)| fits(symptom));
        fitting.map(|(place, _)| place).collect()
    }

    pub fn find(&self, rule: Rule, subject: &Subject) -> Option<&'a Finding> {
        let mut symptoms = self.symptoms.iter();
        let found = symptoms.find(|found| found.rule == rule && found.finding.subject == *subject);
        found.map(|found| &found.finding)
    }

    /// Adds it with the symptoms at those places, unless there is one of its kind and object.
    pub fn add(&mut self, new: Observation, symptoms: &[usize]) {
        let (key, severity) = (
            (new.complaint.cause, new.object.clone()),
            new.complaint.severity,
        );
        let at = *self.places.entry(key).or_insert_with(|| {
            self.observations.push(new);
            self.observations.len() - 1
        });
        let complaint = &mut self.observations[at].complaint;
        complaint.severity = complaint.severity.max(severity);
        let first = symptoms
            .iter()
            .min()
            .map(|place| &self.symptoms[*place].finding);
        if let Some(first) = first.filter(|_| complaint.summary.is_empty()) {
            complaint.summary.clone_from(&first.evidence);
        }
        for place in symptoms {
            self.is_sorted[*place] = true;
            self.links.push((*place, at));
        }
    }

    pub fn is_broken(&self, local: Nid) -> bool {
        self.broken.contains(&local)
    }

    pub fn finish(mut self) -> (Vec<Observation>, Vec<(usize, usize)>) {
        self.links.sort_unstable();
        (self.observations, self.links)
    }
}
