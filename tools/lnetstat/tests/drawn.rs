// SPDX-License-Identifier: MIT OR Apache-2.0

//! Replays incidents of the drawn scorecard, from real Lustre. The answers are what was injected.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

const DRAWN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/drawn");

/// Each mechanism, with its cause and the host that it was injected on.
const INCIDENTS: [(&str, &str, &str); 27] = [
    ("address_used_twice", "duplicate-address", "client"),
    ("another_accept_port", "port-mismatch", "client"),
    ("another_service_port", "port-mismatch", "router1"),
    ("arp_turned_off", "arp", "server"),
    ("asymmetric_routes_dropped", "asymmetric-routes", "client"),
    ("firewall_drops_roce", "ip-rule", "server"),
    ("ip_route_removed", "ip-route", "client"),
    ("ip_route_to_an_absent_gateway", "ip-route", "router2"),
    ("lnd_threads_starved", "cpu-starved", "router1"),
    ("lnet_keeps_restarting", "lnet-restarting", "node-b"),
    ("mtu_too_small", "large-messages-fail", "node-a"),
    ("neighbour_table_full", "neighbour-table-full", "node-b"),
    ("no_routes", "no-route", "server"),
    ("port_hears_nothing", "ni-isolated", "node-a"),
    ("queues_too_large_for_the_device", "device-limit", "router2"),
    ("reverse_path_filter", "ip-route", "node-a"),
    ("router_does_not_route", "gateway-not-routing", "router2"),
    ("router_lacks_a_net", "missing-ni", "router1"),
    (
        "routes_through_an_absent_gateway",
        "asymmetric-routes",
        "client",
    ),
    ("stale_static_neighbours", "arp", "router2"),
    ("started_before_the_network", "no-network", "router2"),
    ("static_peer_with_a_wrong_nid", "stale-nid", "client"),
    (
        "switch_drops_large_frames",
        "large-messages-fail",
        "router2",
    ),
    (
        "switch_drops_large_frames_on_roce",
        "large-messages-fail",
        "server",
    ),
    ("switch_stops_forwarding", "net-down", ""),
    ("switch_stops_forwarding_on_roce", "net-down", ""),
    ("unprivileged_source_port", "connect-rejected", "router2"),
];

fn recordings(incident: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(Path::new(DRAWN).join(incident)).unwrap();
    files.map(|file| file.unwrap().path()).collect()
}

fn output(arguments: &[&str], files: &[PathBuf]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lnetstat"));
    String::from_utf8(command.args(arguments).args(files).output().unwrap().stdout).unwrap()
}

fn findings(arguments: &[&str], files: &[PathBuf]) -> Value {
    serde_json::from_str::<Value>(&output(arguments, files)).unwrap()["findings"].take()
}

fn of_fleet(files: &[PathBuf]) -> Value {
    findings(&["fleet", "doctor", "--json"], files)
}

#[test]
fn the_fleet_names_the_cause_and_the_host_first() {
    for (incident, cause, host) in INCIDENTS {
        let found = of_fleet(&recordings(incident));
        assert_eq!(
            [&found[0]["cause"], &found[0]["hosts"]],
            [cause, host],
            "{incident}: {found:#}"
        );
    }
}

#[test]
fn no_other_host_is_blamed_without_a_tie() {
    for (incident, _, host) in INCIDENTS {
        for finding in of_fleet(&recordings(incident)).as_array().unwrap() {
            let is_open = finding["severity"] == "notice" || finding["other_suspects"].is_array();
            assert!(
                is_open || finding["hosts"] == host,
                "{incident}: {finding:#}"
            );
        }
    }
}

#[test]
fn saved_views_in_any_order_give_what_the_recordings_give() {
    for (incident, ..) in INCIDENTS {
        let (files, saved) = (
            recordings(incident),
            tempfile::NamedTempFile::new().unwrap(),
        );
        let views = files
            .chunks(1)
            .rev()
            .map(|file| output(&["fleet", "view", "--from"], file));
        fs::write(&saved, views.collect::<String>()).unwrap();
        assert_eq!(
            of_fleet(&[saved.path().into()]),
            of_fleet(&files),
            "{incident}"
        );
    }
}

#[test]
fn a_node_finds_a_fault_of_its_own_host_alone() {
    for (incident, node, cause) in [
        ("arp_turned_off", "server", "arp"),
        ("firewall_drops_roce", "server", "ip-rule"),
        ("ip_route_removed", "client", "ip-route"),
        ("lnd_threads_starved", "router1", "cpu-starved"),
        ("neighbour_table_full", "b", "neighbour-table-full"),
        ("no_routes", "server", "no-route"),
    ] {
        let file = Path::new(DRAWN).join(format!("{incident}/{node}.lnetrec"));
        let found = findings(&["doctor", "--json", "--from"], &[file]);
        assert_eq!(
            [&found[0]["cause"], &found[0]["end"]],
            [cause, "local"],
            "{incident}: {found:#}"
        );
    }
}

#[test]
fn every_first_line_fits_and_has_the_cause() {
    for (incident, cause, _) in INCIDENTS {
        let text = output(&["fleet", "doctor"], &recordings(incident));
        let first = text.lines().next().unwrap();
        assert!(
            first.len() <= 100 && first.contains(&format!(": {cause} at ")),
            "{first}"
        );
    }
}

/// On 2.15 the connects hang, and the replies are awaited even after they have failed.
#[test]
fn one_ping_to_each_of_some_absent_clients_is_never_an_alarm() {
    let file = Path::new(DRAWN).with_file_name("absent-clients.lnetrec");
    let found = findings(&["doctor", "--json", "--from"], &[file]);
    let causes: Vec<_> = found
        .as_array()
        .unwrap()
        .iter()
        .map(|it| [&it["severity"], &it["cause"]])
        .collect();
    assert!(
        causes.contains(&[&"notice".into(), &"peer-off".into()]),
        "{found:#}"
    );
    assert!(
        causes.iter().all(|[severity, _]| *severity == "notice"),
        "{found:#}"
    );
}

/// The client's port hears nothing. As the routers have no other peer there, the whole net falls quiet.
#[test]
fn a_quiet_net_ties_with_the_one_node_that_all_its_failures_have() {
    let span = ["--at", "@1799175032", "--until", "@1799175037"];
    let arguments = [&["fleet", "doctor", "--json"][..], &span].concat();
    let found = findings(&arguments, &recordings("only_client_hears_nothing"));
    let suspects = format!("{} {}", found[0]["object"], found[0]["other_suspects"]);
    assert!(suspects.contains("client (192.168.8.2@tcp)"), "{found:#}");
}
