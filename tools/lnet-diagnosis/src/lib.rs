// SPDX-License-Identifier: MIT OR Apache-2.0

//! Names the cause of LNet's trouble. A [`node`]'s samples give its [`view`], and the [`engine`]
//! finds the culprits in that one view, or in those of a [`fleet`].
//!
//! It reads nothing, prints nothing, and has no clock.

#![allow(
    missing_docs,
    reason = "it is not published, and only lnetstat uses it"
)]
#![cfg_attr(test, allow(clippy::disallowed_methods, clippy::disallowed_types))]

pub mod causes;
pub mod engine;
pub mod fleet;
pub mod limits;
pub mod model;
pub mod node;
pub mod nodes;
pub mod view;
