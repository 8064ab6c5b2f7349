// SPDX-License-Identifier: MIT OR Apache-2.0

//! What LNet weighs when it selects a path, for NIs and peer NIs alike: policies and recovery.

use std::collections::HashSet;

use super::device::{Device, Request, long, put, refusal, word};
use super::fields::{Fields, Member};
use crate::{Nid, Result};

const GET_RECOVERY_QUEUE: Request = Request::config(104, 1040);
const GET_CONST_UDSP_INFO: Request = Request::config(109, 2080);
/// `LNET_MAX_SHOW_NUM_NID`
const MOST_NIDS: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Local = 0,
    Peer = 1,
}

/// The start of a recovery queue.
pub(super) struct Recovery {
    nids: HashSet<u64>,
    is_whole: bool,
}

impl Recovery {
    pub(super) fn read(device: &mut Device, end: End) -> Result<Self> {
        let (result, answer) = device.one(GET_RECOVERY_QUEUE, |argument| {
            put(argument, 8, (end as u32).to_ne_bytes())
        })?;
        result.map_err(refusal)?;
        let count = (word(answer, 12) as usize).min(MOST_NIDS);
        Ok(Self {
            nids: (0..count)
                .map(|index| long(answer, 16 + 8 * index))
                .collect(),
            is_whole: count < MOST_NIDS,
        })
    }

    pub(super) fn has(&self, nid: u64) -> Option<bool> {
        let is_listed = self.nids.contains(&nid);
        (is_listed || self.is_whole).then_some(is_listed)
    }
}

/// Adds what the policies have made of each NID to its fields.
pub(super) fn add_policies(
    device: &mut Device,
    end: End,
    objects: &mut [(u64, Fields<'_>)],
) -> Result<()> {
    let nids: Vec<u64> = objects.iter().map(|(nid, _)| *nid).collect();
    let answers = device.each(GET_CONST_UDSP_INFO, nids.len(), |index, argument| {
        put(argument, 8, (end as u32).to_ne_bytes());
        put(argument, 16, nids[index].to_ne_bytes());
        put(argument, 24, UNTOUCHED.to_ne_bytes());
    })?;
    for ((result, answer), (_, fields)) in answers.zip(objects) {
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
