// SPDX-License-Identifier: MIT OR Apache-2.0

//! Wall-clock times, in this machine's time zone.

use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use jiff::tz::TimeZone;

fn local(time: SystemTime, format: &str) -> Option<String> {
    static ZONE: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);
    let time = Timestamp::try_from(time).ok()?;
    Some(
        time.to_zoned_datetime(ZONE.clone())
            .strftime(format)
            .to_string(),
    )
}

/// As in RFC 3339.
pub fn full(time: SystemTime) -> Option<String> {
    local(time, "%Y-%m-%dT%H:%M:%S%.3f%:z")
}

/// In a form that `--at` takes.
pub fn with_zone(time: SystemTime) -> String {
    local(time, "%Y-%m-%d %H:%M:%S %:z").unwrap_or("?".into())
}

/// The time of day, and the date too if `now` is over twelve hours later.
pub fn short(time: SystemTime, now: SystemTime) -> String {
    let is_old = now
        .duration_since(time)
        .is_ok_and(|age| age > Duration::from_secs(12 * 3600));
    let format = if is_old {
        "%Y-%m-%d %H:%M:%S"
    } else {
        "%H:%M:%S"
    };
    local(time, format).unwrap_or("?".into())
}
