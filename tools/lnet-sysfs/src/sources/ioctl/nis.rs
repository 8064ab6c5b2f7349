// SPDX-License-Identifier: MIT OR Apache-2.0

//! Local NIs.

use std::fs;

use rustix::io::Errno;

use super::device::{Device, Request, found, long, put, refusal, string, word};
use super::fields::Member::{I16, I32, U16, U32, U64};
use super::fields::{Fields, MESSAGE_COUNTS, Records, TOTALS};
use super::selection::{self, End, Recovery};
use crate::sources::debugfs::{self, Credits};
use crate::sources::modules::SYS_MODULE;
use crate::sources::release::NI_LENGTH_IN_2_15;
use crate::{Nid, Release, Result};

const GET_LOCAL_NI: u32 = 97;
const GET_LOCAL_NI_MSG_STATS: Request = Request::config(101, 72);
const GET_LOCAL_HSTATS: Request = Request::config(103, 64);

/// Before 2.15 the struct was longer than this, and had another layout.
const LONGEST: usize = 1400;

const STATUS_UP: u32 = 0x15aa_c0de;
const MOST_CPTS: usize = 128;
const TRIES: usize = 3;

/// The length that this LNet takes, if it is a release whose ioctls are known.
///
/// It refuses a shorter argument, but fills a longer one from beyond its own struct. So the lengths
/// are tried from the shortest up.
pub(super) fn argument_length(device: &mut Device) -> Result<Option<usize>> {
    for length in (NI_LENGTH_IN_2_15..=LONGEST).step_by(4) {
        match device.one(Request::config(GET_LOCAL_NI, length), |_| {})?.0 {
            Ok(()) => return Ok(Some(length)),
            Err(Errno::INVAL) => {}
            Err(errno) => return Err(refusal(errno)),
        }
    }
    Ok(None)
}

/// Each NI's `struct lnet_ioctl_config_ni`, in LNet's order.
pub(super) struct Nis {
    configs: Vec<Vec<u8>>,
    length: usize,
}

impl Nis {
    pub(super) fn read(device: &mut Device, length: usize) -> Result<Self> {
        let configs = device.indexed(
            Request::config(GET_LOCAL_NI, length),
            |_| usize::MAX,
            |index, argument| {
                put(argument, 792, index.to_ne_bytes());
            },
        )?;
        Ok(Self { configs, length })
    }

    /// 0 for an NI whose NID is long, of which LNet says nothing.
    fn nid4s(&self) -> impl Iterator<Item = u64> {
        self.configs.iter().map(|config| long(config, 8))
    }

    pub(super) fn nids(&self) -> impl Iterator<Item = Nid> {
        self.nid4s().filter(|nid| *nid != 0).map(Nid::from_nid4)
    }

    pub(super) fn has_long_nid(&self) -> bool {
        self.nid4s().any(|nid| nid == 0)
    }

    /// The counts of each NI. They are asked for by its place, so the list must not change meanwhile.
    fn message_counts(&mut self, device: &mut Device) -> Result<Vec<Vec<u8>>> {
        for _ in 0..TRIES {
            let counts = device.indexed(
                GET_LOCAL_NI_MSG_STATS,
                |count| self.configs.len() - count,
                |index, argument| {
                    put(argument, 8, index.to_ne_bytes());
                },
            )?;
            let before = std::mem::replace(self, Self::read(device, self.length)?);
            if self.nid4s().eq(before.nid4s()) {
                return Ok(counts);
            }
        }
        Ok(Vec::new())
    }

    /// Adds the NIs and their credits on each partition, and returns a warning if those are missing.
    pub(super) fn add(
        &mut self,
        device: &mut Device,
        release: Release,
        records: &mut Records,
    ) -> Result<Option<String>> {
        let counts = self.message_counts(device)?;
        let mut recovery = Recovery::of(End::Local);
        let credits = debugfs::credits();
        let mut nis = Vec::new();
        for (place, config) in self.configs.iter().enumerate() {
            let nid4 = long(config, 8);
            let fill = |argument: &mut [u8]| put(argument, 8, nid4.to_ne_bytes());
            let Some(health) = found(device.one(GET_LOCAL_HSTATS, fill)?)?.filter(|_| nid4 != 0)
            else {
                continue;
            };
            let health = &health.to_vec();
            let in_recovery = recovery.has(device, nid4, word(health, 44))?;
            let nid = Nid::from_nid4(nid4);
            let mut fields = Fields::of("ni");
            fields
                .text("local_nid", nid.to_string())
                .text("nid", nid.to_string())
                .text(
                    "status",
                    if word(config, 788) == STATUS_UP {
                        "up"
                    } else {
                        "down"
                    },
                )
                .text("interface", string(config, 16))
                .members(config, 796, I32, &["dev_cpt"])
                .members(config, 804, U32, TOTALS)
                .members(
                    config,
                    820,
                    I32,
                    &[
                        "peer_timeout",
                        "peer_credits",
                        "peer_buffer_credits",
                        "credits",
                    ],
                )
                .members(
                    health,
                    16,
                    U32,
                    &[
                        "health_interrupts",
                        "health_dropped",
                        "health_aborted",
                        "health_no_route",
                        "health_timeouts",
                        "health_error",
                    ],
                )
                .members(
                    health,
                    40,
                    I32,
                    &["fatal_error", "health_value", "ping_count"],
                )
                .members(health, 56, U64, &["next_ping"])
                .known("in_recovery", in_recovery);
            if let Some(counts) = counts.get(place) {
                fields.members(counts, 12, U32, MESSAGE_COUNTS);
            }
            self.add_tunables(&mut fields, nid, config, release);
            let listed = credits
                .iter()
                .flatten()
                .filter(|credits| credits.nid == nid);
            add_partitions(&mut fields, config, &listed.collect::<Vec<_>>(), records);
            nis.push((nid4, fields));
        }
        let each = nis.iter_mut().map(|(nid, fields)| (*nid, fields));
        selection::add_policies(device, End::Local, each)?;
        nis.iter().for_each(|(_, fields)| records.add(fields));
        Ok(credits
            .err()
            .map(|error| format!("the NIs' credits in use are left out: {error}")))
    }

    fn add_tunables(&self, fields: &mut Fields<'_>, nid: Nid, config: &[u8], release: Release) {
        let (timeout, parameters): (_, &[_]) = match nid.net().type_name() {
            Some("o2ib") => {
                fields
                    .members(
                        config,
                        840,
                        U32,
                        &[
                            "lnd_peercredits_hiw",
                            "lnd_map_on_demand",
                            "lnd_concurrent_sends",
                            "lnd_fmr_pool_size",
                            "lnd_fmr_flush_trigger",
                            "lnd_fmr_cache",
                        ],
                    )
                    .members(config, 864, U16, &["lnd_conns_per_peer", "lnd_ntx"]);
                (
                    868,
                    &[("ko2iblnd", "timeout"), ("in_kernel_ko2iblnd", "timeout")],
                )
            }
            Some("tcp") => {
                fields.members(config, 840, U16, &["lnd_conns_per_peer"]);
                (844, &[("ksocklnd", "sock_timeout")])
            }
            _ => return,
        };
        // 2.16's member keeps the value that the NI started with.
        if release >= Release::V2_17 {
            fields.members(config, timeout, U32, &["lnd_timeout"]);
        } else {
            fields.known("lnd_timeout", timeout_by(parameters));
        }
        if release >= Release::V2_16 {
            fields.members(config, timeout + 4, I16, &["lnd_tos"]);
        }
    }
}

/// debugfs has a line for each of the NI's partitions, from the lowest up, without their numbers.
fn add_partitions(
    fields: &mut Fields<'_>,
    config: &[u8],
    credits: &[&Credits],
    records: &mut Records,
) {
    let count = (word(config, 784) as usize).min(MOST_CPTS);
    let mut cpts: Vec<u32> = (0..count)
        .map(|index| word(config, 272 + 4 * index))
        .collect();
    fields.text(
        "cpts",
        cpts.iter()
            .map(u32::to_string)
            .collect::<Vec<_>>()
            .join(","),
    );
    if credits.len() != cpts.len() {
        return;
    }
    cpts.sort_unstable();
    const NAMES: [&str; 3] = ["max_tx_credits", "available_tx_credits", "min_tx_credits"];
    for (cpt, credits) in cpts.into_iter().zip(credits) {
        let mut share = Fields::of("ni_cpt");
        share
            .text("local_nid", credits.nid.to_string())
            .number("cpt", cpt);
        for (name, level) in NAMES.into_iter().zip(credits.levels) {
            share.number(name, level);
        }
        records.add(&share);
    }
    for (column, name) in NAMES.into_iter().enumerate() {
        fields.number(
            name,
            credits
                .iter()
                .map(|credits| i64::from(credits.levels[column]))
                .sum::<i64>(),
        );
    }
}

/// The LND's parameter, or if that is 0 what `lnet_get_lnd_timeout()` gives.
fn timeout_by(parameters: &[(&str, &str)]) -> Option<u32> {
    let read = |module: &str, name: &str| -> Option<u32> {
        let text = fs::read_to_string(format!("{SYS_MODULE}/{module}/parameters/{name}")).ok()?;
        text.trim().parse().ok()
    };
    match parameters
        .iter()
        .find_map(|(module, name)| read(module, name))?
    {
        0 => {
            let tries = read("lnet", "lnet_retry_count")?.checked_add(1)?;
            Some(read("lnet", "lnet_transaction_timeout")?.checked_sub(1)? / tries)
                .filter(|seconds| *seconds > 0)
        }
        seconds => Some(seconds),
    }
}
