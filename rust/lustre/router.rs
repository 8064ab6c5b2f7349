// SPDX-License-Identifier: GPL-2.0

//! Router buffer pools: `lnetctl routing show`.

use super::{
    layout::{lnet_rtrbufpool, locks::OwnCpt, part, read, Shared, LNET_NRBPOOLS},
    net_lock::NetLock,
};
use crate::plain::{
    sink::Sink,
    table::{table, Table},
};
use kernel::prelude::*;

/// Each partition's pools, in LNet's order.
pub(crate) const POOLS: [&str; LNET_NRBPOOLS as usize] = ["tiny", "small", "large"];

pub(crate) const POOL: Table<Shared<lnet_rtrbufpool, OwnCpt>> = table! { |pool|
    "npages": Setting i32 = read!(pool.rbp_npages);
    "nbuffers": Gauge i32 = read!(pool.rbp_nbuffers);
    "credits": Gauge i32 = read!(pool.rbp_credits);
    "min_credits": LowWater i32 = read!(pool.rbp_mincredits);
};

impl NetLock {
    /// The pools of the partition that is held, while routing.
    pub(super) fn router_pools(&self) -> Option<[&Shared<lnet_rtrbufpool, OwnCpt>; POOLS.len()]> {
        let lnet = self.lnet();
        if read!(lnet.ln_routing) == 0 {
            return None;
        }
        // SAFETY: `ln_routing` is not 0, and LNet sets it under `ln_net_lock` after it has made the
        // pools. It frees them only if that failed, or once it has stopped running, which the
        // partition that `self` holds prevents.
        let first = self.own(unsafe { part!(lnet.ln_rtrpools).assume_valid() })?;
        // SAFETY: `first` begins a partition's array of `LNET_NRBPOOLS` pools, and `index` is less
        // than `POOLS.len()`, which is that number.
        Some(core::array::from_fn(|index| unsafe { first.nth(index) }))
    }
}

pub(crate) fn has_pools() -> bool {
    NetLock::any().is_ok_and(|lock| lock.router_pools().is_some())
}

pub(crate) fn read_pool(cpt: u32, name: &str, sink: &mut Sink<'_>) -> Result {
    let lock = NetLock::new(cpt)?;
    let mut pools = POOLS.iter().zip(lock.router_pools().ok_or(ENODEV)?);
    let (_, pool) = pools.find(|(found, _)| **found == name).ok_or(ENODEV)?;
    (POOL.emit)(pool, sink).ok_or(ENODEV)
}
