// SPDX-License-Identifier: GPL-2.0

//! The message counts and latencies that local and peer NIs have in common.

use super::layout::{
    lnet_comm_count, lnet_latency_stats,
    locks::{AnyCpt, Holds},
    read,
    types::Elements,
    Shared,
};

pub(super) fn total<K: Holds<AnyCpt>>(counts: &Shared<lnet_comm_count, K>) -> u32 {
    let by_type = [
        read!(counts.co_put_count),
        read!(counts.co_get_count),
        read!(counts.co_reply_count),
        read!(counts.co_ack_count),
        read!(counts.co_hello_count),
    ];
    by_type.into_iter().fold(0, u32::wrapping_add)
}

/// One operation's latency. All zero without samples, as stock prints it.
#[derive(Default)]
pub(super) struct Latency {
    pub(super) samples: u32,
    pub(super) min: u64,
    pub(super) max: u64,
    pub(super) mean: u64,
}

#[inline(always)]
pub(super) fn latency<K: Holds<AnyCpt>>(
    all: Option<Elements<'_, lnet_latency_stats, K>>,
    operation: u32,
) -> Option<Latency> {
    let stats = all?.get(operation as usize)?;
    let samples = read!(stats.lls_samples)?;
    if samples == 0 {
        return Some(Latency::default());
    }
    Some(Latency {
        samples,
        min: read!(stats.lls_min_ns)?,
        max: read!(stats.lls_max_ns)?,
        mean: read!(stats.lls_sum_ns)?.checked_div(samples.into())?,
    })
}

/// Like `table!`, with the common fields added from the two members of the struct named.
macro_rules! table_with_traffic {
    (|$row:ident| $struct:ident, $stats:ident, $latency:ident; $($own:tt)*) => {{
        use $crate::lustre::{
            layout::{
                has,
                LNET_LATENCY_GET_RTT as GET_RTT,
                LNET_LATENCY_PUT_ACK_RTT as PUT_ACK,
                LNET_LATENCY_PUT_EGRESS as PUT_EGRESS,
            },
            traffic::{latency, total},
        };

        $crate::plain::table::table! { |$row|
            $($own)*
            "send_count": Counter u32 = total(part!($row.$stats.el_send_stats));
            "recv_count": Counter u32 = total(part!($row.$stats.el_recv_stats));
            "drop_count": Counter u32 = total(part!($row.$stats.el_drop_stats));
            "sent_put": Counter u32 = read!($row.$stats.el_send_stats.co_put_count);
            "sent_get": Counter u32 = read!($row.$stats.el_send_stats.co_get_count);
            "sent_reply": Counter u32 = read!($row.$stats.el_send_stats.co_reply_count);
            "sent_ack": Counter u32 = read!($row.$stats.el_send_stats.co_ack_count);
            "sent_hello": Counter u32 = read!($row.$stats.el_send_stats.co_hello_count);
            "received_put": Counter u32 = read!($row.$stats.el_recv_stats.co_put_count);
            "received_get": Counter u32 = read!($row.$stats.el_recv_stats.co_get_count);
            "received_reply": Counter u32 = read!($row.$stats.el_recv_stats.co_reply_count);
            "received_ack": Counter u32 = read!($row.$stats.el_recv_stats.co_ack_count);
            "received_hello": Counter u32 = read!($row.$stats.el_recv_stats.co_hello_count);
            "dropped_put": Counter u32 = read!($row.$stats.el_drop_stats.co_put_count);
            "dropped_get": Counter u32 = read!($row.$stats.el_drop_stats.co_get_count);
            "dropped_reply": Counter u32 = read!($row.$stats.el_drop_stats.co_reply_count);
            "dropped_ack": Counter u32 = read!($row.$stats.el_drop_stats.co_ack_count);
            "dropped_hello": Counter u32 = read!($row.$stats.el_drop_stats.co_hello_count);
            #[only_if(has!($struct.$latency))]
            "put_egress_samples": Counter u32 = latency(part!($row.$latency), PUT_EGRESS)?.samples;
            #[only_if(has!($struct.$latency))]
            "put_egress_min_nsec": LowWater u64 = latency(part!($row.$latency), PUT_EGRESS)?.min;
            #[only_if(has!($struct.$latency))]
            "put_egress_max_nsec": HighWater u64 = latency(part!($row.$latency), PUT_EGRESS)?.max;
            #[only_if(has!($struct.$latency))]
            "put_egress_avg_nsec": Gauge u64 = latency(part!($row.$latency), PUT_EGRESS)?.mean;
            #[only_if(has!($struct.$latency))]
            "get_rtt_samples": Counter u32 = latency(part!($row.$latency), GET_RTT)?.samples;
            #[only_if(has!($struct.$latency))]
            "get_rtt_min_nsec": LowWater u64 = latency(part!($row.$latency), GET_RTT)?.min;
            #[only_if(has!($struct.$latency))]
            "get_rtt_max_nsec": HighWater u64 = latency(part!($row.$latency), GET_RTT)?.max;
            #[only_if(has!($struct.$latency))]
            "get_rtt_avg_nsec": Gauge u64 = latency(part!($row.$latency), GET_RTT)?.mean;
            #[only_if(has!($struct.$latency))]
            "put_ack_samples": Counter u32 = latency(part!($row.$latency), PUT_ACK)?.samples;
            #[only_if(has!($struct.$latency))]
            "put_ack_min_nsec": LowWater u64 = latency(part!($row.$latency), PUT_ACK)?.min;
            #[only_if(has!($struct.$latency))]
            "put_ack_max_nsec": HighWater u64 = latency(part!($row.$latency), PUT_ACK)?.max;
            #[only_if(has!($struct.$latency))]
            "put_ack_avg_nsec": Gauge u64 = latency(part!($row.$latency), PUT_ACK)?.mean;
        }
    }};
}
pub(super) use table_with_traffic;
