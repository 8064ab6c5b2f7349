// SPDX-License-Identifier: MIT OR Apache-2.0

//! What one node says of itself and of its peers. `fleet view` prints it as a line of JSON.

mod examine;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use lnet_sysfs::{Net, Nid, Sample};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use self::examine::{History, identify};
use crate::model::levels::is_router;
use crate::model::system;
use crate::node::causes::{End, Group, Kind};
use crate::node::finding::Severity;

pub const VERSION: u32 = 1;

/// Since 1970, by the node's own clock.
pub type Milliseconds = u64;

pub fn milliseconds(time: SystemTime) -> Milliseconds {
    let since = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    since.as_millis().try_into().unwrap_or(u64::MAX)
}

pub fn time(milliseconds: Milliseconds) -> SystemTime {
    UNIX_EPOCH + Duration::from_millis(milliseconds)
}

/// A later release may add keys.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    pub lnetstat_view: u32,
    pub host: String,
    /// What the node calls itself, where `host` is another name for it. Empty if that is not known.
    #[serde(skip)]
    pub own_name: Option<String>,
    /// The kernel's, if the view is of a running node.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub boot_id: Option<String>,
    pub role: Role,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unread: Option<Unread>,
    /// Of the first sample and the last.
    pub times: [Milliseconds; 2],
    /// When the line was printed.
    pub printed: Milliseconds,
    pub gaps: Vec<[Milliseconds; 2]>,
    pub is_partial: bool,
    pub notes: Vec<String>,
    pub nis: Vec<Interface>,
    pub routes: Arc<[Routes]>,
    pub peers: usize,
    pub forwarded_per_second: Option<f64>,
    pub settings: Arc<BTreeMap<String, String>>,
    pub complaints: Vec<Complaint>,
}

impl View {
    pub fn unread(host: &str, is_silent: bool, reason: impl Into<String>) -> Self {
        let unread = Some(Unread {
            is_silent,
            reason: reason.into(),
        });
        Self {
            host: host.into(),
            unread,
            ..Self::default()
        }
    }

    /// The same under the name by which it was asked for.
    pub fn called(mut self, host: &str) -> Self {
        self.own_name = Some(std::mem::replace(&mut self.host, host.into()));
        self
    }

    /// Whether this is the node of `other`, with which it has a NID in common, under any name.
    pub fn is_same_node(&self, other: &Self) -> bool {
        let short = |view: &Self| {
            let name = view.own_name.as_ref().unwrap_or(&view.host);
            name.split('.').next().unwrap_or(name).to_lowercase()
        };
        let nids = |view: &Self| view.nis.iter().map(|ni| ni.nid).collect::<BTreeSet<_>>();
        match (&self.boot_id, &other.boot_id, short(self), short(other)) {
            (Some(one), Some(other), ..) => one == other,
            (.., one, two) if one.is_empty() || two.is_empty() => nids(self) == nids(other),
            (.., one, two) => one == two,
        }
    }

    /// Whether it was running at about those times, allowing for clocks that differ.
    pub fn overlaps(&self, [first, last]: [Milliseconds; 2]) -> bool {
        const MARGIN: Milliseconds = 600_000;
        self.times[0] <= last.saturating_add(MARGIN)
            && first <= self.times[1].saturating_add(MARGIN)
    }

    pub fn is_on(&self, net: Net) -> bool {
        self.nis.iter().any(|ni| ni.nid.net() == net)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unread {
    /// Nothing came from the node, which is evidence that it is down. An error message is not.
    pub is_silent: bool,
    pub reason: String,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Client,
    Router,
    Server,
    /// It mounts nothing and does not route, or that is not known.
    #[default]
    #[serde(other)]
    None,
}

impl Role {
    pub const ALL: [Self; 4] = [Self::Client, Self::Router, Self::Server, Self::None];

    pub fn of(mounted: Option<system::Role>, sample: Option<&Sample>) -> Self {
        match mounted {
            Some(system::Role::Server) => Self::Server,
            _ if sample.is_some_and(is_router) => Self::Router,
            Some(system::Role::Client) => Self::Client,
            None => Self::None,
        }
    }

    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Interface {
    pub nid: Nid,
    #[serde(default)]
    pub interface: String,
}

/// The routes to one net that LNet uses alike.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Routes {
    pub net: Net,
    /// The priority and the hops, if they are known.
    pub rank: Option<(u64, i64)>,
    pub gateways: Vec<Nid>,
}

/// A cause that a node's own diagnosis raises an alarm for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Complaint {
    pub cause: Kind,
    pub severity: Severity,
    pub end: End,
    pub times: [Milliseconds; 2],
    /// The local NI that has the trouble.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nid: Option<Nid>,
    /// The NID that has the trouble, and then the peer's others.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub peer: Vec<Nid>,
    /// The remote net that is concerned.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub net: Option<Net>,
    /// Only a cause at the node itself has these two.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub summary: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub remedy: String,
}

macro_rules! by_name {
    ($($type:ty),*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Ok(Self::named(&String::deserialize(deserializer)?))
            }
        }
    )*};
}

by_name!(Kind, Severity, End);

/// What a complaint is evidence of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// The node knows what is wrong with it.
    OwnFault,
    /// It has trouble, which may come from elsewhere.
    OwnSymptom,
    Unreachable,
    /// Messages are delivered, and the answers are late or missing.
    Late,
}

impl Complaint {
    pub fn new(cause: Kind, severity: Severity, end: End, times: [Milliseconds; 2]) -> Self {
        Self {
            cause,
            severity,
            end,
            times,
            nid: None,
            peer: Vec::new(),
            net: None,
            summary: String::new(),
            remedy: String::new(),
        }
    }

    pub fn class(&self) -> Class {
        match self.cause {
            cause if cause.group() == Group::Own || cause == Kind::RouterBuffers => Class::OwnFault,
            _ if self.peer.is_empty() && self.net.is_none() => Class::OwnSymptom,
            cause if cause.cuts_off() => Class::Unreachable,
            _ => Class::Late,
        }
    }
}
