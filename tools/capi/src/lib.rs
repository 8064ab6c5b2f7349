// SPDX-License-Identifier: MIT OR Apache-2.0

//! The C interface. `exports` turns pointers into references; the other modules are safe.

mod constants;
mod events;
mod exports;
mod sample;
mod status;

pub use constants::*;
pub use exports::*;
