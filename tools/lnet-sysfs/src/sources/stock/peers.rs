// SPDX-License-Identifier: MIT OR Apache-2.0

//! Peers without the module.
//!
//! The stock `peer show` is never asked for all of them: LNet oopses once its answer fills one
//! netlink buffer, which two dozen peers can do. They are listed from debugfs instead.

use std::process::Output;

use rustix::io::Errno;

use super::{listing, parse, parse_listing, program};
use crate::{Nid, Record, Result};

/// Each peer costs one run of `lnetctl`.
const MOST_IN_FULL: usize = 64;

/// Visits the peer that has this NID, if there is one, and returns the warnings.
pub(super) fn one(nid: Nid, visit: &mut dyn FnMut(&Record)) -> Result<Vec<String>> {
    parse(&[&show(nid)?], visit)
}

/// Visits every peer, and returns the warnings.
pub(super) fn all(visit: &mut dyn FnMut(&Record)) -> Result<Vec<String>> {
    let listed = match listing::read() {
        Ok(listed) => listed,
        Err(error) => {
            return Ok(vec![format!(
                "peers are left out: {}: {error}",
                listing::PATH
            )]);
        }
    };
    if listing::rows(&listed).nth(MOST_IN_FULL).is_some() {
        let mut warnings = vec![format!(
            "with over {MOST_IN_FULL} peer NIDs, each is shown as a peer, with only its credits"
        )];
        warnings.extend(parse_listing(&listed, visit));
        return Ok(warnings);
    }
    let mut documents: Vec<String> = Vec::new();
    for (nid, _) in listing::rows(&listed) {
        let line = format!("nid: {nid}\n");
        if !documents.iter().any(|known| known.contains(&line)) {
            documents.push(show(nid)?);
        }
    }
    parse(
        &documents.iter().map(String::as_str).collect::<Vec<_>>(),
        visit,
    )
}

/// The YAML of the peer that has this NID; none if there is no such peer.
fn show(nid: Nid) -> Result<String> {
    let arguments = ["peer", "show", "--nid", &nid.to_string(), "-v", "4"];
    match program::output(&arguments)? {
        output if means_no_peer(&output) => Ok(String::new()),
        output => program::printed(&arguments, &output),
    }
}

/// Since 2.16 it says nothing, and exits with `-EINVAL`.
fn means_no_peer(output: &Output) -> bool {
    if output.status.success() {
        return false;
    }
    let error_text = program::error_text(output);
    if error_text.is_empty() {
        return output.status.code() == Some(256 - Errno::INVAL.raw_os_error());
    }
    ["cannot find peer", "No peers found", "No such file"]
        .iter()
        .any(|words| error_text.contains(words))
}
