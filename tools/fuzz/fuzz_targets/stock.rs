// SPDX-License-Identifier: MIT OR Apache-2.0

//! The YAML of the stock `lnetctl`. `../lnet-sysfs/tests/stock` makes a good first corpus.

#![no_main]

use std::time::SystemTime;

use lnet_sysfs::{Origin, Sample, stock};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut sample = Sample::new(SystemTime::UNIX_EPOCH, Origin::Stock);
    let _ = stock::parse(&[text], &mut |record| {
        assert_eq!(record.fields().count(), record.schema().fields().len());
        sample.push(record);
    });
    sample.sort();
});
