// SPDX-License-Identifier: MIT OR Apache-2.0

//! The fields that this release knows: their kinds, and where the stock `lnetctl` prints them.
//!
//! A snapshot describes its own fields. These tables describe the same fields when they come from
//! files or from the stock `lnetctl`, and let a program print them in the stock layout.

use super::generated::sections as tables;
pub use super::section::{Entry, Form, Section};
use crate::{Net, Object};

/// The `-v` level that shows every field, those that the stock `lnetctl` lacks included.
pub const EVERYTHING: u32 = 4;

/// The files of a peer's own directory, which a [`Object::PeerNi`] record has as well.
pub const PEER: &[Section] = tables::PEER;

/// The files of an object's directory.
pub fn sections(object: Object) -> &'static [Section] {
    match object {
        Object::Node => tables::NODE,
        Object::Counters => tables::COUNTERS,
        Object::Ni => tables::NI,
        Object::NiCpt => tables::NI_CPT,
        Object::RouterPool => tables::ROUTER_POOL,
        Object::PeerNi => tables::PEER_NI,
        Object::Lnd => tables::LND,
        Object::LndPeer => tables::LND_PEER,
        Object::Conn => tables::CONN,
        Object::FailedPeer => tables::FAILED_PEER,
        Object::Event | Object::Other => &[],
    }
}

/// The fields of an [`Object::Other`] that this release knows, by its name in the snapshot.
pub fn sections_of(object: &str) -> &'static [Section] {
    let found = tables::COLLECTIONS
        .iter()
        .find(|found| found.object == object);
    found.map_or(&[], |found| found.sections)
}

/// The entry for the file called `field`.
pub fn find(sections: &'static [Section], field: &str) -> Option<&'static Entry> {
    sections
        .iter()
        .flat_map(|section| section.entries)
        .find(|entry| entry.field == field)
}

impl Net {
    /// The module of its LND, if that is one for which there can be a tree.
    pub fn lnd(self) -> Option<&'static str> {
        let found = tables::LNDS
            .iter()
            .find(|(_, net)| Some(*net) == self.type_name());
        found.map(|(module, _)| *module)
    }
}
