// SPDX-License-Identifier: MIT OR Apache-2.0

//! Keeps samples for later.

mod anonymizer;
pub mod bundle;
pub mod recorder;
