// SPDX-License-Identifier: MIT OR Apache-2.0

//! Connections that are lost and made again, over and over.

use std::collections::{BTreeMap, HashMap, HashSet};

use lnet_sysfs::{Event, EventKind, Node};
use rustix::io::Errno;

use crate::causes::Severity;
use crate::limits::{EVENT_MEMORY, TOO_MANY_RECONNECTS, TOO_MANY_REPLACEMENTS};
use crate::node::finding::{Finding, Path, Size, Subject};
use crate::node::window::Window;
use crate::node::window::steps::closed_together;

pub fn flapping(window: &Window) -> Vec<Finding> {
    let mut paths = BTreeMap::new();
    for pair in &window.last().lnd_peers {
        if let Some(attempts @ TOO_MANY_RECONNECTS..) = pair.reconnected() {
            let evidence = format!(
                "The LND has tried to reconnect {attempts} times in a row, and now delays its attempts."
            );
            paths.insert((pair.peer, pair.local), (attempts, evidence));
        }
    }
    for (path, count) in short_lived_connections(window) {
        let evidence = format!(
            "{} connections in a row timed out, although each new one was made.",
            count + 1
        );
        paths.insert(path, (count, evidence));
    }
    let counts = [
        (
            replacements_in_totals(window),
            "all, in a storm that overflowed the ring of events".into(),
        ),
        (
            replacements_between_samples(window),
            format!("{:.1} s", window.seconds()),
        ),
        (
            replacements_in_events(window),
            format!("{} minutes", EVENT_MEMORY.as_secs() / 60),
        ),
    ];
    for (replacements, period) in counts {
        for (path, count) in replacements
            .into_iter()
            .filter(|(_, count)| *count >= TOO_MANY_REPLACEMENTS)
        {
            paths.insert(
                path,
                (
                    count,
                    format!("The connection was lost and made again {count} times in {period}."),
                ),
            );
        }
    }
    paths.retain(|(peer, _), _| window.last().ni(*peer).is_none());
    let findings = paths.into_iter().map(|((peer, local), (size, evidence))| Finding {
        severity: Severity::Warning,
        subject: Subject::Path { peer, local },
        size: Size::Count(size),
        evidence,
        remedy: "See why in `lnetstat events`. Check the link's error counters, and that both ends have one MTU.".into(),
    });
    findings.collect()
}

/// The connections that replaced one which had timed out, and have just timed out too. A handshake is
/// small, so small messages pass.
pub fn short_lived_connections(window: &Window) -> HashMap<Path, u64> {
    let timeouts = [Errno::IO, Errno::TIMEDOUT].map(|errno| Some(-i64::from(errno.raw_os_error())));
    let (mut counts, mut closed) = (HashMap::new(), HashMap::new());
    for event in window.events() {
        let timed_out = event.kind() == Some(EventKind::Close) && timeouts.contains(&event.errno());
        let Some((path, time)) =
            (event.peer().zip(event.local()).zip(event.time())).filter(|_| timed_out)
        else {
            continue;
        };
        let lifetime = event
            .lifetime()
            .filter(|lifetime| *lifetime < window.limits.short_life);
        let made = lifetime.and_then(|lifetime| time.checked_sub(lifetime));
        let replaced_one = closed
            .insert(path, time)
            .is_some_and(|last| made >= Some(last));
        if replaced_one && window.age_of(time) <= window.limits.recent {
            *counts.entry(path).or_default() += 1;
        }
    }
    counts
}

/// Siblings that close together and come back together count once. A restart of either end is none.
fn replacements_in_events(window: &Window) -> HashMap<Path, u64> {
    let mut replacements = HashMap::new();
    let mut closed = HashMap::new();
    for event in window.events() {
        let Some(path) = event.peer().zip(event.local()) else {
            continue;
        };
        match event.kind() {
            Some(EventKind::Close) if event.ni_deleted() == Some(1) => _ = closed.remove(&path),
            Some(EventKind::Close) => _ = closed.insert(path, event.incarnation()),
            Some(EventKind::Connect) if closed.remove(&path) == Some(event.incarnation()) => {
                *replacements.entry(path).or_default() += 1
            }
            _ => {}
        }
    }
    replacements
}

/// For samples without events.
fn replacements_between_samples(window: &Window) -> HashMap<Path, u64> {
    let mut replacements = HashMap::<_, u64>::new();
    for (path, step) in window.steps().flat_map(|step| &step.paths) {
        *replacements.entry(*path).or_default() += u64::from(step.replacements);
    }
    replacements
}

/// A storm overflows the ring of events, which then has only the last round. The totals have them all,
/// but no times: so they count only for a pair that has just connected, and whose last connection
/// is not known to have lasted.
fn replacements_in_totals(window: &Window) -> HashMap<Path, u64> {
    let sample = window.last();
    let first = window.events().next().map(|event| event.sequence);
    let oldest_kept = sample
        .node()
        .and_then(Node::events_dropped)
        .filter(|dropped| *dropped > 0);
    // If the oldest event that the ring had is recent, those before it may be too.
    if first
        .zip(oldest_kept)
        .is_none_or(|(first, dropped)| first > dropped.saturating_add(1))
    {
        return HashMap::new();
    }
    let paths = |is_wanted: fn(&Event) -> bool| -> HashSet<_> {
        let events = window.events().filter(|event| is_wanted(event));
        events
            .filter_map(|event| event.peer().zip(event.local()))
            .collect()
    };
    let connected = paths(|event| event.kind() == Some(EventKind::Connect));
    let lasted = paths(|event| {
        event
            .lifetime()
            .is_some_and(|lifetime| lifetime > EVENT_MEMORY)
    });
    let recent = &connected - &lasted;
    let pairs = sample
        .lnd_peers
        .iter()
        .filter(|pair| recent.contains(&(pair.peer, pair.local)));
    let counts = pairs.filter_map(|pair| {
        let together = closed_together(sample.conns_of(pair.peer, pair.local)).max(1);
        Some((
            (pair.peer, pair.local),
            pair.closes()? / u64::from(together),
        ))
    });
    counts.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixture::START;
    use crate::node::finding::named;

    const PATH: [&str; 1] = ["warning: peer 10.0.1.1@o2ib from 10.0.0.1@o2ib"];

    /// Events that were `age` seconds old when the window began.
    fn after(types: &str, age: u64) -> Vec<Finding> {
        let time_ns = (START - age) * 1_000_000_000;
        let event = |(sequence, kind): (usize, &str)| {
            let kind = kind.replace(',', " ");
            format!(
                "event sequence={sequence} time_ns={time_ns} type={kind} peer_nid=B local_nid=A\n"
            )
        };
        flapping(&Window::of(|second| match second {
            0 => types.split_whitespace().enumerate().map(event).collect(),
            _ => String::new(),
        }))
    }

    #[test]
    fn three_replacements_in_five_minutes_are_flapping() {
        assert_eq!(named(&after(&"close connect ".repeat(3), 290)), PATH);
    }

    #[test]
    fn fewer_older_and_simultaneous_ones_are_not() {
        assert!(after("connect close connect close connect close", 0).is_empty());
        assert!(after(&"close connect ".repeat(3), 299).is_empty());
        assert!(after("close close close connect connect connect", 0).is_empty());
    }

    #[test]
    fn restarts_of_either_end_are_not() {
        let rounds = |round: fn(u64) -> String| after(&(1..5).map(round).collect::<String>(), 9);
        assert!(
            rounds(|n| format!("close,incarnation={n} connect,incarnation={} ", n + 1)).is_empty()
        );
        assert!(rounds(|_| "close,ni_deleted=1 connect ".into()).is_empty());
        assert_eq!(
            named(&rounds(
                |_| "close,incarnation=7 connect,incarnation=7 ".into()
            )),
            PATH
        );
    }

    #[test]
    fn new_ids_tell_without_events() {
        let conns = |ids: [u64; 5]| {
            flapping(&Window::of(|second| {
                format!(
                    "ko2iblnd/conn peer_nid=B local_nid=A id={}",
                    ids[second as usize]
                )
            }))
        };
        assert_eq!(named(&conns([1, 2, 2, 5, 6])), PATH);
        assert!(conns([1, 2, 2, 5, 5]).is_empty());
    }

    #[test]
    fn ten_reconnects_in_a_row_are_flapping() {
        let tried = |count: u64| {
            flapping(&Window::steady(&format!(
                "ko2iblnd/lnd_peer peer_nid=B local_nid=A reconnected={count}"
            )))
        };
        assert_eq!(named(&tried(10)), PATH);
        assert!(tried(9).is_empty());
    }
}
