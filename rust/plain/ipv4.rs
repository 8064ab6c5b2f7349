// SPDX-License-Identifier: GPL-2.0

//! Prints NIDs that have an IPv4 address, in a small part of the time that `snprintf()` takes.

use super::sink::{Sink, Text};

/// `address@type`, and then the net's number unless that is 0.
pub(crate) struct Ipv4Text {
    /// Padded with zeroes.
    bytes: [u8; 40],
    len: usize,
}

/// The digits of a number in little-endian order, and how many they are.
const fn decimal(mut number: u16) -> (u64, usize) {
    let (mut digits, mut len) = (0u64, 0usize);
    while number != 0 || len == 0 {
        digits = (digits << 8) | (b'0' | (number % 10) as u8) as u64;
        (number, len) = (number / 10, len.wrapping_add(1));
    }
    (digits, len)
}

/// For each octet, a dot and its digits, and how many bytes those are.
// It is computed by the compiler, so it cannot panic.
#[allow(clippy::indexing_slicing)]
static OCTETS: [([u8; 4], u32); 256] = {
    let (mut octets, mut octet) = ([([0; 4], 0); 256], 0);
    while octet < octets.len() {
        let (digits, len) = decimal(octet as u16);
        let dotted = ((digits as u32) << 8) | b'.' as u32;
        octets[octet] = (dotted.to_le_bytes(), len as u32 + 1);
        octet += 1;
    }
    octets
};

impl Ipv4Text {
    /// `suffix` is `@` and the name of the net's type, little-endian and padded with zeroes.
    #[inline(always)]
    pub(crate) fn new(address: u32, suffix: u64, number: u16) -> Self {
        let text_of = |octet: u8| OCTETS.get(usize::from(octet)).copied().unwrap_or_default();
        let mut text = Self {
            bytes: [0; 40],
            len: 0,
        };
        let [first, others @ ..] = address.to_be_bytes();
        let (dotted, len) = text_of(first);
        let undotted = u32::from_le_bytes(dotted) >> 8;
        text.push(undotted.to_le_bytes(), len.wrapping_sub(1) as usize);
        for octet in others {
            let (dotted, len) = text_of(octet);
            text.push(dotted, len as usize);
        }
        let len = 8usize.wrapping_sub(suffix.leading_zeros() as usize / 8);
        text.push(suffix.to_le_bytes(), len);
        if number != 0 {
            let (digits, len) = decimal(number);
            text.push(digits.to_le_bytes(), len);
        }
        text
    }

    /// The text has at most 28 bytes. The remainder tells the compiler that `padded` always fits.
    #[inline(always)]
    fn push<const N: usize>(&mut self, padded: [u8; N], len: usize) {
        let at = self.len % 32;
        if let Some(place) = self.bytes.get_mut(at..at.wrapping_add(N)) {
            place.copy_from_slice(&padded);
        }
        self.len = self.len.wrapping_add(len);
    }
}

impl Text for &Ipv4Text {
    #[inline(always)]
    fn write(self, sink: &mut Sink<'_>) {
        sink.padded(&self.bytes, self.len);
    }
}
