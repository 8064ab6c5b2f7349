// SPDX-License-Identifier: MIT OR Apache-2.0

//! One line for each object: in columns, or as JSON.

use std::cmp::Ordering;
use std::io::{self, Write};
use std::time::{Duration, SystemTime};

use anyhow::Context;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use lnet_sysfs::{Net, Nid};
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::sources::names::Names;
use crate::views::json;
use crate::views::printable::printable;

#[derive(clap::Args)]
pub struct Sorting {
    /// Sort the table by these columns. Counts and ages come greatest first, and the rest least first
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    sort: Vec<String>,
    /// Turn the table's order round
    #[arg(long)]
    reverse: bool,
}

impl Sorting {
    pub fn is_given(&self) -> bool {
        self.reverse || !self.sort.is_empty()
    }
}

#[derive(Clone, PartialEq, PartialOrd)]
pub enum Cell {
    Nid(Nid),
    Net(Net),
    Text(String),
    /// Of which the least is the worst or the first.
    Level(i128),
    Count(u64),
    Rate(f64),
    Age(Duration),
    Time(SystemTime),
    /// It was not read, or the object has no such thing.
    Absent,
}

macro_rules! cell_from {
    ($($type:ty => $variant:ident,)*) => {$(
        impl From<$type> for Cell {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

cell_from! {
    Nid => Nid,
    Net => Net,
    &str => Text,
    String => Text,
    i64 => Level,
    u64 => Count,
    f64 => Rate,
    Duration => Age,
    SystemTime => Time,
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Absent, Into::into)
    }
}

impl Cell {
    /// A number that names something, or that is better small.
    pub fn ordinal(number: Option<impl Into<i128>>) -> Self {
        number.map_or(Self::Absent, |number| Self::Level(number.into()))
    }

    pub fn milliseconds(age: Option<u64>) -> Self {
        age.map(Duration::from_millis).into()
    }

    fn is_number(&self) -> bool {
        matches!(
            self,
            Self::Level(_) | Self::Count(_) | Self::Rate(_) | Self::Age(_)
        )
    }

    fn compare(&self, other: &Self, is_reversed: bool) -> Ordering {
        let order = self.partial_cmp(other).unwrap_or(Ordering::Equal);
        let is_greatest_first = matches!(self, Self::Count(_) | Self::Rate(_) | Self::Age(_));
        match is_greatest_first != is_reversed && *self != Self::Absent && *other != Self::Absent {
            true => order.reverse(),
            false => order,
        }
    }
}

/// Makes a row of anything that a [`Cell`] can be made from.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($crate::views::table::Cell::from($cell)),*] };
}
pub(crate) use row;

pub type Row = Vec<Cell>;

/// Prints rows as they come. The headings are printed once, and a column never narrows.
pub struct Table {
    headings: Vec<&'static str>,
    widths: Vec<usize>,
    has_begun: bool,
    is_json: bool,
    /// The columns to sort by.
    order: Vec<usize>,
    is_reversed: bool,
    names: Names,
    zone: TimeZone,
}

impl Table {
    /// `headings` are separated by spaces.
    pub fn new(headings: &'static str, is_json: bool, names: Names) -> Self {
        let headings: Vec<_> = headings.split(' ').collect();
        Self {
            widths: headings.iter().map(|heading| heading.len()).collect(),
            headings,
            has_begun: false,
            is_json,
            order: Vec::new(),
            is_reversed: false,
            names,
            zone: TimeZone::system(),
        }
    }

    pub fn sorted(mut self, sorting: &Sorting) -> anyhow::Result<Self> {
        for name in &sorting.sort {
            let column = self
                .headings
                .iter()
                .position(|heading| heading.eq_ignore_ascii_case(name.trim()));
            self.order.push(column.with_context(|| {
                format!(
                    "there is no column {name:?} to sort by; there are {}",
                    self.headings.join(", ").to_lowercase()
                )
            })?);
        }
        self.is_reversed = sorting.reverse;
        Ok(self)
    }

    pub fn print(&mut self, rows: Vec<Row>) -> io::Result<()> {
        let mut out = io::BufWriter::new(io::stdout().lock());
        self.write(&mut out, rows)?;
        out.flush()
    }

    fn write(&mut self, out: &mut impl Write, mut rows: Vec<Row>) -> io::Result<()> {
        if self.is_reversed {
            rows.reverse();
        }
        rows.sort_by(|a, b| {
            let orders = self
                .order
                .iter()
                .map(|column| a[*column].compare(&b[*column], self.is_reversed));
            orders.fold(Ordering::Equal, Ordering::then)
        });
        self.names
            .wait_for(rows.iter().flatten().filter_map(|cell| match cell {
                Cell::Nid(nid) => Some(*nid),
                _ => None,
            }));
        if self.is_json {
            return rows.iter().try_for_each(|row| {
                json::write(&mut *out, &Object(self, row))?;
                writeln!(out)
            });
        }
        let is_right: Vec<_> = (0..self.headings.len())
            .map(|column| rows.iter().any(|row| row[column].is_number()))
            .collect();
        let mut lines = Vec::new();
        if !std::mem::replace(&mut self.has_begun, true) {
            lines.push(
                self.headings
                    .iter()
                    .map(ToString::to_string)
                    .collect::<Vec<_>>(),
            );
        }
        lines.extend(
            rows.iter()
                .map(|row| row.iter().map(|cell| printable(&self.text(cell))).collect()),
        );
        for (column, text) in lines.iter().flat_map(|line| line.iter().enumerate()) {
            self.widths[column] = self.widths[column].max(text.chars().count());
        }
        for line in lines {
            let padded =
                line.iter()
                    .zip(&self.widths)
                    .zip(&is_right)
                    .map(|((text, width), is_right)| match is_right {
                        true => format!("{text:>width$}", width = (*width).min(u16::MAX.into())),
                        false => format!("{text:<width$}", width = (*width).min(u16::MAX.into())),
                    });
            writeln!(out, "{}", padded.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }

    fn text(&self, cell: &Cell) -> String {
        match cell {
            Cell::Nid(nid) => self.names.spell(*nid),
            Cell::Net(net) => net.to_string(),
            Cell::Text(text) => text.clone(),
            Cell::Level(level) => level.to_string(),
            Cell::Count(count) => count.to_string(),
            Cell::Rate(rate) => format!("{rate:.1}"),
            Cell::Age(age) => format!("{:.6}", age.as_secs_f64())
                .trim_end_matches('0')
                .trim_end_matches('.')
                .into(),
            Cell::Time(time) => Timestamp::try_from(*time).map_or("-".into(), |time| {
                time.to_zoned_datetime(self.zone.clone())
                    .strftime("%Y-%m-%dT%H:%M:%S%.3f%:z")
                    .to_string()
            }),
            Cell::Absent => "-".into(),
        }
    }
}

/// A row whose keys are the headings in lower case. What is absent is left out.
struct Object<'a>(&'a Table, &'a Row);

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(None)?;
        for (heading, cell) in self.0.headings.iter().zip(self.1) {
            let key = heading.to_lowercase();
            match cell {
                Cell::Absent => {}
                Cell::Level(level) => map.serialize_entry(&key, level)?,
                Cell::Count(count) => map.serialize_entry(&key, count)?,
                Cell::Rate(rate) => map.serialize_entry(&key, rate)?,
                Cell::Age(age) => map.serialize_entry(&key, &age.as_secs_f64())?,
                _ => map.serialize_entry(&key, &self.0.text(cell))?,
            }
        }
        map.end()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(sort: &[&str], reverse: bool, is_json: bool) -> String {
        let nid = |text: &str| text.parse::<Nid>().unwrap();
        let rows = vec![
            row![nid("10.0.0.10@tcp"), Some(3u64), 1000i64, "a\nb"],
            row![nid("10.0.0.9@tcp"), None::<u64>, -5i64, ""],
            row![nid("10.0.0.11@tcp"), Some(12u64), 7i64, "c"],
        ];
        let sorting = Sorting {
            sort: sort.iter().map(ToString::to_string).collect(),
            reverse,
        };
        let mut out = Vec::new();
        let table = Table::new("NID QUEUE HEALTH NOTE", is_json, Names::default());
        table
            .sorted(&sorting)
            .unwrap()
            .write(&mut out, rows)
            .unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn columns_line_up_and_text_stays_on_its_line() {
        assert_eq!(
            printed(&["nid"], false, false),
            "NID            QUEUE  HEALTH  NOTE\n\
             10.0.0.9@tcp       -      -5\n\
             10.0.0.10@tcp      3    1000  a\\nb\n\
             10.0.0.11@tcp     12       7  c\n"
        );
    }

    #[test]
    fn the_worst_is_first_and_what_was_not_read_is_last() {
        let hosts = |column, reverse| {
            let text = printed(&[column], reverse, false);
            let hosts = text
                .lines()
                .skip(1)
                .map(|line| line[7..9].trim_end_matches('@').parse().unwrap());
            hosts.collect::<Vec<u32>>()
        };
        assert_eq!(hosts("queue", false), [11, 10, 9]);
        assert_eq!(hosts("QUEUE", true), [10, 11, 9]);
        assert_eq!(hosts("health", false), [9, 11, 10]);
    }

    #[test]
    fn json_leaves_out_what_was_not_read() {
        assert_eq!(
            printed(&["nid"], false, true).lines().next(),
            Some(r#"{"nid":"10.0.0.9@tcp","health":-5,"note":""}"#)
        );
    }
}
