// SPDX-License-Identifier: MIT OR Apache-2.0

//! Samples as bytes: one in a snapshot, many in a recording.

pub mod recording;
pub mod snapshot;
