// SPDX-License-Identifier: MIT OR Apache-2.0

use std::io::{self, Read};

use lnet_sysfs::snapshot::{Decoder, encode};
use lnet_sysfs::{Kind, Object, Record, Result, Value};
use proptest::prelude::*;

fn decode(bytes: impl Read) -> Result<Vec<Record>> {
    let mut decoder = Decoder::new(bytes)?;
    let mut records = Vec::new();
    while let Some(record) = decoder.next_record()? {
        records.push(record.clone());
    }
    Ok(records)
}

/// Written out from docs/dev/snapshot.md, so that it does not depend on our encoder.
const BY_THE_MANUAL: &[u8] = b"LNETSTAT\x01\0\0\0\
    \x01\0\x27\0\0\0\x10\0\x06\0gadget\x04\0lnet\x03\0\
        \x01\0a\x01\0\0\x20\x01\0b\x01\x09\x01\x20\x01\0c\0\x04\x02\0\
    \x07\0\x02\0\0\0??\
    \x10\0\x0a\0\0\0\xfa\xff\xff\xff\x0f\x6f\x02\0e\xff\
    \0\0\0\0\0\0";

#[test]
fn unknown_objects_kinds_and_frames_pass() {
    let [record] = &decode(BY_THE_MANUAL).unwrap()[..] else {
        panic!("not one record")
    };
    assert_eq!(
        (record.schema().object(), record.schema().name()),
        (Object::Other, "gadget")
    );
    assert_eq!(record.get("a"), Some(Value::Unsigned(4_294_967_290)));
    assert_eq!(record.get("b"), Some(Value::Signed(-56)));
    assert_eq!(record.get("c"), Some(Value::Text("e\u{fffd}")));
    assert_eq!(record.schema().fields()[1].kind, Kind::Gauge);
}

#[test]
fn a_stream_cut_anywhere_is_an_error() {
    for length in 0..BY_THE_MANUAL.len() {
        let error = decode(&BY_THE_MANUAL[..length]).unwrap_err();
        assert!(error.to_string().contains("cut short"), "{length}: {error}");
    }
}

#[test]
fn damage_is_named() {
    let cases: [(&[u8], &str); 4] = [
        (b"lnetstat\x01\0\0\0", "does not start with LNETSTAT"),
        (b"LNETSTAT\x02\0\0\0", "version 2"),
        (b"LNETSTAT\x01\0\0\0\x10\0\0\0\0\0", "tag 16 has no schema"),
        (
            b"LNETSTAT\x01\0\0\0\x10\0\xff\xff\xff\xff",
            "claims 4294967295 bytes",
        ),
    ];
    for (bytes, cause) in cases {
        let error = decode(bytes).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

/// Gives a few bytes at a time, as a pipe may.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Read::take(&mut self.0, self.1 as u64).read(buffer)
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_values_survive_any_read_size(rows: Vec<(u64, i64, String)>, step in 1..200usize) {
        let extremes = [(u64::MAX, i64::MIN, String::new()), (0, i64::MAX, "\0".into())];
        let records: Vec<_> = rows.iter().take(8).chain(&extremes).map(|(count, level, text)| {
            Record::builder("conn", "ko2iblnd").counter("a", 64, *count).text("b", text).gauge("c", *level).build()
        }).collect();
        let mut bytes = Vec::new();
        encode(&records, &mut bytes).unwrap();
        prop_assert_eq!(decode(Trickle(&bytes, step)).unwrap(), records);
    }
}
