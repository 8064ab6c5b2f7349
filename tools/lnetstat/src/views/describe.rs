// SPDX-License-Identifier: MIT OR Apache-2.0

//! `describe`: what a recording holds besides statistics.

use std::collections::HashSet;

use lnet_sysfs::{Filter, Record};

use crate::model::clock;
use crate::sources::input::Input;
use crate::sources::span::gap_in_words;
use crate::views::lnetctl::show::{Format, Output};
use lnet_diagnosis::model::system::{self, Host, KernelMessage};

#[derive(clap::Args)]
#[command(after_help = "Without --from it reads the ring of lnetstat-record.service.")]
pub struct Args {
    #[command(flatten)]
    format: Format,
}

impl Args {
    pub fn run(&self, input: &Input) -> anyhow::Result<()> {
        let (chosen, whole) = (input.recording_or_ring()?, input.whole_recording()?);
        let last = input.end_of_span()?.sample(&Filter {
            events_after: Some(u64::MAX),
            ..Filter::local()
        })?;

        let mut output = self.format.document();
        output.begin_map(&output.key("recording"));
        output.text(
            &output.key("host"),
            Host::of(&last).map_or("unknown", |host| host.name),
        );
        for (key, time) in ["started", "ended"].into_iter().zip(whole.times()) {
            output.text(&output.key(key), clock::full(time).unwrap_or_default());
        }
        output.value(
            &output.key("samples"),
            lnet_sysfs::Value::Unsigned(whole.sample_count()),
        );
        output.flag(&output.key("clock_was_set"), whole.was_clock_set());
        if let Some(versions) = last.records_of("versions").next() {
            map(&mut output, "versions", versions);
        }
        if last.records_of("settings").next().is_some() {
            output.begin_map(&output.key("settings"));
            for settings in last.records_of("settings") {
                map(
                    &mut output,
                    settings.text("module").unwrap_or_default(),
                    settings,
                );
            }
            output.end();
        }
        list(&mut output, "gaps", chosen.gaps().iter().map(gap_in_words))?;
        if let Some(reason) = system::why_no_kernel_log(&last) {
            output.text(&output.key("kernel_messages_missing"), reason);
        }
        output.begin_list(&output.key("kernel_messages"));
        // A recorder that starts again stores what the kernel still has again.
        let mut seen = HashSet::new();
        for message in last.other.iter().filter_map(KernelMessage::of) {
            if seen.insert((message.sequence, message.text.clone())) {
                output.begin_item()?;
                output.text(
                    &output.key("time"),
                    clock::full(message.time).unwrap_or_default(),
                );
                output.text(&output.key("text"), message.text);
                output.end();
            }
        }
        output.end();
        let mut diagnosis = last
            .other
            .iter()
            .filter_map(system::diagnosis_line)
            .filter(|line| !line.is_empty())
            .peekable();
        if diagnosis.peek().is_some() {
            list(&mut output, "diagnosis", diagnosis)?;
        }
        output.finish()?;
        last.warnings.iter().for_each(crate::warn);
        Ok(())
    }
}

fn map(output: &mut Output, name: &str, record: &Record) {
    output.begin_map(&output.key(name));
    for (name, value) in system::texts(record) {
        output.text(&output.key(name), value);
    }
    output.end();
}

fn list(
    output: &mut Output,
    name: &str,
    texts: impl Iterator<Item = impl ToString>,
) -> std::io::Result<()> {
    output.begin_list(&output.key(name));
    for text in texts {
        output.begin_item()?;
        output.text(&output.key("text"), text);
        output.end();
    }
    output.end();
    Ok(())
}
