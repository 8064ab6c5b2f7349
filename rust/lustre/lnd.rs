// SPDX-License-Identifier: GPL-2.0

//! What the LNDs have in common. Another one is a file that implements [`Lnd`], and a line in
//! [`LNDS`].

mod global_lock;
#[cfg(has_o2ib)]
mod o2ib;
mod sock;
mod walk;

use super::{
    shared::{read, Shared},
    Batch,
};
use crate::{
    bindings as c,
    os::{self, Module, SECOND},
    plain::{
        nid::{Filter, Net, Nid, Pair},
        sink::Sink,
        table::{Field, Table},
    },
    sysfs::Kobject,
};
use core::ffi::CStr;
use global_lock::Masks;
use kernel::prelude::*;
use walk::Walker;

/// Other modules know an LND by its place here.
pub(crate) static LNDS: [&dyn Driver; LND_COUNT] = [
    #[cfg(has_o2ib)]
    {
        static O2IB: Walker<o2ib::O2ib> = Walker::new();
        &O2IB
    },
    {
        static SOCK: Walker<sock::Sock> = Walker::new();
        &SOCK
    },
];

pub(crate) const LND_COUNT: usize = if cfg!(has_o2ib) { 2 } else { 1 };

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
/// The functions and tables are called with the LND's global lock held.
///
/// # Safety
///
/// - [`About::globals`] names a `Globals`, and shutting an NI down write-locks its [`Lnd::lock`]
///   before it frees anything.
/// - [`About::close`] names a `void (Conn *, int errno)` that takes a listed connection off its
///   list, and needs only that write lock.
unsafe trait Lnd: Sync + 'static {
    type Globals;
    type Peer;
    type Conn;

    const ABOUT: &'static About;
    /// What the LND's writers mask while they hold its lock.
    const MASKS: Masks;
    /// The LND's own files in the directory of an NI.
    const NI: Table<Shared<c::lnet_ni>>;
    const PEER: Table<Shared<Self::Peer>>;
    const CONN: Table<Shared<Self::Conn>>;

    fn lock(globals: &Shared<Self::Globals>) -> &Shared<c::rwlock_t>;
    /// The hash table of peers, by `nidhash()`.
    fn buckets(globals: &Shared<Self::Globals>) -> &[Shared<c::hlist_head>];
    fn peers(bucket: &Shared<c::hlist_head>) -> impl Iterator<Item = &Shared<Self::Peer>>;
    fn peer_nid(peer: &Shared<Self::Peer>) -> &Shared<c::lnet_nid>;
    fn local_ni(peer: &Shared<Self::Peer>) -> *mut c::lnet_ni;
    fn conns(peer: &Shared<Self::Peer>) -> impl Iterator<Item = &Shared<Self::Conn>>;
    /// Differs between connections that had the same address.
    fn serial(conn: &Shared<Self::Conn>) -> u64;

    /// The kobject of an NI's RDMA device, or null.
    fn rdma_device(_ni: &Shared<c::lnet_ni>) -> *mut kernel::bindings::kobject {
        core::ptr::null_mut()
    }

    fn pair(peer: &Shared<Self::Peer>) -> Option<Pair> {
        // SAFETY: An NI's shutdown waits for its peers to be freed.
        let ni = unsafe { Shared::new(Self::local_ni(peer)) }?;
        let nid = Self::peer_nid(peer);
        Some(Pair {
            peer: read!(nid),
            local: read!(ni.ni_nid),
        })
    }

    fn key(conn: &Shared<Self::Conn>) -> ConnKey {
        ConnKey {
            address: conn.as_ptr() as usize,
            serial: Self::serial(conn),
        }
    }
}

/// An LND's names.
pub(crate) struct About {
    pub(crate) module: &'static CStr,
    pub(crate) net_type: u8,
    build_id: &'static [u8],
    globals: &'static str,
    close: &'static str,
    /// Its place in the `longest_hold_ns` parameter.
    timed_as: u32,
    pub(crate) hooks: &'static [Hook],
    /// Functions that run about when a peer without connections comes or goes.
    pub(crate) hints: &'static [&'static str],
}

/// A function of connection set-up or tear-down, and what a call of it means.
pub(crate) struct Hook {
    pub(crate) function: &'static str,
    /// Whether the function is `lnet`'s rather than the LND's.
    pub(crate) in_lnet: bool,
    /// Takes no lock. To be called only on entry to `function`, with its arguments.
    observe: unsafe fn([usize; 3]) -> Option<Observation>,
}

impl Hook {
    /// Passes on what each call of the function means. `home` is the verified module that has it.
    pub(crate) fn place(
        &'static self,
        home: &Module,
        report: impl Fn(Observation) + Send + Sync + 'static,
    ) -> Result<os::Probe> {
        // Callers of a clone would bypass the probe.
        if home.clones(self.function).next().is_some() {
            return Err(ENOENT);
        }
        os::Probe::place(
            home.symbol(self.function).ok_or(ENOENT)?,
            move |arguments| {
                // SAFETY: These are the function's arguments, on entry.
                if let Some(observation) = unsafe { (self.observe)(arguments) } {
                    report(observation);
                }
            },
        )
    }
}

/// Tells a connection from every other, past and present. The address is only ever compared.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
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
    Connected(Pair, ConnKey, Direction),
    Closed(Pair, ConnKey, i32),
    Failed(Pair, Direction, i32),
    /// A connect to this NID failed with this errno; [`Observation::GaveUp`] will say from where.
    Cause(Nid, i32),
    /// A failed connect if a [`Observation::Cause`] came before it, and otherwise nothing new.
    GaveUp(Pair),
}

/// An LND peer, or one of its connections.
#[derive(Clone, Copy)]
pub(crate) struct Found {
    pub(crate) pair: Pair,
    pub(crate) conn: Option<ConnKey>,
}

/// What to copy from a bucket.
#[derive(Clone, Copy)]
pub(crate) struct Wanted {
    pub(crate) filter: Filter,
    pub(crate) peers: bool,
    pub(crate) conns: bool,
}

/// The fields of an LND's tables.
pub(crate) struct Fields {
    pub(crate) ni: &'static [Field],
    pub(crate) peer: &'static [Field],
    pub(crate) conn: &'static [Field],
}

/// Any LND, without its types. Until it is attached it has no objects.
pub(crate) trait Driver: Sync {
    fn about(&self) -> &'static About;
    fn fields(&self) -> Fields;

    /// Verifies a loaded LND, and finds its globals.
    ///
    /// # Safety
    ///
    /// [`Driver::detach`] is called before another module of this name can load.
    unsafe fn attach(&self, module: &Module) -> Result;
    fn detach(&self);
    fn is_attached(&self) -> bool;

    /// Copies the bucket with this index, and says whether there is one. With a NID in the filter,
    /// there is only its own.
    fn scan(&self, index: usize, wanted: Wanted, batch: &mut Batch<Found>) -> Result<bool>;
    fn read_ni(&self, nid: &Nid, sink: &mut Sink<'_>) -> Result;
    fn read(&self, object: Found, sink: &mut Sink<'_>) -> Result;
    fn has_peer(&self, pair: Pair) -> bool;
    fn rdma_device(&self, nid: &Nid) -> Option<Kobject>;

    /// Closes one connection of a pair, or all of them, and says whether there was any.
    fn close(&self, pair: Pair, only: Option<ConnKey>) -> bool;
}

/// Turns an LND's monotonic seconds into Unix seconds. 0 stays "never".
fn unix_seconds(monotonic: i64) -> u64 {
    match u64::try_from(monotonic) {
        Ok(0) | Err(_) => 0,
        Ok(seconds) => os::unix_ns(seconds.saturating_mul(SECOND)) / SECOND,
    }
}

impl Shared<c::lnet_ni> {
    fn lnd_timeout(&self) -> Option<i32> {
        let net = self.net()?;
        let lnd = read!(net.net_lnd);
        // SAFETY: An NI keeps its LND loaded, and the function only reads parameters.
        unsafe { Some(lnd.as_ref()?.lnd_get_timeout?()) }
    }
}
