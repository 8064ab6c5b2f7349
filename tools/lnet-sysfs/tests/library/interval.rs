// SPDX-License-Identifier: MIT OR Apache-2.0

use std::time::{Duration, SystemTime};

use lnet_sysfs::{Filter, Interval, Kind, Origin, Record, Role, Sample, Value};
use proptest::prelude::*;

fn peer_ni(primary: &str, nid: &str, sent: u64, received: u64) -> Record {
    let keys = Record::builder("peer_ni", "lnet")
        .key("primary_nid", primary)
        .key("peer_nid", nid);
    keys.counter("send_count", 32, sent)
        .counter("recv_count", 32, received)
        .build()
}

fn sample(seconds: u64, resets: u64, records: impl IntoIterator<Item = Record>) -> Sample {
    let node = Record::builder("node", "lnet")
        .counter("reset_count", 64, resets)
        .build();
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
    Sample::of(time, Origin::Snapshot, records.into_iter().chain([node]))
}

fn sent(before: &Sample, after: &Sample) -> Vec<Option<u64>> {
    Interval::new(before, after)
        .peer_nis()
        .map(|(_, change)| change.delta("send_count"))
        .collect()
}

/// The rise of `send_count`, given `(reset_count, send_count, recv_count)` at each end.
fn rise(before: (u64, u64, u64), after: (u64, u64, u64)) -> u64 {
    let at =
        |(resets, sent, received)| sample(0, resets, [peer_ni("1@gni", "1@gni", sent, received)]);
    sent(&at(before), &at(after))[0].unwrap()
}

#[test]
fn a_wrap_is_not_a_reset() {
    assert_eq!(rise((0, 4_294_967_290, 5), (0, 10, 5)), 16);
    assert_eq!(rise((0, 4_294_967_290, 5), (1, 10, 5)), 10);
    assert_eq!(rise((0, 100, 5), (1, 150, 5)), 150);
}

#[test]
fn an_object_made_anew_counts_from_zero() {
    assert_eq!(rise((0, 1000, 5), (0, 10, 5)), 10);
    // Alone this would pass for a wrap, but the other counter cannot have wrapped.
    assert_eq!(rise((0, 4_294_967_290, 1000), (0, 10, 5)), 10);
}

#[test]
fn reloading_the_module_is_not_a_reset() {
    assert_eq!(rise((3, 100, 0), (0, 150, 0)), 50);
}

#[test]
fn a_peer_ni_is_followed_through_a_merge() {
    let before = sample(
        0,
        0,
        [
            peer_ni("2@gni", "2@gni", 20, 0),
            peer_ni("3@gni", "3@gni", 30, 0),
        ],
    );
    let after = sample(
        2,
        0,
        [
            peer_ni("1@gni", "1@gni", 4, 0),
            peer_ni("1@gni", "3@gni", 33, 0),
            peer_ni("2@gni", "2@gni", 22, 0),
        ],
    );
    assert_eq!(sent(&before, &after), [Some(4), Some(3), Some(2)]);
    let (_, change) = Interval::new(&before, &after).peer_nis().nth(1).unwrap();
    assert_eq!(change.per_second(lnet_sysfs::PeerNi::SEND_COUNT), Some(1.5));
    assert_eq!(change.delta("absent"), None);
}

#[test]
fn only_a_counter_has_a_delta() {
    let (before, after) = (sample(0, 0, []), sample(2, 0, []));
    let changes = |kind| {
        let [then, now] = [3, 7].map(|value| {
            Record::builder("counters", "lnet")
                .field("it", Role::File, kind, 32, Value::Unsigned(value))
                .build()
        });
        [Some(&then), None].map(|then| {
            let change = Interval::new(&before, &after).change(then, &now);
            change.delta("it")
        })
    };
    assert_eq!(changes(Kind::Counter), [Some(4), Some(7)]);
    for kind in [Kind::Gauge, Kind::LowWater, Kind::HighWater, Kind::Setting] {
        assert_eq!(changes(kind), [None; 2], "{kind:?}");
    }
}

#[test]
fn setting_the_clock_changes_no_rate() {
    let (mut before, mut after) = (sample(3600, 0, []), sample(0, 0, []));
    (before.uptime, after.uptime) = (Duration::from_secs(10), Duration::from_secs(12));
    assert_eq!(
        Interval::new(&before, &after).elapsed(),
        Duration::from_secs(2)
    );
}

#[test]
fn an_address_of_zero_selects_only_itself() {
    let mut peers = sample(
        0,
        0,
        ["0.0.0.0@tcp", "10.0.0.1@tcp"].map(|nid| peer_ni(nid, nid, 0, 0)),
    );
    peers.retain(&Filter {
        peer: "0.0.0.0@tcp".parse().ok(),
        ..Filter::all()
    });
    assert_eq!(
        peers
            .peer_nis
            .iter()
            .map(|peer_ni| peer_ni.nid.to_string())
            .collect::<Vec<_>>(),
        ["0.0.0.0@tcp"]
    );
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_rise_under_half_the_range_is_exact(start: u32, step in 0..1u32 << 31) {
        prop_assert_eq!(rise((0, start.into(), 0), (0, start.wrapping_add(step).into(), 0)), u64::from(step));
    }
}
