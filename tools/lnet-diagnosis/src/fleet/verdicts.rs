// SPDX-License-Identifier: MIT OR Apache-2.0

//! From the votes for each culprit to findings.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use lnet_sysfs::Nid;

use super::finding::{Finding, Verdict};
use super::nodes::{Id, Nodes};
use super::view::{Class, Role};
use super::votes::{Culprit, Quorum, Vote, distinct, is_client};
use super::words;
use crate::node::causes::Kind;
use crate::node::finding::Severity;

/// From this many on, nodes with one kind of trouble are one finding.
const SEVERAL: usize = 3;

pub fn of_votes<'a>(
    nodes: &'a Nodes,
    mut cast: BTreeMap<Culprit, Vec<Vote<'a>>>,
) -> Vec<Finding<'a>> {
    nodes
        .duplicates
        .values()
        .for_each(|nid| _ = cast.entry(Culprit::Duplicate(*nid)).or_default());
    let (mut findings, mut alike) = (Vec::new(), BTreeMap::<_, Vec<Verdict<'_>>>::new());
    let mut duplicates = BTreeMap::<Nid, Vec<Id>>::new();
    nodes
        .duplicates
        .iter()
        .for_each(|(id, nid)| duplicates.entry(*nid).or_default().push(*id));
    for (culprit, votes) in cast {
        let worst = worst(&votes);
        let if_many = |votes: &[Vote<'_>]| {
            with_quorum(
                worst,
                Quorum::OfAnyObject.is_met(nodes, &distinct(votes.iter().map(|vote| vote.witness))),
            )
        };
        let mut finding = match culprit {
            Culprit::Faulty(id) | Culprit::Accused(id) => {
                let verdict = verdict(nodes, id, votes);
                let key = (
                    verdict.kind,
                    verdict.is_client,
                    verdict.own.is_some(),
                    verdict.severity > Severity::Notice,
                );
                alike.entry(key).or_default().push(verdict);
                continue;
            }
            Culprit::Duplicate(nid) => Finding {
                nids: vec![nid],
                ..Finding::new(
                    "duplicate-nid",
                    Severity::Critical,
                    duplicates.remove(&nid).unwrap_or_default(),
                )
            },
            Culprit::Net(net) => Finding {
                net: Some(net),
                ..Finding::new("net-down", worst, Vec::new())
            },
            Culprit::SlowNet(net) => {
                let cause = most_common(votes.iter().map(|vote| vote.complaint.cause))
                    .unwrap_or(Kind::PeerSlow);
                Finding {
                    net: Some(net),
                    ..Finding::new(cause.name(), if_many(&votes), Vec::new())
                }
            }
            Culprit::Symptom(kind) => Finding::new(
                kind.name(),
                if_many(&votes),
                distinct(votes.iter().map(|vote| vote.witness)),
            ),
        }
        .with_votes(votes);
        (finding.summary, finding.remedy) = words::of_many(nodes, culprit, &finding);
        findings.push(finding);
    }
    let unnamed = nodes.asked().filter(|(_, view)| {
        view.nis.is_empty() && view.unread.as_ref().is_some_and(|unread| unread.is_silent)
    });
    let unnamed = nodes.fold(&unnamed.map(|(id, _)| id).collect::<Vec<_>>());
    for ((.., is_alarm), mut verdicts) in alike {
        let size = if verdicts.len() >= SEVERAL || !is_alarm {
            verdicts.len()
        } else {
            1
        };
        verdicts.sort_by_key(|verdict| Reverse(verdict.votes.len()));
        findings.extend(
            verdicts
                .chunks_mut(size)
                .map(|verdicts| of_nodes(nodes, verdicts, &unnamed)),
        );
    }
    findings
}

fn worst<'v>(votes: impl IntoIterator<Item = &'v Vote<'v>>) -> Severity {
    votes
        .into_iter()
        .map(|vote| vote.complaint.severity)
        .max()
        .unwrap_or(Severity::Notice)
}

/// Without a quorum a complaint is one step less severe.
fn with_quorum(severity: Severity, is_met: bool) -> Severity {
    match severity {
        _ if is_met => severity,
        Severity::Critical => Severity::Warning,
        _ => Severity::Notice,
    }
}

/// The least, of those that are equally common.
fn most_common<T: Ord + Copy>(items: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::<T, usize>::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    Some(
        counts
            .into_iter()
            .min_by_key(|(_, count)| Reverse(*count))?
            .0,
    )
}

fn verdict<'a>(nodes: &Nodes, id: Id, votes: Vec<Vote<'a>>) -> Verdict<'a> {
    let of_class = |class| {
        votes
            .iter()
            .filter(move |vote| vote.complaint.class() == class)
    };
    let own = of_class(Class::OwnFault)
        .filter(|vote| vote.witness == id)
        .map(|vote| vote.complaint)
        .min_by_key(|fault| (Reverse(fault.severity), fault.cause));
    let unreached = distinct(
        of_class(Class::Unreachable)
            .filter(|vote| vote.witness == id)
            .map(|vote| vote.accused),
    )
    .len();
    let direct = |class| {
        of_class(class)
            .filter(|vote| vote.accused == Some(id))
            .collect::<Vec<_>>()
    };
    let has_quorum = |votes: &[&Vote<'_>]| {
        Quorum::OfOneObject.is_met(nodes, &distinct(votes.iter().map(|vote| vote.witness)))
    };
    let (unreachable, late) = (direct(Class::Unreachable), direct(Class::Late));
    let is_missed = unreachable
        .iter()
        .chain(&late)
        .any(|vote| nodes[vote.witness].role == Role::Client);
    let is_client = is_client(nodes, id, is_missed);
    let accusing = if unreachable.is_empty() || !has_quorum(&unreachable) && has_quorum(&late) {
        late
    } else {
        unreachable
    };
    let accusation = most_common(accusing.iter().map(|vote| vote.complaint.cause));
    let named = accusing
        .iter()
        .filter(|vote| Some(vote.complaint.cause) == accusation);
    let named = most_common(named.filter_map(|vote| vote.nid(nodes)));
    let is_silent = nodes[id]
        .unread
        .as_ref()
        .is_some_and(|unread| unread.is_silent);

    let (kind, mut severity) = match (own, accusation) {
        (Some(own), _) => (own.cause, own.severity),
        (None, None | Some(Kind::PeerDown | Kind::GatewayDown)) if unreached > 1 => {
            (Kind::NiIsolated, worst(&votes))
        }
        (None, accusation) => {
            let kind = match accusation.unwrap_or(votes[0].complaint.cause) {
                Kind::PeerDown if nodes.is_gateway(id) => Kind::GatewayDown,
                Kind::RoutesDown | Kind::Errors if is_silent && nodes.is_gateway(id) => {
                    Kind::GatewayDown
                }
                Kind::NoReply | Kind::Errors if is_silent => Kind::PeerDown,
                kind => kind,
            };
            let worst = if accusing.is_empty() {
                worst(&votes)
            } else {
                worst(accusing.iter().copied())
            };
            (kind, with_quorum(worst, has_quorum(&accusing) || is_silent))
        }
    };
    // A client that is off is routine, and so is a node that has not started LNet and that nobody misses.
    let is_off = match kind {
        Kind::LnetDown | Kind::NoNetwork => {
            is_client || nodes[id].role == Role::None && accusation.is_none()
        }
        _ => is_client && own.is_none() && kind != Kind::NiIsolated,
    };
    if is_off || is_client {
        severity = severity.min(if is_off {
            Severity::Notice
        } else {
            Severity::Warning
        });
    }
    let nid = own.and_then(|own| own.nid).or(named);
    Verdict {
        id,
        kind,
        nid,
        own,
        unreached,
        accusation,
        is_client: is_client || is_off,
        severity,
        votes,
    }
}

/// The verdicts are alike, and the first has the most votes.
fn of_nodes<'a>(nodes: &Nodes, verdicts: &mut [Verdict<'a>], unnamed: &str) -> Finding<'a> {
    let votes = verdicts
        .iter_mut()
        .flat_map(|verdict| std::mem::take(&mut verdict.votes))
        .collect();
    let (first, count) = (&verdicts[0], verdicts.len());
    let mut severity = verdicts
        .iter()
        .map(|verdict| verdict.severity)
        .fold(Severity::Notice, Severity::max);
    let clients = nodes.answered(Role::Client) + nodes.answered(Role::None);
    if first.is_client && count >= Quorum::OfAnyObject.of(clients) {
        severity = Severity::Warning;
    }
    let culprits = distinct(verdicts.iter().map(|verdict| verdict.id));
    let mut finding = Finding::new(first.kind.name(), severity, culprits).with_votes(votes);
    finding.nids = distinct(verdicts.iter().filter_map(|verdict| verdict.nid));
    if first.is_client {
        finding.weight = count;
    }
    (finding.summary, finding.remedy) = words::of_nodes(nodes, first, &finding, unnamed);
    finding
}
