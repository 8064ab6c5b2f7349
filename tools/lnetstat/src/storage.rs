// SPDX-License-Identifier: MIT OR Apache-2.0

//! Keeps samples for later.

pub mod anonymizer;
pub mod recorder;
