// SPDX-License-Identifier: MIT OR Apache-2.0

//! A part that is held to be at fault in one episode, with its cause and all that it explains.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use lnet_sysfs::Nid;

use super::episodes::{self, ALWAYS, Outcome, Span};
use super::part::{Basis, Part};
use super::rank::{Suspect, Tier};
use super::seen::Seen;
use super::site::{Proven, Site};
use super::suspects;
use crate::causes::{End, Harm, Kind};
use crate::limits::{QUIET, quorum};
use crate::node::finding::Severity;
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
    works_afterwards: bool,
}

impl<'a> Culprit<'a> {
    pub(super) fn alone(nodes: &Nodes, seen: Seen<'a>) -> Self {
        let is_own = seen.harm.is_own_fault() || seen.complaint.peer.is_empty();
        let other = seen
            .accused
            .map(Part::Node)
            .or(seen.net(nodes).map(Part::Net));
        Self {
            cause: seen.complaint.cause,
            part: other.filter(|_| !is_own).unwrap_or(seen.own_part()),
            others: Vec::new(),
            basis: Basis::Alone,
            severity: seen.complaint.severity,
            times: seen.times,
            lead: Some(seen),
            seen: vec![seen],
            works_afterwards: is_own,
        }
    }

    pub(super) fn of(site: &Site<'a>, suspect: &Suspect, tier: Tier, seen: Vec<Seen<'a>>) -> Self {
        let worst = seen.iter().map(|seen| seen.complaint.severity).max();
        let mut culprit = Self {
            cause: Kind::NetDown,
            part: suspect.part,
            others: Vec::new(),
            basis: if tier == Tier::Gone {
                Basis::Gone
            } else {
                suspect.basis.clone()
            },
            severity: worst.unwrap_or(Severity::Warning),
            times: episodes::union(seen.iter().map(|seen| seen.times)).unwrap_or(ALWAYS),
            lead: lead(site.nodes, suspect.part, &seen),
            seen,
            works_afterwards: false,
        };
        culprit.works_afterwards = site.works_after(culprit.part, culprit.times[1]);
        match (&culprit.basis, culprit.lead) {
            (Basis::Compared(proof), _) => {
                culprit.cause = proof.cause;
                if proof.cause == Kind::DuplicateNid {
                    culprit.severity = Severity::Critical;
                }
            }
            (Basis::Own, Some(own)) => culprit.cause = own.complaint.cause,
            (_, Some(lead)) if tier != Tier::NetDown => culprit.infer(site, lead, tier),
            _ => {}
        }
        culprit
    }

    /// Finds the tie, and names the cause by what the complaints say and by what the part is.
    fn infer(&mut self, site: &Site<'a>, lead: Seen<'a>, tier: Tier) {
        let (nodes, id) = (site.nodes, self.part.node());
        let runs = tier != Tier::Gone && id.is_some_and(|id| nodes[id].unread.is_none());
        let mut is_between = true;
        self.others = suspects::of(site, &lead).all().collect();
        for seen in self
            .seen
            .iter()
            .filter(|seen| seen.harm != Harm::Unexplained || lead.harm == seen.harm)
        {
            let suspects = suspects::of(site, seen);
            self.others
                .retain(|part| suspects.all().any(|other| other == *part));
            is_between &= suspects.is_between;
        }
        self.others
            .extend(lead.net(nodes).filter(|_| is_between).map(Part::Net));
        self.others
            .extend(self.only_counterpart(site).filter(|_| runs).map(Part::Node));
        let mut listed = vec![id];
        self.others.retain(|part| {
            let is_new = part.node().is_none() || !listed.contains(&part.node());
            listed.push(part.node());
            is_new && *part != self.part && tier != Tier::StandsOut
        });

        let is_gateway = id.is_some_and(|id| nodes.is_gateway(id));
        let down = if is_gateway {
            Kind::GatewayDown
        } else {
            Kind::PeerDown
        };
        self.cause = match (lead.harm, lead.complaint.cause, lead.complaint.end) {
            (Harm::Silence, ..) if id.is_none() => Kind::NetDown,
            (Harm::Silence, ..) if is_between => Kind::PathDown,
            (Harm::Silence, kind, _) if runs && kind != Kind::PortFiltered => Kind::NiIsolated,
            (_, Kind::PeerDown | Kind::GatewayDown, _) => down,
            (_, Kind::RoutesDown | Kind::Errors | Kind::NoReply, _) if tier == Tier::Gone => down,
            (_, Kind::PeerSlow, End::Path) if runs && !is_between => Kind::NiSlow,
            (_, Kind::NoReply, End::Gateway) => Kind::GatewayNotRouting,
            (_, kind, _) => kind,
        };
        // A sign of a fault is too weak to make a suspect, and says why one fails.
        let signs = id.into_iter().flat_map(|id| site.own(id, self.times));
        let mut signs = signs.filter(|sign| !sign.is_alarm() && self.is_shown_by(sign));
        if let Some(sign) = signs.next().copied() {
            (self.cause, self.lead) = (sign.complaint.cause, Some(sign));
        }
    }

    /// One path that fails can always be the other end's doing, unless both ends find it silent
    /// and that end is well with a third.
    fn only_counterpart(&self, site: &Site<'_>) -> Option<Id> {
        let id = self.part.node()?;
        let mut others = self.seen.iter().map(|seen| match seen.witness == id {
            true => seen.accused,
            false => Some(seen.witness).filter(|_| seen.harm != Harm::Route),
        });
        let first = others.next()??;
        let finds_silence = |witness| {
            self.seen
                .iter()
                .any(|it| it.witness == witness && it.harm == Harm::Silence)
        };
        let moment = self.lead?.moment;
        let is_well = site.nodes[first]
            .nis
            .iter()
            .any(|ni| site.nid_works(ni.nid, Proven::Well, moment));
        let is_cleared = is_well && finds_silence(id) && finds_silence(first);
        (others.all(|other| other == Some(first)) && !is_cleared).then_some(first)
    }

    fn is_shown_by(&self, sign: &Seen<'_>) -> bool {
        let is_here = match (self.part, sign.complaint.nid) {
            (Part::Ni(_, nid), Some(of_sign)) => nid == of_sign,
            _ => true,
        };
        is_here
            && match sign.complaint.cause {
                Kind::PortMismatch => self.cause == Kind::PeerLnetDown,
                Kind::CpuStarved | Kind::MemoryStarved => {
                    matches!(self.cause.harm(), Harm::Delay | Harm::Hang)
                }
                Kind::LinkFlapping | Kind::IpRule | Kind::IpRoute | Kind::Arp => {
                    self.cause == Kind::NiIsolated
                }
                _ => false,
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
        let is_silent = |id: Id| nodes[id].unread.as_ref().is_some_and(|it| it.is_silent);
        let direct = self
            .seen
            .iter()
            .filter(|seen| seen.accused == id || Some(seen.witness) == id);
        matches!(self.basis, Basis::Own | Basis::Compared(_))
            || id.is_some_and(is_silent)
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
            .find(|seen| seen.is_alarm())
            .filter(|_| !others.is_empty())?;
        let test = match lead.nid(nodes).filter(|_| !lead.is_indirect()) {
            Some(nid) => format!("run `lnetctl ping {nid}` on a third node"),
            None => "run `lnetstat doctor` on a gateway".into(),
        };
        Some(format!(
            "It may also be {}; to tell, {test}.",
            others.join(", or ")
        ))
    }
}

/// One of the most common kind. What cuts off counts before what delays, unless only that has a quorum.
fn lead<'a>(nodes: &Nodes, part: Part, seen: &[Seen<'a>]) -> Option<Seen<'a>> {
    let is_named = |seen: &&Seen<'_>| seen.accused == part.node();
    let any_is_named = seen.iter().any(|seen| is_named(&seen));
    let named = seen.iter().filter(|seen| is_named(seen) == any_is_named);
    let (cuts, delays): (Vec<_>, Vec<_>) = named.partition(|seen| seen.harm.cuts_off());
    let has_quorum = |all: &[&Seen<'_>]| nodes.has_quorum(all.iter().map(|it| it.witness), quorum);
    let is_of_delays = cuts.is_empty() || !has_quorum(&cuts) && has_quorum(&delays);
    let mut by_kind = BTreeMap::<_, Vec<_>>::new();
    for seen in if is_of_delays { delays } else { cuts } {
        by_kind.entry(seen.complaint.cause).or_default().push(seen);
    }
    let alike = by_kind
        .into_values()
        .min_by_key(|alike| (alike[0].harm == Harm::Unexplained, Reverse(alike.len())))?;
    alike
        .into_iter()
        .copied()
        .min_by_key(|seen| Reverse((seen.complaint.severity, seen.times[1])))
}
