// SPDX-License-Identifier: MIT OR Apache-2.0

//! Peers from the stock `lnetctl`.
//!
//! From 2.16 it asks over netlink, and LNet oopses once its answer fills one buffer. Two dozen peers
//! can do that, or three NIDs of one when memory is short. So it is then asked for one peer at a time,
//! and for the details only of small ones. The list comes from debugfs.

use std::collections::{HashMap, HashSet};
use std::process::Output;

use rustix::io::Errno;

use super::{Lnetctl, Safely, add, optional, parse_listing, program};
use crate::sources::debugfs;
use crate::sources::reading::Reading;
use crate::{Filter, Nid, Record, Release, Result};

/// Each peer costs two runs of `lnetctl`.
const MOST_ASKED: usize = 64;
/// As many NIDs as fit netlink's smallest buffer at level 4.
const MOST_IN_DETAIL: usize = 2;

impl Lnetctl {
    pub(super) fn add_peers(
        &self,
        filter: &Filter,
        release: Release,
        safely: Safely<'_>,
        reading: &mut Reading,
    ) -> Result<()> {
        if let Some(nid) = filter.peer {
            let peer = self.peer(nid, safely, reading)?;
            reading.records.extend(peer);
            note_gaps(reading);
            return Ok(());
        }
        // It fails if a peer goes meanwhile, and takes long with many.
        if release < Release::V2_16 {
            if let Ok(document) = self.run(&["peer", "show", "-v", "4"]) {
                return add(&[&document], reading);
            }
        }
        match debugfs::read("peers") {
            Ok(listing) => self.add_listed(&listing, safely, reading),
            Err(error) => {
                reading.no_peers = Some(error);
                Ok(())
            }
        }
    }

    /// Adds the NIDs that the ioctls left out of `reading`.
    pub(in crate::sources) fn complete_peers(
        &self,
        filter: &Filter,
        reading: &mut Reading,
    ) -> Result<()> {
        let added = match filter.peer {
            Some(nid) => self.peer(nid, &mut |_| Ok(None), reading).map(|mut peer| {
                let known = nids_in(&reading.records);
                peer.retain(|ni| ni.nid("peer_nid").is_some_and(|nid| !known.contains(&nid)));
                reading.records.append(&mut peer);
                note_gaps(reading);
            }),
            None => debugfs::read("peers").and_then(|listing| {
                let is_wanted = |line: &&str| {
                    line.split(' ')
                        .next()
                        .and_then(Nid::reported)
                        .is_some_and(|nid| filter.wants_net_of(nid))
                };
                self.add_listed(
                    &listing
                        .lines()
                        .filter(is_wanted)
                        .collect::<Vec<_>>()
                        .join("\n"),
                    &mut |_| Ok(None),
                    reading,
                )
            }),
        };
        match optional(added)? {
            Err(error) if filter.peer.is_some_and(Nid::is_long) => return Err(error),
            Err(error) => {
                reading.is_partial = true;
                reading.warnings.push(format!(
                    "the peer NIDs with IPv6 addresses are left out: {error}"
                ));
            }
            Ok(()) => {}
        }
        Ok(())
    }

    /// Adds each listed NID that `reading` lacks, with as much as is safe to ask for.
    fn add_listed(&self, listing: &str, safely: Safely<'_>, reading: &mut Reading) -> Result<()> {
        let mut known = nids_in(&reading.records);
        let mut rows = Vec::new();
        reading.warnings.extend(parse_listing(listing, &mut |row| {
            rows.extend(
                row.nid("peer_nid")
                    .filter(|nid| !known.contains(nid))
                    .map(|nid| (nid, row.clone())),
            );
        }));
        if rows.len() > MOST_ASKED {
            reading.is_partial = true;
            reading.warnings.push(format!(
                "the stock lnetctl is not asked for over {MOST_ASKED} peer NIDs, so each of {} is shown as a peer, with only its credits",
                rows.len()
            ));
            reading.records.extend(rows.into_iter().map(|(_, row)| row));
            return Ok(());
        }
        let credits: HashMap<_, _> = rows.iter().cloned().collect();
        for (nid, _) in rows {
            if known.contains(&nid) {
                continue;
            }
            for ni in self.peer(nid, safely, reading)? {
                if let Some(nid) = ni.nid("peer_nid").filter(|nid| known.insert(*nid)) {
                    reading.records.push(
                        credits
                            .get(&nid)
                            .map_or_else(|| ni.clone(), |row| ni.completed_by(row)),
                    );
                }
            }
        }
        note_gaps(reading);
        Ok(())
    }

    /// The NIs of the peer that has this NID, if there is one.
    fn peer(&self, nid: Nid, safely: Safely<'_>, reading: &mut Reading) -> Result<Vec<Record>> {
        let mut document = self.show(nid, &[])?;
        let count = document
            .lines()
            .filter(|line| line.trim_start_matches([' ', '-']).starts_with("nid:"))
            .count();
        let is_safe = count <= MOST_IN_DETAIL || Release::at_least(&document) < Release::V2_16;
        if is_safe && count > 0 {
            document = self.show(nid, &["-v", "4"])?;
        }
        let mut peer = Reading::default();
        add(&[&document], &mut peer)?;
        reading.warnings.append(&mut peer.warnings);
        let Some(mut nis) = (!is_safe).then(|| safely(nid)).transpose()?.flatten() else {
            return Ok(peer.records);
        };
        let known = nids_in(&nis);
        nis.extend(
            peer.records
                .into_iter()
                .filter(|ni| ni.nid("peer_nid").is_some_and(|nid| !known.contains(&nid))),
        );
        Ok(nis)
    }

    /// The YAML of the peer that has this NID; none if there is no such peer.
    fn show(&self, nid: Nid, level: &[&str]) -> Result<String> {
        let nid = nid.to_string();
        let arguments = [&["peer", "show", "--nid", &nid], level].concat();
        match self.output(&arguments)? {
            output if means_no_peer(&output) => Ok(String::new()),
            output => program::printed(&arguments, &output),
        }
    }
}

fn nids_in(records: &[Record]) -> HashSet<Nid> {
    records
        .iter()
        .filter_map(|record| record.nid("peer_nid"))
        .collect()
}

fn note_gaps(reading: &mut Reading) {
    let is_bare =
        |record: &&Record| record.get("peer_nid").is_some() && record.get("send_count").is_none();
    let count = reading.records.iter().filter(is_bare).count();
    if count > 0 {
        reading.is_partial = true;
        reading.warnings.push(format!(
            "{count} peer NIDs have no health or counts: the stock lnetctl can crash the node on a peer with over {MOST_IN_DETAIL} NIDs"
        ));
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
