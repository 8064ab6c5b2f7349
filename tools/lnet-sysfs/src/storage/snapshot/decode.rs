// SPDX-License-Identifier: MIT OR Apache-2.0

//! Reads a snapshot, in bounded memory and without allocating for each record.

use std::borrow::Cow;
use std::io::{ErrorKind, Read};
use std::sync::Arc;

use super::{END_TAG, FIRST_RECORD_TAG, MAGIC, SCHEMA_TAG, VERSION};
use crate::{Error, Field, Kind, Record, Result, Role, Schema, Type, Value};

const READ_SIZE: usize = 64 << 10;
/// Real frames have a few hundred bytes, and all real schemas together a few thousand.
const MAX_FRAME: usize = 1 << 20;
const MAX_SCHEMA_BYTES: usize = 1 << 20;

/// Gives the records of a snapshot one by one. It buffers, and may read past the snapshot's end.
pub struct Decoder<R> {
    input: Input<R>,
    /// For each tag that has a schema, the record that is refilled. Sorted by tag.
    records: Vec<(u16, Record)>,
    schema_bytes: usize,
    ended: bool,
}

impl<R: Read> Decoder<R> {
    /// Reads and checks the header.
    pub fn new(reader: R) -> Result<Self> {
        let mut input = Input {
            reader,
            buffer: vec![0; READ_SIZE],
            start: 0,
            end: 0,
        };
        if input.take(MAGIC.len())? != MAGIC {
            return Err(damaged("it does not start with LNETSTAT"));
        }
        match Bytes(input.take(4)?).array().map(u32::from_le_bytes) {
            Some(VERSION) => Ok(Self {
                input,
                records: Vec::new(),
                schema_bytes: 0,
                ended: false,
            }),
            other => Err(damaged(format!(
                "it has version {}, not {VERSION}",
                other.unwrap_or(0)
            ))),
        }
    }

    /// The next record, or `None` at the end. Clone a record to keep it.
    pub fn next_record(&mut self) -> Result<Option<&Record>> {
        while !self.ended {
            let (tag, body) = self.input.frame()?;
            match tag {
                END_TAG => self.ended = true,
                SCHEMA_TAG => {
                    self.schema_bytes += body.len();
                    if self.schema_bytes > MAX_SCHEMA_BYTES {
                        return Err(damaged("it has too many schemas"));
                    }
                    let (tag, schema) = Bytes(body)
                        .schema()
                        .ok_or_else(|| damaged("a schema is malformed"))?;
                    let record = Record::empty(Arc::new(schema));
                    match self.records.binary_search_by_key(&tag, |(tag, _)| *tag) {
                        Ok(index) => self.records[index].1 = record,
                        Err(index) => self.records.insert(index, (tag, record)),
                    }
                }
                ..FIRST_RECORD_TAG => {}
                _ => {
                    let index = self.records.binary_search_by_key(&tag, |(tag, _)| *tag);
                    let index = index.map_err(|_| damaged(format!("tag {tag} has no schema")))?;
                    let record = &mut self.records[index].1;
                    return match Bytes(body).fill(record) {
                        Some(()) => Ok(Some(record)),
                        None => Err(damaged(format!(
                            "a {:?} record does not match its schema",
                            record.schema().name()
                        ))),
                    };
                }
            }
        }
        Ok(None)
    }
}

fn damaged(reason: impl Into<String>) -> Error {
    Error::Snapshot(reason.into())
}

/// A buffer from which whole frames are borrowed.
struct Input<R> {
    reader: R,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
}

impl<R: Read> Input<R> {
    fn frame(&mut self) -> Result<(u16, &[u8])> {
        let header = self.take(6)?;
        let tag = u16::from_le_bytes([header[0], header[1]]);
        let length = u32::from_le_bytes([header[2], header[3], header[4], header[5]]) as usize;
        if length > MAX_FRAME {
            return Err(damaged(format!("a frame claims {length} bytes")));
        }
        Ok((tag, self.take(length)?))
    }

    fn take(&mut self, length: usize) -> Result<&[u8]> {
        if self.end - self.start < length {
            self.refill(length)?;
        }
        self.start += length;
        Ok(&self.buffer[self.start - length..self.start])
    }

    #[cold]
    fn refill(&mut self, length: usize) -> Result<()> {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        if self.buffer.len() < length {
            self.buffer.resize(length, 0);
        }
        while self.end < length {
            match self.reader.read(&mut self.buffer[self.end..]) {
                Ok(0) => return Err(damaged("it is cut short")),
                Ok(count) => self.end += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(damaged(error.to_string())),
            }
        }
        Ok(())
    }
}

/// What is left of a frame.
struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    fn fill(mut self, record: &mut Record) -> Option<()> {
        record.clear();
        let schema = Arc::clone(record.schema());
        for field in schema.fields() {
            match field.ty {
                Type::Unsigned => record.push(Value::Unsigned(self.unsigned()?)),
                Type::Signed => {
                    let zigzag = self.unsigned()?;
                    record.push(Value::Signed((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64)));
                }
                Type::Text => record.push(Value::Text(&self.text()?)),
            }
        }
        self.0.is_empty().then_some(())
    }

    fn schema(mut self) -> Option<(u16, Schema)> {
        let tag = self.short().filter(|tag| *tag >= FIRST_RECORD_TAG)?;
        let (name, module) = (self.text()?, self.text()?);
        let fields = (0..self.short()?)
            .map(|_| self.field())
            .collect::<Option<_>>()?;
        Some((tag, Schema::new(&name, &module, fields)))
    }

    fn field(&mut self) -> Option<Field> {
        let name = self.text()?.into_owned();
        let [role, kind, ty, bits] = self.array()?;
        let roles = [Role::Key, Role::File, Role::Parent];
        let kinds = [
            Kind::Counter,
            Kind::Gauge,
            Kind::LowWater,
            Kind::HighWater,
            Kind::Setting,
        ];
        Some(Field {
            name,
            role: roles.get(usize::from(role)).copied().unwrap_or(Role::File),
            kind: kinds.get(usize::from(kind)).copied().unwrap_or(Kind::Gauge),
            // A value of an unknown type has no known length, so it cannot be skipped.
            ty: *[Type::Unsigned, Type::Signed, Type::Text].get(usize::from(ty))?,
            bits,
        })
    }

    #[inline]
    fn unsigned(&mut self) -> Option<u64> {
        let [first] = self.array()?;
        if first < 0x80 {
            return Some(first.into());
        }
        let mut number = u64::from(first & 0x7f);
        for shift in (7..64).step_by(7) {
            let [byte] = self.array()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return (shift < 63 || byte <= 1).then_some(number);
            }
        }
        None
    }

    #[inline]
    fn text(&mut self) -> Option<Cow<'a, str>> {
        let length = self.short()?;
        let (text, rest) = self.0.split_at_checked(length.into())?;
        self.0 = rest;
        // The strict check is the faster one.
        Some(
            std::str::from_utf8(text).map_or_else(|_| String::from_utf8_lossy(text), Cow::Borrowed),
        )
    }

    fn short(&mut self) -> Option<u16> {
        self.array().map(u16::from_le_bytes)
    }

    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (array, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*array)
    }
}
