// SPDX-License-Identifier: MIT OR Apache-2.0

//! The times that `--at` and `--until` take, and the instants that they can stand for.

mod parse;

use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;

#[derive(Clone, Debug)]
pub struct Moment {
    /// As it was typed.
    pub text: String,
    pub meaning: Meaning,
}

#[derive(Clone, Debug)]
pub enum Meaning {
    /// From the start of a recording.
    Offset(Duration),
    /// Such as `10m ago`, which may well be before a recording starts.
    Relative(SystemTime),
    Instant(SystemTime),
    Clock {
        day: Day,
        time: Time,
        zone: TimeZone,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Day {
    Any,
    /// A month and a day, as in syslog.
    OfAnyYear(i8, i8),
    Date(Date),
}

impl Moment {
    pub fn parse(text: &str) -> Result<Self, String> {
        Self::parse_as_of(text, SystemTime::now(), &TimeZone::system())
    }

    pub fn parse_as_of(text: &str, now: SystemTime, zone: &TimeZone) -> Result<Self, String> {
        let meaning = parse::meaning(text, now, zone)?;
        Ok(Self {
            text: text.trim().into(),
            meaning,
        })
    }

    /// The time of day that an offset such as `1932` may have been meant as.
    pub fn as_time_of_day(&self) -> Option<Self> {
        let meaning = Meaning::Clock {
            day: Day::Any,
            time: parse::number_as_time(&self.text)?,
            zone: TimeZone::system(),
        };
        Some(Self {
            text: self.text.clone(),
            meaning,
        })
    }

    /// Whether it leaves the day or the year open.
    pub fn recurs(&self) -> bool {
        matches!(
            self.meaning,
            Meaning::Clock {
                day: Day::Any | Day::OfAnyYear(..),
                ..
            }
        )
    }

    /// Each instant that it can stand for, earliest first. Only one that recurs is kept within `span`.
    pub fn instants(&self, [start, end]: [SystemTime; 2]) -> Vec<SystemTime> {
        let (day, time, zone) = match &self.meaning {
            Meaning::Offset(offset) => return start.checked_add(*offset).into_iter().collect(),
            Meaning::Relative(time) | Meaning::Instant(time) => return vec![*time],
            Meaning::Clock {
                day: Day::Date(date),
                time,
                zone,
            } => return on(*date, *time, zone),
            Meaning::Clock { day, time, zone } => (*day, *time, zone),
        };
        let date_of = |time| Some(zone.to_datetime(Timestamp::try_from(time).ok()?).date());
        let last = date_of(end);
        let dates = std::iter::successors(date_of(start), |date| date.tomorrow().ok());
        dates
            .take_while(|date| Some(*date) <= last)
            .filter(|date| !matches!(day, Day::OfAnyYear(month, day) if (month, day) != (date.month(), date.day())))
            .flat_map(|date| on(date, time, zone))
            .filter(|instant| (start..=end).contains(instant))
            .collect()
    }
}

/// When summer time ends a clock shows an hour twice, and when it begins it skips one.
fn on(date: Date, time: Time, zone: &TimeZone) -> Vec<SystemTime> {
    let shown = date.to_datetime(time);
    let either = zone.to_ambiguous_timestamp(shown);
    let mut instants: Vec<_> = [either.earlier(), either.later()]
        .into_iter()
        .flatten()
        .filter(|instant| zone.to_datetime(*instant) == shown)
        .filter_map(|instant| SystemTime::try_from(instant).ok())
        .collect();
    instants.dedup();
    instants
}
