// SPDX-License-Identifier: GPL-2.0

//! NIDs, in both of Lustre's forms. `struct lnet_nid` is a wire format, and never changes.

use super::{InPlace, Read, Type};
use crate::{
    bindings as c,
    lustre::layout::{locks::Token, Shared},
    plain::{hash, nid::Nid},
};

impl InPlace for Nid {}

impl<K> Read for &Shared<Nid, K> {
    type Value = Nid;

    #[inline]
    fn read(self) -> Nid {
        Nid::from_wire(self.words())
    }
}

impl<K> Shared<Nid, K> {
    #[inline]
    fn words(&self) -> [u32; 5] {
        // SAFETY: By `Shared`'s invariant this is a live `struct lnet_nid`, which is five 32-bit
        // words.
        [0, 4, 8, 12, 16].map(|offset| unsafe { self.load(offset) })
    }

    #[inline]
    pub(crate) fn hash(&self) -> u64 {
        hash::of_words(self.words())
    }

    /// For searching a chain: faster than copying each NID.
    #[inline]
    pub(crate) fn is(&self, nid: &Nid) -> bool {
        let [_, first_word, ..] = nid.to_wire();
        // SAFETY: By `Shared`'s invariant this is a live `struct lnet_nid`, whose address begins
        // with a 32-bit word at offset 4.
        first_word == unsafe { self.load::<u32>(4) } && self.read() == *nid
    }
}

/// A `struct lnet_nid`, or as in 2.15's ko2iblnd, a 64-bit `lnet_nid_t`.
pub(crate) enum EitherNid {}

pub(crate) enum LndNid<'a, K> {
    Long(&'a Shared<Nid, K>),
    Short(&'a Shared<u64, K>),
}

impl Type for EitherNid {
    type View<'a, K: Token> = LndNid<'a, K>;

    #[inline(always)]
    unsafe fn view<'a, K: Token>(address: usize, entry: &c::shim_member) -> Self::View<'a, K> {
        // SAFETY: The caller guarantees that the member is live and readable under `K` for `'a`.
        // `scripts/module/bind` accepts only 8 bytes or a `struct lnet_nid` for it.
        unsafe {
            match entry.size {
                8 => LndNid::Short(Shared::at_nonzero(address)),
                _ => LndNid::Long(Shared::at_nonzero(address)),
            }
        }
    }
}

impl<K> Read for LndNid<'_, K> {
    type Value = Nid;

    fn read(self) -> Nid {
        match self {
            Self::Long(nid) => nid.read(),
            Self::Short(nid) => Nid::from_short(nid.read()),
        }
    }
}

impl<K> LndNid<'_, K> {
    #[inline]
    pub(crate) fn hash(&self) -> u64 {
        match *self {
            Self::Long(found) => found.hash(),
            Self::Short(found) => found.read(),
        }
    }

    #[inline]
    pub(crate) fn is(&self, nid: &Nid) -> bool {
        match *self {
            Self::Long(found) => found.is(nid),
            Self::Short(found) => Some(found.read()) == nid.to_short(),
        }
    }
}
