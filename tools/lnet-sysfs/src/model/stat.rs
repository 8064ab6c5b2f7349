// SPDX-License-Identifier: MIT OR Apache-2.0

//! Fields as constants, so that a mistyped name or a wrong type does not compile.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use crate::Record;

/// One field of the object `O`, whose values are read as `V`.
///
/// ```
/// use lnet_sysfs::{Origin, PeerNi, Record, Sample};
///
/// let record = Record::builder("peer_ni", "lnet")
///     .key("primary_nid", "10.0.0.1@tcp")
///     .key("peer_nid", "10.0.0.1@tcp")
///     .gauge("available_tx_credits", -56);
/// let sample = Sample::of(std::time::UNIX_EPOCH, Origin::Snapshot, [record.build()]);
/// let peer_ni = &sample.peer_nis[0];
/// assert_eq!(PeerNi::AVAILABLE_TX_CREDITS.of(peer_ni), Some(-56));
/// assert_eq!(peer_ni.available_tx_credits(), Some(-56));
/// assert_eq!(peer_ni.health_value(), None);
/// assert!(PeerNi::HEALTH_VALUE.id().is_missing_from(&sample));
/// ```
///
/// Only a counter has a rise:
///
/// ```compile_fail,E0308
/// fn rise(change: lnet_sysfs::Change<'_>) -> Option<u64> {
///     change.rise(lnet_sysfs::PeerNi::HEALTH_VALUE)
/// }
/// ```
pub struct Stat<O, V> {
    id: StatId,
    types: PhantomData<fn(&O) -> V>,
}

impl<O, V> Clone for Stat<O, V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<O, V> Copy for Stat<O, V> {}

impl<O, V> Stat<O, V> {
    pub(crate) const fn new(id: StatId) -> Self {
        Self {
            id,
            types: PhantomData,
        }
    }

    /// The name of its file.
    pub const fn name(self) -> &'static str {
        self.id.name
    }

    /// The field without its types, for lists of unlike fields.
    pub const fn id(self) -> StatId {
        self.id
    }
}

impl<O: Deref<Target = Record>, V: StatType> Stat<O, V> {
    /// Its value, if that was read.
    pub fn of(self, object: &O) -> Option<V::Value<'_>> {
        V::read(object, self.name())
    }
}

/// How a [`Stat`] is read: as [`Count`], `u64`, `i64` or [`Text`].
pub trait StatType {
    /// What its values are.
    type Value<'a>: Copy + PartialEq;

    /// The value of the field called `name`.
    fn read<'a>(record: &'a Record, name: &str) -> Option<Self::Value<'a>>;
}

/// The type of a [`Stat`] that is a counter.
pub enum Count {}

/// The type of a [`Stat`] that is a word, a name or a list.
pub enum Text {}

macro_rules! read {
    ($($type:ty: $value:ty = $method:ident;)*) => {$(
        impl StatType for $type {
            type Value<'a> = $value;

            fn read<'a>(record: &'a Record, name: &str) -> Option<Self::Value<'a>> {
                record.$method(name)
            }
        }
    )*};
}

read! {
    Count: u64 = unsigned;
    u64: u64 = unsigned;
    i64: i64 = signed;
    Text: &'a str = text;
}

/// Names a field, and says which records should have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StatId {
    pub(crate) name: &'static str,
    pub(crate) objects: &'static [&'static str],
    /// Empty if it does not depend on an LND.
    pub(crate) lnds: &'static [&'static str],
}

/// As in `peer_ni.health_value`.
impl fmt::Display for StatId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.objects.first().unwrap_or(&""), self.name)
    }
}

/// An object that a [`Sample`](crate::Sample) holds as a plain [`Record`]. See [`Sample::all`](crate::Sample::all).
pub trait View: Deref<Target = Record> {
    /// The object's name in the snapshot.
    const OBJECT: &'static str;

    /// `record`, if it is of this object.
    fn of(record: &Record) -> Option<&Self>;
}

macro_rules! view {
    ($(#[$doc:meta])* $type:ident = $object:literal) => {
        $(#[$doc])*
        #[derive(Debug, PartialEq, Eq, ref_cast::RefCastCustom, serde::Serialize)]
        #[serde(transparent)]
        #[repr(transparent)]
        pub struct $type($crate::Record);

        impl $type {
            #[ref_cast::ref_cast_custom]
            fn cast(record: &$crate::Record) -> &Self;
        }

        impl $crate::View for $type {
            const OBJECT: &'static str = $object;

            fn of(record: &$crate::Record) -> Option<&Self> {
                (record.schema().name() == $object).then(|| Self::cast(record))
            }
        }

        impl std::ops::Deref for $type {
            type Target = $crate::Record;

            fn deref(&self) -> &$crate::Record {
                &self.0
            }
        }
    };
}
pub(crate) use view;

/// A field's method, if it has one.
macro_rules! method {
    ($(#[$doc:meta])* $constant:ident: $value:ident) => {};
    ($(#[$doc:meta])* $constant:ident $method:ident: Text) => {
        $(#[$doc])*
        pub fn $method(&self) -> Option<&str> {
            Self::$constant.of(self)
        }
    };
    ($(#[$doc:meta])* $constant:ident $method:ident: Count) => {
        $crate::model::stat::method!($(#[$doc])* $constant $method: u64);
    };
    ($(#[$doc:meta])* $constant:ident $method:ident: $number:ident) => {
        $(#[$doc])*
        pub fn $method(&self) -> Option<$number> {
            Self::$constant.of(self)
        }
    };
}
pub(crate) use method;

macro_rules! stats {
    ($type:ty; $(
        $(#[$doc:meta])*
        $constant:ident $($method:ident)?: $value:ident = $name:literal in $objects:tt of $lnds:tt;
    )*) => {
        impl $type {$(
            $(#[$doc])*
            pub const $constant: Stat<Self, $value> = Stat::new(StatId {
                name: $name,
                objects: &$objects,
                lnds: &$lnds,
            });

            $crate::model::stat::method!($(#[$doc])* $constant $($method)?: $value);
        )*}
    };
}
pub(crate) use stats;
