// SPDX-License-Identifier: MIT OR Apache-2.0

//! What is on the screen: two lists, for the node, its routing or one peer, or one object's fields.

use std::mem;
use std::time::Duration;

use lnet_sysfs::Nid;

use super::history::History;
use super::routing;
use super::row::{self, Key, Order, Row};
use super::sampler::Reading;
use crate::sources::names::Names;

pub struct State {
    pub reading: Reading,
    pub history: History,
    pub outage: Option<String>,
    pub interval: Duration,
    pub is_paused: bool,
    pub order: Order,
    pub filter: String,
    pub is_typing: bool,
    pub names: Names,
    /// NIs above peers.
    node: Page,
    /// Routes above router buffers.
    routing: Page,
    pub shows_routing: bool,
    /// The peer that is open: its NIDs above its connections.
    peer: Option<(Nid, Page)>,
    pub details: Option<Details>,
}

pub struct Details {
    pub key: Key,
    pub first_line: usize,
}

#[derive(Default)]
pub struct Page {
    pub upper: List,
    pub lower: List,
    pub is_upper_focused: bool,
}

#[derive(Default)]
pub struct List {
    rows: Vec<Row>,
    /// Which rows match the filter, in order.
    shown: Vec<usize>,
    /// Follows its row as the order changes. Without it, the first row is selected.
    chosen: Option<Key>,
}

impl State {
    pub fn new(reading: Reading, interval: Duration, order: Order, filter: String) -> Self {
        let mut state = Self {
            reading,
            history: History::default(),
            outage: None,
            interval,
            is_paused: false,
            order,
            filter,
            is_typing: false,
            names: Names::default(),
            node: Page::default(),
            routing: Page {
                is_upper_focused: true,
                ..Page::default()
            },
            shows_routing: false,
            peer: None,
            details: None,
        };
        state.take_rows();
        state
    }

    pub fn show(&mut self, reading: Reading) {
        if reading.position.is_some() && reading.before.time != self.reading.after.time {
            self.history = History::default();
        }
        (self.reading, self.outage) = (reading, None);
        self.take_rows();
    }

    fn take_rows(&mut self) {
        self.node.upper.rows = row::nis(&self.reading.before, &self.reading.after);
        self.node.lower.rows = mem::take(&mut self.reading.peers);
        self.routing.upper.rows = routing::routes(&self.reading.after);
        self.routing.lower.rows = routing::pools(&self.reading.after);
        self.fill_peer();
        let pages = [&self.node, &self.routing]
            .into_iter()
            .chain(self.peer.as_ref().map(|(_, page)| page));
        self.history
            .add(pages.flat_map(|page| page.upper.rows.iter().chain(&page.lower.rows)));
        self.arrange();
    }

    fn fill_peer(&mut self) {
        if let Some((primary, page)) = &mut self.peer {
            page.upper.rows = row::nids_of(*primary, &self.reading.before, &self.reading.after);
            page.lower.rows = row::conns_of(*primary, &self.reading.after);
        }
    }

    /// Applies the order and the filter. An open peer is shown whole.
    pub fn arrange(&mut self) {
        self.node.arrange(self.order, &self.filter);
        self.routing.arrange(self.order, &self.filter);
        if let Some((_, page)) = &mut self.peer {
            page.arrange(self.order, "");
        }
    }

    pub fn open_peer(&self) -> Option<Nid> {
        self.peer.as_ref().map(|(primary, _)| *primary)
    }

    pub fn page(&self) -> &Page {
        let first = if self.shows_routing {
            &self.routing
        } else {
            &self.node
        };
        self.peer.as_ref().map_or(first, |(_, page)| page)
    }

    pub fn page_mut(&mut self) -> &mut Page {
        let first = if self.shows_routing {
            &mut self.routing
        } else {
            &mut self.node
        };
        self.peer.as_mut().map_or(first, |(_, page)| page)
    }

    pub fn toggle_routing(&mut self) {
        (self.details, self.peer) = (None, None);
        self.shows_routing ^= true;
    }

    /// How many routes are down, and how many there are.
    pub fn routes_down(&self) -> (usize, usize) {
        let rows = &self.routing.upper.rows;
        (rows.iter().filter(|row| row.has_failed).count(), rows.len())
    }

    pub fn move_by(&mut self, lines: isize) {
        let Some(details) = &mut self.details else {
            return self.page_mut().focused().move_by(lines);
        };
        let record = row::record_of(details.key, &self.reading.after);
        let last_line = record.map_or(0, |record| record.fields().count().saturating_sub(1));
        details.first_line = details
            .first_line
            .saturating_add_signed(lines)
            .min(last_line);
    }

    pub fn go_down(&mut self) {
        match self.page_mut().focused().selected() {
            _ if self.details.is_some() => {}
            Some(Key::Peer(primary)) => {
                self.peer = Some((primary, Page::default()));
                self.fill_peer();
                self.arrange();
            }
            key => self.details = key.map(|key| Details { key, first_line: 0 }),
        }
    }

    /// Leaves the fields, or else the peer or the routes, or else the filter and the chosen row.
    pub fn go_up(&mut self) {
        if self.details.take().is_none()
            && self.peer.take().is_none()
            && !mem::take(&mut self.shows_routing)
        {
            self.filter.clear();
            self.node.focused().chosen = None;
            self.arrange();
        }
    }
}

impl Page {
    fn focused(&mut self) -> &mut List {
        if self.is_upper_focused {
            &mut self.upper
        } else {
            &mut self.lower
        }
    }

    fn arrange(&mut self, order: Order, filter: &str) {
        for List { rows, shown, .. } in [&mut self.upper, &mut self.lower] {
            *shown = (0..rows.len())
                .filter(|index| rows[*index].matches(filter))
                .collect();
            shown.sort_by(|a, b| rows[*a].compare(&rows[*b], order));
        }
    }
}

impl List {
    pub fn shown(&self) -> impl ExactSizeIterator<Item = &Row> + Clone {
        self.shown.iter().map(|index| &self.rows[*index])
    }

    /// How many rows there are without the filter.
    pub fn total(&self) -> usize {
        self.rows.len()
    }

    /// The selected row's place among those shown.
    pub fn cursor(&self) -> usize {
        self.chosen
            .and_then(|key| self.shown().position(|row| row.key == key))
            .unwrap_or(0)
    }

    fn selected(&self) -> Option<Key> {
        self.key_at(self.cursor())
    }

    fn move_by(&mut self, lines: isize) {
        let place = self
            .cursor()
            .saturating_add_signed(lines)
            .min(self.shown.len().saturating_sub(1));
        self.chosen = self.key_at(place).filter(|_| place > 0);
    }

    fn key_at(&self, place: usize) -> Option<Key> {
        self.shown.get(place).map(|index| self.rows[*index].key)
    }
}
