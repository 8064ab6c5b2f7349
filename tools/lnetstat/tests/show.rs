// SPDX-License-Identifier: MIT OR Apache-2.0

//! The `show` commands on a copy of a tree.

mod support;

use std::fs;
use std::process::Stdio;

use support::Tree;

/// The values of the lines that have this key.
fn values(yaml: &str, key: &str) -> Vec<String> {
    let entries = yaml
        .lines()
        .filter_map(|line| line.trim_start_matches([' ', '-']).split_once(": "));
    entries
        .filter(|(found, _)| *found == key)
        .map(|(_, value)| value.into())
        .collect()
}

/// `show/transcript.txt` has each command after a `$ `, and then its output.
#[test]
fn output_is_as_in_the_transcript() {
    let tree = Tree::example();
    let runs: Vec<_> = include_str!("show/transcript.txt")
        .split("$ lnetstat ")
        .skip(1)
        .collect();
    assert!(runs.len() > 5);
    for (arguments, expected) in runs.iter().map(|run| run.split_once('\n').unwrap()) {
        assert_eq!(tree.show(arguments), expected, "{arguments}");
    }
}

#[test]
fn spellings_of_options_agree() {
    let tree = Tree::example();
    for (one, other) in [
        ("peer show -v", "peer show --verbose 1"),
        (
            "peer show -v 2 -n 10.0.0.9@o2ib0",
            "peer show --prim_nid=10.0.0.9@o2ib --verbose=2",
        ),
        (
            "peer show --connection",
            "peer show --lnd_peer --connections",
        ),
        ("net show -v -n tcp0", "net show --net tcp -v1"),
        ("net show -v 4", "net show -v 4294967295"),
        ("stats show", "statistics show"),
    ] {
        assert_eq!(tree.show(one), tree.show(other), "{one}");
    }
}

#[test]
fn filters_combine() {
    let tree = Tree::example();
    let nids = |filters: &str| values(&tree.show(&format!("peer show {filters}")), "nid");
    assert_eq!(nids("--net o2ib"), ["10.0.0.9@o2ib", "10.0.0.10@o2ib"]);
    assert_eq!(
        nids("--nid 2001:db8::9"),
        ["2001:db8::9@tcp", "10.0.0.9@o2ib"]
    );
    assert_eq!(nids("--nid 2001:db8::9 --net o2ib"), ["10.0.0.9@o2ib"]);
    assert_eq!(
        tree.show("peer show --prim_nid 10.0.0.10@o2ib --net tcp"),
        "peer: []\n"
    );
}

#[test]
fn bad_input_gets_one_line_and_no_output() {
    let tree = Tree::example();
    for (arguments, cause) in [
        (
            "peer show --nid 10.0.0@o2ib",
            "\"10.0.0@o2ib\" is not a NID",
        ),
        ("peer show --net ib0", "\"ib0\" is not a net"),
        ("peer show --net o2ib7", "no peer is on net o2ib7"),
        ("net show --net o2ib7", "no net o2ib7"),
        (
            "peer show --prim_nid 0.0.0.0@o2ib",
            "no peer has the NID 0.0.0.0@o2ib",
        ),
        (
            "peer show --prim_nid 2001:db8::9",
            "it belongs to peer 10.0.0.9@o2ib",
        ),
        (
            "peer show --prim_nid 10.0.0.9@o2ib --nid 10.0.0.10@o2ib",
            "is not a NID of peer",
        ),
        ("stats reset", "not a copy"),
        ("peer del --prim_nid 10.0.0.9@o2ib", "not a copy"),
        (
            "peer del connection --nid 10.0.0.9@o2ib --id 9",
            "not a copy",
        ),
        ("events", "not in the tree"),
    ] {
        let outcome = tree.run(arguments);
        assert_eq!(
            (
                outcome.status,
                outcome.stdout.as_str(),
                outcome.stderr.lines().count()
            ),
            (Some(1), "", 1),
            "{outcome:?}"
        );
        assert!(outcome.stderr.contains(cause), "{outcome:?}");
    }
}

#[test]
fn an_unconfigured_lnet_is_said_to_be() {
    let tree = Tree::example();
    tree.add("lnet . configured=0");
    fs::remove_dir_all(tree.path("lnet", "peers")).unwrap();
    for object in ["stats", "net", "routing", "peer"] {
        assert_eq!(
            tree.run(&format!("{object} show")).stderr,
            "lnetstat: LNet is not configured\n"
        );
    }
}

#[test]
fn an_unparsable_file_is_named_and_the_rest_is_kept() {
    let tree = Tree::example();
    tree.add("lnet peers/10.0.0.9@o2ib/10.0.0.9@o2ib send_count=12x");
    let outcome = tree.run("peer show -v");
    assert!(
        outcome
            .stderr
            .ends_with("10.0.0.9@o2ib/send_count\": \"12x\" is not a number\n"),
        "{outcome:?}"
    );
    assert_eq!(values(&outcome.stdout, "available_tx_credits"), ["-56"]);
    assert_eq!(
        (outcome.status, values(&outcome.stdout, "send_count").len()),
        (Some(0), 0)
    );
}

#[test]
fn a_peer_caught_vanishing_is_left_out() {
    let tree = Tree::example();
    fs::remove_file(tree.path("lnet", "peers/10.0.0.10@o2ib/10.0.0.10@o2ib/state")).unwrap();
    assert_eq!(
        values(&tree.show("peer show"), "primary nid"),
        ["10.0.0.9@o2ib"]
    );
}

#[test]
fn a_short_tree_says_so() {
    let tree = Tree::example();
    tree.add("lnet . peers_omitted=12 incomplete=3");
    let stderr = tree.run("peer show").stderr;
    assert!(
        stderr.contains("12 peers of lnet are past max_peers")
            && stderr.contains("lacks 3 directories"),
        "{stderr}"
    );
}

#[test]
fn new_files_drivers_and_types_of_net_pass_through() {
    let tree = Tree::example();
    tree.add("lnet . new_count=5");
    tree.add("lnet tofu/2/tni0 nid=4@tofu2 lnd_lanes=6");
    tree.add("lnet peers/5@tofu2/5@tofu2 state=NA serial=007");
    tree.add("ktofulnd . connects=1");
    tree.add("ktofulnd peers/5@tofu2/4@tofu2/conns/1 hops=-2");
    tree.add("ktofulnd peers/5@tofu2/4@tofu2 mood=calm");
    assert_eq!(values(&tree.show("stats show"), "new_count"), ["5"]);
    assert!(tree.show("net show -v").contains(
        "- net type: tofu2\n  local NI(s):\n  - nid: 4@tofu2\n    lnd tunables:\n      lanes: 6\n"
    ));
    let peers = tree.show("peer show -v 4 --connections");
    assert_eq!(
        ["serial", "mood", "hops"].map(|key| values(&peers, key).concat()),
        ["\"007\"", "calm", "-2"]
    );
}

#[test]
fn a_copy_with_other_line_ends_reads_the_same() {
    let tree = Tree::example();
    let expected = tree.show("net show -v");
    fs::write(tree.path("lnet", "o2ib/0/ib0/send_count"), "\u{feff}7\r\n").unwrap();
    fs::write(tree.path("lnet", "o2ib/0/ib0/nid"), "192.168.1.2@o2ib").unwrap();
    assert_eq!(tree.show("net show -v"), expected);
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let tree = Tree::example();
    // More than a pipe holds, so the write fails however the processes are scheduled.
    tree.add(&format!("lnet . a={0} b={0} c={0}", "x".repeat(60_000)));
    let mut child = tree
        .command("stats show")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_full_disk_is_an_error() {
    let full = fs::File::create("/dev/full").unwrap();
    let outcome = support::Outcome::of(Tree::example().command("stats show").stdout(full));
    assert!(
        outcome.status == Some(1) && outcome.stderr.contains("No space left"),
        "{outcome:?}"
    );
}
