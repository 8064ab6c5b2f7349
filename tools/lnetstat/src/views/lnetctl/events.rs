// SPDX-License-Identifier: MIT OR Apache-2.0

//! `events`.

use std::io;

use anyhow::ensure;
use clap::Args;
use lnet_sysfs::{Event, EventBatch, Filter, Origin, Value};

use crate::model::levels::error_words;
use crate::sources::input::Input;
use crate::views::lnetctl::show::{self, Format, Output};

#[derive(Args)]
pub struct Events {
    /// Keep printing events as they happen; with --json, each is a line
    #[arg(short, long)]
    follow: bool,
    /// Only events with a greater sequence number
    #[arg(long, value_name = "SEQUENCE", default_value_t = 0)]
    after: u64,
    #[command(flatten)]
    format: Format,
}

impl Events {
    pub fn run(self, input: &Input) -> anyhow::Result<()> {
        if self.follow {
            return self.follow(input);
        }
        let mut sample = input.sample(&Filter::events_after(self.after))?;
        show::require_module(&sample, "reading events")?;
        ensure!(
            sample.origin != Origin::Tree,
            "events are not in the tree: they need /dev/lnet_sysfs"
        );
        let mut output = self.begin();
        print_items(
            &mut output,
            &EventBatch::new(self.after, std::mem::take(&mut sample.events)),
        )?;
        show::finish(output, &sample)
    }

    fn follow(&self, input: &Input) -> anyhow::Result<()> {
        let mut watch = input.source()?.watch_events(self.after)?;
        let mut list = (!self.format.json).then(|| self.begin());
        loop {
            let batch = watch.read()?;
            match &mut list {
                Some(_) if batch.events.is_empty() => {}
                Some(list) => {
                    print_items(list, &batch)?;
                    list.flush()?;
                }
                None => self.print_lines(&batch)?,
            }
            watch.wait()?;
        }
    }

    fn begin(&self) -> Output {
        let mut output = self.format.document();
        output.begin_list(&output.key("events"));
        output
    }

    fn print_lines(&self, batch: &EventBatch) -> io::Result<()> {
        warn_of_loss(batch);
        batch.events.iter().try_for_each(|event| {
            let mut line = self.format.document();
            print_fields(&mut line, event);
            line.finish()
        })
    }
}

fn print_items(output: &mut Output, batch: &EventBatch) -> io::Result<()> {
    warn_of_loss(batch);
    for event in &batch.events {
        output.begin_item()?;
        print_fields(output, event);
        output.end();
    }
    Ok(())
}

fn print_fields(output: &mut Output, event: &Event) {
    let of_rejects = [Event::REJECT.name(), Event::REASON.name()];
    for (field, value) in event.fields() {
        if value != Value::Text("") || !of_rejects.contains(&field.name.as_str()) {
            output.value(&output.key(&field.name), value);
        }
    }
    if let Some(words) = event.errno().and_then(error_words) {
        output.text(&output.key("error"), words);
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
