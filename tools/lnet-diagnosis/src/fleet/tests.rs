// SPDX-License-Identifier: MIT OR Apache-2.0

use serde_json::{Value, json};

use super::*;
use crate::engine::episodes::Outcome;
use crate::nodes::{Gathering, Nodes};

/// Each line is a node: its host, its role or `silent`, its NIDs, and then `via=GATEWAY,...`,
/// `rate=N`, `well=NID,...`, `set=VALUE` or `CAUSE:END[:NID[:MINUTE]]`. A NID is a number and `t` for tcp or `i` for o2ib.
fn site(text: &str) -> Nodes {
    site_with(text, |_| false)
}

fn site_with(text: &str, is_notice: fn(&Value) -> bool) -> Nodes {
    let nid = |short: &str| {
        format!(
            "10.0.0.{}",
            short.replace('i', "@o2ib").replace('t', "@tcp")
        )
    };
    let mut gathering = Gathering::default();
    for line in text.lines() {
        let words: Vec<_> = line.split_whitespace().collect();
        let nis: Vec<_> = words[2]
            .split(',')
            .map(|short| json!({"nid": nid(short), "interface": "ib0"}))
            .collect();
        let mut view =
            json!({"host": words[0], "role": words[1], "nis": nis, "times": [0, 86_400_000]});
        if words[1] == "silent" {
            view["unread"] = json!({"is_silent": true, "reason": "timeout"});
        }
        let mut complaints = Vec::<Value>::new();
        for word in &words[3..] {
            match word.split_once('=') {
                Some(("via", all)) => {
                    let net = if all.ends_with('t') { "o2ib" } else { "tcp" };
                    view["routes"] = json!([{"net": net, "rank": [0, 1], "gateways": all.split(',').map(nid).collect::<Vec<_>>()}]);
                }
                Some(("well", all)) => {
                    let works = all.split(',').map(|short| json!({"nid": nid(short), "times": [0, 86_400_000], "is_well": true}));
                    view["works"] = works.collect();
                }
                Some(("rate", rate)) => view["forwarded_per_second"] = rate.parse().unwrap(),
                Some((_, value)) => view["settings"] = json!({"retries": value}),
                None => {
                    let parts: Vec<_> = word.split(':').collect();
                    let time = parts.get(3).map_or(1, |minute| minute.parse().unwrap()) * 60_000;
                    let mut complaint = json!({"cause": parts[0], "end": parts[1], "severity": "warning", "times": [time, time + 9000]});
                    match (parts[1], parts.get(2).filter(|short| !short.is_empty())) {
                        ("local", short) => complaint["nid"] = json!(short.map(|short| nid(short))),
                        (_, Some(short)) => complaint["peer"] = json!([nid(short)]),
                        (_, None) => complaint["net"] = "o2ib".into(),
                    }
                    if parts[0] == "gateway-far-side-down" {
                        complaint["net"] = "o2ib".into();
                    }
                    if is_notice(&complaint) {
                        complaint["severity"] = "notice".into();
                    }
                    complaints.push(complaint);
                }
            }
        }
        view["complaints"] = complaints.into();
        gathering
            .add(serde_json::from_value(view).unwrap())
            .unwrap();
    }
    Nodes::new(gathering, std::time::UNIX_EPOCH, jiff::tz::TimeZone::UTC)
}

/// The status, and each finding as `CAUSE OBJECT < WITNESSES`.
fn found(text: &str) -> String {
    let nodes = site(text);
    let diagnosis = FleetDiagnosis::of(&nodes);
    let findings = diagnosis.findings.iter().map(|finding| {
        format!(
            "; {} {} < {}",
            finding.cause.name(),
            finding.object(&nodes),
            nodes.fold(&finding.witnesses)
        )
    });
    findings.fold(diagnosis.status().into(), |all: String, one| {
        all + one.trim_end_matches([' ', '<'])
    })
}

#[test]
fn a_dead_router_explains_the_late_answers_behind_it() {
    let text = "c1 client 1t via=8t,9t gateway-down:gateway:8t no-reply:beyond:5i load:local
        c2 client 2t via=8t,9t no-reply:beyond
        r1 silent 8t,8i
        r2 router 9t,9i
        s1 server 5i via=8i,9i gateway-down:gateway:8i peer-slow:beyond:1t";
    assert_eq!(
        found(text),
        "warning; gateway-down r1 (10.0.0.8@tcp) < c[1-2],s1"
    );
}

#[test]
fn a_dead_server_explains_the_routers_lack_of_buffers() {
    let text =
        "r1 router 8t,8i peer-down:peer:5i\nr2 router 9t,9i router-buffers:local\ns1 silent 5i";
    assert_eq!(
        found(text),
        "warning; peer-down s1 (10.0.0.5@o2ib) < r[1-2]"
    );
}

#[test]
fn a_hung_node_is_at_fault_and_not_the_gateway_that_it_misses() {
    let text = "r1 router 8t,8i peer-hung:peer:5i
        r2 router 9t,9i
        s1 server 5i via=8i,9i gateway-down:gateway:8t";
    assert_eq!(found(text), "warning; peer-hung s1 (10.0.0.5@o2ib) < r1");
}

#[test]
fn hours_apart_they_are_two_incidents() {
    let text = "c1 client 1t via=8t gateway-down:gateway:8t:60 peer-slow:beyond:5i:600
        r1 router 8t,8i";
    assert_eq!(
        found(text),
        "warning; ni-isolated r1 (10.0.0.8@tcp) < c1; peer-slow 10.0.0.5@o2ib < c1"
    );
}

#[test]
fn a_node_that_reaches_nobody_is_at_fault_and_not_its_peers() {
    let text = "c1 client 1i peer-down:unknown:5i peer-down:unknown:6i
        c2 client 2i
        c3 client 3i
        s1 server 5i peer-down:peer:1i
        s2 server 6i";
    assert_eq!(found(text), "warning; ni-isolated c1 (10.0.0.1@o2ib) < s1");
}

#[test]
fn two_that_find_each_other_slow_are_one_finding_at_the_server() {
    let text = "c1 client 1i peer-slow:peer:5i\ns1 server 5i peer-slow:peer:1i";
    assert_eq!(found(text), "warning; peer-slow s1 (10.0.0.5@o2ib) < c1");
}

#[test]
fn a_net_on_which_most_links_are_down_is_the_cause() {
    let text = "s1 server 1i link-down:local:1i\ns2 server 2i link-down:local:2i\ns3 server 3i link-down:local:3i\ns4 server 4i peer-down:peer:1i";
    assert_eq!(found(text), "warning; net-down net o2ib < s[1-4]");
}

#[test]
fn one_link_that_is_down_is_not_a_net_however_many_its_node_accuses() {
    let text =
        "s1 server 5i via=8i,9i link-down:local:5i gateway-down:gateway:8i gateway-down:gateway:9i
        r1 router 8t,8i peer-down:peer:5i
        r2 router 9t,9i";
    assert_eq!(found(text), "warning; link-down s1 (10.0.0.5@o2ib) < r1");
}

#[test]
fn a_silent_node_that_nobody_misses_is_unknown_and_not_ok() {
    assert_eq!(found("c1 client 1i\nc2 silent 2i"), "unknown");
    assert_eq!(found("c1 client 1i\nc2 client 2i"), "ok");
}

#[test]
fn a_nid_on_two_nodes_is_a_duplicate_unless_one_has_stopped() {
    let text = "s1 server 5i\ns2 server 6i,5i\nc1 client 1i connection-flapping:unknown:5i";
    assert_eq!(
        found(text),
        "critical; duplicate-nid s[1-2] (10.0.0.5@o2ib) < c1"
    );
    assert_eq!(found("s1 silent 5i\ns2 server 5i"), "unknown");
    assert_eq!(found("s1 server 5i\ns1 server 5i"), "ok");
}

#[test]
fn a_route_without_its_way_back_is_found() {
    let with = |back: &str| {
        found(&format!(
            "c1 client 1t via=8t,9t\nr1 router 8t,8i\nr2 router 9t,9i\ns1 server 5i via=8i,9i\ns2 server 6i {back}"
        ))
    };
    assert_eq!(with("via=8i,9i"), "ok");
    for back in ["via=8i", ""] {
        assert_eq!(with(back), "warning; asymmetric-routes s2");
    }
}

#[test]
fn a_router_that_carries_far_more_is_found_unless_all_is_quiet_or_the_other_is_down() {
    let with = |first: &str, second: &str| {
        found(&format!(
            "c1 client 1t via=8t,9t\nr1 router 8t,8i {first}\nr2 router 9t,9i {second}"
        ))
    };
    assert_eq!(
        with("rate=5000", "rate=1000"),
        "warning; router-imbalance r1"
    );
    assert_eq!(
        [with("rate=3000", "rate=1000"), with("rate=50", "rate=0")],
        ["ok"; 2]
    );
    assert_eq!(
        with("rate=5000", "rate=0 link-down:local:9i"),
        "warning; link-down r2 (10.0.0.9@o2ib)"
    );
}

#[test]
fn a_setting_is_compared_within_its_role() {
    let text = "s1 server 1i set=2\ns2 server 2i set=2\ns3 server 3i set=0\nc1 client 4i set=9";
    assert_eq!(found(text), "ok; odd-setting s3");
    let nodes = site(text);
    assert_eq!(
        FleetDiagnosis::of(&nodes).findings[0].summary,
        r#"On s3, retries is "0", and "2" on 2 others."#
    );
}

/// The first finding's part, and the others of its tie.
fn suspects(text: &str) -> String {
    let nodes = site(text);
    let first = &FleetDiagnosis::of(&nodes).findings[0];
    format!(
        "{} {} | {}",
        first.cause.name(),
        first.object(&nodes),
        first.others.join(", ")
    )
}

#[test]
fn the_end_that_works_with_a_third_node_is_cleared() {
    let with = |client: &str, server: &str| {
        suspects(&format!(
            "c1 client 1i peer-down:unknown:5i {client}\ns1 server 5i peer-down:unknown:1i {server}"
        ))
    };
    assert_eq!(with("", "well=5i,2i"), "ni-isolated c1 (10.0.0.1@o2ib) | ");
    assert_eq!(with("well=1i,6i", ""), "ni-isolated s1 (10.0.0.5@o2ib) | ");
    assert_eq!(
        with("", ""),
        "ni-isolated s1 (10.0.0.5@o2ib) | c1 (10.0.0.1@o2ib), net o2ib"
    );
    assert_eq!(
        with("well=1i,6i", "well=5i,2i"),
        "path-down s1 (10.0.0.5@o2ib) | net o2ib, c1"
    );
}

#[test]
fn an_episode_has_recovered_only_if_its_part_works_again() {
    let outcome = |more: &str| {
        let nodes = site(&format!("c1 client 1i peer-slow:peer:5i {more}"));
        FleetDiagnosis::of(&nodes).findings[0].outcome
    };
    assert_eq!(
        [outcome("well=1i,5i"), outcome("well=1i,6i")],
        [Outcome::Recovered, Outcome::NotSeenSince]
    );
}

#[test]
fn a_sign_of_a_fault_gives_the_cause_only_of_a_node_that_others_blame() {
    let sign = "s1 server 5i memory-starved:local".to_string();
    let with = |more: &str| {
        let nodes = site_with(&(sign.clone() + more), |complaint| {
            complaint["end"] == "local"
        });
        FleetDiagnosis::of(&nodes)
            .findings
            .iter()
            .map(|finding| finding.cause.name())
            .collect::<Vec<_>>()
    };
    assert_eq!(with("\nc1 client 1i peer-slow:peer:5i"), ["memory-starved"]);
    assert!(with("").is_empty());
}

#[test]
fn a_link_that_has_only_just_gone_down_may_be_the_first_of_its_net() {
    let with = |more: &str| {
        suspects(&format!(
            "s1 server 1i link-down:local:1i:1440 {more}\ns2 server 2i\ns3 server 3i"
        ))
    };
    assert_eq!(with("well=1i"), "link-down s1 (10.0.0.1@o2ib) | net o2ib");
    assert_eq!(with(""), "link-down s1 (10.0.0.1@o2ib) | ");
}

#[test]
fn a_gateway_that_lacks_the_far_net_is_not_blamed_for_its_near_ni() {
    let text = "c1 client 1t via=8t gateway-far-side-down:gateway:8t:1440\nr1 router 8t";
    assert_eq!(found(text), "warning; missing-ni r1 < c1");
}

#[test]
fn small_messages_do_not_clear_the_sender_of_large_ones() {
    let text = "c1 client 1t\ns1 server 5t large-messages-fail:path:1t well=5t,2t";
    assert_eq!(
        suspects(text),
        "large-messages-fail s1 (10.0.0.5@tcp) | c1 (10.0.0.1@tcp), net tcp"
    );
}

#[test]
fn one_nodes_missing_replies_may_have_been_lost_at_either_end() {
    let text = "c1 client 1i no-reply:peer:5i well=1i,6i";
    assert_eq!(suspects(text), "no-reply 10.0.0.5@o2ib | c1");
}

#[test]
fn restarts_explain_the_complaints_of_others_and_not_the_nodes_own() {
    let cause = |client: &str, server: &str| {
        let text =
            format!("c1 client 1i lnet-restarting:local::1440 {client}\ns1 server 5i {server}");
        let nodes = site_with(&text, |complaint| complaint["end"] == "local");
        FleetDiagnosis::of(&nodes).findings[0].cause.name()
    };
    assert_eq!(cause("", "no-reply:peer:1i:1440"), "lnet-restarting");
    assert_eq!(cause("no-reply:peer:5i:1440", ""), "no-reply");
}

#[test]
fn a_net_that_is_down_explains_the_routers_lack_of_buffers() {
    let text = "r1 router 8t,8i link-down:local:8i router-buffers:local
        s1 server 1i link-down:local:1i
        s2 server 2i link-down:local:2i
        r2 router 9t,9i router-buffers:local";
    assert_eq!(found(text), "warning; net-down net o2ib < r[1-2],s[1-2]");
}
