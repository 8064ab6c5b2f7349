// SPDX-License-Identifier: MIT OR Apache-2.0

//! How many nodes complain of each node and each net.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use lnet_sysfs::Net;

use super::{Vote, is_client};
use crate::fleet::nodes::{Id, Nodes, median};
use crate::fleet::view::{Class, Role};
use crate::node::causes::Kind;

/// So many nodes rarely fail together.
const SEVERAL: usize = 3;
/// A node stands out with this many times the complaints of the median one.
const FACTOR: usize = 5;

pub fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}

/// Among thousands of nodes some always have a warning. An alarm needs enough of those of one role.
#[derive(Clone, Copy)]
pub enum Quorum {
    /// They name the same node, which they seldom do by chance.
    OfOneObject,
    OfAnyObject,
}

impl Quorum {
    pub fn of(self, nodes: usize) -> usize {
        let least = ((nodes as f64).sqrt() / 4.0).ceil().max(1.0) as usize;
        match self {
            Self::OfOneObject => least,
            Self::OfAnyObject => least.max(nodes.div_ceil(100)),
        }
    }

    pub fn is_met(self, nodes: &Nodes, witnesses: &[Id]) -> bool {
        let count = |role| {
            witnesses
                .iter()
                .filter(|id| nodes[**id].role == role)
                .count()
        };
        Role::ALL
            .into_iter()
            .any(|role| count(role) >= self.of(nodes.answered(role)))
    }
}

#[derive(Clone, Default)]
struct Counts {
    /// The nodes that do not reach it, and those that it does not reach.
    unreached_by: usize,
    unreached: usize,
    /// Those that complain of it in any way.
    accusers: usize,
    worst: Option<Reverse<Kind>>,
    is_missed_by_a_client: bool,
    /// A peer finds that its adapter acknowledges, and that its LNet takes nothing in.
    is_hung: bool,
}

pub struct Tally<'a> {
    pub nodes: &'a Nodes,
    pub failed_nets: HashSet<Net>,
    own_faults: HashMap<Id, Vec<Vote<'a>>>,
    counts: Vec<Counts>,
    /// For each net, a complaint of the node on it that the most routers do not reach.
    blockers: HashMap<Net, Vote<'a>>,
}

impl<'a> Tally<'a> {
    pub fn new(nodes: &'a Nodes, votes: &[Vote<'a>]) -> Self {
        let mut tally = Self {
            nodes,
            failed_nets: HashSet::new(),
            own_faults: HashMap::new(),
            blockers: HashMap::new(),
            counts: vec![Counts::default(); nodes.count()],
        };
        let (mut pairs, mut unreached) = (HashSet::new(), HashSet::new());
        for vote in votes {
            let (class, witness) = (vote.complaint.class(), vote.witness);
            let Some(accused) = vote.target(nodes) else {
                continue;
            };
            let is_new =
                usize::from(class == Class::Unreachable && unreached.insert((witness, accused)));
            tally.counts[witness].unreached += is_new;
            let counts = &mut tally.counts[accused];
            counts.unreached_by += is_new;
            counts.accusers += usize::from(pairs.insert((witness, accused)));
            counts.worst = counts.worst.max(Some(Reverse(vote.complaint.cause)));
            counts.is_hung |= vote.complaint.cause == Kind::PeerHung;
            counts.is_missed_by_a_client |= nodes[witness].role == Role::Client;
        }
        tally.blockers = tally.find_blockers(votes);
        for vote in votes
            .iter()
            .filter(|vote| vote.complaint.class() == Class::OwnFault)
        {
            if tally.blocker_of(vote).is_none() {
                tally
                    .own_faults
                    .entry(vote.witness)
                    .or_default()
                    .push(*vote);
            }
        }
        tally.failed_nets = tally.find_failed_nets(votes);
        tally
    }

    fn find_blockers(&self, votes: &[Vote<'a>]) -> HashMap<Net, Vote<'a>> {
        let support = |vote: &Vote<'_>| {
            vote.accused
                .filter(|id| !self.is_client(*id))
                .map_or(0, |id| self.counts[id].unreached_by)
        };
        let quorum = Quorum::OfOneObject.of(self.nodes.answered(Role::Router));
        let of_routers = votes
            .iter()
            .filter(|vote| self.nodes[vote.witness].role == Role::Router);
        let mut blocking: Vec<_> = of_routers
            .filter(|vote| vote.complaint.class() == Class::Unreachable && support(vote) >= quorum)
            .collect();
        blocking.sort_by_key(|vote| support(vote));
        blocking
            .into_iter()
            .filter_map(|vote| Some((vote.net(self.nodes)?, *vote)))
            .collect()
    }

    /// Messages for a node that does not take them hold the buffers of the routers on its net.
    pub fn blocker_of(&self, vote: &Vote<'_>) -> Option<Id> {
        (vote.complaint.cause == Kind::RouterBuffers).then_some(())?;
        let mut blockers = self.nodes[vote.witness]
            .nis
            .iter()
            .filter_map(|ni| self.blockers.get(&ni.nid.net()));
        blockers
            .find(|blocker| blocker.is_near(vote, self.nodes))?
            .accused
    }

    /// Those on which at least half of the nodes are not reached, or reach none of their gateways.
    fn find_failed_nets(&self, votes: &[Vote<'_>]) -> HashSet<Net> {
        let mut failing = HashMap::<Net, HashSet<Id>>::new();
        for vote in votes {
            let Some(net) = vote.net(self.nodes) else {
                continue;
            };
            let ids = self.failing_ends(vote);
            // A server knows thousands of clients, of which some are always off.
            let ids = ids
                .into_iter()
                .flatten()
                .filter(|id| self.nodes.was_asked(*id) || !self.is_client(*id));
            failing.entry(net).or_default().extend(ids);
        }
        let size = |net: Net| {
            (0..self.nodes.count())
                .filter(|id| self.nodes[*id].is_on(net))
                .count()
        };
        let has_failed = |net: Net, ids: &HashSet<Id>| {
            ids.iter().filter(|id| self.nodes.was_asked(**id)).count() >= SEVERAL
                && 2 * ids.len() >= size(net)
        };
        failing
            .into_iter()
            .filter(|(net, ids)| has_failed(*net, ids))
            .map(|(net, _)| net)
            .collect()
    }

    fn failing_ends(&self, vote: &Vote<'_>) -> [Option<Id>; 2] {
        let (witness, cause) = (vote.witness, vote.complaint.cause);
        let is_running = |id: &Id| {
            !self.nodes.is_gone(*id, vote.complaint.times) && !self.own_faults.contains_key(id)
        };
        let running = vote.accused.filter(is_running);
        match cause {
            Kind::LinkDown | Kind::NiIsolated => [Some(witness), None],
            // What a node with a fault of its own does not reach says nothing of the others.
            _ if running.is_some() && self.own_faults.contains_key(&witness) => [None; 2],
            Kind::GatewayDown | Kind::PeerDown
                if running.is_some_and(|id| self.is_cut_off(witness, id)) =>
            {
                [Some(witness), None]
            }
            Kind::GatewayDown => {
                let gateways = self.nodes[witness]
                    .routes
                    .iter()
                    .map(|routes| routes.gateways.len())
                    .max();
                let has_none = gateways
                    .is_some_and(|count| count > 1 && self.counts[witness].unreached >= count);
                [vote.accused, running.filter(|_| has_none).map(|_| witness)]
            }
            Kind::PeerDown | Kind::PeerRailDown | Kind::GatewayFarSideDown | Kind::RoutesDown => {
                [vote.accused, None]
            }
            _ => [None; 2],
        }
    }

    pub fn own_faults(&self, id: Id) -> impl Iterator<Item = &Vote<'a>> {
        self.own_faults.get(&id).into_iter().flatten()
    }

    pub fn is_client(&self, id: Id) -> bool {
        is_client(self.nodes, id, self.counts[id].is_missed_by_a_client)
    }

    /// Whether the witness fails with several peers, and with a greater share of its own than the accused.
    pub fn is_cut_off(&self, witness: Id, accused: Id) -> bool {
        let share = |id: Id| {
            let failing = self.counts[id].unreached.max(self.counts[id].unreached_by);
            failing as f64
                / self.nodes[id]
                    .peers
                    .max(self.nodes.users_of(id))
                    .max(failing)
                    .max(1) as f64
        };
        self.counts[witness].unreached > 1 && share(witness) > share(accused)
    }

    /// Two nodes that accuse each other are one finding, so this never holds both ways.
    pub fn is_more_suspect(&self, witness: Id, accused: Id, class: Class) -> bool {
        let suspicion = |id: Id| {
            let counts = &self.counts[id];
            let accusers = if class == Class::Unreachable {
                counts.unreached_by
            } else {
                counts.accusers
            };
            (
                accusers,
                counts.is_hung,
                counts.worst,
                self.nodes[id].role != Role::Client,
                id,
            )
        };
        suspicion(witness) > suspicion(accused)
    }

    pub fn spread(&self, votes: &[Vote<'_>]) -> Spread {
        let mut accusers = HashMap::<Id, usize>::new();
        for (_, accused) in distinct(
            votes
                .iter()
                .filter_map(|vote| Some((vote.witness, vote.accused?))),
        ) {
            *accusers.entry(accused).or_default() += 1;
        }
        let mut spread = Spread::default();
        for gateways in [true, false] {
            let is_alike = |id: &Id| {
                let is_candidate =
                    gateways || self.nodes[*id].role == Role::Server || accusers.contains_key(id);
                self.nodes.is_gateway(*id) == gateways && is_candidate && !self.is_client(*id)
            };
            let alike: Vec<_> = (0..self.nodes.count())
                .filter(is_alike)
                .map(|id| (id, accusers.get(&id).copied().unwrap_or(0)))
                .collect();
            let usual = median(alike.iter().map(|(_, count)| *count))
                .filter(|_| alike.len() > 1)
                .unwrap_or(0);
            for (id, count) in alike.iter().filter(|(_, count)| *count >= FACTOR * usual) {
                spread.0.insert(
                    *id,
                    alike.len() >= SEVERAL && *count >= FACTOR * usual.max(1),
                );
            }
        }
        spread.0.extend(
            accusers
                .keys()
                .filter(|id| self.is_client(**id))
                .map(|id| (*id, false)),
        );
        spread
    }
}

/// The nodes whose answers are late for far more witnesses than those of their like.
#[derive(Default)]
pub struct Spread(HashMap<Id, bool>);

impl Spread {
    pub fn stands_out(&self, id: Id) -> bool {
        self.0.contains_key(&id)
    }

    /// So clearly that trouble on the way, which would delay the others too, does not explain it.
    pub fn stands_out_clearly(&self, id: Id) -> bool {
        self.0.get(&id) == Some(&true)
    }
}
