// SPDX-License-Identifier: MIT OR Apache-2.0

//! What a node has: NIDs, records, samples, and the differences between samples.

pub(crate) mod event;
pub(crate) mod filter;
pub(crate) mod gaps;
pub(crate) mod generated;
pub(crate) mod interval;
pub mod layout;
pub(crate) mod net;
pub(crate) mod nid;
pub(crate) mod objects;
pub(crate) mod record;
pub(crate) mod sample;
pub(crate) mod schema;
pub(crate) mod section;
mod serialize;
pub(crate) mod stat;
