// SPDX-License-Identifier: GPL-2.0

//! The hashes of the peer tables of LNet and its LNDs. They are inline functions there.

use super::nid::Nid;

/// The multipliers of the kernel's `hash_64()` and `hash_32()`.
const GOLDEN_RATIO_64: u64 = 0x61c8_8646_80b5_83eb;
const GOLDEN_RATIO_32: u32 = 0x61c8_8647;

/// `lnet_nid2peerhash()`, for a table of 2 to the power of `bits` chains.
pub(crate) fn peer_chain(nid: &Nid, bits: u32) -> u32 {
    let [_, address @ ..] = nid.to_wire();
    let mix = |hash: u32, word: u32| (hash ^ word).wrapping_mul(GOLDEN_RATIO_32);
    mix(address.into_iter().fold(0, mix), nid.net.into()).wrapping_shr(32u32.wrapping_sub(bits))
}

/// `nidhash()`.
pub(crate) fn nid_key(nid: &Nid) -> u64 {
    let [_, address @ ..] = nid.to_wire();
    let fold = |hash: u32, word: u32| hash ^ word;
    address.into_iter().fold(nid.net.into(), fold).into()
}

/// Differs between nearly all NIDs, and is quick to make from their words in any byte order.
pub(crate) fn of_words(words: [u32; 5]) -> u64 {
    let mix = |hash: u64, word: u32| hash.rotate_left(13) ^ u64::from(word);
    words.into_iter().fold(0, mix)
}

/// The bucket in which `hash_add()` puts a 64-bit key.
pub(crate) fn bucket(key: u64, bits: u32) -> usize {
    let hash = key.wrapping_mul(GOLDEN_RATIO_64);
    hash.wrapping_shr(64u32.wrapping_sub(bits)) as usize
}
