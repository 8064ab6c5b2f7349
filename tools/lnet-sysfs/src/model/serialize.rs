// SPDX-License-Identifier: MIT OR Apache-2.0

//! The model's forms for serde, which `docs/dev/library.md` describes.
//!
//! A record is written without the kinds and widths of its fields, which a difference between two
//! samples needs. So records and samples are not read back: a recording does that.

use std::ops::Deref;
use std::time::{Duration, UNIX_EPOCH};

use serde::ser::{self, SerializeMap, SerializeStruct};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{
    Conn, Direction, Event, EventKind, Field, Kind, LndPeer, Net, Ni, NiCpt, Nid, Object, Origin,
    PeerNi, Record, Role, RouterPool, Sample, Schema, Type, Value,
};

/// Written as LNet prints it, and read as by [`str::parse`].
macro_rules! as_text {
    ($($type:ty),*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
            }
        }
    )*};
}

as_text!(Nid, Net);

/// One word for each variant.
macro_rules! as_words {
    ($($type:ty { $($variant:ident = $word:literal),* })*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(match self {
                    $(Self::$variant => $word,)*
                })
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                match String::deserialize(deserializer)?.as_str() {
                    $($word => Ok(Self::$variant),)*
                    other => Err(de::Error::unknown_variant(other, &[$($word),*])),
                }
            }
        }
    )*};
}

as_words! {
    Direction { Active = "active", Passive = "passive" }
    EventKind { Connect = "connect", Close = "close", Failure = "failure", Reject = "reject" }
    Kind {
        Counter = "counter", Gauge = "gauge", LowWater = "low_water", HighWater = "high_water",
        Setting = "setting"
    }
    Origin { Snapshot = "snapshot", Tree = "tree", Stock = "stock" }
    Role { Key = "key", File = "file", Parent = "parent" }
    Type { Unsigned = "unsigned", Signed = "signed", Text = "text" }
}

/// Written as its record, which has the keys too.
macro_rules! as_record {
    ($($type:ty),*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                Record::serialize(self.deref(), serializer)
            }
        }
    )*};
}

as_record!(Ni, NiCpt, RouterPool, PeerNi, LndPeer, Conn, Event);

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// A name that this release does not know is [`Object::Other`], as in a snapshot.
impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Schema::new(&String::deserialize(deserializer)?, "", Vec::new()).object())
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Field", rename = "Field")]
struct FieldForm {
    name: String,
    role: Role,
    kind: Kind,
    #[serde(rename = "type")]
    ty: Type,
    bits: u8,
}

impl Serialize for Field {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        FieldForm::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Field {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        FieldForm::deserialize(deserializer)
    }
}

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Unsigned(number) => serializer.serialize_u64(number),
            Self::Signed(number) => serializer.serialize_i64(number),
            Self::Text(text) => serializer.serialize_str(text),
        }
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut record = serializer.serialize_struct("Record", 3)?;
        record.serialize_field("object", self.schema().name())?;
        record.serialize_field("module", self.schema().module())?;
        record.serialize_field("fields", &Values(self))?;
        record.end()
    }
}

/// A map from the name of each field that was read to its value.
struct Values<'a>(&'a Record);

impl Serialize for Values<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.0.fields().count()))?;
        for (field, value) in self.0.fields() {
            map.serialize_entry(&field.name, &value)?;
        }
        map.end()
    }
}

/// A sample does not know which lists were read, so an empty one is left out, lest it say "none".
#[derive(Serialize)]
#[serde(rename = "Sample")]
struct SampleForm<'a> {
    time_ns: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    uptime_ns: Option<u64>,
    origin: Origin,
    warnings: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    node: Option<&'a Record>,
    #[serde(skip_serializing_if = "Option::is_none")]
    counters: Option<&'a Record>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    nis: &'a [Ni],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    ni_cpts: &'a [NiCpt],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    router_pools: &'a [RouterPool],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    peer_nis: &'a [PeerNi],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    lnds: &'a [Record],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    lnd_peers: &'a [LndPeer],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    conns: &'a [Conn],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    failed_peers: &'a [LndPeer],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    events: &'a [Event],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    other: &'a [Record],
}

impl Serialize for Sample {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let time = self.time.duration_since(UNIX_EPOCH);
        let time = time.map_err(|_| ser::Error::custom("the sample's time is before 1970"))?;
        let form = SampleForm {
            time_ns: nanoseconds(time)?,
            uptime_ns: Some(nanoseconds(self.uptime)?).filter(|uptime| *uptime != 0),
            origin: self.origin,
            warnings: &self.warnings,
            node: self.node.as_ref(),
            counters: self.counters.as_ref(),
            nis: &self.nis,
            ni_cpts: &self.ni_cpts,
            router_pools: &self.router_pools,
            peer_nis: &self.peer_nis,
            lnds: &self.lnds,
            lnd_peers: &self.lnd_peers,
            conns: &self.conns,
            failed_peers: &self.failed_peers,
            events: &self.events,
            other: &self.other,
        };
        form.serialize(serializer)
    }
}

fn nanoseconds<E: ser::Error>(time: Duration) -> Result<u64, E> {
    let count = time.as_nanos().try_into();
    count.map_err(|_| E::custom("the sample's time needs more than 64 bits"))
}
