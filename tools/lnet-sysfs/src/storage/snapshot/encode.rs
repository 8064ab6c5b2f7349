// SPDX-License-Identifier: MIT OR Apache-2.0

//! Writes a snapshot.

use std::io::{self, Write};
use std::sync::Arc;

use super::{END_TAG, FIRST_RECORD_TAG, MAGIC, SCHEMA_TAG, VERSION};
use crate::{Record, Schema, Value};

/// Writes `records` as one whole snapshot, in many small writes.
pub fn encode<'a>(
    records: impl IntoIterator<Item = &'a Record>,
    mut out: impl Write,
) -> io::Result<()> {
    out.write_all(MAGIC)?;
    out.write_all(&VERSION.to_le_bytes())?;
    let mut schemas: Vec<&Arc<Schema>> = Vec::new();
    let mut body = Vec::new();
    for record in records {
        let schema = record.schema();
        let known = schemas.iter().rposition(|known| Arc::ptr_eq(known, schema));
        let known = known.or_else(|| schemas.iter().position(|known| *known == schema));
        let tag = short(usize::from(FIRST_RECORD_TAG) + known.unwrap_or(schemas.len()))?;
        if known.is_none() {
            schemas.push(schema);
            put_schema(&mut body, tag, schema)?;
            write_frame(&mut out, SCHEMA_TAG, &mut body)?;
        }
        for (_, value) in record.fields() {
            match value {
                Value::Unsigned(number) => put_unsigned(&mut body, number),
                Value::Signed(number) => {
                    put_unsigned(&mut body, ((number << 1) ^ (number >> 63)) as u64)
                }
                Value::Text(text) => put_text(&mut body, text)?,
            }
        }
        write_frame(&mut out, tag, &mut body)?;
    }
    write_frame(&mut out, END_TAG, &mut body)
}

fn write_frame(out: &mut impl Write, tag: u16, body: &mut Vec<u8>) -> io::Result<()> {
    out.write_all(&tag.to_le_bytes())?;
    out.write_all(
        &u32::try_from(body.len())
            .map_err(io::Error::other)?
            .to_le_bytes(),
    )?;
    out.write_all(body)?;
    body.clear();
    Ok(())
}

fn put_schema(body: &mut Vec<u8>, tag: u16, schema: &Schema) -> io::Result<()> {
    body.extend(tag.to_le_bytes());
    put_text(body, schema.name())?;
    put_text(body, schema.module())?;
    body.extend(short(schema.fields().len())?.to_le_bytes());
    for field in schema.fields() {
        put_text(body, &field.name)?;
        body.extend([
            field.role as u8,
            field.kind as u8,
            field.ty as u8,
            field.bits,
        ]);
    }
    Ok(())
}

pub(crate) fn put_unsigned(body: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        body.push(number as u8 | 0x80);
        number >>= 7;
    }
    body.push(number as u8);
}

fn put_text(body: &mut Vec<u8>, text: &str) -> io::Result<()> {
    body.extend(short(text.len())?.to_le_bytes());
    body.extend(text.as_bytes());
    Ok(())
}

fn short(count: usize) -> io::Result<u16> {
    count
        .try_into()
        .map_err(|_| io::Error::other("a text or a list is too long for a snapshot"))
}
