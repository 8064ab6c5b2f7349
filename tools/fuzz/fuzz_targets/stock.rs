// SPDX-License-Identifier: MIT OR Apache-2.0

//! The YAML of the stock `lnetctl`, and LNet's list of peers in debugfs.
//!
//! `../lnet-sysfs/tests/stock` makes a good first corpus.

#![no_main]

use std::time::SystemTime;

use lnet_sysfs::{Origin, Record, Sample, stock};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut sample = Sample::new(SystemTime::UNIX_EPOCH, Origin::Stock);
    let mut visit = |record: &Record| {
        assert_eq!(record.fields().count(), record.schema().fields().len());
        sample.push(record);
    };
    let _ = stock::parse(&[text], &mut visit);
    stock::parse_listing(text, &mut visit);
    sample.sort();
});
