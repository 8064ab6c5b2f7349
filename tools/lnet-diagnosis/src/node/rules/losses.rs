// SPDX-License-Identifier: MIT OR Apache-2.0

//! Messages that are dropped, time out or are sent again, and rules that make that happen.

use std::collections::BTreeMap;

use lnet_sysfs::{Count, Counters, Interval, Ni, Nid, Stat};

use crate::causes::Severity;
use crate::limits::MANY_RETRANSMITS;
use crate::node::finding::{Finding, Size, Subject};
use crate::node::window::Window;

/// One reconnection loses a few messages at one moment. A fault goes on.
fn goes_on(window: &Window, steps: usize) -> bool {
    steps >= 2 && steps * 2 > window.steps().count()
}

pub fn fault_rules(window: &Window) -> Vec<Finding> {
    let Some(counters) = window.last().counters() else {
        return Vec::new();
    };
    let kinds = [
        ("drop", counters.drop_rules()),
        ("delay", counters.delay_rules()),
    ];
    let kinds = kinds
        .into_iter()
        .filter_map(|(kind, rules)| Some((kind, rules.filter(|rules| *rules > 0)?)));
    let (counts, commands): (Vec<_>, Vec<_>) = kinds
        .map(|(kind, rules)| {
            (
                format!("{rules} to {kind} messages"),
                format!("lctl net_{kind}_del --all"),
            )
        })
        .unzip();
    let finding = (!counts.is_empty()).then(|| Finding {
        severity: Severity::Warning,
        subject: Subject::Node,
        size: Size::None,
        evidence: format!(
            "LNet has rules for fault injection: {}.",
            counts.join(", and ")
        ),
        remedy: format!("Unless a test needs them: {}", commands.join("; ")),
    });
    finding.into_iter().collect()
}

const LOSSES: [(Stat<Counters, Count>, &str); 3] = [
    (Counters::DROP_COUNT, "dropped"),
    (Counters::RESEND_COUNT, "sent again"),
    (Counters::RESPONSE_TIMEOUT_COUNT, "had no response in time"),
];

/// A server asks for the acknowledgement of a reply, and stops waiting for it once the transaction
/// is committed. LNet then counts it as dropped.
fn needless_acks(interval: Interval<'_>) -> u64 {
    let rises = interval
        .nis()
        .filter_map(|(_, change)| change.rise(Ni::DROPPED_ACK));
    rises.fold(0, u64::saturating_add)
}

pub fn message_loss(window: &Window) -> Vec<Finding> {
    let mut findings = of_peers(window);
    let counts = LOSSES.iter().filter_map(|(counter, words)| {
        let rises = window.intervals().filter_map(|interval| {
            let rise = interval.counters()?.rise(*counter)?;
            let is_of_drops = counter.name() == Counters::DROP_COUNT.name();
            Some(rise.saturating_sub(if is_of_drops {
                needless_acks(interval)
            } else {
                0
            }))
        });
        let rises: Vec<_> = rises.filter(|rise| *rise > 0).collect();
        let sum = rises.iter().copied().fold(0, u64::saturating_add);
        goes_on(window, rises.len()).then(|| format!("{sum} {words}"))
    });
    let counts: Vec<_> = counts.collect();
    findings.extend((!counts.is_empty()).then(|| Finding {
        severity: Severity::Warning,
        subject: Subject::Node,
        size: Size::None,
        evidence: format!("Of the messages in {:.1} s, {}.", window.seconds(), counts.join(", ")),
        remedy: "The kernel's log says which and why, once you ask for that: lctl set_param printk=+neterror".into(),
    }));
    findings
}

fn of_peers(window: &Window) -> Vec<Finding> {
    let mut failing = BTreeMap::<Nid, (usize, usize, u64)>::new();
    for step in window.steps() {
        for (nid, _) in step.peers().filter(|(_, rise)| rise.failures > 0) {
            failing.entry(nid).or_default().0 += 1;
        }
        for ((nid, _), path) in step.paths.iter().filter(|(_, path)| path.retransmits > 0) {
            let (_, steps, segments) = failing.entry(*nid).or_default();
            (*steps, *segments) = (*steps + 1, *segments + u64::from(path.retransmits));
        }
    }
    let findings = failing.into_iter().filter_map(|(nid, (failures, retransmits, segments))| {
        let rise = window.rise_of(nid);
        let (size, what) = match () {
            () if window.last().ni(nid).is_some() => return None,
            () if goes_on(window, failures) && rise.failures > rise.recovery_pings => (rise.failures.into(), "sends to it failed"),
            // Congestion alone costs far fewer than one segment for each message.
            () if goes_on(window, retransmits) && rise.received > 0 && segments >= u64::from(rise.sent).max(MANY_RETRANSMITS) => {
                (segments, "TCP segments had to be sent again")
            }
            () => return None,
        };
        Some(Finding {
            severity: Severity::Warning,
            subject: Subject::Peer(nid),
            size: Size::Count(size),
            evidence: format!("In {:.1} s, {size} {what}, while {} messages were sent.", window.seconds(), rise.sent),
            remedy: "Check the error counters of both ends' ports, and of the switches between them.".into(),
        })
    });
    findings.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dropped_acks_are_no_loss_and_hide_none() {
        let dropping = |others: u64| {
            message_loss(&Window::of(|second| {
                let (all, acks) = ((9 + others) * second, 9 * second);
                format!("counters drop_count={all}\nni local_nid=A dropped_ack={acks}")
            }))
        };
        assert!(dropping(0).is_empty());
        assert_eq!(
            dropping(2)[0].evidence,
            "Of the messages in 4.0 s, 8 dropped."
        );
    }
}
