// SPDX-License-Identifier: MIT OR Apache-2.0

//! The metrics that are fields of one object. Each is a `#[metric]` in one of the module's tables.

#[rustfmt::skip]
mod generated;
mod latency;

pub use generated::*;
pub use latency::{NI_LATENCY, PEER_LATENCY};

use super::family::Kind;

pub struct Metric {
    pub name: &'static str,
    pub kind: Kind,
    pub fields: Fields,
    pub help: &'static str,
    /// See [`Family::decimals`](super::family::Family::decimals).
    pub decimals: u32,
}

pub enum Fields {
    One(&'static str),
    /// A label, and for each of its values a field.
    By(&'static str, &'static [(&'static str, &'static str)]),
}

/// A kind of object whose series are labelled with its keys, innermost first.
pub struct Collection {
    pub object: &'static str,
    pub labels: &'static [&'static str],
    pub metrics: &'static [Metric],
}
