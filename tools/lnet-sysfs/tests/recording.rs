// SPDX-License-Identifier: MIT OR Apache-2.0

//! Recordings: whole, cut short, damaged and hostile.

use std::io::Write;
use std::time::{Duration, UNIX_EPOCH};

use lnet_sysfs::recording::{Recording, Ring, Writer};
use lnet_sysfs::{Filter, Origin, Record, Sample, Source, snapshot};
use proptest::prelude::*;
use tempfile::NamedTempFile;

#[path = "support/framed.rs"]
mod framed;
use framed::{FILE_HEADER, framed};

/// A sample with one event, whose sequence is the second plus one.
fn sample(second: u64) -> Sample {
    let records = [
        Record::builder("counters", "lnet").counter("send_length", 64, (1 << 53) + second),
        Record::builder("peer_ni", "lnet")
            .key("primary_nid", "10.0.0.1@tcp")
            .key("peer_nid", "2001:db8::1@o2ib")
            .gauge("available_tx_credits", -56),
        Record::builder("event", "lnet").index("sequence", second + 1),
        Record::builder("of_a_later_module", "kfilnd").text("text", "a\n\"b"),
    ];
    let time = UNIX_EPOCH + Duration::new(1_700_000_000 + second, 123);
    let mut changed = Sample::of(time, Origin::Tree, records.map(|record| record.build()));
    changed.uptime = Duration::new(second, 7);
    changed.warnings = vec!["one".into(), "two".into()];
    changed
}

fn recorded(count: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes).unwrap();
    (0..count).for_each(|second| writer.write(&sample(second)).unwrap());
    bytes
}

/// Every sample, and whether the file is cut short. Damage is an error.
fn read(bytes: &[u8]) -> Result<(Vec<Sample>, bool), Box<dyn std::error::Error>> {
    let file = file(bytes);
    let recording = Recording::open(&file)?;
    let filter = Filter {
        events_after: Some(0),
        ..Filter::all()
    };
    let samples = Source::recorded(recording.clone()).samples(filter, Duration::ZERO)?;
    let samples = samples.collect::<Result<_, _>>()?;
    if recording.gaps().iter().any(|gap| gap.is_damage) {
        return Err("damage".into());
    }
    Ok((samples, recording.is_cut_short()))
}

fn file(bytes: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    file
}

#[test]
fn samples_come_back_as_they_were() {
    assert_eq!(
        read(&recorded(3)).unwrap(),
        ((0..3).map(sample).collect(), false)
    );
}

#[test]
fn cut_anywhere_it_opens_up_to_its_last_whole_sample() {
    let ends = [0, 1, 2].map(|count| recorded(count).len());
    let whole = recorded(2);
    for length in ends[1]..=whole.len() {
        let expected: Vec<_> = (0..2)
            .filter(|second| ends[*second as usize + 1] <= length)
            .map(sample)
            .collect();
        assert_eq!(
            read(&whole[..length]).unwrap(),
            (expected.clone(), !ends.contains(&length)),
            "{length}"
        );
        let zero_filled = [&whole[..length], &[0; 5000]].concat();
        assert_eq!(read(&zero_filled).unwrap(), (expected, true), "{length}");
    }
}

#[test]
fn a_flipped_bit_is_noticed_anywhere() {
    let whole = recorded(2);
    for position in 0..whole.len() {
        let mut damaged = whole.clone();
        damaged[position] ^= 1 << (position % 8);
        assert!(read(&damaged).is_err(), "{position}");
    }
}

#[test]
fn each_refusal_names_its_cause() {
    let mut damaged = recorded(3);
    damaged[70] ^= 1;
    for (bytes, cause) in [
        (&b""[..], "not a recording"),
        (b"statistics:\n    msgs_alloc: 0\n", "not a recording"),
        (b"LNETRECD\x03\0\0\0", "has version 3"),
        (FILE_HEADER, "before its first whole sample"),
        (
            &framed(u32::MAX as usize, b""),
            "larger than a recording allows",
        ),
        (&damaged, "is damaged, and has no whole sample"),
    ] {
        let error = Recording::open(file(bytes)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(
        Recording::open("/dev/zero")
            .unwrap_err()
            .to_string()
            .contains("regular file")
    );
}

#[test]
fn gigabytes_of_zeros_are_damage_and_are_not_read() {
    let file = file(&recorded(1));
    file.as_file().set_len(1 << 36).unwrap();
    let recording = Recording::open(&file).unwrap();
    assert_eq!(recording.sample_count(), 1);
    assert!(recording.gaps()[0].is_damage);
}

#[test]
fn a_small_file_cannot_unpack_to_fill_the_memory() {
    let mut one_record = Vec::new();
    snapshot::encode([&Record::builder("empty", "lnet").build()], &mut one_record).unwrap();
    let empty_record = b"\x10\0\0\0\0\0";
    let many_records = [
        &one_record[..one_record.len() - 6],
        &empty_record.repeat(1 << 20),
    ]
    .concat();
    for plain in [vec![0; 65 << 20], many_records] {
        let packed = miniz_oxide::deflate::compress_to_vec(&plain, 1);
        let error = read(&framed(packed.len(), &packed))
            .unwrap_err()
            .to_string();
        assert!(error.contains("larger than a recording allows"), "{error}");
    }
}

#[test]
fn a_source_gives_the_last_sample_or_the_one_asked_for() {
    let file = file(&recorded(5));
    let recording = Recording::open(&file).unwrap();
    let counters = |recording| {
        Source::recorded(recording)
            .sample(&Filter::local())
            .unwrap()
            .counters()
            .map(|counters| Record::clone(counters))
    };
    assert_eq!(
        counters(recording.clone()),
        sample(4).counters().map(|counters| Record::clone(counters))
    );
    assert_eq!(
        counters(recording.clone().at(Duration::from_millis(1500)).unwrap()),
        sample(2).counters().map(|counters| Record::clone(counters))
    );
    assert!(
        recording
            .at(Duration::from_secs(5))
            .unwrap_err()
            .to_string()
            .contains("only 4.0 s long")
    );
}

#[test]
fn samples_that_are_passed_by_hand_on_their_events() {
    let file = file(&recorded(5));
    let source = Source::recorded(Recording::open(&file).unwrap());
    let sequences = |sample: Sample| {
        sample
            .events
            .iter()
            .map(|event| event.sequence)
            .collect::<Vec<_>>()
    };
    let samples = source
        .samples(Filter::events_after(0), Duration::from_secs(2))
        .unwrap();
    assert_eq!(
        samples
            .map(|sample| sequences(sample.unwrap()))
            .collect::<Vec<_>>(),
        [vec![1], vec![2, 3], vec![4, 5]]
    );
    assert_eq!(
        sequences(source.sample(&Filter::events_after(2)).unwrap()),
        [3, 4, 5]
    );
}

/// The seconds of the samples that can be read.
fn seconds(recording: &Recording) -> Vec<u64> {
    let samples = Source::recorded(recording.clone())
        .samples(Filter::local(), Duration::ZERO)
        .unwrap();
    samples
        .map(|sample| sample.unwrap().uptime.as_secs())
        .collect()
}

/// With enough peers that a whole sample serves for many stretches.
fn large(second: u64) -> Sample {
    let mut sample = sample(second);
    for number in 0..200_u64 {
        let count = number.wrapping_mul(0x9e37_79b9_7f4a_7c15) + u64::from(number == 7) * second;
        sample.push(
            &Record::builder("of_many", "lnet")
                .index("id", number)
                .counter("count", 64, count)
                .build(),
        );
    }
    sample
}

fn written(samples: impl IntoIterator<Item = Sample>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes).unwrap();
    samples
        .into_iter()
        .for_each(|sample| writer.write(&sample).unwrap());
    bytes
}

/// Where each frame of version 2 starts, and its kind, by the manual's description.
fn frames(bytes: &[u8]) -> Vec<(usize, u8)> {
    let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
    let starts = std::iter::successors(Some(12), |at| {
        Some(at + 50 + word(at + 33) + word(at + 37)).filter(|next| *next < bytes.len())
    });
    starts.map(|at| (at, bytes[at + 4])).collect()
}

#[test]
fn damage_loses_the_rest_of_its_minute_and_says_so() {
    let all: Vec<u64> = (1..=400).map(|number| number * 10).collect();
    let whole = written(all.iter().map(|second| large(*second)));
    let frames = frames(&whole);
    assert!((0..=3).all(|kind| frames.iter().any(|frame| frame.1 == kind)));
    let mut place = 0;
    for (number, (start, kind)) in frames.into_iter().enumerate() {
        if kind == 3 || kind != 0 && number % 23 == 0 {
            let mut damaged = whole.clone();
            damaged[start + [2, 20, 52][number % 3]] ^= 4;
            let file = file(&damaged);
            let recording = Recording::open(&file).unwrap();
            let lost = if kind == 3 {
                0..0
            } else {
                place..(place / 6 + 1) * 6
            };
            let kept = (0..all.len())
                .filter(|place| !lost.contains(place))
                .map(|place| all[place]);
            assert_eq!(
                seconds(&recording),
                kept.collect::<Vec<_>>(),
                "frame {number}"
            );
            if kind != 3 {
                let [gap] = recording.gaps()[..] else {
                    panic!("{:?}", recording.gaps())
                };
                let time = |place: usize| all.get(place).map(|second| sample(*second).time);
                assert_eq!(
                    (gap.is_damage, gap.after, gap.before),
                    (true, time(lost.start - 1), time(lost.end))
                );
            }
        }
        place += usize::from(kind != 3);
    }
}

#[test]
fn damage_that_starts_in_an_index_and_reaches_a_sample_says_so() {
    let mut bytes = written((1..=400).map(|number| large(number * 10)));
    let frames = frames(&bytes);
    let index = frames.iter().position(|frame| frame.1 == 3).unwrap();
    // The index frame's header stays, and the next frame's is lost.
    bytes[frames[index].0 + 52..frames[index + 1].0 + 20].fill(0);
    let file = file(&bytes);
    let recording = Recording::open(&file).unwrap();
    assert!(seconds(&recording).len() < 400);
    assert!(recording.gaps().iter().any(|gap| gap.is_damage));
}

#[test]
fn the_end_is_read_without_the_frames_before_it() {
    let mut bytes = written((1..=800).map(|number| large(number * 10)));
    let frames = frames(&bytes);
    for (start, _) in frames[..700]
        .iter()
        .filter(|(_, kind)| [1, 2].contains(kind))
    {
        bytes[*start..start + 50].fill(0xaa);
    }
    let file = file(&bytes);
    let end = Recording::open(&file)
        .unwrap()
        .at(Duration::from_secs(7970))
        .unwrap();
    assert_eq!(
        (end.sample_count(), seconds(&end), end.gaps()),
        (800, vec![7980, 7990, 8000], vec![])
    );
}

#[test]
fn a_clock_that_is_set_keeps_the_order_and_the_offsets() {
    let shifted = |second: u64, by: i64| {
        let mut changed = sample(second);
        changed.time = sample((100 + second as i64 + by) as u64).time;
        changed
    };
    let file = file(&written((1..=30).map(|second| {
        shifted(second, [0, -8, 5000][(second as usize - 1) / 10])
    })));
    let recording = Recording::open(&file).unwrap();
    assert_eq!(seconds(&recording), (1..=30).collect::<Vec<_>>());
    assert_eq!(
        (recording.length().as_secs(), recording.gaps()),
        (29, vec![])
    );
    assert_eq!(
        recording.offsets(sample(105).time),
        [4, 12].map(Duration::from_secs)
    );
    assert_eq!(
        seconds(&recording.at(Duration::from_secs(27)).unwrap()),
        [28, 29, 30]
    );
}

#[test]
fn lost_events_are_counted() {
    let file = file(&written([0, 1, 7].map(sample)));
    let samples = Source::recorded(Recording::open(&file).unwrap())
        .samples(Filter::events_after(0), Duration::ZERO)
        .unwrap();
    let last_warnings: Vec<_> = samples
        .map(|sample| sample.unwrap().warnings.pop().unwrap())
        .collect();
    assert_eq!(last_warnings, ["two", "two", "5 events are lost"]);
}

#[test]
fn an_event_that_was_stored_twice_is_read_once_unless_the_module_was_reloaded() {
    let event = |&(sequence, time): &(u64, i64)| {
        Record::builder("event", "lnet")
            .index("sequence", sequence)
            .gauge("time_ns", time)
            .build()
    };
    let stored: [&[_]; 3] = [
        &[(1, 10), (2, 20)],
        &[(1, 10), (2, 20), (3, 30)],
        &[(1, 40)],
    ];
    let samples = (0..).zip(stored).map(|(second, events)| {
        Sample::of(
            sample(second).time,
            Origin::Snapshot,
            events.iter().map(event),
        )
    });
    let file = file(&written(samples));
    let last = Source::recorded(Recording::open(&file).unwrap())
        .sample(&Filter::events_after(0))
        .unwrap();
    assert_eq!(
        last.events
            .iter()
            .map(|event| event.time_ns().unwrap())
            .collect::<Vec<_>>(),
        [10, 20, 30, 40]
    );
}

#[test]
fn a_ring_keeps_the_latest_within_its_size_across_a_restart() {
    const SIZE: u64 = 40_000;
    let directory = tempfile::tempdir().unwrap();
    let foreign = directory.path().join("ring-1.lnetrec");
    std::fs::write(&foreign, "").unwrap();
    let size = || {
        std::fs::read_dir(&directory)
            .unwrap()
            .map(|file| file.unwrap().metadata().unwrap().len())
            .sum::<u64>()
    };
    for part in [1..=500, 601..=620] {
        let mut ring = Ring::open(&directory, SIZE, Duration::from_secs(3600)).unwrap();
        assert!(Ring::open(&directory, SIZE, Duration::MAX).is_err());
        for second in part {
            ring.write(&sample(second)).unwrap();
            assert!(size() <= SIZE);
        }
    }
    let recording = Recording::open(&directory).unwrap();
    let kept = seconds(&recording);
    assert_eq!(kept, (kept[0]..=500).chain(601..=620).collect::<Vec<_>>());
    assert!(size() > SIZE * 3 / 4 && foreign.exists());
    let [gap] = recording.gaps()[..] else {
        panic!("{:?}", recording.gaps())
    };
    assert_eq!((gap.is_damage, gap.after), (false, Some(sample(500).time)));
}

#[test]
fn a_ring_removes_what_is_too_old() {
    let directory = tempfile::tempdir().unwrap();
    for second in [1, 90_000, 90_001] {
        let uptime = Duration::from_secs(second);
        let mut ring = Ring::open(&directory, 1 << 20, DAY).unwrap();
        ring.write(&{
            let mut changed = sample(second);
            changed.uptime = uptime;
            changed
        })
        .unwrap();
        assert_eq!(ring.reach(), None);
    }
    assert_eq!(
        seconds(&Recording::open(&directory).unwrap()),
        [90_000, 90_001]
    );
}

const DAY: Duration = Duration::from_secs(86_400);

#[test]
fn neither_a_clock_nor_days_of_being_down_nor_a_kill_cost_a_ring_a_sample() {
    let directory = tempfile::tempdir().unwrap();
    for (second, uptime) in [(1, 500), (900_000, 510), (1_800_000, 30)] {
        let uptime = Duration::from_secs(uptime);
        let mut ring = Ring::open(&directory, 1 << 20, DAY).unwrap();
        ring.write(&{
            let mut changed = sample(second);
            changed.uptime = uptime;
            changed
        })
        .unwrap();
        for file in std::fs::read_dir(&directory).unwrap() {
            let file = std::fs::File::open(file.unwrap().path()).unwrap();
            file.set_modified(std::time::UNIX_EPOCH).unwrap();
        }
    }
    std::fs::write(directory.path().join("ring-0000000004.lnetrec"), "").unwrap();
    let recording = Recording::open(&directory).unwrap();
    assert_eq!(seconds(&recording), [500, 510, 30]);
    assert!(recording.gaps().iter().all(|gap| !gap.is_damage));
}

fn any_record() -> impl Strategy<Value = Record> {
    let number = prop_oneof![0..3_u64, any::<u64>()];
    (0..3_u8, 0..6_u64, number, any::<i64>(), "[aé\0]{0,3}").prop_map(
        |(schema, id, count, level, text)| {
            let builder = Record::builder(["one", "other"][usize::from(schema % 2)], "lnet")
                .index("id", id)
                .counter("count", 64, count);
            if schema == 2 {
                builder.build()
            } else {
                builder.text("text", &text).gauge("level", level).build()
            }
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(988), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_series_comes_back_as_it_was(series in prop::collection::vec((0..90_u64, prop::collection::vec(any_record(), 0..8)), 1..8)) {
        let samples = series.into_iter().map(|(second, records)| Sample::of(UNIX_EPOCH + Duration::from_secs(second), Origin::Snapshot, records));
        let samples: Vec<_> = samples.collect();
        prop_assert_eq!(read(&written(samples.clone())).unwrap(), (samples, false));
    }

    #[test]
    fn changes_that_make_no_sense_are_an_error_or_a_sample(changes in prop::collection::vec(prop_oneof![0..6_u8, any::<u8>()], 0..24)) {
        let first = recorded(1);
        let outcome = read(&framed::followed_by_changes(&first, &zstd::bulk::compress(&changes, 1).unwrap()));
        prop_assert!(outcome.map_or(true, |(samples, _)| samples.len() == 2));
    }
}
