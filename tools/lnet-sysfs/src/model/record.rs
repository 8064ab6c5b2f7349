// SPDX-License-Identifier: MIT OR Apache-2.0

//! The values of one object.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::{Field, Kind, Net, Nid, Role, Schema, Type};

/// The value of a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value<'a> {
    /// A number that cannot be negative.
    Unsigned(u64),
    /// A number that can, such as credits.
    Signed(i64),
    /// A word, a name or a list. Bytes that were not UTF-8 are U+FFFD.
    Text(&'a str),
}

impl<'a> Value<'a> {
    /// The number, whichever its type.
    pub fn number(self) -> Option<i128> {
        match self {
            Self::Unsigned(number) => Some(number.into()),
            Self::Signed(number) => Some(number.into()),
            Self::Text(_) => None,
        }
    }

    /// The text, if this is not a number.
    pub fn text(self) -> Option<&'a str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn ty(self) -> Type {
        match self {
            Self::Unsigned(_) => Type::Unsigned,
            Self::Signed(_) => Type::Signed,
            Self::Text(_) => Type::Text,
        }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unsigned(number) => number.fmt(f),
            Self::Signed(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// The keys and files of one object. Its clones share their memory.
#[derive(Clone, PartialEq, Eq)]
pub struct Record(Arc<Values>);

/// What a record holds. It is filled with one value for each field, in their order.
#[derive(PartialEq, Eq)]
pub(crate) struct Values {
    schema: Arc<Schema>,
    /// One for each field: a number as the snapshot has it, which is zigzag if it is signed; or
    /// where a text starts and ends in `texts`.
    slots: Vec<u64>,
    texts: String,
}

impl Record {
    /// Starts a record of the object called `object` in the tree of `module`.
    ///
    /// ```
    /// use lnet_sysfs::Record;
    ///
    /// let record = Record::builder("peer_ni", "lnet")
    ///     .key("primary_nid", "10.0.0.1@tcp")
    ///     .key("peer_nid", "10.0.0.1@tcp")
    ///     .counter("send_count", 32, 7)
    ///     .gauge("available_tx_credits", -56)
    ///     .build();
    /// assert_eq!(record.signed("available_tx_credits"), Some(-56));
    /// assert_eq!(record.unsigned("no_such_file"), None);
    /// ```
    pub fn builder(object: &str, module: &str) -> RecordBuilder {
        RecordBuilder {
            fields: Vec::new(),
            values: Values::new(Schema::new(object, module, Vec::new()).into()),
        }
    }

    /// The description of the fields. Records that were read together share one.
    pub fn schema(&self) -> &Arc<Schema> {
        &self.0.schema
    }

    /// The value of the field called `name`.
    pub fn get(&self, name: &str) -> Option<Value<'_>> {
        self.at(self.0.schema.position(name)?)
    }

    /// The value at a [position](Schema::position), which spares loops the look-up by name.
    #[inline]
    pub fn at(&self, position: usize) -> Option<Value<'_>> {
        let slot = *self.0.slots.get(position)?;
        Some(match self.0.schema.fields().get(position)?.ty {
            Type::Unsigned => Value::Unsigned(slot),
            Type::Signed => Value::Signed((slot >> 1) as i64 ^ -((slot & 1) as i64)),
            Type::Text => Value::Text(self.0.texts.get(text_range(slot))?),
        })
    }

    /// A numeric field of either type, if it is not negative.
    pub fn unsigned(&self, name: &str) -> Option<u64> {
        self.get(name)?.number()?.try_into().ok()
    }

    /// A numeric field of either type, if it is below 2^63.
    pub fn signed(&self, name: &str) -> Option<i64> {
        self.get(name)?.number()?.try_into().ok()
    }

    /// A text field.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.text()
    }

    /// A text field that holds a NID.
    pub fn nid(&self, name: &str) -> Option<Nid> {
        Nid::reported(self.text(name)?)
    }

    /// A text field that holds the name of a net.
    pub fn as_net(&self, name: &str) -> Option<Net> {
        let text = self.text(name)?;
        text.parse().ok().or_else(|| Net::parse_foreign(text))
    }

    /// Every field with its value, keys included.
    pub fn fields(&self) -> impl Iterator<Item = (&Field, Value<'_>)> {
        let fields = self.0.schema.fields().iter().enumerate();
        fields.filter_map(|(position, field)| Some((field, self.at(position)?)))
    }

    /// A copy in which each text is what `replace` makes of it, given its field.
    pub fn map_texts(&self, mut replace: impl FnMut(&Field, &str) -> String) -> Self {
        let mut values = Values::new(Arc::clone(self.schema()));
        for (field, value) in self.fields() {
            match value {
                Value::Text(text) => values.push(Value::Text(&replace(field, text))),
                number => values.push(number),
            }
        }
        values.into()
    }

    /// For two records of equal schemas.
    #[inline]
    pub(crate) fn has_values_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || self.0.slots == other.0.slots && self.0.texts == other.0.texts
    }

    /// About how many bytes it takes in a [`Sample`](crate::Sample).
    pub(crate) fn memory(&self) -> usize {
        const KEYS_AND_POINTERS: usize = 256;
        KEYS_AND_POINTERS + size_of_val(&self.0.slots[..]) + self.0.texts.len()
    }

    /// With those fields of `other` too that this lacks.
    pub(crate) fn completed_by(&self, other: &Self) -> Self {
        let more = other
            .fields()
            .filter(|(field, _)| self.get(&field.name).is_none());
        self.with_only(self.fields().chain(more))
    }

    /// A record of the same object with those fields.
    pub(crate) fn with_only<'a>(
        &self,
        fields: impl Iterator<Item = (&'a Field, Value<'a>)>,
    ) -> Self {
        let builder = Self::builder(self.schema().name(), self.schema().module());
        fields
            .fold(builder, |builder, (field, value)| {
                builder.field(&field.name, field.role, field.kind, field.bits, value)
            })
            .build()
    }

    /// Has `fill` replace the values, in the same memory unless a clone shares that.
    #[inline]
    pub(crate) fn refill<R>(&mut self, fill: impl FnOnce(&mut Values) -> R) -> R {
        if let Some(values) = Arc::get_mut(&mut self.0) {
            return fill(values);
        }
        let mut values = Values::new(Arc::clone(self.schema()));
        values.texts.reserve(self.0.texts.len());
        let result = fill(&mut values);
        *self = values.into();
        result
    }
}

impl Values {
    pub(crate) fn new(schema: Arc<Schema>) -> Self {
        Self {
            slots: Vec::with_capacity(schema.fields().len()),
            schema,
            texts: String::new(),
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, value: Value<'_>) {
        self.slots.push(match value {
            Value::Unsigned(number) => number,
            Value::Signed(number) => ((number << 1) ^ (number >> 63)) as u64,
            Value::Text(text) => {
                let start = self.texts.len();
                self.texts.push_str(text);
                text_slot(start..self.texts.len())
            }
        });
    }

    /// Has `fill` set every slot and gather the texts, which need not be UTF-8.
    #[inline]
    pub(crate) fn set_encoded(
        &mut self,
        fill: impl FnOnce(&mut [u64], &mut Vec<u8>) -> Option<()>,
    ) -> Option<()> {
        let mut texts = std::mem::take(&mut self.texts).into_bytes();
        texts.clear();
        self.slots.resize(self.schema.fields().len(), 0);
        fill(&mut self.slots, &mut texts)?;
        // One check of all the texts is several times faster than one of each.
        if texts.is_ascii() {
            self.texts = String::from_utf8(texts).ok()?;
            return Some(());
        }
        for (slot, field) in self.slots.iter_mut().zip(self.schema.fields()) {
            if field.ty == Type::Text {
                let start = self.texts.len();
                self.texts
                    .push_str(&String::from_utf8_lossy(texts.get(text_range(*slot))?));
                *slot = text_slot(start..self.texts.len());
            }
        }
        Some(())
    }
}

#[inline]
pub(crate) fn text_slot(range: Range<usize>) -> u64 {
    ((range.start as u64) << 32) | range.end as u64
}

#[inline]
fn text_range(slot: u64) -> Range<usize> {
    (slot >> 32) as usize..slot as u32 as usize
}

impl From<Values> for Record {
    fn from(values: Values) -> Self {
        Self(Arc::new(values))
    }
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{} ", self.schema().module(), self.schema().name())?;
        f.debug_map()
            .entries(self.fields().map(|(field, value)| (&field.name, value)))
            .finish()
    }
}

/// Makes a [`Record`] with a schema of its own, as tests need.
#[must_use]
pub struct RecordBuilder {
    fields: Vec<Field>,
    values: Values,
}

impl RecordBuilder {
    /// Adds any field.
    pub fn field(mut self, name: &str, role: Role, kind: Kind, bits: u8, value: Value<'_>) -> Self {
        self.fields.push(Field {
            name: name.into(),
            role,
            kind,
            ty: value.ty(),
            bits,
        });
        self.values.push(value);
        self
    }

    /// Adds a text key, such as `peer_nid`.
    pub fn key(self, name: &str, text: &str) -> Self {
        self.field(name, Role::Key, Kind::Setting, 0, Value::Text(text))
    }

    /// Adds a numeric key, such as `id`.
    pub fn index(self, name: &str, number: u64) -> Self {
        self.field(name, Role::Key, Kind::Setting, 64, Value::Unsigned(number))
    }

    /// Adds a counter that wraps at `bits`.
    pub fn counter(self, name: &str, bits: u8, count: u64) -> Self {
        self.field(
            name,
            Role::File,
            Kind::Counter,
            bits,
            Value::Unsigned(count),
        )
    }

    /// Adds a signed gauge.
    pub fn gauge(self, name: &str, level: i64) -> Self {
        self.field(name, Role::File, Kind::Gauge, 64, Value::Signed(level))
    }

    /// Adds a text.
    pub fn text(self, name: &str, text: &str) -> Self {
        self.field(name, Role::File, Kind::Gauge, 0, Value::Text(text))
    }

    /// The record.
    pub fn build(self) -> Record {
        let unnamed = &self.values.schema;
        let schema = Schema::new(unnamed.name(), unnamed.module(), self.fields).into();
        Record::from(Values {
            schema,
            ..self.values
        })
    }
}
