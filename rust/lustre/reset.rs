// SPDX-License-Identifier: GPL-2.0

//! Every write that a reset makes to Lustre's memory.
//!
//! Pure counters are zeroed and water marks start again from the present value.
//! `lnetctl stats reset` is not used: it also zeroes two gauges, which then wrap below zero.

use super::{
    cpt_count,
    layout::{
        lnet_counters, lnet_element_stats, lnet_latency_stats, lnet_ni, lnet_peer_ni,
        locks::{AnyCpt, Holds, OwnCpt},
        part, read,
        types::Elements,
        Shared,
    },
    net_lock::NetLock,
    peer, Batch,
};
use crate::{os, plain::chain::Position};
use kernel::prelude::*;

/// `zero!(object: member, member.member, ...)` zeroes counters.
macro_rules! zero {
    ($object:ident: $($($member:ident).+),+ $(,)?) => {$(
        part!($object$(.$member)+).write(0);
    )+};
}

/// The same, for counters that some releases lack.
macro_rules! zero_if_present {
    ($object:ident: $($($member:ident).+),+ $(,)?) => {$(
        if let Some(counter) = part!($object$(.$member)+) {
            counter.write(0);
        }
    )+};
}

/// `reset_mark!(object: mark = value)` sets a water mark to the present value.
macro_rules! reset_mark {
    ($object:ident: $($mark:ident).+ = $($value:ident).+) => {
        part!($object$(.$mark)+).write(read!($object$(.$value)+));
    };
}

/// Does nothing to an LNet that is not running, which has no statistics.
pub(crate) fn reset() -> Result {
    for lock in (0..cpt_count()).filter_map(|cpt| NetLock::new(cpt).ok()) {
        lock.counters().into_iter().for_each(reset_counters);
        for pool in lock.router_pools().into_iter().flatten() {
            reset_mark!(pool: rbp_mincredits = rbp_credits);
        }
        for queue in lock.nis().filter_map(|ni| lock.own(part!(ni.ni_tx_queues))) {
            reset_mark!(queue: tq_credits_min = tq_credits);
        }
    }
    if let Ok(lock) = NetLock::any() {
        lock.nis().for_each(reset_ni);
    }
    // A peer NI's reset takes about as long as copying its values.
    let mut batch = Batch::<()>::with_values();
    let mut next = Some(Position::default());
    while let Some(from) = next {
        next = match peer::visit(from, None, &mut batch, |_, ni| reset_peer_ni(ni)) {
            Err(error) if error == EBUSY => None,
            next => next?,
        };
        os::reschedule();
    }
    Ok(())
}

fn reset_counters(counters: &Shared<lnet_counters, OwnCpt>) {
    reset_mark!(counters: lct_common.lcc_msgs_max = lct_common.lcc_msgs_alloc);
    zero!(counters:
        lct_common.lcc_errors,
        lct_common.lcc_send_count, lct_common.lcc_send_length,
        lct_common.lcc_recv_count, lct_common.lcc_recv_length,
        lct_common.lcc_route_count, lct_common.lcc_route_length,
        lct_common.lcc_drop_count, lct_common.lcc_drop_length,
        lct_health.lch_resend_count, lct_health.lch_response_timeout_count,
        lct_health.lch_local_interrupt_count, lct_health.lch_local_dropped_count,
        lct_health.lch_local_aborted_count, lct_health.lch_local_no_route_count,
        lct_health.lch_local_timeout_count, lct_health.lch_local_error_count,
        lct_health.lch_remote_dropped_count, lct_health.lch_remote_error_count,
        lct_health.lch_remote_timeout_count, lct_health.lch_network_timeout_count,
    );
    zero_if_present!(counters: lct_health.lch_failed_resends, lct_health.lch_successful_resends);
}

fn reset_ni(ni: &Shared<lnet_ni, AnyCpt>) {
    reset_traffic(part!(ni.ni_stats));
    reset_latency(part!(ni.ni_latency));
    zero!(ni:
        ni_hstats.hlt_local_interrupt, ni_hstats.hlt_local_dropped, ni_hstats.hlt_local_aborted,
        ni_hstats.hlt_local_no_route, ni_hstats.hlt_local_timeout, ni_hstats.hlt_local_error,
    );
}

fn reset_peer_ni(ni: &Shared<lnet_peer_ni, OwnCpt>) {
    reset_traffic(part!(ni.lpni_stats));
    reset_latency(part!(ni.lpni_latency));
    zero!(ni:
        lpni_hstats.hlt_remote_dropped, lpni_hstats.hlt_remote_timeout,
        lpni_hstats.hlt_remote_error, lpni_hstats.hlt_network_timeout,
    );
    ni.locked(
        |ni| &ni.lpni_lock,
        |ni| {
            reset_mark!(ni: lpni_mintxcredits = lpni_txcredits);
            reset_mark!(ni: lpni_minrtrcredits = lpni_rtrcredits);
        },
    );
}

fn reset_traffic<K: Holds<AnyCpt>>(stats: &Shared<lnet_element_stats, K>) {
    for counts in [
        part!(stats.el_send_stats),
        part!(stats.el_recv_stats),
        part!(stats.el_drop_stats),
    ] {
        zero!(counts: co_put_count, co_get_count, co_reply_count, co_ack_count, co_hello_count);
    }
}

/// LNet takes the first sample after this as both minimum and maximum.
fn reset_latency<K: Holds<AnyCpt>>(operations: Option<Elements<'_, lnet_latency_stats, K>>) {
    for stats in (0..).map_while(|index| operations.as_ref()?.get(index)) {
        zero_if_present!(stats: lls_samples, lls_sum_ns, lls_min_ns, lls_max_ns);
    }
}
