// SPDX-License-Identifier: GPL-2.0

//! One table for each kind of object drives its files and its snapshot records.
//!
//! `make schema` reads the same tables, with the comments and attributes that these macros drop,
//! and writes `docs/ABI`, the library's accessors and the exporter's metrics.
//! `docs/dev/architecture.md` lists the attributes.

use super::sink::Sink;
use core::ffi::CStr;

/// How a value behaves over time. The numbers are the snapshot's.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Counter = 0,
    Gauge = 1,
    LowWater = 2,
    HighWater = 3,
    Setting = 4,
}

/// A value's type, named after the method of [`Sink`] that writes it.
#[derive(Clone, Copy)]
#[expect(non_camel_case_types)]
pub(crate) enum Type {
    u32,
    u64,
    i32,
    i64,
    text,
}

pub(crate) struct Field {
    pub(crate) name: &'static CStr,
    pub(crate) kind: Kind,
    pub(crate) value: Type,
    /// False if only the snapshot has it.
    pub(crate) has_file: bool,
    is_present: fn() -> bool,
}

/// A kind of object. Made by [`object!`].
pub(crate) struct Object {
    /// What the snapshot calls it.
    pub(crate) name: &'static str,
    /// The parts of its directory's path that tell one from another.
    pub(crate) keys: &'static [Field],
    /// The argument of its `#[collection]`, if it has one.
    pub(crate) collection: Option<&'static str>,
}

/// The fields of a `Row`, and the function that reads them. Made by [`table!`].
pub(crate) struct Table<Row> {
    pub(crate) fields: &'static [Field],
    pub(crate) emit: fn(&Row, &mut Sink<'_>) -> Option<()>,
}

impl<Row> Table<Row> {
    /// The name of the one field that is wanted, if `sink` writes a line.
    pub(crate) fn only_name(&self, sink: &Sink<'_>) -> Option<&'static [u8]> {
        Some(self.fields.get(sink.only_field()?)?.name.to_bytes())
    }
}

impl Field {
    /// `name` ends in a NUL.
    pub(crate) const fn new(name: &'static str, kind: Kind, value: Type) -> Self {
        let name = match CStr::from_bytes_with_nul(name.as_bytes()) {
            Ok(name) => name,
            Err(_) => c"",
        };
        Self {
            name,
            kind,
            value,
            has_file: true,
            is_present: || true,
        }
    }

    pub(crate) const fn only_if(self, is_present: fn() -> bool) -> Self {
        Self { is_present, ..self }
    }

    pub(crate) const fn with_file(self, has_file: bool) -> Self {
        Self { has_file, ..self }
    }

    /// Those of a table's fields that this Lustre has, each with its index in the table.
    pub(crate) fn present(all: &[Self]) -> impl Iterator<Item = (usize, &Self)> {
        all.iter()
            .enumerate()
            .filter(|(_, field)| (field.is_present)())
    }

    /// Writes this field's part of a schema.
    pub(crate) fn describe(&self, role: u8, sink: &mut Sink<'_>) {
        let (encoding, bits) = match self.value {
            Type::u32 => (0, 32),
            Type::u64 => (0, 64),
            Type::i32 => (1, 32),
            Type::i64 => (1, 64),
            Type::text => (2, 0),
        };
        sink.counted::<2, _>(|sink| sink.raw(self.name.to_bytes()));
        sink.raw(&[role, self.kind as u8, encoding, bits]);
    }
}

/// Makes an [`Object`] from `name(key: type, ...)`.
macro_rules! object {
    ($(#[$($attribute:tt)*])* $name:ident($($key:ident: $type:ident),*)) => {
        $crate::plain::table::Object {
            name: stringify!($name),
            keys: &[$($crate::plain::table::Field::new(
                concat!(stringify!($key), "\0"),
                $crate::plain::table::Kind::Setting,
                $crate::plain::table::Type::$type,
            )),*],
            collection: $crate::plain::table::collection!($([$($attribute)*])*),
        }
    };
}
pub(crate) use object;

/// The argument of the `collection` among an object's attributes.
macro_rules! collection {
    () => { None };
    ([collection($directory:literal)] $($rest:tt)*) => { Some($directory) };
    ($other:tt $($rest:tt)*) => { $crate::plain::table::collection!($($rest)*) };
}
pub(crate) use collection;

/// Makes a [`Table`] from lines of the form `"name": Kind type = reader;`.
///
/// A reader runs only if its field is wanted, and may use `?` to say that the object is gone.
/// `#[only_if(condition)]` before a line leaves the field out unless that constant condition holds.
/// `#[snapshot_only]` gives it no file, which saves kernel memory for each directory.
macro_rules! table {
    (
        $(#[$($about:tt)*])* |$row:ident|
        $(
            $([$section:ident])? $(#[$($attribute:tt)*])*
            $name:literal: $kind:ident $type:ident = $reader:expr;
        )*
    ) => {
        $crate::plain::table::Table {
            fields: &[$(
                $crate::plain::table::Field::new(
                    concat!($name, "\0"),
                    $crate::plain::table::Kind::$kind,
                    $crate::plain::table::Type::$type,
                )
                .only_if(|| $crate::plain::table::condition!($([$($attribute)*])*))
                .with_file($crate::plain::table::has_file!($([$($attribute)*])*)),
            )*],
            emit: |$row, sink| {
                let Some(wanted) = sink.only_field() else {
                    return sink.encode(|encoder| {
                        $(
                            if $crate::plain::table::condition!($([$($attribute)*])*) {
                                encoder.$type($reader);
                            }
                        )*
                        Some(())
                    });
                };
                let mut index = 0..;
                $(
                    if index.next()? == wanted
                        && $crate::plain::table::condition!($([$($attribute)*])*)
                    {
                        sink.$type($reader);
                    }
                )*
                Some(())
            },
        }
    };
}
pub(crate) use table;

/// The condition of the `only_if` among a field's attributes.
macro_rules! condition {
    () => { true };
    ([only_if($condition:expr)] $($rest:tt)*) => { $condition };
    ($other:tt $($rest:tt)*) => { $crate::plain::table::condition!($($rest)*) };
}
pub(crate) use condition;

/// Whether `snapshot_only` is missing from a field's attributes.
macro_rules! has_file {
    () => { true };
    ([snapshot_only] $($rest:tt)*) => { false };
    ($other:tt $($rest:tt)*) => { $crate::plain::table::has_file!($($rest)*) };
}
pub(crate) use has_file;
