// SPDX-License-Identifier: MIT OR Apache-2.0

//! One line for each object: in columns, or as JSON.

use std::cmp::Ordering;
use std::io::{self, Write};
use std::time::{Duration, SystemTime};

use anyhow::Context;
use lnet_sysfs::{Net, Nid};
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::model::clock;
use crate::sources::names::Names;
use crate::views::json;
use crate::views::printable::printable;
use crate::views::readable::{abbreviated, short_time};

const TERMINAL_COLUMNS: usize = 80;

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

struct Column {
    /// For `--sort` and JSON, in lower case.
    name: &'static str,
    heading: &'static str,
    is_shown: bool,
    width: usize,
}

impl Column {
    fn new(description: &'static str) -> Self {
        let bare = description.trim_start_matches('?');
        let (name, heading) = bare.split_once('=').unwrap_or((bare, bare));
        Self {
            name,
            heading,
            is_shown: bare == description,
            width: heading.len(),
        }
    }
}

/// Prints rows as they come. The headings are printed once, and a column never narrows.
pub struct Table {
    columns: Vec<Column>,
    /// What stands between two columns, once the headings are printed.
    gap: Option<&'static str>,
    is_json: bool,
    /// The columns to sort by.
    order: Vec<usize>,
    is_reversed: bool,
    names: Names,
}

impl Table {
    /// `headings` are separated by spaces. Each is a name, or `NAME=HEADING` for a shorter heading.
    /// One that starts with `?` is only in JSON, unless the table is sorted by it.
    pub fn new(headings: &'static str, is_json: bool, names: Names) -> Self {
        Self {
            columns: headings.split(' ').map(Column::new).collect(),
            gap: None,
            is_json,
            order: Vec::new(),
            is_reversed: false,
            names,
        }
    }

    pub fn sorted(mut self, sorting: &Sorting) -> anyhow::Result<Self> {
        for name in &sorting.sort {
            let is_it = |column: &Column| {
                [column.name, column.heading]
                    .iter()
                    .any(|known| known.eq_ignore_ascii_case(name.trim()))
            };
            let place = self.columns.iter().position(is_it).with_context(|| {
                let names: Vec<_> = self.columns.iter().map(|column| column.name).collect();
                format!(
                    "there is no column {name:?} to sort by; there are {}",
                    names.join(", ").to_lowercase()
                )
            })?;
            self.columns[place].is_shown = true;
            self.order.push(place);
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
        self.write_columns(out, &rows)
    }

    fn write_columns(&mut self, out: &mut impl Write, rows: &[Row]) -> io::Result<()> {
        let shown: Vec<_> = (0..self.columns.len())
            .filter(|at| self.columns[*at].is_shown)
            .collect();
        let is_number = |at: &usize| rows.iter().any(|row| row[*at].is_number());
        let is_right: Vec<_> = shown.iter().map(is_number).collect();
        let mut lines: Vec<Vec<String>> = Vec::new();
        if self.gap.is_none() {
            lines.push(
                shown
                    .iter()
                    .map(|at| self.columns[*at].heading.into())
                    .collect(),
            );
        }
        let now = SystemTime::now();
        for row in rows {
            lines.push(
                shown
                    .iter()
                    .map(|at| printable(&self.text(&row[*at], now)))
                    .collect(),
            );
        }
        for (at, text) in lines.iter().flat_map(|line| shown.iter().zip(line)) {
            let width = &mut self.columns[*at].width;
            *width = text.chars().count().clamp(*width, u16::MAX.into());
        }
        let widths: Vec<_> = shown.iter().map(|at| self.columns[*at].width).collect();
        let is_wide = widths.iter().map(|width| width + 2).sum::<usize>() > TERMINAL_COLUMNS + 2;
        let gap = *self.gap.get_or_insert(if is_wide { " " } else { "  " });
        for line in lines {
            let cells = line.iter().zip(&widths).zip(&is_right);
            let padded = cells.map(|((text, width), is_right)| match is_right {
                true => format!("{text:>width$}"),
                false => format!("{text:<width$}"),
            });
            writeln!(out, "{}", padded.collect::<Vec<_>>().join(gap).trim_end())?;
        }
        Ok(())
    }

    /// One word, but for a text.
    fn text(&self, cell: &Cell, now: SystemTime) -> String {
        match cell {
            Cell::Nid(nid) => self.names.spell(*nid),
            Cell::Net(net) => net.to_string(),
            Cell::Text(text) => text.clone(),
            Cell::Level(level) => level.to_string(),
            Cell::Count(count) => count.to_string(),
            Cell::Rate(rate) => abbreviated(*rate),
            Cell::Age(Duration::ZERO) => "0".into(),
            Cell::Age(age) => short_time(*age),
            Cell::Time(time) => clock::short(*time, now).replace(' ', "T"),
            Cell::Absent => "-".into(),
        }
    }
}

/// A row with exact values, whose keys are the columns' names. What is absent is left out.
struct Object<'a>(&'a Table, &'a Row);

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(None)?;
        for (column, cell) in self.0.columns.iter().zip(self.1) {
            let key = column.name.to_lowercase();
            match cell {
                Cell::Absent => {}
                Cell::Level(level) => map.serialize_entry(&key, level)?,
                Cell::Count(count) => map.serialize_entry(&key, count)?,
                Cell::Rate(rate) => map.serialize_entry(&key, rate)?,
                Cell::Age(age) => map.serialize_entry(&key, &age.as_secs_f64())?,
                Cell::Time(time) => map.serialize_entry(&key, &clock::full(*time))?,
                Cell::Nid(nid) => map.serialize_entry(&key, &self.0.names.spell(*nid))?,
                Cell::Net(net) => map.serialize_entry(&key, net)?,
                Cell::Text(text) => map.serialize_entry(&key, text)?,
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
    fn people_get_units_and_json_gets_exact_numbers() {
        let printed = |is_json| {
            let mut out = Vec::new();
            let row = row![19_495_272.6, Duration::from_micros(3338), -3i64];
            let mut table = Table::new(
                "SENT_BYTES/s=OUT_B/s AGE ?FEWEST",
                is_json,
                Names::default(),
            );
            table.write(&mut out, vec![row]).unwrap();
            String::from_utf8(out).unwrap()
        };
        assert_eq!(printed(false), "OUT_B/s    AGE\n  19.5M  3.3ms\n");
        assert_eq!(
            printed(true),
            "{\"sent_bytes/s\":19495272.6,\"age\":0.003338,\"fewest\":-3}\n"
        );
    }

    #[test]
    fn json_leaves_out_what_was_not_read() {
        assert_eq!(
            printed(&["nid"], false, true).lines().next(),
            Some(r#"{"nid":"10.0.0.9@tcp","health":-5,"note":""}"#)
        );
    }
}
