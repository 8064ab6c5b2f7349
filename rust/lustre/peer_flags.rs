// SPDX-License-Identifier: GPL-2.0

//! A peer's `lp_state` as words.

use crate::plain::sink::{Sink, Text};

/// The `LNET_PEER_*` flags, from bit 0.
static NAMES: [([u8; 16], usize); 22] = [
    name("multi_rail"),
    name("no_discovery"),
    name("router_enabled"),
    name("configured"),
    name("discovered"),
    name("rediscover"),
    name("discovering"),
    name("data_present"),
    name("nids_uptodate"),
    name("ping_sent"),
    name("push_sent"),
    name("ping_failed"),
    name("push_failed"),
    name("force_ping"),
    name("force_push"),
    name("rtr_ni_force_del"),
    name("rtr_discovery"),
    name("rtr_discovered"),
    name("mark_deletion"),
    name("mark_deleted"),
    name("lock_primary"),
    name("bad_config"),
];

/// A name of up to 16 bytes with its length. Padded, it is copied without a call.
const fn name(text: &str) -> ([u8; 16], usize) {
    let (mut rest, mut padded) = (text.as_bytes(), 0u128);
    while let [start @ .., last] = rest {
        padded = (padded << 8) | *last as u128;
        rest = start;
    }
    (padded.to_le_bytes(), text.len())
}

pub(super) struct PeerFlags(pub(super) u32);

impl Text for PeerFlags {
    #[inline]
    fn write(self, sink: &mut Sink<'_>) {
        let mut rest = self.0;
        while rest != 0 {
            let bit = rest.trailing_zeros();
            match NAMES.get(bit as usize) {
                Some((name, len)) => sink.padded(name, *len),
                None => format_args!("bit{bit}").write(sink),
            }
            rest &= rest.wrapping_sub(1);
            if rest != 0 {
                sink.raw(b" ");
            }
        }
    }
}
