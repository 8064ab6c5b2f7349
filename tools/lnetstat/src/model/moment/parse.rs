// SPDX-License-Identifier: MIT OR Apache-2.0

//! Reads a time as people type it, or paste it from `date`, a log or a dashboard.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::{Offset, TimeZone};
use regex_lite::Regex;

use super::{Day, Meaning};
use crate::model::duration;

const EXPECTED: &str = "expected a time such as 07:32:45, '2026-03-01 07:32', '07:32 +02:00', 'yesterday 23:00' or '10m ago', or an offset such as 4m";
const LONGEST: usize = 100;
const MONTHS: &str =
    "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";

pub fn meaning(text: &str, now: SystemTime, local: &TimeZone) -> Result<Meaning, String> {
    if text.len() > LONGEST {
        return Err(EXPECTED.into());
    }
    let text = text
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .replace(['\u{2212}', '\u{2013}'], "-");
    let lower = text.to_lowercase();
    let past = lower
        .strip_suffix(" ago")
        .or(lower.strip_prefix("now-"))
        .or(lower.strip_prefix('-'));
    if let Some(length) = past.or((lower == "now").then_some("0")) {
        let time = now.checked_sub(duration::parse(length)?).ok_or(EXPECTED)?;
        return Ok(Meaning::Relative(time));
    }
    if let Some(time) = unix_time(&text) {
        return Ok(Meaning::Instant(time));
    }
    match duration::parse(&text) {
        Ok(_) if Rest(text.clone()).take::<0>(r"^0\d[\d.]*$").is_some() => {
            Err("write a time of day as 07:32, and an offset without a leading zero".into())
        }
        Ok(offset) if !text.contains(':') || text.starts_with('+') => Ok(Meaning::Offset(offset)),
        Ok(_) => clock(&text, now, local).map_err(|error| format!("{error}; an offset is +{text}")),
        Err(_) => clock(&text, now, local),
    }
}

/// The time of day that a number such as `1932` or `7.32` can stand for.
pub fn number_as_time(text: &str) -> Option<Time> {
    let [hour, minute] = Rest(text.into()).take(r"^(\d\d|\d\b)\.?(\d\d)$")?;
    Time::new(hour.parse().ok()?, minute.parse().ok()?, 0, 0).ok()
}

/// Seconds after `@`. Ten digits are longer than any offset, and thirteen are milliseconds.
fn unix_time(text: &str) -> Option<SystemTime> {
    let number = text.strip_prefix('@');
    let (whole, fraction) = number
        .unwrap_or(text)
        .split_once('.')
        .unwrap_or((number.unwrap_or(text), ""));
    let nanoseconds = format!("{fraction:0<9}").get(..9)?.parse().ok()?;
    let since = match (whole.len(), whole.parse().ok()?) {
        (13, milliseconds) => Duration::from_millis(milliseconds),
        (digits @ ..=10, seconds) if digits == 10 || number.is_some() => {
            Duration::new(seconds, nanoseconds)
        }
        _ => return None,
    };
    Some(UNIX_EPOCH + since)
}

/// The text that is still to be understood.
struct Rest(String);

impl Rest {
    /// Removes the first match, and gives its groups. One that did not take part is empty.
    fn take<const N: usize>(&mut self, pattern: &str) -> Option<[String; N]> {
        let found = Regex::new(&format!("(?i){pattern}"))
            .ok()?
            .captures(&self.0)?;
        let groups =
            std::array::from_fn(|at| found.get(at + 1).map_or("", |group| group.as_str()).into());
        let range = found.get(0)?.range();
        self.0.replace_range(range, " ");
        Some(groups)
    }

    /// Removes one of `names`, or its first three letters, and gives its number from 1.
    fn take_name(&mut self, names: &str) -> Option<i8> {
        let mut names = (1..).zip(names.split(' '));
        let found = names.find(|(_, name)| {
            self.take::<0>(&format!(r"\b({name}|{})\b\.?", &name[..3]))
                .is_some()
        });
        Some(found?.0)
    }
}

fn clock(text: &str, now: SystemTime, local: &TimeZone) -> Result<Meaning, String> {
    let mut rest = Rest(text.into());
    if rest.take::<0>(r"\b\d\d?[/.-]\d\d?[/.-]\d{2,4}\b").is_some() {
        return Err("the order of day and month is ambiguous: write the date as 2026-03-01".into());
    }
    let now = Timestamp::try_from(now).map_err(|error| error.to_string())?;
    // Only ISO 8601's and RFC 3339's own forms are taken for a zone that is west.
    if Rest(text.into())
        .take::<0>(r"(?:^|[ ,_])\d\d?:\d\d-\d|^\d\d?:\d\d:\d\d-\d")
        .is_some()
    {
        return Err(
            "that may be a range or a zone: give the end with --until, or a space before the zone"
                .into(),
        );
    }
    if let Some(parts) = rest.take::<3>(r"\b(\d\d?)[/-]([a-z]{3,9})[/-](\d{4})\b:?") {
        rest.0 = format!("{} {}", rest.0, parts.join(" "));
    }
    let date = rest.take(r"\b(\d{4})[/-](\d\d?)[/-](\d\d?)[T_]?");
    let time = time_of_day(&mut rest)?;
    let offset = time.and_then(|_| rest.take(r" (?:UTC|GMT)?([+-])(\d\d?):?(\d\d)?\b"));
    let named = rest.take(r"\b(today|yesterday)\b");
    let (weekday, month) = (rest.take_name(WEEKDAYS), rest.take_name(MONTHS));
    let in_words = month.map(|month| {
        (
            rest.take(r"\b(\d{4})\b"),
            month,
            rest.take(r"\b(\d\d?)(?:st|nd|rd|th)?\b"),
        )
    });
    rest.take::<0>(r"\bat\b");
    let name = rest.0.trim_matches([' ', ',', '[', ']', '(', ')']);
    let zone = match offset {
        Some(offset) if name.is_empty() || is_beside_an_offset(name) => fixed(&offset)?,
        None if name.is_empty() => local.clone(),
        None if is_zone_name(name) && time.is_some() => zone_named(name, now, local)?,
        _ => return Err(EXPECTED.into()),
    };
    let dated = |year: &str, month, day: &str| {
        let date = Date::new(year.parse().unwrap_or(0), month, day.parse().unwrap_or(0));
        date.map_err(|_| "there is no such date".to_string())
    };
    let today = zone.to_datetime(now).date();
    let day = match (date, named, in_words) {
        (Some([year, month, day]), None, None) => {
            Day::Date(dated(&year, month.parse().unwrap_or(0), &day)?)
        }
        (None, Some([name]), None) if name.eq_ignore_ascii_case("today") => Day::Date(today),
        (None, Some(_), None) => Day::Date(today.yesterday().map_err(|error| error.to_string())?),
        (None, None, Some((Some([year]), month, Some([day])))) => {
            Day::Date(dated(&year, month, &day)?)
        }
        (None, None, Some((None, month, Some([day])))) => {
            Day::OfAnyYear(month, dated("2000", month, &day)?.day())
        }
        (None, None, None) if time.is_some() && weekday.is_none() => Day::Any,
        _ => return Err(EXPECTED.into()),
    };
    if let (Day::Date(date), Some(weekday)) = (day, weekday) {
        if date.weekday().to_monday_one_offset() != weekday {
            return Err(format!("{date} is a {:?}", date.weekday()));
        }
    }
    Ok(Meaning::Clock {
        day,
        time: time.unwrap_or(Time::midnight()),
        zone,
    })
}

fn time_of_day(rest: &mut Rest) -> Result<Option<Time>, String> {
    const WITH_MINUTES: &str =
        r"(?:^|[ ,])(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?(?:([ap])\.?m\b\.?)?";
    const HOUR_ALONE: &str = r"(?:^|[ ,])(\d\d?)()()() ?([ap])\.?m\b\.?";
    let Some([hour, minute, second, fraction, half]) =
        rest.take(WITH_MINUTES).or_else(|| rest.take(HOUR_ALONE))
    else {
        return Ok(None);
    };
    let number = |digits: &str| digits.parse::<i8>().unwrap_or(0);
    let hour = match (&*half.to_lowercase(), number(&hour)) {
        ("a", hour @ 1..=12) => hour % 12,
        ("p", hour @ 1..=12) => hour % 12 + 12,
        ("", hour) => hour,
        _ => -1,
    };
    let time = Time::new(
        hour,
        number(&minute),
        number(&second),
        format!("{fraction:0<9}").parse().unwrap_or(0),
    );
    time.map(Some)
        .map_err(|_| "there is no such time of day".into())
}

fn fixed([sign, hours, minutes]: &[String; 3]) -> Result<TimeZone, String> {
    let [hours, minutes] = [hours, minutes].map(|digits| digits.parse::<i32>().unwrap_or(0));
    let seconds = (hours * 60 + minutes) * if sign == "-" { -60 } else { 60 };
    let is_used = hours <= 14 && [0, 30, 45].contains(&minutes);
    let offset = Offset::from_seconds(seconds).ok().filter(|_| is_used);
    offset
        .map(TimeZone::fixed)
        .ok_or("there is no such offset from UTC".into())
}

fn is_zone_name(text: &str) -> bool {
    let is_of_etc = text.contains('/');
    text.chars().all(|letter| {
        letter.is_ascii_alphabetic()
            || "/_-".contains(letter)
            || is_of_etc && (letter.is_ascii_digit() || letter == '+')
    })
}

/// As in `+01:00[Europe/Berlin]` and `+0100 (CET)`. Another word would change the meaning.
fn is_beside_an_offset(name: &str) -> bool {
    is_zone_name(name) && (name.contains('/') || name.len() <= 5 && name == name.to_uppercase())
}

/// An abbreviation such as CST means several zones, so only those of this machine's zone are known.
fn zone_named(name: &str, now: Timestamp, local: &TimeZone) -> Result<TimeZone, String> {
    const HALF_A_YEAR: Duration = Duration::from_secs(182 * 24 * 3600);
    if ["z", "utc", "gmt"].contains(&&*name.to_lowercase()) {
        return Ok(TimeZone::UTC);
    } else if name.contains('/') {
        return TimeZone::get(name).map_err(|_| format!("this machine knows no time zone {name}"));
    }
    let seasons = (0..3).filter_map(|third| now.checked_sub(HALF_A_YEAR * 2 / 3 * third).ok());
    let mut seasons = seasons.map(|time| local.to_offset_info(time));
    let season = seasons.find(|season| season.abbreviation().eq_ignore_ascii_case(name));
    season.map(|season| TimeZone::fixed(season.offset())).ok_or(format!(
        "{name} is not this machine's time zone, and may mean several: write an offset such as +02:00, or a name such as Europe/Berlin"
    ))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::moment::Moment;

    /// 2026-03-01 07:32:00 in central Europe, by `date`.
    const MORNING: u64 = 1_772_346_720;

    /// The seconds after `MORNING` that it stands for, within the day around that. It is an hour later now.
    fn read(text: &str) -> Result<Vec<i64>, String> {
        let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let time = |seconds| UNIX_EPOCH + Duration::from_secs(seconds);
        let moment = Moment::parse_as_of(text, time(MORNING + 3600), &zone)?;
        let instants = moment.instants([time(MORNING - 43_200), time(MORNING + 43_199)]);
        let seconds = instants
            .iter()
            .map(|time| Timestamp::try_from(*time).unwrap().as_second());
        Ok(seconds.map(|second| second - MORNING as i64).collect())
    }

    #[test]
    fn every_usual_spelling_gives_the_same_instant() {
        for text in [
            "07:32",
            "7:32",
            "07:32:00",
            " 07:32:00.000 ",
            "7:32am",
            "7:32\u{202f}AM",
            "7:32 a.m.",
            "today 07:32",
            "07:32 today",
            "Today at 7:32",
            "2026-03-01 07:32",
            "2026-03-01T07:32:00",
            "2026/03/01 07:32",
            "2026-3-1\u{a0}7:32",
            "2026-03-01_07:32",
            "2026-03-01T06:32Z",
            "2026-03-01T07:32:00.000+01:00",
            "2026-03-01 07:32:00,000 +0100",
            "2026-03-01T01:32-05:00",
            "2026-03-01T07:32+01:00[Europe/Berlin]",
            "06:32 UTC",
            "08:32 UTC+2",
            "12:02 +05:30",
            "01:32 \u{2212}05",
            "07:32 CET",
            "08:32 CEST",
            "Mar  1 07:32:00",
            "Sun Mar  1 07:32:00 CET 2026",
            "[Sun Mar  1 07:32:00 2026]",
            "Sun, 01 Mar 2026 06:32:00 +0000",
            "March 1st, 2026 7:32 am",
            "Sun 2026-03-01 07:32:00 CET",
            "01-Mar-2026 07:32",
            "01/Mar/2026:07:32:00 +0100",
            "Sun Mar 1 07:32:00 2026 +0100",
            "2026-03-01 01:32:00-05:00",
            "08:32 Etc/GMT-2",
            "01:32 Etc/GMT+5",
            "1h ago",
            "60 minutes ago",
            "1 Hour Ago",
            "-1h",
            "now-1h",
            "@1772346720",
            "1772346720",
            "@1772346720.25",
            "1772346720000",
            "12h",
            "+12:00:00",
        ] {
            assert_eq!(read(text), Ok(vec![0]), "{text}");
        }
        for (text, seconds) in [
            ("now", 3600),
            ("yesterday 23:32", -28_800),
            ("7:32 pm", -43_200),
            ("12am", -27_120),
            ("2026-03-01", -27_120),
            ("1d ago", -82_800),
        ] {
            assert_eq!(read(text), Ok(vec![seconds]), "{text}");
        }
    }

    #[test]
    fn an_hour_that_is_repeated_has_two_instants_and_one_that_is_skipped_has_none() {
        let twice = read("2026-10-25 02:30").unwrap();
        assert_eq!(twice[1] - twice[0], 3600);
        assert_eq!(read("2026-10-25 02:30 CET").unwrap(), [twice[1]]);
        assert_eq!(read("2026-03-29 02:30"), Ok(vec![]));
    }

    #[test]
    fn what_is_unclear_gets_its_reason() {
        for (text, reason) in [
            ("03/01/2026 07:32", "ambiguous"),
            ("1.3.2026", "ambiguous"),
            ("07:32 CST", "may mean several"),
            ("07:32 Mars/Base", "knows no time zone"),
            ("2026-02-30", "no such date"),
            ("24:61", "no such time"),
            ("13:00 pm", "no such time"),
            ("07:32 +01:75", "no such offset"),
            ("07:32 -07:40", "no such offset"),
            ("07:32 -20:00", "no such offset"),
            ("07:32-08:00", "range or a zone"),
            ("07:32:00-08:00", "range or a zone"),
            ("2026-03-01 07:32-08:00", "range or a zone"),
            ("07:31:60", "no such time"),
            ("36:00:00", "an offset is +36:00:00"),
            ("0732", "leading zero"),
            ("07.32", "leading zero"),
            ("Mon 2026-03-01 07:32", "is a Sunday"),
            ("2026-03-01 -07", "expected"),
            ("07:32 +01:00 tomorrow", "expected"),
            ("", "expected"),
            ("soon", "expected"),
            ("Monday 07:32", "expected"),
            ("today 2026-03-01", "expected"),
            ("07:32 08:00", "expected"),
        ] {
            assert!(
                read(text).is_err_and(|error| error.contains(reason)),
                "{text}: {:?}",
                read(text)
            );
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(988), failure_persistence: None, cases: 64, ..ProptestConfig::default() })]
        #[test]
        fn no_text_gives_more_than_two_instants(text in "([0-9]{1,4}|[-:+@./ TZé]|ago|pm|Mar){0,9}") {
            prop_assert!(read(&text).unwrap_or_default().len() <= 2);
        }
    }
}
