// SPDX-License-Identifier: GPL-2.0

//! Finds, copies and closes the peers and connections of any [`Lnd`].

use super::{
    global_lock::{reading, writing},
    symbols::Attached,
    About, Backlog, ConnKey, Driver, Fields, Found, Lnd, Pools, Usage, Wanted,
};
use crate::{
    bindings as c,
    lustre::{
        cpt_count,
        layout::{lnet_ni, locks::Unlocked, types::HList, Shared},
        net_lock::PinnedNi,
        or_empty, Batch,
    },
    os::{Kobject, Module},
    plain::{
        chain::Position,
        hash,
        nid::{Nid, Pair},
        sink::Sink,
    },
};
use kernel::prelude::*;

/// Of the values of a peer or a connection: one hold copies about eight of those.
const COST: u32 = 4;

pub(super) struct Walker<L: Lnd>(Attached<L>);

type Locked<L, T> = Shared<T, <L as Lnd>::Lock>;

impl<L: Lnd> Walker<L> {
    pub(super) const fn new() -> Self {
        Self(Attached::new())
    }

    /// The LND's module parameters, given one of its NIs.
    pub(super) fn tunables<'a>(
        &self,
        _ni: &'a Locked<L, lnet_ni>,
    ) -> Option<&'a Locked<L, L::Tunables>> {
        // SAFETY: `_ni` shows that the LND's global lock is held for `'a`, which keeps that NI
        // started and so the LND loaded. By `Lnd`, the symbol is an `L::Tunables`.
        unsafe { Shared::at(self.0.get()?.tunables) }
    }

    fn bucket_of<'a>(
        globals: &'a Locked<L, L::Globals>,
        nid: &Nid,
    ) -> Option<&'a Locked<L, HList<L::Peer>>> {
        let buckets = L::buckets(globals);
        let bits = buckets.len().checked_ilog2()?;
        buckets.get(hash::bucket(L::hash_key(nid)?, bits))
    }

    /// More than one only if socklnd has peers with several process IDs at one NID.
    fn peers_of(
        globals: &Locked<L, L::Globals>,
        pair: Pair,
    ) -> impl Iterator<Item = &Locked<L, L::Peer>> {
        let peers = or_empty(Self::bucket_of(globals, &pair.peer).map(L::peers));
        peers.filter(move |peer| L::peer_nid(peer).is(&pair.peer) && L::pair(peer) == Some(pair))
    }

    fn conn_of(
        globals: &Locked<L, L::Globals>,
        pair: Pair,
        key: Option<ConnKey>,
    ) -> Option<&Locked<L, L::Conn>> {
        let is_wanted = |conn: &&Locked<L, L::Conn>| key.map_or(true, |key| L::key(conn) == key);
        Self::peers_of(globals, pair).find_map(|peer| L::conns(peer).find(is_wanted))
    }

    fn is_started(&self) -> bool {
        self.0.get().is_some_and(|symbols| {
            // SAFETY: `symbols._module` keeps the LND's globals in memory, and by `Lnd` this one is
            // an `L::Globals`. `Unlocked` claims no lock.
            let globals = unsafe { Shared::<_, Unlocked>::at(symbols.globals) };
            globals.is_some_and(L::is_started)
        })
    }

    /// Returns what that cost.
    fn copy(peer: &Locked<L, L::Peer>, wanted: Wanted, batch: &mut Batch<Found>) -> u32 {
        let Some(pair) = L::pair(peer).filter(|pair| wanted.filter.admits(&pair.peer)) else {
            return 1;
        };
        let mut objects = 1u32;
        if wanted.peers {
            batch.add(Found { pair, conn: None }, &L::PEER, peer);
        }
        for conn in L::conns(peer).take_while(|_| wanted.conns) {
            let key = Some(L::key(conn));
            batch.add(Found { pair, conn: key }, &L::CONN, conn);
            objects = objects.saturating_add(1);
        }
        batch.cost(COST).saturating_mul(objects)
    }

    fn copy_some(
        globals: &Locked<L, L::Globals>,
        from: Position,
        wanted: Wanted,
        batch: &mut Batch<Found>,
    ) -> Option<Position> {
        let only = wanted.filter.nid;
        let bucket_at = |index: u32| match only {
            Some(nid) => Self::bucket_of(globals, &nid).filter(|_| index == 0),
            None => L::buckets(globals).get(index as usize),
        };
        let is_wanted =
            |peer: &&Locked<L, L::Peer>| only.map_or(true, |nid| L::peer_nid(peer).is(&nid));
        let key = |peer: &Locked<L, L::Peer>| {
            let ni = L::local_ni(peer).map_or(0, Shared::address);
            L::peer_nid(peer).hash() ^ (ni as u64).rotate_left(32)
        };
        let next = batch.visit_table(
            from,
            |index| Some(L::peers(bucket_at(index)?).filter(is_wanted)),
            key,
            |batch, peer| Self::copy(peer, wanted, batch),
        );
        bucket_at(next.chain).map(|_| next)
    }
}

impl<L: Lnd> Driver for Walker<L> {
    fn about(&self) -> &'static About {
        L::ABOUT
    }

    fn fields(&self) -> Fields {
        let pools = |place| {
            L::POOLS
                .get(place)
                .map_or(&[][..], |it: &Pools<L>| it.table.fields)
        };
        Fields {
            ni: [L::NI.fields, pools(0), pools(1)],
            peer: L::PEER.fields,
            conn: L::CONN.fields,
        }
    }

    fn attach(&self, module: &Module) -> Result {
        self.0.attach(module)
    }

    fn detach(&self) {
        self.0.detach();
    }

    fn is_attached(&self) -> bool {
        self.0.get().is_some()
    }

    fn has_ni(&self) -> bool {
        reading(&self.0, None, |_, _| Ok(())).is_ok()
    }

    fn queue(&self, index: usize) -> Option<(&'static str, bool)> {
        L::QUEUES
            .get(index)
            .map(|queue| (queue.name, queue.is_per_cpt))
    }

    fn backlog(&self, index: usize, cpt: u32) -> Result<Backlog> {
        let queue = L::QUEUES.get(index).ok_or(ENODEV)?;
        reading(&self.0, None, |globals, _| {
            (queue.read)(globals, cpt).ok_or(ENODEV)
        })
    }

    fn is_unreadable(&self) -> bool {
        !self.has_ni() && self.is_started()
    }

    fn scan(
        &self,
        from: Position,
        wanted: Wanted,
        batch: &mut Batch<Found>,
    ) -> Result<Option<Position>> {
        let mut next = None;
        batch.fill(|batch| {
            let copied = reading(&self.0, None, |globals, _| {
                Ok(Self::copy_some(globals, from, wanted, batch))
            });
            next = copied.unwrap_or(None);
            copied.map(drop).map_err(|_| match self.is_started() {
                true => EBUSY,
                false => ENODEV,
            })
        })?;
        Ok(next)
    }

    fn read_ni(&self, nid: &Nid, part: usize, sink: &mut Sink<'_>) -> Result {
        let Some(place) = part.checked_sub(1) else {
            return reading(&self.0, Some(nid), |_, ni| {
                (L::NI.emit)(ni, sink).ok_or(ENODEV)
            });
        };
        let Some(pools) = L::POOLS.get(place) else {
            return Ok(());
        };
        let mut usage = Usage::default();
        for cpt in 0..cpt_count() {
            reading(&self.0, Some(nid), |_, ni| {
                (pools.add)(ni, cpt, &mut usage);
                Ok(())
            })?;
        }
        (pools.table.emit)(&usage, sink).ok_or(ENODEV)
    }

    fn read(&self, Found { pair, conn }: Found, sink: &mut Sink<'_>) -> Result {
        reading(&self.0, None, |globals, _| {
            let emitted = match conn {
                None => Self::peers_of(globals, pair)
                    .next()
                    .and_then(|peer| (L::PEER.emit)(peer, sink)),
                key => {
                    Self::conn_of(globals, pair, key).and_then(|conn| (L::CONN.emit)(conn, sink))
                }
            };
            emitted.ok_or(ENODEV)
        })
    }

    fn has_peer(&self, pair: Pair) -> bool {
        let found = reading(&self.0, None, |globals, _| {
            Ok(Self::peers_of(globals, pair).next().is_some())
        });
        found.unwrap_or(false)
    }

    fn rdma_device(&self, nid: &Nid) -> Option<Kobject> {
        reading(&self.0, Some(nid), |_, ni| Ok(L::rdma_device(ni))).ok()?
    }

    fn close(&self, pair: Pair, only: Option<ConnKey>) -> bool {
        let Ok(ni) = PinnedNi::new(&pair.local) else {
            return false;
        };
        let Some(close) = self.0.get().map(|symbols| symbols.close) else {
            return false;
        };

        // SAFETY: `ni` keeps the LND, and so `close`, loaded. This takes the helper's `call_mutex`
        // with no spinlock held, and `shim_call_finish` releases it below.
        unsafe { c::shim_call_prepare(close) };
        let closed_any = writing(&self.0, &ni, |globals| {
            let mut closed_any = false;
            // Closing can unhash the peer, so each search starts again from the bucket.
            while let Some(conn) = Self::conn_of(globals, pair, only).map(Shared::as_ptr) {
                // SAFETY: `writing` holds the LND's global lock for writing and `conn` is listed,
                // which by `Lnd` is all that `close` needs. `call_mutex` keeps `close` the target.
                unsafe { c::shim_call(conn, 0) };
                closed_any = true;
            }
            closed_any
        });
        // SAFETY: This thread holds `call_mutex`, from `shim_call_prepare`.
        unsafe { c::shim_call_finish() };
        closed_any.unwrap_or(false)
    }
}
