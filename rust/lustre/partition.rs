// SPDX-License-Identifier: GPL-2.0

//! The messages of each CPU partition: the oldest, those to be resent, and those that await a response.

use super::{
    collection::{Add, Collection, Key},
    cpt_count, is_running,
    layout::{
        lnet_msg, lnet_rsp_tracker, locks::AnyCpt, part, read, Shared, LNET_MT_STATE_RUNNING,
    },
    lnet::symbols,
    message,
    net_lock::NetLock,
    or_empty,
    posted::Posted,
    time,
};
use crate::plain::{
    sink::Sink,
    table::{object, table, Table},
};
use kernel::prelude::*;

pub(super) const COLLECTION: Collection = Collection {
    object: object! {
        /// The messages of one CPU partition, while LNet is configured.
        #[collection("messages")]
        messages(cpt: u32)
    },
    fields: MESSAGES.fields,
    list,
    read: read_messages,
};

struct Messages {
    posted: Posted,
    lock: NetLock,
}

const MESSAGES: Table<Messages> = table! { #[of(messages)] |of|
    /// The age of the oldest message under way; 0 without one.
    /// That includes messages that wait for a credit, a buffer or the LND, but not for discovery.
    #[unit("milliseconds")]
    #[metric("lnet_oldest_message_age_seconds")]
    "oldest_msg_ms": Gauge u64 = message::age_ms(of.lock.oldest_message())?;
    /// Its next hop if it is being sent, and otherwise its last; empty without one.
    "oldest_msg_peer": Gauge text = of.lock.oldest_message().map(|message| message.neighbour());
    /// "PUT", "GET", "REPLY" or "ACK"; empty without one.
    "oldest_msg_type": Gauge text = of.lock.oldest_message().map(|message| message.type_name());
    /// "sending" or "receiving"; or "send_delayed" or "receive_delayed" if LNet has held it back for a
    /// credit or a buffer. Empty without one.
    "oldest_msg_state": Gauge text = of.lock.oldest_message().map(|message| message.state_name());
    /// How often it has been resent.
    "oldest_msg_retries": Gauge u32 =
        of.lock.oldest_message().map_or(0, |message| read!(message.msg_retry_count));
    /// Messages that wait to be sent again; 256 stands for that or more.
    #[metric("lnet_resend_queue_messages")]
    "resend_msgs": Gauge u32 = of.lock.resends();
    /// Replies and acknowledgements that are awaited.
    /// Only the oldest 256 response trackers are looked at, and none is seen during the moment in which
    /// LNet checks them. Its `lnet_response_tracking` parameter says which messages have one.
    #[metric("lnet_awaited_responses")]
    "awaited_responses": Gauge u32 = of.lock.awaited().count() as u32;
    /// How long the oldest of those has been awaited; 0 without one.
    #[unit("milliseconds")]
    #[metric("lnet_oldest_response_wait_seconds")]
    "oldest_response_ms": Gauge u64 = of.lock.awaited().next().map_or(Some(0), wait_ms)?;
    /// The next hop of its request; empty without one, or until LNet has chosen that.
    "oldest_response_peer": Gauge text = of.lock.awaited().next()
        .map(|tracker| read!(tracker.rspt_next_hop_nid))
        .filter(|nid| nid.is_well_formed());
    /// At least this many buffers are posted for one peer's reply or bulk data, as by an RPC under way.
    /// Buffers that share a hash chain count once. A peer's are all on one CPU partition.
    "posted_buffers": Gauge u32 = of.posted.chains;
    /// The peer that the oldest of those waits for, even behind a router; empty without one.
    "oldest_posted_peer": Gauge text = of.posted.oldest.map(|(_, peer)| peer);
    /// LNet's number for that buffer; 0 without one. LNet keeps no time, but while this stays the
    /// same, it is the same buffer that waits.
    "oldest_posted_cookie": Gauge u64 = of.posted.oldest.map_or(0, |(cookie, _)| cookie);
};

type Tracker = Shared<lnet_rsp_tracker, AnyCpt>;

fn wait_ms(tracker: &Tracker) -> Option<u64> {
    let timeout = symbols().ok()?.transaction_timeout();
    Some(time::age_ms_by_deadline(
        read!(tracker.rspt_deadline),
        timeout,
    ))
}

impl NetLock {
    fn oldest_message(&self) -> Option<&Shared<lnet_msg, AnyCpt>> {
        let lnet = self.lnet();
        let container = self.own(part!(lnet.ln_msg_containers))?;
        part!(container.msc_active)
            .entries(|message| &message.msg_activelist)
            .next()
    }

    /// The monitor thread starts after LNet has begun to run, and its queues with it.
    fn has_monitor(&self) -> bool {
        let lnet = self.lnet();
        read!(lnet.ln_mt_state) == LNET_MT_STATE_RUNNING as i32
    }

    fn resends(&self) -> u32 {
        let lnet = self.lnet();
        // SAFETY: The queues exist while `ln_mt_state` says running, which changes only under every
        // partition of `ln_net_lock`. `own` gives the queue that the held partition guards.
        let queue = self.has_monitor().then(|| unsafe {
            Some(
                self.own(part!(lnet.ln_mt_resendqs).assume_valid())?
                    .assume_valid(),
            )
        });
        queue.flatten().map_or(0, |queue| queue.bounded_len())
    }

    /// Oldest first. A tracker whose response has come stays listed, with an invalid handle.
    fn awaited(&self) -> impl Iterator<Item = &Tracker> {
        let lnet = self.lnet();
        // SAFETY: The queues exist while `ln_mt_state` says running, which changes only under every
        // partition of `ln_net_lock`. `own` gives the queue that the held partition guards.
        let queue = self.has_monitor().then(|| unsafe {
            Some(
                self.own(part!(lnet.ln_mt_rstq).assume_valid())?
                    .assume_valid(),
            )
        });
        let trackers = queue
            .flatten()
            .map(|queue| queue.first_entries(|tracker| &tracker.rspt_on_list));
        or_empty(trackers).filter(|tracker| read!(tracker.cookie) != u64::MAX)
    }
}

fn list(add: Add<'_>) -> Result {
    let count = if is_running() { cpt_count() } else { 0 };
    (0..count).try_for_each(|cpt| add(&[Key::U32(cpt)]))
}

fn read_messages(keys: &[Key], sink: &mut Sink<'_>) -> Result {
    let [Key::U32(cpt)] = keys else {
        return Err(ENODEV);
    };
    let posted = Posted::read(*cpt)?;
    let lock = NetLock::new(*cpt)?;
    (MESSAGES.emit)(&Messages { posted, lock }, sink).ok_or(ENODEV)
}
