// SPDX-License-Identifier: GPL-2.0

//! NIDs and net types as Lustre prints them.

use super::{
    layout::{
        lnet_nid_list,
        locks::{AnyCpt, Token},
        read,
        types::List,
        Shared, LNET_NIDSTR_SIZE, LOLND, O2IBLND, SOCKLND,
    },
    lnet::{symbols, Symbols},
};
use crate::plain::{
    ipv4::Ipv4Text,
    name::Name,
    nid::{Net, Nid},
    sink::{Joined, Sink, Text},
};
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};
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

#[inline(never)]
fn write_by_lustre(nid: &Nid, sink: &mut Sink<'_>) {
    let text = printed(|symbols, text, size| {
        // SAFETY: `symbols.module` keeps `libcfs_nidstr_r()` in memory. It reads one NID, writes at
        // most the `size` bytes that `text` has, and does not sleep.
        unsafe { (symbols.nidstr)(nid.to_wire().as_mut_ptr().cast(), text, size) };
    });
    sink.raw(text.split(|&byte| byte == 0).next().unwrap_or_default());
}

/// The `suffix` of [`Ipv4Text::new`], for the two types of net on which every release has IPv4 addresses.
///
/// Lustre is asked once, as the module only ever attaches to one build of it.
#[inline]
fn ipv4_suffix(kind: u8) -> Option<u64> {
    static SOCK: AtomicU64 = AtomicU64::new(0);
    static O2IB: AtomicU64 = AtomicU64::new(0);
    let known = match kind.into() {
        SOCKLND => &SOCK,
        O2IBLND => &O2IB,
        _ => return None,
    };
    match known.load(Relaxed) {
        0 => ask_for_suffix(kind).inspect(|&suffix| known.store(suffix, Relaxed)),
        suffix => Some(suffix),
    }
}

#[cold]
#[inline(never)]
fn ask_for_suffix(kind: u8) -> Option<u64> {
    let (name, mut suffix) = (type_name(kind), [0; 8]);
    let mut sink = Sink::wire(&mut suffix);
    sink.raw(b"@");
    sink.raw(name.as_bytes());
    // The name is empty once `lnet` has gone.
    let is_whole = sink.written().is_some_and(|len| len > 1);
    is_whole.then_some(u64::from_le_bytes(suffix))
}

impl Nid {
    #[inline(always)]
    fn ipv4_text(&self) -> Option<Ipv4Text> {
        let [address, ..] = self.address;
        let suffix = ipv4_suffix(self.net.kind).filter(|_| self.size == 0)?;
        Some(Ipv4Text::new(address, suffix, self.net.number))
    }

    /// Writes two keys of a record. Most peers' two are the same, and are printed only once.
    #[inline(always)]
    pub(crate) fn write_with(&self, second: &Self, sink: &mut Sink<'_>) {
        match (self == second).then(|| self.ipv4_text()).flatten() {
            Some(text) => {
                sink.text(&text);
                sink.text(&text);
            }
            None => {
                sink.text(*self);
                sink.text(*second);
            }
        }
    }
}

impl Text for Nid {
    #[inline(never)]
    fn write(self, sink: &mut Sink<'_>) {
        match self.ipv4_text() {
            Some(text) => text.write(sink),
            None => write_by_lustre(&self, sink),
        }
    }
}

impl Text for Net {
    fn write(self, sink: &mut Sink<'_>) {
        type_name(self.kind).write(sink);
        (self.number != 0)
            .then_some(u64::from(self.number))
            .write(sink);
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
