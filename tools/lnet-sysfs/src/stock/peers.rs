// SPDX-License-Identifier: MIT OR Apache-2.0

//! Peers without the module.
//!
//! The stock `peer show` is never asked for all of them: LNet oopses once its answer fills one
//! netlink buffer, which two dozen peers can do. They are listed from debugfs instead.

use std::fs::File;
use std::io::{self, BufRead, BufReader};

use super::program::{means_no_peer, run};
use crate::{Error, Nid, Result};

const LISTING: &str = "/sys/kernel/debug/lnet/peers";
/// Each peer costs one run of `lnetctl`.
const MOST_IN_FULL: usize = 64;
/// The listing's columns after the NID, by `lnetctl`'s keys. `last` has none.
const COLUMNS: [&str; 9] = [
    "refcount",
    "state",
    "",
    "max_ni_tx_credits",
    "available_rtr_credits",
    "min_rtr_credits",
    "available_tx_credits",
    "min_tx_credits",
    "tx_q_num_of_buf",
];

/// The YAML of the peer that has this NID; none if there is no such peer.
pub(super) fn one(nid: Nid) -> Result<String> {
    match run(&["peer", "show", "--nid", &nid.to_string(), "-v", "4"]) {
        Err(Error::Stock { reason, .. }) if means_no_peer(&reason) => Ok(String::new()),
        result => result,
    }
}

/// YAML documents that have every peer.
pub(super) fn all(warnings: &mut Vec<String>) -> Result<Vec<String>> {
    let listing = read_listing().unwrap_or_else(|error| {
        warnings.push(format!("peers are left out: {LISTING}: {error}"));
        String::new()
    });
    let rows = rows(&listing);
    if rows.len() > MOST_IN_FULL {
        warnings.push(format!(
            "with over {MOST_IN_FULL} peer NIDs, each is shown as a peer, with only its credits"
        ));
        return Ok(vec![as_yaml(&rows)]);
    }
    let mut documents: Vec<String> = Vec::new();
    for (nid, _) in rows {
        let line = format!("nid: {nid}\n");
        if !documents.iter().any(|known| known.contains(&line)) {
            documents.push(one(nid)?);
        }
    }
    Ok(documents)
}

/// LNet refuses a read that has no room for a whole line, as `read_to_string` makes.
fn read_listing() -> io::Result<String> {
    let lines = BufReader::new(File::open(LISTING)?).lines();
    Ok(lines.collect::<io::Result<Vec<_>>>()?.join("\n"))
}

/// Each NID with its other columns.
fn rows(listing: &str) -> Vec<(Nid, &str)> {
    let rows = listing.lines().filter_map(|line| {
        let (nid, rest) = line.split_once(' ')?;
        Some((Nid::reported(nid).filter(|nid| !nid.is_loopback())?, rest))
    });
    rows.collect()
}

fn as_yaml(rows: &[(Nid, &str)]) -> String {
    let mut yaml = String::from("peer:\n");
    for (nid, rest) in rows {
        yaml += &format!("- primary nid: '{nid}'\n  peer ni:\n  - nid: '{nid}'\n");
        for (key, value) in COLUMNS.iter().zip(rest.split_whitespace()) {
            if !key.is_empty() {
                yaml += &format!("    {key}: {value}\n");
            }
        }
    }
    yaml
}
