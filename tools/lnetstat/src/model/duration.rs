// SPDX-License-Identifier: MIT OR Apache-2.0

//! Lengths of time on the command line.

use std::time::Duration;

use jiff::{Span, SpanRelativeTo};

pub const SHORTEST_INTERVAL: Duration = Duration::from_millis(100);
const LONGEST: Duration = Duration::from_secs(365 * 24 * 3600);

/// Reads `100ms`, `2s`, `1.5m`, `1h30m`, `7d` and jiff's other spellings. A bare number is seconds.
pub fn parse(text: &str) -> Result<Duration, &'static str> {
    // A capital M may be meant as months.
    let lower = (!text.ends_with('M')).then(|| text.to_lowercase());
    let text = lower.as_deref().unwrap_or(text);
    match number_and_unit(text).or_else(|| with_jiff(text)) {
        Some(duration) if duration > LONGEST => Err("that is longer than a year"),
        Some(duration) => Ok(duration),
        None => Err("expected a time such as 100ms, 2s, 5m or 1h"),
    }
}

/// jiff alone would refuse a number without a unit, and such numbers as `.5` and `1e3`.
fn number_and_unit(text: &str) -> Option<Duration> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = match &text[number.len()..] {
        "" => Duration::from_secs(1),
        unit => with_jiff(&format!("1{unit}"))?,
    };
    Duration::try_from_secs_f64(number.parse::<f64>().ok()? * unit.as_secs_f64()).ok()
}

fn with_jiff(text: &str) -> Option<Duration> {
    // To jiff a comma is a decimal point, so 1,000s would be one second.
    if text.contains(',') {
        return None;
    }
    let span = text.parse::<Span>().ok()?;
    span.to_duration(SpanRelativeTo::days_are_24_hours())
        .ok()?
        .try_into()
        .ok()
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
            (".5s", 500),
            ("5.", 5000),
            ("+1e3ms", 1000),
            ("8760h", 31_536_000_000),
            ("1h30m", 5_400_000),
            ("2 min", 120_000),
            ("4MIN", 240_000),
            ("1H", 3_600_000),
            ("1.5d", 129_600_000),
            ("1d 12h", 129_600_000),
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
            "", "s", "-1", "-1s", "1h ago", "nan", "inf", "1e30", "1mo", "1M", "1h30", "1,000s",
        ] {
            assert!(parse(text).unwrap_err().starts_with("expected"), "{text}");
        }
    }

    #[test]
    fn a_time_out_of_range_is_refused() {
        for text in ["9000h", "8760h1s"] {
            assert_eq!(parse(text), Err("that is longer than a year"));
        }
        assert_eq!(parse("0"), Ok(Duration::ZERO));
        for text in ["0", "99ms"] {
            assert_eq!(parse_interval(text), Err("the shortest interval is 100ms"));
        }
    }
}
