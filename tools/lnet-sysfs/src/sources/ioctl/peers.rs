// SPDX-License-Identifier: MIT OR Apache-2.0

//! Peers and their NIs.

use std::collections::HashSet;

use rustix::io::Errno;

use super::device::{BATCH, Device, Request, found, long, put, refusal, string, word};
use super::fields::Member::{I32, U32, U64};
use super::fields::{Fields, MESSAGE_COUNTS, Records, TOTALS};
use super::selection::{self, End, Recovery};
use crate::{Error, Filter, Nid, Result};

/// Both take a `struct lnet_ioctl_peer_cfg`, which points to room for the rest.
const GET_PEER_NI: Request = Request::config(94, CONFIG_BYTES);
const GET_PEER_LIST: Request = Request::config(100, CONFIG_BYTES);
const CONFIG_BYTES: usize = 48;
const COUNT: usize = 24;
const SIZE: usize = 36;

/// A `struct lnet_process_id`.
const ID_BYTES: usize = 16;
/// A NID, its credits, its totals, its counts by type and its health.
const NI_BYTES: usize = 284;
const HEALTH: usize = 268;
/// A peer with more NIs takes a second call.
const USUAL_NIS: usize = 4;

pub(super) const AT_ONCE: usize = BATCH;

/// LNet's answer for one peer.
pub(super) struct Peer(Vec<u8>);

impl Peer {
    fn of(answer: &[u8]) -> Self {
        let length = CONFIG_BYTES + word(answer, SIZE) as usize;
        Self(answer[..length.min(answer.len())].to_vec())
    }

    pub(super) fn primary(&self) -> u64 {
        long(&self.0, 8)
    }

    pub(super) fn state(&self) -> u32 {
        word(&self.0, 32)
    }

    fn is_multi_rail(&self) -> bool {
        word(&self.0, 28) != 0
    }

    /// LNet refuses nothing if these records have grown, and every NI but the first would be misread.
    fn check_size(&self) -> Result<()> {
        let (size, count) = (word(&self.0, SIZE) as usize, word(&self.0, COUNT) as usize);
        match size == count * NI_BYTES {
            true => Ok(()),
            false => Err(Error::NoPeers(format!(
                "this Lustre describes {count} peer NIs in {size} bytes, not {NI_BYTES} for each; \
                 load lnet_sysfs, or use --source stock"
            ))),
        }
    }

    /// LNet counts the NIs with long NIDs, but writes nothing for them.
    fn nis(&self) -> impl Iterator<Item = &[u8]> {
        self.0[CONFIG_BYTES..]
            .chunks_exact(NI_BYTES)
            .filter(|ni| long(ni, 0) != 0)
    }

    fn has_long_nid(&self) -> bool {
        self.nis().count() < word(&self.0, COUNT) as usize
    }

    /// If its primary NID is long, LNet gives only a part of it.
    fn knows_primary(&self) -> bool {
        !self.has_long_nid() || self.nis().any(|ni| long(ni, 0) == self.primary())
    }
}

fn point_to_bulk(argument: &mut [u8]) {
    let bulk = &mut argument[CONFIG_BYTES..];
    let (size, address) = (bulk.len() as u32, bulk.as_mut_ptr() as u64);
    put(argument, SIZE, size.to_ne_bytes());
    put(argument, 40, address.to_ne_bytes());
}

/// Calls with more room for as long as LNet asks for it.
fn growing(
    device: &mut Device,
    request: Request,
    nid: u64,
    mut room: usize,
) -> Result<Option<Peer>> {
    loop {
        let answer = device.one(request.with_bulk(room), |argument| {
            put(argument, 8, nid.to_ne_bytes());
            point_to_bulk(argument);
        })?;
        if answer.0 != Err(Errno::TOOBIG) {
            return Ok(found(answer)?.map(Peer::of));
        }
        // More may come before the next call.
        room = (word(answer.1, SIZE) as usize).max(room) * 9 / 8 + NI_BYTES;
    }
}

/// The primary NIDs in LNet's order, and whether it left out long ones.
pub(super) fn list(device: &mut Device) -> Result<(Vec<u64>, bool)> {
    let Peer(answer) = growing(device, GET_PEER_LIST, 0, AT_ONCE * ID_BYTES)?
        .ok_or_else(|| refusal(Errno::NOENT))?;
    let ids = answer[CONFIG_BYTES..].chunks_exact(ID_BYTES);
    let nids: Vec<_> = ids.map(|id| long(id, 0)).filter(|nid| *nid != 0).collect();
    let has_long = nids.len() < word(&answer, COUNT) as usize;
    Ok((nids, has_long))
}

/// Each of at most [`AT_ONCE`] NIDs with the peer that has it. One that has gone is left out.
pub(super) fn read(device: &mut Device, nids: &[u64]) -> Result<Vec<(u64, Peer)>> {
    let answers = device.each(
        GET_PEER_NI.with_bulk(USUAL_NIS * NI_BYTES),
        nids.len(),
        |index, argument| {
            put(argument, 8, nids[index].to_ne_bytes());
            point_to_bulk(argument);
        },
    )?;
    let mut first_tries = Vec::with_capacity(nids.len());
    for answer in answers {
        first_tries.push(match answer.0 {
            Err(Errno::TOOBIG) => Err(word(answer.1, SIZE) as usize),
            _ => Ok(found(answer)?.map(Peer::of)),
        });
    }
    let mut peers = Vec::with_capacity(nids.len());
    for (&nid, first_try) in nids.iter().zip(first_tries) {
        let peer = first_try.or_else(|room| growing(device, GET_PEER_NI, nid, room))?;
        peers.extend(peer.map(|peer| (nid, peer)));
    }
    Ok(peers)
}

/// Adds the peers that `filter` selects, and says whether any has a long NID, which is left out.
pub(super) fn add(
    device: &mut Device,
    filter: &Filter,
    gateways: &HashSet<u64>,
    records: &mut Records,
) -> Result<bool> {
    let (primaries, mut has_long) = match filter.peer.map(Nid::to_nid4) {
        None => list(device)?,
        Some(None) => return Ok(true),
        Some(Some(nid)) => (vec![nid], false),
    };
    let mut recovery = Recovery::of(End::Peer);
    let has_no_policy = selection::has_no_policy(device)?;
    // Two peers may have merged since they were listed.
    let mut seen = HashSet::with_capacity(primaries.len());
    for primaries in primaries.chunks(AT_ONCE) {
        let peers = read(device, primaries)?;
        let mut nis = Vec::with_capacity(peers.len());
        for (_, peer) in &peers {
            peer.check_size()?;
            has_long |= peer.has_long_nid();
            for ni in peer.nis().filter(|_| peer.knows_primary()) {
                let (nid4, nid) = (long(ni, 0), Nid::from_nid4(long(ni, 0)));
                if !nid.is_loopback() && filter.wants_net_of(nid) && seen.insert(nid4) {
                    let mut fields = fields_of(peer, nid, ni, gateways.contains(&peer.primary()));
                    fields.known("in_recovery", recovery.has(device, nid4, word(ni, HEALTH))?);
                    // Asking takes the mutex again, and partition 0 of the net lock.
                    let must_ask = !(has_no_policy && peer.is_multi_rail());
                    if !must_ask {
                        selection::add_no_policy(&mut fields);
                    }
                    nis.push((must_ask.then_some(nid4), fields));
                }
            }
        }
        for nis in nis.chunks_mut(BATCH) {
            let asked = nis
                .iter_mut()
                .filter_map(|(nid, fields)| Some(((*nid)?, fields)));
            selection::add_policies(device, End::Peer, asked)?;
            nis.iter().for_each(|(_, fields)| records.add(fields));
        }
    }
    Ok(has_long)
}

fn fields_of<'a>(peer: &Peer, nid: Nid, ni: &'a [u8], is_gateway: bool) -> Fields<'a> {
    let mut fields = Fields::of("peer_ni");
    fields
        .text("primary_nid", Nid::from_nid4(peer.primary()).to_string())
        .text("peer_nid", nid.to_string())
        .members(&peer.0, 28, U32, &["multi_rail", "peer_state"])
        .number("gateway", is_gateway)
        .text("state", string(ni, 8))
        .members(
            ni,
            136,
            I32,
            &[
                "refcount",
                "max_ni_tx_credits",
                "available_tx_credits",
                "min_tx_credits",
            ],
        )
        .members(ni, 152, U32, &["tx_q_num_of_buf"])
        .members(ni, 156, I32, &["available_rtr_credits", "min_rtr_credits"])
        .members(ni, 168, U32, TOTALS)
        .members(ni, 192, U32, MESSAGE_COUNTS)
        .members(
            ni,
            252,
            U32,
            &[
                "health_dropped",
                "health_timeout",
                "health_error",
                "health_network_timeout",
            ],
        )
        .members(ni, HEALTH, I32, &["health_value", "ping_count"])
        .members(ni, 276, U64, &["next_ping"]);
    fields
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_of_another_size_are_refused() {
        let check = |each: u32| {
            let mut answer = vec![0; 1024];
            put(&mut answer, COUNT, 2u32.to_ne_bytes());
            put(&mut answer, SIZE, (2 * each).to_ne_bytes());
            Peer::of(&answer)
                .check_size()
                .map_err(|error| error.to_string())
        };
        assert_eq!(check(284), Ok(()));
        assert!(check(292).unwrap_err().contains("2 peer NIs in 584 bytes"));
    }
}
