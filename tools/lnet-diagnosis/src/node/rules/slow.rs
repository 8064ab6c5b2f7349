// SPDX-License-Identifier: MIT OR Apache-2.0

//! Peers and NIs that answer, but late.
//!
//! Under load a message spends most of its time in a queue, and that is no fault. So a time counts
//! only where no message waits for a credit, or few messages pass.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use lnet_sysfs::{Messages, Ni, Nid, PeerNi};

use crate::causes::Severity;
use crate::limits::{BUSY_PEER, FEWEST_TIMES, NOTICEABLE, SLOW, SLOWER};
use crate::model::levels::in_flight;
use crate::model::levels::{is_positive, is_starved};
use crate::node::finding::{Finding, Size, Subject};
use crate::node::window::Window;
use crate::node::window::steps::{Counts, Timed};

fn is_busy(window: &Window, nid: Nid) -> bool {
    f64::from(window.rise_of_peer(nid).received) >= BUSY_PEER * window.seconds()
}

pub fn has_late_rpc(window: &Window, primary: Nid) -> bool {
    let mut posted = window.posted().flatten();
    posted.any(|posted| posted.age >= SLOW && window.primary_of(posted.peer) == primary)
}

pub fn slow_peer(window: &Window) -> Vec<Finding> {
    let mut slow = BTreeMap::new();
    slow.extend(by_credits(window));
    slow.extend(by_ages(window));
    slow.extend(by_times(window));
    // The first message waits for its connection.
    slow.retain(|nid, _| window.last().ni(*nid).is_none() && !window.has_just_connected(*nid));
    let findings = slow.into_iter().map(|(nid, (time, evidence))| Finding {
        severity: Severity::Warning,
        subject: Subject::Peer(nid),
        size: Size::Time(time),
        evidence,
        remedy: format!("time lnetctl ping {nid}"),
    });
    findings.collect()
}

type Slow = (Nid, (Duration, String));

/// By the oldest reply, or the oldest posted buffer, that each sample awaited.
fn by_ages(window: &Window) -> Vec<Slow> {
    let mut ages = BTreeMap::<Nid, Vec<Duration>>::new();
    let count = window.samples().count();
    for (place, (sample, posted)) in window.samples().zip(window.posted()).enumerate() {
        let responses = sample.all::<Messages>().filter_map(|messages| {
            let nid = messages.nid(Messages::OLDEST_RESPONSE_PEER.name())?;
            Some((nid, Duration::from_millis(messages.oldest_response_ms()?)))
        });
        for (nid, age) in responses.chain(posted.iter().map(|posted| (posted.peer, posted.age))) {
            let known = &mut ages
                .entry(nid)
                .or_insert_with(|| vec![Duration::ZERO; count])[place];
            *known = age.max(*known);
        }
    }
    let slow = ages.into_iter().filter_map(|(nid, ages)| {
        let received = window.rise_of_peer(nid).received;
        let late = ages.iter().filter(|age| **age >= SLOW).count();
        // An age that only grows is that of a message which is lost or stalled.
        let has_ended = !ages.is_sorted();
        let is_slow = late >= 2 && has_ended && received > 0 && !is_busy(window, nid);
        let longest = ages.into_iter().max().filter(|_| is_slow)?;
        let evidence = format!(
            "Replies took {:.1} s or more, and only {} messages came in {:.1} s.",
            longest.as_secs_f64(),
            received,
            window.seconds()
        );
        Some((nid, (longest, evidence)))
    });
    slow.collect()
}

/// The time that a message holds a credit is the credits in use over the rate. It needs no module.
fn by_credits(window: &Window) -> impl Iterator<Item = Slow> {
    let holding = window.persistent(|peer_ni: &PeerNi| is_positive(in_flight(peer_ni)));
    holding.filter_map(|track| {
        let peer_ni = track.last();
        let limit = peer_ni.max_ni_tx_credits()?;
        let used = limit.saturating_sub(track.mean(PeerNi::AVAILABLE_TX_CREDITS)?.max(0));
        let rise = window.rise_of(peer_ni.nid);
        let each = (window.length().checked_mul(used.try_into().ok()?)?).checked_div(rise.sent)?;
        (each >= SLOW && rise.sent >= 2 && rise.received > 0).then(|| {
            let evidence = format!(
                "Each message held one of its credits for about {:.1} s.",
                each.as_secs_f64()
            );
            (peer_ni.nid, (each, evidence))
        })
    })
}

/// By the times that LNet measures after 2.17, against the NID's own past and the other NIDs.
fn by_times(window: &Window) -> Vec<Slow> {
    let mut sums = HashMap::<Nid, Counts>::new();
    for (nid, rise) in window.steps().flat_map(|step| step.peers()) {
        if rise.round_trips.count > 0 || rise.egress.count > 0 {
            *sums.entry(nid).or_default() += rise;
        }
    }
    let round_trips = slow_by(window, &sums, |counts| counts.round_trips, "A round trip");
    let mut egress = slow_by(window, &sums, |counts| counts.egress, "Sending a message");
    egress.retain(|(nid, _)| !is_busy(window, *nid));
    egress.into_iter().chain(round_trips).collect()
}

fn slow_by(
    window: &Window,
    sums: &HashMap<Nid, Counts>,
    times: fn(Counts) -> Timed,
    what: &str,
) -> Vec<Slow> {
    let mut means: Vec<_> = sums.values().filter_map(|sum| times(*sum).mean()).collect();
    means.sort_unstable();
    let usual = means.get(means.len().saturating_sub(1) / 2).copied();
    let slow = sums.iter().filter_map(|(&nid, &sum)| {
        let mean = times(sum).mean().filter(|mean| *mean >= NOTICEABLE)?;
        let peer_ni = window.peer_ni(nid)?;
        // One slow message may have waited for its connection.
        let steps = window
            .steps()
            .filter_map(|step| times(step.of_peer(nid)).mean());
        let is_queued = is_starved(peer_ni.available_tx_credits()) && is_busy(window, nid);
        if steps.filter(|time| *time >= NOTICEABLE).count() < 2 || is_queued {
            return None;
        }
        let past = times(Counts::of(peer_ni)).since(times(sum)).mean();
        let is_far_above = |other: &Duration| mean >= other.saturating_mul(SLOWER);
        // A peer that has always been far away is not slow.
        let compared = match (past.filter(is_far_above), usual.filter(is_far_above)) {
            (Some(past), _) => format!(", and {} before", milliseconds(past)),
            (None, Some(usual)) if mean >= SLOW || past.is_none() => {
                format!(", and {} with other NIDs", milliseconds(usual))
            }
            _ => (mean >= SLOW).then(String::new)?,
        };
        Some((
            nid,
            (
                mean,
                format!("{what} took {} on average{compared}.", milliseconds(mean)),
            ),
        ))
    });
    slow.collect()
}

/// An NI whose round trips take far longer than those of another on its net.
pub fn slow_ni(window: &Window) -> Vec<Finding> {
    let mean = |ni: &Ni| {
        let track = window.track(ni)?;
        let count = track
            .rise(Ni::GET_RTT_SAMPLES)?
            .checked_add(track.rise(Ni::PUT_EGRESS_SAMPLES)?)?;
        let sum = track
            .rise(Ni::GET_RTT_SUM_NSEC)?
            .checked_add(track.rise(Ni::PUT_EGRESS_SUM_NSEC)?)?;
        (count >= FEWEST_TIMES).then(|| Duration::from_nanos(sum / count))
    };
    let nis = window.last().nis.iter();
    let means: Vec<_> = nis.filter_map(|ni| Some((ni.nid, mean(ni)?))).collect();
    let findings = means.iter().filter_map(|&(nid, time)| {
        let others = means.iter().filter(|(other, _)| other.net() == nid.net());
        let &(fastest, least) = others.min_by_key(|(_, time)| *time)?;
        (time >= NOTICEABLE && time >= least.saturating_mul(SLOWER)).then(|| Finding {
            severity: Severity::Warning,
            subject: Subject::Ni(nid),
            size: Size::Time(time),
            evidence: format!(
                "Its messages took {} on average, and those of {fastest} {}.",
                milliseconds(time),
                milliseconds(least)
            ),
            remedy:
                "Check the port's rate and error counters, and its switch port: ibstat; ethtool"
                    .into(),
        })
    });
    findings.collect()
}

fn milliseconds(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1000.0)
}
