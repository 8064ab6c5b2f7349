// SPDX-License-Identifier: MIT OR Apache-2.0

//! The timeline's axis, in columns of equal time.

use std::collections::BTreeMap;

use lnet_diagnosis::view::{Milliseconds, time};

use crate::model::clock;

pub const COLUMNS: usize = 60;

#[derive(Clone, Copy)]
pub struct Axis(pub [Milliseconds; 2]);

impl Axis {
    fn column(self, time: Milliseconds) -> usize {
        let [start, end] = self.0;
        let share = time.saturating_sub(start) as f64 / end.saturating_sub(start).max(1) as f64;
        ((share * COLUMNS as f64) as usize).min(COLUMNS - 1)
    }

    pub fn label(self, column: usize) -> String {
        let [start, end] = self.0;
        let at = start + (end.saturating_sub(start) as f64 * column as f64 / COLUMNS as f64) as u64;
        // The date too, if the axis is long.
        clock::short(time(at), time(at.saturating_add(end.saturating_sub(start))))
    }

    /// The columns that the span reaches into, each with the milliseconds that it has there.
    pub fn overlaps(self, [first, last]: [Milliseconds; 2]) -> impl Iterator<Item = (usize, f64)> {
        let [start, end] = self.0;
        let edge = move |column: usize| {
            start as f64 + end.saturating_sub(start) as f64 * column as f64 / COLUMNS as f64
        };
        let columns = self.column(first)..=self.column(last);
        let overlaps = columns.map(move |column| {
            (
                column,
                edge(column + 1).min(last as f64) - edge(column).max(first as f64),
            )
        });
        overlaps.filter(|(_, time)| *time > 0.0)
    }

    /// For each column, how many nodes have a span there.
    pub fn counts(
        self,
        spans: impl Iterator<Item = (usize, [Milliseconds; 2])>,
    ) -> [usize; COLUMNS] {
        let mut columns = BTreeMap::<usize, [bool; COLUMNS]>::new();
        // The others are by a clock that is far off.
        let is_within = |[first, last]: [Milliseconds; 2]| first <= self.0[1] && last >= self.0[0];
        for (id, [first, last]) in spans.filter(|(_, span)| is_within(*span)) {
            let (first, last) = if self.0[0] == self.0[1] {
                (0, COLUMNS - 1)
            } else {
                (self.column(first), self.column(last.max(first)))
            };
            columns.entry(id).or_insert([false; COLUMNS])[first..=last].fill(true);
        }
        std::array::from_fn(|column| columns.values().filter(|of_node| of_node[column]).count())
    }
}
