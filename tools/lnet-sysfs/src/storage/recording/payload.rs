// SPDX-License-Identifier: MIT OR Apache-2.0

//! From a sample to the payload of a frame, and back.

use std::io;
use std::time::Duration;

use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};

use super::changes::State;
use super::frame::{Clocks, Header, Kind};
use super::{LOG, MAX_MEMORY, MAX_STORED, invalid, too_large};
use crate::storage::snapshot::{self, Decoder};
use crate::{Object, Origin, Record, RecordBuilder, Sample};

const COMPRESSION_LEVEL: i32 = 3;

const MODULE: &str = "recording";
const ORIGINS: [(Origin, &str); 3] = [
    (Origin::Snapshot, "snapshot"),
    (Origin::Tree, "tree"),
    (Origin::Stock, "stock"),
];

fn is_logged(record: &Record) -> bool {
    let schema = record.schema();
    schema.object() == Object::Event || schema.object() == Object::Other && schema.module() == LOG
}

/// The new state, the log and the body.
pub fn pack(sample: &Sample, base: &State) -> io::Result<(State, Vec<u8>, Vec<u8>)> {
    let notes = notes(sample);
    let (logged, kept): (Vec<_>, Vec<_>) = sample
        .records()
        .chain(&notes)
        .partition(|record| is_logged(record));
    let (state, changes) = base.changes_to(&kept)?;
    let mut log = Vec::new();
    if logged.iter().map(|record| record.memory()).sum::<usize>() > MAX_MEMORY {
        return Err(too_large());
    } else if !logged.is_empty() {
        snapshot::encode(logged, &mut log)?;
        log = compress(&log)?;
    }
    Ok((state, log, compress(&changes)?))
}

fn compress(plain: &[u8]) -> io::Result<Vec<u8>> {
    let packed = zstd::bulk::compress(plain, COMPRESSION_LEVEL)?;
    (plain.len().max(packed.len()) <= MAX_STORED)
        .then_some(packed)
        .ok_or_else(too_large)
}

fn decompress(packed: &[u8]) -> io::Result<Vec<u8>> {
    let length = zstd::zstd_safe::get_frame_content_size(packed)
        .ok()
        .flatten();
    match length.ok_or_else(does_not_unpack)? {
        length if length > MAX_STORED as u64 => Err(too_large()),
        length => zstd::bulk::decompress(packed, length as usize).map_err(|_| does_not_unpack()),
    }
}

fn inflate(packed: &[u8]) -> io::Result<Vec<u8>> {
    decompress_to_vec_with_limit(packed, MAX_STORED).map_err(|error| match error.status {
        TINFLStatus::HasMoreOutput => too_large(),
        _ => does_not_unpack(),
    })
}

fn does_not_unpack() -> io::Error {
    invalid("a sample does not unpack")
}

fn decode(plain: &[u8], is_wanted: fn(&Record) -> bool) -> io::Result<Vec<Record>> {
    let malformed = |error: crate::Error| invalid(error.to_string());
    let mut decoder = Decoder::new(plain).map_err(malformed)?;
    let (mut records, mut spare_memory) = (Vec::new(), MAX_MEMORY);
    while let Some(record) = decoder.next_record().map_err(malformed)? {
        spare_memory = spare_memory
            .checked_sub(record.memory())
            .ok_or_else(too_large)?;
        records.extend(is_wanted(record).then(|| record.clone()));
    }
    Ok(records)
}

/// A frame's events, and its other records that are stored once.
pub fn log(header: &Header, payload: &[u8]) -> io::Result<Vec<Record>> {
    match (header.kind, header.log_length as usize) {
        (Kind::Snapshot, _) => decode(&inflate(payload)?, is_logged),
        (_, 0) => Ok(Vec::new()),
        (_, length) => decode(&decompress(&payload[..length])?, is_logged),
    }
}

/// Every record of a frame of version 1.
pub fn snapshot(payload: &[u8]) -> io::Result<Vec<Record>> {
    decode(&inflate(payload)?, |_| true)
}

/// The last whole sample and the last sample of all, each with its frame's checksum.
#[derive(Default)]
pub struct Bases {
    pub whole: Option<(u32, State)>,
    pub previous: Option<(u32, State)>,
}

impl Bases {
    /// Makes a frame of version 2 the previous one. False if the sample that it changes is missing.
    pub fn advance(&mut self, header: &Header, payload: &[u8]) -> io::Result<bool> {
        let is_base = |(checksum, _): &(u32, State)| *checksum == header.base;
        let base = match header.kind {
            Kind::Whole => Some(Default::default()),
            Kind::SinceWhole => self.whole.as_ref().filter(|whole| is_base(whole)).cloned(),
            Kind::SincePrevious => self.previous.take_if(|previous| is_base(previous)),
            Kind::Index | Kind::Snapshot => None,
        };
        let Some((_, base)) = base else {
            return Ok(false);
        };
        self.previous = None;
        self.whole.take_if(|_| header.kind == Kind::Whole);
        let state = base.apply(&decompress(&payload[header.log_length as usize..])?)?;
        self.previous = Some((header.checksum, state));
        if header.kind == Kind::Whole {
            self.whole.clone_from(&self.previous);
        }
        Ok(true)
    }

    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.previous.iter().flat_map(|(_, state)| state.records())
    }
}

/// Its events stay in their order, as their sequence starts again when the module is reloaded.
pub fn sample<'a>(clocks: Clocks, records: impl Iterator<Item = &'a Record>) -> Sample {
    let mut sample = Sample::new(clocks.time(), Origin::Snapshot);
    sample.uptime = Duration::from_nanos(clocks.uptime);
    for record in records {
        if record.schema().module() == MODULE {
            apply_note(&mut sample, record);
        } else {
            sample.push(record);
        }
    }
    let events = std::mem::take(&mut sample.events);
    sample.sort();
    Sample { events, ..sample }
}

fn notes(sample: &Sample) -> Vec<Record> {
    let origin = ORIGINS.iter().find(|(origin, _)| *origin == sample.origin);
    let about =
        Record::builder("sample", MODULE).text("origin", origin.map_or("", |(_, name)| name));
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
            sample.uptime = note
                .unsigned("uptime_ns")
                .map_or(sample.uptime, Duration::from_nanos);
        }
        _ => {}
    }
}
