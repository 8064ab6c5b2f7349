// SPDX-License-Identifier: MIT OR Apache-2.0

//! What LNet's values mean, for the diagnosis and for every command that shows them.

#[cfg(any(test, feature = "fixtures"))]
pub mod fixture;
pub mod levels;
pub mod node_set;
pub mod portals;
pub mod routes;
pub mod selection;
pub mod system;
pub mod time_of_day;
