// SPDX-License-Identifier: MIT OR Apache-2.0

//! Turns counters that wrap, are reset, and come and go with their objects into ones that only rise.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use lnet_sysfs::Change;

/// How long the totals of a vanished object wait for its return.
const RETENTION: Duration = Duration::from_secs(3600);

/// The totals of each object, by its kind and keys.
#[derive(Default)]
pub struct MonotonicCounters {
    objects: HashMap<String, Totals>,
}

pub struct Totals {
    last_seen: Instant,
    entries: Vec<Entry>,
}

struct Entry {
    metric: &'static str,
    field: &'static str,
    total: u64,
    last_reading: u64,
}

impl MonotonicCounters {
    pub fn of_object(&mut self, object: String, now: Instant) -> &mut Totals {
        let totals = self.objects.entry(object).or_insert(Totals {
            last_seen: now,
            entries: Vec::new(),
        });
        totals.last_seen = now;
        totals
    }

    pub fn forget_vanished(&mut self, now: Instant) {
        self.objects
            .retain(|_, totals| now.duration_since(totals.last_seen) < RETENTION);
    }
}

impl Totals {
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
                metric,
                field,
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
