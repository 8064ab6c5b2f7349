// SPDX-License-Identifier: MIT OR Apache-2.0

//! How the tables of known fields are written.

use crate::{Kind, Type};

/// Fields that are printed together.
#[derive(Debug)]
pub struct Section {
    /// The key of the mapping that holds them; without one they are in the object's own.
    pub title: Option<&'static str>,
    /// The least `-v` level that shows them.
    pub level: u32,
    /// The fields, in order.
    pub entries: &'static [Entry],
    /// Unlisted fields whose names start with this are here too, under the rest of their names.
    pub prefix: Option<&'static str>,
}

/// One field.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// The name of its file.
    pub field: &'static str,
    /// Its key in YAML.
    pub key: &'static str,
    /// How it behaves.
    pub kind: Kind,
    /// The type of its values.
    pub ty: Type,
    /// Its width in Lustre; 0 for text.
    pub bits: u8,
    /// How its value is written in YAML.
    pub form: Form,
}

/// How a value is written in YAML.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// As in its file.
    Plain,
    /// 0 and 1 as booleans.
    Flag,
    /// In brackets, as one string: `"[0,1]"`.
    Bracketed,
    /// As a mapping whose one key is 0; left out when empty.
    Interface,
    /// As a mapping from `NID-0`, `NID-1` and so on; left out when empty.
    Nids,
}

pub(crate) const fn entry(
    field: &'static str,
    key: &'static str,
    kind: Kind,
    ty: Type,
    bits: u8,
    form: Form,
) -> Entry {
    Entry {
        field,
        key,
        kind,
        ty,
        bits,
        form,
    }
}

/// A kind of object that is in `lnet`'s tree as `<directory>/<key>/...`.
pub(crate) struct Collection {
    pub(crate) object: &'static str,
    pub(crate) directory: &'static str,
    pub(crate) keys: &'static [(&'static str, Type)],
    pub(crate) sections: &'static [Section],
}
