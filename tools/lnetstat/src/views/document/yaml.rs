// SPDX-License-Identifier: MIT OR Apache-2.0

//! `lnetctl`'s dialect of YAML: `True` and `False`, and a list's dashes level with its key.

use lnet_sysfs::Value;

use super::{Collection, Key, Shape, quote};

#[inline]
pub(super) fn start_entry(out: &mut Vec<u8>, parent: &Collection, key: Option<&Key>) {
    // The first entry of an item shares the line of its dash.
    if !(parent.is_empty && matches!(parent.shape, Shape::Root | Shape::Item)) {
        if parent.is_empty {
            out.push(b'\n');
        }
        out.resize(out.len() + parent.indent, b' ');
    }
    match key {
        Some(key) => {
            out.extend_from_slice(&key.0);
            out.push(b':');
        }
        None => out.extend_from_slice(b"- "),
    }
}

#[inline]
pub(super) fn value(out: &mut Vec<u8>, value: Value<'_>) {
    let mut digits = itoa::Buffer::new();
    out.push(b' ');
    match value {
        // Most numbers are one digit.
        Value::Unsigned(digit @ ..10) => out.push(b'0' + digit as u8),
        Value::Unsigned(number) => out.extend_from_slice(digits.format(number).as_bytes()),
        Value::Signed(number) => out.extend_from_slice(digits.format(number).as_bytes()),
        Value::Text(text) => quote::text(out, text),
    }
    out.push(b'\n');
}

pub(super) fn flag(out: &mut Vec<u8>, flag: bool) {
    out.extend_from_slice(if flag { b" True\n" } else { b" False\n" });
}

pub(super) fn end(out: &mut Vec<u8>, collection: &Collection) {
    if collection.is_empty {
        out.extend_from_slice(match collection.shape {
            Shape::List => b" []\n",
            Shape::Map => b" {}\n",
            Shape::Root | Shape::Item => b"{}\n",
        });
    }
}
