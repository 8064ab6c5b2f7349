// SPDX-License-Identifier: MIT OR Apache-2.0

//! Wall-clock times, in this machine's time zone.

use std::sync::LazyLock;
use std::time::SystemTime;

use jiff::tz::TimeZone;
use lnet_diagnosis::model::time_of_day::{self, formatted};

pub static ZONE: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);

/// As in RFC 3339.
pub fn full(time: SystemTime) -> Option<String> {
    formatted(time, &ZONE, "%Y-%m-%dT%H:%M:%S%.3f%:z")
}

/// In a form that `--at` takes.
pub fn with_zone(time: SystemTime) -> String {
    formatted(time, &ZONE, "%Y-%m-%d %H:%M:%S %:z").unwrap_or("?".into())
}

/// The time of day, and the date too if `now` is over twelve hours later.
pub fn short(time: SystemTime, now: SystemTime) -> String {
    time_of_day::short(time, now, &ZONE)
}
