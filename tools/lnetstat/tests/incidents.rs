// SPDX-License-Identifier: MIT OR Apache-2.0

//! Replays the incidents that `make scorecard` recorded on real Lustre. The answers are what was injected.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::Command;

use flate2::read::GzDecoder;
use lnet_sysfs::recording::Recording;
use serde_json::Value;
use tempfile::NamedTempFile;

const INCIDENTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/incidents");

/// Each recording's name and file, with the causes, objects and ends that are right.
fn incidents(prefix: &str) -> Vec<(String, NamedTempFile, Vec<String>)> {
    let answers = fs::read_to_string(Path::new(INCIDENTS).join("answers")).unwrap();
    let lines = answers.lines().filter(|line| line.starts_with(prefix));
    let incidents = lines.map(|line| {
        let mut words = line.split(' ').map(String::from);
        let name = words.next().unwrap();
        let packed = File::open(Path::new(INCIDENTS).join(&name)).unwrap();
        let mut file = NamedTempFile::new().unwrap();
        io::copy(&mut GzDecoder::new(packed), &mut file).unwrap();
        (name, file, words.collect())
    });
    incidents.collect()
}

fn doctor(file: &NamedTempFile, options: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lnetstat"));
    command
        .args(["doctor", "--from"])
        .arg(file.path())
        .args(options);
    String::from_utf8(command.env("TZ", "UTC").output().unwrap().stdout).unwrap()
}

/// A plain doctor that ends with the recording.
fn at_the_end(file: &NamedTempFile, format: &[&str]) -> String {
    let length = Recording::open(file.path()).unwrap().length();
    let start = (length.as_secs_f64() - 4.5).to_string();
    doctor(file, &[&["--at", &start], format].concat())
}

#[test]
fn the_first_finding_has_the_cause_the_object_and_the_end() {
    let faults = incidents("fault_");
    assert!(faults.len() >= 24);
    for (name, file, wanted) in faults {
        let diagnosis: Value = serde_json::from_str(&at_the_end(&file, &["--json"])).unwrap();
        let first = &diagnosis["findings"][0];
        let text = |key: &str| first[key].as_str().unwrap_or_default().to_string();
        let object = match (first["portal"].as_u64(), first["object_nid"].as_str()) {
            (Some(portal), _) => format!("portal-{portal}"),
            (None, Some(nid)) => nid.into(),
            (None, None) => text("object").rsplit(' ').next().unwrap().into(),
        };
        for (found, choices) in [text("cause"), object, text("end")].iter().zip(&wanted) {
            assert!(
                choices.split('|').any(|choice| choice == found),
                "{name}: {diagnosis:#}"
            );
        }
        let findings = diagnosis["findings"].as_array().unwrap().iter();
        let alarms = findings
            .filter(|finding| finding["end"].is_string() && finding["severity"] != "notice");
        // The rule that keeps the NI in use is a fault of its own.
        let injected = 1 + usize::from(name.starts_with("fault_net_del_hangs"));
        assert_eq!(alarms.count(), injected, "{name}: {diagnosis:#}");
    }
}

/// The recordings do not say whether `ln_api_mutex` was held, and lack the IP stack and the threads.
const OF_AN_EARLIER_MODULE: &str = "(6 rules not checked)";

#[test]
fn a_healthy_node_is_silent_throughout() {
    let healthy = incidents("healthy_");
    assert!(healthy.len() >= 10);
    for (name, file, _) in healthy {
        assert_eq!(
            doctor(&file, &["--brief"]),
            format!("LNET OK: no problem found {OF_AN_EARLIER_MODULE}\n"),
            "{name}"
        );
    }
}

#[test]
fn each_report_fits_a_screen() {
    for (name, file, _) in incidents("fault_") {
        let report = doctor(&file, &[]);
        let rows = report.lines().map(|line| line.len().div_ceil(80).max(1));
        assert!(rows.sum::<usize>() < 24, "{name}: {report}");
    }
}

#[test]
fn two_nodes_with_the_same_trouble_print_the_same_line() {
    let lines = incidents("fault_killed_router.").into_iter();
    let lines: Vec<_> = lines
        .map(|(_, file, _)| at_the_end(&file, &["--brief"]))
        .collect();
    let line = format!(
        "LNET WARNING: gateway-down at peer 192.168.8.11@tcp, end gateway {OF_AN_EARLIER_MODULE}\n"
    );
    assert_eq!(lines, [&*line; 2]);
}

#[test]
fn causes_come_first_and_each_symptom_names_its_own() {
    let (_, file, _) = incidents("fault_frozen_peer.").remove(0);
    let diagnosis: Value = serde_json::from_str(&at_the_end(&file, &["--json"])).unwrap();
    let [cause, symptoms @ ..] = &diagnosis["findings"].as_array().unwrap()[..] else {
        panic!("{diagnosis:#}")
    };
    assert!(symptoms.len() > 3);
    for symptom in symptoms {
        assert_eq!(
            (&symptom["symptom_of"], &symptom["cause"]),
            (&0.into(), &cause["cause"])
        );
    }
    assert_eq!(diagnosis["host"], "node-a");
    let time = |value: &Value| value.as_str().unwrap().to_string();
    let (heard, started) = (time(&cause["last_heard"]), time(&diagnosis["started"]));
    assert!(heard < started && started < time(&diagnosis["ended"]));
    assert!(time(&cause["summary"]).contains(&format!("on any rail since {};", &heard[11..19])));
}

fn fleet(files: &[&NamedTempFile]) -> Value {
    fleet_doctor(files.iter().map(|file| file.path()))
}

fn fleet_doctor(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lnetstat"));
    command.args(["fleet", "doctor", "--json"]).args(arguments);
    serde_json::from_slice(&command.output().unwrap().stdout).unwrap()
}

#[test]
fn both_ends_of_an_incident_make_one_finding() {
    for (incident, cause, host, nid) in [
        (
            "dead_server_behind_routers",
            "peer-down",
            "",
            "192.168.2.2@o2ib",
        ),
        (
            "dropped_messages",
            "fault-rules",
            "node-b",
            "192.168.2.2@o2ib",
        ),
        ("killed_router", "gateway-down", "", "192.168.8.11@tcp"),
        ("peer_stops_lnet", "lnet-down", "node-b", "192.168.2.2@o2ib"),
        ("peers_link_down", "link-down", "node-b", "192.168.2.3@o2ib"),
        (
            "routers_far_link_down",
            "link-down",
            "router1",
            "192.168.1.11@o2ib",
        ),
        (
            "servers_port_down_under_io",
            "link-down",
            "server",
            "192.168.2.3@o2ib",
        ),
        (
            "slow_server_under_io",
            "fault-rules",
            "server",
            "192.168.2.2@o2ib",
        ),
        (
            "wrong_o2ib_net",
            "connect-rejected",
            "node-b",
            "192.168.2.2@o2ib",
        ),
    ] {
        let ends = incidents(&format!("fault_{incident}."));
        let diagnosis = fleet(&[&ends[0].1, &ends[1].1]);
        let [finding] = &diagnosis["findings"].as_array().unwrap()[..] else {
            panic!("{diagnosis:#}")
        };
        assert_eq!(
            [&finding["cause"], &finding["hosts"], &finding["nids"][0]],
            [cause, host, nid],
            "{diagnosis:#}"
        );
        assert_eq!(
            finding["seen_by_count"],
            if host.is_empty() { 2 } else { 1 },
            "{incident}"
        );
    }
}

/// The server complains of both routers, which are healthy.
#[test]
fn a_server_that_is_starved_of_cpu_time_is_named() {
    let data = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/starved-server");
    let files =
        ["client", "router1", "router2", "server"].map(|node| format!("{data}/{node}.lnetrec"));
    for start in [2, 12, 22, 32] {
        let span = [format!("--at={start}s"), format!("--until={}s", start + 15)];
        let diagnosis = fleet_doctor(span.iter().chain(&files));
        let findings = diagnosis["findings"].as_array().unwrap().iter();
        let alarms = findings.filter(|finding| finding["severity"] != "notice");
        let hosts: Vec<_> = alarms.map(|finding| &finding["hosts"]).collect();
        assert_eq!(hosts, ["server"], "{diagnosis:#}");
    }
}

#[test]
fn a_healthy_site_has_no_finding() {
    for prefix in [
        "healthy_file_io.",
        "healthy_routed_traffic.",
        "healthy_client_unmounts",
    ] {
        let nodes = incidents(prefix);
        let diagnosis = fleet(&nodes.iter().map(|(_, file, _)| file).collect::<Vec<_>>());
        assert_eq!(
            (&diagnosis["status"], &diagnosis["findings"]),
            (&"ok".into(), &Value::Array(vec![]))
        );
    }
}

#[test]
fn doctor_with_two_recordings_is_fleet_doctor_wherever_they_stand() {
    let ends = incidents("fault_peers_link_down.");
    let [a, b] = [0, 1].map(|end| ends[end].1.path().to_str().unwrap());
    for arguments in [
        ["doctor", "--from", a, "--from", b],
        ["--from", a, "doctor", "--from", b],
        ["--from", b, "--from", a, "doctor"],
    ] {
        let output = Command::new(env!("CARGO_BIN_EXE_lnetstat"))
            .args(arguments)
            .arg("--json")
            .output()
            .unwrap();
        assert_eq!(
            serde_json::from_slice::<Value>(&output.stdout).unwrap(),
            fleet(&[&ends[0].1, &ends[1].1])
        );
        assert_eq!(output.status.code(), Some(2));
    }
}
