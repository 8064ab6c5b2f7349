// SPDX-License-Identifier: GPL-2.0

//! What the LNDs have in common. Another one is a file that implements [`Lnd`], and a line in
//! [`LNDS`].

mod global_lock;
mod hook;
mod o2ib;
mod reject;
mod sock;
mod symbols;
mod walk;

use super::{
    layout::{
        lnet_ni,
        locks::{Holds, Token, Unlocked},
        read,
        types::{Element, Elements, Embedded, HList, LndNid},
        Shared,
    },
    lnet::symbols,
    Batch,
};
use crate::{
    os::Module,
    plain::{
        chain::Position,
        nid::{Filter, Net, Nid, Pair},
        sink::Sink,
        table::{object, Field, Object, Table},
    },
    sysfs::Kobject,
};
use core::ffi::CStr;
use global_lock::Masks;
pub(crate) use hook::Hook;
pub(super) use hook::{nids, Observe};
use kernel::prelude::*;
pub(crate) use reject::{Reason, Reject};

/// Other modules know an LND by its place here.
pub(crate) static LNDS: [&dyn Driver; LND_COUNT] = [&o2ib::WALKER, &sock::WALKER];

pub(crate) const LND_COUNT: usize = 2;

pub(crate) const LND_PEER_OBJECT: Object = object! {
    /// An LND peer: one peer NID as seen from one local NID. Its totals outlast the LND's
    /// forgetting it.
    #[lnd_directory("peers/<peer NID>/<local NID>")]
    #[sections(top = 0, totals = 0, rejects = 0)]
    lnd_peer(peer_nid: text, local_nid: text)
};

pub(crate) const CONN_OBJECT: Object = object! {
    /// A connection. Ids come from one counter for the node, from 1, and are not reused while
    /// `lnet_sysfs` is loaded.
    #[lnd_directory("peers/<peer NID>/<local NID>/conns/<id>")]
    conn(peer_nid: text, local_nid: text, id: u64)
};

/// The place in [`LNDS`] of a net's LND, if that is attached.
pub(crate) fn index_of_net(net: Net) -> Option<usize> {
    LNDS.iter()
        .position(|lnd| lnd.about().net_type == net.kind && lnd.is_attached())
}

pub(crate) fn of_net(net: Net) -> Option<&'static dyn Driver> {
    LNDS.get(index_of_net(net)?).copied()
}

/// Where one LND keeps its peers and connections.
///
/// # Safety
///
/// - [`About::globals`] and [`About::tunables`] name a `Globals` and a `Tunables`.
/// - `Lock` is the token for [`Lnd::lock`], and shutting an NI down write-locks that before it
///   frees anything.
/// - [`Lnd::find_close`] finds a function that takes a listed connection off its list, and needs
///   only that write lock.
unsafe trait Lnd: Sized + Sync + 'static {
    type Lock: Token<Beyond = Self::Lock> + Holds<Unlocked>;
    type Globals: Element + 'static;
    type Tunables: Element + 'static;
    type Peer: 'static;
    type Conn: 'static;

    const ABOUT: &'static About;
    /// What the LND's writers mask while they hold its lock.
    const MASKS: Masks;
    /// The LND's own files in the directory of an NI.
    const NI: Table<Shared<lnet_ni, Self::Lock>>;
    const PEER: Table<Shared<Self::Peer, Self::Lock>>;
    const CONN: Table<Shared<Self::Conn, Self::Lock>>;
    const QUEUES: &'static [ThreadQueue<Self>];
    /// At most two.
    const POOLS: &'static [Pools<Self>] = &[];

    fn find_close(module: &Module) -> Option<unsafe extern "C" fn(*mut c_void, c_int)>;
    fn lock(globals: &Shared<Self::Globals, Unlocked>) -> &Shared<Embedded, Unlocked>;
    /// Whether it is starting, has an NI or is shutting down. Otherwise it has no peers.
    fn is_started(globals: &Shared<Self::Globals, Unlocked>) -> bool;
    /// The hash table of peers.
    fn buckets(
        globals: &Shared<Self::Globals, Self::Lock>,
    ) -> Elements<'_, HList<Self::Peer>, Self::Lock>;
    /// What a peer with this NID is hashed by; none if the LND cannot hold such a NID.
    fn hash_key(nid: &Nid) -> Option<u64>;
    fn peers(
        bucket: &Shared<HList<Self::Peer>, Self::Lock>,
    ) -> impl Iterator<Item = &Shared<Self::Peer, Self::Lock>>;
    fn conns(
        peer: &Shared<Self::Peer, Self::Lock>,
    ) -> impl Iterator<Item = &Shared<Self::Conn, Self::Lock>>;

    // Hooks use these three too.
    fn peer_nid<K: Holds<Unlocked>>(peer: &Shared<Self::Peer, K>) -> LndNid<'_, K>;
    fn local_ni<K: Holds<Unlocked>>(
        peer: &Shared<Self::Peer, K>,
    ) -> Option<&Shared<lnet_ni, K::Beyond>>;
    /// Differs between connections that had the same address.
    fn serial<K: Holds<Unlocked>>(conn: &Shared<Self::Conn, K>) -> Option<u64>;

    /// The kobject of an NI's RDMA device.
    fn rdma_device(_ni: &Shared<lnet_ni, Self::Lock>) -> Option<Kobject> {
        None
    }

    fn pair<K: Holds<Unlocked>>(peer: &Shared<Self::Peer, K>) -> Option<Pair> {
        let (nid, ni) = (Self::peer_nid(peer), Self::local_ni(peer)?);
        Some(Pair {
            peer: read!(nid),
            local: read!(ni.ni_nid),
        })
    }

    fn key<K: Holds<Unlocked>>(conn: &Shared<Self::Conn, K>) -> ConnKey {
        ConnKey {
            address: conn.address(),
            serial: Self::serial(conn).unwrap_or(0),
        }
    }
}

/// A queue of work for an LND's threads.
struct ThreadQueue<L: Lnd> {
    name: &'static str,
    is_per_cpt: bool,
    /// Is given the partition, or 0.
    read: fn(&Globals<L>, u32) -> Option<Backlog>,
}

type Globals<L> = Shared<<L as Lnd>::Globals, <L as Lnd>::Lock>;

pub(crate) struct Backlog {
    pub(super) length: u32,
    pub(super) threads: u32,
}

/// An LND's names.
pub(crate) struct About {
    /// What the snapshot and the events call it.
    pub(crate) name: &'static str,
    /// What `/sys/module` calls it.
    pub(crate) module: fn() -> &'static CStr,
    pub(crate) net_type: u8,
    build_id: fn() -> &'static CStr,
    globals: &'static str,
    tunables: &'static str,
    /// Its `lnd_shutdown`.
    pub(crate) shutdown: &'static str,
    /// Its place in the `longest_hold_ns` parameter.
    timed_as: u32,
    pub(crate) hooks: &'static [Hook],
    /// Functions that run about when a peer without connections comes or goes.
    pub(crate) hints: &'static [Hook<Nid>],
    /// The LND's own files in the directory of a peer that the tracker fills.
    pub(crate) history: Table<History>,
    /// The same in each directory that has totals.
    pub(crate) rejects: Table<History>,
}

/// What the tracker remembers of an LND peer because the LND does not.
pub(crate) struct History {
    pub(crate) close_error: i32,
    pub(crate) rejects_sent: u64,
    pub(crate) rejects_received: u64,
    pub(crate) last_reject: Option<Reason>,
}

impl History {
    const UNPUBLISHED: Table<Self> = Table {
        fields: &[],
        emit: |_, _| Some(()),
    };
}

/// Tells a connection from every other, past and present. The address is only ever compared.
#[derive(Clone, Copy, Default, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) struct ConnKey {
    address: usize,
    serial: u64,
}

#[derive(Clone, Copy)]
pub(crate) enum Direction {
    Active,
    Passive,
    Unknown,
}

#[derive(Clone, Copy)]
pub(crate) enum Observation {
    /// These two have the peer's incarnation.
    Connected(Pair, ConnKey, u64, Direction),
    Closed(Pair, ConnKey, u64, i32),
    Failed(Pair, Direction, i32, Option<Reject>),
    /// A reject that is a step in negotiation, and no error.
    Negotiated(Pair, Direction, Reject),
    /// We refused a request whose NIDs could not be read, with this errno.
    RefusedUnnamed(i32, Reject),
    /// A connect to this NID failed with this errno; [`Observation::PeerFailed`] will say from where.
    ConnectError(Nid, i32),
    /// A failed connect if a [`Observation::ConnectError`] came before it, and otherwise nothing new.
    PeerFailed(Pair),
}

impl Observation {
    /// The NID whose directories it may change.
    pub(crate) fn peer(&self) -> Nid {
        match *self {
            Self::Connected(pair, ..) | Self::Closed(pair, ..) | Self::Failed(pair, ..) => {
                pair.peer
            }
            Self::Negotiated(pair, ..) | Self::PeerFailed(pair) => pair.peer,
            Self::ConnectError(nid, _) => nid,
            // No peer has this NID, but a change makes the worker drain the reports.
            Self::RefusedUnnamed(..) => Nid::default(),
        }
    }
}

/// Files of an NI that are sums over its partitions. One partition is locked at a time.
struct Pools<L: Lnd> {
    table: Table<Usage>,
    add: fn(&Shared<lnet_ni, L::Lock>, u32, &mut Usage),
}

#[derive(Default)]
struct Usage {
    size: u32,
    used: u32,
    growing: u32,
    failing: u32,
}

/// An LND peer, or one of its connections.
#[derive(Clone, Copy)]
pub(crate) struct Found {
    pub(crate) pair: Pair,
    pub(crate) conn: Option<ConnKey>,
}

/// What a scan copies.
#[derive(Clone, Copy)]
pub(crate) struct Wanted {
    pub(crate) filter: Filter,
    pub(crate) peers: bool,
    pub(crate) conns: bool,
}

/// The fields of an LND's tables.
pub(crate) struct Fields {
    /// Those of [`Lnd::NI`], and then those of each of [`Lnd::POOLS`].
    pub(crate) ni: [&'static [Field]; 3],
    pub(crate) peer: &'static [Field],
    pub(crate) conn: &'static [Field],
}

/// Any LND, without its types. Until it is attached it has no objects.
pub(crate) trait Driver: Sync {
    fn about(&self) -> &'static About;
    fn fields(&self) -> Fields;

    /// Verifies a loaded LND, and finds its globals. It cannot finish unloading until `detach`.
    fn attach(&self, module: &Module) -> Result;
    fn detach(&self);
    fn is_attached(&self) -> bool;

    fn has_ni(&self) -> bool;
    /// The name of a queue of its threads, and whether each partition has one.
    fn queue(&self, index: usize) -> Option<(&'static str, bool)>;
    fn backlog(&self, index: usize, cpt: u32) -> Result<Backlog>;

    /// Whether it may have peers although it has no NI through which to lock them, as while it
    /// shuts down.
    fn is_unreadable(&self) -> bool;
    /// Copies the few peers at `from` under one hold, and returns where to go on, if anywhere. Gives
    /// `EBUSY` if it [`Driver::is_unreadable`].
    fn scan(
        &self,
        from: Position,
        wanted: Wanted,
        batch: &mut Batch<Found>,
    ) -> Result<Option<Position>>;
    /// `part` is a place in [`Fields::ni`].
    fn read_ni(&self, nid: &Nid, part: usize, sink: &mut Sink<'_>) -> Result;
    fn read(&self, object: Found, sink: &mut Sink<'_>) -> Result;
    fn has_peer(&self, pair: Pair) -> bool;
    fn rdma_device(&self, nid: &Nid) -> Option<Kobject>;

    /// Closes one connection of a pair, or all of them, and says whether there was any.
    fn close(&self, pair: Pair, only: Option<ConnKey>) -> bool;
}

/// An LND's timeout, given its module parameter. 0 there stands for LNet's.
fn timeout(parameter: i32) -> Option<i32> {
    match parameter {
        0 => Some(symbols().ok()?.lnd_timeout()),
        seconds => Some(seconds),
    }
}
