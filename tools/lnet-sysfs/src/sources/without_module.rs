// SPDX-License-Identifier: MIT OR Apache-2.0

//! A reading without the module: which way it takes, and what it says of its own gaps.

use std::time::Duration;

use crate::model::gaps;
use crate::sources::ioctl::Lnet;
use crate::sources::modules::{has_tree, is_unloaded, why_no_tree};
use crate::sources::reading::Reading;
use crate::sources::stock::Lnetctl;
use crate::{Error, Filter, Record, Result};

/// Which of LNet's own interfaces to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Way {
    /// The ioctls, or for a release whose ioctls are not known the stock `lnetctl`.
    Either,
    Ioctl,
    Lnetctl,
}

/// Gives `visit` each record that `filter` selects, in LNet's order, and returns the warnings.
pub(super) fn read(
    way: Way,
    limit: Duration,
    filter: &Filter,
    visit: &mut dyn FnMut(&Record),
) -> Result<Vec<String>> {
    let node = Record::builder("node", "lnet");
    let no_tree = why_no_tree();
    let outcome = match no_tree {
        Some(Error::NoLnet) => Err(Error::NoLnet),
        _ => take(way, limit, filter),
    };
    let (mut reading, source) = match outcome {
        Ok(taken) => taken,
        Err(error) => {
            let down = match error {
                Error::NotConfigured => node.gauge("configured", 0),
                Error::NoAnswer(_) | Error::TooMuchOutput { .. } => return Err(error),
                _ if is_unloaded() => node
                    .gauge("configured", 0)
                    .text("lnet_state", gaps::UNLOADED),
                _ if way != Way::Either && has_tree() => return Err(error),
                _ => return Err(no_tree.unwrap_or(Error::NoSource(error.to_string()))),
            };
            if filter.local {
                visit(&down.gauge("has_routes", 0).build());
            }
            return Ok(Vec::new());
        }
    };

    let mut node = node.gauge("configured", 1);
    node = match reading.has_routes {
        Some(has_routes) => node.gauge("has_routes", has_routes.into()),
        None => node.gauge(gaps::PARTIAL, 1),
    };
    if reading.is_partial && reading.has_routes.is_some() {
        node = node.gauge(gaps::PARTIAL, 1);
    }
    if let Some(error) = reading.no_peers {
        // Without the node's record, nothing would tell that from a node without peers.
        if !filter.local {
            return Err(Error::NoPeers(error.to_string()));
        }
        reading
            .warnings
            .push(Error::NoPeers(error.to_string()).to_string());
        node = node.gauge(gaps::NO_PEERS, 1);
    }
    let is_wanted = |record: &&Record| {
        let is_on_net = || {
            filter.net.is_none()
                || record
                    .nid("peer_nid")
                    .is_none_or(|nid| filter.wants_net_of(nid))
        };
        filter.wants(record.schema().object()) && is_on_net()
    };
    [node.build()]
        .iter()
        .chain(&reading.records)
        .filter(is_wanted)
        .for_each(visit);

    let cause = match no_tree {
        Some(reason) => format!("{reason}, so "),
        None if has_tree() => String::new(),
        None => "the lnet_sysfs module is not loaded, so ".into(),
    };
    reading
        .warnings
        .insert(0, format!("{cause}this is from {source}"));
    Ok(reading.warnings)
}

fn take(way: Way, limit: Duration, filter: &Filter) -> Result<(Reading, &'static str)> {
    let stock = Lnetctl::within(limit);
    // Also for the stock lnetctl: while LNet hangs, each run of that would be one more stuck process.
    let mut lnet = match Lnet::open(limit) {
        // It may have a way of its own to the privilege.
        Err(Error::NotPermitted(_)) if way == Way::Lnetctl => None,
        opened => opened?,
    };
    match (way, &mut lnet) {
        (Way::Either | Way::Ioctl, Some(lnet)) => Ok((
            completed(lnet, filter, &stock)?,
            "LNet's ioctls: no LND peers, connections, events, ages or queues",
        )),
        (Way::Ioctl, None) => Err(Error::NoIoctls),
        (_, lnet) => Ok((
            stock.read(filter, &mut |nid| {
                lnet.as_mut().map(|lnet| lnet.peer(nid)).transpose()
            })?,
            "the stock lnetctl: no LND peers, connections, events or NI credits in use",
        )),
    }
}

/// What the ioctls give, and from `stock` what they cannot.
fn completed(lnet: &mut Lnet, filter: &Filter, stock: &Lnetctl) -> Result<Reading> {
    let (mut reading, lacks) = lnet.read(filter)?;
    if lacks.long_nis {
        stock.add_routes(&mut reading)?;
    }
    if lacks.long_nis || lacks.fields_of_nis {
        stock.complete_nis(lnet.release, lacks.long_nis, &mut reading)?;
    }
    if lacks.long_peer_nis {
        stock.complete_peers(filter, &mut reading)?;
    }
    Ok(reading)
}
