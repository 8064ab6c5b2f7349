// SPDX-License-Identifier: MIT OR Apache-2.0

//! The reader of recordings. A fuzzer does not guess checksums, so frames are also made for it.

#![no_main]

use std::io::Cursor;
use std::time::UNIX_EPOCH;

use lnet_sysfs::recording::{Reader, Writer};
use lnet_sysfs::{Origin, Record, Sample};
use miniz_oxide::deflate::compress_to_vec;

#[path = "../../lnet-sysfs/tests/support/framed.rs"]
mod framed;
use framed::{FILE_HEADER, followed_by_changes, framed};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    read(bytes);
    read(&[FILE_HEADER, bytes].concat());
    read(&framed(bytes.len(), bytes));
    let snapshot = [b"LNETSTAT\x01\0\0\0", bytes, &[0; 6]].concat();
    let packed = compress_to_vec(&snapshot, 0);
    read(&framed(packed.len(), &packed));

    read(&[b"LNETRECD\x02\0\0\0", bytes].concat());
    let record = Record::builder("peer_ni", "lnet")
        .key("peer_nid", "10.0.0.1@tcp")
        .gauge("credits", 8);
    let mut first = Vec::new();
    Writer::new(&mut first)
        .unwrap()
        .write(&Sample::of(UNIX_EPOCH, Origin::Snapshot, [record.build()]))
        .unwrap();
    read(&followed_by_changes(
        &first,
        &zstd::bulk::compress(bytes, 1).unwrap(),
    ));
});

fn read(file: &[u8]) {
    let Ok(mut reader) = Reader::new(Cursor::new(file)) else {
        return;
    };
    while let Ok(Some(frame)) = reader.next_frame() {
        let _ = frame.sample();
    }
}
