// SPDX-License-Identifier: MIT OR Apache-2.0

//! `queues show`.

use std::io;

use anyhow::ensure;
use clap::Subcommand;
use lnet_sysfs::{
    Counters, Deletion, Filter, LndQueue, Messages, Node, Portal, Record, Role, Sample, View,
    layout,
};

use crate::sources::input::Input;
use crate::views::lnetctl::printer::Printer;
use crate::views::lnetctl::show::{self, Format, Output};
use lnet_diagnosis::model::portals;

#[derive(Subcommand)]
pub enum Command {
    /// Show the oldest messages, what waits for a service, a thread or discovery, fault rules, and NIs
    /// that are being deleted
    Show(Format),
}

const OF_NODE: [&str; 2] = [Node::LNET_STATE.name(), Node::LNET_REFCOUNT.name()];
const OF_COUNTERS: [&str; 8] = [
    Counters::DISCOVERY_RUNNING.name(),
    Counters::DISCOVERY_REQUESTS.name(),
    Counters::DISCOVERY_WORKING.name(),
    Counters::DROP_RULES.name(),
    Counters::DELAY_RULES.name(),
    Counters::LATE_MSGS.name(),
    Counters::LATE_MSGS_NSEC.name(),
    Counters::ZOMBIE_PEER_NIS.name(),
];

impl Command {
    /// It works while LNet stops, as that is when a deletion hangs.
    pub fn run(self, input: &Input) -> anyhow::Result<()> {
        let Self::Show(format) = self;
        let sample = input.sample(&Filter::local())?;
        show::require_module(&sample, "queues show")?;
        let node = sample.node().filter(|node| node.lnet_state().is_some());
        ensure!(
            node.is_some(),
            "the lnet_sysfs module that was read is too old to publish the queues"
        );

        let mut output = format.document();
        output.begin_map(&output.key("queues"));
        print_fields(&mut output, sample.node().map(|node| &**node), &OF_NODE);
        print_fields(
            &mut output,
            sample.counters().map(|counters| &**counters),
            &OF_COUNTERS,
        );
        if sample.configured() {
            print_list::<Messages>(&mut output, &sample, "messages")?;
            print_list::<Portal>(&mut output, &sample, "portals")?;
            print_list::<LndQueue>(&mut output, &sample, "lnd_queues")?;
        }
        let is_hooked = node.and_then(Node::updates) == Some("hooks");
        if is_hooked {
            print_list::<Deletion>(&mut output, &sample, "deletions")?;
        }
        show::finish(output, &sample)?;
        if !is_hooked {
            crate::warn(
                "the module has no kprobes on lnet, so it cannot tell whether an NI is being deleted",
            );
        }
        Ok(())
    }
}

fn print_fields(output: &mut Output, record: Option<&Record>, names: &[&str]) {
    for name in names {
        if let Some(value) = record.and_then(|record| record.get(name)) {
            output.value(&output.key(name), value);
        }
    }
}

fn keys(record: &Record) -> impl Iterator<Item = (&str, lnet_sysfs::Value<'_>)> {
    let keys = record.fields().filter(|(field, _)| field.role == Role::Key);
    keys.map(|(field, value)| (field.name.as_str(), value))
}

fn print_list<T: View>(output: &mut Output, sample: &Sample, title: &str) -> io::Result<()> {
    let mut printer = Printer::at_level(
        layout::sections_of(T::OBJECT),
        Role::File,
        layout::EVERYTHING,
    );
    let mut records: Vec<_> = sample.records_of(T::OBJECT).collect();
    records.sort_by_cached_key(|record| {
        keys(record)
            .map(|(_, value)| (value.number(), value.text()))
            .collect::<Vec<_>>()
    });
    output.begin_list(&output.key(title));
    for record in records {
        output.begin_item()?;
        for (name, value) in keys(record) {
            output.value(&output.key(name), value);
        }
        let portal = Portal::of(record).and_then(Portal::portal);
        if let Some(service) = portal.and_then(portals::service) {
            output.text(&output.key("service"), service);
        }
        printer.print(output, record);
        output.end();
    }
    output.end();
    Ok(())
}
