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
        IBLND_REJECT_RDMA_FRAGS, IB_CM_REJ_STALE_CONN, O2IBLND,
    },
    lustre::lnd::{Reason, Reject},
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

#[derive(Clone, Copy)]
pub(super) struct Refusal {
    pub(super) reject: Reject,
    /// The most fragments that the refusing end allows.
    max_frags: u16,
}

impl Refusal {
    /// One that came without ko2iblnd's private data.
    pub(super) fn of_cm(reason: u32) -> Self {
        let reason = Reason::Cm(reason as u16);
        Self {
            reject: Reject {
                is_sent: false,
                reason,
            },
            max_frags: 0,
        }
    }

    /// # Safety
    ///
    /// `data` is null, or `length` bytes are live there during the call.
    pub(super) unsafe fn parse(data: *mut c_void, length: u8, is_sent: bool) -> Option<Self> {
        if usize::from(length) < kib_rej::size() {
            return None;
        }
        // SAFETY: The caller keeps `length` bytes live, which are enough for a `kib_rej`. Its
        // members are integers that need no lock.
        let refusal = unsafe { Shared::<kib_rej, Unlocked>::at(data as usize) }?;
        let max_frags = read!(refusal.max_frags);
        let reason = Reason::Lnd(read!(refusal.ibr_why));
        Some(Self {
            reject: Reject { is_sent, reason },
            max_frags: match is_swapped(read!(refusal.ibr_magic))? {
                false => max_frags,
                true => max_frags.swap_bytes(),
            },
        })
    }

    /// Whether an end that asked for `asked_frags` fragments can try again at once, and succeed.
    pub(super) fn is_negotiation(self, asked_frags: u16) -> bool {
        let why = match self.reject.reason {
            Reason::Lnd(why) => u32::from(why),
            Reason::Cm(reason) => return u32::from(reason) == IB_CM_REJ_STALE_CONN,
        };
        match why {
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
        let error = match self.reject.reason {
            Reason::Lnd(why) if u32::from(why) == IBLND_REJECT_NO_RESOURCES => c::ENOMEM,
            _ => c::ECONNREFUSED,
        };
        (error as i32).wrapping_neg()
    }
}

impl From<Refusal> for [u64; 4] {
    fn from(Refusal { reject, max_frags }: Refusal) -> Self {
        let (is_lnds, code) = match reject.reason {
            Reason::Lnd(why) => (true, why.into()),
            Reason::Cm(reason) => (false, reason.into()),
        };
        [
            reject.is_sent.into(),
            is_lnds.into(),
            code,
            max_frags.into(),
        ]
    }
}

impl From<[u64; 4]> for Refusal {
    fn from([is_sent, is_lnds, code, max_frags]: [u64; 4]) -> Self {
        let reason = match is_lnds {
            0 => Reason::Cm(code as u16),
            _ => Reason::Lnd(code as u8),
        };
        Self {
            reject: Reject {
                is_sent: is_sent != 0,
                reason,
            },
            max_frags: max_frags as u16,
        }
    }
}
