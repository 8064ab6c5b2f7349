// SPDX-License-Identifier: MIT OR Apache-2.0

//! Everything that one reading gave.

use std::ops::Deref;
use std::time::{Duration, SystemTime};

use crate::model::objects::Keyed;
use crate::{
    Conn, Counters, Event, Filter, Lnd, LndPeer, Ni, NiCpt, Nid, Node, Object, PeerNi, Record,
    RouterPool, View,
};

/// Where a sample came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// `/dev/lnet_sysfs`.
    Snapshot,
    /// The files of the tree. There are no events.
    Tree,
    /// Lustre's own interfaces: LNet's ioctls, debugfs and the stock `lnetctl`. There are no LND objects
    /// or events.
    Stock,
}

/// One reading. Each list is sorted by its objects' keys, in the order of their declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    /// When the reading began.
    pub time: SystemTime,
    /// The same moment by a clock that is never set; zero if that is not known.
    pub uptime: Duration,
    /// Where it came from.
    pub origin: Origin,
    /// What is missing from it and why, a line each.
    pub warnings: Vec<String>,
    /// The module's own state. Without the module it has `configured`, and what could not be read.
    pub(crate) node: Option<Record>,
    /// LNet's global counters, while it is configured.
    pub(crate) counters: Option<Record>,
    /// Local interfaces.
    pub nis: Vec<Ni>,
    /// Their credits on each CPU partition.
    pub ni_cpts: Vec<NiCpt>,
    /// Router buffers, while the node routes.
    pub router_pools: Vec<RouterPool>,
    /// The NIDs of every peer.
    pub peer_nis: Vec<PeerNi>,
    /// The totals of each driver; [`Schema::module`](crate::Schema::module) names it.
    pub(crate) lnds: Vec<Record>,
    /// The drivers' peers.
    pub lnd_peers: Vec<LndPeer>,
    /// Their connections.
    pub conns: Vec<Conn>,
    /// The totals of each pair of NIDs that had errors, whether or not its driver still knows it.
    pub failed_peers: Vec<LndPeer>,
    /// Events, if the filter asked for them.
    pub events: Vec<Event>,
    /// Objects without a list of their own, such as routes, which [`all`](Self::all) finds. Also those
    /// of a newer module, and those whose keys this crate cannot read.
    pub other: Vec<Record>,
}

impl Sample {
    /// A sample with nothing in it. [`push`](Self::push) records, then [`sort`](Self::sort).
    pub fn new(time: SystemTime, origin: Origin) -> Self {
        Self {
            time,
            uptime: Duration::ZERO,
            origin,
            warnings: Vec::new(),
            node: None,
            counters: None,
            nis: Vec::new(),
            ni_cpts: Vec::new(),
            router_pools: Vec::new(),
            peer_nis: Vec::new(),
            lnds: Vec::new(),
            lnd_peers: Vec::new(),
            conns: Vec::new(),
            failed_peers: Vec::new(),
            events: Vec::new(),
            other: Vec::new(),
        }
    }

    /// A sample of these records.
    pub fn of(time: SystemTime, origin: Origin, records: impl IntoIterator<Item = Record>) -> Self {
        let mut sample = Self::new(time, origin);
        records.into_iter().for_each(|record| sample.push(&record));
        sample.sort();
        sample
    }

    /// Adds a copy of a record to the list for its object.
    pub fn push(&mut self, record: &Record) {
        if self.push_keyed(record).is_none() {
            self.other
                .push(record.known_part().unwrap_or_else(|| record.clone()));
        }
    }

    fn push_keyed(&mut self, from: &Record) -> Option<()> {
        let record = || from.clone();
        let local = || from.nid("local_nid");
        match from.schema().object() {
            Object::Node => self.node = Some(record()),
            Object::Counters => self.counters = Some(record()),
            Object::Ni => self.nis.push(Ni {
                nid: local()?,
                record: record(),
            }),
            Object::NiCpt => self.ni_cpts.push(NiCpt {
                nid: local()?,
                cpt: from.unsigned("cpt")?,
                record: record(),
            }),
            Object::RouterPool => {
                let pool = from.text("pool")?.into();
                self.router_pools.push(RouterPool {
                    cpt: from.unsigned("cpt")?,
                    pool,
                    record: record(),
                });
            }
            Object::PeerNi => self.peer_nis.push(PeerNi::parse(from)?),
            Object::Lnd => self.lnds.push(record()),
            Object::LndPeer => self.lnd_peers.push(LndPeer::parse(from)?),
            Object::Conn => self.conns.push(Conn::parse(from)?),
            Object::FailedPeer => self.failed_peers.push(LndPeer::parse(from)?),
            Object::Event => self.events.push(Event {
                sequence: from.unsigned("sequence")?,
                record: record(),
            }),
            Object::Other => return None,
        }
        Some(())
    }

    /// Puts every list in order, which the look-ups rely on.
    pub fn sort(&mut self) {
        self.nis.sort_unstable_by_key(|ni| ni.nid);
        self.ni_cpts
            .sort_unstable_by_key(|share| (share.nid, share.cpt));
        // From tiny to large, which is the alphabet backwards.
        self.router_pools
            .sort_unstable_by(|a, b| (a.cpt, &b.pool).cmp(&(b.cpt, &a.pool)));
        self.peer_nis.sort_by_cached_key(Keyed::key);
        self.lnds
            .sort_unstable_by(|a, b| a.schema().module().cmp(b.schema().module()));
        self.lnd_peers.sort_by_cached_key(Keyed::key);
        self.conns.sort_by_cached_key(Keyed::key);
        self.failed_peers.sort_by_cached_key(Keyed::key);
        self.events.sort_unstable_by_key(|event| event.sequence);
    }

    /// Every record.
    pub fn records(&self) -> impl Iterator<Item = &Record> {
        (self.node.iter().chain(&self.counters))
            .chain(self.nis.iter().map(Deref::deref))
            .chain(self.ni_cpts.iter().map(Deref::deref))
            .chain(self.router_pools.iter().map(Deref::deref))
            .chain(&self.lnds)
            .chain(self.peer_nis.iter().map(Deref::deref))
            .chain(self.lnd_peers.iter().map(Deref::deref))
            .chain(self.conns.iter().map(Deref::deref))
            .chain(self.failed_peers.iter().map(Deref::deref))
            .chain(self.events.iter().map(Deref::deref))
            .chain(&self.other)
    }

    /// The records of the object that the snapshot calls `object`.
    pub fn records_of<'a>(&'a self, object: &'a str) -> Box<dyn Iterator<Item = &'a Record> + 'a> {
        fn records<T: Deref<Target = Record>>(
            list: &[T],
        ) -> Box<dyn Iterator<Item = &Record> + '_> {
            Box::new(list.iter().map(Deref::deref))
        }

        match Object::named(object) {
            Object::Node => Box::new(self.node.iter()),
            Object::Counters => Box::new(self.counters.iter()),
            Object::Ni => records(&self.nis),
            Object::NiCpt => records(&self.ni_cpts),
            Object::RouterPool => records(&self.router_pools),
            Object::PeerNi => records(&self.peer_nis),
            Object::Lnd => Box::new(self.lnds.iter()),
            Object::LndPeer => records(&self.lnd_peers),
            Object::Conn => records(&self.conns),
            Object::FailedPeer => records(&self.failed_peers),
            Object::Event => records(&self.events),
            Object::Other => Box::new(
                self.other
                    .iter()
                    .filter(move |record| record.schema().name() == object),
            ),
        }
    }

    /// The objects of a kind that has no typed list here.
    pub fn all<'a, T: View + 'a>(&'a self) -> impl Iterator<Item = &'a T> {
        self.records_of(T::OBJECT).filter_map(T::of)
    }

    /// The module's own state, with its accessors.
    pub fn node(&self) -> Option<&Node> {
        Node::of(self.node.as_ref()?)
    }

    /// LNet's global counters, with their accessors.
    pub fn counters(&self) -> Option<&Counters> {
        Counters::of(self.counters.as_ref()?)
    }

    /// The totals of each driver, with their accessors.
    pub fn lnds(&self) -> impl Iterator<Item = &Lnd> {
        self.all()
    }

    /// Whether LNet was up. This needs [`Filter::local`].
    pub fn configured(&self) -> bool {
        let flag = self.node().and_then(Node::configured);
        flag.map_or(self.counters.is_some(), |flag| flag != 0)
    }

    /// The peer NIs, a peer at a time. No slice is empty.
    pub fn peers(&self) -> impl Iterator<Item = &[PeerNi]> {
        self.peer_nis.chunk_by(|a, b| a.primary == b.primary)
    }

    /// The NIs of the peer with this primary NID.
    pub fn peer(&self, primary: Nid) -> &[PeerNi] {
        run(&self.peer_nis, primary, |peer_ni| peer_ni.primary)
    }

    /// A local interface.
    pub fn ni(&self, nid: Nid) -> Option<&Ni> {
        run(&self.nis, nid, |ni| ni.nid).first()
    }

    /// The credits of a local interface on each of its CPU partitions.
    pub fn cpts_of(&self, nid: Nid) -> &[NiCpt] {
        run(&self.ni_cpts, nid, |share| share.nid)
    }

    /// The totals of the driver called `module`.
    pub fn lnd(&self, module: &str) -> Option<&Record> {
        self.lnds.iter().find(|lnd| lnd.schema().module() == module)
    }

    /// The LND peers of a peer NID, one for each local NID.
    pub fn lnd_peers_of(&self, peer: Nid) -> &[LndPeer] {
        run(&self.lnd_peers, peer, |pair| pair.peer)
    }

    /// The connections between two NIDs.
    pub fn conns_of(&self, peer: Nid, local: Nid) -> &[Conn] {
        run(&self.conns, (peer, local), |conn| (conn.peer, conn.local))
    }

    /// Drops what `filter` would not have read.
    pub fn retain(&mut self, filter: &Filter) {
        let nids = filter.peer.map(|nid| self.nids_of_peer_with(nid));
        let wanted = |nid: Nid| {
            filter.wants_net_of(nid) && nids.as_ref().is_none_or(|nids| nids.contains(&nid))
        };
        self.peer_nis
            .retain(|peer_ni| filter.peers && wanted(peer_ni.nid));
        self.lnd_peers
            .retain(|pair| filter.lnd_peers && wanted(pair.peer));
        self.failed_peers
            .retain(|pair| filter.lnd_peers && wanted(pair.peer));
        self.conns.retain(|conn| filter.conns && wanted(conn.peer));
        self.events.retain(|event| {
            filter
                .events_after
                .is_some_and(|after| event.sequence > after)
                && event.peer().is_none_or(wanted)
        });
        if !filter.local {
            (self.node, self.counters) = (None, None);
            self.nis.clear();
            self.ni_cpts.clear();
            self.router_pools.clear();
            self.lnds.clear();
            self.other.clear();
        }
    }

    /// A driver can know a NID that LNet has no peer for; that NID then stands alone.
    fn nids_of_peer_with(&self, nid: Nid) -> Vec<Nid> {
        let has_nid = |peer: &&[PeerNi]| {
            peer.iter()
                .any(|peer_ni| peer_ni.nid == nid || peer_ni.primary == nid)
        };
        match self.peers().find(has_nid) {
            Some(peer) => peer.iter().map(|peer_ni| peer_ni.nid).collect(),
            None => vec![nid],
        }
    }
}

/// The items of a sorted list that have `key`.
fn run<T, K: Ord>(items: &[T], key: K, key_of: impl Fn(&T) -> K) -> &[T] {
    let rest = &items[items.partition_point(|item| key_of(item) < key)..];
    &rest[..rest.iter().take_while(|item| key_of(item) == key).count()]
}
