// SPDX-License-Identifier: MIT OR Apache-2.0

//! Situations that the lab cannot make, and near misses. `tests/incidents.rs` replays those that it can.

use lnet_sysfs::Origin;

use crate::causes::Severity;
use crate::engine::episodes::Outcome;
use crate::model::fixture::START;
use crate::node::Diagnosis;

const NI: &str = "ni local_nid=A interface=ib0 status=up fatal_error=0 health_value=1000";
const CREDITS: &str = "max_ni_tx_credits=8 available_tx_credits=8 send_count=0 health_value=1000";

fn diagnosis(lines: impl Fn(u64) -> String) -> Diagnosis {
    let texts = [0, 1, 2, 3, 4].map(lines);
    Diagnosis::over(Origin::Snapshot, &texts.each_ref().map(String::as_str), 5)
}

/// Each as `severity kind object, end`.
fn causes(lines: impl Fn(u64) -> String) -> Vec<String> {
    let diagnosis = diagnosis(lines);
    let causes = diagnosis.explained().iter().map(|explained| {
        let cause = &explained.cause;
        format!(
            "{} {} {}, {}",
            cause.severity.name(),
            cause.kind.name(),
            cause.object,
            cause.end.name()
        )
    });
    causes.collect()
}

/// `fields` come last, and so override the others.
fn peer(nid: &str, received: u64, fields: &str) -> String {
    format!(
        "peer_ni primary_nid={nid} peer_nid={nid} {CREDITS} recv_count={received} last_alive={} {fields}\n",
        START - 9
    )
}

fn unacknowledged(nid: &str) -> String {
    format!("ko2iblnd/conn peer_nid={nid} local_nid=A id=1 oldest_msg_ms=9000 nsends_posted=1\n")
}

fn address(index: u64) -> String {
    format!("10.1.{}.{}@o2ib", index / 250, index % 250 + 1)
}

#[test]
fn a_hung_host_is_told_from_a_dead_one_by_its_adapter() {
    let with = |posted: u64| {
        causes(|_| {
            format!(
                "{NI}\n{}ko2iblnd/conn peer_nid=B local_nid=A id=1 credits=0 active_txs=8 tx_queue=0 last_send_ns=5 nsends_posted={posted}",
                peer("B", 0, "")
            )
        })
    };
    assert_eq!(with(0), ["critical peer-hung peer 10.0.1.1@o2ib, peer"]);
    assert_eq!(with(8), ["critical peer-down peer 10.0.1.1@o2ib, unknown"]);
}

#[test]
fn a_full_socket_is_a_hung_peer_and_a_lost_segment_is_not() {
    let with = |retransmits: u64| {
        causes(|_| {
            format!(
                "{NI}\n{}ksocklnd/conn peer_nid=B local_nid=A id=1 backoff=5 unacked_bytes=90000 retransmits={retransmits}",
                peer("B", 0, "")
            )
        })
    };
    assert!(with(0)[0].contains("peer-hung") && with(5)[0].contains("peer-down"));
}

#[test]
fn a_socket_with_large_segments_stalls_while_the_peer_is_heard() {
    let found = causes(|second| {
        format!(
            "{NI}\n{}ksocklnd/lnd_peer peer_nid=B local_nid=A active_conns=3
             ksocklnd/conn peer_nid=B local_nid=A id=1 backoff=5 unacked_bytes=90000 retransmits=5",
            peer("B", second, "")
        )
    });
    assert_eq!(
        found,
        ["critical large-messages-fail peer 10.0.1.1@o2ib, path"]
    );
}

#[test]
fn another_peer_that_is_heard_settles_the_end_and_the_role_the_remedy() {
    let on = |role: &str| {
        let lines = |second| {
            format!(
                "{NI}\nhost name=n role={role}\n{}{}{}",
                peer("B", 0, ""),
                peer("C", second, ""),
                unacknowledged("B")
            )
        };
        (
            causes(lines),
            diagnosis(lines).explained()[0].cause.remedy.clone(),
        )
    };
    let ((of_client, to_client), (of_server, to_server)) = (on("client"), on("server"));
    assert_eq!(of_client, ["critical peer-down peer 10.0.1.1@o2ib, peer"]);
    assert_eq!(of_server, ["warning peer-down peer 10.0.1.1@o2ib, peer"]);
    assert!(to_client.contains("fail its targets over") && to_server.contains("evicts"));
}

#[test]
fn a_peer_that_is_off_matters_only_to_a_node_that_needs_it() {
    let on = |role: &str, fields: &str| {
        causes(|_| {
            format!(
                "{NI}\nhost name=n role={role}\n{}",
                peer("B", 0, &format!("health_value=0 in_recovery=1 {fields}"))
            )
        })
    };
    assert_eq!(
        on("server", "available_tx_credits=7"),
        ["notice peer-off peer 10.0.1.1@o2ib, peer"]
    );
    assert!(on("server", "available_tx_credits=5")[0].starts_with("warning peer-down"));
    assert!(on("client", "")[0].starts_with("critical peer-down"));
}

#[test]
fn a_peer_whose_credits_were_not_read_is_not_called_unneeded() {
    let found = causes(|_| "peer_ni primary_nid=B peer_nid=B health_value=0".into());
    assert_eq!(found, ["critical errors peer 10.0.1.1@o2ib, unknown"]);
}

#[test]
fn peers_that_all_stop_point_at_this_nodes_port() {
    let lines = |count: u64| {
        let peers =
            (0..count).map(|index| peer(&address(index), 0, "") + &unacknowledged(&address(index)));
        format!("{NI}\n{}", peers.collect::<String>())
    };
    assert_eq!(
        causes(|_| lines(40)),
        ["critical ni-isolated NI 10.0.0.1@o2ib, unknown"]
    );
    assert_eq!(causes(|_| lines(2)).len(), 2);
    assert_eq!(
        diagnosis(|_| lines(3)).explained()[0].cause.others,
        ["net o2ib", "each of the peers that fail"]
    );
    assert_eq!(
        causes(|_| lines(1)),
        ["critical peer-down peer 10.1.0.1@o2ib, unknown"]
    );
    let while_one_answers = causes(|second| lines(40) + &peer("C", second, ""));
    assert_eq!(
        while_one_answers,
        ["critical peer-down many peers, unknown"]
    );
}

#[test]
fn a_link_that_is_down_explains_its_peers_and_its_routes() {
    let found = causes(|_| {
        format!(
            "{NI} fatal_error=1\n{}{}route net=tcp1 gateway=B state=down failed_test=gateway_alive",
            peer("B", 0, "health_value=0 gateway=1"),
            unacknowledged("B")
        )
    });
    assert_eq!(found, ["critical link-down NI 10.0.0.1@o2ib, local"]);
}

#[test]
fn a_port_without_a_subnet_manager_is_down_whatever_lnet_says() {
    let with = |state: &str| {
        causes(|_| format!("{NI}\nnetdev local_nid=A state=up has_address=1 rdma_state={state}"))
    };
    assert_eq!(with("init"), ["critical link-down NI 10.0.0.1@o2ib, local"]);
    assert!(with("active").is_empty());
}

#[test]
fn one_gateway_of_two_nets_is_one_cause() {
    let found = causes(|_| {
        ["tcp1", "tcp2"]
            .map(|net| {
                format!("route net={net} gateway=B state=down failed_test=routing_enabled\n")
            })
            .concat()
    });
    assert_eq!(
        found,
        ["critical gateway-not-routing peer 10.0.1.1@o2ib, gateway"]
    );
}

#[test]
fn a_quiet_net_is_no_alarm_on_a_router_alone() {
    let with = |routing: u64| causes(|_| format!("{NI} status=down\ncounters routing={routing}"));
    assert_eq!(with(1), ["notice quiet-net NI 10.0.0.1@o2ib, local"]);
    assert_eq!(with(0), ["critical errors NI 10.0.0.1@o2ib, local"]);
}

#[test]
fn a_peer_that_takes_nothing_in_is_why_a_router_has_no_buffers() {
    let found = causes(|second| {
        format!(
            "{NI}\nrouter_pool cpt=0 pool=large nbuffers=4 credits=-9 min_credits=-9\n{}{}{}",
            peer("B", 0, "available_tx_credits=-20"),
            peer("C", second, "available_rtr_credits=-30"),
            unacknowledged("B")
        )
    });
    assert_eq!(found, ["critical peer-down peer 10.0.1.1@o2ib, peer"]);
}

#[test]
fn a_long_rpc_among_others_is_no_alarm_and_a_silent_server_is() {
    let with = |rate: u64| {
        causes(|second| {
            format!(
                "{NI}\nko2iblnd/lnd\nmessages cpt=0 oldest_posted_peer=B oldest_posted_cookie=7\n{}",
                peer("B", second * rate, "")
            )
        })
    };
    assert!(with(50).is_empty());
    assert_eq!(with(0), ["warning no-reply peer 10.0.1.1@o2ib, peer"]);
}

#[test]
fn a_peer_is_slow_against_its_own_past_and_a_distant_one_is_not() {
    // A thousand round trips of `before` ms, and then ten a second of 300 ms.
    let with = |before: u64| {
        causes(|second| {
            let count = 1000 + 10 * second;
            let mean = (1000 * before + 10 * second * 300) * 1_000_000 / count;
            format!(
                "{NI}\nko2iblnd/lnd\n{}",
                peer(
                    "B",
                    count,
                    &format!("get_rtt_samples={count} get_rtt_avg_nsec={mean}")
                )
            )
        })
    };
    assert_eq!(with(1), ["warning peer-slow peer 10.0.1.1@o2ib, peer"]);
    assert!(with(280).is_empty());
}

#[test]
fn one_slow_ni_is_not_taken_for_slow_peers() {
    let found = causes(|second| {
        let ni = |nid, ms: u64| {
            let (count, sum) = (10 * second, 10 * second * ms * 1_000_000);
            format!(
                "ni local_nid={nid} get_rtt_samples={count} get_rtt_sum_nsec={sum} put_egress_samples=0 put_egress_sum_nsec=0\n"
            )
        };
        let times = format!(
            "get_rtt_samples={} get_rtt_avg_nsec=1000000000",
            10 * second
        );
        ni("A", 2000) + &ni("A2", 1) + &peer("B", second, &times) + &peer("C", second, &times)
    });
    assert_eq!(found, ["warning ni-slow NI 10.0.0.1@o2ib, local"]);
}

#[test]
fn losses_count_while_they_go_on() {
    let with = |dropped: fn(u64) -> u64| {
        causes(|second| format!("counters drop_count={}", dropped(second)))
    };
    assert_eq!(
        with(|second| second * 150),
        ["warning lossy this node, unknown"]
    );
    assert!(with(|second| second / 3 * 150).is_empty());
    let resent = causes(|second| {
        format!(
            "{NI}\n{}ksocklnd/conn peer_nid=B local_nid=A id=1 retransmits={}",
            peer("B", second, ""),
            second * 40
        )
    });
    assert_eq!(resent, ["warning lossy peer 10.0.1.1@o2ib, path"]);
}

#[test]
fn a_storm_that_overflowed_the_ring_is_seen_in_the_totals() {
    let after = |closes: u64, lifetime: u64| {
        causes(|second| {
            let peers = (0..50).map(|index| {
                let (ends, sequence) = (format!("peer_nid={} local_nid=A", address(index)), 9001 + 2 * index);
                let time_ns = (START - 5) * 1_000_000_000;
                let events = format!(
                    "event sequence={sequence} time_ns={time_ns} type=close lifetime_ns={lifetime}000000000 {ends}
                     event sequence={} time_ns={time_ns} type=connect {ends}\n",
                    sequence + 1
                );
                format!("ko2iblnd/lnd_peer {ends} active_conns=1 closes={closes}\n{}", if second == 0 { &events } else { "" })
            });
            format!(
                "node configured=1 events_dropped=9000\n{NI}\n{}",
                peers.collect::<String>()
            )
        })
    };
    assert_eq!(
        after(5, 2),
        ["warning connection-flapping NI 10.0.0.1@o2ib, unknown"]
    );
    // All reconnect once; and once again, after a day.
    assert!(after(1, 2).is_empty() && after(5, 86_400).is_empty());
}

#[test]
fn a_failure_counts_between_two_retries_and_not_for_ever() {
    let after = |seconds: u64| {
        let time = START - seconds;
        causes(|_| {
            format!(
                "{NI}\nksocklnd/failed_peer peer_nid=B local_nid=A connects=0 errors=3 last_error=-104 last_error_time={time}"
            )
        })
    };
    assert_eq!(
        after(40),
        ["warning connect-rejected peer 10.0.1.1@o2ib, peer"]
    );
    assert!(after(70).is_empty());
}

#[test]
fn this_nodes_own_nids_are_no_peers() {
    let found = causes(|second| {
        format!(
            "{NI}\n{}ko2iblnd/lnd_peer peer_nid=A local_nid=A active_conns=0 waiting_msgs=1 oldest_msg_ms=9000
             ko2iblnd/failed_peer peer_nid=A local_nid=A last_error=-113 errors={second}",
            peer("A", 0, "health_value=0 available_tx_credits=-1")
        )
    });
    assert!(found.is_empty(), "{found:?}");
}

#[test]
fn a_link_that_has_flapped_is_blamed_only_if_no_other_ni_fails() {
    let with = |of_the_other: &str| {
        causes(|_| {
            let failed =
                format!("peer_nid=B connects=0 errors=9 last_error=-100 last_error_time={START}");
            format!(
                "{NI}\n{NI} local_nid=A2\nnetdev local_nid=A state=up link_downs=5\n{}ko2iblnd/failed_peer local_nid=A {failed}
                 ko2iblnd/{of_the_other} local_nid=A2 {failed} active_conns=1",
                peer("B", 0, "")
            )
        })
    };
    assert_eq!(
        with("lnd_peer"),
        ["warning link-flapping NI 10.0.0.1@o2ib, local"]
    );
    assert_eq!(
        with("failed_peer"),
        [
            "notice peer-off peer 10.0.1.1@o2ib, peer",
            "notice recovering NI 10.0.0.1@o2ib, local"
        ]
    );
}

#[test]
fn a_link_that_is_down_does_not_explain_an_error_on_another_net() {
    let found = causes(|second| {
        format!(
            "{NI} fatal_error=1\n{NI} local_nid=10.0.0.1@tcp\n{}ksocklnd/failed_peer peer_nid=10.0.1.1@tcp \
             local_nid=10.0.0.1@tcp errors=1 last_error=-111 last_error_time={}",
            peer("10.0.1.1@tcp", second, ""),
            START - 20
        )
    });
    let of_the_peer = "notice recovering peer 10.0.1.1@tcp, peer";
    assert_eq!(
        found,
        ["critical link-down NI 10.0.0.1@o2ib, local", of_the_peer]
    );
}

#[test]
fn a_net_without_health_is_an_alarm_only_while_something_fails_on_it() {
    let with = |errors: fn(u64) -> u64, peers: &str| {
        causes(|second| {
            format!(
                "{NI} status=down health_value=0 health_error={}\nnetdev local_nid=A state=up\n{peers}",
                errors(second)
            )
        })
    };
    let absent = peer("B", 0, "");
    assert_eq!(
        with(|_| 40, &absent),
        ["notice recovering NI 10.0.0.1@o2ib, local"]
    );
    assert_eq!(
        with(|second| second / 3, &absent),
        ["critical errors NI 10.0.0.1@o2ib, local"]
    );
    let recovery_ping = absent + &peer("A", 0, "available_tx_credits=7");
    assert_eq!(
        with(|second| second / 3, &recovery_ping),
        ["notice recovering NI 10.0.0.1@o2ib, local"]
    );
    let waited_for = with(|_| 40, &peer("B", 0, "available_tx_credits=7"));
    assert!(waited_for[0].starts_with("critical"), "{waited_for:?}");
}

#[test]
fn an_ni_that_is_down_while_its_health_returns_is_recovering() {
    for more in ["", "link_downs=2", "\ncounters routing=1"] {
        let found = causes(|second| {
            format!(
                "{NI} status=down health_value={}\nnetdev local_nid=A state=up {more}",
                second * 200
            )
        });
        assert_eq!(found, ["notice recovering NI 10.0.0.1@o2ib, local"]);
    }
}

#[test]
fn a_first_connection_is_no_alarm_until_it_is_late_and_more_than_a_ping_waits() {
    let with = |age_ms: u64, waiting: u64| {
        causes(|second| {
            format!(
                "{NI}
{}ko2iblnd/lnd_peer peer_nid=B local_nid=A active_conns=0 waiting_msgs={waiting} connects=0 oldest_msg_ms={}",
                peer("B", 0, &format!("last_alive=0 available_tx_credits={}", 8 - waiting)),
                age_ms - 4000 + second * 1000
            )
        })
    };
    assert_eq!(with(4500, 3), [""; 0]);
    assert_eq!(
        with(7000, 3),
        ["critical peer-down peer 10.0.1.1@o2ib, unknown"]
    );
    assert_eq!(
        with(15_000, 1),
        ["notice peer-off peer 10.0.1.1@o2ib, peer"]
    );
}

#[test]
fn a_problem_that_passed_is_kept_at_its_worst_with_its_time() {
    let texts = [1000, 900, 0, 500, 1000]
        .map(|health| format!("peer_ni primary_nid=B peer_nid=B2 health_value={health}"));
    let diagnosis = Diagnosis::of(Origin::Snapshot, &texts.each_ref().map(String::as_str));
    let explained = diagnosis.explained();
    let ([problem], 1) = (&explained[0].symptoms[..], explained.len()) else {
        panic!("expected one problem")
    };
    assert_eq!(
        (problem.rule.name(), diagnosis.status()),
        ("health", "critical")
    );
    assert_eq!(problem.seen.map(|time| time.as_secs()), [1, 3]);
    assert_eq!(problem.primary, "10.0.1.1@o2ib".parse().ok());
}

#[test]
fn trouble_that_returns_after_a_quiet_time_is_another_episode() {
    let seen_with_pause = |seconds: usize| {
        let healths = [vec![0; 3], vec![1000; seconds], vec![0; 3]].concat();
        let texts: Vec<_> = (healths.iter())
            .map(|health| format!("peer_ni primary_nid=B peer_nid=B2 health_value={health}"))
            .collect();
        let texts: Vec<_> = texts.iter().map(String::as_str).collect();
        let diagnosis = Diagnosis::of(Origin::Snapshot, &texts);
        let explained = diagnosis.explained();
        let seen = explained.iter().map(|explained| explained.symptoms[0].seen);
        seen.map(|seen| seen.map(|time| time.as_secs()))
            .collect::<Vec<_>>()
    };
    assert_eq!(seen_with_pause(8), [[0, 13]]);
    assert_eq!(seen_with_pause(20), [[23, 25], [0, 2]]);
}

#[test]
fn a_notice_leaves_the_status_ok() {
    let diagnosis = Diagnosis::of(
        Origin::Snapshot,
        &["router_pool cpt=0 pool=tiny credits=5 min_credits=-3"; 2],
    );
    assert_eq!(
        (diagnosis.worst(), diagnosis.status()),
        (Some(Severity::Notice), "ok")
    );
}

#[test]
fn a_fault_of_the_ip_stack_is_an_alarm_only_while_a_peer_fails_by_it() {
    let with = |more: &str| {
        causes(|_| {
            format!(
                "{NI}\n{}ip_path local_nid=A peer_nid=B filtered=0 errno=-101\n{more}",
                peer("B", 0, "")
            )
        })
    };
    assert_eq!(
        with(&unacknowledged("B")),
        ["critical ip-route this node, local"]
    );
    assert!(with("").iter().all(|cause| cause.starts_with("notice")));
    let sound = format!(
        "{}{NI} local_nid=A2\nip_path local_nid=A2 peer_nid=B filtered=0",
        unacknowledged("B")
    );
    assert!(!with(&sound)[0].contains("ip-route"));
}

#[test]
fn a_neighbour_table_is_a_fault_only_while_it_overflows_or_lacks_a_peer() {
    let with = |rate: u64| {
        causes(|second| {
            format!(
                "neighbour_table version=4 entries=1024 limit=1024 overflows={}",
                9 + rate * second
            )
        })
    };
    assert_eq!(with(3), ["critical neighbour-table-full this node, local"]);
    assert!(with(0).is_empty());
    let with_entry = |entry: &str| {
        causes(|_| {
            format!(
                "{NI}\n{}{}ip_path local_nid=A peer_nid=B filtered=0 {entry}
                 neighbour_table version=4 entries=1024 limit=1024 overflows=9",
                peer("B", 0, ""),
                unacknowledged("B")
            )
        })
    };
    assert_eq!(with_entry("state=absent"), with(3));
    assert!(with_entry("")[0].contains("peer-down"));
    assert!(with_entry("state=resolved")[0].contains("peer-down"));
}

#[test]
fn pressure_is_no_alarm_and_a_thread_that_does_not_run_is() {
    let with = |wait: u64| {
        causes(|second| {
            format!(
                "pressure thread_wait_ms={wait} cpu_us={0} memory_us={0}",
                second * 1_000_000
            )
        })
    };
    assert_eq!(with(3000), ["critical cpu-starved this node, local"]);
    assert!(with(1000).is_empty());
}

#[test]
fn without_the_module_the_sockets_tell_a_dead_peer_from_a_hung_and_a_busy_one() {
    let with = |state: &str, timeouts: u64, bytes: fn(u64) -> u64| {
        let texts = [0, 1, 2, 3, 4].map(|second| {
            format!(
                "{NI} local_nid=10.0.0.1@tcp\n{}socket local_nid=10.0.0.1@tcp peer_nid=10.0.1.1@tcp local_port=1023 \
                 peer_port=988 state={state} timeouts={timeouts} bytes={}",
                peer("10.0.1.1@tcp", 0, ""),
                bytes(second)
            )
        });
        let diagnosis = Diagnosis::over(Origin::Stock, &texts.each_ref().map(String::as_str), 5);
        diagnosis.explained().first().map(|it| it.cause.kind.name())
    };
    assert_eq!(
        with("retransmitting", 5, |second| 96 + second),
        Some("peer-down")
    );
    assert_eq!(with("retransmitting", 1, |second| 96 + second), None);
    assert_eq!(with("probing", 0, |_| 90_000), Some("peer-hung"));
    assert_eq!(with("probing", 0, |second| 90_000 + second), None);
}

#[test]
fn a_symptom_that_has_ended_has_recovered_only_if_something_works() {
    let outcome = |rate: u64| {
        let texts: Vec<_> = (0..20)
            .map(|second: u64| {
                format!(
                    "{NI} recv_count={}\ncounters drop_count={}\n{}",
                    second * rate,
                    second.min(5) * 50,
                    peer("B", second * rate, "")
                )
            })
            .collect();
        let texts: Vec<_> = texts.iter().map(String::as_str).collect();
        Diagnosis::over(Origin::Snapshot, &texts, 5).explained()[0]
            .cause
            .outcome
    };
    assert_eq!(
        [outcome(0), outcome(9)],
        [Outcome::NotSeenSince, Outcome::Recovered]
    );
}

#[test]
fn bytes_that_stand_in_a_socket_count_only_with_a_message_that_is_as_old() {
    let with = |age_ms: u64| {
        causes(|second| {
            format!(
                "{NI}\n{}ksocklnd/conn peer_nid=B local_nid=A id=1 backoff=0 unacked_bytes=32960
                 messages cpt=0 oldest_msg_peer=B oldest_msg_state=sending oldest_msg_ms={age_ms}",
                peer("B", second, "")
            )
        })
    };
    assert_eq!(
        with(9000),
        ["critical large-messages-fail peer 10.0.1.1@o2ib, path"]
    );
    assert!(with(20).is_empty());
}

#[test]
fn a_lowered_mtu_is_a_fault_only_if_it_breaks_a_connection() {
    let with = |mtu: u64, errno: i64| {
        causes(|second| {
            let time_ns = (START + 2) * 1_000_000_000;
            let close = format!(
                "event sequence=1 time_ns={time_ns} type=close peer_nid=B local_nid=A errno={errno}"
            );
            format!(
                "{NI}\nnetdev local_nid=A state=up mtu={}\n{}",
                if second < 2 { 9000 } else { mtu },
                if second == 2 { &close } else { "" }
            )
        })
    };
    assert_eq!(
        with(1500, -5),
        ["warning large-messages-fail NI 10.0.0.1@o2ib, local"]
    );
    assert!(with(1500, 0).is_empty() && with(9000, -5).is_empty());
}

#[test]
fn a_static_arp_entry_keeps_this_node_among_the_suspects() {
    let others = |state: &str| {
        let lines = |second| {
            format!(
                "{NI}\n{}{}{}ip_path local_nid=A peer_nid=B filtered=0 state={state} hardware=02:00:00:00:99:99",
                peer("B", 0, ""),
                peer("C", second, ""),
                unacknowledged("B")
            )
        };
        diagnosis(lines).explained()[0].cause.others.clone()
    };
    assert_eq!(others("static"), ["this node"]);
    assert!(others("resolved").is_empty());
}

#[test]
fn a_link_that_has_just_been_down_is_why_its_peers_are_silent() {
    let with = |state: &str| {
        causes(|second| {
            let peers =
                (0..3).map(|index| peer(&address(index), 0, "") + &unacknowledged(&address(index)));
            let state = if second == 1 { state } else { "up" };
            format!(
                "{NI}\nnetdev local_nid=A state={state} link_downs=0\n{}",
                peers.collect::<String>()
            )
        })
    };
    assert!(with("disabled")[0].contains("link-flapping NI"));
    assert!(with("up")[0].contains("ni-isolated NI"));
}

#[test]
fn the_far_nid_of_a_router_that_was_drained_is_no_alarm() {
    let found = causes(|_| {
        let far = peer("10.0.1.1@tcp", 0, "primary_nid=B health_value=900");
        format!("{NI}\n{}{far}", peer("B", 0, ""))
    });
    assert_eq!(found, ["notice recovering peer 10.0.1.1@o2ib, peer"]);
}
