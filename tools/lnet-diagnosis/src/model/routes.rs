// SPDX-License-Identifier: MIT OR Apache-2.0

//! Routes, by the remote net that they lead to.

use std::collections::HashMap;

use lnet_sysfs::{Gateway, Net, Nid, Node, Route, Sample};

/// A route whose keys could be read.
#[derive(Clone, Copy)]
pub struct Listed<'a> {
    pub net: Net,
    pub gateway: Nid,
    pub route: &'a Route,
}

impl Listed<'_> {
    pub fn is_up(&self) -> Option<bool> {
        match self.route.state()? {
            "up" => Some(true),
            "down" => Some(false),
            _ => None,
        }
    }
}

/// In the order of their nets and gateways.
pub fn of(sample: &Sample) -> Vec<Listed<'_>> {
    let mut routes: Vec<_> = sample
        .all::<Route>()
        .filter_map(|route| {
            let gateway = route.nid(Route::GATEWAY.name())?;
            let net = route.as_net(Route::NET.name())?;
            Some(Listed {
                net,
                gateway,
                route,
            })
        })
        .collect();
    routes.sort_by_key(|listed| (listed.net, listed.gateway));
    routes
}

/// The routes of each remote net. No slice is empty.
pub fn by_net<'a, 'b>(routes: &'b [Listed<'a>]) -> impl Iterator<Item = &'b [Listed<'a>]> {
    routes.chunk_by(|a, b| a.net == b.net)
}

/// How many of them are up, if that was read of all.
pub fn live(routes: &[Listed<'_>]) -> Option<usize> {
    routes
        .iter()
        .map(|listed| listed.is_up().map(usize::from))
        .sum()
}

/// Whether a lack of routes means that there are none. An older module did not publish them.
pub fn were_read(sample: &Sample) -> bool {
    sample.node().and_then(Node::has_routes).is_some()
}

/// For each gateway's primary NID, which may be on its far side, the NID that a route names it by.
pub fn gateway_nids(sample: &Sample) -> HashMap<Nid, Nid> {
    let named = |route: &Route| {
        let primary = route.nid(Route::GATEWAY_PRIMARY_NID.name())?;
        Some((primary, route.nid(Route::GATEWAY.name())?))
    };
    sample.all::<Route>().filter_map(named).collect()
}

pub fn gateway_of<'a>(sample: &'a Sample, route: &Route) -> Option<&'a Gateway> {
    let primary = route.gateway_primary_nid()?;
    sample
        .all::<Gateway>()
        .find(|gateway| gateway.primary_nid() == Some(primary))
}
