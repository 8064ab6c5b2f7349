// SPDX-License-Identifier: MIT OR Apache-2.0

//! Recordings built from the manual's description, for the tests and the fuzzer.

pub const FILE_HEADER: &[u8] = b"LNETRECD\x01\0\0\0";

/// A recording of one frame that claims `length`, with the right checksums.
pub fn framed(length: usize, packed: &[u8]) -> Vec<u8> {
    let header = [
        &[0; 8][..],
        &(length as u32).to_le_bytes(),
        &crc32fast::hash(packed).to_le_bytes(),
    ]
    .concat();
    [
        FILE_HEADER,
        &header,
        &crc32fast::hash(&header).to_le_bytes(),
        packed,
        b"\n",
    ]
    .concat()
}
