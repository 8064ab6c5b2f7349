// SPDX-License-Identifier: MIT OR Apache-2.0

//! A sample as C sees it: numbered records, whose strings end in NUL.

use std::collections::{HashMap, HashSet};
use std::ffi::{CString, c_char};
use std::ptr;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, UNIX_EPOCH};

use library::{Filter, Interval, Nid, Record, Role, Value};

use crate::status::{Failure, c_string};

/// One reading. Its records are numbered from 0, and sorted by their keys within each object.
pub struct Sample {
    records: Vec<Record>,
    /// The local objects, which tell of resets.
    local: library::Sample,
    warnings: Vec<CString>,
    strings: HashMap<String, CString>,
    by_identity: OnceLock<HashMap<String, usize>>,
    /// The numbers of the records that `find` gives for each NID, in order.
    by_nid: OnceLock<HashMap<Nid, Vec<usize>>>,
}

/// A field of a record. Its strings live as long as its sample.
#[repr(C)]
pub struct Field {
    /// The name of its file, or of a key such as `peer_nid`.
    pub name: *const c_char,
    /// The value of a text, and NULL for a number.
    pub text: *const c_char,
    /// The value of a number, or 0 if it is negative.
    pub unsigned_value: u64,
    /// The value of a number, or `INT64_MAX` if it is greater.
    pub signed_value: i64,
    /// One of `LNET_SYSFS_ROLE_*`.
    pub role: u8,
    /// One of `LNET_SYSFS_KIND_*`.
    pub kind: u8,
    /// The width at which a counter wraps.
    pub bits: u8,
}

impl Sample {
    pub(crate) fn new(mut sample: library::Sample) -> Self {
        let records: Vec<Record> = sample.records().cloned().collect();
        sample.retain(&Filter::local());
        let mut texts = HashSet::new();
        let mut schemas = HashSet::new();
        for record in &records {
            let schema = record.schema();
            if schemas.insert(Arc::as_ptr(schema)) {
                texts.extend([schema.name(), schema.module()]);
                texts.extend(schema.fields().iter().map(|field| field.name.as_str()));
            }
            texts.extend(record.fields().filter_map(|(_, value)| value.text()));
        }
        let strings = texts
            .into_iter()
            .map(|text| (text.into(), c_string(text)))
            .collect();
        let warnings = sample
            .warnings
            .iter()
            .map(|warning| c_string(warning))
            .collect();
        Self {
            records,
            local: sample,
            warnings,
            strings,
            by_identity: OnceLock::new(),
            by_nid: OnceLock::new(),
        }
    }

    pub(crate) fn records(&self) -> &[Record] {
        &self.records
    }

    pub(crate) fn warning(&self, index: usize) -> *const c_char {
        self.warnings
            .get(index)
            .map_or(ptr::null(), |warning| warning.as_ptr())
    }

    /// The C form of a text that is in this sample, or NULL.
    pub(crate) fn string(&self, text: Option<&str>) -> *const c_char {
        text.and_then(|text| self.strings.get(text))
            .map_or(ptr::null(), |text| text.as_ptr())
    }

    pub(crate) fn time_ns(&self) -> Result<u64, Failure> {
        let since = self.local.time.duration_since(UNIX_EPOCH);
        nanoseconds(since.map_err(|_| Failure::out_of_range("the clock is set before 1970"))?)
    }

    pub(crate) fn elapsed_ns(&self, before: &Self) -> Result<u64, Failure> {
        nanoseconds(Interval::new(&before.local, &self.local).elapsed())
    }

    pub(crate) fn find(
        &self,
        object: Option<&str>,
        nid: Nid,
        from: usize,
    ) -> Result<usize, Failure> {
        let index = self.by_nid.get_or_init(|| index_by_nid(&self.records));
        let mut numbers = index.get(&nid).into_iter().flatten().copied();
        let is_wanted = |record: &Record| object.is_none_or(|name| record.schema().name() == name);
        let found = numbers.find(|&number| number >= from && is_wanted(&self.records[number]));
        found.ok_or_else(|| {
            let further = if from == 0 { "" } else { "further " };
            let object = object.unwrap_or("record");
            Failure::absent(format!(
                "the sample has no {further}{object} with the NID {nid}"
            ))
        })
    }

    pub(crate) fn field(&self, record: usize, position: usize) -> Result<Field, Failure> {
        let record = self.record(record)?;
        let found = record
            .schema()
            .fields()
            .get(position)
            .zip(record.at(position));
        let (field, value) =
            found.ok_or_else(|| Failure::absent(format!("the record has no field {position}")))?;
        let number = value.number().unwrap_or(0);
        Ok(Field {
            name: self.string(Some(&field.name)),
            text: self.string(value.text()),
            unsigned_value: number.try_into().unwrap_or(0),
            signed_value: number.try_into().unwrap_or(i64::MAX),
            role: field.role as u8,
            kind: field.kind as u8,
            bits: field.bits,
        })
    }

    pub(crate) fn field_named(&self, record: usize, name: &str) -> Result<Field, Failure> {
        let position = self.record(record)?.schema().position(name);
        self.field(
            record,
            position.ok_or_else(|| Failure::absent(format!("the record has no field {name:?}")))?,
        )
    }

    pub(crate) fn delta(&self, before: &Self, record: usize, name: &str) -> Result<u64, Failure> {
        let now = self.record(record)?;
        let index = before
            .by_identity
            .get_or_init(|| before.records.iter().map(identity).zip(0..).collect());
        let then = index
            .get(&identity(now))
            .and_then(|found| before.records.get(*found));
        let delta = Interval::new(&before.local, &self.local)
            .change(then, now)
            .delta(name);
        delta.ok_or_else(|| Failure::absent(format!("the record has no counter {name:?}")))
    }

    fn record(&self, index: usize) -> Result<&Record, Failure> {
        self.records
            .get(index)
            .ok_or_else(|| Failure::absent(format!("the sample has no record {index}")))
    }
}

fn nanoseconds(time: Duration) -> Result<u64, Failure> {
    let count = time.as_nanos().try_into();
    count.map_err(|_| Failure::out_of_range("the time needs more than 64 bits"))
}

fn index_by_nid(records: &[Record]) -> HashMap<Nid, Vec<usize>> {
    let mut index = HashMap::<_, Vec<_>>::new();
    for (number, record) in records.iter().enumerate() {
        let has_peer = record.get("peer_nid").is_some();
        if let Some(nid) = record.nid(if has_peer { "peer_nid" } else { "local_nid" }) {
            index.entry(nid).or_default().push(number);
        }
    }
    index
}

/// What stays the same for an object. A peer NI can move to another primary NID.
fn identity(record: &Record) -> String {
    let keys = record
        .fields()
        .filter(|(field, _)| field.role == Role::Key && field.name != "primary_nid");
    let keys: Vec<Value<'_>> = keys.map(|(_, value)| value).collect();
    format!(
        "{} {} {keys:?}",
        record.schema().module(),
        record.schema().name()
    )
}
