// SPDX-License-Identifier: MIT OR Apache-2.0

//! The recent past of each row, for its sparkline. Idle rows take no memory.

use std::collections::{HashMap, VecDeque};

use super::row::{Key, Row};

const LENGTH: usize = 60;
const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    Rate,
    Queue,
}

#[derive(Default)]
pub struct History {
    /// Newest first, with a value for each [`Measure`].
    points: HashMap<Key, VecDeque<[f32; 2]>>,
}

impl History {
    pub fn add<'a>(&mut self, rows: impl Iterator<Item = &'a Row>) {
        self.points.retain(|_, points| {
            points.truncate(LENGTH - 1);
            points.push_front([0.0; 2]);
            points.iter().any(|point| *point != [0.0; 2])
        });
        for row in rows {
            let point = [row.rate() as f32, row.queued.unwrap_or(0) as f32];
            if point != [0.0; 2] {
                self.points.entry(row.key).or_insert_with(|| [point].into())[0] = point;
            }
        }
    }

    /// The newest is at the right. The highest value shown is a full bar, and only zero is blank.
    pub fn sparkline(&self, key: Key, measure: Measure, width: usize) -> String {
        let points = self.points.get(&key).into_iter().flatten().take(width);
        let values: Vec<f32> = points.map(|point| point[measure as usize]).collect();
        let highest = values.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        let bars = values
            .iter()
            .rev()
            .map(|value| BARS[((value / highest * 8.0).ceil() as usize).min(8)]);
        format!("{:>width$}", bars.collect::<String>())
    }
}
