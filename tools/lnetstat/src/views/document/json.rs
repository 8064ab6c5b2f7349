// SPDX-License-Identifier: MIT OR Apache-2.0

//! A document's parts as calls to serde_json.

use lnet_sysfs::Value;
use serde_json::ser::{CompactFormatter, Formatter};

use super::{Collection, Key, Shape};
use crate::views::json;

const CANNOT_FAIL: &str = "a Vec takes any bytes";

pub(super) fn begin(out: &mut Vec<u8>, shape: Shape) {
    match shape {
        Shape::List => CompactFormatter.begin_array(out),
        _ => CompactFormatter.begin_object(out),
    }
    .expect(CANNOT_FAIL);
}

#[inline]
pub(super) fn start_entry(out: &mut Vec<u8>, parent: &Collection, key: Option<&Key>) {
    match key {
        Some(key) => CompactFormatter
            .begin_object_key(out, parent.is_empty)
            .and_then(|()| {
                out.extend_from_slice(&key.0);
                CompactFormatter.begin_object_value(out)
            }),
        None => CompactFormatter.begin_array_value(out, parent.is_empty),
    }
    .expect(CANNOT_FAIL);
}

#[inline]
pub(super) fn value(out: &mut Vec<u8>, value: Value<'_>) {
    match value {
        Value::Unsigned(number) => json::write(out, &number),
        Value::Signed(number) => json::write(out, &number),
        Value::Text(text) => json::write(out, &text),
    }
    .expect(CANNOT_FAIL);
}

pub(super) fn flag(out: &mut Vec<u8>, flag: bool) {
    json::write(out, &flag).expect(CANNOT_FAIL);
}

pub(super) fn end(out: &mut Vec<u8>, shape: Shape) {
    match shape {
        Shape::List => CompactFormatter.end_array(out),
        _ => CompactFormatter.end_object(out),
    }
    .expect(CANNOT_FAIL);
    if shape == Shape::Root {
        out.push(b'\n');
    }
}
