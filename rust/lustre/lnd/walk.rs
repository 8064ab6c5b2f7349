// SPDX-License-Identifier: GPL-2.0

//! Finds, copies and closes the peers and connections of any [`Lnd`].

use super::{
    global_lock::{reading, writing},
    About, ConnKey, Driver, Fields, Found, Lnd, Wanted,
};
use crate::{
    bindings as c,
    lustre::{
        build,
        layout::{lnet_ni, types::HList, Shared},
        net_lock::PinnedNi,
        or_empty, Batch,
    },
    os::{Kobject, Module, Published},
    plain::{
        hash,
        nid::{Nid, Pair},
        sink::Sink,
    },
};
use core::marker::PhantomData;
use kernel::prelude::*;

/// Addresses in the verified LND, which `_module` keeps.
struct Symbols {
    globals: usize,
    tunables: usize,
    close: usize,
    _module: Module,
}

pub(super) struct Walker<L: Lnd>(Published<Symbols>, PhantomData<L>);

type Locked<L, T> = Shared<T, <L as Lnd>::Lock>;

impl<L: Lnd> Walker<L> {
    pub(super) const fn new() -> Self {
        Self(Published::new(), PhantomData)
    }

    /// The address of the LND's globals. It is valid for as long as the LND has an NI.
    pub(super) fn globals(&self) -> Result<usize> {
        Ok(self.0.get().ok_or(ENODEV)?.globals)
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

    fn copy(bucket: &Locked<L, HList<L::Peer>>, wanted: Wanted, batch: &mut Batch<Found>) {
        for peer in L::peers(bucket) {
            if wanted
                .filter
                .nid
                .is_some_and(|nid| !L::peer_nid(peer).is(&nid))
            {
                continue;
            }
            let Some(pair) = L::pair(peer).filter(|pair| wanted.filter.admits(&pair.peer)) else {
                continue;
            };
            if wanted.peers {
                batch.add(Found { pair, conn: None }, &L::PEER, peer);
            }
            for conn in L::conns(peer).take_while(|_| wanted.conns) {
                batch.add(
                    Found {
                        pair,
                        conn: Some(L::key(conn)),
                    },
                    &L::CONN,
                    conn,
                );
            }
        }
    }
}

impl<L: Lnd> Driver for Walker<L> {
    fn about(&self) -> &'static About {
        L::ABOUT
    }

    fn fields(&self) -> Fields {
        Fields {
            ni: L::NI.fields,
            peer: L::PEER.fields,
            conn: L::CONN.fields,
        }
    }

    fn attach(&self, module: &Module) -> Result {
        let about = L::ABOUT;
        build::verify((about.module)(), module, (about.build_id)())?;
        self.0.publish(Symbols {
            globals: build::global::<L::Globals>(module, about.globals)?,
            tunables: build::global::<L::Tunables>(module, about.tunables)?,
            close: build::required("for closing a connection", L::find_close(module))? as usize,
            _module: module.clone(),
        })
    }

    fn detach(&self) {
        self.0.unpublish();
    }

    fn is_attached(&self) -> bool {
        self.0.is_present()
    }

    fn scan(&self, index: usize, wanted: Wanted, batch: &mut Batch<Found>) -> Result<bool> {
        let mut exists = false;
        batch.fill(|batch| {
            reading(self, None, |globals, _| {
                let bucket = match wanted.filter.nid {
                    Some(nid) => Self::bucket_of(globals, &nid).filter(|_| index == 0),
                    None => L::buckets(globals).get(index),
                };
                Self::copy(bucket.ok_or(ENODEV)?, wanted, batch);
                exists = true;
                Ok(())
            })
        })?;
        Ok(exists)
    }

    fn read_ni(&self, nid: &Nid, sink: &mut Sink<'_>) -> Result {
        reading(self, Some(nid), |_, ni| {
            (L::NI.emit)(ni, sink).ok_or(ENODEV)
        })
    }

    fn read(&self, Found { pair, conn }: Found, sink: &mut Sink<'_>) -> Result {
        reading(self, None, |globals, _| {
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
        let found = reading(self, None, |globals, _| {
            Ok(Self::peers_of(globals, pair).next().is_some())
        });
        found.unwrap_or(false)
    }

    fn rdma_device(&self, nid: &Nid) -> Option<Kobject> {
        reading(self, Some(nid), |_, ni| Ok(L::rdma_device(ni))).ok()?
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
        let closed_any = writing(self, &ni, |globals| {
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
