// SPDX-License-Identifier: MIT OR Apache-2.0

//! The metrics of the times that Lustre measures. NIs and peer NIs share those fields, and so cannot
//! name them in the module's tables.

use super::{Fields, Kind, Metric};

macro_rules! by_operation {
    ($name:literal, $kind:ident, $suffix:literal, $decimals:literal, $help:literal) => {
        Metric {
            name: $name,
            kind: Kind::$kind,
            help: $help,
            decimals: $decimals,
            fields: Fields::By(
                "operation",
                &[
                    ("put_egress", concat!("put_egress_", $suffix)),
                    ("get_rtt", concat!("get_rtt_", $suffix)),
                    ("put_ack", concat!("put_ack_", $suffix)),
                ],
            ),
        }
    };
}

pub const NI_LATENCY: &[Metric] = &[
    by_operation!(
        "lnet_ni_latency_samples",
        Counter,
        "samples",
        0,
        "Operations that LNet timed."
    ),
    by_operation!(
        "lnet_ni_latency_seconds",
        Counter,
        "sum_nsec",
        9,
        "The time that those operations took."
    ),
    by_operation!(
        "lnet_ni_max_latency_seconds",
        Gauge,
        "max_nsec",
        9,
        "The longest of them since a reset; 0 without samples."
    ),
];

pub const PEER_LATENCY: &[Metric] = &[
    by_operation!(
        "lnet_peer_latency_samples",
        Counter,
        "samples",
        0,
        "Operations that LNet timed."
    ),
    by_operation!(
        "lnet_peer_mean_latency_seconds",
        Gauge,
        "avg_nsec",
        9,
        "Their mean time since a reset; 0 without samples."
    ),
    by_operation!(
        "lnet_peer_max_latency_seconds",
        Gauge,
        "max_nsec",
        9,
        "The longest of them since a reset; 0 without samples."
    ),
];
