// SPDX-License-Identifier: MIT OR Apache-2.0

//! The gateways whose routes LNet has taken down.

use std::collections::HashMap;

use lnet_sysfs::{Nid, Route};

use super::observation::{Observation, all_nids};
use super::sorting::Sorting;
use crate::causes::{End, Kind};
use crate::model::levels::is_remote;
use crate::model::routes::{self, Listed};
use crate::node::finding::Subject;
use crate::node::rules::Rule;
use crate::node::window::Window;

pub fn sort(sorting: &mut Sorting<'_>) {
    let window = sorting.window;
    let symptoms = sorting
        .open()
        .filter(|(_, symptom)| symptom.rule == Rule::RoutesDown);
    let symptoms: HashMap<_, _> = symptoms
        .map(|(place, it)| (&it.finding.subject, place))
        .collect();
    if symptoms.is_empty() {
        return;
    }
    let listed = routes::of(window.last());
    for all in routes::by_net(&listed) {
        let Some(&place) = symptoms.get(&Subject::RemoteNet(all[0].net)) else {
            continue;
        };
        let severity = sorting.symptoms[place].finding.severity;
        // Another route that is up speaks for this node's side, and for the remote net.
        let has_another = all.iter().any(|route| route.is_up() == Some(true));
        for route in all.iter().filter(|route| route.is_up() == Some(false)) {
            let (kind, primary) = (kind(window, route), primary(window, route));
            let never_heard = window.has_never_heard(route.gateway);
            let is_open = match kind {
                Kind::GatewayDown => never_heard || !has_another,
                Kind::GatewayFarSideDown => !has_another && all.len() > 1,
                _ => false,
            };
            let end = if is_open { End::Unknown } else { End::Gateway };
            let mut new = Observation::new(window, kind, Subject::Peer(primary), end, severity);
            new.complaint.peer = all_nids(window, route.gateway);
            new.complaint
                .peer
                .extend((!new.complaint.peer.contains(&primary)).then_some(primary));
            (new.complaint.net, new.complaint.never_heard) = (Some(route.net), never_heard);
            sorting.add(new, &[place]);
        }
    }
}

fn primary(window: &Window, listed: &Listed<'_>) -> Nid {
    let primary = listed.route.nid(Route::GATEWAY_PRIMARY_NID.name());
    primary.unwrap_or_else(|| window.primary_of(listed.gateway))
}

fn kind(window: &Window, listed: &Listed<'_>) -> Kind {
    let sample = window.last();
    match listed.route.failed_test() {
        Some("gateway_alive" | "local_net_alive" | "has_local_net") => return Kind::GatewayDown,
        Some("remote_net_alive" | "has_remote_net") => return Kind::GatewayFarSideDown,
        Some("routing_enabled") => return Kind::GatewayNotRouting,
        _ => {}
    }
    // Without the module, the states of the gateway's NIDs tell.
    let nis = sample.peer(primary(window, listed)).iter();
    let down: Vec<_> = nis.filter(|ni| ni.state() == Some("down")).collect();
    let routing = routes::gateway_of(sample, listed.route).and_then(|gateway| gateway.routing());
    if down.iter().any(|ni| !is_remote(sample, ni.nid)) {
        Kind::GatewayDown
    } else if !down.is_empty() {
        Kind::GatewayFarSideDown
    } else if routing == Some(0) {
        Kind::GatewayNotRouting
    } else {
        Kind::RoutesDown
    }
}
