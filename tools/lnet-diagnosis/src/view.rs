// SPDX-License-Identifier: MIT OR Apache-2.0

//! What one node observes: what fails, and what works. `fleet view` prints it as a line of JSON.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use lnet_sysfs::{Net, Nid, Sample};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::causes::{End, Harm, Kind, Severity};
use crate::limits::FAR_APART;
use crate::model::levels::is_router;
use crate::model::system;

pub const VERSION: u32 = 1;
/// Among the settings. The engine compares these two, and the [ports](system::PORTS).
pub const USES_PRIVILEGED_PORT: &str = "ko2iblnd.use_privileged_port";
pub const REQUIRES_PRIVILEGED_PORT: &str = "ko2iblnd.require_privileged_port";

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
    /// The host's, if it has no NI.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub addresses: Vec<IpAddr>,
    pub routes: Arc<[Routes]>,
    /// Only for a span that is worth a graph.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub received: Vec<Received>,
    /// Whether routing is on, at the end.
    pub routing: Option<bool>,
    pub forwarded_per_second: Option<f64>,
    pub settings: Arc<BTreeMap<String, String>>,
    pub complaints: Vec<Complaint>,
    pub works: Vec<Works>,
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
        const MARGIN: Milliseconds = FAR_APART.as_millis() as u64;
        self.times[0] <= last.saturating_add(MARGIN)
            && first <= self.times[1].saturating_add(MARGIN)
    }

    /// Keeps the worst and latest of the complaints that matter to others, and words only for those about
    /// the node itself. Returns how many had no room.
    pub fn cut_to(&mut self, complaints: usize, works: usize) -> usize {
        (self.complaints).retain(|it| it.severity > Severity::Notice || it.is_sign());
        let omitted = self.complaints.len().saturating_sub(complaints);
        (self.complaints)
            .sort_by_key(|it| Reverse((it.harm().is_own_fault(), it.severity, it.times[1])));
        if omitted > 0 {
            self.complaints.truncate(complaints);
            self.notes.push(format!(
                "its complaints after the worst {complaints} are left out"
            ));
        }
        for complaint in &mut self.complaints {
            if !complaint.harm().is_own_fault() && complaint.harm() != Harm::Symptom {
                (complaint.summary, complaint.remedy) = Default::default();
            }
        }
        let is_own = |nid| self.nis.iter().any(|ni| ni.nid == nid);
        self.works
            .sort_by_key(|it| Reverse((is_own(it.nid), it.times[1])));
        self.works.truncate(works);
        omitted
    }

    /// Every time that it has.
    pub fn times_mut(&mut self) -> impl Iterator<Item = &mut Milliseconds> {
        let complaints = self.complaints.iter_mut();
        (self.times.iter_mut().chain(self.gaps.iter_mut().flatten()))
            .chain(complaints.flat_map(|it| it.times.iter_mut().chain(&mut it.moment)))
            .chain(self.works.iter_mut().flat_map(|works| &mut works.times))
            .chain(
                self.received
                    .iter_mut()
                    .flat_map(|received| &mut received.times),
            )
    }

    pub fn is_silent(&self) -> bool {
        self.unread.as_ref().is_some_and(|unread| unread.is_silent)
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mtu: Option<u64>,
    /// Its Ethernet address.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hardware: Option<String>,
    /// Whether any packet came in the last seconds, of LNet or not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub receives: Option<bool>,
}

impl Interface {
    pub fn new(nid: Nid, interface: &str) -> Self {
        Self {
            nid,
            interface: interface.into(),
            mtu: None,
            hardware: None,
            receives: None,
        }
    }
}

/// A NID, the node's own or a peer's, through which messages passed in both directions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Works {
    pub nid: Nid,
    pub times: [Milliseconds; 2],
    /// None of them was late or lost.
    pub is_well: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Received {
    pub times: [Milliseconds; 2],
    pub bytes: u64,
}

impl Received {
    pub fn milliseconds(&self) -> Milliseconds {
        self.times[1].saturating_sub(self.times[0])
    }

    pub fn per_second(&self) -> f64 {
        1000.0 * self.bytes as f64 / self.milliseconds().max(1) as f64
    }
}

/// What the node's table of ARP has for the address of a peer's NID.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Neighbour {
    pub nid: Nid,
    pub hardware: String,
    pub is_static: bool,
}

/// The routes to one net that LNet uses alike.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Routes {
    pub net: Net,
    /// The priority and the hops, if they are known.
    pub rank: Option<(u64, i64)>,
    pub gateways: Vec<Nid>,
}

/// Something that fails, named by the cause that it has if it lies where the node's own evidence points.
/// One of the node itself that is a notice is only a sign of that fault.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Complaint {
    pub cause: Kind,
    pub severity: Severity,
    pub end: End,
    pub times: [Milliseconds; 2],
    /// A time at which it surely held.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moment: Option<Milliseconds>,
    /// The local NI that has the trouble.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nid: Option<Nid>,
    /// The NID that has the trouble, and then the peer's others.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub peer: Vec<Nid>,
    /// The remote net that is concerned.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub net: Option<Net>,
    /// Nothing has ever come from that NID.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub never_heard: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub neighbour: Option<Box<Neighbour>>,
    /// A view has these two only for the node itself.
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

impl Complaint {
    pub fn new(cause: Kind, severity: Severity, end: End, times: [Milliseconds; 2]) -> Self {
        Self {
            cause,
            severity,
            end,
            times,
            moment: None,
            never_heard: false,
            neighbour: None,
            nid: None,
            peer: Vec::new(),
            net: None,
            summary: String::new(),
            remedy: String::new(),
        }
    }

    pub fn is_sign(&self) -> bool {
        self.severity == Severity::Notice && matches!(self.harm(), Harm::Link | Harm::Host)
    }

    pub fn harm(&self) -> Harm {
        match self.cause.harm() {
            harm @ (Harm::Residue | Harm::Remark) => harm,
            Harm::Breakage if self.end == End::Local && self.nid.is_some() => Harm::Link,
            harm if !harm.is_own_fault() && self.peer.is_empty() && self.net.is_none() => {
                Harm::Symptom
            }
            harm => harm,
        }
    }
}
