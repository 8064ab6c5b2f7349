// SPDX-License-Identifier: MIT OR Apache-2.0

//! Turns counters that wrap, are reset, and come and go with their objects into ones that only rise.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::time::{Duration, SystemTime};

use lnet_sysfs::{Change, Record};

/// How long the totals of a vanished object wait for its return.
const RETENTION: Duration = Duration::from_secs(3600);

/// The object of [`MonotonicCounters::records`].
pub const TOTAL: &str = "total";

/// The totals of each object, by its kind and then its keys in brackets.
#[derive(Default)]
pub struct MonotonicCounters {
    objects: HashMap<String, Totals>,
}

pub struct Totals {
    last_seen: SystemTime,
    entries: Vec<Entry>,
}

struct Entry {
    metric: Cow<'static, str>,
    field: Cow<'static, str>,
    total: u64,
    last_reading: u64,
}

impl MonotonicCounters {
    pub fn of_object(&mut self, object: String, now: SystemTime) -> &mut Totals {
        let totals = self.objects.entry(object).or_insert(Totals {
            last_seen: now,
            entries: Vec::new(),
        });
        totals.last_seen = now;
        totals
    }

    pub fn forget_vanished(&mut self, now: SystemTime) {
        self.objects
            .retain(|_, totals| totals.absence(now) < RETENTION);
    }

    /// The kinds of object that have totals.
    pub fn kinds(&self) -> HashSet<&str> {
        let kinds = self.objects.keys().filter_map(|key| key.split('[').next());
        kinds.collect()
    }

    /// The totals that the sample of the time `now` does not give, for [`restore`](Self::restore).
    pub fn records(&self, now: SystemTime) -> impl Iterator<Item = Record> {
        self.objects.iter().flat_map(move |(object, totals)| {
            let absence = totals.absence(now);
            let entries = totals.entries.iter();
            let carried =
                entries.filter(move |it| it.total != it.last_reading || totals.last_seen != now);
            carried.map(move |entry| {
                Record::builder(TOTAL, "export")
                    .key("object", object)
                    .key("metric", &entry.metric)
                    .key("field", &entry.field)
                    .counter("total", 64, entry.total)
                    .counter("reading", 64, entry.last_reading)
                    .counter("absent_ns", 64, absence.as_nanos() as u64)
                    .build()
            })
        })
    }

    pub fn restore(&mut self, record: &Record, now: SystemTime) -> Option<()> {
        let entry = Entry {
            metric: record.text("metric")?.to_owned().into(),
            field: record.text("field")?.to_owned().into(),
            total: record.unsigned("total")?,
            last_reading: record.unsigned("reading")?,
        };
        let last_seen = now.checked_sub(Duration::from_nanos(record.unsigned("absent_ns")?))?;
        let totals = self.of_object(record.text("object")?.into(), last_seen);
        totals.entries.push(entry);
        Some(())
    }
}

impl Totals {
    fn absence(&self, now: SystemTime) -> Duration {
        now.duration_since(self.last_seen).unwrap_or_default()
    }

    /// Adds a field's change to a metric's total, which starts as the field's own value.
    ///
    /// If the earlier sample was not whole, an object that it lacks need not be new.
    pub fn add(
        &mut self,
        metric: &'static str,
        field: &'static str,
        change: &Change<'_>,
        was_whole: bool,
    ) -> Option<u64> {
        let reading = change.after.unsigned(field)?;
        let Some(entry) = self
            .entries
            .iter_mut()
            .find(|entry| entry.metric == metric && entry.field == field)
        else {
            self.entries.push(Entry {
                metric: metric.into(),
                field: field.into(),
                total: reading,
                last_reading: reading,
            });
            return Some(reading);
        };
        let rise = change
            .delta(field)
            .filter(|_| was_whole || change.before.is_some());
        let rise = rise
            .or(reading.checked_sub(entry.last_reading))
            .unwrap_or(reading);
        entry.total = entry.total.saturating_add(rise);
        entry.last_reading = reading;
        Some(entry.total)
    }
}
