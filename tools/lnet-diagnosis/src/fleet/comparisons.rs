// SPDX-License-Identifier: MIT OR Apache-2.0

//! What shows when nodes are compared, and explains no complaint.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::finding::Finding;
use crate::causes::{Kind, Severity};
use crate::limits::{BUSIER, BUSY_ROUTER, MINORITY, ODD};
use crate::nodes::{Id, Nodes, distinct, median};
use crate::view::Role;

pub fn all<'a>(nodes: &Nodes, found: &[Finding<'_>]) -> Vec<Finding<'a>> {
    let alarms = found.iter().filter(|finding| finding.is_alarm());
    let failed: HashSet<Id> = alarms
        .flat_map(|finding| finding.culprits.iter().copied())
        .collect();
    let mut findings = busy_routers(nodes, &failed);
    findings.extend(
        Role::ALL
            .into_iter()
            .flat_map(|role| odd_settings(nodes, role)),
    );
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
        let Some(usual) =
            usual.filter(|usual| most >= BUSY_ROUTER.max(usual.saturating_mul(BUSIER)))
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
            summary: format!(
                "{} forwards {most} messages a second, and the median of {} is {usual}.",
                nodes[busiest].host,
                nodes.named(&others)
            ),
            remedy: Kind::RouterImbalance.remedy(None),
            ..Finding::new(Kind::RouterImbalance, severity, vec![busiest])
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
            .find(|(_, groups)| MINORITY * (all - size(groups)) <= all)
        else {
            continue;
        };
        for (value, groups) in values
            .iter()
            .filter(|(value, groups)| *value != usual && size(groups) <= (all / ODD).max(1))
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
        let more = if differences.len() > 3 {
            format!("; and {} more", differences.len() - 3)
        } else {
            String::new()
        };
        Finding {
            summary: format!(
                "On {}, {}{more}.",
                nodes.named(&ids),
                differences[..differences.len().min(3)].join("; ")
            ),
            remedy: Kind::OddSetting.remedy(None),
            ..Finding::new(Kind::OddSetting, Severity::Notice, ids)
        }
    });
    findings.collect()
}
