// SPDX-License-Identifier: GPL-2.0

//! A peer's `lp_state` as words.

use crate::plain::sink::{Sink, Text};

/// The `LNET_PEER_*` flags, from bit 0.
const NAMES: [&str; 22] = [
    "multi_rail",
    "no_discovery",
    "router_enabled",
    "configured",
    "discovered",
    "rediscover",
    "discovering",
    "data_present",
    "nids_uptodate",
    "ping_sent",
    "push_sent",
    "ping_failed",
    "push_failed",
    "force_ping",
    "force_push",
    "rtr_ni_force_del",
    "rtr_discovery",
    "rtr_discovered",
    "mark_deletion",
    "mark_deleted",
    "lock_primary",
    "bad_config",
];

pub(super) struct PeerFlags(pub(super) u32);

impl Text for PeerFlags {
    #[inline]
    fn write(self, sink: &mut Sink<'_>) {
        let mut rest = self.0;
        while rest != 0 {
            let bit = rest.trailing_zeros();
            match NAMES.get(bit as usize) {
                Some(name) => name.write(sink),
                None => format_args!("bit{bit}").write(sink),
            }
            rest &= rest.wrapping_sub(1);
            if rest != 0 {
                sink.raw(b" ");
            }
        }
    }
}
