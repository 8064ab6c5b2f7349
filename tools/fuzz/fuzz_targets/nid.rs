// SPDX-License-Identifier: MIT OR Apache-2.0

//! NIDs, nets and lists of NIDs. No host name is looked up.

#![no_main]

use lnet_sysfs::{Net, Nid, Record};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(nid) = text.parse::<Nid>() {
        assert_eq!(nid.to_string().parse().ok(), Some(nid));
    }
    if let Ok(net) = text.parse::<Net>() {
        assert_eq!(net.to_string().parse().ok(), Some(net));
    }
    if let Ok(spellings) = Nid::expand_list(text) {
        assert!((1..=128).contains(&spellings.len()));
    }
    if let Some(nid) = reported(text) {
        assert_eq!(reported(&nid.to_string()), Some(nid));
    }
});

/// The more lenient reading that the kernel's own NIDs get.
fn reported(text: &str) -> Option<Nid> {
    Record::builder("ni", "lnet")
        .key("local_nid", text)
        .build()
        .nid("local_nid")
}
