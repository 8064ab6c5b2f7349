// SPDX-License-Identifier: MIT OR Apache-2.0

//! `events`.

use std::io;

use anyhow::ensure;
use clap::Args;
use lnet_sysfs::{Event, EventBatch, Filter, Origin, Value};

use crate::model::selection;
use crate::sources::input::Input;
use crate::sources::names::Names;
use crate::views::lnetctl::show::{self, Output, Presentation};
use crate::views::table::{Cell, Row, Table, row};
use lnet_diagnosis::model::levels::error_words;
use lnet_diagnosis::model::selection::Selection;

#[derive(Args)]
pub struct Events {
    /// Keep printing events as they happen; with --json, each is a line
    #[arg(short, long, conflicts_with_all = ["sort", "reverse"])]
    follow: bool,
    /// Only events with a greater sequence number
    #[arg(long, value_name = "SEQUENCE", default_value_t = 0)]
    after: u64,
    /// Only events of these peers or local NIs: a list, with ranges such as 10.0.0.[1-8]@o2ib
    #[arg(short, long, value_name = "NIDS")]
    nid: Vec<String>,
    #[command(flatten)]
    presentation: Presentation,
}

enum Layout {
    List(Output),
    /// A JSON document for each.
    Lines,
    Table(Table),
}

impl Events {
    pub fn run(self, input: &Input) -> anyhow::Result<()> {
        let mut selection = selection::set_of(&self.nid)?.map(Selection::new);
        let filter = Filter {
            local: true,
            peers: selection.is_some(),
            ..Filter::events_after(self.after)
        };
        let mut watch = self
            .follow
            .then(|| anyhow::Ok(input.source()?.watch_events(self.after)?))
            .transpose()?;
        let is_a_span = input.span.has_both_ends() && !input.recordings().is_empty();
        let mut sample = match is_a_span {
            true => input
                .end_of_span()?
                .sample(&filter)
                .inspect(|_| input.warn_of_gaps())?,
            false => input.sample(&filter)?,
        };
        if watch.is_none() {
            show::require_module(&sample, "reading events")?;
            ensure!(
                sample.origin != Origin::Tree,
                "events are not in the tree: they need /dev/lnet_sysfs"
            );
        }
        if let Some(selection) = &mut selection {
            selection.learn(&sample);
            ensure!(selection.is_found() || self.follow, selection::NOT_FOUND);
            if !selection.is_found() {
                crate::warn(selection::NOT_FOUND);
            }
        }
        let (mut layout, names) = (self.layout()?, self.presentation.listing.names.start());
        let Some(watch) = &mut watch else {
            // Those before a span are not lost.
            let first = sample.events.first().filter(|_| is_a_span);
            let after = first.map_or(self.after, |first| first.sequence.saturating_sub(1));
            let batch = EventBatch::new(after, std::mem::take(&mut sample.events));
            self.print(&mut layout, &chosen(batch, selection.as_ref()), &names)?;
            if let Layout::List(output) = layout {
                output.finish()?;
            }
            sample.warnings.iter().for_each(crate::warn);
            return Ok(());
        };
        loop {
            let events = chosen(watch.read()?, selection.as_ref());
            if !events.is_empty() {
                self.print(&mut layout, &events, &names)?;
            }
            watch.wait()?;
        }
    }

    fn layout(&self) -> anyhow::Result<Layout> {
        let listing = &self.presentation.listing;
        Ok(if self.presentation.is_table() {
            Layout::Table(listing.table(HEADINGS)?)
        } else if self.follow && listing.format.json {
            Layout::Lines
        } else {
            let mut output = listing.format.document();
            output.begin_list(&output.key("events"));
            Layout::List(output)
        })
    }

    fn print(&self, layout: &mut Layout, events: &[Event], names: &Names) -> io::Result<()> {
        if !matches!(layout, Layout::Table(_)) {
            names.wait_for(events.iter().filter_map(Event::peer));
        }
        match layout {
            Layout::Table(table) => table.print(events.iter().map(row_of).collect()),
            Layout::Lines => events.iter().try_for_each(|event| {
                let mut line = self.presentation.listing.format.document();
                print_fields(&mut line, event, names);
                line.finish()
            }),
            Layout::List(output) => {
                for event in events {
                    output.begin_item()?;
                    print_fields(output, event, names);
                    output.end();
                }
                output.flush()
            }
        }
    }
}

fn chosen(batch: EventBatch, selection: Option<&Selection>) -> Vec<Event> {
    warn_of_loss(&batch);
    let mut events = batch.events;
    if let Some(selection) = selection {
        events.retain(|event| {
            [event.peer(), event.local()]
                .into_iter()
                .flatten()
                .any(|nid| selection.contains(nid))
        });
    }
    events
}

const HEADINGS: &str = "SEQUENCE=SEQ TIME TYPE PEER LOCAL ID DIRECTION LIFETIME CAUSE";

fn row_of(event: &Event) -> Row {
    let text = |text: Option<&str>| text.filter(|text| !text.is_empty()).map(String::from);
    let causes: Vec<_> = [event.errno().and_then(error_words), text(event.reason())]
        .into_iter()
        .flatten()
        .collect();
    row![
        Cell::ordinal(Some(event.sequence)),
        event.time(),
        Event::TYPE.of(event),
        event.peer(),
        event.local(),
        Cell::ordinal(event.id().filter(|id| *id > 0)),
        text(Event::DIRECTION.of(event)),
        event.lifetime(),
        text(Some(&causes.join(": "))),
    ]
}

fn print_fields(output: &mut Output, event: &Event, names: &Names) {
    let of_rejects = [Event::REJECT.name(), Event::REASON.name()];
    for (field, value) in event.fields() {
        if value != Value::Text("") || !of_rejects.contains(&field.name.as_str()) {
            output.value(&output.key(&field.name), value);
        }
    }
    if let Some(words) = event.errno().and_then(error_words) {
        output.text(&output.key("error"), words);
    }
    if let Some(host) = event.peer().and_then(|nid| names.host(nid)) {
        output.text(&output.key("host"), host);
    }
}

fn warn_of_loss(batch: &EventBatch) {
    if batch.lost > 0 {
        crate::warn(format_args!(
            "{} events were overwritten before they were read",
            batch.lost
        ));
    }
}
