// SPDX-License-Identifier: GPL-2.0

//! An NI's pools of descriptors and of memory registrations. Only its own partitions have any.

use super::{net, Locked};
use crate::{
    lustre::{
        layout::{lnet_ni, part, read},
        lnd::Usage,
    },
    os::{self, SECOND},
};

impl Usage {
    fn add_set(&mut self, increasing: i32, next_retry: i64) {
        let is_failing = next_retry > (os::now_ns() / SECOND) as i64;
        self.growing = self.growing.saturating_add((increasing != 0).into());
        self.failing = self.failing.saturating_add(is_failing.into());
    }

    fn add_pool(&mut self, size: u32, used: u32) {
        self.size = self.size.saturating_add(size);
        self.used = self.used.saturating_add(used);
    }
}

pub(super) fn add_descriptors(ni: &Locked<lnet_ni>, cpt: u32, usage: &mut Usage) {
    let set = net(ni).and_then(|net| part!(net.ibn_tx_ps).get(cpt));
    if let Some(set) = set.filter(|set| !read!(set.ps_net).is_null()) {
        // SAFETY: A set that has a net is initialised. Its NI's shutdown frees it only after it has
        // write-locked `kib_global_lock`, which `net` shows that we hold.
        let set = unsafe { part!(set.tps_poolset).assume_valid() };
        set.locked(
            |set| &set.ps_lock,
            |set| {
                usage.add_set(read!(set.ps_increasing), read!(set.ps_next_retry));
                for pool in part!(set.ps_pool_list).first_entries(|pool| &pool.po_list) {
                    usage.add_pool(read!(pool.po_size), read!(pool.po_allocated));
                }
            },
        );
    }
}

pub(super) fn add_registrations(ni: &Locked<lnet_ni>, cpt: u32, usage: &mut Usage) {
    let set = net(ni).and_then(|net| part!(net.ibn_fmr_ps).get(cpt));
    if let Some(set) = set.filter(|set| !read!(set.fps_net).is_null()) {
        set.locked(
            |set| &set.fps_lock,
            |set| {
                usage.add_set(read!(set.fps_increasing), read!(set.fps_next_retry));
                for pool in part!(set.fps_pool_list).first_entries(|pool| &pool.fpo_list) {
                    usage.add_pool(read!(set.fps_pool_size), read!(pool.fpo_map_count));
                }
            },
        );
    }
}
