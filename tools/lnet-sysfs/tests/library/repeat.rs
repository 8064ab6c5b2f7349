// SPDX-License-Identifier: MIT OR Apache-2.0

use std::time::UNIX_EPOCH;

use lnet_sysfs::snapshot::{SampleDecoder, encode};
use lnet_sysfs::{Origin, Record, Sample};
use proptest::prelude::*;
use proptest::sample::Index;

/// An object. There are so few keys that many come twice.
#[derive(Clone, Debug)]
struct Row {
    object: &'static str,
    module: &'static str,
    keys: [u8; 3],
    count: u64,
}

impl Row {
    fn record(&self, counter: &str) -> Record {
        let nid = |key| match key {
            0 => "unreadable".into(),
            _ => format!("10.0.0.{}@tcp", u32::from(key) * 3),
        };
        let [first, second, id] = self.keys;
        let keys = match self.object {
            "peer_ni" => ["primary_nid", "peer_nid"],
            _ => ["peer_nid", "local_nid"],
        };
        Record::builder(self.object, self.module)
            .key(keys[0], &nid(first))
            .key(keys[1], &nid(second))
            .index("id", id.into())
            .counter(counter, 64, self.count)
            .build()
    }
}

#[derive(Clone, Debug)]
enum Change {
    Add(Index, Row),
    Remove(Index),
    Count(Index, u64),
    Rekey(Index, u8),
    Swap(Index, Index),
    Truncate(Index),
    /// Another module gives the same bytes another meaning.
    Reload,
    /// A snapshot ends early.
    Fail(Index),
}

fn row() -> impl Strategy<Value = Row> {
    let objects = ["peer_ni", "lnd_peer", "conn", "failed_peer", "gadget"];
    let object = prop::sample::select(objects.to_vec());
    let module = prop::sample::select(vec!["ko2iblnd", "ksocklnd"]);
    (object, module, [0..6u8, 1..3u8, 0..2u8], 0..3u64).prop_map(|(object, module, keys, count)| {
        Row {
            object,
            module,
            keys,
            count,
        }
    })
}

fn change() -> impl Strategy<Value = Change> {
    let index = any::<Index>;
    prop_oneof![
        8 => (index(), row()).prop_map(|(at, row)| Change::Add(at, row)),
        6 => index().prop_map(Change::Remove),
        6 => (index(), 0..300u64).prop_map(|(at, count)| Change::Count(at, count)),
        4 => (index(), 0..6u8).prop_map(|(at, key)| Change::Rekey(at, key)),
        6 => (index(), index()).prop_map(|(a, b)| Change::Swap(a, b)),
        1 => index().prop_map(Change::Truncate),
        1 => Just(Change::Reload),
        1 => index().prop_map(Change::Fail),
    ]
}

fn snapshot(rows: &[Row], counter: &str) -> (Vec<Record>, Vec<u8>) {
    let records: Vec<_> = rows.iter().map(|row| row.record(counter)).collect();
    let mut bytes = Vec::new();
    encode(&records, &mut bytes).unwrap();
    (records, bytes)
}

#[test]
fn only_the_records_that_changed_are_decoded_again() {
    let peer = |key| Row {
        object: "peer_ni",
        module: "lnet",
        keys: [key, key, 0],
        count: 0,
    };
    let mut rows = [5, 2, 7, 1, 3, 6].map(peer);
    let mut decoder = SampleDecoder::default();
    let mut decode = |rows: &[Row]| {
        let (_, bytes) = snapshot(rows, "send_count");
        decoder.decode(UNIX_EPOCH, bytes.as_slice()).unwrap()
    };
    let before = decode(&rows);
    rows[1].count = 1;
    let after = decode(&rows);

    let memory = |record: &Record| record.text("peer_nid").unwrap().as_ptr();
    let pairs = before.records().zip(after.records());
    let is_shared: Vec<_> = pairs.map(|(a, b)| memory(a) == memory(b)).collect();
    assert_eq!(is_shared, [true, false, true, true, true, true]);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_repeated_sample_is_the_whole_one(
        mut rows in prop::collection::vec(row(), 0..30),
        rounds in prop::collection::vec(prop::collection::vec(change(), 0..4), 1..12),
    ) {
        let mut decoder = SampleDecoder::default();
        let mut counters = ["send_count", "recv_count"];
        let mut samples = Vec::new();
        for changes in rounds {
            for change in changes {
                let len = rows.len();
                match change {
                    Change::Add(at, row) => rows.insert(at.index(len + 1), row),
                    Change::Reload => counters.reverse(),
                    Change::Fail(at) => {
                        let (_, bytes) = snapshot(&rows, counters[0]);
                        let cut = &bytes[..at.index(bytes.len())];
                        prop_assert!(decoder.decode(UNIX_EPOCH, cut).is_err());
                    }
                    _ if len == 0 => {}
                    Change::Remove(at) => _ = rows.remove(at.index(len)),
                    Change::Count(at, count) => rows[at.index(len)].count = count,
                    Change::Rekey(at, key) => rows[at.index(len)].keys[0] = key,
                    Change::Swap(a, b) => rows.swap(a.index(len), b.index(len)),
                    Change::Truncate(at) => rows.truncate(at.index(len)),
                }
            }
            let (records, bytes) = snapshot(&rows, counters[0]);
            let repeated = decoder.decode(UNIX_EPOCH, bytes.as_slice()).unwrap();
            samples.push((repeated, Sample::of(UNIX_EPOCH, Origin::Snapshot, records)));
        }
        // At the end, so that a later sample that changed an earlier one would show.
        for (repeated, whole) in samples {
            prop_assert_eq!(repeated, whole);
        }
    }
}
