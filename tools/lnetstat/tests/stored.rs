// SPDX-License-Identifier: MIT OR Apache-2.0

//! A recording of each version opens, whole. The expected values are what `lnetctl`, `rdma`, `ss`
//! and `dmesg` printed on the node that made it.

use std::process::Command;
use std::time::Duration;

use lnet_sysfs::recording::Recording;
use lnet_sysfs::{Filter, Source};

const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/version-1.lnetrec");
const VERSION_2: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/version-2.lnetrec");

fn replay(file: &str, arguments: &str) -> (Option<i32>, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_lnetstat"))
        .args(arguments.split(' '))
        .args(["--from", file])
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let printed = String::from_utf8(output.stdout).unwrap();
    (output.status.code(), printed)
}

/// The sorted values of one key.
fn values(file: &str, arguments: &str, key: &str) -> Vec<u64> {
    let (_, yaml) = replay(file, arguments);
    let mut values: Vec<u64> = yaml
        .lines()
        .filter_map(|line| line.trim().strip_prefix(key)?.strip_prefix(": "))
        .map(|value| value.parse().unwrap())
        .collect();
    values.sort_unstable();
    values
}

#[test]
fn every_sample_is_there() {
    let recording = Recording::open(VERSION_1).unwrap();
    assert_eq!(recording.sample_count(), 5);
    assert!(!recording.is_cut_short());
}

#[test]
fn counters_and_connections_are_as_they_were() {
    assert_eq!(values(VERSION_1, "stats show", "send_count"), [9]);
    assert_eq!(values(VERSION_1, "stats show", "recv_length"), [672]);
    let connections = "peer show --connections";
    assert_eq!(
        values(VERSION_1, connections, "qp_num"),
        [23, 23, 29, 30, 31, 32]
    );
    assert_eq!(
        values(VERSION_1, connections, "peer_port"),
        [1021, 1022, 1023]
    );
}

#[test]
fn the_diagnosis_is_repeated() {
    for file in [VERSION_1, VERSION_2] {
        let (status, diagnosis) = replay(file, "doctor");
        assert_eq!(status, Some(2));
        assert!(diagnosis.starts_with("LNET CRITICAL: link-down at NI 192.168.1.3@o2ib"));
    }
}

#[test]
fn version_2_has_every_sample_and_the_last_is_as_it_was() {
    let recording = Recording::open(VERSION_2).unwrap();
    let samples = Source::recorded(recording.clone())
        .samples(Filter::all(), Duration::ZERO)
        .unwrap();
    assert_eq!(samples.map(Result::unwrap).count(), 71);
    assert!(recording.was_clock_set() && recording.gaps().is_empty());
    assert_eq!(values(VERSION_2, "stats show", "send_count"), [26]);
    assert_eq!(values(VERSION_2, "stats show", "recv_length"), [2400]);
    let connections = "peer show --connections";
    assert_eq!(
        values(VERSION_2, connections, "qp_num"),
        [17, 17, 17, 18, 19, 20]
    );
    assert_eq!(
        values(VERSION_2, connections, "peer_port"),
        [1021, 1022, 1023]
    );
}

#[test]
fn version_2_has_the_host_its_settings_and_its_messages() {
    let described: serde_json::Value =
        serde_json::from_str(&replay(VERSION_2, "describe --json").1).unwrap();
    for (key, value) in [
        ("host", "node-a"),
        ("versions/kernel", "6.1.0-50-amd64"),
        ("versions/lustre", "2.15.8"),
        ("settings/lnet/lnet_transaction_timeout", "50"),
        ("kernel_messages/10/text", "LNet: Accept secure, port 988"),
    ] {
        assert_eq!(
            described.pointer(&format!("/recording/{key}")).unwrap(),
            value
        );
    }
}
