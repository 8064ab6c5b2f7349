// SPDX-License-Identifier: MIT OR Apache-2.0

//! Records with their keys parsed. Each dereferences to its [`Record`].

use std::ops::Deref;

use crate::{Nid, Record};

/// A local network interface.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ni {
    /// Its NID.
    pub nid: Nid,
    /// Its files.
    pub record: Record,
}

/// The credits of a local interface on one CPU partition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NiCpt {
    /// The interface.
    pub nid: Nid,
    /// The partition.
    pub cpt: u64,
    /// Its files.
    pub record: Record,
}

/// A pool of router buffers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RouterPool {
    /// The CPU partition.
    pub cpt: u64,
    /// `tiny`, `small` or `large`.
    pub pool: String,
    /// Its files.
    pub record: Record,
}

/// One NID of a peer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PeerNi {
    /// The peer's primary NID.
    pub primary: Nid,
    /// This NID.
    pub nid: Nid,
    /// Its files and the peer's.
    pub record: Record,
}

/// A peer NID and a local NID that a network driver joins, or failed to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LndPeer {
    /// The far end.
    pub peer: Nid,
    /// The near end.
    pub local: Nid,
    /// Its files.
    pub record: Record,
}

/// A connection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conn {
    /// The far end.
    pub peer: Nid,
    /// The near end.
    pub local: Nid,
    /// A number that no other connection gets while the module is loaded.
    pub id: u64,
    /// Its files.
    pub record: Record,
}

macro_rules! deref_to_record {
    ($($object:ty),*) => {$(
        impl Deref for $object {
            type Target = Record;

            fn deref(&self) -> &Record {
                &self.record
            }
        }
    )*};
}

deref_to_record!(Ni, NiCpt, RouterPool, PeerNi, LndPeer, Conn, crate::Event);

/// An object of one of a sample's long lists.
pub(crate) trait Keyed: Clone + Deref<Target = Record> {
    type Key: Ord;

    /// `None` if the record's keys cannot be read.
    fn parse(record: &Record) -> Option<Self>;

    /// What the list is sorted by.
    fn key(&self) -> Self::Key;
}

impl Keyed for PeerNi {
    type Key = (Nid, Nid);

    fn parse(record: &Record) -> Option<Self> {
        Some(Self {
            primary: record.nid("primary_nid")?,
            nid: record.nid("peer_nid")?,
            record: record.clone(),
        })
    }

    fn key(&self) -> Self::Key {
        (self.primary, self.nid)
    }
}

impl Keyed for LndPeer {
    type Key = (Nid, Nid);

    fn parse(record: &Record) -> Option<Self> {
        Some(Self {
            peer: record.nid("peer_nid")?,
            local: record.nid("local_nid")?,
            record: record.clone(),
        })
    }

    fn key(&self) -> Self::Key {
        (self.peer, self.local)
    }
}

impl Keyed for Conn {
    type Key = (Nid, Nid, u64);

    fn parse(record: &Record) -> Option<Self> {
        Some(Self {
            peer: record.nid("peer_nid")?,
            local: record.nid("local_nid")?,
            id: record.unsigned("id")?,
            record: record.clone(),
        })
    }

    fn key(&self) -> Self::Key {
        (self.peer, self.local, self.id)
    }
}
