// SPDX-License-Identifier: GPL-2.0

//! The messages of each CPU partition: the oldest, those to be resent, and those that await a response.

use super::{
    collection::{Add, Collection, Key},
    cpt_count, is_running,
    layout::{
        lnet_msg, lnet_rsp_tracker, locks::AnyCpt, part, read, types::LONGEST_WALK, Shared,
        LNET_MT_STATE_RUNNING,
    },
    message,
    net_lock::NetLock,
    or_empty,
    posted::Posted,
    timeouts::Current,
};
use crate::plain::{
    nid::Nid,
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
    awaited: Awaited,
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
    /// LNet's `lnet_response_tracking` parameter says which messages have a tracker for that. While
    /// `trackers_unseen` is 1 this is unknown: the file is empty, and the snapshot has a lower bound.
    #[metric("lnet_awaited_responses")]
    "awaited_responses": Gauge u32 = of.awaited.count;
    /// How long the oldest of those has been awaited; 0 without one.
    /// It is unknown in the same way if trackers are unseen, and none of the others is awaited.
    #[unit("milliseconds")]
    #[metric("lnet_oldest_response_wait_seconds")]
    "oldest_response_ms": Gauge u64 = of.awaited.oldest.map_or(0, |(wait, _)| wait);
    /// The next hop of its request; empty without one, or until LNet has chosen that.
    "oldest_response_peer": Gauge text =
        of.awaited.oldest.map(|(_, nid)| nid).filter(|nid| nid.is_well_formed());
    /// 1 if there are more response trackers than the oldest 256, which are looked at; else 0.
    /// LNet keeps those that were answered for up to half of `lnet_transaction_timeout`, so a few bulk
    /// transfers a second are enough.
    "trackers_unseen": Gauge u32 = of.awaited.is_cut_short;
    /// At least this many buffers are posted for one peer's reply or bulk data, as by an RPC under way.
    /// Buffers that share a hash chain count once. A peer's are all on one CPU partition.
    "posted_buffers": Gauge u32 = of.posted.chains;
    /// The peer that the oldest of those waits for, even behind a router; empty without one.
    "oldest_posted_peer": Gauge text = of.posted.oldest.map(|(_, peer)| peer);
    /// LNet's number for that buffer; 0 without one. LNet keeps no time, but while this stays the
    /// same, it is the same buffer that waits.
    "oldest_posted_cookie": Gauge u64 = of.posted.oldest.map_or(0, |(cookie, _)| cookie);
};

#[derive(Default)]
struct Awaited {
    count: u32,
    /// Its wait in milliseconds, and its next hop.
    oldest: Option<(u64, Nid)>,
    is_cut_short: bool,
}

type Tracker = Shared<lnet_rsp_tracker, AnyCpt>;

fn wait_ms(tracker: &Tracker) -> Option<u64> {
    Some(Current::of_transactions()?.age_ms(read!(tracker.rspt_deadline)))
}

impl NetLock {
    /// A message that is forwarded or answered gets a new time, and keeps its place. So the oldest
    /// is among those at the head, up to the first that has not.
    fn oldest_message(&self) -> Option<&Shared<lnet_msg, AnyCpt>> {
        let lnet = self.lnet();
        let container = self.own(part!(lnet.ln_msg_containers))?;
        let mut oldest = None;
        for message in part!(container.msc_active).first_entries(|message| &message.msg_activelist)
        {
            let age = message.age_ms();
            if oldest.map_or(true, |(known, _)| age > known) {
                oldest = Some((age, message));
            }
            if read!(message.msg_tx_committed) == 0 || read!(message.msg_rx_committed) == 0 {
                break;
            }
        }
        oldest.map(|(_, message)| message)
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

    /// A tracker whose response has come stays listed, with an invalid handle.
    fn awaited(&self) -> Option<Awaited> {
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
            .map(|queue| queue.entries(|tracker| &tracker.rspt_on_list));
        let (mut trackers, mut awaited) = (or_empty(trackers), Awaited::default());
        for tracker in trackers.by_ref().take(LONGEST_WALK) {
            if read!(tracker.cookie) == u64::MAX {
                continue;
            }
            awaited.count = awaited.count.saturating_add(1);
            if awaited.oldest.is_none() {
                awaited.oldest = Some((wait_ms(tracker)?, read!(tracker.rspt_next_hop_nid)));
            }
        }
        // The monitor thread empties the queue while it sweeps. A stock reset can leave the count below 0.
        let counters = self.own(part!(lnet.ln_counters))?;
        let allocated = read!(counters.lct_health.lch_rst_alloc) as i32;
        awaited.is_cut_short = trackers.next().is_some() || allocated > LONGEST_WALK as i32;
        Some(awaited)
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
    let name = MESSAGES.only_name(sink);
    let posted = match name {
        None | Some(b"posted_buffers" | b"oldest_posted_peer" | b"oldest_posted_cookie") => {
            Posted::read(*cpt)?
        }
        _ => Posted::default(),
    };
    let lock = NetLock::new(*cpt)?;
    let awaited = match name {
        None
        | Some(
            b"awaited_responses"
            | b"oldest_response_ms"
            | b"oldest_response_peer"
            | b"trackers_unseen",
        ) => lock.awaited().ok_or(ENODEV)?,
        _ => Awaited::default(),
    };
    let is_unknown = match name {
        Some(b"awaited_responses") => awaited.is_cut_short,
        Some(b"oldest_response_ms") => awaited.is_cut_short && awaited.oldest.is_none(),
        _ => false,
    };
    if is_unknown {
        sink.text("");
        return Ok(());
    }
    (MESSAGES.emit)(
        &Messages {
            posted,
            awaited,
            lock,
        },
        sink,
    )
    .ok_or(ENODEV)
}
