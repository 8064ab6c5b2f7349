// SPDX-License-Identifier: MIT OR Apache-2.0

//! Routes that have no route back.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use lnet_sysfs::Net;

use super::episodes::ALWAYS;
use super::part::{Basis, Part, Proof};
use super::rank::Suspect;
use super::seen::Seen;
use super::site::Site;
use crate::causes::Kind;
use crate::limits::{MINORITY, ODD};
use crate::nodes::{Id, Nodes, distinct};
use crate::view::Role;

/// Nodes that have the same routes from one net to another.
struct Direction {
    ids: Vec<Id>,
    gateways: HashSet<Id>,
}

/// By the two nets. A node that is on both needs no route.
fn directions(nodes: &Nodes) -> BTreeMap<(Net, Net), Vec<Direction>> {
    let mut all = BTreeMap::<_, Vec<Direction>>::new();
    for (table, ids) in nodes.by_routes() {
        let pairs = table
            .iter()
            .flat_map(|routes| routes.gateways.iter().map(|nid| (nid.net(), routes.net)));
        for (from, to) in pairs.collect::<BTreeSet<_>>() {
            let gateways = table
                .iter()
                .filter(|routes| routes.net == to)
                .flat_map(|routes| &routes.gateways);
            let gateways = gateways
                .filter(|nid| nid.net() == from)
                .filter_map(|nid| nodes.owner(*nid));
            let ids: Vec<_> = ids
                .iter()
                .copied()
                .filter(|id| !nodes[*id].is_on(to))
                .collect();
            if !ids.is_empty() {
                all.entry((from, to)).or_default().push(Direction {
                    ids,
                    gateways: gateways.collect(),
                });
            }
        }
    }
    all
}

/// A site may give each group of servers its own routers, so only a minority that lacks a route is odd.
pub fn routes(site: &Site<'_>) -> Vec<Suspect> {
    let nodes = site.nodes;
    let (directions, mut findings) = (directions(nodes), Vec::new());
    for (&(from, to), forth) in &directions {
        let back = directions.get(&(to, from)).map_or(&[][..], Vec::as_slice);
        let routed: HashSet<_> = back.iter().flat_map(|direction| &direction.ids).collect();
        let mut senders = forth.iter().flat_map(|direction| &direction.ids);
        let has_clients = senders.any(|id| nodes[*id].role == Role::Client);
        let unrouted = site.members(to).iter().copied().filter(|id| {
            let view = &nodes[*id];
            !view.is_partial && !view.is_on(from) && !routed.contains(id) && !nodes.is_gateway(*id)
        });
        let (unrouted, others): (Vec<_>, Vec<_>) =
            unrouted.partition(|id| has_clients && nodes[*id].role == Role::Server);
        // Another node need not be meant for that net, so it counts only if nobody else there is.
        if routed.is_empty() && unrouted.is_empty() {
            let unanswered = site.on_net(to).iter().copied().filter(|place| {
                let seen = &site.seen[*place];
                seen.is_indirect() && seen.is_alarm() && nodes[seen.witness].is_on(from)
            });
            findings.extend(lacking_routes(
                site,
                [from, to],
                &others,
                &[],
                Some(unanswered.collect()),
            ));
        }
        let mut forward = forth.iter().flat_map(|direction| &direction.gateways);
        let has_read_router = forward.any(|id| nodes[*id].unread.is_none() && nodes[*id].is_on(to));
        let misled = back
            .iter()
            .filter(|direction| {
                has_read_router && direction.ids.len() <= (routed.len() / ODD).max(1)
            })
            .flat_map(|direction| {
                let ids = direction.ids.iter().copied();
                ids.filter(|id| has_only_absent_gateways(site, *id, direction))
            });
        let all = routed.len() + unrouted.len();
        let (mut lacking, mut gateways) = (unrouted, Vec::new());
        lacking.extend(misled);
        for gateway in distinct(
            forth
                .iter()
                .flat_map(|direction| direction.gateways.iter().copied()),
        ) {
            let without = || {
                back.iter()
                    .filter(|direction| !direction.gateways.contains(&gateway))
            };
            let count: usize = without().map(|direction| direction.ids.len()).sum();
            let is_odd = count == routed.len() || count == 1 || MINORITY * count <= all;
            // Only a router that was read has shown all its NIDs.
            if count > 0 && is_odd && nodes[gateway].unread.is_none() && nodes[gateway].is_on(to) {
                lacking.extend(without().flat_map(|direction| &direction.ids));
                gateways.push(gateway);
            }
        }
        findings.extend(lacking_routes(
            site,
            [from, to],
            &distinct(lacking),
            &gateways,
            None,
        ));
    }
    findings
}

fn names_absent_gateway(nodes: &Nodes, seen: &Seen<'_>) -> bool {
    let is_absent = |id| !nodes.was_asked(id) && nodes.is_gateway(id);
    seen.complaint.never_heard && seen.is_alarm() && seen.accused.is_some_and(is_absent)
}

fn has_only_absent_gateways(site: &Site<'_>, id: Id, direction: &Direction) -> bool {
    let seen = site.at_node(id).iter().map(|place| &site.seen[*place]);
    let absent = seen.filter(|seen| names_absent_gateway(site.nodes, seen));
    let absent: HashSet<_> = absent.filter_map(|seen| seen.accused).collect();
    !absent.is_empty() && absent == direction.gateways
}

/// With `unanswered`, it is a fault only if that has complaints which nothing else explains.
fn lacking_routes(
    site: &Site<'_>,
    [from, to]: [Net; 2],
    lacking: &[Id],
    gateways: &[Id],
    unanswered: Option<Vec<usize>>,
) -> Option<Suspect> {
    let says_so = |id: &Id| {
        site.own(*id, ALWAYS)
            .any(|own| own.complaint.cause == Kind::NoRoute)
    };
    let lacking: &Vec<_> = &lacking.iter().copied().filter(|id| !says_so(id)).collect();
    let (nodes, (first, more)) = (site.nodes, lacking.split_first()?);
    let through = match gateways {
        [] => "any router".into(),
        gateways => nodes.named(gateways),
    };
    let summary = format!(
        "nodes on {from} send to {to} through {through}, but there is no route back that way on {}",
        nodes.named(lacking)
    );
    let proof = Proof {
        net: Some(to),
        more: more.to_vec(),
        stands_alone: unanswered.is_none(),
        ..Proof::new(Kind::AsymmetricRoutes, None, summary)
    };
    // Its routes may name a router that does not exist in place of those.
    let mut places = unanswered.unwrap_or_default();
    places.extend(
        lacking
            .iter()
            .flat_map(|id| site.at_node(*id))
            .filter(|place| names_absent_gateway(nodes, &site.seen[**place])),
    );
    Some(Suspect::new(
        Part::Node(*first),
        Basis::Compared(proof.into()),
        places,
    ))
}
