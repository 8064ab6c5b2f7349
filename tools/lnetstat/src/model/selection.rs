// SPDX-License-Identifier: MIT OR Apache-2.0

//! The NIDs that `--nid` selects.

use lnet_diagnosis::model::selection::has_any;
use lnet_sysfs::{NidSet, Sample};

pub const NO_PEER: &str = "no peer has any of those NIDs; an address without @NET is on tcp";
pub const NOT_FOUND: &str =
    "no peer and no NI has any of those NIDs; an address without @NET is on tcp";

/// Reads an option that may be given several times.
pub fn set_of(lists: &[String]) -> lnet_sysfs::Result<Option<NidSet>> {
    (!lists.is_empty())
        .then(|| NidSet::resolve(&lists.join(" ")))
        .transpose()
}

/// For a command that goes on, as such a peer may yet come.
pub fn warn_unless_found(set: Option<&NidSet>, sample: &Sample) {
    if set.is_some_and(|set| !sample.peers().any(|peer| has_any(set, peer))) {
        crate::warn(NO_PEER);
    }
}
