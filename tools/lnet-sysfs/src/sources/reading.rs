// SPDX-License-Identifier: MIT OR Apache-2.0

//! What one of Lustre's own interfaces has given so far.

use crate::{Error, Record};

#[derive(Default)]
pub(crate) struct Reading {
    pub(super) records: Vec<Record>,
    pub(super) warnings: Vec<String>,
    pub(super) has_routes: Option<bool>,
    /// Why there are no peers, if they could not be listed.
    pub(super) no_peers: Option<Error>,
    /// Some peers or NIs are missing, or have only their credits.
    pub(super) is_partial: bool,
}
