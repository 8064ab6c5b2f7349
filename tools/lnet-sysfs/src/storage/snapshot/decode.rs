// SPDX-License-Identifier: MIT OR Apache-2.0

//! Reads a snapshot, in bounded memory and without allocating for each record.

use std::borrow::Cow;
use std::io::{ErrorKind, Read};
use std::sync::Arc;

use super::{END_TAG, FIRST_RECORD_TAG, MAGIC, SCHEMA_TAG, VERSION};
use crate::model::record::{Values, text_slot};
use crate::{Error, Field, Kind, Record, Result, Role, Schema, Type};

const READ_SIZE: usize = 64 << 10;
/// Real frames have a few hundred bytes, and all real schemas together a few thousand.
const MAX_FRAME: usize = 1 << 20;
const MAX_SCHEMA_BYTES: usize = 1 << 20;

/// Gives the records of a snapshot one by one. It buffers, and may read past the snapshot's end.
pub struct Decoder<R> {
    input: Input<R>,
    /// One for each tag that has a schema. Sorted by tag.
    readers: Vec<(u16, RecordReader)>,
    /// Those of an earlier snapshot, to be used again if their schemas come again.
    earlier: Vec<(u16, RecordReader)>,
    /// Where in `readers` the last record's is.
    last: usize,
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
                readers: Vec::new(),
                earlier: Vec::new(),
                last: 0,
                schema_bytes: 0,
                ended: false,
            }),
            other => Err(damaged(format!(
                "it has version {}, not {VERSION}",
                other.unwrap_or(0)
            ))),
        }
    }

    /// Like [`new`](Self::new), but a schema that has not changed is shared with its earlier records.
    pub(super) fn after(reader: R, earlier: Schemas) -> Result<Self> {
        Ok(Self {
            earlier: earlier.0,
            ..Self::new(reader)?
        })
    }

    pub(super) fn into_schemas(self) -> Schemas {
        Schemas(self.readers)
    }

    /// The next record, or `None` at the end. Clone a record to keep it.
    pub fn next_record(&mut self) -> Result<Option<&Record>> {
        let next = self.next_encoded()?;
        next.map(|(reader, body)| reader.read(body)).transpose()
    }

    /// The bytes of the next record, and what decodes them.
    #[inline]
    pub(super) fn next_encoded(&mut self) -> Result<Option<(&mut RecordReader, &[u8])>> {
        while !self.ended {
            let (tag, length) = self.input.frame_head()?;
            if tag >= FIRST_RECORD_TAG {
                let body = self.input.take(length)?;
                if self.readers.get(self.last).is_none_or(|last| last.0 != tag) {
                    let index = position(&self.readers, tag);
                    self.last = index.map_err(|_| damaged(format!("tag {tag} has no schema")))?;
                }
                return Ok(Some((&mut self.readers[self.last].1, body)));
            }
            self.take_other_frame(tag, length)?;
        }
        Ok(None)
    }

    #[cold]
    fn take_other_frame(&mut self, tag: u16, length: usize) -> Result<()> {
        let body = self.input.take(length)?;
        self.ended = tag == END_TAG;
        if tag != SCHEMA_TAG {
            return Ok(());
        }
        self.schema_bytes += body.len();
        if self.schema_bytes > MAX_SCHEMA_BYTES {
            return Err(damaged("it has too many schemas"));
        }
        let earlier = Bytes(body).short().and_then(|tag| {
            let (_, reader) = &self.earlier[position(&self.earlier, tag).ok()?];
            (*reader.frame == *body).then(|| (tag, reader.clone()))
        });
        let (tag, reader) = earlier
            .or_else(|| RecordReader::new(body))
            .ok_or_else(|| damaged("a schema is malformed"))?;
        match position(&self.readers, tag) {
            Ok(index) => self.readers[index].1 = reader,
            Err(index) => self.readers.insert(index, (tag, reader)),
        }
        Ok(())
    }
}

fn position(readers: &[(u16, RecordReader)], tag: u16) -> std::result::Result<usize, usize> {
    readers.binary_search_by_key(&tag, |(tag, _)| *tag)
}

/// The schemas of a snapshot that has been read.
#[derive(Default)]
pub(super) struct Schemas(Vec<(u16, RecordReader)>);

/// Decodes the records of one schema.
#[derive(Clone)]
pub(super) struct RecordReader {
    /// The body of the schema's frame.
    frame: Box<[u8]>,
    /// How many numbers come before each text, and after the last.
    runs: Vec<usize>,
    record: Record,
}

impl RecordReader {
    /// Also gives the tag of its records.
    fn new(frame: &[u8]) -> Option<(u16, Self)> {
        let (tag, schema) = Bytes(frame).schema()?;
        let runs = schema.fields().split(|field| field.ty == Type::Text);
        let reader = Self {
            frame: frame.into(),
            runs: runs.map(<[_]>::len).collect(),
            record: Values::new(Arc::new(schema)).into(),
        };
        Some((tag, reader))
    }

    #[inline]
    pub(super) fn schema(&self) -> &Arc<Schema> {
        self.record.schema()
    }

    pub(super) fn read(&mut self, body: &[u8]) -> Result<&Record> {
        match self
            .record
            .refill(|values| Bytes(body).fill(&self.runs, values))
        {
            Some(()) => Ok(&self.record),
            None => Err(damaged(format!(
                "a {:?} record does not match its schema",
                self.schema().name()
            ))),
        }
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
    /// The next frame's tag and length.
    #[inline]
    fn frame_head(&mut self) -> Result<(u16, usize)> {
        let header = self.take(6)?;
        let tag = u16::from_le_bytes([header[0], header[1]]);
        let length = u32::from_le_bytes([header[2], header[3], header[4], header[5]]) as usize;
        if length > MAX_FRAME {
            return Err(damaged(format!("a frame claims {length} bytes")));
        }
        Ok((tag, length))
    }

    #[inline]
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
    fn fill(mut self, runs: &[usize], values: &mut Values) -> Option<()> {
        let (_, before_texts) = runs.split_last()?;
        values.set_encoded(|mut slots, texts| {
            for &count in before_texts {
                let (numbers, rest) = slots.split_at_mut_checked(count)?;
                let (slot, rest) = rest.split_first_mut()?;
                self.numbers(numbers)?;
                let (start, text) = (texts.len(), self.counted()?);
                if !text.is_empty() {
                    texts.extend_from_slice(text);
                }
                *slot = text_slot(start..texts.len());
                slots = rest;
            }
            self.numbers(slots)?;
            self.0.is_empty().then_some(())
        })
    }

    /// Most values take one byte, so this takes up to eight of those at a time.
    #[inline(always)]
    fn numbers(&mut self, mut slots: &mut [u64]) -> Option<()> {
        while let (Some(eight), Some(bytes)) =
            (slots.first_chunk_mut::<8>(), self.0.first_chunk::<8>())
        {
            *eight = bytes.map(u64::from);
            let short =
                (u64::from_le_bytes(*bytes) & 0x8080_8080_8080_8080).trailing_zeros() as usize / 8;
            self.0 = &self.0[short..];
            slots = match eight.get_mut(short) {
                Some(long) => {
                    *long = self.unsigned()?;
                    &mut slots[short + 1..]
                }
                None => &mut slots[8..],
            };
        }
        for slot in slots {
            *slot = self.unsigned()?;
        }
        Some(())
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

    #[inline(always)]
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

    #[inline(always)]
    fn counted(&mut self) -> Option<&'a [u8]> {
        let length = self.short()?;
        let (bytes, rest) = self.0.split_at_checked(length.into())?;
        self.0 = rest;
        Some(bytes)
    }

    fn text(&mut self) -> Option<Cow<'a, str>> {
        self.counted().map(String::from_utf8_lossy)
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
