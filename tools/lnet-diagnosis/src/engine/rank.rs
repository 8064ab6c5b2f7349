// SPDX-License-Identifier: MIT OR Apache-2.0

//! Which suspect is judged first.

use std::cmp::Reverse;

use lnet_sysfs::Net;

use super::part::{Basis, Part};
use super::seen::Seen;
use super::site::{Proven, Site};
use crate::causes::{Harm, Kind, Severity};
use crate::limits::SEVERAL;
use crate::nodes::{Id, distinct};
use crate::view::Role;

/// How good the evidence against a part is. The best is last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// Answers from a remote net are late, and no node stands out.
    RemoteNet,
    /// Answers through gateways are late from this node, or through it; or it only has errors.
    Remote,
    /// A router's lack of buffers may follow from its peers.
    Buffers,
    /// It is a culprit already, and the messages may have crossed it.
    OnTheWay,
    /// Far more nodes get late answers from it than from other servers.
    StandsOut,
    /// It is an end or the net of a path that fails, and is not seen to work.
    Inferred,
    /// It is complained of, and has no samples.
    Gone,
    /// It has reported a fault, which is over.
    PastFault,
    /// Its settings do not fit the other end's.
    Compared,
    /// It reports a fault.
    Own,
    /// It has a NID or an address that another has too, which misleads both.
    Duplicate,
    /// Half of its nodes fail, and no one node is an end of all that.
    NetDown,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    pub tier: Tier,
    /// Of a fault that a node reports.
    pub fault: Option<(Severity, Reverse<Kind>)>,
    pub complaints: usize,
    pub likelihood: Likelihood,
}

/// It chooses the first of a tie, by these in turn.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Likelihood {
    has_just_failed: bool,
    is_unread: bool,
    is_quiet_net: bool,
    /// A switch drops a frame that is too large at the port by which it enters.
    sends_what_is_too_large: bool,
    /// Nothing is seen to pass it well.
    is_never_well: bool,
    /// One end has the trouble on only one of its NIs.
    is_one_of_its_nis: bool,
    accusations: usize,
    is_node: bool,
    is_no_client: bool,
    is_ni: bool,
}

pub struct Suspect {
    pub part: Part,
    pub basis: Basis,
    /// The complaints that make it one.
    pub places: Vec<usize>,
}

impl Suspect {
    pub fn new(part: Part, basis: Basis, places: Vec<usize>) -> Self {
        Self {
            part,
            basis,
            places,
        }
    }

    /// `None` if nothing is left against it.
    pub fn rank(&self, site: &Site<'_>, is_open: &[bool]) -> Option<Rank> {
        let open = self.places.iter().filter(|place| is_open[**place]);
        let open: Vec<_> = open.map(|place| &site.seen[*place]).collect();
        let (tier, fault) = match (&self.basis, self.part) {
            (Basis::Compared(proof), _) => {
                (proof.stands_alone || !open.is_empty()).then_some(())?;
                let is_duplicate =
                    matches!(proof.cause, Kind::DuplicateNid | Kind::DuplicateAddress);
                (
                    if is_duplicate {
                        Tier::Duplicate
                    } else {
                        Tier::Compared
                    },
                    None,
                )
            }
            (Basis::Own, _) => {
                let own = open.first()?;
                let tier = match own.complaint.times[1] < site.nodes[own.witness].times[1] {
                    _ if own.harm == Harm::Buffers => Tier::Buffers,
                    true => Tier::PastFault,
                    false => Tier::Own,
                };
                (
                    tier,
                    Some((own.complaint.severity, Reverse(own.complaint.cause))),
                )
            }
            (_, Part::Net(net)) => (tier_of_net(site, net, &open)?, None),
            (_, part) => (tier_of_node(site, part.node()?, &open)?, None),
        };
        let id = self.part.node();
        let counts = |seen: &&&Seen<'_>| {
            // That a peer which was never heard does not answer says nothing of this end.
            let is_against_it = !seen.complaint.never_heard || seen.accused == id;
            is_against_it
                && !seen.harm.is_own_fault()
                && (tier != Tier::Inferred || !seen.is_indirect())
        };
        let view = id.map(|id| &site.nodes[id]);
        let counted: Vec<_> = open.iter().filter(counts).collect();
        // Two peers can well fail together, as when they share their power.
        let is_of_few_others = counted.len() < SEVERAL
            && counted
                .iter()
                .all(|seen| seen.is_of_unread_other(site.nodes, id));
        Some(Rank {
            tier,
            fault,
            complaints: if is_of_few_others && tier == Tier::Inferred {
                counted.len().min(1)
            } else {
                counted.len()
            },
            likelihood: Likelihood {
                has_just_failed: open
                    .iter()
                    .flat_map(|seen| site.failures_behind(seen))
                    .any(|sign| sign.own_part() == self.part),
                is_unread: view.is_some_and(|view| view.unread.is_some()),
                is_quiet_net: matches!(self.part, Part::Net(net) if site.is_quiet(net)),
                sends_what_is_too_large: open
                    .iter()
                    .any(|seen| seen.is_of_size() && Some(seen.witness) == id),
                is_never_well: view.is_some_and(|view| {
                    let is_well = |nid| {
                        open.iter()
                            .take(1)
                            .any(|seen| site.nid_works(nid, Proven::Well, seen.moment))
                    };
                    !view
                        .nis
                        .iter()
                        .any(|ni| self.part.has(ni.nid) && is_well(ni.nid))
                }),
                is_one_of_its_nis: open
                    .iter()
                    .any(|seen| seen.complaint.nid.is_some() && seen.own_part() == self.part),
                accusations: open
                    .iter()
                    .filter(|seen| id.is_some() && seen.accused == id && !seen.is_indirect())
                    .count(),
                is_node: id.is_some(),
                is_no_client: view.is_some_and(|view| view.role != Role::Client),
                is_ni: matches!(self.part, Part::Ni(..)),
            },
        })
    }
}

fn tier_of_node(site: &Site<'_>, id: Id, open: &[&Seen<'_>]) -> Option<Tier> {
    let is_missed =
        |seen: &&Seen<'_>| seen.accused == Some(id) && site.nodes.is_gone(id, seen.times);
    match () {
        () if open.is_empty() => None,
        () if open.iter().any(is_missed) => Some(Tier::Gone),
        () if open
            .iter()
            .any(|seen| !seen.is_indirect() && seen.harm != Harm::Unexplained) =>
        {
            Some(Tier::Inferred)
        }
        () if site.nodes.is_gateway(id) || open.iter().all(|seen| !seen.is_indirect()) => {
            Some(Tier::Remote)
        }
        () if site.stands_out_clearly(id) => Some(Tier::StandsOut),
        () => site.stands_out(id).then_some(Tier::Remote),
    }
}

fn tier_of_net(site: &Site<'_>, net: Net, open: &[&Seen<'_>]) -> Option<Tier> {
    let direct: Vec<_> = open.iter().filter(|seen| !seen.is_indirect()).collect();
    let ends = |seen: &Seen<'_>| [Some(seen.witness), seen.accused].into_iter().flatten();
    let members = site.members(net);
    let mut failing = distinct(direct.iter().flat_map(|seen| ends(seen)));
    failing.retain(|id| members.binary_search(id).is_ok());
    let nis = failing.iter().flat_map(|id| &site.nodes[*id].nis);
    let is_most = 2 * failing.len() >= members.len();
    let is_cut = |seen: &&Seen<'_>| seen.harm == Harm::Link || seen.harm.cuts_off();
    let cuts: Vec<_> = direct.iter().copied().copied().filter(is_cut).collect();
    let has_centre = cuts.first().is_none_or(|first| {
        ends(first).any(|centre| cuts.iter().all(|seen| ends(seen).any(|id| id == centre)))
    });
    match () {
        () if is_most && !has_centre && nis.filter(|ni| ni.nid.net() == net).count() >= SEVERAL => {
            Some(Tier::NetDown)
        }
        () if is_most && direct.iter().any(|seen| seen.harm != Harm::Link) => Some(Tier::Inferred),
        () if !direct.is_empty() && direct.len() == open.len() => None,
        () if open.iter().any(|seen| seen.harm == Harm::Route) => Some(Tier::Remote),
        () => (!open.is_empty()).then_some(Tier::RemoteNet),
    }
}
