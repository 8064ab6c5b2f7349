// SPDX-License-Identifier: MIT OR Apache-2.0

//! The views of all nodes, and which node has which NID.

mod gathering;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Index;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use jiff::tz::TimeZone;
use lnet_sysfs::{Net, Nid};

pub use self::gathering::{Gathering, MAX_NODES, TooManyNodes};
use crate::causes::Kind;
use crate::limits::{LAG, ONE_MOMENT};
use crate::model::node_set;
use crate::view::{Complaint, Interface, Milliseconds, Role, Routes, View};

/// A place among the nodes.
pub type Id = usize;

/// Those that were asked come first. After them is one for each other peer that is complained of.
pub struct Nodes {
    views: Vec<View>,
    asked: usize,
    owners: HashMap<Nid, Id>,
    /// For each node, the NID that another has too.
    pub duplicates: BTreeMap<Id, Nid>,
    /// For each node, how many have a route through it.
    users: Vec<usize>,
    /// How many of each role have answered.
    answered: HashMap<Role, usize>,
    pub client_nets: HashSet<Net>,
    /// For each node that was asked, what makes its times comparable with the others'.
    shifts: Vec<i64>,
    /// The time at which most views end, and how long they are.
    end: Milliseconds,
    length: Milliseconds,
    /// For the times in a finding's summary.
    pub(crate) now: SystemTime,
    pub(crate) zone: TimeZone,
}

impl Index<Id> for Nodes {
    type Output = View;

    fn index(&self, id: Id) -> &View {
        &self.views[id]
    }
}

impl Nodes {
    pub fn new(Gathering { mut views, .. }: Gathering, now: SystemTime, zone: TimeZone) -> Self {
        // The order in which they answered must not show.
        views.sort_by_cached_key(|view| (view.host.clone(), view.nis.first().map(|ni| ni.nid)));
        let mut nodes = Self {
            asked: views.len(),
            views,
            owners: HashMap::new(),
            duplicates: BTreeMap::new(),
            users: Vec::new(),
            answered: HashMap::new(),
            client_nets: HashSet::new(),
            shifts: Vec::new(),
            end: 0,
            length: 0,
            now,
            zone,
        };
        nodes.find_owners();
        nodes.align_clocks();
        nodes.add_other_peers();
        nodes.count_users();
        for view in nodes.views[..nodes.asked]
            .iter()
            .filter(|view| view.unread.is_none())
        {
            *nodes.answered.entry(view.role).or_default() += 1;
            nodes.client_nets.extend(
                view.nis
                    .iter()
                    .filter(|_| view.role == Role::Client)
                    .map(|ni| ni.nid.net()),
            );
        }
        nodes
    }

    /// A node that has stopped may have given its NID to another.
    fn find_owners(&mut self) {
        let has_stopped = |complaint: &Complaint| {
            matches!(
                complaint.cause,
                Kind::LnetDown | Kind::NoNetwork | Kind::AddressLost
            )
        };
        let is_running =
            |view: &View| view.unread.is_none() && !view.complaints.iter().any(has_stopped);
        let usual = self.times().unwrap_or_default();
        let mut views: Vec<_> = self.views.iter().enumerate().collect();
        views.sort_by_cached_key(|(_, view)| (!is_running(view), !view.overlaps(usual)));
        for (id, view) in views {
            for ni in view.nis.iter().filter(|ni| !ni.nid.is_loopback()) {
                let owner = *self.owners.entry(ni.nid).or_insert(id);
                if owner != id && is_running(view) && view.overlaps(self.views[owner].times) {
                    let nid = *self.duplicates.entry(owner).or_insert(ni.nid);
                    self.duplicates.entry(id).or_insert(nid);
                }
            }
        }
    }

    /// A view is moved to where most end if it was made just now, or ends later than they do, or is
    /// as long as they are and far earlier. Otherwise its node's samples have stopped.
    fn align_clocks(&mut self) {
        let [start, end] = self.times().unwrap_or_default();
        let (length, lag) = (end.saturating_sub(start), LAG.as_millis() as u64);
        let shifts = self.views.iter_mut().map(|view| {
            let [first, last] = view.times;
            let is_live = view.boot_id.is_some() && view.printed.abs_diff(last) <= lag;
            let is_as_long = last.saturating_sub(first).abs_diff(length) <= length / 5;
            let is_far_behind = last < end && is_as_long && !view.overlaps([start, end]);
            let is_ahead = last > end
                && (first > end
                    || u128::from(last.saturating_sub(first)) <= ONE_MOMENT.as_millis());
            // It may also be an old view of a node that is down by now.
            if is_far_behind && !is_live {
                view.works.clear();
            }
            match is_live || is_ahead || is_far_behind {
                true => end.wrapping_sub(last) as i64,
                false => 0,
            }
        });
        (self.shifts, self.end, self.length) = (shifts.collect(), end, length);
    }

    /// The node's times, by the clock of most.
    pub fn aligned(&self, id: Id, times: [Milliseconds; 2]) -> [Milliseconds; 2] {
        let shift = self.shifts.get(id).copied().unwrap_or(0);
        times.map(|time| time.saturating_add_signed(shift))
    }

    /// The same, but what lasts to the last sample of a node that runs has no end.
    pub fn aligned_up_to_now(&self, id: Id, times: [Milliseconds; 2]) -> [Milliseconds; 2] {
        let [first, last] = self.aligned(id, times);
        let is_now = times[1] >= self[id].times[1]
            && last.saturating_add(LAG.as_millis() as u64) >= self.end;
        [first, if is_now { Milliseconds::MAX } else { last }]
    }

    fn add_other_peers(&mut self) {
        let complaints = self.views.iter().flat_map(|view| &view.complaints);
        // Those that know several NIDs of a peer come first, and so make one node of them.
        let (several, single): (Vec<_>, Vec<_>) = complaints
            .map(|complaint| &complaint.peer)
            .partition(|nids| nids.len() > 1);
        // With a wrong net number, a node is asked for by a NID that it lacks.
        let address = |nid: &Nid| Some((nid.ip()?, nid.net().kind()));
        let nis = self
            .views
            .iter()
            .enumerate()
            .flat_map(|(id, view)| view.nis.iter().map(move |ni| (ni.nid, id)));
        let by_address: HashMap<_, _> = nis
            .filter_map(|(nid, id)| Some((address(&nid)?, id)))
            .collect();
        // And one that has no NI only by its addresses.
        let unconfigured = self.views.iter().enumerate();
        let unconfigured: HashMap<_, _> = unconfigured
            .flat_map(|(id, view)| view.addresses.iter().map(move |address| (*address, id)))
            .collect();
        let (mut others, unasked) = (Vec::<View>::new(), View::unread("", false, ""));
        for nids in several
            .into_iter()
            .chain(single)
            .filter(|nids| !nids.is_empty())
        {
            let id = nids
                .iter()
                .find_map(|nid| self.owners.get(nid).copied())
                .or_else(|| by_address.get(&address(&nids[0])?).copied())
                .or_else(|| {
                    nids.iter()
                        .find_map(|nid| unconfigured.get(&nid.ip()?).copied())
                })
                .unwrap_or_else(|| {
                    let nis = nids.iter().map(|nid| Interface::new(*nid, ""));
                    others.push(View {
                        nis: nis.collect(),
                        host: nids[0].to_string(),
                        ..unasked.clone()
                    });
                    self.asked + others.len() - 1
                });
            nids.iter()
                .for_each(|nid| _ = self.owners.entry(*nid).or_insert(id));
        }
        self.views.append(&mut others);
    }

    fn count_users(&mut self) {
        let mut users = vec![0; self.views.len()];
        for (routes, ids) in self.by_routes() {
            self.gateways_in(routes)
                .into_iter()
                .for_each(|gateway| users[gateway] += ids.len());
        }
        self.users = users;
    }

    /// Each set of routes, with the nodes that have it.
    pub fn by_routes(&self) -> Vec<(&[Routes], Vec<Id>)> {
        let mut sharing = HashMap::<_, Vec<Id>>::new();
        self.answering().for_each(|(id, view)| {
            sharing
                .entry(Arc::as_ptr(&view.routes))
                .or_default()
                .push(id)
        });
        let mut all: Vec<_> = sharing
            .into_values()
            .map(|ids| (&*self[ids[0]].routes, ids))
            .collect();
        all.sort_by_key(|(_, ids)| ids[0]);
        all
    }

    pub fn gateways_in<'r>(&self, routes: impl IntoIterator<Item = &'r Routes>) -> HashSet<Id> {
        routes
            .into_iter()
            .flat_map(|routes| &routes.gateways)
            .filter_map(|nid| self.owner(*nid))
            .collect()
    }

    /// Gives back the view of a fleet of one.
    pub(crate) fn into_only_view(self) -> View {
        self.views.into_iter().next().unwrap_or_default()
    }

    /// With the peers that were not asked.
    pub fn count(&self) -> usize {
        self.views.len()
    }

    pub fn asked(&self) -> impl Iterator<Item = (Id, &View)> {
        self.views[..self.asked].iter().enumerate()
    }

    pub fn answering(&self) -> impl Iterator<Item = (Id, &View)> {
        self.asked().filter(|(_, view)| view.unread.is_none())
    }

    pub fn was_asked(&self, id: Id) -> bool {
        id < self.asked
    }

    pub fn answered(&self, role: Role) -> usize {
        self.answered.get(&role).copied().unwrap_or(0)
    }

    pub fn owner(&self, nid: Nid) -> Option<Id> {
        self.owners.get(&nid).copied()
    }

    pub fn is_gateway(&self, id: Id) -> bool {
        self.users[id] > 0 || self[id].role == Role::Router
    }

    /// When its samples stopped by its own clock, if they did so during the aligned `times`.
    pub fn stop_within(&self, id: Id, [first, last]: [Milliseconds; 2]) -> Option<Milliseconds> {
        let view = Some(&self[id]).filter(|view| view.unread.is_none())?;
        let tail = [
            view.times[1].saturating_add(LAG.as_millis() as u64),
            Milliseconds::MAX,
        ];
        let is_within = |gap: [Milliseconds; 2]| {
            let [after, before] = self.aligned(id, gap);
            after < last && before > first
        };
        let gap = view.gaps.iter().find(|gap| is_within(**gap));
        // One that is just as long as the others was begun sooner, or by a clock that is behind.
        let length = Duration::from_millis(view.times[1].saturating_sub(view.times[0]));
        let is_whole =
            length > ONE_MOMENT && length.abs_diff(Duration::from_millis(self.length)) <= LAG;
        gap.map(|[after, _]| *after)
            .or((is_within(tail) && !is_whole).then_some(view.times[1]))
    }

    /// Whether it did not answer, or its samples stopped during `times`.
    pub fn is_gone(&self, id: Id, times: [Milliseconds; 2]) -> bool {
        self[id].is_silent() || self.stop_within(id, times).is_some()
    }

    /// Whether there are as many of one role as `quorum` asks of that role's nodes.
    pub fn has_quorum(
        &self,
        ids: impl IntoIterator<Item = Id>,
        quorum: fn(usize) -> usize,
    ) -> bool {
        let ids = distinct(ids);
        let count = |role| ids.iter().filter(|id| self[**id].role == role).count();
        Role::ALL
            .into_iter()
            .any(|role| count(role) >= quorum(self.answered(role)))
    }

    /// In a sentence.
    pub fn named(&self, ids: &[Id]) -> String {
        node_set::shortened(&self.fold(ids), 80)
    }

    /// A node set, and after it the NIDs of the peers that were not asked.
    pub fn fold(&self, ids: &[Id]) -> String {
        let name = |id: &Id| &*self[*id].host;
        let hosts = node_set::fold(ids.iter().filter(|id| self.was_asked(**id)).map(name));
        let others = ids.iter().filter(|id| !self.was_asked(**id)).map(name);
        [&*hosts]
            .into_iter()
            .filter(|hosts| !hosts.is_empty())
            .chain(others)
            .collect::<Vec<_>>()
            .join(",")
    }

    /// Each text, with the nodes that have it. The most common is first.
    pub fn by_text<'a, I: IntoIterator<Item = &'a String>>(
        &'a self,
        texts: impl Fn(&'a View) -> I,
    ) -> Vec<(&'a str, Vec<Id>)> {
        let mut sharing = BTreeMap::<&str, Vec<Id>>::new();
        for (id, view) in self.asked() {
            texts(view)
                .into_iter()
                .for_each(|text| sharing.entry(text).or_default().push(id));
        }
        let mut all: Vec<_> = sharing.into_iter().collect();
        all.sort_by_key(|(_, ids)| std::cmp::Reverse(ids.len()));
        all
    }

    /// The medians of the nodes' first and last times, which a few wrong clocks do not move.
    pub fn times(&self) -> Option<[Milliseconds; 2]> {
        let of = |end: usize| median(self.answering().map(|(_, view)| view.times[end]));
        Some([of(0)?, of(1)?])
    }
}

/// The lower one, of an even number.
pub fn median<T: Ord + Copy>(values: impl IntoIterator<Item = T>) -> Option<T> {
    let mut values: Vec<_> = values.into_iter().collect();
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable(middle).1)
}

pub fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}
