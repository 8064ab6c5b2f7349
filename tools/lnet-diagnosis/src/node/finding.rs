// SPDX-License-Identifier: MIT OR Apache-2.0

//! What a rule reports.

use std::fmt;
use std::time::Duration;

use lnet_sysfs::{Net, Nid};

use crate::causes::Severity;
use crate::model::portals;

/// A peer NID and a local NID.
pub type Path = (Nid, Nid);

/// What has the problem.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    Node,
    Ni(Nid),
    Partition {
        local: Nid,
        cpt: u64,
    },
    Pool {
        pool: String,
        cpt: u64,
    },
    Portal(u64),
    RemoteNet(Net),
    Peer(Nid),
    /// Only a cause has these two.
    Net(Net),
    Peers,
    Path {
        peer: Nid,
        local: Nid,
    },
    Conn {
        peer: Nid,
        local: Nid,
        id: u64,
    },
}

impl Subject {
    pub fn peer(&self) -> Option<Nid> {
        match *self {
            Self::Peer(peer) | Self::Path { peer, .. } | Self::Conn { peer, .. } => Some(peer),
            _ => None,
        }
    }

    pub fn local(&self) -> Option<Nid> {
        match *self {
            Self::Ni(local)
            | Self::Partition { local, .. }
            | Self::Path { local, .. }
            | Self::Conn { local, .. } => Some(local),
            _ => None,
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Node => write!(f, "this node"),
            Self::Ni(nid) => write!(f, "NI {nid}"),
            Self::Partition { local, cpt } => write!(f, "NI {local}, CPT {cpt}"),
            Self::Pool { pool, cpt } => write!(f, "{pool} router buffers, CPT {cpt}"),
            Self::Portal(portal) => match portals::service(*portal) {
                Some(service) => write!(f, "service {service}, portal {portal}"),
                None => write!(f, "portal {portal}"),
            },
            Self::RemoteNet(net) => write!(f, "remote net {net}"),
            Self::Net(net) => write!(f, "net {net}"),
            Self::Peers => write!(f, "many peers"),
            Self::Peer(nid) => write!(f, "peer {nid}"),
            Self::Path { peer, local } => write!(f, "peer {peer} from {local}"),
            Self::Conn { peer, local, id } => {
                write!(f, "peer {peer} from {local}, connection {id}")
            }
        }
    }
}

/// Orders the findings of one rule and severity: the largest is the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Size {
    None,
    /// Of what the rule counts, such as messages or routes.
    Count(u64),
    Time(Duration),
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub severity: Severity,
    pub subject: Subject,
    pub size: Size,
    pub evidence: String,
    pub remedy: String,
}

/// Each finding as `severity: subject`.
#[cfg(test)]
pub fn named(findings: &[Finding]) -> Vec<String> {
    let name = |finding: &Finding| format!("{}: {}", finding.severity.name(), finding.subject);
    findings.iter().map(name).collect()
}
