// SPDX-License-Identifier: MIT OR Apache-2.0

//! Names the cause of LNet's trouble: of one [`node`] from its samples, and of a [`fleet`] from
//! the views of its nodes.
//!
//! It reads nothing, prints nothing, and has no clock.

#![allow(
    missing_docs,
    reason = "it is not published, and only lnetstat uses it"
)]
#![cfg_attr(test, allow(clippy::disallowed_methods, clippy::disallowed_types))]

pub mod fleet;
pub mod limits;
pub mod model;
pub mod node;
