// SPDX-License-Identifier: MIT OR Apache-2.0

//! All observations of all nodes, by the parts that they concern.

use std::collections::{HashMap, HashSet};

use lnet_sysfs::{Net, Nid};

use super::episodes::{Span, are_near};
use super::part::Part;
use super::seen::Seen;
use crate::causes::Harm;
use crate::limits::{ONE_MOMENT, SEVERAL, STANDS_OUT};
use crate::nodes::{Id, Nodes, distinct, median};
use crate::view::{Milliseconds, Role};

/// What must be seen to work, for a part to be cleared.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Proven {
    /// Messages pass in both directions.
    Passes,
    /// And none is late or lost.
    Well,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Working {
    Nid(Nid),
    Net(Net),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    /// The node is one of the ends.
    End(Id),
    Net(Net),
    /// The messages went through one of the gateways of that set of routes.
    Through(usize),
    /// They were meant for some node on that net.
    Into(Net),
}

pub struct Site<'a> {
    pub nodes: &'a Nodes,
    pub seen: Vec<Seen<'a>>,
    places: HashMap<Key, Vec<usize>>,
    /// The faults that each node reports, and the signs of one.
    own: HashMap<Id, Vec<usize>>,
    /// In order, and apart.
    works: HashMap<(Working, Proven), Vec<Span>>,
    /// For each gateway, the sets of routes that have it.
    route_sets: HashMap<Id, Vec<usize>>,
    /// For each net, the nodes that were read.
    members: HashMap<Net, Vec<Id>>,
    /// How many complain of late answers from each node behind gateways.
    accusers: HashMap<Id, usize>,
    /// Those of the median server, and the number of servers.
    usual: (usize, usize),
}

impl<'a> Site<'a> {
    pub fn of(nodes: &'a Nodes) -> Self {
        let seen = nodes.answering().flat_map(|(witness, view)| {
            let complaints = view.complaints.iter().enumerate();
            complaints.map(move |(place, complaint)| Seen::new(nodes, witness, place, complaint))
        });
        let mut site = Self {
            nodes,
            // LNet pings its own NIDs to restore their health.
            seen: seen
                .filter(|seen| seen.accused != Some(seen.witness))
                .collect(),
            places: HashMap::new(),
            own: HashMap::new(),
            works: works(nodes),
            route_sets: HashMap::new(),
            members: HashMap::new(),
            accusers: HashMap::new(),
            usual: (0, 0),
        };
        for (id, view) in nodes.answering() {
            for net in distinct(view.nis.iter().map(|ni| ni.nid.net())) {
                site.members.entry(net).or_default().push(id);
            }
        }
        site.index();
        site.count_accusers();
        site
    }

    fn index(&mut self) {
        let (nodes, mut set_of) = (self.nodes, HashMap::new());
        for (set, (routes, ids)) in nodes.by_routes().into_iter().enumerate() {
            set_of.extend(ids.into_iter().map(|id| (id, set)));
            for gateway in nodes.gateways_in(routes) {
                self.route_sets.entry(gateway).or_default().push(set);
            }
        }
        for (place, seen) in self.seen.iter().enumerate() {
            let (view, net) = (&nodes[seen.witness], seen.net(nodes));
            let mut keys = vec![Key::End(seen.witness)];
            keys.extend(
                seen.accused
                    .map(Key::End)
                    .into_iter()
                    .chain(net.map(Key::Net)),
            );
            let is_routed = seen.is_indirect() || net.is_some_and(|net| !view.is_on(net));
            if is_routed && !seen.harm.cuts_off() {
                keys.extend(set_of.get(&seen.witness).copied().map(Key::Through));
            }
            if seen.is_indirect() && seen.accused.is_none_or(|id| nodes.is_gateway(id)) {
                keys.extend(net.map(Key::Into));
            }
            // Messages for a node that does not take them hold the buffers of the routers on its net.
            if seen.harm == Harm::Buffers && seen.accused.is_none() {
                keys.extend(view.nis.iter().map(|ni| Key::Into(ni.nid.net())));
            }
            keys.into_iter()
                .for_each(|key| self.places.entry(key).or_default().push(place));
            if seen.harm.is_own_fault() {
                self.own.entry(seen.witness).or_default().push(place);
            }
        }
    }

    fn count_accusers(&mut self) {
        let indirect = self
            .seen
            .iter()
            .filter(|seen| seen.is_indirect() && seen.is_alarm());
        let pairs: HashSet<_> = indirect
            .filter_map(|it| Some((it.witness, it.accused?)))
            .collect();
        for (_, accused) in pairs {
            *self.accusers.entry(accused).or_default() += 1;
        }
        let servers = (0..self.nodes.count()).filter(|id| match self.nodes[*id].role {
            Role::None => self.accusers.contains_key(id) && !self.nodes.is_gateway(*id),
            role => role == Role::Server,
        });
        let counts: Vec<_> = servers
            .map(|id| self.accusers.get(&id).map_or(0, |it| *it))
            .collect();
        let usual = median(counts.iter().copied()).filter(|_| counts.len() > 1);
        self.usual = (usual.unwrap_or(0), counts.len());
    }

    /// Whether its answers are late for far more witnesses than those of other servers.
    pub fn stands_out(&self, id: Id) -> bool {
        self.accusers.get(&id) >= Some(&(STANDS_OUT * self.usual.0))
    }

    /// So clearly that trouble on the way, which would delay the others too, does not explain it.
    pub fn stands_out_clearly(&self, id: Id) -> bool {
        let (usual, servers) = self.usual;
        servers >= SEVERAL && self.accusers.get(&id) >= Some(&(STANDS_OUT * usual.max(1)))
    }

    pub fn at(&self, key: Key) -> &[usize] {
        self.places.get(&key).map_or(&[], Vec::as_slice)
    }

    pub fn at_node(&self, id: Id) -> &[usize] {
        self.at(Key::End(id))
    }

    pub fn on_net(&self, net: Net) -> &[usize] {
        self.at(Key::Net(net))
    }

    /// Those of the complaints that do not name the node, and whose messages may have crossed it.
    pub fn crossing(&self, id: Id) -> impl Iterator<Item = Key> {
        let sets = self.route_sets.get(&id).into_iter().flatten();
        let nets = self.nodes[id].nis.iter().map(|ni| Key::Into(ni.nid.net()));
        let keys = sets.map(|set| Key::Through(*set));
        keys.chain(nets.filter(move |_| !self.nodes.is_gateway(id)))
    }

    /// What the node says of itself at about that time.
    pub fn own(&self, id: Id, times: Span) -> impl Iterator<Item = &Seen<'a>> {
        let own = self.own.get(&id).into_iter().flatten();
        own.map(|place| &self.seen[*place])
            .filter(move |seen| are_near(seen.times, times))
    }

    /// The signs that a node on the complaint's way has itself just failed, in the traffic that goes that way.
    pub fn failures_behind<'s>(
        &'s self,
        seen: &Seen<'_>,
    ) -> impl Iterator<Item = &'s Seen<'a>> + use<'s, 'a> {
        let nodes = self.nodes;
        let named = |seen: &Seen<'_>| nodes.owner(*seen.complaint.peer.first()?);
        let (ends, times) = ([Some(seen.witness), named(seen)], seen.times);
        let (is_indirect, is_stopped) = (seen.is_indirect(), seen.harm == Harm::Stopped);
        let signs = ends.into_iter().flatten();
        let signs = signs.flat_map(move |id| self.own(id, times));
        signs.filter(move |sign| {
            // One that ends early has been refuted.
            let [first, last] = sign.complaint.times;
            let stands = sign
                .lasts_until(nodes.aligned(sign.witness, nodes[sign.witness].times)[1])
                || u128::from(last.saturating_sub(first)) >= ONE_MOMENT.as_millis();
            let is_routed = |peer| nodes.is_gateway(peer) || nodes.is_gateway(sign.witness);
            let is_on_the_way = |peer| ends.contains(&Some(peer)) || is_indirect && is_routed(peer);
            // A restart troubles the others. What the node itself then complains of has another cause.
            let is_missed = is_stopped || ends[1] == Some(sign.witness);
            sign.is_past_failure() && stands && named(sign).map_or(is_missed, is_on_the_way)
        })
    }

    pub fn members(&self, net: Net) -> &[Id] {
        self.members.get(&net).map_or(&[], Vec::as_slice)
    }

    /// Whether several nodes were read there, and at the end none of their interfaces got a packet.
    pub fn is_quiet(&self, net: Net) -> bool {
        let members = self.members(net);
        let mut nis = members.iter().flat_map(|id| &self.nodes[*id].nis);
        members.len() >= SEVERAL && nis.all(|ni| ni.nid.net() != net || ni.receives == Some(false))
    }

    pub fn nid_works(&self, nid: Nid, proven: Proven, moment: Milliseconds) -> bool {
        self.is_working((Working::Nid(nid), proven), moment)
    }

    pub fn net_works(&self, net: Net, proven: Proven, moment: Milliseconds) -> bool {
        self.is_working((Working::Net(net), proven), moment)
    }

    /// For a node that was not read, only what others have heard of it counts.
    pub fn works_after(&self, part: Part, time: Milliseconds) -> bool {
        let has_worked = |working| {
            let last = self
                .works
                .get(&(working, Proven::Well))
                .and_then(|spans| spans.last());
            last.is_some_and(|[_, last]| *last > time)
        };
        match part {
            Part::Net(net) | Part::Gateways(net) | Part::NodeOn(net) => {
                has_worked(Working::Net(net))
            }
            Part::Peers => false,
            Part::Ni(_, nid) => has_worked(Working::Nid(nid)),
            Part::Node(id) => self.nodes[id]
                .nis
                .iter()
                .any(|ni| has_worked(Working::Nid(ni.nid))),
        }
    }

    fn is_working(&self, key: (Working, Proven), moment: Milliseconds) -> bool {
        let spans = self.works.get(&key).map_or(&[][..], Vec::as_slice);
        let later = spans.get(spans.partition_point(|[_, last]| *last < moment));
        later.is_some_and(|[first, _]| *first < moment)
    }
}

fn works(nodes: &Nodes) -> HashMap<(Working, Proven), Vec<Span>> {
    let mut all = HashMap::<_, Vec<Span>>::new();
    for (id, view) in nodes.answering() {
        for works in &view.works {
            let span = nodes.aligned_up_to_now(id, works.times);
            // That a node is heard does not show that it hears, so one that was read speaks for itself.
            let owner = nodes.owner(works.nid);
            let is_hearsay =
                owner.is_some_and(|owner| owner != id && nodes[owner].unread.is_none());
            let nid = (!is_hearsay).then_some(Working::Nid(works.nid));
            for part in nid.into_iter().chain([Working::Net(works.nid.net())]) {
                let well = works.is_well.then_some(Proven::Well);
                for proven in [Proven::Passes].into_iter().chain(well) {
                    let spans = all.entry((part, proven)).or_default();
                    spans.extend((spans.last() != Some(&span)).then_some(span));
                }
            }
        }
    }
    for spans in all.values_mut() {
        spans.sort_unstable();
        spans.dedup_by(|[first, last], [_, end]| {
            let overlaps = first <= end;
            *end = if overlaps { *last.max(end) } else { *end };
            overlaps
        });
    }
    all
}
