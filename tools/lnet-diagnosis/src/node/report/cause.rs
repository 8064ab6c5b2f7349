// SPDX-License-Identifier: MIT OR Apache-2.0

//! A culprit, as this node sees it.

use std::time::{Duration, SystemTime};

use lnet_sysfs::{Net, Nid};

use crate::causes::{End, Harm, Kind, Severity};
use crate::engine::episodes::Outcome;
use crate::engine::{Basis, Culprit, Part, Seen};
use crate::node::finding::Subject;
use crate::node::history::Lasting;
use crate::nodes::{Id, Nodes, distinct};
use crate::view::time;

const THIS_NODE: Id = 0;

#[derive(Clone, Debug)]
pub struct Cause {
    pub kind: Kind,
    pub object: Subject,
    pub end: End,
    pub severity: Severity,
    /// The other parts of a tie.
    pub others: Vec<String>,
    pub summary: String,
    pub remedy: String,
    /// Two or three words for the first line, or none.
    pub detail: &'static str,
    /// When a peer was last heard.
    pub since: Option<SystemTime>,
    /// That of an NI.
    pub interface: Option<String>,
    /// The episode, from the first sample and by the clock.
    pub seen: [Duration; 2],
    pub times: [SystemTime; 2],
    pub outcome: Outcome,
    /// For others to join with what other nodes say: the cause, the NID of each peer and the remote net.
    /// Of a tie that begins with this node or its net, they are those of the peers that fail.
    pub told_as: Kind,
    pub peers: Vec<Nid>,
    pub net: Option<Net>,
}

impl Cause {
    /// Without a complaint a culprit is none of one node's.
    pub(super) fn of(nodes: &Nodes, culprit: &Culprit<'_>, lasting: &[Lasting]) -> Option<Self> {
        let lead = culprit.lead?;
        let (complaint, observation) = (lead.complaint, &lasting[lead.place].observation);
        let is_here = culprit.part.node() == Some(THIS_NODE);
        // The complaint is about that very part.
        let is_direct = matches!(culprit.basis, Basis::Alone)
            || lead.harm.is_own_fault() && is_here
            || lead.accused.is_some() && lead.accused == culprit.part.node();
        let object = match is_direct {
            true => observation.object.clone(),
            false => subject(nodes, culprit.part),
        };
        let nid = object.peer().and(lead.nid(nodes)).or(object.local());
        let mut remedy =
            match is_direct && complaint.cause == culprit.cause && !complaint.remedy.is_empty() {
                true => complaint.remedy.clone(),
                false => culprit
                    .cause
                    .remedy(nid.or(lead.nid(nodes).filter(|_| !lead.is_indirect()))),
            };
        let name =
            |part: Part| (part.vaguely()).unwrap_or_else(|| subject(nodes, part).to_string());
        let consequence =
            Some(observation.consequence).filter(|text| is_direct && !text.is_empty());
        for more in culprit
            .test(nodes, name)
            .as_deref()
            .into_iter()
            .chain(consequence)
        {
            remedy = format!("{remedy} {more}");
        }
        let main = culprit.main();
        let first = main.iter().min_by_key(|seen| lasting[seen.place].seen[0])?;
        let last = main.iter().max_by_key(|seen| lasting[seen.place].seen[1])?;
        let ni = nodes[THIS_NODE]
            .nis
            .iter()
            .find(|ni| Some(ni.nid) == object.local());
        let tells_peers =
            !is_direct && !lead.is_indirect() && (!culprit.others.is_empty() || !is_here);
        Some(Self {
            kind: culprit.cause,
            end: end(nodes, culprit, &lead),
            severity: culprit.severity,
            others: culprit.others.iter().copied().map(name).collect(),
            summary: match is_direct || lead.is_indirect() {
                true => complaint.summary.clone(),
                false => of_others(culprit, &observation.object, &complaint.summary),
            },
            remedy,
            detail: observation.detail,
            since: observation.since.filter(|_| is_direct),
            interface: ni
                .map(|ni| ni.interface.clone())
                .filter(|name| !name.is_empty()),
            seen: [lasting[first.place].seen[0], lasting[last.place].seen[1]],
            times: [first.complaint.times[0], last.complaint.times[1]].map(time),
            outcome: culprit.outcome(nodes),
            told_as: if tells_peers {
                complaint.cause
            } else {
                culprit.cause
            },
            peers: match tells_peers {
                true => distinct(main.iter().filter_map(|seen| seen.nid(nodes))),
                false => nid
                    .filter(|_| object.peer().is_some() && !is_here)
                    .into_iter()
                    .collect(),
            },
            net: complaint.net.filter(|_| tells_peers || !is_here),
            object,
        })
    }

    pub(super) fn of_many<'a>(mut all: impl Iterator<Item = &'a Self>) -> Option<Self> {
        let mut many = all.next()?.clone();
        for one in all {
            many.peers.extend(&one.peers);
            many.severity = many.severity.max(one.severity);
            many.outcome = many.outcome.min(one.outcome);
            many.seen = [many.seen[0].min(one.seen[0]), many.seen[1].max(one.seen[1])];
            many.times = [
                many.times[0].min(one.times[0]),
                many.times[1].max(one.times[1]),
            ];
        }
        let mut shared = "";
        if many.severity > Severity::Notice {
            shared = "So many point at what they share: a switch, or this node. ";
            (many.end, many.others) = (End::Unknown, vec![Subject::Node.to_string()]);
            many.remedy = format!(
                "To tell which, run lnetstat doctor on another node that has these peers. For the first: {}",
                many.remedy
            );
        }
        let (count, first) = (many.peers.len(), many.peers.first()?);
        many.summary = format!(
            "{count} peers have this. {shared}The first is {first}. {}",
            many.summary
        );
        (many.object, many.since) = (Subject::Peers, None);
        Some(many)
    }
}

fn subject(nodes: &Nodes, part: Part) -> Subject {
    match part {
        Part::Node(THIS_NODE) => Subject::Node,
        Part::Peers => Subject::Peers,
        Part::Ni(THIS_NODE, nid) => Subject::Ni(nid),
        Part::Ni(_, nid) => Subject::Peer(nid),
        Part::Node(id) => nodes[id]
            .nis
            .first()
            .map_or(Subject::Peers, |ni| Subject::Peer(ni.nid)),
        Part::Net(net) if nodes[THIS_NODE].is_on(net) => Subject::Net(net),
        Part::Net(net) | Part::Gateways(net) | Part::NodeOn(net) => Subject::RemoteNet(net),
    }
}

fn end(nodes: &Nodes, culprit: &Culprit<'_>, lead: &Seen<'_>) -> End {
    let (is_sure, said) = (culprit.others.is_empty(), lead.complaint.end);
    match culprit.part.node() {
        _ if matches!(culprit.basis, Basis::Own | Basis::Alone) => said,
        _ if culprit.cause == Kind::LargeMessagesFail => End::Path,
        // The peer answers its other NIs.
        Some(THIS_NODE) if is_sure || lead.complaint.cause == Kind::PathDown => End::Local,
        Some(THIS_NODE) => End::Unknown,
        None if lead.is_indirect() => End::Beyond,
        None => End::Unknown,
        Some(_) if culprit.cause == Kind::PathDown => End::Path,
        Some(_) if !is_sure || said != End::Unknown || lead.harm == Harm::Unexplained => said,
        Some(id) if nodes.is_gateway(id) => End::Gateway,
        Some(_) => End::Peer,
    }
}

/// For a part that is blamed for the trouble of peers.
fn of_others(culprit: &Culprit<'_>, first: &Subject, summary: &str) -> String {
    let peers = distinct(culprit.main().iter().filter_map(|seen| seen.accused)).len();
    match peers {
        ..=1 => format!("Nothing is seen to pass through it, and {first} fails: {summary}"),
        _ => format!(
            "Nothing is seen to pass through it, and {peers} peers fail. One is {first}: {summary}"
        ),
    }
}
