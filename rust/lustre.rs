// SPDX-License-Identifier: GPL-2.0

//! The only code that sees Lustre's structs and locks. It hands out keys and encoded copies.
//!
//! Each kind of object has one table here, beside the walk that finds it. Nothing is kept between
//! calls: each looks its object up afresh, and gives `ENODEV` if that is gone.

pub(crate) mod api_mutex;
mod batch;
mod build;
pub(crate) mod collection;
pub(crate) mod counters;
mod cpts;
pub(crate) mod delete;
pub(crate) mod hints;
mod ioctl;
mod layout;
pub(crate) mod lnd;
mod lnet;
mod message;
mod names;
mod net_lock;
pub(crate) mod ni;
pub(crate) mod peer;
mod peer_flags;
mod peer_hash;
mod posted;
pub(crate) mod reset;
mod time;
pub(crate) mod timeouts;
mod traffic;

// Tags from 38 to 255 are free.
collection::collections! {
    router = 20,
    route = 32,
    gateway = 33,
    partition = 34,
    portal = 35,
    lnd_queue = 36,
    deletion = 37,
}

pub(crate) use batch::Batch;
pub(crate) use cpts::cpt_count;
pub(crate) use gateway::has_routes;
pub(crate) use layout::is_whole as is_layout_whole;
pub(crate) use lnet::{is_attached, refcount, state_name, Lnet};
pub(crate) use names::{type_name, LOOPBACK};
pub(crate) use net_lock::{is_running, is_stopping};

/// `Option::into_iter().flatten()`, whose types make symbols that are too long for the kernel.
fn or_empty<I: Iterator>(mut items: Option<I>) -> impl Iterator<Item = I::Item> {
    core::iter::from_fn(move || items.as_mut()?.next())
}
