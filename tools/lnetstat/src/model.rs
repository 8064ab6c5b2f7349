// SPDX-License-Identifier: MIT OR Apache-2.0

//! What users type and read: times, durations, sizes and sets of NIDs.

pub mod clock;
pub mod duration;
pub mod moment;
pub mod selection;
pub mod size;
