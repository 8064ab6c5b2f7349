// SPDX-License-Identifier: MIT OR Apache-2.0

//! Messages that come through a router, and that this node does not answer for want of a route.

use std::collections::HashSet;

use lnet_sysfs::{Counters, Net, Nid};

use crate::causes::{Kind, Severity};
use crate::model::levels::{is_remote, total};
use crate::model::routes;
use crate::node::finding::{Finding, Size, Subject};
use crate::node::window::Window;

/// A peer that is on both nets keeps sending, another is only on the far one, and answers fail.
pub fn no_route(window: &Window) -> Vec<Finding> {
    let sample = window.last();
    let mut far = sample
        .peers()
        .filter(|nis| nis.iter().all(|ni| is_remote(sample, ni.nid)))
        .peekable();
    if far.peek().is_none() || !routes::were_read(sample) || sample.is_partial() {
        return Vec::new();
    }
    let routed: HashSet<Net> = routes::of(sample).iter().map(|route| route.net).collect();
    let far = far.filter(|nis| nis.iter().all(|ni| !routed.contains(&ni.nid.net())));
    let unrouted: HashSet<Net> = far.flatten().map(|ni| ni.nid.net()).collect();
    let has_said_so =
        window.has_logged("no route to") || window.has_logged("has no available nets");
    let bridges = sample
        .peers()
        .filter(|_| !unrouted.is_empty())
        .filter_map(|nis| {
            let net = nis
                .iter()
                .map(|ni| ni.nid.net())
                .find(|net| unrouted.contains(net))?;
            let fails = |nid: Nid| {
                window
                    .steps()
                    .filter(|step| step.of_peer(nid).failures > 0)
                    .count()
                    >= 2
            };
            let near = nis
                .iter()
                .find(|ni| window.hears(ni.nid) && (has_said_so || fails(ni.nid)))?;
            Some((net, near.nid))
        });
    let findings = bridges.min().map(|(net, router)| Finding {
        severity: Severity::Critical,
        subject: Subject::Node,
        size: Size::None,
        evidence: format!("It gets messages through {router}, and has no route to {net}."),
        remedy: Kind::NoRoute.remedy(None).replace("NET", &net.to_string()),
    });
    findings.into_iter().collect()
}

/// Lustre repeats a message ever more seldom, so the drops tell whether it still holds.
pub fn asymmetric_drops(window: &Window) -> Vec<Finding> {
    let rises = window
        .intervals()
        .map(|step| step.counters()?.rise(Counters::DROP_COUNT));
    let drops = total(rises).filter(|drops| *drops > 0 && window.has_logged("asymmetrical route"));
    let finding = drops.map(|drops| Finding {
        severity: Severity::Warning,
        subject: Subject::Node,
        size: Size::Count(drops),
        evidence: format!("It has dropped {drops} messages, and logs that they come through a router to which it has no route."),
        remedy: Kind::AsymmetricRoutes.remedy(None),
    });
    finding.into_iter().collect()
}
