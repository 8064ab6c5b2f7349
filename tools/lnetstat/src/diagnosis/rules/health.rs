// SPDX-License-Identifier: MIT OR Apache-2.0

//! What LNet itself holds to be down or unwell.

use lnet_sysfs::{Ni, PeerNi, Record};

use crate::diagnosis::finding::{Finding, Severity, Subject};
use crate::diagnosis::window::{Track, Tracked, Window};
use crate::model::levels::{FULL_HEALTH, amount, has_failed};

pub fn lnet_down(window: &Window) -> Vec<Finding> {
    let finding = (!window.last().configured()).then(|| Finding {
        severity: Severity::Critical,
        subject: Subject::Node,
        size: 0,
        evidence: "LNet is not configured.".into(),
        remedy: "Start it: lnetctl lnet configure --all".into(),
    });
    finding.into_iter().collect()
}

pub fn failed_ni(window: &Window) -> Vec<Finding> {
    let findings = window.last().nis.iter().filter(|ni| has_failed(ni)).map(|ni| {
        let interface = ni.text("interface").unwrap_or("its interface");
        let evidence = match amount(ni, "fatal_error") {
            0 => format!("LNet has marked {interface} down, as a router does when it hears nothing on a net."),
            _ => format!("The driver reports a fatal error on {interface}, such as a link that is down."),
        };
        Finding {
            severity: Severity::Critical,
            subject: Subject::Ni(ni.nid),
            size: 0,
            evidence,
            remedy: "Check the cable, the switch port and the device: ip link; rdma link".into(),
        }
    });
    findings.collect()
}

pub fn decay(window: &Window) -> Vec<Finding> {
    // LNet starts the loopback NI's health at 0.
    let nis = window.persistent(|ni: &Ni| is_unwell(ni) && !ni.nid.is_loopback()).map(|track| {
        let remedy = "Local errors point at this NI or its link, or at a peer that has stopped answering. Mend that; health then recovers.";
        finding(&track, Subject::Ni(track.last().nid), remedy)
    });
    let peers = window.persistent(|peer_ni: &PeerNi| is_unwell(peer_ni)).map(|track| {
        let remedy = "Remote errors point at this peer or the path to it. Mend that; health then recovers.";
        finding(&track, Subject::Peer(track.last().nid), remedy)
    });
    peers.chain(nis).collect()
}

fn is_unwell(record: &Record) -> bool {
    record
        .signed("health_value")
        .is_some_and(|health| health < FULL_HEALTH)
}

fn finding<T: Tracked>(track: &Track<'_, T>, subject: Subject, remedy: &str) -> Finding {
    let (before, now) = (
        amount(track.first(), "health_value"),
        amount(track.last(), "health_value"),
    );
    let trend = if now == before {
        format!("stayed at {now}")
    } else {
        format!("went from {before} to {now}")
    };
    Finding {
        severity: if now == 0 {
            Severity::Critical
        } else {
            Severity::Warning
        },
        subject,
        size: now.abs_diff(FULL_HEALTH.unsigned_abs()),
        evidence: format!("Health {trend} of {FULL_HEALTH}.{}", failures(track.last())),
        remedy: remedy.into(),
    }
}

fn failures(record: &Record) -> String {
    let counts = record.fields().filter_map(|(field, value)| {
        let cause = field
            .name
            .strip_prefix("health_")
            .filter(|cause| *cause != "value")?;
        (value.number()? > 0).then(|| format!("{cause} {value}"))
    });
    match counts.collect::<Vec<_>>().join(", ") {
        counts if counts.is_empty() => counts,
        counts => format!(" Failures so far: {counts}."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnosis::finding::named;

    #[test]
    fn lnet_is_down_until_it_is_configured() {
        assert_eq!(
            named(&lnet_down(&Window::steady("node configured=0"))),
            ["critical: this node"]
        );
        assert!(
            lnet_down(&Window::of(|second| format!(
                "node configured={}",
                second / 4
            )))
            .is_empty()
        );
    }

    #[test]
    fn the_fatal_flag_counts_at_full_health() {
        let window = Window::steady(
            "ni local_nid=A status=up fatal_error=0 health_value=1000
             ni local_nid=A2 status=up fatal_error=1 health_value=1000",
        );
        assert_eq!(named(&failed_ni(&window)), ["critical: NI 10.0.0.2@o2ib"]);
    }

    #[test]
    fn low_health_warns_and_none_is_critical() {
        let findings = decay(&Window::steady(
            "ni local_nid=A health_value=999
             peer_ni primary_nid=B peer_nid=B2 health_value=0 health_error=0 health_timeout=12",
        ));
        assert_eq!(
            named(&findings),
            ["critical: peer 10.0.1.2@o2ib", "warning: NI 10.0.0.1@o2ib"]
        );
        assert_eq!(
            findings[0].evidence,
            "Health stayed at 0 of 1000. Failures so far: timeout 12."
        );
    }

    #[test]
    fn the_loopback_ni_has_no_health() {
        assert!(decay(&Window::steady("ni local_nid=0@lo health_value=0")).is_empty());
    }

    #[test]
    fn health_that_recovered_is_nothing() {
        let window = Window::of(|second| {
            format!(
                "ni local_nid=A health_error=5 health_value={}",
                996 + second
            )
        });
        assert!(decay(&window).is_empty());
    }
}
