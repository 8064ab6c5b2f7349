// SPDX-License-Identifier: GPL-2.0

//! The portals on which requests can wait for a service's buffers.

use super::{
    collection::{Add, Collection, Key},
    cpt_count,
    layout::{
        lnet_portal,
        locks::{AnyCpt, PtlLock},
        part, read, Shared, LNET_PTL_LAZY,
    },
    message,
    net_lock::NetLock,
    Batch,
};
use crate::plain::{
    sink::Sink,
    table::{object, table, Table},
};
use kernel::prelude::*;

pub(super) const COLLECTION: Collection = Collection {
    object: object! {
        /// A lazy portal. Each service has one, on which LNet holds a request back until the service
        /// posts a buffer for it. Requests that wait here mean a slow server, and not a slow network.
        #[collection("portals")]
        portal(portal: u32)
    },
    fields: PORTAL.fields,
    list,
    read: read_portal,
};

type Portal = Shared<lnet_portal, AnyCpt>;

const PORTAL: Table<Portal> = table! { #[of(portal)] |portal|
    /// Requests that wait for a service's buffer; 256 stands for that or more.
    #[metric("lnet_portal_waiting_messages")]
    "waiting_msgs": Gauge u32 = portal.with_lock(|portal| {
        part!(portal.ptl_msg_delayed).first_entries(|message| &message.msg_list).count() as u32
    });
    /// The age of the oldest request that waits for a buffer; 0 without one.
    #[unit("milliseconds")]
    #[metric("lnet_portal_oldest_message_age_seconds")]
    "oldest_msg_ms": Gauge u64 =
        portal.with_lock(|portal| message::age_ms(part!(portal.ptl_msg_delayed).oldest()))?;
    /// The primary NID of its sender; empty without one.
    "oldest_msg_peer": Gauge text = portal.with_lock(|portal| {
        part!(portal.ptl_msg_delayed).oldest().map(|message| read!(message.msg_initiator))
    });
    /// Requests for which LNet is searching the buffers of other CPU partitions.
    "stealing_msgs": Gauge u32 = portal.with_lock(|portal| part!(portal.ptl_msg_stealing).bounded_len());
    /// CPU partitions on which the service has not run out of buffers.
    "cpts_with_buffers": Gauge i32 = match cpt_count() {
        // LNet never disables the only table.
        1 => portal.with_lock(|portal| part!(portal.ptl_msg_delayed).oldest().is_none()).into(),
        _ => read!(portal.ptl_mt_nmaps),
    };
};

impl Portal {
    fn with_lock<R>(&self, work: impl FnOnce(&Shared<lnet_portal, PtlLock>) -> R) -> R {
        self.locked(|portal| &portal.ptl_lock, work)
    }
}

impl NetLock {
    pub(super) fn portal_count(&self) -> u32 {
        let lnet = self.lnet();
        read!(lnet.ln_nportals).try_into().unwrap_or(0)
    }

    pub(super) fn portal(&self, index: u32) -> Option<&Portal> {
        let lnet = self.lnet();
        let first = read!(lnet.ln_portals).filter(|_| index < self.portal_count())?;
        // SAFETY: `ln_portals` has `ln_nportals` pointers, and `index` is less. LNet frees them only
        // after it has stopped running, which the partition that `self` holds prevents.
        let pointer = unsafe { first.nth(index as usize) };
        read!(pointer)
    }

    fn lazy_portal(&self, index: u32) -> Option<&Portal> {
        self.portal(index)
            .filter(|portal| read!(portal.ptl_options) & LNET_PTL_LAZY != 0)
    }
}

fn list(add: Add<'_>) -> Result {
    let mut batch = Batch::of_keys();
    batch.fill(|batch| {
        let lock = NetLock::any()?;
        let lazy = (0..lock.portal_count()).filter(|&index| lock.lazy_portal(index).is_some());
        lazy.for_each(|index| batch.add_key(index));
        Ok(())
    })?;
    let mut indices = batch.keys();
    indices.try_for_each(|index| add(&[Key::U32(index)]))
}

fn read_portal(keys: &[Key], sink: &mut Sink<'_>) -> Result {
    let [Key::U32(index)] = keys else {
        return Err(ENODEV);
    };
    (PORTAL.emit)(NetLock::any()?.lazy_portal(*index).ok_or(ENODEV)?, sink).ok_or(ENODEV)
}
