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

impl From<u32> for Net {
    /// From LNet's `type << 16 | number`.
    fn from(id: u32) -> Self {
        Self {
            kind: (id >> 16) as u8,
            number: id as u16,
        }
    }
}

impl From<Net> for u32 {
    fn from(net: Net) -> Self {
        (u32::from(net.kind) << 16) | u32::from(net.number)
    }
}

impl Nid {
    /// From the five words of a `struct lnet_nid`, in network byte order.
    pub(crate) fn from_wire([head, address @ ..]: [u32; 5]) -> Self {
        let head = u32::from_be(head);
        Self {
            net: head.into(),
            size: (head >> 24) as u8,
            address: address.map(u32::from_be),
        }
    }

    pub(crate) fn to_wire(self) -> [u32; 5] {
        let [a, b, c, d] = self.address;
        [
            (u32::from(self.size) << 24) | u32::from(self.net),
            a,
            b,
            c,
            d,
        ]
        .map(u32::to_be)
    }

    /// From a 64-bit `lnet_nid_t`.
    pub(crate) fn from_short(nid: u64) -> Self {
        Self {
            net: ((nid >> 32) as u32).into(),
            size: 0,
            address: [nid as u32, 0, 0, 0],
        }
    }

    /// The `lnet_nid_t`, if it fits one. LNet's own conversion silently truncates others.
    pub(crate) fn to_short(self) -> Option<u64> {
        let [address, ..] = self.address;
        (self.size == 0).then(|| (u64::from(u32::from(self.net)) << 32) | u64::from(address))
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
