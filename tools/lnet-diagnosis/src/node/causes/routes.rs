// SPDX-License-Identifier: MIT OR Apache-2.0

//! The gateways whose routes LNet has taken down.

use lnet_sysfs::{Nid, Route};

use super::{Cause, Claims, End, Kind};
use crate::model::levels::is_remote;
use crate::model::routes::{self, Listed};
use crate::node::finding::Subject;
use crate::node::rules::Rule;
use crate::node::window::Window;

pub fn explain(claims: &mut Claims<'_>) {
    let window = claims.window;
    let listed = routes::of(window.last());
    for all in routes::by_net(&listed) {
        let (net, subject) = (all[0].net, Subject::RemoteNet(all[0].net));
        let Some(finding) = claims.find(Rule::RoutesDown, &subject) else {
            continue;
        };
        let dead: Vec<_> = all
            .iter()
            .filter(|route| route.is_up() == Some(false))
            .collect();
        let gateways: Vec<_> = dead.iter().map(|route| primary(window, route)).collect();
        let kinds: Vec<_> = dead.iter().map(|route| kind(window, route)).collect();
        let cut_off = dead.iter().map(|route| cut_off_by(claims, route.gateway));
        let cause = match cut_off.collect::<Option<Vec<_>>>() {
            Some(causes) if !causes.is_empty() => causes[0],
            _ => {
                let is_one_kind = kinds.iter().all(|kind| *kind == kinds[0]);
                let kind = if is_one_kind {
                    kinds[0]
                } else {
                    Kind::RoutesDown
                };
                let (object, end) = match (&gateways[..], kind) {
                    ([only], _) => (Subject::Peer(*only), End::Gateway),
                    // Gateways rarely stop together, and each may just not be reached from here.
                    (_, Kind::GatewayDown) if dead.len() == all.len() => {
                        (subject.clone(), End::Unknown)
                    }
                    _ => (subject.clone(), End::Gateway),
                };
                let place = claims.add(Cause::new(kind, object, end, finding.severity));
                let cause = &mut claims.causes[place];
                cause.severity = cause.severity.max(finding.severity);
                place
            }
        };
        claims.claim(cause, |symptom| match symptom.finding.subject.peer() {
            Some(nid) => {
                gateways.contains(&window.primary_of(nid))
                    || nid.net() == net && !is_gateway(window, nid)
            }
            None => symptom.finding.subject == subject,
        });
    }
}

fn is_gateway(window: &Window, nid: Nid) -> bool {
    window
        .peer_ni(nid)
        .is_some_and(|peer_ni| peer_ni.gateway() == Some(1))
}

pub fn primary(window: &Window, listed: &Listed<'_>) -> Nid {
    let primary = listed.route.nid(Route::GATEWAY_PRIMARY_NID.name());
    primary.unwrap_or_else(|| window.primary_of(listed.gateway))
}

/// The cause at this node's NIs, if none of them can reach the gateway.
fn cut_off_by(claims: &Claims<'_>, gateway: Nid) -> Option<usize> {
    let nis = claims.window.last().nis.iter();
    let causes = nis.filter(|ni| ni.nid.net() == gateway.net()).map(|ni| {
        let broken = claims.broken.iter().find(|(nid, _)| *nid == ni.nid);
        broken.map(|(_, cause)| *cause)
    });
    causes.collect::<Option<Vec<_>>>()?.first().copied()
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
