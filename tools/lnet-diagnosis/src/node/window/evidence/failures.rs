// SPDX-License-Identifier: MIT OR Apache-2.0

//! Attempts to connect that failed, and connections that an error closed.

use std::collections::HashMap;
use std::time::SystemTime;

use lnet_sysfs::{Event, EventKind, LndPeer, Nid};
use rustix::io::Errno;

use super::unix_time;
use crate::limits::{EVENT_MEMORY, ONE_ATTEMPT};
use crate::node::finding::Path;
use crate::node::window::Window;

/// What the error says of the ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// Nothing answered.
    None,
    /// The host answered that nothing listens on the port.
    NotListening,
    /// The peer's LND refused, for this reason. ksocklnd gives none: it closes the socket.
    ByPeer(String),
    ByThisNode(String),
    /// This node could not make the attempt.
    Resources,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub nid: Nid,
    pub local: Nid,
    pub errno: Option<i64>,
    pub refusal: Refusal,
    /// The error closed a connection.
    pub was_connected: bool,
    pub time: SystemTime,
    /// Failed attempts in the last minute. Those that fail together count once.
    pub attempts: u64,
    /// The rise of its errors within the window.
    pub rise: u64,
}

impl Failure {
    pub fn is_recent(&self, window: &Window) -> bool {
        window.age_of(self.time) <= window.limits.recent
    }
}

#[derive(Default)]
struct History<'a> {
    last_error: Option<&'a Event>,
    last_attempt: Option<SystemTime>,
    attempts: u64,
}

pub fn of(window: &Window, was_alive: impl Fn(Nid) -> bool) -> Vec<Failure> {
    let sample = window.last();
    let (histories, rises) = (histories(window), rises(window));
    let failures = sample.failed_peers.iter().filter_map(|pair| {
        let path = (pair.peer, pair.local);
        let (history, rise) = (histories.get(&path), rises.get(&path).copied());
        let event = history.and_then(|history| history.last_error);
        let time = (event.and_then(Event::time))
            .or_else(|| unix_time(pair.last_error_time()?))
            .or(rise.map(|_| sample.time))?;
        if window.age_of(time) > EVENT_MEMORY || !sample.conns_of(path.0, path.1).is_empty() {
            return None;
        }
        let was_connected = event.is_some_and(|event| event.kind() == Some(EventKind::Close));
        // Without its events, the totals stand for the attempts. Not so for a NID that was once alive:
        // they have all of LNet's recovery pings to it.
        let of_totals = pair
            .errors()
            .filter(|_| pair.connects() == Some(0) && !was_alive(pair.peer));
        let attempts = history.filter(|_| event.is_some());
        let attempts = attempts.map(|history| history.attempts).or(of_totals);
        Some(Failure {
            nid: pair.peer,
            local: pair.local,
            errno: pair.last_error(),
            refusal: match was_connected {
                true => Refusal::None,
                false => refusal(pair, event),
            },
            was_connected,
            time,
            attempts: attempts.or(rise).unwrap_or(1),
            rise: rise.unwrap_or(0),
        })
    });
    failures.collect()
}

fn histories(window: &Window) -> HashMap<Path, History<'_>> {
    let mut histories = HashMap::<_, History<'_>>::new();
    for event in window.events() {
        if event.errno().is_none_or(|errno| errno == 0) || event.kind() == Some(EventKind::Reject) {
            continue;
        }
        let (Some(path), Some(time)) = (event.peer().zip(event.local()), event.time()) else {
            continue;
        };
        let history = histories.entry(path).or_default();
        history.last_error = Some(event);
        if event.kind() == Some(EventKind::Failure) && window.age_of(time) <= window.limits.recent {
            let gap = history.last_attempt.replace(time);
            let gap = gap.and_then(|last| time.duration_since(last).ok());
            history.attempts += u64::from(gap.is_none_or(|gap| gap >= ONE_ATTEMPT));
        }
    }
    histories
}

fn rises(window: &Window) -> HashMap<Path, u64> {
    let mut rises = HashMap::<_, u64>::new();
    for (pair, change) in window.intervals().flat_map(|step| step.failed_peers()) {
        if let Some(errors @ 1..) = change.rise(LndPeer::ERRORS) {
            let rise = rises.entry((pair.peer, pair.local)).or_default();
            *rise = rise.saturating_add(errors);
        }
    }
    rises
}

/// The LNDs' errors are negative.
pub fn errno_of(error: Option<i64>) -> Option<Errno> {
    let errno = i32::try_from(-error?.max(-4095)).ok();
    errno
        .filter(|errno| *errno > 0)
        .map(Errno::from_raw_os_error)
}

pub fn is_lack_of_resources(errno: Errno) -> bool {
    [Errno::NOMEM, Errno::INVAL, Errno::ADDRINUSE, Errno::NOBUFS].contains(&errno)
}

fn refusal(pair: &LndPeer, event: Option<&Event>) -> Refusal {
    let errno = errno_of(pair.last_error());
    let is_tcp = pair.schema().module() == "ksocklnd";
    // The totals keep the last reject even if other errors have come since.
    let may_be_reject = matches!(errno, Some(Errno::CONNREFUSED | Errno::HOSTUNREACH));
    let (was_sent, reason) = match event {
        Some(event) => (event.reject() == Some("sent"), event.reason()),
        None => (
            pair.rejects_sent() > pair.rejects_received(),
            pair.last_reject().filter(|_| may_be_reject),
        ),
    };
    match (reason.unwrap_or(""), errno) {
        ("cm_invalid_service_id" | "invalid_srv_id", _) => Refusal::NotListening,
        ("cm_timeout" | "conn_race" | "conn_stale", _) => Refusal::None,
        ("", Some(Errno::CONNREFUSED)) => Refusal::NotListening,
        ("", Some(Errno::CONNRESET | Errno::PROTO | Errno::PERM)) if is_tcp => {
            Refusal::ByPeer(String::new())
        }
        ("", Some(errno)) if is_lack_of_resources(errno) => Refusal::Resources,
        ("", _) => Refusal::None,
        (reason, _) if was_sent => Refusal::ByThisNode(reason.into()),
        (reason, _) => Refusal::ByPeer(reason.into()),
    }
}
