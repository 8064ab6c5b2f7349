// SPDX-License-Identifier: GPL-2.0

//! Router buffer pools: `lnetctl routing show`.

use super::{
    collection::{Add, Collection, Key},
    cpt_count,
    layout::{lnet_rtrbufpool, locks::OwnCpt, part, read, Shared, LNET_NRBPOOLS},
    message,
    net_lock::NetLock,
};
use crate::plain::{
    name::Name,
    sink::Sink,
    table::{object, table, Table},
};
use kernel::prelude::*;

pub(super) const COLLECTION: Collection = Collection {
    object: object! {
        /// A pool of router buffers, while `routing` is not 0. Each CPU partition has the pools
        /// `tiny`, `small` and `large`.
        #[collection("router_buffers")]
        #[sections(top = 0, waiting = 1)]
        router_pool(cpt: u32, pool: text)
    },
    fields: POOL.fields,
    list,
    read: read_pool,
};

/// Each partition's pools, in LNet's order.
const POOLS: [&str; LNET_NRBPOOLS as usize] = ["tiny", "small", "large"];

const POOL: Table<Shared<lnet_rtrbufpool, OwnCpt>> = table! { #[of(router_pool)] |pool|
    /// The size of each buffer.
    #[unit("pages")]
    "npages": Setting i32 = read!(pool.rbp_npages);
    /// All buffers of the pool.
    #[metric("lnet_router_buffers")]
    "nbuffers": Gauge i32 = read!(pool.rbp_nbuffers);
    /// Free buffers. Below 0, messages wait.
    #[metric("lnet_router_available_buffers")]
    "credits": Gauge i32 = read!(pool.rbp_credits);
    /// The fewest free buffers since a reset.
    #[stock("mincredits")]
    #[metric("lnet_router_min_buffers")]
    "min_credits": LowWater i32 = read!(pool.rbp_mincredits);

    [waiting]
    /// The buffers that the pool is meant to have. It shrinks to that as they come back.
    "requested_buffers": Setting i32 = read!(pool.rbp_req_nbuffers);
    /// The age of the oldest message that waits for a router buffer; 0 without one.
    #[unit("milliseconds")]
    #[metric("lnet_router_oldest_message_age_seconds")]
    "oldest_msg_ms": Gauge u64 = message::age_ms(part!(pool.rbp_msgs).oldest())?;
    /// The NID that it came from; empty without one.
    "oldest_msg_peer": Gauge text = part!(pool.rbp_msgs).oldest().map(|message| read!(message.msg_from));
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

fn list(add: Add<'_>) -> Result {
    if !NetLock::any().is_ok_and(|lock| lock.router_pools().is_some()) {
        return Ok(());
    }
    (0..cpt_count()).try_for_each(|cpt| {
        let add_pool = |name| add(&[Key::U32(cpt), Key::Text(Name::of(name))]);
        POOLS.into_iter().try_for_each(add_pool)
    })
}

fn read_pool(keys: &[Key], sink: &mut Sink<'_>) -> Result {
    let [Key::U32(cpt), Key::Text(name)] = keys else {
        return Err(ENODEV);
    };
    let lock = NetLock::new(*cpt)?;
    let mut pools = POOLS.iter().zip(lock.router_pools().ok_or(ENODEV)?);
    let found = pools.find(|(found, _)| **found == name.as_str());
    (POOL.emit)(found.ok_or(ENODEV)?.1, sink).ok_or(ENODEV)
}
