// SPDX-License-Identifier: GPL-2.0

//! Kinds of object that need nothing but a list of keys and a table.
//!
//! The tree, the snapshot and the tools serve each one in the same way, as
//! `/sys/module/lnet/statistics/<directory>/<key>/.../<field>`.

use crate::plain::{
    name::Name,
    nid::{Net, Nid},
    sink::Sink,
    table::{Field, Object},
};
use kernel::prelude::*;

/// The most keys that one of their objects can have. `make schema` refuses more.
pub(crate) const MAX_KEYS: usize = 3;

/// The value of one of [`Object::keys`], which is also the name of a directory.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Key {
    U32(u32),
    Text(Name),
    // These two are published as text.
    Net(Net),
    Nid(Nid),
}

impl Key {
    pub(crate) fn name(self) -> Name {
        match self {
            Self::U32(number) => Name::of(u64::from(number)),
            Self::Text(name) => name,
            Self::Net(net) => Name::of(net),
            Self::Nid(nid) => Name::of(nid),
        }
    }

    pub(crate) fn write(self, sink: &mut Sink<'_>) {
        match self {
            Self::U32(number) => sink.u32(number),
            Self::Text(name) => sink.text(name),
            Self::Net(net) => sink.text(net),
            Self::Nid(nid) => sink.text(nid),
        }
    }
}

/// Takes the keys of one object. It allocates, so no lock of Lustre's may be held around it.
pub(crate) type Add<'a> = &'a mut dyn FnMut(&[Key]) -> Result;

pub(crate) struct Collection {
    /// Its `#[collection]` names the directory, which exists while there is an object in it.
    pub(crate) object: Object,
    pub(crate) fields: &'static [Field],
    /// Adds each object that exists now.
    pub(crate) list: fn(Add<'_>) -> Result,
    /// Runs the table for one object, or gives `ENODEV` if that is gone.
    pub(crate) read: fn(&[Key], &mut Sink<'_>) -> Result,
}

/// Declares modules that each have a `COLLECTION`, with its tag in the snapshot.
macro_rules! collections {
    ($($module:ident = $tag:literal,)*) => {
        $(pub(crate) mod $module;)*

        pub(crate) static COLLECTIONS: &[(u16, collection::Collection)] =
            &[$(($tag, $module::COLLECTION)),*];
    };
}
pub(super) use collections;
