// SPDX-License-Identifier: GPL-2.0

//! The newest connects, closes, failures and rejects.

use crate::{
    lustre::lnd::{Direction, Reject, LNDS},
    os,
    plain::{
        nid::Pair,
        table::{object, table, Object, Table},
    },
};
use kernel::prelude::*;

const CAPACITY: usize = 4096;

#[derive(Clone, Copy)]
pub(super) enum EventKind {
    Connect,
    Close,
    Failure,
    /// One that is a step in negotiation.
    Reject,
}

#[derive(Clone, Copy)]
pub(crate) struct Event {
    pub(super) time_ns: u64,
    pub(super) lnd: usize,
    pub(super) kind: EventKind,
    pub(crate) pair: Pair,
    pub(super) id: u64,
    pub(super) direction: Direction,
    pub(super) lifetime_ns: u64,
    pub(super) errno: i32,
    pub(super) reject: Option<Reject>,
    pub(super) stamps: Stamps,
}

/// What tells a restart of either end from a connection that broke.
#[derive(Clone, Copy, Default)]
pub(super) struct Stamps {
    pub(super) incarnation: u64,
    pub(super) is_ni_deleted: bool,
}

pub(crate) const EVENT_OBJECT: Object = object! {
    /// A connect, close, failure or reject. Only the snapshot has these.
    event(sequence: u64)
};

pub(crate) const EVENT: Table<Event> = table! { #[of(event)] |event|
    /// When it happened.
    #[unit("Unix nanoseconds")]
    "time_ns": Setting u64 = os::unix_ns(event.time_ns);
    /// The LND: "ko2iblnd" or "ksocklnd".
    "lnd": Setting text = LNDS.get(event.lnd)?.about().name;
    /// "connect", "close", "failure", or "reject" for one that is a step in negotiation.
    #[no_accessor]
    "type": Setting text = match event.kind {
        EventKind::Connect => "connect",
        EventKind::Close => "close",
        EventKind::Failure => "failure",
        EventKind::Reject => "reject",
    };
    /// The far end.
    "peer_nid": Setting text = event.pair.peer;
    /// The near end.
    "local_nid": Setting text = event.pair.local;
    /// The connection's id; 0 for a failure or a reject.
    "id": Setting u64 = event.id;
    /// "active" if we began the connection, "passive" if the peer did, or "unknown".
    #[no_accessor]
    "direction": Setting text = match event.direction {
        Direction::Active => "active",
        Direction::Passive => "passive",
        Direction::Unknown => "unknown",
    };
    /// How long a closed connection had lasted.
    #[unit("nanoseconds")]
    "lifetime_ns": Setting u64 = event.lifetime_ns;
    /// Why it was closed or failed, negative; 0 without an error.
    "errno": Setting i32 = event.errno;
    /// "sent" or "received" if the attempt was rejected; otherwise empty.
    "reject": Setting text = event.reject.map(|reject| if reject.is_sent { "sent" } else { "received" });
    /// The reason of that reject; otherwise empty.
    "reason": Setting text = event.reject.map(|reject| reject.reason);
    /// The stamp that the peer's NI got when it started; 0 if that is not known, as without a connection.
    "incarnation": Setting u64 = event.stamps.incarnation;
    /// 1 for a close while the local NI was being deleted, else 0.
    "ni_deleted": Setting u32 = event.stamps.is_ni_deleted;
};

pub(crate) struct Ring {
    /// Each with its sequence number. Once it is full, the oldest is at `oldest`.
    slots: KVVec<(u64, Event)>,
    oldest: usize,
    count: u64,
}

impl Ring {
    pub(super) fn new() -> Result<Self> {
        Ok(Self {
            slots: KVVec::with_capacity(CAPACITY, GFP_KERNEL)?,
            oldest: 0,
            count: 0,
        })
    }

    pub(super) fn push(&mut self, event: Event) {
        self.skip(1);
        let numbered = (self.count, event);
        if self.slots.push_within_capacity(numbered).is_ok() {
            return;
        }
        if let Some(slot) = self.slots.get_mut(self.oldest) {
            *slot = numbered;
        }
        self.oldest = self
            .oldest
            .wrapping_add(1)
            .checked_rem(self.slots.len())
            .unwrap_or(0);
    }

    /// Leaves a gap for events that never got here.
    pub(super) fn skip(&mut self, events: u64) {
        self.count = self.count.wrapping_add(events);
    }

    /// The newest sequence number.
    pub(crate) fn count(&self) -> u64 {
        self.count
    }

    pub(crate) fn dropped(&self) -> u64 {
        self.count.saturating_sub(self.slots.len() as u64)
    }

    /// Oldest first.
    pub(crate) fn after(&self, sequence: u64) -> impl Iterator<Item = &(u64, Event)> {
        let in_order = self
            .slots
            .iter()
            .cycle()
            .skip(self.oldest)
            .take(self.slots.len());
        in_order.skip_while(move |(found, _)| *found <= sequence)
    }
}
