// SPDX-License-Identifier: GPL-2.0

//! LNet's global counters: `lnetctl stats show`.

use super::{
    cpt_count,
    layout::{
        has, lnet, lnet_counters,
        locks::{AnyCpt, OwnCpt},
        part, read, Shared, LNET_DC_STATE_RUNNING,
    },
    net_lock::NetLock,
};
use crate::plain::table::{object, table, Object, Table};

impl NetLock {
    /// The counters of the partition that is held.
    pub(super) fn counters(&self) -> Option<&Shared<lnet_counters, OwnCpt>> {
        let lnet = self.lnet();
        self.own(part!(lnet.ln_counters))
    }
}

/// Sums a member over the partitions, one lock at a time: taking all at once would stop all CPUs.
///
/// An `Optional` member takes `; ?` after it.
macro_rules! sum {
    ($($member:ident).+ $(; $try:tt)?) => {
        (0..cpt_count()).try_fold(0, |sum, cpt| {
            let lock = NetLock::new(cpt).ok()?;
            let counters = lock.counters()?;
            Some(read!(counters$(.$member)+)$($try)?.wrapping_add(sum))
        })?
    };
}

fn of_lnet<R>(read: impl FnOnce(&Shared<lnet, AnyCpt>) -> R) -> Option<R> {
    Some(read(NetLock::any().ok()?.lnet()))
}

fn zombie_peer_nis(lnet: &Shared<lnet, AnyCpt>) -> i32 {
    let tables = (0..cpt_count()).filter_map(|cpt| part!(lnet.ln_peer_tables).get(cpt));
    tables
        .map(|table| read!(table.pt_zombies))
        .fold(0, i32::wrapping_add)
}

pub(crate) const COUNTERS_OBJECT: Object = object! {
    /// LNet's global counters, while it is configured.
    #[directory("")]
    #[sections(top = 0, unprinted = never)]
    #[family("lnet_failures", "cause", "Messages that failed.")]
    #[family("lnet_fault_rules", "action", "Rules in place that drop or delay messages on purpose.")]
    #[family("lnet_discovery_peers", "queue", "Peers in discovery; 256 stands for that or more.")]
    counters()
};

pub(crate) const COUNTERS: Table<()> = table! { #[of(counters)] |_node|
    /// Messages under way.
    #[metric("lnet_messages_in_use")]
    "msgs_alloc": Gauge u32 = sum!(lct_common.lcc_msgs_alloc);
    /// The most messages under way, summed over the CPU partitions.
    "msgs_max": HighWater u32 = sum!(lct_common.lcc_msgs_max);
    /// Response trackers in use.
    "rst_alloc": Gauge u32 = sum!(lct_health.lch_rst_alloc);
    /// LNet prints it, but never raises it.
    "errors": Counter u32 = sum!(lct_common.lcc_errors);
    /// Messages sent.
    #[metric("lnet_sent_messages")]
    "send_count": Counter u32 = sum!(lct_common.lcc_send_count);
    /// Messages sent again after a failure.
    #[metric("lnet_resent_messages")]
    "resend_count": Counter u32 = sum!(lct_health.lch_resend_count);
    /// Replies and acknowledgements that never came.
    #[metric("lnet_failures", "response_timeout")]
    "response_timeout_count": Counter u32 = sum!(lct_health.lch_response_timeout_count);
    /// Sends that were interrupted, blamed on a local NI.
    #[metric("lnet_failures", "local_interrupt")]
    "local_interrupt_count": Counter u32 = sum!(lct_health.lch_local_interrupt_count);
    /// Sends that were dropped, blamed on a local NI.
    #[metric("lnet_failures", "local_dropped")]
    "local_dropped_count": Counter u32 = sum!(lct_health.lch_local_dropped_count);
    /// Sends that were aborted, blamed on a local NI.
    #[metric("lnet_failures", "local_aborted")]
    "local_aborted_count": Counter u32 = sum!(lct_health.lch_local_aborted_count);
    /// Sends that found no route, blamed on a local NI.
    #[metric("lnet_failures", "local_no_route")]
    "local_no_route_count": Counter u32 = sum!(lct_health.lch_local_no_route_count);
    /// Sends that timed out, blamed on a local NI.
    #[metric("lnet_failures", "local_timeout")]
    "local_timeout_count": Counter u32 = sum!(lct_health.lch_local_timeout_count);
    /// Sends that failed otherwise, blamed on a local NI.
    #[metric("lnet_failures", "local_error")]
    "local_error_count": Counter u32 = sum!(lct_health.lch_local_error_count);
    /// Sends that were dropped, blamed on a peer NI.
    #[metric("lnet_failures", "remote_dropped")]
    "remote_dropped_count": Counter u32 = sum!(lct_health.lch_remote_dropped_count);
    /// Sends that failed otherwise, blamed on a peer NI.
    #[metric("lnet_failures", "remote_error")]
    "remote_error_count": Counter u32 = sum!(lct_health.lch_remote_error_count);
    /// Sends that timed out, blamed on a peer NI.
    #[metric("lnet_failures", "remote_timeout")]
    "remote_timeout_count": Counter u32 = sum!(lct_health.lch_remote_timeout_count);
    /// Sends that timed out, blamed on the network.
    #[metric("lnet_failures", "network_timeout")]
    "network_timeout_count": Counter u32 = sum!(lct_health.lch_network_timeout_count);
    /// Messages that were sent again and failed. Absent before Lustre 2.17.
    #[only_if(has!(lnet_counters_health.lch_failed_resends))]
    "failed_resends": Counter u32 = sum!(lct_health.lch_failed_resends; ?);
    /// Messages that were sent again and arrived. Absent before Lustre 2.17.
    #[only_if(has!(lnet_counters_health.lch_successful_resends))]
    "successful_resends": Counter u32 = sum!(lct_health.lch_successful_resends; ?);
    /// Messages received.
    #[metric("lnet_received_messages")]
    "recv_count": Counter u32 = sum!(lct_common.lcc_recv_count);
    /// Messages forwarded.
    #[metric("lnet_routed_messages")]
    "route_count": Counter u32 = sum!(lct_common.lcc_route_count);
    /// Messages dropped.
    #[metric("lnet_dropped_messages")]
    "drop_count": Counter u32 = sum!(lct_common.lcc_drop_count);
    /// Payload sent.
    #[unit("bytes")]
    #[metric("lnet_sent_bytes")]
    #[lustrefs("lustre_send_bytes")]
    "send_length": Counter u64 = sum!(lct_common.lcc_send_length);
    /// Payload received.
    #[unit("bytes")]
    #[metric("lnet_received_bytes")]
    #[lustrefs("lustre_receive_bytes")]
    "recv_length": Counter u64 = sum!(lct_common.lcc_recv_length);
    /// Payload forwarded.
    #[unit("bytes")]
    #[metric("lnet_routed_bytes")]
    "route_length": Counter u64 = sum!(lct_common.lcc_route_length);
    /// Payload dropped.
    #[unit("bytes")]
    #[metric("lnet_dropped_bytes")]
    #[lustrefs("lustre_drop_bytes")]
    "drop_length": Counter u64 = sum!(lct_common.lcc_drop_length);

    [unprinted]
    /// 0 if the node does not route, 1 if it does, 2 while it is ceasing to and 3 while it is
    /// starting to.
    "routing": Setting i32 = of_lnet(|lnet| read!(lnet.ln_routing))?;
    /// Rules of `lctl net_drop_add` that are in place.
    #[metric("lnet_fault_rules", "drop")]
    "drop_rules": Gauge u32 = of_lnet(|lnet| part!(lnet.ln_drop_rules).bounded_len())?;
    /// Rules of `lctl net_delay_add` that are in place.
    #[metric("lnet_fault_rules", "delay")]
    "delay_rules": Gauge u32 = of_lnet(|lnet| part!(lnet.ln_delay_rules).bounded_len())?;
    /// 1 while the discovery thread runs, else 0.
    "discovery_running": Gauge u32 = of_lnet(|lnet| read!(lnet.ln_dc_state) == LNET_DC_STATE_RUNNING as i32)?;
    /// Peers that wait for the discovery thread; 256 stands for that or more.
    #[metric("lnet_discovery_peers", "requested")]
    "discovery_requests": Gauge u32 = of_lnet(|lnet| part!(lnet.ln_dc_request).bounded_len())?;
    /// Peers whose answer discovery awaits; 256 stands for that or more.
    #[metric("lnet_discovery_peers", "working")]
    "discovery_working": Gauge u32 = of_lnet(|lnet| part!(lnet.ln_dc_working).bounded_len())?;
    /// Peer NIs that are deleted, and still in use. Deleting a net waits until there are none.
    "zombie_peer_nis": Gauge i32 = of_lnet(zombie_peer_nis)?;
    /// Messages that ended after their deadline. LNet zeroes it every one to five minutes. Absent
    /// before Lustre 2.16.
    #[only_if(has!(lnet.ln_late_msg_count))]
    "late_msgs": Gauge u32 = of_lnet(|lnet| read!(lnet.ln_late_msg_count))??;
    /// How late those were, in all. Absent before Lustre 2.16.
    #[unit("nanoseconds")]
    #[only_if(has!(lnet.ln_late_msg_nsecs))]
    "late_msgs_nsec": Gauge u64 = of_lnet(|lnet| read!(lnet.ln_late_msg_nsecs))??;
};
