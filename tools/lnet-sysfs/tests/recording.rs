// SPDX-License-Identifier: MIT OR Apache-2.0

//! Recordings: whole, cut short, damaged and hostile.

use std::io::{Cursor, Write};
use std::time::{Duration, UNIX_EPOCH};

use lnet_sysfs::recording::{Reader, Recording, Writer};
use lnet_sysfs::{Filter, Origin, Record, Sample, Source, snapshot};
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
    Sample {
        uptime: Duration::new(second, 7),
        warnings: vec!["one".into(), "two".into()],
        ..Sample::of(time, Origin::Tree, records.map(|record| record.build()))
    }
}

fn recorded(count: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes).unwrap();
    (0..count).for_each(|second| writer.write(&sample(second)).unwrap());
    bytes
}

fn read(bytes: &[u8]) -> std::io::Result<(Vec<Sample>, bool)> {
    let mut reader = Reader::new(Cursor::new(bytes))?;
    let mut samples = Vec::new();
    while let Some(frame) = reader.next_frame()? {
        samples.push(frame.sample()?);
    }
    Ok((samples, reader.is_cut_short()))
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
    for length in ends[0]..=whole.len() {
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
fn a_flipped_bit_anywhere_is_refused() {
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
    damaged[recorded(2).len() + 30] ^= 1;
    let advice = format!("`head -c {}` saves the 2 before it", recorded(2).len());
    for (bytes, cause) in [
        (&b""[..], "not a recording"),
        (b"statistics:\n    msgs_alloc: 0\n", "not a recording"),
        (b"LNETRECD\x02\0\0\0", "has version 2"),
        (FILE_HEADER, "before its first whole sample"),
        (
            &framed(u32::MAX as usize, b""),
            "larger than a recording allows",
        ),
        (&damaged, &advice),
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
fn gigabytes_of_zeros_are_refused_without_being_read() {
    let file = file(&recorded(1));
    file.as_file().set_len(1 << 36).unwrap();
    assert!(
        Recording::open(&file)
            .unwrap_err()
            .to_string()
            .contains("damaged")
    );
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
            .counters
    };
    assert_eq!(counters(recording.clone()), sample(4).counters);
    assert_eq!(
        counters(recording.clone().at(Duration::from_millis(1500)).unwrap()),
        sample(2).counters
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
