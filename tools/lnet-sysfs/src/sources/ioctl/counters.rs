// SPDX-License-Identifier: MIT OR Apache-2.0

//! LNet's global counters and its router buffers.

use super::device::{Device, Request, found, long, put, word};
use super::fields::Member::{I32, U32, U64};
use super::fields::{Fields, Records};
use crate::Result;

/// Longer than any release's struct. LNet leaves the rest as it was.
const GET_LNET_STATS: Request = Request::config(91, 256);
const GET_BUF: Request = Request::config(89, 240);

const RESENDS: usize = 120;
const POOLS: usize = 180;
const ROUTING: usize = 228;

/// A `struct lnet_ioctl_lnet_stats`.
pub(super) struct Counters(Vec<u8>);

impl Counters {
    pub(super) fn read(device: &mut Device) -> Result<Self> {
        let (result, answer) =
            device.one(GET_LNET_STATS, |argument| argument[RESENDS..].fill(u8::MAX))?;
        result.map_err(super::device::refusal)?;
        Ok(Self(answer.to_vec()))
    }

    pub(super) fn has_resends(&self) -> bool {
        long(&self.0, RESENDS) != u64::MAX
    }

    /// With the router buffers, whose request tells whether the node routes.
    pub(super) fn add(&self, device: &mut Device, records: &mut Records) -> Result<()> {
        // Each of these requests stops all traffic for a moment, so none is made ahead.
        let is_routing = |answer: &[u8]| word(answer, ROUTING) != 0;
        let mut partitions = Vec::new();
        for cpt in 0u32.. {
            let answer = device.one(GET_BUF, |argument| put(argument, 12, cpt.to_ne_bytes()))?;
            match found(answer)?.filter(|answer| is_routing(answer)) {
                Some(answer) => partitions.push(answer.to_vec()),
                None => break,
            }
        }
        let routing = partitions.first().map_or(0, |answer| word(answer, ROUTING));
        let mut fields = Fields::of("counters");
        fields
            .members(
                &self.0,
                8,
                U32,
                &[
                    "msgs_alloc",
                    "msgs_max",
                    "errors",
                    "send_count",
                    "recv_count",
                    "route_count",
                    "drop_count",
                ],
            )
            .members(
                &self.0,
                36,
                U64,
                &["send_length", "recv_length", "route_length", "drop_length"],
            )
            .members(
                &self.0,
                68,
                U32,
                &[
                    "rst_alloc",
                    "resend_count",
                    "response_timeout_count",
                    "local_interrupt_count",
                    "local_dropped_count",
                    "local_aborted_count",
                    "local_no_route_count",
                    "local_timeout_count",
                    "local_error_count",
                    "remote_dropped_count",
                    "remote_error_count",
                    "remote_timeout_count",
                    "network_timeout_count",
                ],
            )
            .number("routing", routing);
        if self.has_resends() {
            fields.members(
                &self.0,
                RESENDS,
                U32,
                &["failed_resends", "successful_resends"],
            );
        }
        records.add(&fields);
        for (cpt, answer) in (0u32..).zip(&partitions) {
            for (index, pool) in ["tiny", "small", "large"].into_iter().enumerate() {
                let names = ["npages", "nbuffers", "credits", "min_credits"];
                records.add(
                    Fields::of("router_pool")
                        .number("cpt", cpt)
                        .text("pool", pool)
                        .members(answer, POOLS + 16 * index, I32, &names),
                );
            }
        }
        Ok(())
    }
}
