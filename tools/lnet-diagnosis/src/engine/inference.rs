// SPDX-License-Identifier: MIT OR Apache-2.0

//! Makes a culprit of a suspect: its cause, and the parts that tie with it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::culprit::Culprit;
use super::episodes::{self, ALWAYS};
use super::part::{Basis, Part};
use super::rank::{Suspect, Tier};
use super::seen::Seen;
use super::site::{Proven, Site};
use super::suspects;
use crate::causes::{End, Harm, Kind, Severity};
use crate::limits::{SEVERAL, quorum};
use crate::nodes::{Id, Nodes};
use crate::view::Milliseconds;

impl<'a> Culprit<'a> {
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
            (Basis::Own, Some(own)) => {
                culprit.cause = own.complaint.cause;
                culprit.others.extend(may_spread(site, &own));
            }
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
        // Those that are routed to a net cannot tell it from one of its nodes.
        let is_vague =
            |seen: &Seen<'_>| seen.harm == Harm::Unexplained || id.is_none() && seen.is_indirect();
        for seen in self
            .seen
            .iter()
            .filter(|seen| !is_vague(seen) || is_vague(&lead))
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
        let is_alone = |seen: &Seen<'_>| !seen.is_indirect() && seen.is_of_unread_other(nodes, id);
        let is_named = self
            .others
            .iter()
            .any(|part| part.node().is_some() && part.node() != id);
        self.others
            .extend((!is_named && self.seen.iter().all(is_alone)).then_some(Part::Peers));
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
        // A sign of a fault raises no alarm, and says why a suspect fails.
        let signs = id.into_iter().flat_map(|id| site.own(id, self.times));
        let mut signs = signs.filter(|sign| !sign.is_alarm() && self.is_shown_by(sign));
        self.follow(self.failure(site).or(signs.next()));
    }

    /// A node that has stopped LNet, and has failed since, is at fault for that.
    pub(super) fn look_past_a_stop(&mut self, site: &Site<'a>) {
        if self.cause.harm() == Harm::Stopped {
            self.follow(
                self.failure(site)
                    .filter(|sign| sign.lasts_until(self.times[1])),
            );
        }
    }

    fn failure<'s>(&self, site: &'s Site<'a>) -> Option<&'s Seen<'a>> {
        let mut failures = self.seen.iter().flat_map(|seen| site.failures_behind(seen));
        failures.find(|sign| Some(sign.witness) == self.part.node())
    }

    fn follow(&mut self, sign: Option<&Seen<'a>>) {
        if let Some(sign) = sign {
            (self.cause, self.lead) = (sign.complaint.cause, Some(*sign));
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
}

/// A link that has carried messages until the last samples has only just gone down. The other nodes
/// may have been read a moment before theirs did.
fn may_spread(site: &Site<'_>, own: &Seen<'_>) -> Option<Part> {
    let nid = own.complaint.nid?;
    let is_new = own.moment == Milliseconds::MAX && site.nid_works(nid, Proven::Passes, own.moment);
    (own.complaint.cause == Kind::LinkDown && is_new && site.members(nid.net()).len() >= SEVERAL)
        .then_some(Part::Net(nid.net()))
}

/// One of the most common kind. What cuts off counts before what delays, unless only that has a quorum.
fn lead<'a>(nodes: &Nodes, part: Part, seen: &[Seen<'a>]) -> Option<Seen<'a>> {
    let is_named = |seen: &&Seen<'_>| match part.node() {
        Some(id) => seen.accused == Some(id),
        // Those on the net see more of it than those that are routed to it.
        None => !seen.is_indirect(),
    };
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
