// SPDX-License-Identifier: MIT OR Apache-2.0

//! The reader of recordings. A fuzzer does not guess checksums, so frames are also made for it.

#![no_main]

use std::io::Cursor;

use lnet_sysfs::recording::Reader;
use miniz_oxide::deflate::compress_to_vec;

#[path = "../../lnet-sysfs/tests/support/framed.rs"]
mod framed;
use framed::{FILE_HEADER, framed};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    read(bytes);
    read(&[FILE_HEADER, bytes].concat());
    read(&framed(bytes.len(), bytes));
    let snapshot = [b"LNETSTAT\x01\0\0\0", bytes, &[0; 6]].concat();
    let packed = compress_to_vec(&snapshot, 0);
    read(&framed(packed.len(), &packed));
});

fn read(file: &[u8]) {
    let Ok(mut reader) = Reader::new(Cursor::new(file)) else {
        return;
    };
    while let Ok(Some(frame)) = reader.next_frame() {
        let _ = frame.sample();
    }
}
