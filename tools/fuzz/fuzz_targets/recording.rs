// SPDX-License-Identifier: MIT OR Apache-2.0

//! The reader of recordings. A fuzzer does not guess checksums, so frames are also made for it.

#![no_main]

use std::io::Cursor;

use lnet_sysfs::recording::Reader;
use miniz_oxide::deflate::compress_to_vec;

const HEADER: &[u8] = b"LNETRECD\x01\0\0\0";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    read(bytes);
    read(&[HEADER, bytes].concat());
    read(&framed(bytes));
    let snapshot = [b"LNETSTAT\x01\0\0\0", bytes, &[0; 6]].concat();
    read(&framed(&compress_to_vec(&snapshot, 0)));
});

fn framed(payload: &[u8]) -> Vec<u8> {
    let length = (payload.len() as u32).to_le_bytes();
    let head = [
        &[0; 8][..],
        &length,
        &crc32fast::hash(payload).to_le_bytes(),
    ]
    .concat();
    [
        HEADER,
        &head,
        &crc32fast::hash(&head).to_le_bytes(),
        payload,
        b"\n",
    ]
    .concat()
}

fn read(file: &[u8]) {
    let Ok(mut reader) = Reader::new(Cursor::new(file)) else {
        return;
    };
    while let Ok(Some(frame)) = reader.next_frame() {
        let _ = frame.sample();
    }
}
