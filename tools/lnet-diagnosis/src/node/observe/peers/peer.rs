// SPDX-License-Identifier: MIT OR Apache-2.0

//! What is known of one peer that has symptoms, on all its rails.

use std::time::SystemTime;

use lnet_sysfs::Nid;

use crate::causes::Severity;
use crate::model::levels::{is_remote, is_unhealthy};
use crate::node::observe::sorting::Sorting;
use crate::node::rules::waiting::is_stalled;
use crate::node::rules::{Rule, Symptom};
use crate::node::window::Window;
use crate::node::window::evidence::{Failure, Stage, Wait};

pub struct Peer<'a> {
    pub window: &'a Window,
    pub primary: Nid,
    pub symptoms: Vec<&'a Symptom>,
    /// Its NIDs on this node's nets.
    pub rails: Vec<Nid>,
    /// Those that are stalled, and the failures, apart from any of a broken NI.
    pub waits: Vec<&'a Wait>,
    pub failures: Vec<&'a Failure>,
    pub is_heard: bool,
    pub is_gateway: bool,
}

impl<'a> Peer<'a> {
    pub fn new(sorting: &Sorting<'a>, primary: Nid, symptoms: Vec<&'a Symptom>) -> Self {
        let (window, sample) = (sorting.window, sorting.window.last());
        let nis = sample.peer(primary);
        let mut nids: Vec<_> = nis.iter().map(|ni| ni.nid).collect();
        if !nids.contains(&primary) {
            nids.push(primary);
        }
        let is_cut_off = |nid: Nid| {
            let mut own = sample
                .nis
                .iter()
                .filter(|ni| ni.nid.net() == nid.net())
                .peekable();
            own.peek().is_some() && own.all(|ni| sorting.is_broken(ni.nid))
        };
        nids.retain(|nid| !is_cut_off(*nid));
        let waits = nids
            .iter()
            .flat_map(|nid| window.evidence().waits_for(*nid));
        // An older message that has no reply is then probably behind one that is not delivered.
        let lacks_a_reply =
            (waits.clone()).any(|wait| wait.stage >= Stage::Response && is_stalled(window, wait));
        let waits = waits.filter(|wait| {
            let is_in_the_way =
                lacks_a_reply && wait.stage < Stage::Response && !window.hears(wait.nid);
            let is_broken = |wait: &Wait| wait.local.is_some_and(|local| sorting.is_broken(local));
            // A message that a broken NI has also holds one of the peer's credits.
            let is_held = wait.stage == Stage::Credit
                && window.evidence().waits_for(wait.nid).iter().any(is_broken);
            (is_stalled(window, wait) || is_in_the_way) && !is_broken(wait) && !is_held
        });
        let failures = nids
            .iter()
            .flat_map(|nid| window.evidence().failures_of(*nid));
        let rails: Vec<_> = nids
            .iter()
            .copied()
            .filter(|nid| !is_remote(sample, *nid))
            .collect();
        Self {
            window,
            primary,
            symptoms,
            waits: waits.collect(),
            failures: failures
                .filter(|failure| !sorting.is_broken(failure.local))
                .collect(),
            is_heard: rails.iter().any(|nid| window.hears(*nid)),
            is_gateway: nis.iter().any(|ni| ni.gateway() == Some(1))
                || window.evidence().is_gateway(primary),
            rails,
        }
    }

    pub fn has(&self, rule: Rule) -> bool {
        self.symptoms.iter().any(|symptom| symptom.rule == rule)
    }

    pub fn waits_at(&self, stage: Stage) -> impl Iterator<Item = &&'a Wait> {
        self.waits.iter().filter(move |wait| wait.stage == stage)
    }

    pub fn last_heard(&self) -> Option<SystemTime> {
        self.rails
            .iter()
            .filter_map(|nid| self.window.last_heard(*nid))
            .max()
    }

    /// The failures since which nothing has come from the NID. `last_alive` is in whole seconds.
    pub fn standing_failures(&self) -> impl Iterator<Item = &&'a Failure> {
        self.failures.iter().filter(|failure| {
            !self.window.hears(failure.nid)
                && self.window.last_heard(failure.nid) <= Some(failure.time)
        })
    }

    /// The NI that has all of its trouble, if the LND tells, and this node has others on that net.
    pub fn only_local(&self) -> Option<Nid> {
        let recent = self
            .failures
            .iter()
            .filter(|failure| failure.is_recent(self.window));
        let mut locals =
            (self.waits.iter().filter_map(|wait| wait.local)).chain(recent.map(|it| it.local));
        let first = locals.next()?;
        (self.window.has_sibling(first) && locals.all(|local| local == first)).then_some(first)
    }

    /// Whether the LND shows that the network has delivered what was sent. `None` if it shows nothing.
    pub fn is_delivered(&self) -> Option<bool> {
        let (window, sample) = (self.window, self.window.last());
        let has_tree = |nid: &Nid| nid.net().lnd().is_some_and(|lnd| sample.lnd(lnd).is_some());
        let mut waits = self
            .rails
            .iter()
            .flat_map(|nid| window.evidence().waits_for(*nid));
        let mut paths = window
            .steps()
            .flat_map(|step| self.rails.iter().flat_map(|nid| step.paths_of(*nid)));
        self.rails.iter().all(has_tree).then(|| {
            !waits.any(|wait| matches!(wait.stage, Stage::Connection | Stage::Acknowledgement))
                && !self
                    .failures
                    .iter()
                    .any(|failure| failure.is_recent(window))
                && !paths.any(|(_, step)| step.retransmits > 0)
        })
    }

    pub fn is_failing(&self, nid: Nid) -> bool {
        let is_undelivered = |wait: &&Wait| {
            wait.nid == nid && (Stage::Credit..=Stage::Acknowledgement).contains(&wait.stage)
        };
        let is_unwell = self
            .window
            .peer_ni(nid)
            .is_some_and(|ni| is_unhealthy(ni.health_value()));
        let is_stalled = |symptom: &&Symptom| {
            symptom.rule == Rule::PeerCredits
                && symptom.finding.severity == Severity::Critical
                && symptom.finding.subject.peer() == Some(nid)
        };
        !self.window.hears(nid)
            && (is_unwell
                || self.window.rise_of(nid).failures > 0
                || self.waits.iter().any(is_undelivered)
                || self.symptoms.iter().any(is_stalled)
                || self.standing_failures().any(|failure| failure.nid == nid))
    }
}
