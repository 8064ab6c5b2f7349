// SPDX-License-Identifier: MIT OR Apache-2.0

//! Connects, closes and failures.

use crate::Record;

/// Something that happened to a connection. `docs/snapshot.md` lists the fields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// Counts from 1. A gap means that events were overwritten before they were read.
    pub sequence: u64,
    /// Its fields.
    pub record: Record,
}
