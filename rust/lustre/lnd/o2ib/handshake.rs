// SPDX-License-Identifier: GPL-2.0

//! What ko2iblnd puts in the private data of a request to connect, and of a refusal.
//!
//! Any node on the fabric can send any bytes here, in its own byte order.

use crate::{
    bindings as c,
    lustre::layout::{
        kib_msg, kib_rej, locks::Unlocked, read, types::Element, Member, Shared, Struct,
        IBLND_MSG_MAGIC, IBLND_REJECT_CONN_RACE, IBLND_REJECT_CONN_STALE,
        IBLND_REJECT_CONN_UNCOMPAT, IBLND_REJECT_MSG_QUEUE_SIZE, IBLND_REJECT_NO_RESOURCES,
        IBLND_REJECT_RDMA_FRAGS, O2IBLND,
    },
    plain::nid::{Nid, Pair},
};
use kernel::prelude::*;

/// Whether the sender has the other byte order; none if this is not ko2iblnd's magic number.
fn is_swapped(magic: u32) -> Option<bool> {
    match magic {
        IBLND_MSG_MAGIC => Some(false),
        _ => (magic.swap_bytes() == IBLND_MSG_MAGIC).then_some(true),
    }
}

fn end_of<T>(member: &Member<kib_msg, T, Unlocked>) -> usize {
    member.offset().saturating_add(member.size())
}

/// The default names nobody.
#[derive(Clone, Copy, Default)]
pub(super) struct Request {
    from: u64,
    to: u64,
    pub(super) max_frags: u16,
}

impl Request {
    /// # Safety
    ///
    /// `data` is null, or `length` bytes are live there during the call.
    pub(super) unsafe fn parse(data: *mut c_void, length: u8) -> Option<Self> {
        let members = kib_msg::members();
        let ends = [
            end_of(&members.ibm_magic),
            end_of(&members.ibm_srcnid),
            end_of(&members.ibm_dstnid),
            end_of(&members.max_frags),
        ];
        if ends.iter().any(|&end| end > length.into()) {
            return None;
        }
        // SAFETY: The caller keeps `length` bytes live. They include every member of `kib_msg` that
        // `members.rs` lists, and those are integers that need no lock.
        let message = unsafe { Shared::<kib_msg, Unlocked>::at(data as usize) }?;
        let (from, to) = (read!(message.ibm_srcnid), read!(message.ibm_dstnid));
        let max_frags = read!(message.max_frags);
        Some(match is_swapped(read!(message.ibm_magic))? {
            false => Self {
                from,
                to,
                max_frags,
            },
            true => Self {
                from: from.swap_bytes(),
                to: to.swap_bytes(),
                max_frags: max_frags.swap_bytes(),
            },
        })
    }

    /// The sender, and the NID that it asked for, which need not be ours. Both must be on o2ib.
    pub(super) fn pair(self) -> Option<Pair> {
        let on_o2ib = |nid: u64| (nid >> 48 == O2IBLND.into()).then(|| Nid::from_short(nid));
        Some(Pair {
            peer: on_o2ib(self.from)?,
            local: on_o2ib(self.to)?,
        })
    }
}

impl From<Request> for [u64; 3] {
    fn from(request: Request) -> Self {
        [request.from, request.to, request.max_frags.into()]
    }
}

impl From<[u64; 3]> for Request {
    fn from([from, to, max_frags]: [u64; 3]) -> Self {
        let max_frags = max_frags as u16;
        Self {
            from,
            to,
            max_frags,
        }
    }
}

/// The default gives no reason.
#[derive(Clone, Copy, Default)]
pub(super) struct Refusal {
    why: u32,
    /// The most fragments that the refusing end allows.
    max_frags: u16,
}

impl Refusal {
    pub(super) const STALE: Self = Self {
        why: IBLND_REJECT_CONN_STALE,
        max_frags: 0,
    };

    /// # Safety
    ///
    /// `data` is null, or `length` bytes are live there during the call.
    pub(super) unsafe fn parse(data: *mut c_void, length: u8) -> Option<Self> {
        if usize::from(length) < kib_rej::size() {
            return None;
        }
        // SAFETY: The caller keeps `length` bytes live, which are enough for a `kib_rej`. Its
        // members are integers that need no lock.
        let refusal = unsafe { Shared::<kib_rej, Unlocked>::at(data as usize) }?;
        let max_frags = read!(refusal.max_frags);
        Some(Self {
            why: read!(refusal.ibr_why).into(),
            max_frags: match is_swapped(read!(refusal.ibr_magic))? {
                false => max_frags,
                true => max_frags.swap_bytes(),
            },
        })
    }

    /// Whether an end that asked for `asked_frags` fragments can try again at once, and succeed.
    pub(super) fn is_negotiation(self, asked_frags: u16) -> bool {
        match self.why {
            IBLND_REJECT_CONN_RACE
            | IBLND_REJECT_CONN_STALE
            | IBLND_REJECT_CONN_UNCOMPAT
            | IBLND_REJECT_MSG_QUEUE_SIZE => true,
            // An end can lower its number, but not raise it.
            IBLND_REJECT_RDMA_FRAGS => self.max_frags < asked_frags,
            _ => false,
        }
    }

    /// For a refusal of ours.
    pub(super) fn errno(self) -> i32 {
        let error = match self.why {
            IBLND_REJECT_NO_RESOURCES => c::ENOMEM,
            _ => c::ECONNREFUSED,
        };
        (error as i32).wrapping_neg()
    }
}

impl From<Refusal> for [u64; 2] {
    fn from(refusal: Refusal) -> Self {
        [refusal.why.into(), refusal.max_frags.into()]
    }
}

impl From<[u64; 2]> for Refusal {
    fn from([why, max_frags]: [u64; 2]) -> Self {
        Self {
            why: why as u32,
            max_frags: max_frags as u16,
        }
    }
}
