// SPDX-License-Identifier: GPL-2.0

//! The only code that sees Lustre's structs and locks. It hands out keys and encoded copies.
//!
//! Each kind of object has one table here, beside the walk that finds it. Nothing is kept between
//! calls: each looks its object up afresh, and gives `ENODEV` if that is gone.

mod batch;
pub(crate) mod build;
pub(crate) mod counters;
pub(crate) mod delete;
pub(crate) mod hints;
pub(crate) mod lnd;
mod names;
mod net_lock;
pub(crate) mod ni;
pub(crate) mod peer;
pub(crate) mod reset;
pub(crate) mod router;
mod shared;
mod traffic;

pub(crate) use batch::Batch;
pub(crate) use names::{type_name, LOOPBACK};
pub(crate) use net_lock::{cpt_count, is_running};
