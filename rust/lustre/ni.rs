// SPDX-License-Identifier: GPL-2.0

//! Local NIs: `lnetctl net show`.

use super::{
    cpt_count,
    names::{listed_nids, spaced},
    net_lock::NetLock,
    shared::{part, read, Shared},
    traffic::table_with_traffic,
    Batch,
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
use core::ffi::CStr;
use kernel::prelude::*;

pub(crate) const NI: Table<Shared<c::lnet_ni>> = table_with_traffic! { |ni| ni_stats, ni_latency;
    "nid": Setting text = read!(ni.ni_nid);
    "interface": Setting text = ni.interface();
    "status": Gauge text = if ni.is_up() { "up" } else { "down" };
    "rcv_count": Counter u32 = total(part!(ni.ni_stats.el_recv_stats));
    "health_value": Gauge i32 = read!(ni.ni_healthv);
    "fatal_error": Gauge i32 = read!(ni.ni_fatal_error_on);
    "health_interrupts": Counter u32 = read!(ni.ni_hstats.hlt_local_interrupt) as u32;
    "health_dropped": Counter u32 = read!(ni.ni_hstats.hlt_local_dropped) as u32;
    "health_aborted": Counter u32 = read!(ni.ni_hstats.hlt_local_aborted) as u32;
    "health_no_route": Counter u32 = read!(ni.ni_hstats.hlt_local_no_route) as u32;
    "health_timeouts": Counter u32 = read!(ni.ni_hstats.hlt_local_timeout) as u32;
    "health_error": Counter u32 = read!(ni.ni_hstats.hlt_local_error) as u32;
    "ping_count": Gauge u32 = read!(ni.ni_ping_count);
    "next_ping": Gauge i64 = read!(ni.ni_next_ping);
    "peer_timeout": Setting i32 = ni.net().map(|net| read!(net.net_tunables.lct_peer_timeout))?;
    "peer_credits": Setting i32 = ni.net().map(|net| read!(net.net_tunables.lct_peer_tx_credits))?;
    "peer_buffer_credits": Setting i32 =
        ni.net().map(|net| read!(net.net_tunables.lct_peer_rtr_credits))?;
    "credits": Setting i32 = ni.net().map(|net| read!(net.net_tunables.lct_max_tx_credits))?;
    "max_tx_credits": Setting i32 = ni.sum_credits(|queue| read!(queue.tq_credits_max));
    "available_tx_credits": Gauge i32 = ni.sum_credits(|queue| read!(queue.tq_credits));
    "min_tx_credits": LowWater i32 = ni.sum_credits(|queue| read!(queue.tq_credits_min));
    "dev_cpt": Setting i32 = read!(ni.ni_dev_cpt);
    "cpts": Setting text = Joined(ni.cpts().map(u64::from), ",");
    "net_priority": Setting i32 = ni.net().map(|net| read!(net.net_sel_priority))? as i32;
    "nid_priority": Setting i32 = read!(ni.ni_sel_priority) as i32;
    "preferred_gateways": Setting text = spaced(ni.preferred_gateways()?);
};

pub(crate) const NI_CPT: Table<Shared<c::lnet_tx_queue>> = table! { |queue|
    "max_tx_credits": Setting i32 = read!(queue.tq_credits_max);
    "available_tx_credits": Gauge i32 = read!(queue.tq_credits);
    "min_tx_credits": LowWater i32 = read!(queue.tq_credits_min);
};

impl Shared<c::lnet_ni> {
    pub(super) fn net(&self) -> Option<&Shared<c::lnet_net>> {
        let net = read!(self.ni_net);
        // SAFETY: A net outlives its NIs.
        unsafe { Shared::new(net) }
    }

    pub(super) fn tx_queue(&self, cpt: u32) -> Option<&Shared<c::lnet_tx_queue>> {
        let queues = read!(self.ni_tx_queues);
        // SAFETY: They are freed with the NI.
        unsafe { Shared::of_partition(queues, cpt) }
    }

    /// Empty for the loopback NI.
    fn interface(&self) -> Name {
        let name = read!(self.ni_interface);
        // SAFETY: It is null or a C string, set before the NI is listed and freed with it.
        let name = (!name.is_null()).then(|| unsafe { CStr::from_ptr(name.cast()) });
        Name::new(name.unwrap_or_default().to_bytes().iter().copied())
    }

    fn is_up(&self) -> bool {
        // SAFETY: The NI is live, and its own lock, which this takes, nests in the net lock.
        unsafe { c::shim_ni_is_up(self.as_ptr()) }
    }

    fn cpts(&self) -> impl Iterator<Item = u32> + '_ {
        let chosen = read!(self.ni_cpts);
        let count = if chosen.is_null() {
            cpt_count()
        } else {
            read!(self.ni_ncpts) as u32
        };
        (0..count).map(move |index| match chosen.is_null() {
            true => index,
            // SAFETY: The array has `ni_ncpts` entries, and is freed with the NI.
            false => unsafe { *chosen.add(index as usize) },
        })
    }

    fn sum_credits(&self, credits: impl Fn(&Shared<c::lnet_tx_queue>) -> i32) -> i32 {
        let queues = self.cpts().filter_map(|cpt| self.tx_queue(cpt));
        queues.map(credits).fold(0, i32::wrapping_add)
    }

    fn preferred_gateways(&self) -> Option<impl Iterator<Item = Nid> + '_> {
        let net = self.net()?;
        let list = part!(net.net_rtr_pref_nids);
        // SAFETY: It changes under all partitions of the net lock, and `read_ni` holds one.
        Some(unsafe { listed_nids(list) })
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
            // SAFETY: The NI is live.
            let in_init_net = unsafe { c::shim_ni_in_init_net(ni.as_ptr()) };
            batch.add_key(Ni {
                nid: read!(ni.ni_nid),
                interface: ni.interface(),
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
