// SPDX-License-Identifier: MIT OR Apache-2.0

//! The typed accessors and events.

use std::time::{Duration, UNIX_EPOCH};

use lnet_sysfs::recording::Recording;
use lnet_sysfs::{
    Conn, Counters, Direction, EventKind, Filter, Interval, Lnd, Ni, Node, Origin, Record,
    RecordBuilder, Role, Sample, Source, Value, View, layout,
};

fn sample(records: impl IntoIterator<Item = RecordBuilder>) -> Sample {
    Sample::of(
        UNIX_EPOCH,
        Origin::Snapshot,
        records.into_iter().map(RecordBuilder::build),
    )
}

fn ni(nid: &str) -> RecordBuilder {
    Record::builder("ni", "lnet").key("local_nid", nid)
}

/// The recording holds what the first release's module said of its own fields.
#[test]
fn every_released_field_is_in_the_tables_with_its_kind() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stock/module.lnetrec");
    let source = Source::recorded(Recording::open(path).unwrap());
    let sample = source.sample(&Filter::all()).unwrap();
    let mut checked = 0;
    for record in sample.records() {
        for field in record.schema().fields() {
            let sections = match field.role {
                Role::Key => continue,
                Role::Parent => layout::PEER,
                Role::File => layout::sections(record.schema().object()),
            };
            let entry = layout::find(sections, &field.name).expect(&field.name);
            assert_eq!(
                (entry.kind, entry.bits),
                (field.kind, field.bits),
                "{}",
                field.name
            );
            checked += 1;
        }
    }
    assert!(checked > 500, "{checked}");
}

#[test]
fn a_field_that_was_not_read_is_none_and_zero_is_zero() {
    let sample = sample([ni("10.0.0.1@tcp")
        .counter("send_count", 32, 0)
        .text("status", "up")]);
    let ni = &sample.nis[0];
    assert_eq!((ni.send_count(), ni.recv_count()), (Some(0), None));
    assert_eq!((ni.status(), ni.interface()), (Some("up"), None));
    assert!(sample.node().is_none() && Node::CONFIGURED.id().is_missing_from(&sample));
}

#[test]
fn a_field_of_one_lnd_is_missing_only_from_that_lnds_objects() {
    let is_missing = |nid| Ni::MAX_QP_WR.id().is_missing_from(&sample([ni(nid)]));
    assert_eq!(
        ["10.0.0.1@o2ib3", "10.0.0.1@tcp", "5@gni", "0@lo"].map(is_missing),
        [true, false, false, false]
    );
    let is_missing = |module| {
        let conn = Record::builder("conn", module).key("peer_nid", "10.0.0.2@tcp");
        let conn = conn.key("local_nid", "10.0.0.1@tcp").index("id", 1);
        Conn::TX_QUEUED_BYTES.id().is_missing_from(&sample([conn]))
    };
    assert_eq!(["ksocklnd", "ko2iblnd"].map(is_missing), [true, false]);
}

#[test]
fn plain_records_are_viewed_only_as_their_own_object() {
    let at = |sent| {
        let counters = Record::builder("counters", "lnet").counter("send_count", 32, sent);
        sample([
            counters,
            Record::builder("lnd", "ksocklnd").counter("closes", 64, 4),
        ])
    };
    let (before, after) = (at(u32::MAX.into()), at(6));
    assert_eq!(after.counters().unwrap().send_count(), Some(6));
    assert_eq!(after.lnds().map(Lnd::closes).collect::<Vec<_>>(), [Some(4)]);
    assert!(Counters::of(after.lnds().next().unwrap()).is_none());
    let change = Interval::new(&before, &after).counters().unwrap();
    assert_eq!(change.rise(Counters::SEND_COUNT), Some(7));
    assert_eq!(change.rise(Counters::RECV_COUNT), None);
}

#[test]
fn events_are_typed_and_what_is_unknown_is_none() {
    let event = |sequence, kind, direction, lifetime| {
        let event = Record::builder("event", "lnet").index("sequence", sequence);
        let time = Value::Unsigned(1_700_000_000_000_000_005);
        let event = event.field("time_ns", Role::File, lnet_sysfs::Kind::Setting, 64, time);
        let event = event.text("type", kind).text("direction", direction);
        event
            .text("peer_nid", "10.0.0.2@tcp")
            .gauge("lifetime_ns", lifetime)
    };
    let sample = sample([
        event(1, "close", "passive", 2_000),
        event(2, "newer", "unknown", 0),
    ]);
    let typed = sample
        .events
        .iter()
        .map(|event| (event.kind(), event.direction(), event.lifetime()));
    let close = (
        Some(EventKind::Close),
        Some(Direction::Passive),
        Some(Duration::from_micros(2)),
    );
    assert_eq!(typed.collect::<Vec<_>>(), [close, (None, None, None)]);
    let event = &sample.events[0];
    assert_eq!(
        event.time(),
        Some(UNIX_EPOCH + Duration::new(1_700_000_000, 5))
    );
    assert_eq!(
        (event.peer(), event.local()),
        ("10.0.0.2@tcp".parse().ok(), None)
    );
}
