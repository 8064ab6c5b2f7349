// SPDX-License-Identifier: MIT OR Apache-2.0

//! What keeps this host's IP stack from reaching a peer.

use crate::causes::{Kind, Severity};
use crate::model::levels::error_words;
use crate::model::system::Netdev;
use crate::model::system::ip::{IpPath, Neighbour, NeighbourTable};
use crate::node::finding::{Finding, Size, Subject};
use crate::node::window::Window;

/// `fault` gets a path, the name of its interface, and whether its NI has received nothing lately.
fn of_paths(
    window: &Window,
    fault: impl Fn(&IpPath, &str, bool) -> Option<(String, String)>,
) -> Vec<Finding> {
    let findings = IpPath::all(window.last()).filter_map(|path| {
        let ni = window.last().ni(path.local)?;
        let is_deaf = window.receives_from_others(ni) == Some(false);
        let (evidence, remedy) = fault(&path, ni.interface()?, is_deaf)?;
        Some(Finding {
            severity: Severity::Notice,
            subject: Subject::Path {
                peer: path.peer,
                local: path.local,
            },
            size: Size::None,
            evidence,
            remedy,
        })
    });
    findings.collect()
}

pub fn rules(window: &Window) -> Vec<Finding> {
    of_paths(window, |path, _, _| {
        let evidence = format!(
            "An IP rule of this host drops LNet's packets to {}, and not ICMP.",
            path.peer.ip()?
        );
        path.is_filtered
            .then(|| (evidence, Kind::IpRule.remedy(None)))
    })
}

pub fn routes(window: &Window) -> Vec<Finding> {
    of_paths(window, |path, name, is_deaf| {
        let address = path.peer.ip()?;
        // An idle rail receives nothing either, so a sibling's route counts only while the peer answers that.
        let is_sibling = |other: &str| {
            window
                .last()
                .nis
                .iter()
                .any(|ni| ni.interface() == Some(other))
        };
        let evidence = match (path.errno, &path.other_interface, path.gateway) {
            (Some(errno), ..) => format!(
                "This host has no IP route to {address}: {}.",
                error_words(errno)?
            ),
            (_, Some(other), _) if is_deaf && (!is_sibling(other) || window.hears(path.peer)) => {
                format!(
                    "The IP route to {address} leads through {other}, so the strict rp_filter of {name} drops what comes from there."
                )
            }
            (.., Some(gateway)) if path.neighbour == Some(Neighbour::Unresolved) => {
                format!(
                    "The IP route to {address} leads through the IP gateway {gateway}, which does not answer ARP."
                )
            }
            _ => return None,
        };
        Some((evidence, Kind::IpRoute.remedy(Some(path.peer))))
    })
}

pub fn arp_off(window: &Window) -> Vec<Finding> {
    of_paths(window, |path, name, is_deaf| {
        let is_off = !Netdev::of(window.last(), path.local)?.uses_arp?;
        (is_off && is_deaf).then(|| {
            (
                format!("ARP is turned off on {name}."),
                format!("Turn it on: ip link set {name} arp on"),
            )
        })
    })
}

/// TCP repeats a connect ever more seldom, so a table can be full and refuse nothing for a minute.
pub fn full_table(window: &Window) -> Vec<Finding> {
    let mut findings = Vec::new();
    for table in NeighbourTable::all(window.last()).filter(|table| table.overflows > 0) {
        let (version, entries, limit) = (table.version, table.entries, table.limit);
        let state = format!(
            "Its IPv{version} neighbour table has {entries} entries and a limit of {limit}"
        );
        let remedy = Kind::NeighbourTableFull
            .remedy(None)
            .replace("ipv4", &format!("ipv{version}"));
        let before = NeighbourTable::all(window.first()).find(|it| it.version == version);
        match before.and_then(|before| table.overflows.checked_sub(before.overflows)) {
            Some(refused @ 1..) => {
                return vec![Finding {
                    severity: Severity::Critical,
                    subject: Subject::Node,
                    size: Size::Count(refused),
                    evidence: format!("{state}, and has just refused {refused} more."),
                    remedy,
                }];
            }
            _ if entries >= limit => findings.extend(of_paths(window, |path, _, _| {
                let lacks_entry = path.neighbour == Some(Neighbour::Absent)
                    && path.peer.is_long() == (version == 6);
                lacks_entry.then(|| {
                    (
                        format!("{state}, so it has no room for {}.", path.peer),
                        remedy.clone(),
                    )
                })
            })),
            _ => {}
        }
    }
    findings
}
