// SPDX-License-Identifier: MIT OR Apache-2.0

//! What a frame packs: notes about the sample, then its records, as one snapshot.

use std::io;
use std::time::{Duration, SystemTime};

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};

use super::{MAX_STORED, invalid, too_large};
use crate::storage::snapshot::{self, Decoder};
use crate::{Origin, Record, RecordBuilder, Sample};

/// Higher levels take several times as long and save little more.
const COMPRESSION_LEVEL: u8 = 2;
/// The most memory that an unpacked sample takes. A value of one byte becomes eight.
const MAX_MEMORY: usize = 256 << 20;

const MODULE: &str = "recording";
const ORIGINS: [(Origin, &str); 3] = [
    (Origin::Snapshot, "snapshot"),
    (Origin::Tree, "tree"),
    (Origin::Stock, "stock"),
];

pub(super) fn pack(sample: &Sample) -> io::Result<Vec<u8>> {
    let notes = notes(sample);
    let records = || notes.iter().chain(sample.records());

    let mut plain = Vec::new();
    snapshot::encode(records(), &mut plain)?;
    let packed = compress_to_vec(&plain, COMPRESSION_LEVEL);
    if plain.len().max(packed.len()) > MAX_STORED
        || records().map(memory).sum::<usize>() > MAX_MEMORY
    {
        return Err(too_large());
    }
    Ok(packed)
}

pub(super) fn unpack(time: SystemTime, packed: &[u8]) -> io::Result<Sample> {
    let plain =
        decompress_to_vec_with_limit(packed, MAX_STORED).map_err(|error| match error.status {
            TINFLStatus::HasMoreOutput => too_large(),
            _ => invalid("a sample does not unpack"),
        })?;
    let malformed = |error: crate::Error| invalid(error.to_string());
    let mut decoder = Decoder::new(plain.as_slice()).map_err(malformed)?;
    let mut sample = Sample::new(time, Origin::Snapshot);
    let mut spare_memory = MAX_MEMORY;
    while let Some(record) = decoder.next_record().map_err(malformed)? {
        spare_memory = spare_memory
            .checked_sub(memory(record))
            .ok_or_else(too_large)?;
        if record.schema().module() == MODULE {
            apply_note(&mut sample, record);
        } else {
            sample.push(record);
        }
    }
    sample.sort();
    Ok(sample)
}

fn notes(sample: &Sample) -> Vec<Record> {
    let origin = ORIGINS.iter().find(|(origin, _)| *origin == sample.origin);
    let about = Record::builder("sample", MODULE)
        .text("origin", origin.map_or("", |(_, name)| name))
        .gauge(
            "uptime_ns",
            sample.uptime.as_nanos().try_into().unwrap_or(0),
        );
    let warnings = sample
        .warnings
        .iter()
        .map(|text| Record::builder("warning", MODULE).text("text", text));
    [about]
        .into_iter()
        .chain(warnings)
        .map(RecordBuilder::build)
        .collect()
}

/// Notes of a later release are ignored.
fn apply_note(sample: &mut Sample, note: &Record) {
    match note.schema().name() {
        "warning" => sample.warnings.extend(note.text("text").map(String::from)),
        "sample" => {
            let origin = ORIGINS
                .iter()
                .find(|(_, name)| Some(*name) == note.text("origin"));
            sample.origin = origin.map_or(sample.origin, |(origin, _)| *origin);
            sample.uptime = Duration::from_nanos(note.unsigned("uptime_ns").unwrap_or(0));
        }
        _ => {}
    }
}

/// About how many bytes a record takes in a [`Sample`].
fn memory(record: &Record) -> usize {
    const KEYS_AND_POINTERS: usize = 256;
    let values = record
        .fields()
        .map(|(_, value)| size_of::<u64>() + value.text().map_or(0, str::len));
    KEYS_AND_POINTERS + values.sum::<usize>()
}
