// SPDX-License-Identifier: GPL-2.0

//! The buffers that are posted for one peer's message: the replies and the bulk data of RPCs.
//!
//! Lustre asks for no acknowledgement of a request. Once that is sent, such a buffer is all that
//! LNet has of an RPC, and it names the server even behind a router.

use super::{
    layout::{
        lnet_match_table, locks::ResLock, part, read, Shared, LNET_MT_HASH_SIZE,
        LNET_PTL_MATCH_UNIQUE,
    },
    net_lock::{BothLocks, NetLock},
};
use crate::plain::nid::Nid;
use kernel::prelude::*;

/// Those of one CPU partition.
#[derive(Default)]
pub(super) struct Posted {
    /// The hash chains that have any.
    pub(super) chains: u32,
    /// The lowest cookie, which is the oldest, and its peer.
    pub(super) oldest: Option<(u64, Nid)>,
}

impl Posted {
    /// Holds the locks for one portal at a time.
    pub(super) fn read(cpt: u32) -> Result<Self> {
        let mut posted = Self::default();
        let mut next = Some(0);
        while let Some(first) = next {
            next = NetLock::with_resource_lock(cpt, |locks| posted.add_next_portal(locks, first))?;
        }
        Ok(posted)
    }

    /// Adds the first portal from `first` on whose buffers are each for one peer. Returns where to go on.
    fn add_next_portal(&mut self, locks: &BothLocks<'_>, first: u32) -> Option<u32> {
        let (index, portal) = (first..locks.net().portal_count())
            .filter_map(|index| Some((index, locks.net().portal(index)?)))
            .find(|(_, portal)| read!(portal.ptl_options) & LNET_PTL_MATCH_UNIQUE != 0)?;
        self.add(locks.own(part!(portal.ptl_mtables))?);
        index.checked_add(1)
    }

    /// Lustre adds to the tail of a chain, so the first of each is its oldest.
    fn add(&mut self, table: &Shared<lnet_match_table, ResLock>) {
        let Some(chains) = read!(table.mt_mhash) else {
            return;
        };
        for index in 0..LNET_MT_HASH_SIZE as usize {
            // SAFETY: `mt_mhash` has `LNET_MT_HASH_SIZE` heads and one more, and lasts while LNet
            // runs. `table`'s token says that it does, and that the chains' `ln_res_lock` is held.
            let chain = unsafe { chains.nth(index) };
            let Some(entry) = chain.entries(|entry| &entry.me_list).next() else {
                continue;
            };
            // An entry gets its buffer a moment after it is listed.
            let Some(buffer) = read!(entry.me_md) else {
                continue;
            };
            let cookie = read!(buffer.cookie);
            self.chains = self.chains.saturating_add(1);
            if self.oldest.map_or(true, |(oldest, _)| cookie < oldest) {
                self.oldest = Some((cookie, read!(entry.peer)));
            }
        }
    }
}
