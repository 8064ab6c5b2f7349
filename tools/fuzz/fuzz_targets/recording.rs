// SPDX-License-Identifier: MIT OR Apache-2.0

//! The reader of recordings. A fuzzer does not guess checksums, so frames are also made for it.

#![no_main]

use std::io::Write;
use std::time::{Duration, UNIX_EPOCH};

use lnet_sysfs::recording::{Recording, Writer};
use lnet_sysfs::{Filter, Origin, Record, Sample, Source};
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

fn read(bytes: &[u8]) {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).unwrap();
    let filter = Filter {
        events_after: Some(0),
        ..Filter::all()
    };
    let source = Recording::of_file(file, "fuzzed").map(Source::recorded);
    if let Ok(samples) = source.and_then(|source| source.samples(filter, Duration::ZERO)) {
        samples.map_while(Result::ok).for_each(drop);
    }
}
