// SPDX-License-Identifier: MIT OR Apache-2.0

//! NIs that LNet believes in and the system does not, and a node that has none.

use lnet_sysfs::{EventKind, Ni};

use crate::causes::Severity;
use crate::limits::MANY_LINK_DOWNS;
use crate::model::levels::is_unhealthy;
use crate::model::system::Netdev;
use crate::node::finding::{Finding, Size, Subject};
use crate::node::window::Window;

pub fn only_loopback(window: &Window) -> Vec<Finding> {
    let sample = window.last();
    let is_alone = !sample.nis.is_empty() && sample.nis.iter().all(|ni| ni.nid.is_loopback());
    let finding = (is_alone && !sample.is_partial()).then(|| Finding {
        severity: Severity::Critical,
        subject: Subject::Node,
        size: Size::None,
        evidence: "LNet is configured, and its only NI is 0@lo.".into(),
        remedy:
            "If LNet started before its interface was there, dmesg says so. Configure it again: \
                 lnetctl import /etc/lnet.conf"
                .into(),
    });
    finding.into_iter().collect()
}

/// What is wrong with the NI's link, in the system's view: in a few words, and in full.
pub fn link_fault(window: &Window, ni: &Ni) -> Option<(&'static str, String)> {
    let netdev = Netdev::of(window.last(), ni.nid)?;
    let name = ni.interface().unwrap_or("its interface");
    let port = netdev
        .rdma_state
        .as_ref()
        .filter(|state| !state.starts_with("active"));
    Some(match (netdev.state.as_deref(), port) {
        // An older recording does not say that it is in another network namespace.
        _ if receives(window, ni) && ni.fatal_error() == Some(0) => return None,
        (Some("absent"), _) => (
            "no such interface",
            format!("the system has no interface {name}"),
        ),
        _ if netdev.is_set_down() => ("set down", format!("{name} is set down")),
        (_, Some(state)) if state == "init" => (
            "no subnet manager",
            format!("no subnet manager has made the port of {name} active"),
        ),
        _ if netdev.lacks_carrier() => ("no carrier", format!("the link of {name} is down")),
        (_, Some(state)) => (
            "port not active",
            format!("the RDMA port of {name} is in the state {state}"),
        ),
        _ => return None,
    })
}

/// Connections that are there can outlive the address, but no new one can be made.
pub fn lacks_address(window: &Window, ni: &Ni) -> bool {
    let netdev = Netdev::of(window.last(), ni.nid);
    netdev.is_some_and(|netdev| {
        netdev.has_address == Some(false) && netdev.state.as_deref() != Some("absent")
    })
}

/// In the last interval.
fn receives(window: &Window, ni: &Ni) -> bool {
    let rise = window
        .track(ni)
        .and_then(|track| track.rises(Ni::RECV_COUNT).last()?);
    rise.is_some_and(|rise| rise > 0)
}

pub fn against_the_system(window: &Window) -> Vec<Finding> {
    let findings = window.last().nis.iter().filter_map(|ni| {
        let (fault, remedy) = match link_fault(window, ni) {
            Some((_, fault)) => (fault, "Check the cable, the switch port and the device: ip link; rdma link"),
            None if lacks_address(window, ni) => (
                format!("this host does not have the address {}", ni.nid.ip()?),
                "Give the interface that address again; or delete the NI and add it anew, which changes the NID: ip address",
            ),
            None => return None,
        };
        Some(Finding {
            severity: Severity::Critical,
            subject: Subject::Ni(ni.nid),
            size: Size::None,
            evidence: format!("LNet has this NI, but {fault}."),
            remedy: remedy.into(),
        })
    });
    findings.collect()
}

/// A connection keeps the MTU that it was made with, so its next large message breaks it.
pub fn lowered_mtu(window: &Window) -> Vec<Finding> {
    let findings = window.last().nis.iter().filter_map(|ni| {
        let [before, now] = [window.first(), window.last()].map(|sample| Netdev::of(sample, ni.nid)?.mtu);
        let (before, now) = before.zip(now).filter(|(before, now)| now < before)?;
        let broken = window.events().filter(|event| {
            event.kind() == Some(EventKind::Close)
                && event.local() == Some(ni.nid)
                && event.errno().is_some_and(|errno| errno != 0)
                && event.time() > Some(window.first().time)
        });
        let (count, name) = (broken.count() as u64, ni.interface()?);
        (count > 0).then(|| Finding {
            severity: Severity::Warning,
            subject: Subject::Ni(ni.nid),
            size: Size::Count(count),
            evidence: format!("The MTU of {name} has just fallen from {before} to {now}, and errors have closed {count} of its connections."),
            remedy: format!("Unless the whole net is being changed, restore its MTU: ip link set {name} mtu {before}"),
        })
    });
    findings.collect()
}

/// Linux counts a link's downs and keeps no times, so old ones matter only to an NI that has trouble now.
pub fn link_downs(window: &Window) -> Vec<Finding> {
    let findings = window.last().nis.iter().filter_map(|ni| {
        let downs = Netdev::of(window.last(), ni.nid)?.link_downs?;
        let before = Netdev::of(window.first(), ni.nid).and_then(|netdev| netdev.link_downs);
        let is_new = before.is_some_and(|before| downs > before);
        let has_trouble = is_unhealthy(ni.health_value())
            || window
                .evidence()
                .failures()
                .any(|failure| failure.local == ni.nid);
        (downs >= MANY_LINK_DOWNS && (is_new || has_trouble)).then(|| Finding {
            severity: if is_new {
                Severity::Warning
            } else {
                Severity::Notice
            },
            subject: Subject::Ni(ni.nid),
            size: Size::Count(downs),
            evidence: format!(
                "The link of {} has gone down {downs} times since the interface was made.",
                ni.interface().unwrap_or("its interface")
            ),
            remedy: "See when, in dmesg. Reseat or replace the cable, and check the switch port."
                .into(),
        })
    });
    findings.collect()
}
