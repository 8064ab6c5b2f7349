// SPDX-License-Identifier: MIT OR Apache-2.0

//! Messages that wait for a credit to be sent. Low-water marks are history, and are not looked at.

use lnet_sysfs::{Ni, NiCpt, PeerNi};

use crate::causes::Severity;
use crate::model::levels::{count, is_starved, or_unknown};
use crate::node::finding::{Finding, Size, Subject};
use crate::node::window::Window;

const MOVES: &str = "None: a queue that moves is a link in full use.";

pub fn drains_soon(window: &Window, queue: u64, passed: Option<u64>) -> bool {
    let long_wait = window.limits.long_wait.as_secs_f64();
    passed.is_some_and(|passed| queue as f64 * window.seconds() < long_wait * passed as f64)
}

pub fn peer_starvation(window: &Window) -> Vec<Finding> {
    let starved = window.persistent(|peer_ni: &PeerNi| is_starved(peer_ni.available_tx_credits()));
    let findings = starved.filter_map(|track| {
        let nid = track.last().nid;
        let queue = track.mean(PeerNi::AVAILABLE_TX_CREDITS)?.unsigned_abs();
        let credits = count(track.last().max_ni_tx_credits());
        let sent = track.rise(PeerNi::SEND_COUNT);
        if window.last().ni(nid).is_some() {
            return None;
        }
        let (severity, remedy) = if sent == Some(0) {
            let remedy = format!("More credits will not help. Check the peer and the path to it: lnetctl ping {nid}");
            (Severity::Critical, remedy)
        } else if !drains_soon(window, queue, sent) {
            let remedy = "If this peer alone is slow, inspect it. If many are, raise peer_credits on both ends.";
            (Severity::Warning, remedy.into())
        } else {
            (Severity::Notice, MOVES.into())
        };
        let credits = or_unknown(credits);
        Some(Finding {
            severity,
            subject: Subject::Peer(nid),
            size: Size::Count(queue),
            evidence: format!("On average {queue} messages waited for its {credits} credits{}.", progress(window, sent)),
            remedy,
        })
    });
    findings.collect()
}

pub fn ni_starvation(window: &Window) -> Vec<Finding> {
    let starved = window.persistent(|share: &NiCpt| is_starved(share.available_tx_credits()));
    let findings = starved.filter_map(|track| {
        let share = track.last();
        let queue = track.mean(NiCpt::AVAILABLE_TX_CREDITS)?.unsigned_abs();
        let credits = or_unknown(share.max_tx_credits());
        let sent = window.last().ni(share.nid).and_then(|ni| window.track(ni)?.rise(Ni::SEND_COUNT));
        let (severity, remedy) = match sent {
            Some(0) => (Severity::Critical, "Check the link, and any stalled or unreachable peers, whose messages hold the credits."),
            _ if drains_soon(window, queue, sent) => (Severity::Notice, MOVES),
            _ => (Severity::Warning, "Raise the LND's credits, which the CPTs divide among them, or lower max_rpcs_in_flight."),
        };
        Some(Finding {
            severity,
            subject: Subject::Partition { local: share.nid, cpt: share.cpt },
            size: Size::Count(queue),
            evidence: format!("On average {queue} messages waited for the CPT's {credits} credits{}.", progress(window, sent)),
            remedy: remedy.into(),
        })
    });
    findings.collect()
}

fn progress(window: &Window, sent: Option<u64>) -> String {
    match sent {
        Some(0) => format!(", and none was sent in {:.1} s", window.seconds()),
        Some(sent) => format!(", while {sent} were sent in {:.1} s", window.seconds()),
        None => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::node::finding::named;

    fn peer(credits: [i64; 5], sent_each_second: u64) -> Vec<Finding> {
        peer_starvation(&Window::of(|second| {
            format!(
                "peer_ni primary_nid=B peer_nid=B available_tx_credits=8
                 peer_ni primary_nid=B peer_nid=B2 max_ni_tx_credits=8 min_tx_credits=-900 \
                 available_tx_credits={} send_count={}",
                credits[second as usize],
                (u64::from(u32::MAX) + second * sent_each_second) % (1 << 32)
            )
        }))
    }

    #[test]
    fn a_queue_that_takes_ten_seconds_is_a_warning() {
        let findings = peer([-50, -62, -56, -56, -56], 5);
        assert_eq!(named(&findings), ["warning: peer 10.0.1.2@o2ib"]);
        assert_eq!(
            findings[0].evidence,
            "On average 56 messages waited for its 8 credits, while 20 were sent in 4.0 s."
        );
    }

    #[test]
    fn any_queue_that_stands_is_critical() {
        assert_eq!(named(&peer([-1; 5], 0)), ["critical: peer 10.0.1.2@o2ib"]);
    }

    #[test]
    fn a_queue_that_moves_is_no_alarm() {
        assert_eq!(named(&peer([-56; 5], 6)), ["notice: peer 10.0.1.2@o2ib"]);
    }

    #[test]
    fn a_queue_that_drains_once_and_an_old_low_water_mark_are_nothing() {
        assert!(peer([-56, -56, 0, -56, -56], 100).is_empty());
        assert!(peer([8; 5], 0).is_empty());
    }

    fn ni(credits: i64, sent_each_second: u64) -> Vec<Finding> {
        ni_starvation(&Window::of(|second| {
            format!(
                "ni local_nid=A available_tx_credits=100 send_count={}
                 ni_cpt local_nid=A cpt=0 available_tx_credits=128
                 ni_cpt local_nid=A cpt=1 available_tx_credits={credits} min_tx_credits=-40",
                second * sent_each_second
            )
        }))
    }

    #[test]
    fn one_starved_partition_is_found_behind_a_good_total() {
        assert_eq!(named(&ni(-28, 3)), ["notice: NI 10.0.0.1@o2ib, CPT 1"]);
        assert_eq!(named(&ni(-28, 2)), ["warning: NI 10.0.0.1@o2ib, CPT 1"]);
        assert_eq!(named(&ni(-28, 0)), ["critical: NI 10.0.0.1@o2ib, CPT 1"]);
    }

    #[test]
    fn a_partition_that_uses_its_last_credit_is_not_starved() {
        assert!(ni(0, 9).is_empty());
    }
}
