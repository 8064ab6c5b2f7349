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

/// Adds to a recording of version 2 that has one sample a frame with these changes to it.
pub fn followed_by_changes(first: &[u8], packed: &[u8]) -> Vec<u8> {
    let mut header = first[12..12 + 45].to_vec();
    header[4] = 2;
    header[29..33].copy_from_slice(&first[12 + 45..12 + 49]);
    for (at, word) in [
        (33, 0),
        (37, packed.len() as u32),
        (41, crc32fast::hash(packed)),
    ] {
        header[at..at + 4].copy_from_slice(&word.to_le_bytes());
    }
    [
        first,
        &header,
        &crc32fast::hash(&header).to_le_bytes(),
        packed,
        b"\n",
    ]
    .concat()
}
