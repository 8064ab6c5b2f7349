// SPDX-License-Identifier: MIT OR Apache-2.0

//! Connects, closes, failures and rejects.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::{Nid, Record};

/// Something that happened to a connection. `docs/dev/snapshot.md` lists the fields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// Counts from 1. A gap means that events were overwritten before they were read.
    pub sequence: u64,
    /// Its fields.
    pub record: Record,
}

/// What happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EventKind {
    /// A connection was established.
    Connect,
    /// An established connection was closed.
    Close,
    /// An attempt to connect failed.
    Failure,
    /// An attempt was rejected as a step in negotiation, which is no error.
    Reject,
}

/// Which end began a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// This node.
    Active,
    /// The peer.
    Passive,
}

impl Event {
    /// What happened, unless that is something that only a newer module knows.
    pub fn kind(&self) -> Option<EventKind> {
        match Self::TYPE.of(self)? {
            "connect" => Some(EventKind::Connect),
            "close" => Some(EventKind::Close),
            "failure" => Some(EventKind::Failure),
            "reject" => Some(EventKind::Reject),
            _ => None,
        }
    }

    /// Which end began the connection, if the module saw that.
    pub fn direction(&self) -> Option<Direction> {
        match Self::DIRECTION.of(self)? {
            "active" => Some(Direction::Active),
            "passive" => Some(Direction::Passive),
            _ => None,
        }
    }

    /// When it happened.
    pub fn time(&self) -> Option<SystemTime> {
        UNIX_EPOCH.checked_add(Duration::from_nanos(self.time_ns()?))
    }

    /// How long a closed connection had lasted, if the module saw it being made.
    pub fn lifetime(&self) -> Option<Duration> {
        self.lifetime_ns()
            .filter(|&time| time > 0)
            .map(Duration::from_nanos)
    }

    /// The far end.
    pub fn peer(&self) -> Option<Nid> {
        Nid::reported(self.peer_nid()?)
    }

    /// The near end.
    pub fn local(&self) -> Option<Nid> {
        Nid::reported(self.local_nid()?)
    }
}
