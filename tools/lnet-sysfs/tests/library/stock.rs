// SPDX-License-Identifier: MIT OR Apache-2.0

//! The YAML of the stock `lnetctl`. `../stock/README.md` says where the files are from.

use std::collections::BTreeMap;
use std::fs;
use std::time::SystemTime;

use lnet_sysfs::recording::Recording;
use lnet_sysfs::{Nid, Origin, Role, Sample, stock};

const PRINTED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stock");

fn read(text: &str) -> Sample {
    let mut records = Vec::new();
    let warnings = stock::parse(&[text], &mut |record| records.push(record.clone())).unwrap();
    let mut changed = Sample::of(SystemTime::UNIX_EPOCH, Origin::Stock, records);
    changed.warnings = warnings;
    changed
}

fn nid(text: &str) -> Nid {
    text.parse().unwrap()
}

fn peer(fields: &str) -> String {
    format!("- primary nid: 10.0.0.1@tcp\n  peer ni:\n  - {{nid: 10.0.0.1@tcp, {fields}}}\n")
}

/// Each value, by its object, keys and name.
fn flatten(sample: &Sample) -> BTreeMap<String, String> {
    let mut values = BTreeMap::new();
    for record in sample.records() {
        let mut path = record.schema().name().to_string();
        for (field, value) in record.fields() {
            if field.role == Role::Key {
                path = format!("{path}/{value}");
            } else {
                values.insert(format!("{path}/{}", field.name), value.to_string());
            }
        }
    }
    values
}

#[test]
fn every_release_gives_the_values_that_the_module_gave() {
    let recording = Recording::open(format!("{PRINTED}/module.lnetrec")).unwrap();
    let source = lnet_sysfs::Source::recorded(recording.at(Default::default()).unwrap());
    let module = source.sample(&lnet_sysfs::Filter::all()).unwrap();
    let expected = flatten(&module);
    for release in ["2.15.8", "2.16.1", "2.17.0", "master"] {
        let sample = read(&fs::read_to_string(format!("{PRINTED}/{release}.yaml")).unwrap());
        assert_eq!(sample.warnings, [""; 0], "{release}");
        let counts = [
            sample.nis.len(),
            sample.peer_nis.len(),
            sample.router_pools.len(),
        ];
        assert_eq!(counts, [5, 4, 6], "{release}");
        let mut values = flatten(&sample);
        assert!(values.len() > 300, "{release} gave {}", values.len());
        values.retain(|path, value| expected.get(path) != Some(value));
        assert_eq!(values, BTreeMap::new(), "{release}");
    }
}

#[test]
fn credits_sent_as_unsigned_are_negative_again() {
    for printed in ["4294967240", "-56"] {
        let sample = read(&format!(
            "peer:\n{}",
            peer(&format!("available_tx_credits: {printed}"))
        ));
        assert_eq!(sample.peer_nis[0].signed("available_tx_credits"), Some(-56));
    }
}

#[test]
fn large_counters_are_exact_even_if_printed_as_signed() {
    let sample = read("statistics: {send_count: -857475595, send_length: 9007199254740993}");
    let counters = sample.counters().unwrap();
    assert_eq!(counters.unsigned("send_count"), Some(3_437_491_701));
    assert_eq!(
        counters.unsigned("send_length"),
        Some(9_007_199_254_740_993)
    );
}

#[test]
fn a_repeated_peer_is_given_once() {
    let sample = read(&format!("peer:\n{0}{0}", peer("refcount: 1")));
    assert_eq!(sample.peer_nis.len(), 1);
    assert_eq!(sample.peer_nis[0].nid, nid("10.0.0.1@tcp"));
}

#[test]
fn an_unreadable_value_is_named_and_the_rest_is_kept() {
    let sample = read(&format!(
        "peer:\n{}",
        peer("refcount: many, min_tx_credits: 3")
    ));
    assert_eq!(
        sample.warnings,
        [r#"stock lnetctl: a value of "refcount" is not readable"#]
    );
    assert_eq!(sample.peer_nis[0].get("refcount"), None);
    assert_eq!(sample.peer_nis[0].signed("min_tx_credits"), Some(3));
}

#[test]
fn what_is_not_its_yaml_is_an_error() {
    for text in [
        "peer: [",
        "- a list",
        "a: &x 1\nb: *x",
        &format!("a: {}", "{a: ".repeat(99)),
    ] {
        assert!(stock::parse(&[text], &mut |_| {}).is_err(), "{text}");
    }
}

#[test]
fn an_lnds_tunables_are_found_among_those_of_the_net() {
    let sample = read(
        "net:\n- local NI(s):\n  - nid: 10.0.0.1@o2ib\n    tunables:\n      peer_credits: 32\n      concurrent_sends: 16\n",
    );
    let ni = &sample.nis[0];
    assert_eq!(
        (ni.peer_credits(), ni.lnd_concurrent_sends()),
        (Some(32), Some(16))
    );
}
