// SPDX-License-Identifier: GPL-2.0

//! The message counts and latencies that local and peer NIs have in common.

use super::shared::{read, Shared};
use crate::bindings as c;

pub(super) fn total(counts: &Shared<c::lnet_comm_count>) -> u32 {
    let by_type = [
        read!(counts.co_put_count),
        read!(counts.co_get_count),
        read!(counts.co_reply_count),
        read!(counts.co_ack_count),
        read!(counts.co_hello_count),
    ];
    by_type.into_iter().fold(0, i32::wrapping_add) as u32
}

/// One operation's latency. All zero without samples, as stock prints it.
#[cfg(has_latency)]
#[derive(Default)]
pub(super) struct Latency {
    pub(super) samples: u32,
    pub(super) min: u64,
    pub(super) max: u64,
    pub(super) mean: u64,
}

#[cfg(has_latency)]
#[inline]
pub(super) fn latency(all: &[Shared<c::lnet_latency_stats>], operation: u32) -> Latency {
    let summary = |stats: &Shared<c::lnet_latency_stats>| {
        let samples = read!(stats.lls_samples) as u32;
        let mean = (read!(stats.lls_sum_ns) as u64).checked_div(samples.into())?;
        let (min, max) = (
            read!(stats.lls_min_ns) as u64,
            read!(stats.lls_max_ns) as u64,
        );
        Some(Latency {
            samples,
            min,
            max,
            mean,
        })
    };
    all.get(operation as usize)
        .and_then(summary)
        .unwrap_or_default()
}

/// Like `table!`, with the common fields added from the two members named.
macro_rules! table_with_traffic {
    (|$row:ident| $stats:ident, $latency:ident; $($own:tt)*) => {{
        #[cfg(has_latency)]
        use $crate::{
            bindings::{
                LNET_LATENCY_GET_RTT as GET_RTT,
                LNET_LATENCY_PUT_ACK_RTT as PUT_ACK,
                LNET_LATENCY_PUT_EGRESS as PUT_EGRESS,
            },
            lustre::traffic::latency,
        };
        use $crate::lustre::traffic::total;

        $crate::plain::table::table! { |$row|
            $($own)*
            "send_count": Counter u32 = total(part!($row.$stats.el_send_stats));
            "recv_count": Counter u32 = total(part!($row.$stats.el_recv_stats));
            "drop_count": Counter u32 = total(part!($row.$stats.el_drop_stats));
            "sent_put": Counter u32 = read!($row.$stats.el_send_stats.co_put_count) as u32;
            "sent_get": Counter u32 = read!($row.$stats.el_send_stats.co_get_count) as u32;
            "sent_reply": Counter u32 = read!($row.$stats.el_send_stats.co_reply_count) as u32;
            "sent_ack": Counter u32 = read!($row.$stats.el_send_stats.co_ack_count) as u32;
            "sent_hello": Counter u32 = read!($row.$stats.el_send_stats.co_hello_count) as u32;
            "received_put": Counter u32 = read!($row.$stats.el_recv_stats.co_put_count) as u32;
            "received_get": Counter u32 = read!($row.$stats.el_recv_stats.co_get_count) as u32;
            "received_reply": Counter u32 = read!($row.$stats.el_recv_stats.co_reply_count) as u32;
            "received_ack": Counter u32 = read!($row.$stats.el_recv_stats.co_ack_count) as u32;
            "received_hello": Counter u32 = read!($row.$stats.el_recv_stats.co_hello_count) as u32;
            "dropped_put": Counter u32 = read!($row.$stats.el_drop_stats.co_put_count) as u32;
            "dropped_get": Counter u32 = read!($row.$stats.el_drop_stats.co_get_count) as u32;
            "dropped_reply": Counter u32 = read!($row.$stats.el_drop_stats.co_reply_count) as u32;
            "dropped_ack": Counter u32 = read!($row.$stats.el_drop_stats.co_ack_count) as u32;
            "dropped_hello": Counter u32 = read!($row.$stats.el_drop_stats.co_hello_count) as u32;
            #[cfg(has_latency)]
            "put_egress_samples": Counter u32 = latency(part!($row.$latency).items(), PUT_EGRESS).samples;
            #[cfg(has_latency)]
            "put_egress_min_nsec": LowWater u64 = latency(part!($row.$latency).items(), PUT_EGRESS).min;
            #[cfg(has_latency)]
            "put_egress_max_nsec": HighWater u64 = latency(part!($row.$latency).items(), PUT_EGRESS).max;
            #[cfg(has_latency)]
            "put_egress_avg_nsec": Gauge u64 = latency(part!($row.$latency).items(), PUT_EGRESS).mean;
            #[cfg(has_latency)]
            "get_rtt_samples": Counter u32 = latency(part!($row.$latency).items(), GET_RTT).samples;
            #[cfg(has_latency)]
            "get_rtt_min_nsec": LowWater u64 = latency(part!($row.$latency).items(), GET_RTT).min;
            #[cfg(has_latency)]
            "get_rtt_max_nsec": HighWater u64 = latency(part!($row.$latency).items(), GET_RTT).max;
            #[cfg(has_latency)]
            "get_rtt_avg_nsec": Gauge u64 = latency(part!($row.$latency).items(), GET_RTT).mean;
            #[cfg(has_latency)]
            "put_ack_samples": Counter u32 = latency(part!($row.$latency).items(), PUT_ACK).samples;
            #[cfg(has_latency)]
            "put_ack_min_nsec": LowWater u64 = latency(part!($row.$latency).items(), PUT_ACK).min;
            #[cfg(has_latency)]
            "put_ack_max_nsec": HighWater u64 = latency(part!($row.$latency).items(), PUT_ACK).max;
            #[cfg(has_latency)]
            "put_ack_avg_nsec": Gauge u64 = latency(part!($row.$latency).items(), PUT_ACK).mean;
        }
    }};
}
pub(super) use table_with_traffic;
