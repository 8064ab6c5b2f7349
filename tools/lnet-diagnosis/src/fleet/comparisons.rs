// SPDX-License-Identifier: MIT OR Apache-2.0

//! What only shows when nodes are compared.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use lnet_sysfs::Net;

use super::finding::Finding;
use super::nodes::{Id, Nodes, median};
use super::view::Role;
use super::votes::distinct;
use super::words::hosts;
use crate::node::finding::Severity;

/// A router carries far more than its share with this many times the messages of the median other.
const FACTOR: u64 = 4;
/// Messages a second.
const BUSY: u64 = 100;

pub fn all<'a>(nodes: &Nodes, found: &[Finding<'_>]) -> Vec<Finding<'a>> {
    let alarms = found.iter().filter(|finding| finding.is_alarm());
    let failed: HashSet<Id> = alarms
        .flat_map(|finding| finding.culprits.iter().copied())
        .collect();
    let mut findings = one_way_routes(nodes);
    findings.extend(busy_routers(nodes, &failed));
    findings.extend(
        Role::ALL
            .into_iter()
            .flat_map(|role| odd_settings(nodes, role)),
    );
    findings
}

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
fn one_way_routes<'a>(nodes: &Nodes) -> Vec<Finding<'a>> {
    let (directions, mut findings) = (directions(nodes), Vec::new());
    for (&(from, to), forth) in &directions {
        let back = directions.get(&(to, from)).map_or(&[][..], Vec::as_slice);
        let routed: HashSet<_> = back.iter().flat_map(|direction| &direction.ids).collect();
        let has_clients = forth
            .iter()
            .flat_map(|direction| &direction.ids)
            .any(|id| nodes[*id].role == Role::Client);
        let servers = nodes.answering().filter(|(_, view)| {
            has_clients
                && view.role == Role::Server
                && !view.is_partial
                && view.is_on(to)
                && !view.is_on(from)
        });
        let unrouted: Vec<_> = servers
            .map(|(id, _)| id)
            .filter(|id| !routed.contains(id))
            .collect();
        let all = routed.len() + unrouted.len();
        let (mut lacking, mut gateways) = (unrouted, Vec::new());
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
            let is_odd = count == routed.len() || count == 1 || 3 * count <= all;
            // Only a router that was read has shown all its NIDs.
            if count > 0 && is_odd && nodes[gateway].unread.is_none() && nodes[gateway].is_on(to) {
                lacking.extend(without().flat_map(|direction| &direction.ids));
                gateways.push(gateway);
            }
        }
        if !lacking.is_empty() {
            let lacking = distinct(lacking);
            let through = if gateways.is_empty() {
                "any router".into()
            } else {
                hosts(nodes, &gateways)
            };
            findings.push(Finding {
                net: Some(to),
                summary: format!("Nodes on {from} send to {to} through {through}, but there is no route back that way on {}.", hosts(nodes, &lacking)),
                remedy: format!("Give both nets routes through the same routers: lnetctl route add --net {from} --gateway NID. With drop_asym_route set, such messages are dropped."),
                ..Finding::new("asymmetric-routes", Severity::Warning, lacking)
            });
        }
    }
    findings
}

/// Routers are compared with those that the same routes list, with the same priority and hops.
fn busy_routers<'a>(nodes: &Nodes, failed: &HashSet<Id>) -> Vec<Finding<'a>> {
    let mut alike = BTreeMap::<Vec<Id>, (usize, bool)>::new();
    for (table, ids) in nodes.by_routes() {
        for routes in table {
            let (users, is_ranked) = alike
                .entry(distinct(nodes.gateways_in([routes])))
                .or_default();
            (*users, *is_ranked) = (*users + ids.len(), *is_ranked || routes.rank.is_some());
        }
    }
    let rate = |id: &Id| {
        Some(
            nodes[*id]
                .forwarded_per_second
                .filter(|_| !failed.contains(id))? as u64,
        )
    };
    let mut findings = BTreeMap::new();
    for (routers, (users, is_ranked)) in alike {
        let Some((busiest, most)) = routers
            .iter()
            .filter_map(|id| Some((*id, rate(id)?)))
            .max_by_key(|(_, rate)| *rate)
        else {
            continue;
        };
        let others: Vec<_> = routers
            .iter()
            .copied()
            .filter(|id| *id != busiest && rate(id).is_some())
            .collect();
        let usual = median(others.iter().filter_map(rate));
        let Some(usual) = usual.filter(|usual| most >= BUSY.max(usual.saturating_mul(FACTOR)))
        else {
            continue;
        };
        // Without the priorities, the others may be spares by design.
        let severity = if is_ranked {
            Severity::Warning
        } else {
            Severity::Notice
        };
        let finding = Finding {
            summary: format!("{} forwards {most} messages a second, and the median of {} is {usual}.", nodes[busiest].host, hosts(nodes, &others)),
            remedy: "Look for nodes that have only this router, or prefer it: lnetctl route show -v, and lnetctl udsp show.".into(),
            ..Finding::new("router-imbalance", severity, vec![busiest])
        };
        if findings
            .get(&busiest)
            .is_none_or(|(known, _)| *known < users)
        {
            findings.insert(busiest, (users, finding));
        }
    }
    findings.into_values().map(|(_, finding)| finding).collect()
}

/// One finding for each set of nodes that differ from at least two thirds of their role, and are a tenth of it at most, or one.
fn odd_settings<'a>(nodes: &Nodes, role: Role) -> Vec<Finding<'a>> {
    let mut sharing = HashMap::<_, Vec<Id>>::new();
    for (id, view) in nodes.answering().filter(|(_, view)| view.role == role) {
        sharing
            .entry(Arc::as_ptr(&view.settings))
            .or_default()
            .push(id);
    }
    let mut values = BTreeMap::<&str, BTreeMap<&str, Vec<&[Id]>>>::new();
    for ids in sharing.values() {
        for (name, value) in &*nodes[ids[0]].settings {
            values
                .entry(name)
                .or_default()
                .entry(value)
                .or_default()
                .push(ids);
        }
    }
    let size = |groups: &[&[Id]]| groups.iter().map(|ids| ids.len()).sum::<usize>();
    let mut odd = BTreeMap::<Vec<Id>, Vec<String>>::new();
    for (name, values) in values {
        let all: usize = values.values().map(|groups| size(groups)).sum();
        let Some((usual, most)) = values
            .iter()
            .find(|(_, groups)| 3 * size(groups) >= 2 * all)
        else {
            continue;
        };
        for (value, groups) in values
            .iter()
            .filter(|(value, groups)| *value != usual && size(groups) <= (all / 10).max(1))
        {
            odd.entry(distinct(groups.concat()))
                .or_default()
                .push(format!(
                    "{name} is {value:?}, and {usual:?} on {} others",
                    size(most)
                ));
        }
    }
    let findings = odd.into_iter().map(|(ids, differences)| {
        let more = if differences.len() > 3 { format!("; and {} more", differences.len() - 3) } else { String::new() };
        Finding {
            summary: format!("On {}, {}{more}.", hosts(nodes, &ids), differences[..differences.len().min(3)].join("; ")),
            remedy: "None, if that is meant. Otherwise compare /etc/modprobe.d and /etc/lnet.conf with another node's.".into(),
            ..Finding::new("odd-setting", Severity::Notice, ids)
        }
    });
    findings.collect()
}
