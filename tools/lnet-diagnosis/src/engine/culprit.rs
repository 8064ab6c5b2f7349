// SPDX-License-Identifier: MIT OR Apache-2.0

//! A part that is held to be at fault in one episode, with its cause and all that it explains.

use lnet_sysfs::Nid;

use super::episodes::{self, Outcome, Span};
use super::part::{Basis, Part};
use super::seen::Seen;
use super::site::Site;
use crate::causes::{Harm, Kind, Severity};
use crate::limits::{QUIET, quorum};
use crate::nodes::{Id, Nodes};
use crate::view::Role;

pub struct Culprit<'a> {
    pub cause: Kind,
    pub part: Part,
    /// The parts that would explain the same.
    pub others: Vec<Part>,
    pub basis: Basis,
    pub severity: Severity,
    pub times: Span,
    /// The complaint that describes it best: its own, or one of those against it.
    pub lead: Option<Seen<'a>>,
    pub seen: Vec<Seen<'a>>,
    /// Complaints also end when nobody asks any more.
    pub(super) works_afterwards: bool,
}

impl<'a> Culprit<'a> {
    pub(super) fn alone(site: &Site<'_>, seen: Seen<'a>) -> Self {
        let is_own = seen.harm.is_own_fault() || seen.complaint.peer.is_empty();
        let other = seen
            .accused
            .map(Part::Node)
            .or(seen.net(site.nodes).map(Part::Net));
        let part = other.filter(|_| !is_own).unwrap_or(seen.own_part());
        Self {
            cause: seen.complaint.cause,
            part,
            others: Vec::new(),
            basis: Basis::Alone,
            severity: seen.complaint.severity,
            times: seen.times,
            lead: Some(seen),
            seen: vec![seen],
            works_afterwards: site.works_after(part, seen.times[1]),
        }
    }

    pub fn nodes(&self) -> impl Iterator<Item = Id> {
        let more = match &self.basis {
            Basis::Compared(proof) => &proof.more[..],
            _ => &[],
        };
        self.part.node().into_iter().chain(more.iter().copied())
    }

    /// Whether the complaint is of its time, and of a harm that its cause does.
    pub(super) fn fits(&self, seen: &Seen<'_>) -> bool {
        self.cause.explains(seen.harm) && episodes::are_near(self.times, seen.times)
    }

    /// The same for one of which its node `id` is an end, and whose messages cross its part.
    pub(super) fn explains(&self, site: &Site<'_>, id: Id, seen: &Seen<'_>) -> bool {
        let (nodes, is_witness) = (site.nodes, seen.witness == id);
        let is_cut = seen.harm.cuts_off() || seen.harm == Harm::Residue;
        let other_is_gone = seen
            .accused
            .is_some_and(|other| nodes.is_gone(other, seen.times));
        let other_runs = !other_is_gone
            && seen
                .accused
                .is_some_and(|other| nodes[other].unread.is_none());
        let fits = match self.basis {
            _ if !is_witness || !seen.harm.cuts_off() => self.fits(seen),
            // A node that others find at fault is also why it does not reach those that run.
            Basis::Inferred => other_runs && episodes::are_near(self.times, seen.times),
            _ => !other_is_gone && self.fits(seen),
        };
        if !fits {
            return false;
        }
        let Part::Ni(_, own) = self.part else {
            return true;
        };
        let nids = match is_witness {
            true => seen.near_nids(nodes),
            false if matches!(seen.harm, Harm::Route | Harm::Unexplained) || seen.is_indirect() => {
                Vec::new()
            }
            false => seen.far_nids(nodes),
        };
        let is_broken = |nid: &Nid| {
            let mut faults = site.own(id, seen.times);
            *nid == own || faults.any(|it| it.is_alarm() && it.complaint.nid == Some(*nid))
        };
        // One NI does not cut a node off from a peer while another NI could reach it.
        let needs_all = is_witness && is_cut && !other_runs;
        nids.is_empty() || nids.contains(&own) && (!needs_all || nids.iter().all(is_broken))
    }

    /// Whether there is more against it than complaints that may be stray.
    pub fn is_confirmed(&self, nodes: &Nodes) -> bool {
        let id = self.part.node();
        let own = self
            .seen
            .iter()
            .filter(|seen| Some(seen.witness) == id && seen.harm.cuts_off());
        let direct = self
            .seen
            .iter()
            .filter(|seen| seen.accused == id || Some(seen.witness) == id);
        matches!(self.basis, Basis::Own | Basis::Compared(_))
            || id.is_some_and(|id| nodes[id].is_silent())
            || self.lead.is_some_and(|lead| lead.is_past_failure())
            || own.count() > 1
            || nodes.has_quorum(direct.map(|seen| seen.witness), quorum)
    }

    /// Of a node whose role is not known, it is a client if it is among clients and none of them misses it.
    pub fn is_client(&self, nodes: &Nodes) -> bool {
        self.part.node().is_some_and(|id| {
            let mut accusers = self.seen.iter().filter(|seen| seen.accused == Some(id));
            match nodes[id].role {
                Role::None => {
                    nodes[id]
                        .nis
                        .iter()
                        .any(|ni| nodes.client_nets.contains(&ni.nid.net()))
                        && !nodes.is_gateway(id)
                        && !accusers.any(|seen| nodes[seen.witness].role == Role::Client)
                }
                role => role == Role::Client,
            }
        })
    }

    /// The complaints that give its times: its own if it reports the fault, and not those of its after-effects.
    pub fn main(&self) -> Vec<&Seen<'a>> {
        let weight = |seen: &Seen<'_>| {
            let is_own = matches!(self.basis, Basis::Own) && seen.harm.is_own_fault();
            (seen.is_alarm(), is_own, !seen.is_symptom())
        };
        let most = self.seen.iter().map(weight).max();
        self.seen
            .iter()
            .filter(|seen| Some(weight(seen)) == most)
            .collect()
    }

    pub fn outcome(&self, nodes: &Nodes) -> Outcome {
        let lasting = self
            .seen
            .iter()
            .filter(|seen| seen.is_alarm() && !seen.is_symptom());
        let quiet =
            |seen: &Seen<'_>| nodes[seen.witness].times[1].saturating_sub(seen.complaint.times[1]);
        match lasting.chain(self.main()).map(quiet).min() {
            None | Some(0) => Outcome::GoesOn,
            Some(quiet) if u128::from(quiet) >= QUIET.as_millis() && self.works_afterwards => {
                Outcome::Recovered
            }
            Some(_) => Outcome::NotSeenSince,
        }
    }

    /// What else may be at fault, and the test that decides it.
    pub fn test(&self, nodes: &Nodes, name: impl Fn(Part) -> String) -> Option<String> {
        let others: Vec<_> = self.others.iter().map(|part| name(*part)).collect();
        let lead = self
            .seen
            .iter()
            .filter(|seen| seen.is_alarm())
            .min_by_key(|seen| {
                (
                    seen.is_indirect(),
                    seen.nid(nodes).is_none(),
                    seen.nid(nodes),
                )
            })
            .filter(|_| !others.is_empty())?;
        let test = match lead.nid(nodes).filter(|_| !lead.is_indirect()) {
            _ if matches!(self.basis, Basis::Own) => "run this again in a few seconds".into(),
            _ if self.cause == Kind::LargeMessagesFail => {
                "try that from each end to a third node".into()
            }
            Some(nid) => format!("run `lnetctl ping {nid}` on a third node"),
            None => "run `lnetstat doctor` on a gateway".into(),
        };
        Some(format!(
            "It may also be {}; to tell, {test}.",
            others.join(", or ")
        ))
    }
}
