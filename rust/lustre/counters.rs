// SPDX-License-Identifier: GPL-2.0

//! LNet's global counters: `lnetctl stats show`.

use super::{
    cpt_count,
    layout::{has, lnet_counters, locks::OwnCpt, part, read, Shared},
    net_lock::NetLock,
};
use crate::plain::table::{table, Table};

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

fn routing() -> Option<i32> {
    let lock = NetLock::any().ok()?;
    let lnet = lock.lnet();
    Some(read!(lnet.ln_routing))
}

pub(crate) const COUNTERS: Table<()> = table! { |_node|
    "msgs_alloc": Gauge u32 = sum!(lct_common.lcc_msgs_alloc);
    "msgs_max": HighWater u32 = sum!(lct_common.lcc_msgs_max);
    "rst_alloc": Gauge u32 = sum!(lct_health.lch_rst_alloc);
    "errors": Counter u32 = sum!(lct_common.lcc_errors);
    "send_count": Counter u32 = sum!(lct_common.lcc_send_count);
    "resend_count": Counter u32 = sum!(lct_health.lch_resend_count);
    "response_timeout_count": Counter u32 = sum!(lct_health.lch_response_timeout_count);
    "local_interrupt_count": Counter u32 = sum!(lct_health.lch_local_interrupt_count);
    "local_dropped_count": Counter u32 = sum!(lct_health.lch_local_dropped_count);
    "local_aborted_count": Counter u32 = sum!(lct_health.lch_local_aborted_count);
    "local_no_route_count": Counter u32 = sum!(lct_health.lch_local_no_route_count);
    "local_timeout_count": Counter u32 = sum!(lct_health.lch_local_timeout_count);
    "local_error_count": Counter u32 = sum!(lct_health.lch_local_error_count);
    "remote_dropped_count": Counter u32 = sum!(lct_health.lch_remote_dropped_count);
    "remote_error_count": Counter u32 = sum!(lct_health.lch_remote_error_count);
    "remote_timeout_count": Counter u32 = sum!(lct_health.lch_remote_timeout_count);
    "network_timeout_count": Counter u32 = sum!(lct_health.lch_network_timeout_count);
    #[only_if(has!(lnet_counters_health.lch_failed_resends))]
    "failed_resends": Counter u32 = sum!(lct_health.lch_failed_resends; ?);
    #[only_if(has!(lnet_counters_health.lch_successful_resends))]
    "successful_resends": Counter u32 = sum!(lct_health.lch_successful_resends; ?);
    "recv_count": Counter u32 = sum!(lct_common.lcc_recv_count);
    "route_count": Counter u32 = sum!(lct_common.lcc_route_count);
    "drop_count": Counter u32 = sum!(lct_common.lcc_drop_count);
    "send_length": Counter u64 = sum!(lct_common.lcc_send_length);
    "recv_length": Counter u64 = sum!(lct_common.lcc_recv_length);
    "route_length": Counter u64 = sum!(lct_common.lcc_route_length);
    "drop_length": Counter u64 = sum!(lct_common.lcc_drop_length);
    "routing": Setting i32 = routing()?;
};
