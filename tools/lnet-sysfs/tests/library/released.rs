// SPDX-License-Identifier: MIT OR Apache-2.0

//! A program written for release 0.1.0, which uses each of its public items.
//!
//! If a change makes it fail to compile or to pass, mend the library and leave this file alone.
//! Struct literals and matches without `_` are here because they break when a member is added.

use std::fmt::{Debug, Display};
use std::fs;
use std::hash::Hash;
use std::io::{self, Cursor};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use lnet_sysfs::layout::{self, EVERYTHING, Entry, Form, PEER, Section};
use lnet_sysfs::recording::{Frame, Reader, Recording, Writer};
use lnet_sysfs::snapshot::{self, Decoder};
use lnet_sysfs::{
    Change, Closed, Conn, Deleted, Error, Event, EventBatch, EventWatch, Field, Filter, Interval,
    Kind, LndPeer, Net, Ni, NiCpt, Nid, Object, Origin, PeerNi, Record, RecordBuilder, Report,
    Result, Role, RouterPool, Sample, Samples, Schema, Source, Type, Value, stock,
};
use tempfile::TempDir;

const LOCAL: &str = "10.0.0.1@o2ib";
const REMOTE: &str = "10.0.0.9@o2ib";

fn nid(text: &str) -> Nid {
    text.parse().unwrap()
}

fn at(seconds: u64) -> SystemTime {
    UNIX_EPOCH + Duration::from_secs(seconds)
}

/// A record with the keys of every object, and a counter that rises by 10 a second.
fn record(object: &str, module: &str, seconds: u64) -> Record {
    let builder: RecordBuilder = Record::builder(object, module);
    builder
        .key("primary_nid", REMOTE)
        .key("peer_nid", REMOTE)
        .key("local_nid", LOCAL)
        .key("pool", "tiny")
        .index("cpt", 1)
        .index("id", 2)
        .index("sequence", 3)
        .counter("send_count", 32, 10 * seconds)
        .gauge("credits", -4)
        .text("state", "up")
        .field("gateway", Role::Parent, Kind::Gauge, 32, Value::Unsigned(1))
        .build()
}

fn sample(seconds: u64) -> Sample {
    let (local, peer) = (nid(LOCAL), nid(REMOTE));
    let lnet = |object| record(object, "lnet", seconds);
    let lnd = |object| record(object, "ko2iblnd", seconds);
    Sample {
        time: at(seconds),
        uptime: Duration::ZERO,
        origin: Origin::Snapshot,
        warnings: Vec::<String>::new(),
        node: Some(lnet("node")),
        counters: Some(lnet("counters")),
        nis: vec![Ni {
            nid: local,
            record: lnet("ni"),
        }],
        ni_cpts: vec![NiCpt {
            nid: local,
            cpt: 1_u64,
            record: lnet("ni_cpt"),
        }],
        router_pools: vec![RouterPool {
            cpt: 1_u64,
            pool: String::from("tiny"),
            record: lnet("router_pool"),
        }],
        peer_nis: vec![PeerNi {
            primary: peer,
            nid: peer,
            record: lnet("peer_ni"),
        }],
        lnds: vec![lnd("lnd")],
        lnd_peers: vec![LndPeer {
            peer,
            local,
            record: lnd("lnd_peer"),
        }],
        conns: vec![Conn {
            peer,
            local,
            id: 2_u64,
            record: lnd("conn"),
        }],
        failed_peers: vec![LndPeer {
            peer,
            local,
            record: lnd("failed_peer"),
        }],
        events: vec![Event {
            sequence: 3_u64,
            record: lnet("event"),
        }],
        other: vec![lnet("gadget")],
    }
}

fn everything() -> Filter {
    Filter {
        local: true,
        peers: true,
        lnd_peers: true,
        conns: true,
        events_after: Some(0_u64),
        peer: None::<Nid>,
        net: None::<Net>,
    }
}

/// Compiles only if each type has each trait.
macro_rules! have {
    ([$($bounds:tt)*]: $($type:ty),*) => {
        const _: () = {
            const fn has<T: $($bounds)*>() {}
            $(has::<$type>();)*
        };
    };
}

have!([Copy + Debug + Display + Ord + Hash + Send + Sync]: Nid, Net);
have!([Copy + Debug + Eq + Hash + Send + Sync]: Object, Role, Kind, Type);
have!([Copy + Debug + Eq + Send + Sync]: Origin, Filter, Value<'_>, Form, Closed, Deleted);
have!([Copy + Send + Sync]: Interval<'_>, Change<'_>);
have!([Copy + Debug + Send + Sync]: Entry);
have!([Clone + Debug + Eq + Send + Sync + UnwindSafe + RefUnwindSafe]:
    Sample, Record, Ni, NiCpt, RouterPool, PeerNi, LndPeer, Conn, Event, EventBatch, Report, Field);
have!([Clone + Debug + Send + Sync]: Source, Recording);
have!([Debug + Eq + Send + Sync]: Schema);
have!([Debug + Send + Sync]: Section, EventWatch);
have!([Default]: Filter, Source);
have!([Hash]: Field);
have!([Send + Sync]: Samples, RecordBuilder, Frame, Decoder<fs::File>, Reader<fs::File>, Writer<fs::File>);
have!([std::error::Error + Send + Sync + 'static]: Error);

// These need a running kernel, or depend on the machine.
const _: fn(&mut EventWatch) -> Result<EventBatch> = EventWatch::read;
const _: fn(&EventWatch) -> Result<()> = EventWatch::wait;
const _: fn() -> Option<Command> = stock::command;

#[test]
fn nids_and_nets() -> Result<()> {
    const O2IB: Net = Net::new(5, 1);
    assert_eq!("o2ib1".parse::<Net>()?, O2IB);
    assert_eq!(
        (O2IB.kind(), O2IB.number(), O2IB.type_name()),
        (5_u8, 1_u16, Some("o2ib"))
    );
    assert_eq!(Nid::resolve("10.0.0.1")?.net(), Net::TCP);
    assert_eq!(nid("0@lo").net(), Net::LOOPBACK);
    assert!(nid("0@lo").is_loopback() && nid("2001:db8::9@tcp").is_long());
    assert_eq!(Nid::expand_list("[1-2]@gni")?, ["1@gni", "2@gni"]);
    assert_eq!(
        Nid::resolve_list("[1-2]@gni")?,
        [nid("1@gni"), nid("2@gni")]
    );
    Ok(())
}

#[test]
fn a_records_getters_are_reached_through_each_object() {
    macro_rules! check {
        ($($object:expr),*) => {$(
            let object = &$object;
            let _: &Record = object;
            let schema: &Arc<Schema> = object.schema();
            assert_eq!(object.get("credits"), Some(Value::Signed(-4)));
            assert_eq!(object.at(schema.position("id").unwrap()), Some(Value::Unsigned(2)));
            assert_eq!(object.unsigned("send_count"), Some(10_u64));
            assert_eq!(object.signed("credits"), Some(-4_i64));
            assert_eq!(object.text("state"), Some("up"));
            assert_eq!(object.nid("local_nid"), Some(nid(LOCAL)));
            let last: Option<(&Field, Value<'_>)> = object.fields().last();
            assert_eq!(last.unwrap().0.name, "gateway");
        )*};
    }
    let all = sample(1);
    check!(
        all.nis[0],
        all.ni_cpts[0],
        all.router_pools[0],
        all.peer_nis[0]
    );
    check!(all.lnds[0], all.lnd_peers[0], all.conns[0], all.events[0]);
}

#[test]
fn values_and_schemas() {
    let values = [
        Value::Unsigned(1_u64),
        Value::Signed(-1_i64),
        Value::Text("up"),
    ];
    assert_eq!(values.map(Value::number), [Some(1_i128), Some(-1), None]);
    assert_eq!(values.map(Value::text), [None, None, Some("up")]);
    assert_eq!(values.map(|value| value.to_string()), ["1", "-1", "up"]);

    let field = Field {
        name: String::from("id"),
        role: Role::Key,
        kind: Kind::Setting,
        ty: Type::Unsigned,
        bits: 64_u8,
    };
    let schema = Schema::new("conn", "ksocklnd", vec![field.clone()]);
    assert_eq!(
        (schema.object(), schema.name(), schema.module()),
        (Object::Conn, "conn", "ksocklnd")
    );
    assert_eq!(
        (schema.fields(), schema.position("id")),
        (&[field][..], Some(0_usize))
    );
}

#[test]
fn enums_have_these_variants_and_no_others() {
    macro_rules! numbered {
        ($($variant:path = $number:literal),*) => {
            for variant in [$($variant),*] {
                assert_eq!(variant as u8, match variant { $($variant => $number),* });
            }
        };
    }
    numbered!(Role::Key = 0, Role::File = 1, Role::Parent = 2);
    numbered!(
        Kind::Counter = 0,
        Kind::Gauge = 1,
        Kind::LowWater = 2,
        Kind::HighWater = 3,
        Kind::Setting = 4
    );
    numbered!(Type::Unsigned = 0, Type::Signed = 1, Type::Text = 2);
    numbered!(Origin::Snapshot = 0, Origin::Tree = 1, Origin::Stock = 2);
    numbered!(
        Form::Plain = 0,
        Form::Flag = 1,
        Form::Bracketed = 2,
        Form::Interface = 3,
        Form::Nids = 4
    );
    numbered!(Deleted::All = 0, Deleted::PrimaryKept = 1);
    const _: fn(Closed) -> Option<Nid> = |closed| match closed {
        Closed::Alone => None,
        Closed::WithSiblings(nid) => Some(nid),
    };
    const _: fn(Value<'_>) -> Type = |value| match value {
        Value::Unsigned(_) => Type::Unsigned,
        Value::Signed(_) => Type::Signed,
        Value::Text(_) => Type::Text,
    };

    for record in sample(0).records() {
        let object = record.schema().object();
        let name = match object {
            Object::Node => "node",
            Object::Counters => "counters",
            Object::Ni => "ni",
            Object::NiCpt => "ni_cpt",
            Object::RouterPool => "router_pool",
            Object::PeerNi => "peer_ni",
            Object::Lnd => "lnd",
            Object::LndPeer => "lnd_peer",
            Object::Conn => "conn",
            Object::FailedPeer => "failed_peer",
            Object::Event => "event",
            Object::Other => "other",
        };
        assert_eq!(object.name(), name);
        assert_eq!(record.schema().name().replace("gadget", "other"), name);
    }
}

#[test]
fn samples_and_filters() {
    let (local, peer, whole) = (nid(LOCAL), nid(REMOTE), sample(1));
    assert_eq!(whole.records().count(), 12);
    assert_eq!(
        Sample::of(at(1), Origin::Snapshot, whole.records().cloned()),
        whole
    );
    let mut copy = Sample::new(at(1), Origin::Snapshot);
    whole.records().for_each(|record| copy.push(record));
    copy.sort();
    assert_eq!(copy, whole);

    assert!(whole.configured());
    assert_eq!(whole.peers().collect::<Vec<&[PeerNi]>>(), [&whole.peer_nis]);
    assert_eq!(whole.peer(peer), whole.peer_nis);
    assert_eq!(whole.ni(local), whole.nis.first());
    assert_eq!(whole.cpts_of(local), whole.ni_cpts);
    assert_eq!(whole.lnd("ko2iblnd"), whole.lnds.first());
    assert_eq!(whole.lnd_peers_of(peer), whole.lnd_peers);
    assert_eq!(whole.conns_of(peer, local), whole.conns);

    assert_eq!(
        Filter {
            events_after: Some(0),
            ..Filter::all()
        },
        everything()
    );
    assert!(Filter::local().wants(Object::Ni) && !Filter::local().wants(Object::Conn));
    copy.retain(&Filter::events_after(2));
    assert_eq!(copy.records().count(), 1);
    assert_eq!(
        EventBatch::new(1, copy.events),
        EventBatch {
            events: whole.events,
            lost: 1_u64
        }
    );
}

#[test]
fn intervals() {
    fn deltas<'a, T: 'a>(pairs: impl Iterator<Item = (&'a T, Change<'a>)>) -> Vec<Option<u64>> {
        pairs
            .map(|(_, change)| change.delta("send_count"))
            .collect()
    }
    let (before, after) = (sample(1), sample(3));
    let interval = Interval::new(&before, &after);
    assert_eq!(interval.elapsed(), Duration::from_secs(2));
    assert!(!interval.was_reset("lnet"));
    assert_eq!(deltas::<Record>(interval.lnds()), [Some(20)]);
    assert_eq!(deltas::<Ni>(interval.nis()), [Some(20)]);
    assert_eq!(deltas::<PeerNi>(interval.peer_nis()), [Some(20)]);
    assert_eq!(deltas::<LndPeer>(interval.lnd_peers()), [Some(20)]);
    assert_eq!(deltas::<LndPeer>(interval.failed_peers()), [Some(20)]);
    assert_eq!(deltas::<Conn>(interval.conns()), [Some(20)]);

    let counters: Change<'_> = interval.counters().unwrap();
    assert_eq!(counters.rate("send_count"), Some(10_f64));
    let ends: (Option<&Record>, &Record) = (counters.before, counters.after);
    assert_eq!(ends.0, before.counters.as_ref());
    assert_eq!(Some(ends.1), after.counters.as_ref());
    assert_eq!(
        interval.change(None, &after.nis[0]).delta("send_count"),
        Some(30)
    );
}

#[test]
fn the_layout() {
    const OWN: &[Section] = &[Section {
        title: Some("own"),
        level: EVERYTHING,
        entries: &[Entry {
            field: "depth",
            key: "queue depth",
            kind: Kind::Gauge,
            ty: Type::Signed,
            bits: 32_u8,
            form: Form::Plain,
        }],
        prefix: Some("own_"),
    }];
    assert_eq!(EVERYTHING, 4_u32);
    assert_eq!(layout::find(OWN, "depth").unwrap().key, "queue depth");
    assert_eq!(layout::find(PEER, "multi_rail").unwrap().form, Form::Flag);

    let sections: &'static [Section] = layout::sections(Object::PeerNi);
    let health = sections
        .iter()
        .find(|section| section.title == Some("health stats"))
        .unwrap();
    assert_eq!(
        (health.level, health.prefix, health.entries[0].key),
        (2, None, "health value")
    );
    let entry: &'static Entry = layout::find(sections, "min_tx_credits").unwrap();
    assert_eq!(
        (entry.kind, entry.ty, entry.bits),
        (Kind::LowWater, Type::Signed, 32)
    );
}

#[test]
fn a_copy_of_the_tree() -> Result<()> {
    let root = TempDir::new().unwrap();
    let peer = root
        .path()
        .join(format!("lnet/statistics/peers/{REMOTE}/{REMOTE}"));
    fs::create_dir_all(&peer).unwrap();
    fs::write(peer.join("available_tx_credits"), "-56\n").unwrap();

    let source = Source::at(root.path())?;
    assert!(source.has_module() && source.recording().is_none());
    assert!(Source::new().recording().is_none() && !Source::only(Origin::Stock).has_module());
    let sample = source.sample(&Filter::all())?;
    assert_eq!(sample.peer_nis[0].signed("available_tx_credits"), Some(-56));

    let mut records = Vec::new();
    let peers = Filter {
        peers: true,
        ..Filter::default()
    };
    let report = source.stream(&peers, |record: &Record| records.push(record.clone()))?;
    assert_eq!(
        report,
        Report {
            origin: Origin::Tree,
            warnings: Vec::<String>::new()
        }
    );
    assert_eq!(records, [sample.peer_nis[0].record.clone()]);

    let peer = nid(REMOTE);
    let refusals = [
        Result::<()>::unwrap_err(source.reset()),
        Result::<Deleted>::unwrap_err(source.delete_peer(peer, &[peer], false)),
        Result::<Closed>::unwrap_err(source.close_connection(peer, 2_u64)),
        Result::<EventWatch>::unwrap_err(source.watch_events(0_u64)),
    ];
    for refusal in refusals {
        assert!(matches!(refusal, Error::NotLive(_)), "{refusal}");
    }
    Ok(())
}

#[test]
fn snapshots_and_recordings() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let (record, mut bytes) = (record("conn", "ksocklnd", 1), Vec::new());
    snapshot::encode([&record], &mut bytes)?;
    let mut decoder: Decoder<&[u8]> = Decoder::new(bytes.as_slice())?;
    assert_eq!(decoder.next_record()?, Some(&record));

    let mut bytes = Vec::new();
    let mut writer: Writer<&mut Vec<u8>> = Writer::new(&mut bytes)?;
    writer.write(&sample(1))?;
    writer.write(&sample(3))?;
    let mut reader: Reader<Cursor<&[u8]>> = Reader::new(Cursor::new(bytes.as_slice()))?;
    let frame: Frame = reader.next_frame()?.unwrap();
    assert_eq!((frame.time(), frame.sample()?), (at(1), sample(1)));
    assert!(reader.next_frame()?.is_some() && !reader.is_cut_short());

    let directory = TempDir::new()?;
    let path = directory.path().join("node.lnetrec");
    fs::write(&path, bytes)?;
    let (recording, length) = (Recording::open(&path)?, Duration::from_secs(2));
    assert_eq!(
        (recording.length(), recording.offset(at(3))),
        (length, length)
    );
    assert_eq!(
        (recording.sample_count(), recording.is_cut_short()),
        (2_u64, false)
    );
    let source = Source::recorded(recording.clone());
    let samples: Samples = source.samples(everything(), length)?;
    assert_eq!(samples.collect::<Result<Vec<_>>>()?, [sample(1), sample(3)]);
    let source = Source::recorded(recording.at(Duration::ZERO)?);
    assert_eq!(source.sample(&everything())?, sample(1));
    Ok(())
}

#[test]
fn the_stock_tools_output() -> Result<()> {
    let mut records = Vec::new();
    let visit: &mut dyn FnMut(&Record) = &mut |record| records.push(record.clone());
    let mut warnings: Vec<String> = stock::parse(&["statistics:\n    send_count: 7\n"], visit)?;
    warnings.extend(stock::parse_listing(
        "10.0.0.1@tcp 1 NA -1 8 8 8 -3 -5 0",
        visit,
    ));
    assert_eq!(warnings, [""; 0]);
    assert_eq!(records[0].unsigned("send_count"), Some(7));
    assert_eq!(records[1].signed("available_tx_credits"), Some(-3));
    Ok(())
}

#[test]
fn errors_name_their_subject() {
    let (nid, primary) = (nid("7@gni"), nid("1@gni"));
    let text = || String::from("7@gni");
    let errors = [
        Error::BadNid {
            text: text(),
            reason: String::new(),
        },
        Error::BadNet {
            text: text(),
            reason: "",
        },
        Error::NeedsModule("7@gni"),
        Error::NoSource(text()),
        Error::NoTree(PathBuf::from(text())),
        Error::NotPermitted("7@gni"),
        Error::NoSuchPeer(nid),
        Error::NotPrimary { nid, primary },
        Error::ForeignNid { nid, primary },
        Error::Gateway(nid),
        Error::ForeignConn { id: 2_u64, nid },
        Error::NotLive("7@gni"),
        Error::Snapshot(text()),
        Error::Stock {
            command: text(),
            reason: String::new(),
        },
        Error::Io {
            path: PathBuf::from(text()),
            cause: io::Error::other(""),
        },
    ];
    for error in errors {
        assert!(error.to_string().contains("7@gni"), "{error}");
    }
    assert!(Error::NoSuchConn(77_u64).to_string().contains("77"));
    assert!(Error::NotConfigured.to_string().contains("not configured"));
}
