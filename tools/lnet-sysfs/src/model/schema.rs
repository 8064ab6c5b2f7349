// SPDX-License-Identifier: MIT OR Apache-2.0

//! What the fields of a record are called and what they mean.

use std::collections::HashMap;

/// What a record describes. `docs/dev/snapshot.md` gives each object's keys and directory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    /// The state of the `lnet_sysfs` module.
    Node,
    /// LNet's global counters.
    Counters,
    /// A local network interface.
    Ni,
    /// The credits of a local interface on one CPU partition.
    NiCpt,
    /// A pool of router buffers.
    RouterPool,
    /// One NID of a peer.
    PeerNi,
    /// The totals of a network driver.
    Lnd,
    /// A peer NID and a local NID that a network driver joins.
    LndPeer,
    /// A connection.
    Conn,
    /// The totals of a pair of NIDs that had errors.
    FailedPeer,
    /// A connect, close or failure.
    Event,
    /// Any other, such as a route or an object of a newer module.
    Other,
}

impl Object {
    const NAMES: [(Self, &str); 11] = [
        (Self::Node, "node"),
        (Self::Counters, "counters"),
        (Self::Ni, "ni"),
        (Self::NiCpt, "ni_cpt"),
        (Self::RouterPool, "router_pool"),
        (Self::PeerNi, "peer_ni"),
        (Self::Lnd, "lnd"),
        (Self::LndPeer, "lnd_peer"),
        (Self::Conn, "conn"),
        (Self::FailedPeer, "failed_peer"),
        (Self::Event, "event"),
    ];

    /// The name that the snapshot uses.
    pub fn name(self) -> &'static str {
        Self::NAMES
            .iter()
            .find(|(object, _)| *object == self)
            .map_or("other", |(_, name)| name)
    }

    pub(crate) fn named(name: &str) -> Self {
        Self::NAMES
            .iter()
            .find(|(_, known)| *known == name)
            .map_or(Self::Other, |found| found.0)
    }
}

/// Where a field is in the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// In the path of the object's directory.
    Key = 0,
    /// A file of that directory.
    File = 1,
    /// A file of its parent.
    Parent = 2,
}

/// How a field behaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Only rises, until it wraps or is reset.
    Counter = 0,
    /// Rises and falls. Fields of an unknown kind count as gauges.
    Gauge = 1,
    /// The least that a gauge has been.
    LowWater = 2,
    /// The most that a gauge has been.
    HighWater = 3,
    /// Configuration.
    Setting = 4,
}

/// The type of a field's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// [`Value::Unsigned`](crate::Value::Unsigned).
    Unsigned = 0,
    /// [`Value::Signed`](crate::Value::Signed).
    Signed = 1,
    /// [`Value::Text`](crate::Value::Text).
    Text = 2,
}

/// The description of one field.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// The name of its file.
    pub name: String,
    /// Where it is in the tree.
    pub role: Role,
    /// How it behaves.
    pub kind: Kind,
    /// The type of its values.
    pub ty: Type,
    /// The width at which a counter wraps; 0 for text.
    pub bits: u8,
}

/// The fields that some records share.
#[derive(Debug, PartialEq, Eq)]
pub struct Schema {
    object: Object,
    name: String,
    module: String,
    fields: Vec<Field>,
    positions: HashMap<String, usize>,
}

impl Schema {
    /// A schema for the object called `name` in the tree of `module`.
    pub fn new(name: &str, module: &str, fields: Vec<Field>) -> Self {
        let names = fields.iter().map(|field| field.name.clone());
        let positions = names.zip(0..).collect();
        Self {
            object: Object::named(name),
            name: name.into(),
            module: module.into(),
            fields,
            positions,
        }
    }

    /// What the records describe.
    pub fn object(&self) -> Object {
        self.object
    }

    /// The object's name, which tells one [`Object::Other`] from another.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The kernel module whose tree has the object: `lnet`, `ko2iblnd` or `ksocklnd`.
    pub fn module(&self) -> &str {
        &self.module
    }

    /// The fields, in the order of a record's values.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// Where the field called `name` is, for [`Record::at`](crate::Record::at).
    pub fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }
}
