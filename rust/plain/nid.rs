// SPDX-License-Identifier: GPL-2.0

//! LNet's addresses, as plain values.

/// A network identifier. The numbers are in host order.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) struct Nid {
    pub(crate) net: Net,
    /// Bytes of address beyond the first four.
    pub(crate) size: u8,
    pub(crate) address: [u32; 4],
}

/// A network, such as `o2ib1`.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) struct Net {
    pub(crate) kind: u8,
    pub(crate) number: u16,
}

/// A peer NID and the local NID that talks to it: what an LND calls a peer.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) struct Pair {
    pub(crate) peer: Nid,
    pub(crate) local: Nid,
}

/// Narrows a walk by peer NID.
#[derive(Clone, Copy, Default)]
pub(crate) struct Filter {
    pub(crate) nid: Option<Nid>,
    pub(crate) net: Option<Net>,
}

impl Nid {
    /// Whether it fits LNet's older 64-bit interfaces, which silently truncate others.
    pub(crate) fn is_short(&self) -> bool {
        self.size == 0
    }

    /// Whether it names one address: no wildcard, and no bytes beyond its size.
    pub(crate) fn is_well_formed(&self) -> bool {
        let mut unused = self
            .address
            .iter()
            .flat_map(|word| word.to_be_bytes())
            .skip(usize::from(self.size).saturating_add(4));
        self.size <= 12 && !matches!(self.net.kind, 0 | u8::MAX) && unused.all(|byte| byte == 0)
    }
}

impl Filter {
    pub(crate) fn admits(&self, peer: &Nid) -> bool {
        self.nid.map_or(true, |nid| nid == *peer) && self.net.map_or(true, |net| net == peer.net)
    }
}
