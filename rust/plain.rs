// SPDX-License-Identifier: GPL-2.0

//! Logic that needs nothing but `core`, so that `tests/plain` can test it too.

pub(crate) mod chain;
pub(crate) mod deadline;
pub(crate) mod deletions;
pub(crate) mod diff;
pub(crate) mod hash;
pub(crate) mod ipv4;
pub(crate) mod name;
pub(crate) mod nid;
pub(crate) mod notes;
pub(crate) mod queue;
pub(crate) mod sink;
pub(crate) mod sort;
pub(crate) mod table;
