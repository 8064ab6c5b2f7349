// SPDX-License-Identifier: GPL-2.0

//! NIDs and net types as Lustre prints them.

use super::shared::{read, Shared};
use crate::{
    bindings as c,
    plain::{
        name::Name,
        nid::{Net, Nid},
        sink::{Joined, Sink, Text},
    },
};
use core::mem::offset_of;

pub(crate) const LOOPBACK: u8 = c::LOLND as u8;

const NID_SIZE: usize = c::LNET_NIDSTR_SIZE as usize;

impl From<Nid> for c::lnet_nid {
    fn from(nid: Nid) -> Self {
        Self {
            nid_size: nid.size,
            nid_type: nid.net.kind,
            nid_num: nid.net.number.to_be(),
            nid_addr: nid.address.map(u32::to_be),
        }
    }
}

impl From<u32> for Net {
    /// From LNet's `type << 16 | number`.
    fn from(id: u32) -> Self {
        Self {
            kind: (id >> 16) as u8,
            number: id as u16,
        }
    }
}

impl Text for Nid {
    fn write(self, sink: &mut Sink<'_>) {
        let mut text = [0; NID_SIZE];
        // SAFETY: It writes at most that many bytes, and does not sleep.
        unsafe { c::libcfs_nidstr_r(&self.into(), text.as_mut_ptr(), NID_SIZE) };
        sink.raw(text.split(|&byte| byte == 0).next().unwrap_or_default());
    }
}

/// The name of a net type's directory.
pub(crate) fn type_name(kind: u8) -> Name {
    if kind == LOOPBACK {
        return Name::of("loLnd");
    }
    let mut text = [0; NID_SIZE];
    // SAFETY: It writes at most that many bytes.
    unsafe { c::libcfs_lnd2str_r(kind.into(), text.as_mut_ptr(), NID_SIZE) };
    Name::new(text)
}

/// The NIDs on a list of `lnet_nid_list`.
///
/// # Safety
///
/// It is such a list, and its lock is held while the result is used.
pub(super) unsafe fn listed_nids(list: &Shared<c::list_head>) -> impl Iterator<Item = Nid> + '_ {
    // SAFETY: By the contract.
    let entries =
        unsafe { list.entries::<c::lnet_nid_list>(offset_of!(c::lnet_nid_list, nl_list)) };
    entries.map(|entry| read!(entry.nl_nid))
}

/// As many NIDs as are sure to fit a file, with spaces between them.
pub(super) fn spaced(nids: impl Iterator<Item = Nid>) -> impl Text {
    Joined(nids.take(60), " ")
}
