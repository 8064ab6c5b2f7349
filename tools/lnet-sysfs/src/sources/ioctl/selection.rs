// SPDX-License-Identifier: MIT OR Apache-2.0

//! What LNet weighs when it selects a path, for NIs and peer NIs alike: policies and recovery.

use std::collections::HashSet;

use rustix::io::Errno;

use super::device::{Device, Request, long, put, refusal, word};
use super::fields::{Fields, Member};
use crate::{Nid, Result};

const GET_RECOVERY_QUEUE: Request = Request::config(104, 1040);
const GET_UDSP_SIZE: Request = Request::config(107, 64);
const GET_CONST_UDSP_INFO: Request = Request::config(109, 2080);
/// `LNET_MAX_SHOW_NUM_NID`
const MOST_NIDS: usize = 128;
/// `LNET_MAX_HEALTH_VALUE`
const FULL_HEALTH: u32 = 1000;
/// `LNET_MAX_SELECTION_PRIORITY`, which a NID and a net have until a policy sets another.
const NO_PRIORITY: i32 = -1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Local = 0,
    Peer = 1,
}

/// The start of a recovery queue. Reading it stops all traffic for a moment, so that waits until
/// some NID needs it.
pub(super) struct Recovery {
    end: End,
    nids: Option<HashSet<u64>>,
}

impl Recovery {
    pub(super) fn of(end: End) -> Self {
        Self { end, nids: None }
    }

    /// Only a NID that has lost health is recovered. If such a one is not listed, that says
    /// nothing: the list has a limit, and LNet empties the queue each second while it works.
    pub(super) fn has(
        &mut self,
        device: &mut Device,
        nid: u64,
        health: u32,
    ) -> Result<Option<bool>> {
        // 0@lo has a health of 0 from the start.
        if health == FULL_HEALTH || Nid::from_nid4(nid).is_loopback() {
            return Ok(Some(false));
        }
        let nids = match &mut self.nids {
            Some(nids) => nids,
            unread => unread.insert(recovery_queue(device, self.end)?),
        };
        Ok(nids.contains(&nid).then_some(true))
    }
}

fn recovery_queue(device: &mut Device, end: End) -> Result<HashSet<u64>> {
    let (result, answer) = device.one(GET_RECOVERY_QUEUE, |argument| {
        put(argument, 8, (end as u32).to_ne_bytes())
    })?;
    result.map_err(refusal)?;
    let count = (word(answer, 12) as usize).min(MOST_NIDS);
    Ok((0..count)
        .map(|index| long(answer, 16 + 8 * index))
        .collect())
}

/// Whether LNet says that there is no first policy.
pub(super) fn has_no_policy(device: &mut Device) -> Result<bool> {
    Ok(device.one(GET_UDSP_SIZE, |_| {})?.0 == Err(Errno::NOENT))
}

/// For a NID of a Multi-Rail peer on a node without policies. LNet gives any other peer's a
/// preferred source by itself.
pub(super) fn add_no_policy(fields: &mut Fields<'_>) {
    fields
        .number("nid_priority", NO_PRIORITY)
        .number("net_priority", NO_PRIORITY)
        .text("preferred_gateways", "")
        .text("preferred_sources", "");
}

/// Adds what the policies have made of each NID to its fields.
pub(super) fn add_policies<'a: 'b, 'b>(
    device: &mut Device,
    end: End,
    objects: impl Iterator<Item = (u64, &'b mut Fields<'a>)>,
) -> Result<()> {
    let (nids, objects): (Vec<_>, Vec<_>) = objects.unzip();
    if nids.is_empty() {
        return Ok(());
    }
    let answers = device.each(GET_CONST_UDSP_INFO, nids.len(), |index, argument| {
        put(argument, 8, (end as u32).to_ne_bytes());
        put(argument, 16, nids[index].to_ne_bytes());
        put(argument, 24, UNTOUCHED.to_ne_bytes());
    })?;
    for ((result, answer), fields) in answers.zip(objects) {
        result.map_err(refusal)?;
        // LNet reports success for a NID that has gone.
        if long(answer, 24) == UNTOUCHED {
            continue;
        }
        fields.members(answer, 24, Member::I32, &["nid_priority", "net_priority"]);
        if let Some(nids) = spaced(answer, 32 + 8 * MOST_NIDS) {
            fields.text("preferred_gateways", nids);
        }
        if let Some(nids) = spaced(answer, 32).filter(|_| end == End::Peer) {
            fields.text("preferred_sources", nids);
        }
    }
    Ok(())
}

/// No pair of priorities that a policy is likely to set.
const UNTOUCHED: u64 = 0x8000_0001_8000_0001;

/// `None` if an entry is no NID, as `lnet_peer_add_pref_nid()` can leave one.
fn spaced(answer: &[u8], start: usize) -> Option<String> {
    let entries = (0..MOST_NIDS).map(|index| long(answer, start + 8 * index));
    let nids = entries.take_while(|nid| *nid != 0).map(|nid| {
        let nid = Nid::from_nid4(nid);
        nid.net().type_name().map(|_| nid.to_string())
    });
    Some(nids.collect::<Option<Vec<_>>>()?.join(" "))
}
