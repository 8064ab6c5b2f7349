// SPDX-License-Identifier: MIT OR Apache-2.0

//! Gives each complaint to the node or the net that explains it.
//!
//! What a node knows of itself comes first. Of two nodes that do not reach each other, the one that
//! fails with more of its peers is at fault. Late answers go last, as anything on the way delays them.

mod tally;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use lnet_sysfs::{Net, Nid};

use self::tally::Tally;
pub use self::tally::{Quorum, distinct};
use super::nodes::{Id, Nodes};
use super::view::{Class, Complaint, Milliseconds, Role};
use crate::node::causes::{End, Kind};

/// Views that are shorter than this are of one incident, whatever their clocks say.
const ONE_INCIDENT: Milliseconds = 30 * 60_000;
/// In longer ones, complaints that are further apart than this are of two.
const CLOCK_TOLERANCE: Milliseconds = 10 * 60_000;

#[derive(Clone, Copy)]
pub struct Vote<'a> {
    pub witness: Id,
    pub complaint: &'a Complaint,
    /// The node that the complaint names.
    pub accused: Option<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Culprit {
    Duplicate(Nid),
    /// Most of its nodes are not reached.
    Net(Net),
    /// A node that reports a fault of its own.
    Faulty(Id),
    /// One that reports none.
    Accused(Id),
    /// Answers from a net are late, and no node stands out.
    SlowNet(Net),
    /// Nothing explains it.
    Symptom(Kind),
}

impl Vote<'_> {
    /// The NID by which the witness reaches the peer, if it shares a net with it.
    pub fn nid(&self, nodes: &Nodes) -> Option<Nid> {
        let known = self
            .accused
            .iter()
            .flat_map(|id| &nodes[*id].nis)
            .map(|ni| ni.nid);
        let mut all = self.complaint.peer.iter().copied().chain(known);
        all.find(|nid| nodes[self.witness].is_on(nid.net())).or(self
            .complaint
            .peer
            .first()
            .copied())
    }

    /// The net on which the trouble is.
    fn net(&self, nodes: &Nodes) -> Option<Net> {
        let Complaint {
            cause,
            end,
            nid,
            net,
            ..
        } = *self.complaint;
        let far = net.filter(|_| cause == Kind::GatewayFarSideDown || end == End::Beyond);
        far.or(self.nid(nodes).or(nid).map(Nid::net)).or(net)
    }

    /// A late answer through a gateway is no evidence against that gateway.
    fn target(&self, nodes: &Nodes) -> Option<Id> {
        self.accused
            .filter(|id| self.complaint.end != End::Beyond || !nodes.is_gateway(*id))
    }

    fn is_near(&self, other: &Self, nodes: &Nodes) -> bool {
        let is_short =
            |id: Id| nodes[id].times[1].saturating_sub(nodes[id].times[0]) < ONE_INCIDENT;
        let ([first, last], [other_first, other_last]) =
            (self.complaint.times, other.complaint.times);
        let apart = first
            .saturating_sub(other_last)
            .max(other_first.saturating_sub(last));
        apart <= CLOCK_TOLERANCE || is_short(self.witness) && is_short(other.witness)
    }
}

pub fn count(nodes: &Nodes) -> BTreeMap<Culprit, Vec<Vote<'_>>> {
    let votes = nodes.answering().flat_map(|(witness, view)| {
        view.complaints.iter().map(move |complaint| {
            let accused = complaint.peer.first().and_then(|nid| nodes.owner(*nid));
            Vote {
                witness,
                complaint,
                accused: accused.filter(|_| complaint.class() != Class::OwnFault),
            }
        })
    });
    // LNet pings its own NIDs to restore their health.
    let votes: Vec<_> = votes
        .filter(|vote| vote.accused != Some(vote.witness))
        .collect();
    let tally = Tally::new(nodes, &votes);
    let mut ballot = Ballot {
        nodes,
        cast: BTreeMap::new(),
        open: votes,
    };

    ballot.round(|vote| by_its_ends(&tally, vote));
    by_gateways_and_spread(&tally, &mut ballot);
    by_their_nets(&tally, &mut ballot);
    own_symptoms(&mut ballot);
    ballot.cast
}

/// A failed gateway explains late answers, unless they all come from one node.
fn by_gateways_and_spread(tally: &Tally<'_>, ballot: &mut Ballot<'_>) {
    let nodes = ballot.nodes;
    let (unreached, spread) = (ballot.confirmed(|_| true), tally.spread(&ballot.open));
    let failed = ballot.confirmed(|id| nodes.is_gateway(id));
    let mut failed_by_routes = HashMap::new();
    ballot.round(|vote| {
        let (witness, target) = (&nodes[vote.witness], vote.target(nodes));
        let is_unreached = |id| target.is_some() && unreached.iter().any(|found| found.id == id);
        if let Some(id) = vote
            .accused
            .filter(|id| spread.stands_out_clearly(*id) || is_unreached(*id))
        {
            return Some(Culprit::Accused(id));
        }
        let its_own: &Vec<_> = failed_by_routes
            .entry(Arc::as_ptr(&witness.routes))
            .or_insert_with(|| {
                let used = nodes.gateways_in(&*witness.routes);
                failed
                    .iter()
                    .filter(|found| used.contains(&found.id))
                    .collect()
            });
        let is_routed = vote.net(nodes).is_some_and(|net| !witness.is_on(net));
        if let Some(gateway) = its_own
            .iter()
            .find(|found| is_routed && found.vote.is_near(vote, nodes))
        {
            return Some(gateway.culprit);
        }
        match target? {
            id if tally.is_more_suspect(vote.witness, id, Class::Late) => {
                Some(Culprit::Accused(vote.witness))
            }
            id => spread.stands_out(id).then_some(Culprit::Accused(id)),
        }
    });
}

/// A complaint that names only a net goes to a culprit on that net.
fn by_their_nets(tally: &Tally<'_>, ballot: &mut Ballot<'_>) {
    let (nodes, confirmed) = (ballot.nodes, ballot.confirmed(|id| !tally.is_client(id)));
    ballot.round(|vote| {
        let net = vote
            .net(nodes)
            .filter(|_| vote.complaint.class() != Class::OwnSymptom)?;
        let fits = |found: &&Confirmed<'_>| {
            found.id == vote.witness || vote.target(nodes).is_none() && nodes[found.id].is_on(net)
        };
        let found = confirmed
            .iter()
            .filter(fits)
            .find(|found| found.vote.is_near(vote, nodes));
        Some(found.map_or(Culprit::SlowNet(net), |found| found.culprit))
    });
}

/// A node's queues and errors follow from what it complains of, or is accused of.
fn own_symptoms(ballot: &mut Ballot<'_>) {
    let mut concerned = HashMap::new();
    for found in ballot.confirmed(|_| true).iter().rev() {
        let witnesses = ballot.cast[&found.culprit].iter().map(|vote| vote.witness);
        concerned.extend(witnesses.chain([found.id]).map(|id| (id, found.culprit)));
    }
    ballot.round(|vote| {
        let known = concerned.get(&vote.witness).copied();
        known.or(Some(Culprit::Symptom(vote.complaint.cause)))
    });
}

/// What the state of the two ends decides.
fn by_its_ends(tally: &Tally<'_>, vote: &Vote<'_>) -> Option<Culprit> {
    let (nodes, class, witness) = (tally.nodes, vote.complaint.class(), vote.witness);
    if let Some(net) = vote
        .net(nodes)
        .filter(|net| tally.failed_nets.contains(net))
    {
        return Some(Culprit::Net(net));
    }
    let duplicate = |id: Id| nodes.duplicates.get(&id).copied().map(Culprit::Duplicate);
    let faulty = |id: Id| {
        tally
            .own_faults(id)
            .any(|fault| fault.is_near(vote, nodes))
            .then_some(Culprit::Faulty(id))
    };
    if let Some(id) = tally.blocker_of(vote) {
        return duplicate(id)
            .or_else(|| faulty(id))
            .or(Some(Culprit::Accused(id)));
    }
    if class == Class::OwnFault {
        return duplicate(witness)
            .filter(|_| vote.complaint.cause == Kind::NiIsolated)
            .or(Some(Culprit::Faulty(witness)));
    }
    if let Some(culprit) = vote
        .accused
        .and_then(|id| duplicate(id).or_else(|| faulty(id)))
    {
        return Some(culprit);
    }
    let is_gone = |id: Id| nodes.is_gone(id, vote.complaint.times);
    let is_own_doing = class != Class::Unreachable || !vote.accused.is_some_and(is_gone);
    // A lack of buffers does not make a router's peers slow.
    let lacks_only_buffers = tally
        .own_faults(witness)
        .all(|fault| fault.complaint.cause == Kind::RouterBuffers);
    if let Some(culprit) = duplicate(witness)
        .or_else(|| faulty(witness).filter(|_| !lacks_only_buffers))
        .filter(|_| is_own_doing)
    {
        return Some(culprit);
    }
    let accused = vote.accused.filter(|_| class == Class::Unreachable)?;
    let is_at_fault = match is_gone(accused) {
        // Of a gateway that was not asked, the routes tell how many others reach it.
        true => {
            !nodes.was_asked(accused)
                && nodes.is_gateway(accused)
                && tally.is_cut_off(witness, accused)
        }
        false if tally.is_cut_off(accused, witness) => false,
        false => {
            tally.is_cut_off(witness, accused) || tally.is_more_suspect(witness, accused, class)
        }
    };
    Some(Culprit::Accused(if is_at_fault {
        witness
    } else {
        accused
    }))
}

struct Ballot<'a> {
    nodes: &'a Nodes,
    cast: BTreeMap<Culprit, Vec<Vote<'a>>>,
    open: Vec<Vote<'a>>,
}

/// A node that reports a fault, or that enough others accuse.
struct Confirmed<'a> {
    id: Id,
    culprit: Culprit,
    /// It stands for the time of the trouble.
    vote: Vote<'a>,
}

impl<'a> Ballot<'a> {
    /// Casts the open votes that `decide` has a culprit for.
    fn round(&mut self, mut decide: impl FnMut(&Vote<'a>) -> Option<Culprit>) {
        self.open.retain(|vote| {
            decide(vote)
                .map(|culprit| self.cast.entry(culprit).or_default().push(*vote))
                .is_none()
        });
    }

    /// Those with the most votes. More would only make the search longer.
    fn confirmed(&self, is_wanted: impl Fn(Id) -> bool) -> Vec<Confirmed<'a>> {
        const MOST: usize = 128;
        let found = self.cast.iter().filter_map(|(&culprit, votes)| {
            let (Culprit::Faulty(id) | Culprit::Accused(id)) = culprit else {
                return None;
            };
            let accusers = votes
                .iter()
                .filter(|vote| vote.accused == Some(id))
                .map(|vote| vote.witness);
            let is_confirmed = culprit == Culprit::Faulty(id)
                || Quorum::OfOneObject.is_met(self.nodes, &distinct(accusers));
            (is_confirmed && is_wanted(id)).then(|| Confirmed {
                id,
                culprit,
                vote: votes[votes.len() / 2],
            })
        });
        let mut found: Vec<_> = found.collect();
        found.sort_by_key(|found| Reverse(self.cast[&found.culprit].len()));
        found.truncate(MOST);
        found
    }
}

/// Of a node that was not read, it is a client if it is among clients and none of them misses it.
pub fn is_client(nodes: &Nodes, id: Id, is_missed_by_a_client: bool) -> bool {
    let view = &nodes[id];
    let is_among_clients = view
        .nis
        .iter()
        .any(|ni| nodes.client_nets.contains(&ni.nid.net()));
    match view.role {
        Role::None => is_among_clients && !is_missed_by_a_client && !nodes.is_gateway(id),
        role => role == Role::Client,
    }
}
