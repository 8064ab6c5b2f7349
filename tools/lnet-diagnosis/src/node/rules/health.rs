// SPDX-License-Identifier: MIT OR Apache-2.0

//! What LNet itself holds to be down or unwell.

use lnet_sysfs::{Count, Ni, Node, PeerNi, Stat};

use crate::causes::{Kind, Severity};
use crate::limits::{HUNG_MUTEX, STALL};
use crate::model::levels::{FULL_HEALTH, has_failed, is_router, is_unhealthy, mutex_hold};
use crate::node::finding::{Finding, Size, Subject};
use crate::node::window::{Track, Tracked, Window};

pub fn lnet_down(window: &Window) -> Vec<Finding> {
    let configured = window.last().node().and_then(Node::configured);
    let evidence = match window.last().is_unloaded() {
        true => "LNet is not loaded.",
        false => "LNet is not configured.",
    };
    let finding = (configured == Some(0)).then(|| Finding {
        severity: Severity::Critical,
        subject: Subject::Node,
        size: Size::None,
        evidence: evidence.into(),
        remedy: Kind::LnetDown.remedy(None),
    });
    finding.into_iter().collect()
}

pub fn held_mutex(window: &Window) -> Vec<Finding> {
    let sample = window.last();
    let unanswered = sample.waited_in_vain().map(|limit| {
        (
            Severity::Critical,
            format!("LNet did not answer within {limit:?}: something holds its ln_api_mutex."),
        )
    });
    let hold = mutex_hold(sample).filter(|hold| *hold >= STALL);
    let held = hold.map(|hold| {
        let severity = if hold >= HUNG_MUTEX {
            Severity::Critical
        } else {
            Severity::Warning
        };
        (
            severity,
            format!(
                "One task has held LNet's ln_api_mutex for {:.1} s or more.",
                hold.as_secs_f64()
            ),
        )
    });
    let finding = unanswered.or(held).map(|(severity, what)| Finding {
        severity,
        subject: Subject::Node,
        size: Size::None,
        evidence: format!(
            "{what} Until it lets go, lnetctl hangs, and so does the first message to or from each new peer."
        ),
        remedy: "Look for a net add, net del or unconfigure that does not end, and read its /proc/PID/stack: \
                 pgrep --list-full --runstates D".into(),
    });
    finding.into_iter().collect()
}

pub fn failed_ni(window: &Window) -> Vec<Finding> {
    let findings = window.last().nis.iter().filter(|ni| has_failed(ni) == Some(true)).map(|ni| {
        let interface = ni.interface().unwrap_or("its interface");
        let evidence = match ni.fatal_error() {
            None => format!("LNet has marked {interface} down."),
            Some(0) if ni.health_value() == Some(0) => format!("LNet shows {interface} as down, because its health is 0."),
            Some(0) if is_router(window.last()) => format!("LNet has marked {interface} down, as a router does when it hears nothing on a net."),
            Some(0) => format!("LNet has marked {interface} down, though its driver reports no error."),
            _ => format!("The driver reports a fatal error on {interface}, such as a link that is down."),
        };
        Finding {
            severity: Severity::Critical,
            subject: Subject::Ni(ni.nid),
            size: Size::None,
            evidence,
            remedy: "Check the cable, the switch port and the device: ip link; rdma link".into(),
        }
    });
    findings.collect()
}

/// The counters of the failures that lower health.
pub const NI_FAILURES: &[Stat<Ni, Count>] = &[
    Ni::HEALTH_INTERRUPTS,
    Ni::HEALTH_DROPPED,
    Ni::HEALTH_ABORTED,
    Ni::HEALTH_NO_ROUTE,
    Ni::HEALTH_TIMEOUTS,
    Ni::HEALTH_ERROR,
];
const PEER_FAILURES: &[Stat<PeerNi, Count>] = &[
    PeerNi::HEALTH_DROPPED,
    PeerNi::HEALTH_TIMEOUT,
    PeerNi::HEALTH_ERROR,
    PeerNi::HEALTH_NETWORK_TIMEOUT,
];

pub fn decay(window: &Window) -> Vec<Finding> {
    // LNet starts the loopback NI's health at 0.
    let nis = window.persistent(|ni: &Ni| is_unhealthy(ni.health_value()) && !ni.nid.is_loopback());
    let nis = nis.filter_map(|track| {
        let remedy = "Local errors point at this NI or its link, or at a peer that has stopped answering. Mend that; health then recovers.";
        finding(&track, Ni::HEALTH_VALUE, NI_FAILURES, Subject::Ni(track.last().nid), remedy)
    });
    let peers = window.persistent(|peer_ni: &PeerNi| is_unhealthy(peer_ni.health_value()));
    let peers = peers.filter(|track| window.last().ni(track.last().nid).is_none());
    let peers = peers.filter_map(|track| {
        let remedy =
            "Remote errors point at this peer or the path to it. Mend that; health then recovers.";
        finding(
            &track,
            PeerNi::HEALTH_VALUE,
            PEER_FAILURES,
            Subject::Peer(track.last().nid),
            remedy,
        )
    });
    peers.chain(nis).collect()
}

fn finding<T: Tracked>(
    track: &Track<'_, T>,
    health: Stat<T, i64>,
    counters: &[Stat<T, Count>],
    subject: Subject,
    remedy: &str,
) -> Option<Finding> {
    let (before, now) = (health.of(track.first())?, health.of(track.last())?);
    let trend = if now == before {
        format!("stayed at {now}")
    } else {
        format!("went from {before} to {now}")
    };
    Some(Finding {
        severity: if now <= 0 {
            Severity::Critical
        } else {
            Severity::Warning
        },
        subject,
        size: Size::Count(now.abs_diff(FULL_HEALTH)),
        evidence: format!(
            "Health {trend} of {FULL_HEALTH}.{}",
            failures(track.last(), counters)
        ),
        remedy: remedy.into(),
    })
}

fn failures<T: Tracked>(object: &T, counters: &[Stat<T, Count>]) -> String {
    let counts = counters.iter().filter_map(|counter| {
        let count = counter.of(object).filter(|count| *count > 0)?;
        Some(format!(
            "{} {count}",
            counter.name().trim_start_matches("health_")
        ))
    });
    match counts.collect::<Vec<_>>().join(", ") {
        counts if counts.is_empty() => counts,
        counts => format!(" Failures so far: {counts}."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::node::finding::named;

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
    fn a_mutex_that_stays_held_is_a_hang_unless_an_ni_is_being_deleted() {
        let held = |lines: &str| named(&held_mutex(&Window::steady(lines)));
        assert_eq!(held("node api_mutex_held_ms=2900"), [""; 0]);
        // Nagios takes what follows a bar for performance data.
        let findings = held_mutex(&Window::steady("node api_mutex_held_ms=5000"));
        assert!(!findings[0].remedy.contains('|'));
        assert_eq!(held("node api_mutex_held_ms=4000"), ["warning: this node"]);
        assert_eq!(held("node api_mutex_held_ms=5000"), ["critical: this node"]);
        assert_eq!(
            held("node api_mutex_held_ms=5000\ndeletion local_nid=A age_ms=5000"),
            [""; 0]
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
