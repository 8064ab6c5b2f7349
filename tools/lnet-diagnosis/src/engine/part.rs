// SPDX-License-Identifier: MIT OR Apache-2.0

//! What can be at fault, and on what grounds it is held to be.

use std::rc::Rc;

use lnet_sysfs::{Net, Nid};

use crate::causes::Kind;
use crate::nodes::Id;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Ni(Id, Nid),
    Node(Id),
    Net(Net),
    /// These are only ever the others of a tie: the gateways to that net, some node on it, and
    /// each of the peers that fail.
    Gateways(Net),
    NodeOn(Net),
    Peers,
}

impl Part {
    /// Whether this NID of its node belongs to it.
    pub fn has(self, nid: Nid) -> bool {
        !matches!(self, Self::Ni(_, own) if own != nid)
    }

    /// If it stands for one of several that are not known.
    pub fn vaguely(self) -> Option<String> {
        match self {
            Self::Gateways(net) => Some(format!("a gateway to {net}")),
            Self::NodeOn(net) => Some(format!("a node on {net}")),
            Self::Peers => Some("each of the peers that fail".into()),
            Self::Ni(..) | Self::Node(_) | Self::Net(_) => None,
        }
    }

    pub fn node(self) -> Option<Id> {
        match self {
            Self::Ni(id, _) | Self::Node(id) => Some(id),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub enum Basis {
    /// The node reports the fault, which is the first of the complaints.
    Own,
    Compared(Rc<Proof>),
    Gone,
    Inferred,
    /// Its one complaint neither explains others nor is explained.
    Alone,
}

/// What a comparison of nodes shows.
pub struct Proof {
    pub cause: Kind,
    pub summary: String,
    /// If that of the cause is too general.
    pub remedy: Option<&'static str>,
    /// The NID that the summary and the remedy are about.
    pub nid: Option<Nid>,
    pub net: Option<Net>,
    /// Further nodes that have the fault.
    pub more: Vec<Id>,
    /// It is a fault even if nobody complains.
    pub stands_alone: bool,
}

impl Proof {
    pub fn new(cause: Kind, nid: Option<Nid>, summary: String) -> Self {
        Self {
            cause,
            summary,
            remedy: None,
            nid,
            net: None,
            more: Vec::new(),
            stands_alone: false,
        }
    }
}
