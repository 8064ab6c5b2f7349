// SPDX-License-Identifier: MIT OR Apache-2.0

//! Draws a list. Only the rows in view are formatted.

use std::time::Duration;

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{self, Cell};

use super::history::Measure;
use super::row::{Extra, Order, Row};
use super::state::{List, State};
use crate::views::readable::{abbreviated, short_time};
use lnet_diagnosis::model::levels::FULL_HEALTH;

pub struct Column {
    heading: &'static str,
    order: Option<Order>,
    cell: fn(&Row) -> Span<'static>,
}

const fn column(
    heading: &'static str,
    order: Option<Order>,
    cell: fn(&Row) -> Span<'static>,
) -> Column {
    Column {
        heading,
        order,
        cell,
    }
}

const QUEUE: Column = column("QUEUE", Some(Order::Queue), |row| {
    count(
        row.queued.map(|queued| queued as f64),
        Style::new().yellow(),
    )
});
const CREDITS: Column = column("CREDITS", Some(Order::Credits), |row| level(row.credits, 0));
const AGE: Column = column("  AGE", Some(Order::Age), |row| {
    time(row.age, Style::new().yellow())
});
const RTT: Column = column("  RTT", None, |row| time(row.round_trip, Style::new()));

pub const TRAFFIC: &[Column] = &[
    column("SENT/s", Some(Order::Rate), |row| {
        count(row.sent, Style::new())
    }),
    column("RECV/s", Some(Order::Rate), |row| {
        count(row.received, Style::new())
    }),
    column("DROP/s", None, |row| count(row.dropped, Style::new().red())),
    QUEUE,
    CREDITS,
    column("HEALTH", Some(Order::Health), |row| {
        if row.has_failed {
            "FAILED".red()
        } else {
            level(row.health, FULL_HEALTH)
        }
    }),
    AGE,
    RTT,
];
pub const CONNECTION: &[Column] = &[
    QUEUE,
    column("POSTED", None, |row| {
        count(row.posted.map(|posted| posted as f64), Style::new())
    }),
    CREDITS,
    AGE,
    RTT,
];
pub const ROUTE: &[Column] = &[
    column("STATE", None, |row| match row.extra {
        Extra::Route {
            is_up: Some(true), ..
        } => "up".into(),
        Extra::Route {
            is_up: Some(false), ..
        } => "DOWN".red(),
        _ => "-".dim(),
    }),
    column("HOP", None, |row| match row.extra {
        Extra::Route { hop, .. } => level(hop, 0),
        _ => "-".dim(),
    }),
    column("PRIO", None, |row| match row.extra {
        Extra::Route { priority, .. } => {
            count(priority.map(|priority| priority as f64), Style::new())
        }
        _ => "-".dim(),
    }),
];
pub const POOL: &[Column] = &[
    column("BUFFERS", None, |row| match row.extra {
        Extra::Pool { buffers, .. } => level(buffers, 0),
        _ => "-".dim(),
    }),
    column("   FREE", Some(Order::Credits), |row| level(row.credits, 0)),
    column(" FEWEST", None, |row| match row.extra {
        Extra::Pool { fewest, .. } => level(fewest, 0),
        _ => "-".dim(),
    }),
    QUEUE,
    AGE,
];

pub struct Table<'a> {
    pub title: &'static str,
    pub list: &'a List,
    pub columns: &'static [Column],
    /// What the last column draws. Without one it has the reasons of routes.
    pub measure: Option<Measure>,
    pub is_focused: bool,
}

impl Table<'_> {
    pub fn draw(&self, frame: &mut Frame<'_>, area: Rect, state: &State) {
        let height = usize::from(area.height.saturating_sub(1));
        let cursor = self.list.cursor();
        let first = cursor - cursor % height.max(1);
        let rows = self.list.shown().enumerate().skip(first).take(height);

        let numbers_width: usize = self
            .columns
            .iter()
            .map(|column| column.heading.len() + 1)
            .sum();
        let spare = usize::from(area.width).saturating_sub(numbers_width);
        let longest_name = rows
            .clone()
            .map(|(_, row)| row.spelled(&state.names).chars().count())
            .max()
            .unwrap_or(0);
        let name_width = longest_name
            .max(self.counted_title().len())
            .max(20)
            .min(spare);
        let trend_width = match (spare - name_width).saturating_sub(1) {
            // Too narrow for its heading.
            0..4 => 0,
            width => width,
        };

        let lines = rows.map(|(place, row)| {
            let style = if self.is_focused && place == cursor {
                Style::new().reversed()
            } else {
                Style::new()
            };
            let numbers = self
                .columns
                .iter()
                .map(|column| Line::from((column.cell)(row)).right_aligned().into());
            let trend = match (self.measure, &row.extra) {
                (Some(measure), _) => state
                    .history
                    .sparkline(row.key, measure, trend_width)
                    .green(),
                (None, Extra::Route { reason, .. }) => reason.to_string().yellow(),
                (None, _) => Span::default(),
            };
            let name = Cell::from(Span::styled(row.spelled(&state.names), style));
            widgets::Row::new([name].into_iter().chain(numbers).chain([trend.into()]))
        });
        let widths = [name_width]
            .into_iter()
            .chain(self.columns.iter().map(|column| column.heading.len()));
        let widths = widths
            .chain((trend_width > 0).then_some(trend_width))
            .map(|width| Constraint::Length(width as u16));
        frame.render_widget(
            widgets::Table::new(lines, widths).header(self.header(state.order)),
            area,
        );
    }

    fn counted_title(&self) -> String {
        match (self.list.shown().len(), self.list.total()) {
            (shown, total) if shown == total => format!("{} ({total})", self.title),
            (shown, total) => format!("{} ({shown} of {total})", self.title),
        }
    }

    fn header(&self, order: Order) -> widgets::Row<'static> {
        let headings = self
            .columns
            .iter()
            .map(|column| match column.order == Some(order) {
                true => column.heading.underlined(),
                false => column.heading.into(),
            });
        let trend = match self.measure {
            Some(Measure::Rate) => Line::from("RATE").right_aligned(),
            Some(Measure::Queue) => Line::from("QUEUE").right_aligned(),
            None => Line::from("THE GATEWAY"),
        };
        let cells = [self.counted_title().into()]
            .into_iter()
            .chain(headings.map(Line::from));
        widgets::Row::new(cells.chain([trend])).cyan().bold()
    }
}

/// Zero is dim, and anything else has `style`.
fn count(value: Option<f64>, style: Style) -> Span<'static> {
    match value {
        None => "-".dim(),
        Some(0.0) => "0".dim(),
        Some(value) => Span::styled(abbreviated(value), style),
    }
}

fn level(value: Option<i64>, least_good: i64) -> Span<'static> {
    match value {
        None => "-".dim(),
        Some(value) if value < least_good => value.to_string().red(),
        Some(value) => value.to_string().into(),
    }
}

fn time(value: Option<Duration>, style: Style) -> Span<'static> {
    match value {
        None => "-".dim(),
        Some(Duration::ZERO) => "0".dim(),
        Some(value) => Span::styled(short_time(value), style),
    }
}
