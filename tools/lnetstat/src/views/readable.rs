// SPDX-License-Identifier: MIT OR Apache-2.0

//! Numbers and lengths of time, short enough for a column.

use std::time::Duration;

/// Five characters at most.
pub fn short_time(time: Duration) -> String {
    match time.as_micros() {
        0..1000 => format!("{}us", time.as_micros()),
        1000..9950 => format!("{:.1}ms", time.as_secs_f64() * 1e3),
        9950..999_500 => format!("{:.0}ms", time.as_secs_f64() * 1e3),
        999_500..99_950_000 => format!("{:.1}s", time.as_secs_f64()),
        99_950_000..10_000_000_000 => format!("{}s", time.as_secs()),
        _ => format!("{}h", (time.as_secs() / 3600).min(9999)),
    }
}

/// Five characters at most.
pub fn abbreviated(value: f64) -> String {
    if value < 9999.5 {
        return if value > 0.0 && value < 0.95 {
            format!("{value:.1}")
        } else {
            format!("{value:.0}")
        };
    }
    let mut scaled = value;
    for prefix in ["k", "M", "G", "T", "P", "E"] {
        scaled /= 1000.0;
        if scaled < 999.5 {
            return format!("{scaled:.*}{prefix}", usize::from(scaled < 99.95));
        }
    }
    "huge".into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn times_fit_their_columns() {
        let times = [
            999,
            1000,
            9960,
            999_499,
            999_500,
            99_960_000,
            10_000_000_000,
            u64::MAX,
        ];
        assert_eq!(
            times.map(|time| super::short_time(std::time::Duration::from_micros(time))),
            [
                "999us", "1.0ms", "10ms", "999ms", "1.0s", "99s", "2h", "9999h"
            ]
        );
    }

    #[test]
    fn numbers_fit_their_columns() {
        let values = [
            0.0, 0.2, 9999.0, 9999.6, 99_949.0, 99_951.0, 999_600.0, 1.8e19,
        ];
        assert_eq!(
            values.map(super::abbreviated),
            [
                "0", "0.2", "9999", "10.0k", "99.9k", "100k", "1.0M", "18.0E"
            ]
        );
    }
}
