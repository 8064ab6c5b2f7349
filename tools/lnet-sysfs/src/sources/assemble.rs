// SPDX-License-Identifier: MIT OR Apache-2.0

//! Makes the records of every source but the module, which describes its own fields.

use std::sync::Arc;

use crate::model::layout::Entry;
use crate::model::record::Values;
use crate::{Field, Kind, Record, Role, Schema, Type, Value};

/// Real nodes have a dozen schemas; the limit keeps odd input from making the search quadratic.
const MAX_SHARED_SCHEMAS: usize = 64;

/// A named value on its way into a record.
#[derive(Clone)]
pub(crate) struct Cell {
    field: Field,
    number: i128,
    text: String,
}

impl Cell {
    pub(crate) fn key(name: &str, text: &str) -> Self {
        Self::new(name, Role::Key, Kind::Setting, 0, Value::Text(text))
    }

    pub(crate) fn index(name: &str, number: u64) -> Self {
        Self::new(name, Role::Key, Kind::Setting, 64, Value::Unsigned(number))
    }

    /// Reads the text of a file. It fails only if `known` says that the text must be a number.
    pub(crate) fn parse(name: &str, role: Role, known: Option<&Entry>, text: &str) -> Option<Self> {
        let Some(entry) = known else {
            // A name such as 007 must stay as it is written.
            let number =
                parse_number(text, Type::Signed).filter(|number| number.to_string() == text);
            let bits = if number.is_some() { 64 } else { 0 };
            return Some(Self::new(
                name,
                role,
                Kind::Gauge,
                bits,
                number.unwrap_or(Value::Text(text)),
            ));
        };
        let value = match entry.ty {
            Type::Text => Value::Text(text),
            preferred => parse_number(text.trim(), preferred)?,
        };
        Some(Self::new(name, role, entry.kind, entry.bits, value))
    }

    fn new(name: &str, role: Role, kind: Kind, bits: u8, value: Value<'_>) -> Self {
        Self {
            field: Field {
                name: name.into(),
                role,
                kind,
                ty: value.ty(),
                bits,
            },
            number: value.number().unwrap_or(0),
            text: value.text().unwrap_or("").into(),
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.field.name
    }

    pub(crate) fn value(&self) -> Value<'_> {
        match self.field.ty {
            Type::Unsigned => Value::Unsigned(self.number as u64),
            Type::Signed => Value::Signed(self.number as i64),
            Type::Text => Value::Text(&self.text),
        }
    }
}

/// The value of the cell called `name`.
pub(crate) fn value_of<'a>(cells: &'a [Cell], name: &str) -> Option<Value<'a>> {
    cells
        .iter()
        .find(|cell| cell.name() == name)
        .map(Cell::value)
}

/// A number of the preferred type if it fits that, else of the other.
fn parse_number(text: &str, preferred: Type) -> Option<Value<'static>> {
    let unsigned = text.parse().ok().map(Value::Unsigned);
    let signed = text.parse().ok().map(Value::Signed);
    if preferred == Type::Signed {
        signed.or(unsigned)
    } else {
        unsigned.or(signed)
    }
}

/// Gives records with the same fields the same schema.
#[derive(Default)]
pub(crate) struct Assembler {
    schemas: Vec<Arc<Schema>>,
}

impl Assembler {
    pub(crate) fn record(&mut self, object: &str, module: &str, parts: &[&[Cell]]) -> Record {
        let cells = || parts.iter().copied().flatten();
        let fields = || cells().map(|cell| &cell.field);
        self.described(
            (object, module),
            |known| known.iter().eq(fields()),
            || fields().cloned().collect(),
            cells().map(Cell::value),
        )
    }

    /// `describe` runs only if no earlier record of that object had fields for which `fits` holds.
    pub(crate) fn described<'a>(
        &mut self,
        (object, module): (&str, &str),
        fits: impl Fn(&[Field]) -> bool,
        describe: impl FnOnce() -> Vec<Field>,
        values: impl Iterator<Item = Value<'a>>,
    ) -> Record {
        let known = self.schemas.iter().find(|schema| {
            schema.name() == object && schema.module() == module && fits(schema.fields())
        });
        let schema = known.cloned().unwrap_or_else(|| {
            let schema = Arc::new(Schema::new(object, module, describe()));
            self.schemas.truncate(MAX_SHARED_SCHEMAS);
            self.schemas.push(Arc::clone(&schema));
            schema
        });
        let mut record = Values::new(Arc::clone(&schema));
        for (value, field) in values.zip(schema.fields()) {
            record.push(match (value, field.ty) {
                (Value::Unsigned(number), Type::Signed) => Value::Signed(number as i64),
                (Value::Signed(number), Type::Unsigned) => Value::Unsigned(number as u64),
                (value, _) => value,
            });
        }
        record.into()
    }
}
