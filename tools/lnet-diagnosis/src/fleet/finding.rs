// SPDX-License-Identifier: MIT OR Apache-2.0

//! What a diagnosis of many nodes reports.

use lnet_sysfs::{Net, Nid};

use super::nodes::{Id, Nodes, median};
use super::view::{Class, Complaint, Milliseconds};
use super::votes::{Vote, distinct};
use crate::node::causes::Kind;
use crate::node::finding::Severity;

pub struct Finding<'a> {
    pub cause: &'static str,
    pub severity: Severity,
    /// The nodes that are at fault.
    pub culprits: Vec<Id>,
    pub nids: Vec<Nid>,
    pub net: Option<Net>,
    /// The other nodes whose complaints it explains.
    pub witnesses: Vec<Id>,
    pub times: Option<[Milliseconds; 2]>,
    pub summary: String,
    pub remedy: String,
    pub votes: Vec<Vote<'a>>,
    /// How many nodes suffer. Those that only miss a client do not.
    pub weight: usize,
}

impl<'a> Finding<'a> {
    pub fn new(cause: &'static str, severity: Severity, culprits: Vec<Id>) -> Self {
        Self {
            cause,
            severity,
            weight: culprits.len(),
            culprits,
            nids: Vec::new(),
            net: None,
            witnesses: Vec::new(),
            times: None,
            summary: String::new(),
            remedy: String::new(),
            votes: Vec::new(),
        }
    }

    pub(super) fn with_votes(mut self, votes: Vec<Vote<'a>>) -> Self {
        let witnesses = votes.iter().map(|vote| vote.witness);
        self.witnesses = distinct(witnesses.filter(|id| self.culprits.binary_search(id).is_err()));
        self.weight += self.witnesses.len();
        // The culprit's own clock if it has spoken, and otherwise what most clocks say.
        let is_own = |vote: &&Vote<'_>| {
            vote.complaint.class() == Class::OwnFault
                && self.culprits.binary_search(&vote.witness).is_ok()
        };
        let has_own = votes.iter().any(|vote| is_own(&vote));
        let time = |end: usize| {
            median(
                votes
                    .iter()
                    .filter(|vote| is_own(vote) == has_own)
                    .map(|vote| vote.complaint.times[end]),
            )
        };
        self.times = time(0).zip(time(1)).map(Into::into);
        Self { votes, ..self }
    }

    pub fn is_alarm(&self) -> bool {
        self.severity > Severity::Notice
    }

    pub fn object(&self, nodes: &Nodes) -> String {
        let hosts = super::node_set::shortened(&nodes.fold(&self.culprits), 60);
        match (self.net, &self.nids[..]) {
            (Some(net), _) if self.culprits.is_empty() => format!("net {net}"),
            (_, [nid]) if self.culprits.iter().any(|id| nodes.was_asked(*id)) => {
                format!("{hosts} ({nid})")
            }
            (_, [nid]) => nid.to_string(),
            _ => hosts,
        }
    }
}

/// What the votes for one node come to.
pub(super) struct Verdict<'a> {
    pub id: Id,
    pub kind: Kind,
    pub nid: Option<Nid>,
    /// The fault that it reports itself.
    pub own: Option<&'a Complaint>,
    /// How many peers it does not reach, if it is blamed for that.
    pub unreached: usize,
    /// What most of those that name it say.
    pub accusation: Option<Kind>,
    pub is_client: bool,
    pub severity: Severity,
    pub votes: Vec<Vote<'a>>,
}
