// SPDX-License-Identifier: MIT OR Apache-2.0

//! `--source stock`, with a script in place of the stock `lnetctl`.

#[allow(dead_code, reason = "each test uses a part")]
mod support;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use support::{LNETSTAT, Outcome};
use tempfile::TempDir;

/// It prints `$STATS`, `$NETS` and `$PEER`, notes each call, and first runs `$BEFORE`.
const STOCK: &str = r#"#!/bin/sh
echo "$*" >>"$0.calls"
eval "$BEFORE"
case "$1 $2" in
'stats show') printf "$STATS" ;;
'net show') printf "$NETS" ;;
'peer show') printf "$PEER" ;;
esac
"#;
const STATS: &str = "statistics:\n    send_count: 7\n";
const NETLINK_NETS: &str =
    "net:\n-     net type: tcp\n      local NI(s):\n      -     nid: 10.0.0.1@tcp\n";

fn netlink_peer(nids: u8) -> String {
    let nis = (1..=nids)
        .map(|host| format!("      -     nid: 10.0.1.{host}@tcp\n"))
        .collect::<Vec<_>>()
        .concat();
    format!("peer:\n-     primary nid: 10.0.1.1@tcp\n      peer ni:\n{nis}")
}

/// One test, because a script cannot be run while another thread's child has it open for writing.
#[test]
fn it_is_run_within_limits_and_never_for_what_can_harm_the_node() {
    let top = TempDir::new().unwrap();
    let (script, calls) = (top.path().join("lnetctl"), top.path().join("lnetctl.calls"));
    fs::write(&script, STOCK).unwrap();
    fs::set_permissions(&script, PermissionsExt::from_mode(0o755)).unwrap();
    let run = |arguments: &str, variables: &[(&str, &str)]| {
        fs::write(&calls, "").unwrap();
        let mut command = Command::new(LNETSTAT);
        command
            .args(arguments.split(' '))
            .args(["--source", "stock"]);
        command.env("PATH", format!("{}:/usr/bin:/bin", top.path().display()));
        command
            .envs([("STATS", STATS), ("NETS", NETLINK_NETS)])
            .envs(variables.iter().copied());
        (
            Outcome::of(&mut command),
            fs::read_to_string(&calls).unwrap(),
        )
    };

    let (hung, _) = run("doctor --timeout 200ms", &[("BEFORE", "sleep 1000")]);
    assert_eq!(hung.status, Some(2));
    assert!(
        hung.stdout.starts_with("LNET CRITICAL: lnet-hung"),
        "{hung:?}"
    );

    let (flooded, _) = run("stats show --timeout 1h", &[("BEFORE", "yes")]);
    assert!(
        flooded.status == Some(1) && flooded.stderr.contains("which is the limit"),
        "{flooded:?}"
    );

    // That is 2.16.
    let (_, asked) = run("net show -v 4", &[]);
    assert!(
        asked.contains("net show -v 3") && !asked.contains("-v 4"),
        "{asked}"
    );

    for (nids, is_safe) in [(2, true), (3, false)] {
        let (shown, asked) = run(
            "peer show -v 4 --nid 10.0.1.1@tcp",
            &[("PEER", &netlink_peer(nids))],
        );
        assert_eq!(shown.stdout.matches("- nid:").count(), usize::from(nids));
        assert_eq!(
            asked.contains("peer show --nid 10.0.1.1@tcp -v 4"),
            is_safe,
            "{asked}"
        );
    }

    // There is no debugfs to list the peers from.
    let (listed, asked) = run("peer show", &[]);
    assert!(
        listed.status == Some(1) && listed.stderr.contains("could not be listed"),
        "{listed:?}"
    );
    assert!(!asked.contains("peer"), "{asked}");
    let (diagnosis, _) = run("doctor --samples 2 --interval 100ms", &[]);
    assert!(
        diagnosis.status == Some(3) && diagnosis.stdout.starts_with("LNET UNKNOWN"),
        "{diagnosis:?}"
    );
    let (metrics, _) = run("export --print", &[]);
    assert!(
        metrics.stdout.contains("\nlnet_up 1\n") && !metrics.stdout.contains("lnet_peers"),
        "{metrics:?}"
    );
}
