// SPDX-License-Identifier: MIT OR Apache-2.0

//! The snapshot decoder, and the samples and differences made of what it gives.

#![no_main]

use std::time::SystemTime;

use lnet_sysfs::snapshot::{Decoder, encode};
use lnet_sysfs::{Interval, Origin, Record, Result, Sample};

libfuzzer_sys::fuzz_target!(|frames: &[u8]| {
    let _ = decode(frames);
    let Ok(records) = decode(&[b"LNETSTAT\x01\0\0\0", frames, &[0; 6]].concat()) else {
        return;
    };

    // Replacing bytes that are not UTF-8 can make a text too long to encode.
    let mut encoded = Vec::new();
    if encode(&records, &mut encoded).is_ok() {
        assert_eq!(decode(&encoded).ok().as_ref(), Some(&records));
    }

    let sample = Sample::of(
        SystemTime::UNIX_EPOCH,
        Origin::Snapshot,
        records.iter().cloned(),
    );
    for pair in records.windows(2) {
        let change = Interval::new(&sample, &sample).change(Some(&pair[0]), &pair[1]);
        pair[1]
            .fields()
            .for_each(|(field, _)| _ = change.delta(&field.name));
    }
});

fn decode(bytes: &[u8]) -> Result<Vec<Record>> {
    let mut decoder = Decoder::new(bytes)?;
    let mut records = Vec::new();
    while let Some(record) = decoder.next_record()? {
        records.push(record.clone());
    }
    Ok(records)
}
