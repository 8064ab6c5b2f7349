// SPDX-License-Identifier: MIT OR Apache-2.0

//! Metrics before they are given a format.

use lnet_sysfs::{Sample, StatId};

pub type Labels = Vec<(&'static str, String)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Counter,
    Gauge,
}

/// The series that share a name.
#[derive(Clone, Debug)]
pub struct Family {
    /// Without the `_total` that a counter's ends in.
    pub name: &'static str,
    pub help: &'static str,
    pub kind: Kind,
    pub series: Vec<(Labels, i128)>,
    /// The values are in units of this many decimal places: 3 makes seconds of milliseconds.
    pub decimals: u32,
}

impl Family {
    pub fn gauge(
        name: &'static str,
        help: &'static str,
        series: impl IntoIterator<Item = (Labels, i128)>,
    ) -> Self {
        Self {
            name,
            help,
            kind: Kind::Gauge,
            series: series.into_iter().collect(),
            decimals: 0,
        }
    }

    /// Each series is 1, and its labels say all.
    pub fn info(
        name: &'static str,
        help: &'static str,
        series: impl IntoIterator<Item = Labels>,
    ) -> Self {
        Self::gauge(name, help, series.into_iter().map(|labels| (labels, 1)))
    }

    /// A value of a family with decimals.
    pub fn fraction(&self, value: i128) -> Option<f64> {
        (self.decimals > 0).then(|| value as f64 / 10u64.pow(self.decimals) as f64)
    }

    /// Leaves out a metric over many objects unless all of them have the fields that it is made of.
    pub fn needing(mut self, sample: &Sample, stats: &[StatId]) -> Self {
        if stats.iter().any(|stat| stat.is_missing_from(sample)) {
            self.series.clear();
        }
        self
    }

    /// A gauge with one series and no labels.
    pub fn single(name: &'static str, help: &'static str, value: impl Into<i128>) -> Self {
        Self::gauge(name, help, [(Labels::new(), value.into())])
    }
}

pub fn label(name: &'static str, value: impl ToString) -> (&'static str, String) {
    let value = value.to_string();
    // The text format has no escape for them, and `--print` may go to a terminal.
    let is_code = |sign: char| sign.is_control() && sign != '\n';
    match value.contains(is_code) {
        true => (name, value.replace(is_code, "\u{fffd}")),
        false => (name, value),
    }
}
