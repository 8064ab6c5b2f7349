// SPDX-License-Identifier: MIT OR Apache-2.0

//! A complaint, with the path of the messages that it is about.

use lnet_sysfs::{Net, Nid};

use super::episodes::Span;
use super::part::Part;
use crate::causes::{End, Harm, Kind, Severity};
use crate::limits::LAG;
use crate::nodes::{Id, Nodes, distinct};
use crate::view::{Complaint, Milliseconds};

#[derive(Clone, Copy)]
pub struct Seen<'a> {
    pub witness: Id,
    /// Among the witness's complaints.
    pub place: usize,
    pub complaint: &'a Complaint,
    pub harm: Harm,
    /// The node at the other end.
    pub accused: Option<Id>,
    /// By the clock that most nodes have.
    pub times: Span,
    /// When it surely held, by the same. It is the greatest time if that is at the end.
    pub moment: Milliseconds,
}

impl<'a> Seen<'a> {
    pub fn new(nodes: &Nodes, witness: Id, place: usize, complaint: &'a Complaint) -> Self {
        let peer = complaint.peer.first().filter(|_| !complaint.is_sign());
        let named = peer.and_then(|nid| nodes.owner(*nid));
        let moment = complaint.moment.unwrap_or(complaint.times[1]);
        Self {
            witness,
            place,
            complaint,
            harm: complaint.harm(),
            // What a gateway does not answer is mostly meant for a node behind it.
            accused: named.filter(|id| complaint.end != End::Beyond || !nodes.is_gateway(*id)),
            times: nodes.aligned(witness, complaint.times),
            moment: nodes.aligned_up_to_now(witness, [moment; 2])[1],
        }
    }

    pub fn is_alarm(&self) -> bool {
        self.complaint.severity > Severity::Notice
    }

    /// Whether it is a sign that the witness has itself just failed: with one peer, or by restarting.
    pub fn is_past_failure(&self) -> bool {
        let complaint = self.complaint;
        complaint.is_sign()
            && (complaint.cause == Kind::LnetRestarting || !complaint.peer.is_empty())
    }

    pub fn lasts_until(&self, time: Milliseconds) -> bool {
        u128::from(time.saturating_sub(self.times[1])) <= LAG.as_millis()
    }

    /// Whether it is about the witness itself, and may follow from trouble with others.
    pub fn is_symptom(&self) -> bool {
        self.harm == Harm::Symptom || self.harm == Harm::Residue && self.accused.is_none()
    }

    /// Whether the messages reached a gateway, so that anything behind it may be at fault.
    pub fn is_indirect(&self) -> bool {
        match (self.complaint.end, self.harm) {
            (End::Beyond, _) | (End::Gateway, Harm::Delay) => true,
            (end, _) => end == End::Unknown && self.complaint.cause == Kind::GatewayFarSideDown,
        }
    }

    /// That other messages pass then clears no part, as they may all be small.
    pub fn is_of_size(&self) -> bool {
        self.complaint.cause == Kind::LargeMessagesFail
    }

    /// Whether it names a node that was not read, and that is not `id`.
    pub fn is_of_unread_other(&self, nodes: &Nodes, id: Option<Id>) -> bool {
        self.accused != id
            && self
                .accused
                .is_some_and(|other| nodes[other].unread.is_some())
    }

    pub fn own_part(&self) -> Part {
        let nid = self.complaint.nid;
        nid.map_or(Part::Node(self.witness), |nid| Part::Ni(self.witness, nid))
    }

    /// The NIDs of the other end that the messages may have gone to. None, if a gateway is between.
    pub fn far_nids(&self, nodes: &Nodes) -> Vec<Nid> {
        let rails = match self.complaint.cause {
            Kind::PeerRailDown | Kind::RailSlow | Kind::PathDown | Kind::ConnectionRace => 1,
            Kind::LargeMessagesFail if self.complaint.nid.is_none() => 1,
            _ => usize::MAX,
        };
        let known = self.accused.iter().flat_map(|id| &nodes[*id].nis);
        let all = (self.complaint.peer.iter().copied()).chain(known.map(|ni| ni.nid));
        distinct(
            all.take(rails)
                .filter(|nid| nodes[self.witness].is_on(nid.net())),
        )
    }

    /// Those of the witness that they may have left from.
    pub fn near_nids(&self, nodes: &Nodes) -> Vec<Nid> {
        if let Some(nid) = self.complaint.nid {
            return vec![nid];
        }
        let (far, own) = (self.far_nids(nodes), nodes[self.witness].nis.iter());
        let own = own.map(|ni| ni.nid);
        own.filter(|own| far.iter().any(|nid| nid.net() == own.net()))
            .collect()
    }

    /// The NID by which the witness reaches the peer, if it shares a net with it.
    pub fn nid(&self, nodes: &Nodes) -> Option<Nid> {
        let named = self.complaint.peer.first().copied();
        let is_near = |nid: &Nid| nodes[self.witness].is_on(nid.net());
        (named.filter(is_near)).or_else(|| self.far_nids(nodes).first().copied().or(named))
    }

    /// The net on which the trouble is.
    pub fn net(&self, nodes: &Nodes) -> Option<Net> {
        let Complaint {
            cause, nid, net, ..
        } = *self.complaint;
        let far = net.filter(|_| cause == Kind::GatewayFarSideDown || self.is_indirect());
        far.or_else(|| self.nid(nodes).or(nid).map(Nid::net))
            .or(net)
    }
}
