// SPDX-License-Identifier: MIT OR Apache-2.0

use std::collections::BTreeSet;
use std::time::Duration;

use super::*;
use crate::views::export::prometheus::render;
use crate::views::export::state::StateFile;
use crate::views::export::{causes, observations};
use lnet_diagnosis::model::fixture::sample;
use lnet_diagnosis::model::system::Host;

/// The values that a series has after each sample, or `-`. `None` is a failed read.
///
/// They are the same if each sample has a run of its own.
fn history(series: &str, samples: impl IntoIterator<Item = Option<Sample>>) -> String {
    let new = || {
        Collector::new(Selection {
            per_peer: true,
            ..Selection::default()
        })
    };
    let value = |families| {
        let page = render(families);
        let value = page
            .lines()
            .find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
        value.unwrap_or("-").to_owned()
    };
    let directory = tempfile::tempdir().unwrap();
    let mut file = StateFile::at(directory.path().join("state"));
    let mut lasting = new();
    let values = samples.into_iter().map(|sample| {
        let mut single = new();
        if let Some(state) = file.read().unwrap() {
            single.resume(state);
        }
        let of_single = value(single.collect(sample.clone()));
        file.write(single.state());
        assert_eq!(of_single, value(lasting.collect(sample)));
        of_single
    });
    values.collect::<Vec<_>>().join(" ")
}

fn sent(texts: &[&str]) -> String {
    history(
        r#"lnet_ni_sent_messages_total{nid="10.0.0.1@o2ib"}"#,
        (0..)
            .zip(texts)
            .map(|(second, text)| Some(sample(second, text))),
    )
}

#[test]
fn connections_that_cannot_be_read_are_not_0() {
    let with = |flag| Some(sample(0, &format!("ko2iblnd/lnd peers_unreadable={flag}")));
    assert_eq!(
        history(
            r#"lnet_lnd_connections{lnd="ko2iblnd"}"#,
            [with(1), with(0)]
        ),
        "- 0"
    );
}

#[test]
fn a_wrap_adds_its_difference() {
    assert_eq!(
        sent(&[
            "ni local_nid=A send_count=4294967290",
            "ni local_nid=A send_count=10",
            "",
            "ni local_nid=A send_count=15"
        ]),
        "4294967290 4294967306 - 4294967321"
    );
}

#[test]
fn a_reset_adds_what_came_after_it() {
    let before = "node reset_count=0\nni local_nid=A send_count=4294967290";
    assert_eq!(
        sent(&[before, "node reset_count=1\nni local_nid=A send_count=10"]),
        "4294967290 4294967300"
    );
}

#[test]
fn an_object_made_anew_carries_on() {
    assert_eq!(
        sent(&[
            "ni local_nid=A send_count=100",
            "ni local_nid=A send_count=7"
        ]),
        "100 107"
    );
    assert_eq!(
        sent(&[
            "ni local_nid=A send_count=100",
            "",
            "ni local_nid=A send_count=150"
        ]),
        "100 - 250"
    );
}

#[test]
fn what_could_not_be_read_is_not_counted_twice() {
    let counted = |count: u64| Some(sample(count, &format!("counters send_count={count}")));
    let partial = {
        let mut changed = sample(101, "");
        changed.warnings = vec!["unreadable".into()];
        changed
    };
    assert_eq!(
        history(
            "lnet_sent_messages_total",
            [counted(100), None, counted(110)]
        ),
        "100 - 110"
    );
    assert_eq!(
        history(
            "lnet_sent_messages_total",
            [counted(100), Some(partial), counted(110)]
        ),
        "100 - 110"
    );
}

#[test]
fn lnet_is_down_while_unconfigured_or_unreadable() {
    let samples = || {
        [
            Some(sample(0, "")),
            Some(sample(1, "node configured=0")),
            None,
            Some(sample(3, "")),
        ]
    };
    assert_eq!(history("lnet_up", samples()), "1 0 0 1");
    assert_eq!(history("lnet_exporter_read_success", samples()), "1 1 0 1");
}

#[test]
fn large_and_negative_values_are_exact() {
    let samples = || {
        [Some(sample(
            0,
            "counters send_length=9007199254740993\npeer_ni primary_nid=B peer_nid=B available_tx_credits=-56",
        ))]
    };
    assert_eq!(
        history("lnet_sent_bytes_total", samples()),
        "9007199254740993"
    );
    assert_eq!(
        history(
            r#"lnet_peer_available_tx_credits{peer_nid="10.0.1.1@o2ib"}"#,
            samples()
        ),
        "-56"
    );
}

#[test]
fn by_default_more_peers_make_no_more_series() {
    let series = |peers: u32| {
        let peer = |n: u32| {
            let nid = format!("10.1.{}.{}@o2ib{}", n / 250, n % 250, n % 97);
            format!(
                "peer_ni primary_nid={nid} peer_nid={nid} available_tx_credits=-3 health_value=5
                 ko2iblnd/conn peer_nid={nid} local_nid=A id={n} tx_queue=2 tx_queue_nocred=0 tx_queue_rsrvd=0
                 ko2iblnd/failed_peer peer_nid={nid} local_nid=A errors=2 last_error_time=1700000000\n"
            )
        };
        let sample = sample(0, &(0..peers).map(peer).collect::<String>());
        render(
            Collector::new(Selection {
                worst: 5,
                ..Selection::default()
            })
            .collect(Some(sample)),
        )
        .lines()
        .count()
    };
    assert_eq!(series(5), series(500));
}

/// The words of `text` that have the form of a metric's name.
fn names(text: &str) -> BTreeSet<&str> {
    let words = text.split(|character: char| !character.is_alphanumeric() && character != '_');
    words
        .filter(|word| {
            (word.starts_with("lnet_") || word.starts_with("lustre_")) && *word != "lnet_sysfs"
        })
        .collect()
}

#[test]
fn the_manual_has_every_metric_and_alerts_and_panels_use_default_ones() {
    let everything = "counters send_count=1 recv_count=1 route_count=1 drop_count=1 resend_count=1 msgs_alloc=1 \
             send_length=1 recv_length=1 route_length=1 drop_length=1 local_error_count=1
         ni local_nid=A send_count=1 recv_count=1 drop_count=1 health_error=1 health_value=1 peer_credits=1 \
             status=up fatal_error=0 dropped_ack=1 get_rtt_samples=1 get_rtt_sum_nsec=1 get_rtt_max_nsec=1
         route net=tcp1 gateway=B state=up
         portal portal=6
         messages cpt=0 oldest_response_ms=1 oldest_response_peer=B
         ni_cpt local_nid=A cpt=0 available_tx_credits=1 min_tx_credits=1 max_tx_credits=1
         router_pool cpt=0 pool=tiny nbuffers=1 credits=1 min_credits=1
         peer_ni primary_nid=B peer_nid=B send_count=1 recv_count=1 drop_count=1 health_error=1 health_value=1 \
             available_tx_credits=-1 min_tx_credits=1 available_rtr_credits=1 tx_q_num_of_buf=1 \
             oldest_msg_ms=1 get_rtt_samples=1 get_rtt_avg_nsec=1 get_rtt_max_nsec=1
         ko2iblnd/lnd connects=1 closes=1 errors=1
         ko2iblnd/lnd_peer peer_nid=B local_nid=A active_conns=1 waiting_msgs=1 races=1 errors=1 last_error_time=1
         ko2iblnd/failed_peer peer_nid=B local_nid=A errors=1 last_error_time=1700000000
         ko2iblnd/conn peer_nid=B local_nid=A id=1 credits=1 tx_queue=1 nsends_posted=1 queue_depth=1 tx_queued_bytes=1 \
             tx_queue_nocred=0 tx_queue_rsrvd=0";
    let page = |all| {
        let selection = Selection {
            worst: 1,
            per_peer: all,
            per_connection: all,
            lustrefs_names: all,
        };
        let mut collector = Collector::new(selection);
        let without_module = Sample::new(std::time::UNIX_EPOCH, Origin::Stock);
        let host = summary::of_host(
            &Host {
                name: "a",
                role: None,
            },
            None,
        );
        let observed = observations::families(Default::default());
        let observed: String = observed.iter().flat_map(|it| [it.name, "\n"]).collect();
        let diagnosis = causes::families(&[Labels::new()]);
        render(
            [host, causes::age(Duration::ZERO)]
                .into_iter()
                .chain(diagnosis)
                .collect(),
        ) + &observed
            + &render(collector.collect(Some(sample(0, everything))))
            + &render(collector.collect(Some(without_module)))
    };
    // `make schema` lists the metrics that are fields, whether or not the sample above has them.
    let by_hand = names(include_str!("../../../../../../docs/reference/export.md"));
    let mut generated = names(include_str!("../../../../../../docs/reference/metrics.md"));
    generated.remove("lustre_");
    assert_eq!(&by_hand - &generated, &names(&page(true)) - &generated);
    let users = concat!(
        include_str!("../../../../../../packaging/prometheus/lnet.rules.yml"),
        include_str!("../../../../../../packaging/grafana/lnet.json")
    );
    assert_eq!(&names(users) - &names(&page(false)), BTreeSet::new());
}
