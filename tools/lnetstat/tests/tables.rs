// SPDX-License-Identifier: MIT OR Apache-2.0

//! Tables, ranges of NIDs and help, on a copy of a tree.

#[allow(dead_code, reason = "each test uses a part")]
mod support;

use support::Tree;

/// With single spaces between the columns.
fn squeezed(text: &str) -> Vec<String> {
    text.lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect()
}

#[test]
fn each_object_is_one_line_and_what_was_not_read_is_a_dash() {
    let tree = Tree::example();
    tree.add("lnet peers/10.0.0.10@o2ib/10.0.0.10@o2ib send_count=5 available_tx_credits=-2 health_value=900");
    assert_eq!(
        squeezed(&tree.show("peer show --sort queue")),
        [
            "PEER NIDS SENT RECEIVED DROPPED QUEUE CREDITS HEALTH",
            "10.0.0.10@o2ib 1 5 - - 2 -2 900",
            // Its second NID has no counts and no credits, so the sums are not known.
            "10.0.0.9@o2ib 2 - - - - - -",
        ]
    );
    assert_eq!(
        squeezed(&tree.show("conn_list --sort credits"))[1..],
        [
            "10 10.0.0.9@o2ib 192.168.1.2@o2ib - - - - - 0 - -",
            "9 10.0.0.9@o2ib 192.168.1.2@o2ib - - - - - 8 - -"
        ]
    );
    assert_eq!(
        tree.show("conn_list"),
        tree.show("peer show --connections --table")
    );
    assert_eq!(
        tree.show("list_nids"),
        "192.168.8.2@tcp\n192.168.1.2@o2ib\n"
    );
    assert!(
        tree.run("peer show --sort colour")
            .stderr
            .contains("there are peer, nids, sent")
    );
}

#[test]
fn a_column_that_is_sorted_by_is_shown() {
    let tree = Tree::example();
    tree.add("lnet peers/10.0.0.10@o2ib/10.0.0.10@o2ib min_tx_credits=-70");
    let lines = squeezed(&tree.show("peer show --sort min_tx_credits"));
    assert!(lines[0].ends_with("HEALTH FEWEST"), "{lines:?}");
    assert!(
        lines[1].starts_with("10.0.0.10@o2ib") && lines[1].ends_with(" -70"),
        "{lines:?}"
    );
}

#[test]
fn router_buffers_have_a_table() {
    assert_eq!(
        squeezed(&Tree::example().show("routing show --sort fewest"))[..2],
        ["CPT POOL BUFFERS CREDITS FEWEST AGE", "0 tiny 512 510 -4 -"]
    );
}

#[test]
fn lists_and_ranges_choose_peers() {
    let tree = Tree::example();
    let (nine, both) = (
        "peer list:\n- nid: 10.0.0.9@o2ib\n",
        "peer list:\n- nid: 10.0.0.9@o2ib\n- nid: 10.0.0.10@o2ib\n",
    );
    for (choice, expected) in [
        ("--nid 10.0.0.[9-10]@o2ib", both),
        ("--nid 10.0.0.10@o2ib,10.0.0.9@o2ib0,1@gni", both),
        ("--nid [0-255].[0-255].[0-255].[0-255]@o2ib[0-65535]", both),
        ("--nid *@o2ib", both),
        ("--nid 10.0.0.[1-255/2]@o2ib", nine),
        ("--nid 2001:db8::/32@tcp", nine),
        ("--prim_nid 10.0.0.*@o2ib --nid *@tcp*", nine),
        ("--prim_nid 10.0.0.8/31@o2ib", nine),
    ] {
        assert_eq!(
            tree.show(&format!("peer list {choice}")),
            expected,
            "{choice}"
        );
    }
    for (choice, complaint) in [
        ("10.0.0.[1-8]@o2ib", "no peer has any"),
        ("10.0.0.[9-1]@o2ib", "a range is written"),
        ("10.0.0.[1-9@o2ib", "a range is written"),
        ("10.0.0.1-9@o2ib", "is not a NID"),
        ("10.0.0.[1-256]@o2ib", "too great"),
        ("10.0.*@o2ib", "four numbers"),
        ("10.0.0.0/33@o2ib", "a subnet is written"),
        ("oss*@o2ib", "a host name cannot"),
        ("oss[1-4000000000]@o2ib", "at most 128"),
    ] {
        let outcome = tree.run(&format!("peer list --nid {choice}"));
        assert!(
            outcome.status == Some(1) && outcome.stderr.contains(complaint),
            "{choice}: {outcome:?}"
        );
    }
}

#[test]
fn help_lists_only_the_options_that_a_command_accepts() {
    let tree = Tree::example();
    for (command, expected) in [
        ("peer show", "--root --source --from --at --timeout"),
        ("record", "--root --source --timeout"),
        ("events", "--source --from --at"),
        ("stats reset", ""),
        ("peer del connection", ""),
        ("version", "--source"),
        ("generate", ""),
    ] {
        let help = tree.show(&format!("{command} -h"));
        let listed = ["--root", "--source", "--from", "--at", "--timeout"];
        let listed: Vec<_> = listed
            .into_iter()
            .filter(|option| help.contains(&format!("{option} <")))
            .collect();
        assert_eq!(listed.join(" "), expected, "{command}");
    }
    assert!(
        tree.run("stats reset")
            .stderr
            .contains("needs the running kernel")
    );
}
