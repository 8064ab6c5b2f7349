// SPDX-License-Identifier: MIT OR Apache-2.0

//! NIDs and nets as users type them: one, a list, or a set.

mod nid;
mod nid_list;
pub(crate) mod nid_set;
