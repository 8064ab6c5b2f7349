// SPDX-License-Identifier: MIT OR Apache-2.0

use std::fmt::Debug;
use std::time::{Duration, UNIX_EPOCH};

use lnet_sysfs::{EventBatch, Field, Kind, Net, Nid, Object, Origin, Record, Role, Sample, Type};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, from_value, json, to_value};

fn round_trip<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: T, form: Value) {
    assert_eq!(to_value(&value).unwrap(), form);
    assert_eq!(from_value::<T>(form).unwrap(), value);
}

fn refusal<T: DeserializeOwned + Debug>(text: &str) -> String {
    from_value::<T>(text.into()).unwrap_err().to_string()
}

#[test]
fn a_sample_has_only_what_was_read() {
    let records = [
        Record::builder("counters", "lnet").counter("send_length", 64, u64::MAX),
        Record::builder("peer_ni", "lnet")
            .key("primary_nid", "1@gni")
            .key("peer_nid", "2@gni")
            .gauge("available_tx_credits", -56),
    ];
    let time = UNIX_EPOCH + Duration::new(3, 4);
    let mut sample = Sample::of(time, Origin::Stock, records.map(|record| record.build()));
    sample.warnings.push("no connections".into());
    assert_eq!(
        to_value(&sample).unwrap(),
        json!({
            "time_ns": 3_000_000_004_u64,
            "origin": "stock",
            "warnings": ["no connections"],
            "counters": {"object": "counters", "module": "lnet", "fields": {"send_length": u64::MAX}},
            "peer_nis": [{
                "object": "peer_ni",
                "module": "lnet",
                "fields": {"primary_nid": "1@gni", "peer_nid": "2@gni", "available_tx_credits": -56},
            }],
        })
    );
    sample.uptime = Duration::from_micros(5);
    assert_eq!(to_value(&sample).unwrap()["uptime_ns"], 5000);
}

#[test]
fn each_object_is_in_its_own_list() {
    let lists = [
        ("node", "/node"),
        ("counters", "/counters"),
        ("ni", "/nis/0"),
        ("ni_cpt", "/ni_cpts/0"),
        ("router_pool", "/router_pools/0"),
        ("peer_ni", "/peer_nis/0"),
        ("lnd", "/lnds/0"),
        ("lnd_peer", "/lnd_peers/0"),
        ("conn", "/conns/0"),
        ("failed_peer", "/failed_peers/0"),
        ("event", "/events/0"),
        ("gadget", "/other/0"),
    ];
    let records = lists.map(|(object, _)| {
        Record::builder(object, "lnet")
            .key("primary_nid", "1@gni")
            .key("peer_nid", "1@gni")
            .key("local_nid", "2@gni")
            .key("pool", "tiny")
            .index("cpt", 0)
            .index("id", 1)
            .index("sequence", 3)
            .build()
    });
    let sample = Sample::of(UNIX_EPOCH, Origin::Snapshot, records);
    let form = to_value(&sample).unwrap();
    for (object, list) in lists {
        assert_eq!(form.pointer(list).unwrap()["object"], object);
    }
    assert_eq!(
        to_value(EventBatch::new(0, sample.events)).unwrap(),
        json!({"events": form["events"], "lost": 2})
    );
}

#[test]
fn a_time_that_does_not_fit_is_an_error() {
    let error = |time| to_value(Sample::new(time, Origin::Tree)).unwrap_err();
    assert_eq!(
        error(UNIX_EPOCH - Duration::from_secs(1)).to_string(),
        "the sample's time is before 1970"
    );
    assert_eq!(
        error(UNIX_EPOCH + Duration::from_secs(1 << 40)).to_string(),
        "the sample's time needs more than 64 bits"
    );
}

#[test]
fn nids_nets_and_descriptions_are_read_back() {
    for nid in ["10.0.0.1@o2ib3", "2001:db8::9@tcp", "0@lo", "1f@<17:2>"] {
        round_trip(nid.parse::<Nid>().unwrap(), json!(nid));
    }
    round_trip(Net::new(5, 1), json!("o2ib1"));
    round_trip(Origin::Tree, json!("tree"));
    round_trip([Object::PeerNi, Object::Other], json!(["peer_ni", "other"]));
    round_trip(
        Field {
            name: "min_tx_credits".into(),
            role: Role::File,
            kind: Kind::LowWater,
            ty: Type::Signed,
            bits: 32,
        },
        json!({"name": "min_tx_credits", "role": "file", "kind": "low_water", "type": "signed", "bits": 32}),
    );
}

#[test]
fn bad_text_is_refused_with_its_reason() {
    assert_eq!(
        refusal::<Nid>("storage@tcp"),
        r#""storage@tcp" is not a NID: the address is not numeric"#
    );
    assert_eq!(
        refusal::<Net>("ib"),
        r#""ib" is not a net: unknown type of net"#
    );
    assert!(
        refusal::<Kind>("meter").starts_with("unknown variant `meter`, expected one of `counter`")
    );
}
