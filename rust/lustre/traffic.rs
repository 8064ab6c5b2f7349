// SPDX-License-Identifier: GPL-2.0

//! The message counts and latencies that local and peer NIs have in common.

use super::layout::{
    lnet_comm_count, lnet_latency_stats,
    locks::{AnyCpt, Holds},
    read,
    types::Elements,
    Shared,
};

#[inline(always)]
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

pub(super) fn latency_sum(
    all: Option<Elements<'_, lnet_latency_stats, AnyCpt>>,
    operation: u32,
) -> Option<u64> {
    let stats = all?.get(operation as usize)?;
    read!(stats.lls_sum_ns)
}

/// Like `table!`, with the common fields added from the two members of the struct named.
macro_rules! table_with_traffic {
    ($(#[$($about:tt)*])* |$row:ident| $struct:ident, $stats:ident, $latency:ident; $($own:tt)*) => {{
        use $crate::lustre::{
            layout::{
                has,
                LNET_LATENCY_GET_RTT as GET_RTT,
                LNET_LATENCY_PUT_ACK_RTT as PUT_ACK,
                LNET_LATENCY_PUT_EGRESS as PUT_EGRESS,
            },
            traffic::latency,
        };

        $crate::plain::table::table! { |$row|
            $($own)*

            [statistics]
            /// How many times were measured from a PUT's start to its local completion. Absent,
            /// with the next three, on a Lustre that does not measure them.
            #[only_if(has!($struct.$latency))]
            "put_egress_samples": Counter u32 = latency(part!($row.$latency), PUT_EGRESS)?.samples;
            /// The least time from a PUT's start to its local completion; 0 without samples.
            #[unit("nanoseconds")]
            #[only_if(has!($struct.$latency))]
            "put_egress_min_nsec": LowWater u64 = latency(part!($row.$latency), PUT_EGRESS)?.min;
            /// The greatest time from a PUT's start to its local completion; 0 without samples.
            #[unit("nanoseconds")]
            #[only_if(has!($struct.$latency))]
            "put_egress_max_nsec": HighWater u64 = latency(part!($row.$latency), PUT_EGRESS)?.max;
            /// The mean time from a PUT's start to its local completion; 0 without samples.
            #[unit("nanoseconds")]
            #[only_if(has!($struct.$latency))]
            "put_egress_avg_nsec": Gauge u64 = latency(part!($row.$latency), PUT_EGRESS)?.mean;
            /// How many times were measured from a GET to its reply. Absent, with the next three,
            /// on a Lustre that does not measure them.
            #[only_if(has!($struct.$latency))]
            "get_rtt_samples": Counter u32 = latency(part!($row.$latency), GET_RTT)?.samples;
            /// The least time from a GET to its reply; 0 without samples.
            #[unit("nanoseconds")]
            #[only_if(has!($struct.$latency))]
            "get_rtt_min_nsec": LowWater u64 = latency(part!($row.$latency), GET_RTT)?.min;
            /// The greatest time from a GET to its reply; 0 without samples.
            #[unit("nanoseconds")]
            #[only_if(has!($struct.$latency))]
            "get_rtt_max_nsec": HighWater u64 = latency(part!($row.$latency), GET_RTT)?.max;
            /// The mean time from a GET to its reply; 0 without samples.
            #[unit("nanoseconds")]
            #[only_if(has!($struct.$latency))]
            "get_rtt_avg_nsec": Gauge u64 = latency(part!($row.$latency), GET_RTT)?.mean;
            /// How many times were measured from a PUT to its acknowledgement. Absent, with the
            /// next three, on a Lustre that does not measure them.
            #[only_if(has!($struct.$latency))]
            "put_ack_samples": Counter u32 = latency(part!($row.$latency), PUT_ACK)?.samples;
            /// The least time from a PUT to its acknowledgement; 0 without samples.
            #[unit("nanoseconds")]
            #[only_if(has!($struct.$latency))]
            "put_ack_min_nsec": LowWater u64 = latency(part!($row.$latency), PUT_ACK)?.min;
            /// The greatest time from a PUT to its acknowledgement; 0 without samples.
            #[unit("nanoseconds")]
            #[only_if(has!($struct.$latency))]
            "put_ack_max_nsec": HighWater u64 = latency(part!($row.$latency), PUT_ACK)?.max;
            /// The mean time from a PUT to its acknowledgement; 0 without samples.
            #[unit("nanoseconds")]
            #[only_if(has!($struct.$latency))]
            "put_ack_avg_nsec": Gauge u64 = latency(part!($row.$latency), PUT_ACK)?.mean;

            [sent]
            /// PUT messages sent. LNet also counts here the ACKs with which this node answers.
            #[stock("put")]
            "sent_put": Counter u32 = read!($row.$stats.el_send_stats.co_put_count);
            /// GET messages sent. LNet also counts here the REPLYs with which this node answers.
            #[stock("get")]
            "sent_get": Counter u32 = read!($row.$stats.el_send_stats.co_get_count);
            /// REPLY messages sent on as a router. LNet counts the REPLYs of this node itself as GETs.
            #[stock("reply")]
            "sent_reply": Counter u32 = read!($row.$stats.el_send_stats.co_reply_count);
            /// ACK messages sent on as a router. LNet counts the ACKs of this node itself as PUTs.
            #[stock("ack")]
            "sent_ack": Counter u32 = read!($row.$stats.el_send_stats.co_ack_count);
            /// HELLO messages sent.
            #[stock("hello")]
            "sent_hello": Counter u32 = read!($row.$stats.el_send_stats.co_hello_count);

            [received]
            /// PUT messages received.
            #[stock("put")]
            "received_put": Counter u32 = read!($row.$stats.el_recv_stats.co_put_count);
            /// GET messages received.
            #[stock("get")]
            "received_get": Counter u32 = read!($row.$stats.el_recv_stats.co_get_count);
            /// REPLY messages received.
            #[stock("reply")]
            "received_reply": Counter u32 = read!($row.$stats.el_recv_stats.co_reply_count);
            /// ACK messages received.
            #[stock("ack")]
            "received_ack": Counter u32 = read!($row.$stats.el_recv_stats.co_ack_count);
            /// HELLO messages received.
            #[stock("hello")]
            "received_hello": Counter u32 = read!($row.$stats.el_recv_stats.co_hello_count);

            [dropped]
            /// PUT messages dropped.
            #[stock("put")]
            "dropped_put": Counter u32 = read!($row.$stats.el_drop_stats.co_put_count);
            /// GET messages dropped.
            #[stock("get")]
            "dropped_get": Counter u32 = read!($row.$stats.el_drop_stats.co_get_count);
            /// REPLY messages dropped.
            #[stock("reply")]
            "dropped_reply": Counter u32 = read!($row.$stats.el_drop_stats.co_reply_count);
            /// ACK messages dropped.
            #[stock("ack")]
            "dropped_ack": Counter u32 = read!($row.$stats.el_drop_stats.co_ack_count);
            /// HELLO messages dropped.
            #[stock("hello")]
            "dropped_hello": Counter u32 = read!($row.$stats.el_drop_stats.co_hello_count);
        }
    }};
}
pub(super) use table_with_traffic;
