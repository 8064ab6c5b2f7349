// SPDX-License-Identifier: MIT OR Apache-2.0

//! What to read, and what to do while it cannot be read.

pub mod input;
pub mod names;
pub mod outage;
pub mod pace;
pub mod system;
