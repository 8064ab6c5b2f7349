// SPDX-License-Identifier: MIT OR Apache-2.0

//! Makes records out of the members of LNet's answers.

use std::borrow::Cow;

use super::device::{long, take, word};
use crate::model::layout::{self, Entry};
use crate::sources::assemble::Assembler;
use crate::{Field, Kind, Object, Record, Role, Type, Value};

/// The type of a member.
#[derive(Clone, Copy)]
pub(super) enum Member {
    U16,
    I16,
    U32,
    I32,
    U64,
}

/// The counts of a `struct lnet_ioctl_element_msg_stats`, which start at its offset 12.
pub(super) const MESSAGE_COUNTS: &[&str] = &[
    "sent_get",
    "sent_put",
    "sent_reply",
    "sent_ack",
    "sent_hello",
    "received_get",
    "received_put",
    "received_reply",
    "received_ack",
    "received_hello",
    "dropped_get",
    "dropped_put",
    "dropped_reply",
    "dropped_ack",
    "dropped_hello",
];

/// A `struct lnet_ioctl_element_stats`.
pub(super) const TOTALS: &[&str] = &["send_count", "recv_count", "drop_count"];

enum Cell<'a> {
    Number(i128),
    Text(Cow<'a, str>),
}

/// The named values of one object.
pub(super) struct Fields<'a> {
    object: &'static str,
    names: Vec<&'static str>,
    cells: Vec<Cell<'a>>,
}

impl<'a> Fields<'a> {
    pub(super) fn of(object: &'static str) -> Self {
        Self {
            object,
            names: Vec::with_capacity(48),
            cells: Vec::with_capacity(48),
        }
    }

    pub(super) fn number(&mut self, name: &'static str, number: impl Into<i128>) -> &mut Self {
        self.names.push(name);
        self.cells.push(Cell::Number(number.into()));
        self
    }

    /// Leaves the field out if the number is not known.
    pub(super) fn known(
        &mut self,
        name: &'static str,
        number: Option<impl Into<i128>>,
    ) -> &mut Self {
        match number {
            Some(number) => self.number(name, number),
            None => self,
        }
    }

    pub(super) fn text(&mut self, name: &'static str, text: impl Into<Cow<'a, str>>) -> &mut Self {
        self.names.push(name);
        self.cells.push(Cell::Text(text.into()));
        self
    }

    /// Members of one type that follow each other from `start`.
    pub(super) fn members(
        &mut self,
        answer: &[u8],
        start: usize,
        member: Member,
        names: &[&'static str],
    ) -> &mut Self {
        for (index, name) in names.iter().enumerate() {
            match member {
                Member::U16 => {
                    self.number(name, u16::from_ne_bytes(take(answer, start + 2 * index)))
                }
                Member::I16 => {
                    self.number(name, i16::from_ne_bytes(take(answer, start + 2 * index)))
                }
                Member::U32 => self.number(name, word(answer, start + 4 * index)),
                Member::I32 => self.number(name, word(answer, start + 4 * index) as i32),
                Member::U64 => self.number(name, long(answer, start + 8 * index)),
            };
        }
        self
    }
}

#[derive(Default)]
pub(super) struct Records {
    assembler: Assembler,
    pub(super) list: Vec<Record>,
}

impl Records {
    pub(super) fn add(&mut self, fields: &Fields<'_>) {
        let names = || fields.names.iter().copied();
        self.list.push(self.assembler.described(
            (fields.object, "lnet"),
            |known| known.iter().map(|field| &*field.name).eq(names()),
            || describe(fields),
            fields.cells.iter().map(|cell| match cell {
                Cell::Number(number) => Value::Unsigned(*number as u64),
                Cell::Text(text) => Value::Text(text),
            }),
        ));
    }
}

/// Each field is as the module describes it. A name that is no file of the object's is a key.
fn describe(fields: &Fields<'_>) -> Vec<Field> {
    let object = Object::named(fields.object);
    let own = match object {
        Object::Other => layout::sections_of(fields.object),
        _ => layout::sections(object),
    };
    let parent = if object == Object::PeerNi {
        layout::PEER
    } else {
        &[]
    };
    let described = fields.names.iter().zip(&fields.cells).map(|(name, cell)| {
        let as_entry = |role| move |entry: &Entry| (role, entry.kind, entry.ty, entry.bits);
        let listed = layout::find(own, name).map(as_entry(Role::File));
        let listed = listed.or_else(|| layout::find(parent, name).map(as_entry(Role::Parent)));
        let (role, kind, ty, bits) = listed.unwrap_or(match cell {
            Cell::Number(_) => (Role::Key, Kind::Setting, Type::Unsigned, 32),
            Cell::Text(_) => (Role::Key, Kind::Setting, Type::Text, 0),
        });
        Field {
            name: (*name).into(),
            role,
            kind,
            ty,
            bits,
        }
    });
    described.collect()
}
