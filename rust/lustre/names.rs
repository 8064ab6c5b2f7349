// SPDX-License-Identifier: GPL-2.0

//! NIDs and net types as Lustre prints them.

use super::{
    layout::{
        lnet_nid_list,
        locks::{AnyCpt, Token},
        read,
        types::List,
        Shared, LNET_NIDSTR_SIZE, LOLND,
    },
    lnet::{symbols, Symbols},
};
use crate::plain::{
    name::Name,
    nid::Nid,
    sink::{Joined, Sink, Text},
};
use kernel::prelude::*;

pub(crate) const LOOPBACK: u8 = LOLND as u8;

/// Has one of Lustre's functions fill a buffer of `LNET_NIDSTR_SIZE` bytes.
///
/// Once `lnet` has gone there are no directories, and a snapshot ends in an error.
fn printed(print: impl FnOnce(&Symbols, *mut c_void, u64)) -> [u8; LNET_NIDSTR_SIZE as usize] {
    let mut text = [0; LNET_NIDSTR_SIZE as usize];
    if let Ok(symbols) = symbols() {
        print(&symbols, text.as_mut_ptr().cast(), LNET_NIDSTR_SIZE.into());
    }
    text
}

impl Text for Nid {
    fn write(self, sink: &mut Sink<'_>) {
        let text = printed(|symbols, text, size| {
            // SAFETY: `symbols.module` keeps `libcfs_nidstr_r()` in memory. It reads one NID,
            // writes at most the `size` bytes that `text` has, and does not sleep.
            unsafe { (symbols.nidstr)(self.to_wire().as_mut_ptr().cast(), text, size) };
        });
        sink.raw(text.split(|&byte| byte == 0).next().unwrap_or_default());
    }
}

/// The name of a net type's directory.
pub(crate) fn type_name(kind: u8) -> Name {
    if kind == LOOPBACK {
        return Name::of("loLnd");
    }
    Name::new(printed(|symbols, text, size| {
        // SAFETY: `symbols.module` keeps `libcfs_lnd2str_r()` in memory. It writes at most the
        // `size` bytes that `text` has, and does not sleep.
        unsafe { (symbols.lnd2str)(kind.into(), text, size) };
    }))
}

pub(super) fn listed_nids<K: Token<Beyond = AnyCpt>>(
    list: &Shared<List<lnet_nid_list, lnet_nid_list>, K>,
) -> impl Iterator<Item = Nid> + '_ {
    let entries = list.entries(|entry| &entry.nl_list);
    entries.map(|entry| read!(entry.nl_nid))
}

/// As many NIDs as are sure to fit a file, with spaces between them.
pub(super) fn spaced(nids: impl Iterator<Item = Nid>) -> impl Text {
    Joined(nids.take(60), " ")
}
