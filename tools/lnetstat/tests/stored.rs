// SPDX-License-Identifier: MIT OR Apache-2.0

//! A recording of version 1 opens, whole. The expected values are what `lnetctl`, `rdma` and `ss`
//! printed on the node that made it.

use std::process::Command;

use lnet_sysfs::recording::Recording;

const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/version-1.lnetrec");

fn replay(arguments: &str) -> (Option<i32>, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_lnetstat"))
        .args(arguments.split(' '))
        .args(["--from", VERSION_1])
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let printed = String::from_utf8(output.stdout).unwrap();
    (output.status.code(), printed)
}

/// The sorted values of one key.
fn values(arguments: &str, key: &str) -> Vec<u64> {
    let (_, yaml) = replay(arguments);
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
    assert_eq!(values("stats show", "send_count"), [9]);
    assert_eq!(values("stats show", "recv_length"), [672]);
    let connections = "peer show --connections";
    assert_eq!(values(connections, "qp_num"), [23, 23, 29, 30, 31, 32]);
    assert_eq!(values(connections, "peer_port"), [1021, 1022, 1023]);
}

#[test]
fn the_diagnosis_is_repeated() {
    let (status, diagnosis) = replay("doctor");
    assert_eq!(status, Some(2));
    assert!(diagnosis.starts_with("LNET CRITICAL: ni-failed at NI 192.168.1.3@o2ib"));
}
