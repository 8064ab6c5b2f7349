// SPDX-License-Identifier: MIT OR Apache-2.0

//! A time in a sentence.

use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use jiff::tz::TimeZone;

pub fn formatted(time: SystemTime, zone: &TimeZone, format: &str) -> Option<String> {
    let time = Timestamp::try_from(time)
        .ok()?
        .to_zoned_datetime(zone.clone());
    Some(time.strftime(format).to_string())
}

/// The time of day, and the date too if `now` is over twelve hours later.
pub fn short(time: SystemTime, now: SystemTime, zone: &TimeZone) -> String {
    let is_old = now
        .duration_since(time)
        .is_ok_and(|age| age > Duration::from_secs(12 * 3600));
    let format = if is_old {
        "%Y-%m-%d %H:%M:%S"
    } else {
        "%H:%M:%S"
    };
    formatted(time, zone, format).unwrap_or("?".into())
}
