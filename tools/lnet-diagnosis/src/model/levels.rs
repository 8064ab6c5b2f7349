// SPDX-License-Identifier: MIT OR Apache-2.0

//! What LNet's levels mean, for every command that judges them.

use std::fmt::Display;
use std::io;

use std::time::Duration;

use lnet_sysfs::{Conn, Counters, Deletion, Ni, Nid, PeerNi, Sample, Stat};

pub const FULL_HEALTH: i64 = 1000;

/// How many messages wait for one of these credits: LNet counts them below zero.
pub fn waiting_for(credits: Option<i64>) -> Option<u64> {
    Some(credits?.min(0).unsigned_abs())
}

/// Whether the number was read, and is above zero.
pub fn is_positive<T: PartialOrd + Default>(number: Option<T>) -> bool {
    number.is_some_and(|number| number > T::default())
}

/// Whether the health value was read, and is below full.
pub fn is_unhealthy(health: Option<i64>) -> bool {
    health.is_some_and(|health| health < FULL_HEALTH)
}

/// Whether the credits were read, and messages wait for them.
pub fn is_starved(credits: Option<i64>) -> bool {
    is_positive(waiting_for(credits))
}

/// Messages that hold one of its credits, or wait for one.
pub fn in_flight(peer_ni: &PeerNi) -> Option<u64> {
    let used = peer_ni.max_ni_tx_credits()?;
    let used = used.saturating_sub(peer_ni.available_tx_credits()?);
    Some(used.max(0).unsigned_abs())
}

/// A count that Lustre keeps in a signed number.
pub fn count(number: Option<i64>) -> Option<u64> {
    number?.try_into().ok()
}

/// The queues of messages that a connection has not yet handed to the device or the socket.
pub const SEND_QUEUES: [Stat<Conn, u64>; 3] =
    [Conn::TX_QUEUE, Conn::TX_QUEUE_NOCRED, Conn::TX_QUEUE_RSRVD];

/// The sum of those of [`SEND_QUEUES`] that its LND has.
pub fn queued_on(conn: &Conn) -> Option<u64> {
    let queues = SEND_QUEUES
        .iter()
        .filter(|queue| queue.id().applies_to(conn));
    total(queues.map(|queue| queue.of(conn)))
}

/// A sum that is unknown if any part is, and that a damaged recording cannot overflow.
pub fn total(amounts: impl IntoIterator<Item = Option<u64>>) -> Option<u64> {
    amounts
        .into_iter()
        .try_fold(0, |sum: u64, amount| Some(sum.saturating_add(amount?)))
}

/// A pulled cable sets the fatal flag and leaves the health value alone.
pub fn has_failed(ni: &Ni) -> Option<bool> {
    let is_fatal = ni.fatal_error().map(|flag| flag != 0);
    match (is_fatal, ni.status().map(|status| status == "down")) {
        (Some(true), _) | (_, Some(true)) => Some(true),
        (Some(false), Some(false)) => Some(false),
        _ => None,
    }
}

pub fn is_router(sample: &Sample) -> bool {
    !sample.router_pools.is_empty() || is_positive(sample.counters().and_then(Counters::routing))
}

/// A number in a sentence.
pub fn or_unknown(number: Option<impl Display>) -> String {
    number.map_or("?".into(), |number| number.to_string())
}

/// What a negative errno means.
pub fn error_words(errno: i64) -> Option<String> {
    let error = io::Error::from_raw_os_error(
        i32::try_from(errno)
            .ok()
            .filter(|errno| (-4095..0).contains(errno))?
            .abs(),
    );
    error
        .to_string()
        .split(" (os error")
        .next()
        .map(String::from)
}

/// Whether the node has no NI on the NID's net, and so reaches it through a gateway.
pub fn is_remote(sample: &Sample, nid: Nid) -> bool {
    !sample.nis.is_empty() && sample.nis.iter().all(|ni| ni.nid.net() != nid.net())
}

/// For how long one task has held `ln_api_mutex`. An NI's deletion and LNet's shutdown hold it by
/// design, and are judged by themselves.
pub fn mutex_hold(sample: &Sample) -> Option<Duration> {
    let node = sample.node()?;
    let held = Duration::from_millis(node.api_mutex_held_ms()?);
    let is_stopping =
        node.lnet_state() == Some("stopping") || sample.all::<Deletion>().next().is_some();
    Some(if is_stopping { Duration::ZERO } else { held })
}
