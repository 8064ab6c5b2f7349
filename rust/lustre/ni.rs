// SPDX-License-Identifier: GPL-2.0

//! Local NIs: `lnetctl net show`.

use super::{
    cpt_count,
    layout::{
        self, lnet_ni, lnet_tx_queue,
        locks::{AnyCpt, OwnCpt},
        part, read,
        types::Either,
        Shared, LNET_NI_RECOVERY_PENDING, LNET_NI_STATUS_UP,
    },
    message,
    names::{listed_nids, spaced},
    net_lock::NetLock,
    time::unix_seconds,
    traffic::{latency_sum, table_with_traffic, total},
    Batch, LOOPBACK,
};
use crate::{
    bindings as c,
    plain::{
        name::Name,
        nid::Nid,
        sink::{Joined, Sink},
        table::{object, table, Object, Table},
    },
};
use kernel::prelude::*;

pub(crate) const NI_OBJECT: Object = object! {
    /// A local NI of any type that LNet knows: `o2ib/1/ib3` is on the net o2ib1, and the loopback
    /// NI is `loLnd/0/lo`. An NI is named by its NID if it has no interface name that a directory
    /// can bear, or shares it with another NI of its net.
    #[directory("<type>/<number>/<interface>")]
    #[sections(
        top = 0,
        statistics = (1, "statistics"),
        udsp = (4, "udsp info"),
        sent = (2, "sent_stats"),
        received = (2, "received_stats"),
        dropped = (2, "dropped_stats"),
        health = (2, "health stats"),
        tunables = (1, "tunables"),
        lnd_tunables = (1, "lnd tunables", "lnd_"),
        cpts = 1,
        credits = 4,
        device = 4,
        pools = 4,
        ours = 4,
        unprinted = never,
    )]
    #[family("lnet_ni_failures", "cause", "Failures that LNet blames on the NI.")]
    ni(local_nid: text)
};

pub(crate) const NI: Table<Shared<lnet_ni, AnyCpt>> = table_with_traffic! {
    #[of(ni)] |ni| lnet_ni, ni_stats, ni_latency;
    /// Its NID.
    #[no_accessor]
    "nid": Setting text = read!(ni.ni_nid);
    /// "up" or "down".
    "status": Gauge text = if ni.is_up()? { "up" } else { "down" };
    /// The interface's name as LNet has it; empty for loopback.
    #[stock("interfaces", Interface)]
    "interface": Setting text = read!(ni.ni_interface);

    [statistics]
    /// Messages that the NI sent.
    #[metric("lnet_ni_sent_messages")]
    #[lustrefs("lustre_send_count")]
    "send_count": Counter u32 = total(part!(ni.ni_stats.el_send_stats));
    /// Messages that the NI received.
    #[metric("lnet_ni_received_messages")]
    #[lustrefs("lustre_receive_count")]
    "recv_count": Counter u32 = total(part!(ni.ni_stats.el_recv_stats));
    /// Messages that the NI dropped.
    #[metric("lnet_ni_dropped_messages")]
    #[lustrefs("lustre_drop_count")]
    "drop_count": Counter u32 = total(part!(ni.ni_stats.el_drop_stats));

    [udsp]
    /// The priority that selection policies gave the net; -1 if none did. Lower is preferred.
    #[stock("net priority")]
    "net_priority": Setting i32 = read!(ni.ni_net).map(|net| read!(net.net_sel_priority))?;
    /// The priority that selection policies gave the NID; -1 if none did. Lower is preferred.
    #[stock("nid priority")]
    "nid_priority": Setting i32 = read!(ni.ni_sel_priority);
    /// The first 60 gateways that selection policies prefer for this net, separated by spaces.
    #[stock("Preferred gateway NIDs", Nids)]
    "preferred_gateways": Setting text = spaced(ni.preferred_gateways()?);

    [health]
    /// 1 while the link or the device is down, whatever the health.
    "fatal_error": Gauge i32 = read!(ni.ni_fatal_error_on);
    /// Health of the NI, from 0 to 1000.
    #[stock("health value")]
    #[metric("lnet_ni_health")]
    #[lustrefs("lustre_health_value")]
    "health_value": Gauge i32 = read!(ni.ni_healthv);
    /// Sends that were interrupted, blamed on this NI.
    #[stock("interrupts")]
    #[metric("lnet_ni_failures", "interrupt")]
    "health_interrupts": Counter u32 = read!(ni.ni_hstats.hlt_local_interrupt);
    /// Sends that were dropped, blamed on this NI.
    #[stock("dropped")]
    #[metric("lnet_ni_failures", "dropped")]
    "health_dropped": Counter u32 = read!(ni.ni_hstats.hlt_local_dropped);
    /// Sends that were aborted, blamed on this NI.
    #[stock("aborted")]
    #[metric("lnet_ni_failures", "aborted")]
    "health_aborted": Counter u32 = read!(ni.ni_hstats.hlt_local_aborted);
    /// Sends that found no route, blamed on this NI.
    #[stock("no route")]
    #[metric("lnet_ni_failures", "no_route")]
    "health_no_route": Counter u32 = read!(ni.ni_hstats.hlt_local_no_route);
    /// Sends that timed out, blamed on this NI.
    #[stock("timeouts")]
    #[metric("lnet_ni_failures", "timeout")]
    "health_timeouts": Counter u32 = read!(ni.ni_hstats.hlt_local_timeout);
    /// Sends that failed otherwise, blamed on this NI.
    #[stock("error")]
    #[metric("lnet_ni_failures", "error")]
    "health_error": Counter u32 = read!(ni.ni_hstats.hlt_local_error);
    /// Recovery pings sent since it became unhealthy.
    "ping_count": Gauge u32 = read!(ni.ni_ping_count);
    /// When the next recovery ping is due.
    #[unit("seconds since boot")]
    "next_ping": Gauge i64 = read!(ni.ni_next_ping);

    [tunables]
    /// How long a silent peer on this net takes to count as dead.
    #[unit("seconds")]
    "peer_timeout": Setting i32 = read!(ni.ni_net).map(|net| read!(net.net_tunables.lct_peer_timeout))?;
    /// The peer_credits setting.
    /// Sends that may be in flight to one peer NI.
    #[metric("lnet_ni_peer_credits")]
    "peer_credits": Setting i32 = read!(ni.ni_net).map(|net| read!(net.net_tunables.lct_peer_tx_credits))?;
    /// Router buffers that one peer NI may hold; 0 stands for `peer_credits`.
    "peer_buffer_credits": Setting i32 =
        read!(ni.ni_net).map(|net| read!(net.net_tunables.lct_peer_rtr_credits))?;
    /// Sends that may be in flight from this NI.
    "credits": Setting i32 = read!(ni.ni_net).map(|net| read!(net.net_tunables.lct_max_tx_credits))?;

    [cpts]
    /// The CPU partition nearest the device, or -1.
    #[stock("dev cpt")]
    "dev_cpt": Setting i32 = read!(ni.ni_dev_cpt);
    /// The CPU partitions that the NI uses, separated by commas.
    #[stock("CPT", Bracketed)]
    "cpts": Setting text = Joined(ni.cpts().map(u64::from), ",");

    [credits]
    /// All send credits, summed over the NI's CPU partitions.
    "max_tx_credits": Setting i32 = ni.sum_credits(|queue| read!(queue.tq_credits_max));
    /// Free send credits, summed over the NI's CPU partitions. A sum can hide one starved
    /// partition.
    "available_tx_credits": Gauge i32 = ni.sum_credits(|queue| read!(queue.tq_credits));
    /// The fewest free send credits since a reset, summed over the NI's CPU partitions.
    "min_tx_credits": LowWater i32 = ni.sum_credits(|queue| read!(queue.tq_credits_min));

    [ours]
    /// 1 while LNet pings the NI to restore its health, else 0.
    #[metric("lnet_ni_in_recovery")]
    "in_recovery": Gauge u32 =
        read!(ni.ni_recovery) || read!(ni.ni_recovery_state) & LNET_NI_RECOVERY_PENDING != 0;
    /// On a router, when its net last received a ping. Otherwise when the net was added, or routing
    /// ended.
    #[unit("Unix seconds")]
    "net_last_alive": Gauge u64 = read!(ni.ni_net).map(|net| unix_seconds(read!(net.net_last_alive)))?;
    /// LNet's references to the NI. Deleting it waits for all but one.
    "refcount": Gauge i32 = ni.refcount();
    /// 1 if its interface is in another network namespace than the host's, such as a container's; else 0.
    "other_namespace": Setting u32 = !ni.is_in_init_net();

    [unprinted]
    /// The same as `recv_count`.
    "rcv_count": Counter u32 = total(part!(ni.ni_stats.el_recv_stats));
    /// The sum of the times that `put_egress_samples` counts. Absent on a Lustre that does not measure them.
    #[unit("nanoseconds")]
    #[only_if(has!(lnet_ni.ni_latency))]
    "put_egress_sum_nsec": Counter u64 = latency_sum(part!(ni.ni_latency), PUT_EGRESS)?;
    /// The sum of the times that `get_rtt_samples` counts. Absent on a Lustre that does not measure them.
    #[unit("nanoseconds")]
    #[only_if(has!(lnet_ni.ni_latency))]
    "get_rtt_sum_nsec": Counter u64 = latency_sum(part!(ni.ni_latency), GET_RTT)?;
    /// The sum of the times that `put_ack_samples` counts. Absent on a Lustre that does not measure them.
    #[unit("nanoseconds")]
    #[only_if(has!(lnet_ni.ni_latency))]
    "put_ack_sum_nsec": Counter u64 = latency_sum(part!(ni.ni_latency), PUT_ACK)?;
};

pub(crate) const NI_CPT_OBJECT: Object = object! {
    /// An NI's send credits on one of the CPU partitions in its `cpts`.
    #[directory("<type>/<number>/<interface>/cpt/<cpt>")]
    ni_cpt(local_nid: text, cpt: u32)
};

pub(crate) const NI_CPT: Table<Shared<lnet_tx_queue, OwnCpt>> = table! { #[of(ni_cpt)] |queue|
    /// All send credits.
    #[metric("lnet_ni_max_tx_credits")]
    "max_tx_credits": Setting i32 = read!(queue.tq_credits_max);
    /// Free send credits. Below 0, messages wait.
    #[metric("lnet_ni_available_tx_credits")]
    "available_tx_credits": Gauge i32 = read!(queue.tq_credits);
    /// The fewest free send credits since a reset.
    #[metric("lnet_ni_min_tx_credits")]
    "min_tx_credits": LowWater i32 = read!(queue.tq_credits_min);
    /// The age of the oldest message that waits for one of the NI's credits; 0 without one.
    #[unit("milliseconds")]
    #[metric("lnet_ni_oldest_message_age_seconds")]
    "oldest_msg_ms": Gauge u64 = message::age_ms(part!(queue.tq_delayed).oldest())?;
};

impl Shared<lnet_ni, AnyCpt> {
    fn tx_queue(&self, cpt: u32) -> Option<&Shared<lnet_tx_queue, AnyCpt>> {
        part!(self.ni_tx_queues).get(cpt)
    }

    /// `lnet_ni_get_status()`, which is an inline function.
    fn is_up(&self) -> Option<bool> {
        if read!(self.ni_nid).net.kind == LOOPBACK {
            return Some(true);
        }
        let is_routing = self.is_routing()?;
        let status = self.locked(
            |ni| &ni.ni_lock,
            |ni| match part!(ni.ni_status) {
                // 2.16 heeds it only on a router.
                Either::Left(_) if !layout::ni_status_follows_health() && !is_routing => None,
                Either::Left(pointer) => read!(pointer).map(|word| read!(word)),
                Either::Right(pointer) => read!(pointer).map(|status| read!(status.ns_status)),
            },
        );
        let is_down = status.is_some_and(|status| status != LNET_NI_STATUS_UP);
        Some(read!(self.ni_fatal_error_on) == 0 && !is_down)
    }

    fn is_in_init_net(&self) -> bool {
        // SAFETY: `shim_is_init_net()` only compares the pointer with `&init_net`, and never
        // follows it.
        unsafe { c::shim_is_init_net(read!(self.ni_net_ns)) }
    }

    fn cpts(&self) -> impl Iterator<Item = u32> + '_ {
        let chosen = read!(self.ni_cpts);
        let count = chosen.map_or_else(cpt_count, |_| read!(self.ni_ncpts));
        (0..count).map(move |index| {
            // SAFETY: `ni_cpts` has `ni_ncpts` entries, and `index` is less. `self` shows that a
            // partition of `ln_net_lock` is held, which keeps the NI and its array live.
            let cpt = chosen.map(|first| unsafe { first.nth(index as usize) });
            read!(cpt).unwrap_or(index)
        })
    }

    fn sum_credits(&self, credits: impl Fn(&Shared<lnet_tx_queue, AnyCpt>) -> i32) -> i32 {
        let queues = self.cpts().filter_map(|cpt| self.tx_queue(cpt));
        queues.map(credits).fold(0, i32::wrapping_add)
    }

    fn refcount(&self) -> i32 {
        let counts = (0..cpt_count()).filter_map(|cpt| part!(self.ni_refs).get(cpt));
        counts.map(|count| read!(count)).fold(0, i32::wrapping_add)
    }

    fn preferred_gateways(&self) -> Option<impl Iterator<Item = Nid> + '_> {
        let net = read!(self.ni_net)?;
        Some(listed_nids(part!(net.net_rtr_pref_nids)))
    }
}

/// What it takes to name an NI's directory and make its links.
#[derive(Clone, Copy)]
pub(crate) struct Ni {
    pub(crate) nid: Nid,
    pub(crate) interface: Name,
    /// Whether its interface is in the namespace that sysfs links can lead to.
    pub(crate) in_init_net: bool,
}

pub(crate) fn scan() -> Result<Batch<Ni>> {
    let mut batch = Batch::of_keys();
    batch.fill(|batch| {
        for ni in NetLock::any()?.nis() {
            batch.add_key(Ni {
                nid: read!(ni.ni_nid),
                interface: read!(ni.ni_interface),
                in_init_net: ni.is_in_init_net(),
            });
        }
        Ok(())
    })?;
    Ok(batch)
}

/// The partitions that an NI sends from.
pub(crate) fn scan_cpts(nid: &Nid) -> Result<Batch<u32>> {
    let mut batch = Batch::of_keys();
    batch.fill(|batch| {
        NetLock::any()?
            .ni(nid)?
            .cpts()
            .for_each(|cpt| batch.add_key(cpt));
        Ok(())
    })?;
    Ok(batch)
}

pub(crate) fn read_ni(nid: &Nid, sink: &mut Sink<'_>) -> Result {
    (NI.emit)(NetLock::any()?.ni(nid)?, sink).ok_or(ENODEV)
}

pub(crate) fn read_cpt(nid: &Nid, cpt: u32, sink: &mut Sink<'_>) -> Result {
    let lock = NetLock::new(cpt)?;
    let ni = lock.ni(nid)?;
    (NI_CPT.emit)(lock.own(part!(ni.ni_tx_queues)).ok_or(ENODEV)?, sink).ok_or(ENODEV)
}
