// SPDX-License-Identifier: MIT OR Apache-2.0

//! What the commands add to the library's model.

pub mod clock;
pub mod duration;
#[cfg(test)]
pub mod fixture;
pub mod levels;
pub mod moment;
pub mod portals;
pub mod routes;
pub mod selection;
pub mod size;
pub mod system;
