// SPDX-License-Identifier: GPL-2.0

//! Local NIs: `lnetctl net show`.

use super::{
    cpt_count,
    layout::{
        self, lnet_ni, lnet_tx_queue, locks::AnyCpt, part, read, types::Either, Shared,
        LNET_NI_STATUS_UP,
    },
    names::{listed_nids, spaced},
    net_lock::NetLock,
    traffic::table_with_traffic,
    Batch, LOOPBACK,
};
use crate::{
    bindings as c,
    plain::{
        name::Name,
        nid::Nid,
        sink::{Joined, Sink},
        table::{table, Table},
    },
};
use kernel::prelude::*;

pub(crate) const NI: Table<Shared<lnet_ni, AnyCpt>> = table_with_traffic! {
    |ni| lnet_ni, ni_stats, ni_latency;
    "nid": Setting text = read!(ni.ni_nid);
    "interface": Setting text = read!(ni.ni_interface);
    "status": Gauge text = if ni.is_up()? { "up" } else { "down" };
    "rcv_count": Counter u32 = total(part!(ni.ni_stats.el_recv_stats));
    "health_value": Gauge i32 = read!(ni.ni_healthv);
    "fatal_error": Gauge i32 = read!(ni.ni_fatal_error_on);
    "health_interrupts": Counter u32 = read!(ni.ni_hstats.hlt_local_interrupt);
    "health_dropped": Counter u32 = read!(ni.ni_hstats.hlt_local_dropped);
    "health_aborted": Counter u32 = read!(ni.ni_hstats.hlt_local_aborted);
    "health_no_route": Counter u32 = read!(ni.ni_hstats.hlt_local_no_route);
    "health_timeouts": Counter u32 = read!(ni.ni_hstats.hlt_local_timeout);
    "health_error": Counter u32 = read!(ni.ni_hstats.hlt_local_error);
    "ping_count": Gauge u32 = read!(ni.ni_ping_count);
    "next_ping": Gauge i64 = read!(ni.ni_next_ping);
    "peer_timeout": Setting i32 = read!(ni.ni_net).map(|net| read!(net.net_tunables.lct_peer_timeout))?;
    "peer_credits": Setting i32 = read!(ni.ni_net).map(|net| read!(net.net_tunables.lct_peer_tx_credits))?;
    "peer_buffer_credits": Setting i32 =
        read!(ni.ni_net).map(|net| read!(net.net_tunables.lct_peer_rtr_credits))?;
    "credits": Setting i32 = read!(ni.ni_net).map(|net| read!(net.net_tunables.lct_max_tx_credits))?;
    "max_tx_credits": Setting i32 = ni.sum_credits(|queue| read!(queue.tq_credits_max));
    "available_tx_credits": Gauge i32 = ni.sum_credits(|queue| read!(queue.tq_credits));
    "min_tx_credits": LowWater i32 = ni.sum_credits(|queue| read!(queue.tq_credits_min));
    "dev_cpt": Setting i32 = read!(ni.ni_dev_cpt);
    "cpts": Setting text = Joined(ni.cpts().map(u64::from), ",");
    "net_priority": Setting i32 = read!(ni.ni_net).map(|net| read!(net.net_sel_priority))?;
    "nid_priority": Setting i32 = read!(ni.ni_sel_priority);
    "preferred_gateways": Setting text = spaced(ni.preferred_gateways()?);
};

pub(crate) const NI_CPT: Table<Shared<lnet_tx_queue, AnyCpt>> = table! { |queue|
    "max_tx_credits": Setting i32 = read!(queue.tq_credits_max);
    "available_tx_credits": Gauge i32 = read!(queue.tq_credits);
    "min_tx_credits": LowWater i32 = read!(queue.tq_credits_min);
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
                Either::Left(_) if layout::is_before_2_17() && !is_routing => None,
                Either::Left(pointer) => read!(pointer).map(|word| read!(word)),
                Either::Right(pointer) => read!(pointer).map(|status| read!(status.ns_status)),
            },
        );
        let is_down = status.is_some_and(|status| status != LNET_NI_STATUS_UP);
        Some(read!(self.ni_fatal_error_on) == 0 && !is_down)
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
            // SAFETY: `shim_is_init_net()` only compares the pointer with `&init_net`, and never
            // follows it.
            let in_init_net = unsafe { c::shim_is_init_net(read!(ni.ni_net_ns)) };
            batch.add_key(Ni {
                nid: read!(ni.ni_nid),
                interface: read!(ni.ni_interface),
                in_init_net,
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
    (NI_CPT.emit)(lock.ni(nid)?.tx_queue(cpt).ok_or(ENODEV)?, sink).ok_or(ENODEV)
}
