// SPDX-License-Identifier: GPL-2.0

//! Finds, copies and closes the peers and connections of any [`Lnd`].

use super::{
    global_lock::{reading, writing},
    About, ConnKey, Driver, Fields, Found, Lnd, Wanted,
};
use crate::{
    bindings as c,
    lustre::{build, net_lock::PinnedNi, shared::Shared, Batch},
    os::Module,
    plain::{
        nid::{Nid, Pair},
        sink::Sink,
    },
    sysfs::Kobject,
};
use core::{
    ptr::null_mut,
    sync::atomic::{AtomicPtr, Ordering},
};
use kernel::prelude::*;

/// # Invariants
///
/// The pointers are null, or lead into the verified module that is now loaded under the LND's name
/// or is being unloaded.
pub(super) struct Walker<L: Lnd> {
    globals: AtomicPtr<L::Globals>,
    close: AtomicPtr<c_void>,
}

impl<L: Lnd> Walker<L> {
    pub(super) const fn new() -> Self {
        Self {
            globals: AtomicPtr::new(null_mut()),
            close: AtomicPtr::new(null_mut()),
        }
    }

    fn bucket_of<'a>(
        globals: &'a Shared<L::Globals>,
        nid: &Nid,
    ) -> Option<&'a Shared<c::hlist_head>> {
        let buckets = L::buckets(globals);
        // SAFETY: It only reads the NID.
        let index =
            unsafe { c::shim_lnd_bucket(&mut (*nid).into(), buckets.len().checked_ilog2()?) };
        buckets.get(index as usize)
    }

    /// More than one only if socklnd has met several process IDs at one NID.
    fn peers_of(
        globals: &Shared<L::Globals>,
        pair: Pair,
    ) -> impl Iterator<Item = &Shared<L::Peer>> {
        let peers = Self::bucket_of(globals, &pair.peer)
            .into_iter()
            .flat_map(L::peers);
        peers.filter(move |peer| L::peer_nid(peer).is(&pair.peer) && L::pair(peer) == Some(pair))
    }

    fn conn_of(
        globals: &Shared<L::Globals>,
        pair: Pair,
        key: Option<ConnKey>,
    ) -> Option<&Shared<L::Conn>> {
        let mut conns = Self::peers_of(globals, pair).flat_map(L::conns);
        conns.find(|conn| key.map_or(true, |key| L::key(conn) == key))
    }

    fn copy(bucket: &Shared<c::hlist_head>, wanted: Wanted, batch: &mut Batch<Found>) {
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

    unsafe fn attach(&self, module: &Module) -> Result {
        let about = L::ABOUT;
        build::verify(about.module, module, about.build_id)?;
        let globals = module
            .symbol(about.globals)
            .filter(|found| found.size == size_of::<L::Globals>());
        let Some((globals, close)) = globals.zip(module.symbol(about.close)) else {
            pr_err!(
                "leaving an LND alone: {} or {} is missing from its symbols, or is not what its header says\n",
                about.globals,
                about.close,
            );
            return Err(ENOEXEC);
        };
        self.close.store(close.address as *mut _, Ordering::Release);
        self.globals
            .store(globals.address as *mut _, Ordering::Release);
        Ok(())
    }

    fn detach(&self) {
        self.globals.store(null_mut(), Ordering::Release);
    }

    fn is_attached(&self) -> bool {
        !self.globals.load(Ordering::Acquire).is_null()
    }

    fn scan(&self, index: usize, wanted: Wanted, batch: &mut Batch<Found>) -> Result<bool> {
        let mut exists = false;
        batch.fill(|batch| {
            reading::<L, _>(&self.globals, None, |globals, _| {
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
        reading::<L, _>(&self.globals, Some(nid), |_, ni| {
            (L::NI.emit)(ni, sink).ok_or(ENODEV)
        })
    }

    fn read(&self, Found { pair, conn }: Found, sink: &mut Sink<'_>) -> Result {
        reading::<L, _>(&self.globals, None, |globals, _| {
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
        let found = reading::<L, _>(&self.globals, None, |globals, _| {
            Ok(Self::peers_of(globals, pair).next().is_some())
        });
        found.unwrap_or(false)
    }

    fn rdma_device(&self, nid: &Nid) -> Option<Kobject> {
        let device = reading::<L, _>(&self.globals, Some(nid), |_, ni| {
            // SAFETY: It is null, or the LND holds the device while we hold its lock.
            Ok(unsafe { Kobject::adopt(kernel::bindings::kobject_get(L::rdma_device(ni))) })
        });
        device.ok()?
    }

    fn close(&self, pair: Pair, only: Option<ConnKey>) -> bool {
        let ni = (pair.local.net.kind == L::ABOUT.net_type).then(|| PinnedNi::new(&pair.local));
        let Some(Ok(ni)) = ni else { return false };
        // SAFETY: By the invariant, and the pinned NI keeps its LND loaded and started.
        let Some(globals) = (unsafe { Shared::new(self.globals.load(Ordering::Acquire)) }) else {
            return false;
        };

        // SAFETY: This may sleep, and is released below.
        unsafe { c::shim_aim_call(self.close.load(Ordering::Acquire)) };
        let closed_any = writing::<L, _>(globals, &ni, || {
            let mut closed_any = false;
            // Closing can unhash the peer, so each search starts afresh.
            while let Some(conn) = Self::conn_of(globals, pair, only).map(Shared::as_ptr) {
                // SAFETY: By the contract of `Lnd`: it is listed, and the write lock is held.
                unsafe { c::shim_call(conn.cast(), 0) };
                closed_any = true;
            }
            closed_any
        });
        // SAFETY: It was aimed above.
        unsafe { c::shim_release_call() };
        closed_any
    }
}
