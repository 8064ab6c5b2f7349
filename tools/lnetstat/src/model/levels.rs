// SPDX-License-Identifier: MIT OR Apache-2.0

//! What LNet's levels mean, for every command that judges them.

use lnet_sysfs::{Conn, Record};

pub const FULL_HEALTH: i64 = 1000;

/// A count or a level that is not negative. One that is absent shows no symptom, like 0.
pub fn amount(record: &Record, name: &str) -> u64 {
    record.unsigned(name).unwrap_or(0)
}

/// How many messages wait for one of these credits: LNet counts them below zero.
pub fn waiting_for(record: &Record, credits: &str) -> u64 {
    record.signed(credits).unwrap_or(0).min(0).unsigned_abs()
}

/// How many messages a connection has not yet handed to the device or the socket.
pub fn queued_on(conn: &Conn) -> u64 {
    total(["tx_queue", "tx_queue_nocred", "tx_queue_rsrvd"].map(|queue| amount(conn, queue)))
}

/// A sum that a hostile recording cannot overflow.
pub fn total(amounts: impl IntoIterator<Item = u64>) -> u64 {
    amounts.into_iter().fold(0, u64::saturating_add)
}

/// A pulled cable sets the fatal flag and leaves the health value alone.
pub fn has_failed(ni: &Record) -> bool {
    amount(ni, "fatal_error") != 0 || ni.text("status") == Some("down")
}
