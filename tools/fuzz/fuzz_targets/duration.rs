// SPDX-License-Identifier: MIT OR Apache-2.0

//! Lengths of time on the command line.

#![no_main]

#[path = "../../lnetstat/src/model/duration.rs"]
mod duration;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(interval) = duration::parse_interval(text) {
        assert!(interval >= duration::SHORTEST_INTERVAL);
        assert_eq!(duration::parse(text), Ok(interval));
    }
});
