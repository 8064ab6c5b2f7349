// SPDX-License-Identifier: MIT OR Apache-2.0

//! Lengths of time on the command line.

use std::time::Duration;

pub const SHORTEST_INTERVAL: Duration = Duration::from_millis(100);
const LONGEST: Duration = Duration::from_secs(365 * 24 * 3600);
const SECONDS_IN: [(&str, f64); 4] = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0)];

/// Reads `100ms`, `2s`, `5m` or `1h`. A bare number is seconds.
pub fn parse(text: &str) -> Result<Duration, &'static str> {
    let (number, unit) = SECONDS_IN
        .iter()
        .find_map(|(suffix, unit)| Some((text.strip_suffix(suffix)?, *unit)))
        .unwrap_or((text, 1.0));
    let seconds = number.parse::<f64>().ok().map(|number| number * unit);
    match seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()) {
        Some(duration) if duration > LONGEST => Err("that is longer than a year"),
        Some(duration) => Ok(duration),
        None => Err("expected a time such as 100ms, 2s, 5m or 1h"),
    }
}

/// Reads the time between two samples.
pub fn parse_interval(text: &str) -> Result<Duration, &'static str> {
    let interval = parse(text)?;
    if interval < SHORTEST_INTERVAL {
        return Err("the shortest interval is 100ms");
    }
    Ok(interval)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unit_is_read() {
        for (text, millis) in [
            ("100ms", 100),
            ("0.1", 100),
            ("2s", 2000),
            ("1.5m", 90_000),
            ("1h", 3_600_000),
        ] {
            assert_eq!(
                parse_interval(text),
                Ok(Duration::from_millis(millis)),
                "{text}"
            );
        }
    }

    #[test]
    fn other_text_is_refused() {
        for text in [
            "", "s", "-1", "nan", "inf", "1e30", "9000h", "1d", "0", "99ms",
        ] {
            assert!(parse_interval(text).is_err(), "{text}");
        }
    }
}
