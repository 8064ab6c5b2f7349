// SPDX-License-Identifier: MIT OR Apache-2.0

//! One list of records as its differences from another.
//!
//! The values are stored a field at a time, because a field changes alike in many records, and
//! several fields often change together.

use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::io;
use std::sync::Arc;

use super::{MAX_MEMORY, invalid, too_large};
use crate::model::record::Values;
use crate::storage::snapshot::{self, Decoder};
use crate::{Record, Role, Schema, Value};

/// Of all schemas together. A node has about a thousand.
const MAX_FIELDS: usize = 1 << 16;

/// A sample's records, and the schemas that have been used since the last whole sample.
#[derive(Clone, Default)]
pub struct State {
    /// The first record of each schema.
    prototypes: Vec<Record>,
    /// Each with the place of its schema.
    records: Vec<(usize, Record)>,
    memory: usize,
}

const KEEP: u64 = 0;
const DROP: u64 = 1;
const CHANGE: u64 = 2;
/// Plus the place of the schema.
const ADD: u64 = 3;

impl State {
    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().map(|(_, record)| record)
    }

    fn field_count(&self) -> usize {
        self.prototypes
            .iter()
            .map(|record| record.schema().fields().len() + 1)
            .sum()
    }

    fn place_of(&mut self, record: &Record, last: &mut Option<(Arc<Schema>, usize)>) -> usize {
        let schema = record.schema();
        if let Some((_, place)) = last.as_ref().filter(|(last, _)| Arc::ptr_eq(last, schema)) {
            return *place;
        }
        let place = self
            .prototypes
            .iter()
            .position(|known| known.schema() == schema);
        let place = place.unwrap_or_else(|| {
            self.prototypes.push(record.clone());
            self.prototypes.len() - 1
        });
        *last = Some((Arc::clone(schema), place));
        place
    }

    /// The state that has `records`, and the bytes that make it of this one.
    pub fn changes_to(&self, records: &[&Record]) -> io::Result<(Self, Vec<u8>)> {
        let mut new = Self {
            prototypes: self.prototypes.clone(),
            ..Self::default()
        };
        let mut last = None;
        for &record in records {
            let place = new.place_of(record, &mut last);
            new.memory += record.memory();
            new.records.push((place, record.clone()));
        }
        if new.memory > MAX_MEMORY || new.field_count() > MAX_FIELDS {
            return Err(too_large());
        }

        let mut steps = Vec::<(u64, u64)>::new();
        let mut step = |code: u64, count: usize| match steps.last_mut() {
            _ if count == 0 => {}
            Some((last, sum)) if *last == code => *sum += count as u64,
            _ => steps.push((code, count as u64)),
        };
        let fields = new
            .prototypes
            .iter()
            .map(|record| record.schema().fields().len());
        let mut columns: Vec<_> = fields.map(|count| vec![Vec::new(); count]).collect();
        let mut last_added: Vec<_> = new.prototypes.iter().collect();
        let (mut next, mut finder) = (0, Finder::default());
        for (place, record) in &new.records {
            let Some(found) = finder.find(&self.records, next, *place, record) else {
                step(ADD + *place as u64, 1);
                put_record(&mut columns[*place], last_added[*place], record);
                last_added[*place] = record;
                continue;
            };
            step(DROP, found - next);
            next = found + 1;
            let old = &self.records[found].1;
            if record.has_values_of(old) {
                step(KEEP, 1);
            } else {
                step(CHANGE, 1);
                put_record(&mut columns[*place], old, record);
            }
        }

        let (mut bytes, mut prototypes) = (Vec::new(), Vec::new());
        if new.prototypes.len() > self.prototypes.len() {
            snapshot::encode(&new.prototypes[self.prototypes.len()..], &mut prototypes)?;
        }
        put_bytes(&mut bytes, &prototypes);
        put(&mut bytes, steps.len() as u64);
        for (code, count) in steps {
            put(&mut bytes, code);
            put(&mut bytes, count);
        }
        let mut skipped = 0;
        for column in columns.iter().flatten() {
            match column.iter().rposition(|byte| *byte != 0) {
                None => skipped += 1,
                Some(last) => {
                    put(&mut bytes, std::mem::take(&mut skipped));
                    put_bytes(&mut bytes, &column[..=last]);
                }
            }
        }
        Ok((new, bytes))
    }

    pub fn apply(mut self, bytes: &[u8]) -> io::Result<Self> {
        let mut bytes = Column(bytes);
        let prototypes = bytes.bytes().ok_or_else(malformed)?;
        if !prototypes.is_empty() {
            let mut decoder = Decoder::new(prototypes).map_err(|_| malformed())?;
            let mut fields = self.field_count();
            while let Some(record) = decoder.next_record().map_err(|_| malformed())? {
                fields += record.schema().fields().len() + 1;
                if fields > MAX_FIELDS {
                    return Err(too_large());
                }
                self.prototypes.push(record.clone());
            }
        }
        self.take_steps(bytes)
            .ok_or_else(|| match self.memory > MAX_MEMORY {
                true => too_large(),
                false => malformed(),
            })?;
        Ok(self)
    }

    fn take_steps(&mut self, mut bytes: Column<'_>) -> Option<()> {
        let step_count = bytes
            .number()
            .filter(|count| *count <= bytes.0.len() as u64)?;
        let mut steps = bytes;
        for _ in 0..2 * step_count {
            bytes.number()?;
        }
        let fields = self
            .prototypes
            .iter()
            .map(|record| record.schema().fields().len());
        let mut columns: Vec<_> = fields.map(|count| vec![Column(&[]); count]).collect();
        let mut unfilled = columns.iter_mut().flatten();
        while !bytes.0.is_empty() {
            let column = unfilled.nth(bytes.number()?.try_into().ok()?)?;
            *column = Column(bytes.bytes()?);
        }

        let mut last_added = self.prototypes.clone();
        let room = Vec::with_capacity(self.records.len());
        let mut old = std::mem::replace(&mut self.records, room).into_iter();
        // The records that no step reaches are dropped.
        let mut dropped = 0;
        for _ in 0..step_count {
            let (code, count) = (steps.number()?, usize::try_from(steps.number()?).ok()?);
            if code < ADD && count > old.len() {
                return None;
            }
            match code {
                KEEP => self.records.extend(old.by_ref().take(count)),
                DROP => {
                    dropped += old
                        .by_ref()
                        .take(count)
                        .map(|(_, record)| record.memory())
                        .sum::<usize>()
                }
                _ => {
                    for _ in 0..count {
                        let (place, record) = if code == CHANGE {
                            let (place, record) = old.next()?;
                            self.memory -= record.memory();
                            (place, take_record(&mut columns[place], &record)?)
                        } else {
                            let place = usize::try_from(code - ADD).ok()?;
                            last_added[place] =
                                take_record(columns.get_mut(place)?, &last_added[place])?;
                            (place, last_added[place].clone())
                        };
                        self.memory += record.memory();
                        self.records.push((place, record));
                        // What is still to be dropped counts too.
                        (self.memory <= 2 * MAX_MEMORY && self.records.len() <= MAX_MEMORY / 256)
                            .then_some(())?;
                    }
                }
            }
        }
        self.memory -= dropped + old.map(|(_, record)| record.memory()).sum::<usize>();
        (self.memory <= MAX_MEMORY).then_some(())
    }
}

fn malformed() -> io::Error {
    invalid("a sample's changes do not fit the sample before it")
}

/// Finds a record's earlier self. That is mostly the next one, so the table is made only if need be.
#[derive(Default)]
struct Finder {
    hasher: RandomState,
    places: Option<HashMap<u64, VecDeque<usize>>>,
}

impl Finder {
    fn find(
        &mut self,
        old: &[(usize, Record)],
        next: usize,
        place: usize,
        record: &Record,
    ) -> Option<usize> {
        let (expected_place, expected) = old.get(next)?;
        if *expected_place == place
            && (record.has_values_of(expected) || keys(record).eq(keys(expected)))
        {
            return Some(next);
        }
        let hash = |place: usize, record: &Record| {
            let mut hasher = self.hasher.build_hasher();
            place.hash(&mut hasher);
            keys(record).for_each(|key| (key.number(), key.text()).hash(&mut hasher));
            hasher.finish()
        };
        let places = self.places.get_or_insert_with(|| {
            let mut places = HashMap::<_, VecDeque<_>>::new();
            for (at, (place, record)) in old.iter().enumerate().skip(next) {
                places
                    .entry(hash(*place, record))
                    .or_default()
                    .push_back(at);
            }
            places
        });
        let candidates = places.get_mut(&hash(place, record))?;
        std::iter::from_fn(|| candidates.pop_front()).find(|at| *at >= next && old[*at].0 == place)
    }
}

fn keys(record: &Record) -> impl Iterator<Item = Value<'_>> {
    let fields = record.schema().fields().iter().enumerate();
    fields
        .filter(|(_, field)| field.role == Role::Key)
        .filter_map(|(at, _)| record.at(at))
}

fn put_record(columns: &mut [Vec<u8>], old: &Record, new: &Record) {
    let zigzag = |change: i64| ((change << 1) ^ (change >> 63)) as u64;
    for (column, ((_, old), (_, new))) in columns.iter_mut().zip(old.fields().zip(new.fields())) {
        match (old, new) {
            (Value::Unsigned(old), Value::Unsigned(new)) => {
                put(column, zigzag(new.wrapping_sub(old) as i64))
            }
            (Value::Signed(old), Value::Signed(new)) => put(column, zigzag(new.wrapping_sub(old))),
            (Value::Text(old), Value::Text(new)) if old != new => {
                let shared = old
                    .chars()
                    .zip(new.chars())
                    .take_while(|(old, new)| old == new);
                let shared: usize = shared.map(|(old, _)| old.len_utf8()).sum();
                put(column, shared as u64 + 1);
                put_bytes(column, &new.as_bytes()[shared..]);
                // The column must not end in a zero that is part of a text.
                column.push(1);
            }
            _ => column.push(0),
        }
    }
}

fn take_record(columns: &mut [Column<'_>], old: &Record) -> Option<Record> {
    let mut values = Values::new(Arc::clone(old.schema()));
    for (column, (_, old)) in columns.iter_mut().zip(old.fields()) {
        let number = column.number()?;
        let change = (number >> 1) as i64 ^ -((number & 1) as i64);
        match old {
            _ if number == 0 => values.push(old),
            Value::Unsigned(old) => values.push(Value::Unsigned(old.wrapping_add_signed(change))),
            Value::Signed(old) => values.push(Value::Signed(old.wrapping_add(change))),
            Value::Text(old) => {
                let shared = old.get(..usize::try_from(number - 1).ok()?)?;
                let rest = std::str::from_utf8(column.bytes()?).ok()?;
                column.number()?;
                values.push(Value::Text(&[shared, rest].concat()));
            }
        }
    }
    Some(values.into())
}

fn put(out: &mut Vec<u8>, number: u64) {
    snapshot::put_unsigned(out, number);
}

fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put(out, bytes.len() as u64);
    out.extend(bytes);
}

/// Bytes that go on as zeros.
#[derive(Clone, Copy)]
struct Column<'a>(&'a [u8]);

impl<'a> Column<'a> {
    #[inline]
    fn number(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let (byte, rest) = self.0.split_first().unwrap_or((&0, &[]));
            self.0 = rest;
            number |= u64::from(byte & 0x7f) << shift;
            if *byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.number()?.try_into().ok()?;
        let bytes;
        (bytes, self.0) = self.0.split_at_checked(length)?;
        Some(bytes)
    }
}
