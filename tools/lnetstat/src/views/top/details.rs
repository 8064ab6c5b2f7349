// SPDX-License-Identifier: MIT OR Apache-2.0

//! Draws every field of one object, under the name of its file.

use lnet_sysfs::Sample;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Text};

use super::row;
use super::state::Details;
use crate::views::printable::printable;

const WIDEST_NAME: usize = 40;

pub fn draw(frame: &mut Frame<'_>, area: Rect, details: &Details, sample: &Sample) {
    let Some(record) = row::record_of(details.key, sample) else {
        return frame.render_widget("It is gone.".yellow(), area);
    };
    let name_width = record
        .fields()
        .map(|(field, _)| field.name.len())
        .max()
        .unwrap_or(0)
        .min(WIDEST_NAME);
    let mut lines = record
        .fields()
        .skip(details.first_line)
        .map(|(field, value)| {
            Line::from_iter([
                format!("{:name_width$} ", printable(&field.name)).cyan(),
                printable(&value.to_string()).into(),
            ])
        });
    // A column is as wide as its longest line, so that no value is cut.
    let mut rest = area;
    while rest.width > 0 {
        let text: Text<'_> = lines.by_ref().take(area.height.into()).collect();
        let width = u16::try_from(text.width()).unwrap_or(u16::MAX);
        if width == 0 || (width > rest.width && rest != area) {
            break;
        }
        let column;
        [column, rest] = Layout::horizontal([
            Constraint::Length(width.saturating_add(2)),
            Constraint::Fill(1),
        ])
        .areas(rest);
        frame.render_widget(text, column);
    }
}
