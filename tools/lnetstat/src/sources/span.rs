// SPDX-License-Identifier: MIT OR Apache-2.0

//! From `--at` and `--until` to a part of a recording, or to two instants.

use std::time::{Duration, SystemTime};

use anyhow::{bail, ensure};
use lnet_sysfs::recording::{Gap, Recording};

use crate::model::clock;
use crate::model::moment::{Day, Meaning, Moment};

/// `07:32` stands for a recording that starts at 07:32:45 too.
const MINUTE: Duration = Duration::from_secs(60);
const DAY: Duration = Duration::from_secs(24 * 3600);

#[derive(clap::Args)]
pub struct Span {
    /// Start at this time: 07:32:45, '2026-03-01 07:32', '10m ago', or 4m for that far into the
    /// recording [default: its start, or its end for one sample]
    #[arg(long, global = true, value_name = "TIME", allow_hyphen_values = true, value_parser = Moment::parse)]
    at: Option<Moment>,
    /// End at this time [default: the end of the recording]
    #[arg(long, global = true, value_name = "TIME", allow_hyphen_values = true, value_parser = Moment::parse)]
    until: Option<Moment>,
}

/// Either end may be open.
#[derive(Clone, Copy, Default)]
pub struct Instants {
    pub at: Option<SystemTime>,
    pub until: Option<SystemTime>,
}

impl Span {
    pub fn is_given(&self) -> bool {
        self.at.is_some() || self.until.is_some()
    }

    pub fn has_both_ends(&self) -> bool {
        self.at.is_some() && self.until.is_some()
    }

    pub fn has_start(&self) -> bool {
        self.at.is_some()
    }

    /// The part of one recording.
    pub fn of(&self, recording: Recording) -> anyhow::Result<Recording> {
        let times @ [first, last] = recording.times();
        let shows = |time| {
            let mut around = [time, time + MINUTE].into_iter();
            !recording.was_clock_set() || around.any(|time| !recording.offsets(time).is_empty())
        };
        let mut start = None;
        if let Some(at) = &self.at {
            start = Some(match as_offset(at, times)? {
                Some(offset) => offset,
                None => {
                    let time = start_within(at, times, &shows)?;
                    let may_be_early =
                        self.until.is_some() || matches!(at.meaning, Meaning::Relative(_));
                    ensure!(
                        time <= last && (may_be_early || time + MINUTE > first),
                        outside(at, times)
                    );
                    offset_in(&recording, at, time)?
                }
            });
        }
        let mut end = Duration::MAX;
        if let Some(until) = &self.until {
            end = match as_offset(until, times)? {
                Some(offset) => offset,
                None => {
                    let begun = start
                        .filter(|_| !recording.was_clock_set())
                        .map(|offset| first + offset);
                    let time = end_within(until, begun, times, &shows)?;
                    ensure!(time >= first, outside(until, times));
                    offset_in(&recording, until, time)?
                }
            };
        }
        if start > Some(end) {
            let meaning = self.until.as_ref().map(|until| &until.meaning);
            bail!(match meaning {
                Some(Meaning::Offset(_)) => {
                    "--until is before --at: an offset counts from the recording's start"
                }
                _ => "--until is before --at",
            });
        }
        let recording = recording.until(end);
        Ok(match start {
            Some(offset) => recording.at(offset)?,
            None => recording,
        })
    }

    /// For several recordings, which together run over `times`.
    pub fn within(&self, times: [SystemTime; 2]) -> anyhow::Result<Instants> {
        let at = self
            .at
            .as_ref()
            .map(|at| start_within(at, times, &|_| true))
            .transpose()?;
        let until = self
            .until
            .as_ref()
            .map(|until| end_within(until, at, times, &|_| true))
            .transpose()?;
        Instants::checked(at, until)
    }

    /// Where no recording is at hand, a time without a day is the last such time.
    pub fn before(&self, now: SystemTime) -> anyhow::Result<Instants> {
        let span = |moment: &Moment| {
            let days = match moment.meaning {
                Meaning::Offset(_) => bail!(
                    "{0} is an offset into a recording: did you mean '{0} ago'?",
                    moment.text
                ),
                Meaning::Clock { day: Day::Any, .. } => 1,
                _ => 365,
            };
            Ok([now - DAY * days + MINUTE, now])
        };
        let at = self
            .at
            .as_ref()
            .map(|at| start_within(at, span(at)?, &|_| true))
            .transpose()?;
        ensure!(at <= Some(now), "--at is in the future");
        let until = self
            .until
            .as_ref()
            .map(|until| end_within(until, at, span(until)?, &|_| true))
            .transpose()?;
        Instants::checked(at, until.map(|until| until.min(now)))
    }
}

impl Instants {
    fn checked(at: Option<SystemTime>, until: Option<SystemTime>) -> anyhow::Result<Self> {
        ensure!(until.is_none() || at <= until, "--until is before --at");
        Ok(Self { at, until })
    }

    /// `None` if the recording has nothing of this span.
    pub fn of(self, recording: Recording) -> Option<Recording> {
        let [first, last] = recording.times();
        if self.at > Some(last) || self.until.is_some_and(|until| until < first) {
            return None;
        }
        let [at, until] = [self.at, self.until].map(|time| Some(recording.offset(time?)));
        recording
            .until(until.unwrap_or(Duration::MAX))
            .at(at.unwrap_or_default())
            .ok()
    }
}

/// A number that the clock showed too, as `1932` for 19:32, is ambiguous.
fn as_offset(moment: &Moment, [first, last]: [SystemTime; 2]) -> anyhow::Result<Option<Duration>> {
    let Meaning::Offset(offset) = moment.meaning else {
        return Ok(None);
    };
    let time = moment.as_time_of_day();
    ensure!(
        time.is_none_or(|time| time.instants([first - MINUTE, last]).is_empty()),
        "{0} is ambiguous: write {0}s for an offset, and a time of day with a colon",
        moment.text
    );
    Ok(Some(offset))
}

/// Whether the node's clock ever showed about that time. It skips some if it is set.
type Shows<'a> = &'a dyn Fn(SystemTime) -> bool;

fn start_within(
    at: &Moment,
    times @ [first, last]: [SystemTime; 2],
    shows: Shows<'_>,
) -> anyhow::Result<SystemTime> {
    as_offset(at, times)?;
    let early = if at.recurs() { first - MINUTE } else { first };
    only(at, &shown(at.instants([early, last]), shows), times)
}

fn shown(instants: Vec<SystemTime>, shows: Shows<'_>) -> Vec<SystemTime> {
    let shown: Vec<_> = instants.iter().copied().filter(|it| shows(*it)).collect();
    if shown.is_empty() { instants } else { shown }
}

/// After a start, a time without a day is the next such time, even if that is past the end.
fn end_within(
    until: &Moment,
    start: Option<SystemTime>,
    times @ [first, last]: [SystemTime; 2],
    shows: Shows<'_>,
) -> anyhow::Result<SystemTime> {
    as_offset(until, times)?;
    if !until.recurs() {
        return only(until, &until.instants(times), times);
    }
    let mut instants = shown(until.instants([start.unwrap_or(first), last]), shows);
    if instants.is_empty() {
        instants = until.instants([last, last + DAY / 2]);
    }
    if start.is_some() {
        instants.truncate(1);
    }
    only(until, &instants, times)
}

fn only(
    moment: &Moment,
    instants: &[SystemTime],
    times: [SystemTime; 2],
) -> anyhow::Result<SystemTime> {
    match *instants {
        [instant] => Ok(instant),
        [] if moment.recurs() => bail!(outside(moment, times)),
        [] => bail!(
            "there was no {} in that time zone: the clocks went forward",
            moment.text
        ),
        [first, .., last] => bail!(
            "{} is ambiguous: it fits {} times, from {} to {}; give the one that you mean in that form",
            moment.text,
            instants.len(),
            clock::with_zone(first),
            clock::with_zone(last)
        ),
    }
}

fn outside(moment: &Moment, times: [SystemTime; 2]) -> String {
    let [first, last] = times.map(clock::with_zone);
    format!(
        "{} is not within what was recorded, which runs from {first} to {last}",
        moment.text
    )
}

fn offset_in(recording: &Recording, moment: &Moment, time: SystemTime) -> anyhow::Result<Duration> {
    if let [first, .., last] = recording.offsets(time)[..] {
        bail!(
            "{} is ambiguous, as the node's clock was set back: give the offset {:.1}s or {:.1}s",
            moment.text,
            first.as_secs_f64(),
            last.as_secs_f64()
        );
    }
    Ok(recording.offset(time))
}

pub fn left_out_in_words(recording: &Recording) -> Option<String> {
    let (first, others) = recording.left_out().split_first()?;
    Some(format!(
        "{first:?} and {} more of the ring's files are compressed or renamed, and were not read",
        others.len()
    ))
}

/// As a sentence.
pub fn gap_in_words(gap: &Gap) -> String {
    let [after, before] = [(gap.after, "the start"), (gap.before, "the end")]
        .map(|(time, otherwise)| time.map_or(otherwise.into(), clock::with_zone));
    match gap.is_damage {
        true => format!(
            "the recording is damaged, and its samples between {after} and {before} are lost"
        ),
        false => format!("nothing was recorded between {after} and {before}"),
    }
}
