// SPDX-License-Identifier: MIT OR Apache-2.0

//! A copied tree. Each 0xff-separated part of the input picks a directory, and gives a file's name and text.

#![no_main]

use std::fs;

use lnet_sysfs::{Filter, Source};

const DIRECTORIES: [&str; 10] = [
    "lnet/statistics",
    "lnet/statistics/tcp/0/eth0",
    "lnet/statistics/tcp/0/eth0/cpt/0",
    "lnet/statistics/router_buffers/0/tiny",
    "lnet/statistics/peers",
    "lnet/statistics/peers/1@gni",
    "lnet/statistics/peers/1@gni/2@gni",
    "kgnilnd/statistics/peers/2@gni/3@gni",
    "kgnilnd/statistics/peers/2@gni/3@gni/conns",
    "kgnilnd/statistics/failed_peers/2@gni",
];
const KNOWN_FILES: [&str; 8] = [
    "configured",
    "incomplete",
    "nid",
    "send_count",
    "credits",
    "multi_rail",
    "cpts",
    "errors",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir_all(root.path().join(DIRECTORIES[0])).unwrap();
    for line in input.split(|byte| *byte == 0xff).take(8) {
        let [directory, file, rest @ ..] = line else {
            continue;
        };
        let mut path = root
            .path()
            .join(DIRECTORIES[usize::from(*directory) % DIRECTORIES.len()]);
        let (name, text) = rest.split_at(rest.iter().position(|byte| *byte == b'=').unwrap_or(0));
        // Without slashes, and with a letter for "..", no name leads out of the scratch directory.
        let name = String::from_utf8_lossy(name)
            .replace('/', "_")
            .replace("..", "x");
        path.push(name);
        if let Some(known) = KNOWN_FILES.get(usize::from(*file) % (KNOWN_FILES.len() + 2)) {
            path.push(known);
        }
        let _ = fs::create_dir_all(path.parent().unwrap());
        let _ = fs::write(path, text.get(1..).unwrap_or_default());
    }
    let source = Source::at(root.path()).unwrap();
    let whole = source.sample(&Filter::all()).unwrap();
    let one = source
        .sample(&Filter {
            peer: "2@gni".parse().ok(),
            ..Filter::all()
        })
        .unwrap();
    assert!(one.peer_nis.len() <= whole.peer_nis.len());
    assert_eq!(one.nis, whole.nis);
});
