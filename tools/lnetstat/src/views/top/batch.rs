// SPDX-License-Identifier: MIT OR Apache-2.0

//! `top --batch`: the same rows, as lines.

use lnet_sysfs::{Filter, NidSet, Source};

use super::Args;
use super::row::{self, Key};
use crate::model::selection;
use crate::sources::outage;
use crate::views::table::{Table, row};

pub fn run(options: &Args, source: &Source, nids: Option<&NidSet>) -> anyhow::Result<()> {
    const HEADINGS: &str =
        "TIME KIND NID SENT/s RECEIVED/s=RECV/s DROPPED/s=DROP/s QUEUE CREDITS HEALTH AGE RTT";
    let mut table = Table::new(HEADINGS, options.json, options.names.start());
    let mut unchecked = nids;
    outage::for_each_interval(
        options.pace.samples(source, Filter::all())?,
        options.count,
        |before, after| {
            selection::warn_unless_found(unchecked.take(), after);
            let mut lines = Vec::new();
            for mut rows in [row::nis(before, after), row::peers(before, after)] {
                row::keep_peers(&mut rows, after, nids);
                rows.retain(|row| row.matches(&options.filter));
                rows.sort_by(|a, b| a.compare(b, options.sort));
                lines.extend(rows.iter().filter_map(|found| {
                    let (kind, nid) = match found.key {
                        Key::Ni(nid) => ("ni", nid),
                        Key::Peer(nid) => ("peer", nid),
                        _ => return None,
                    };
                    Some(row![
                        after.time,
                        kind,
                        nid,
                        found.sent,
                        found.received,
                        found.dropped,
                        found.queued,
                        found.credits,
                        found.health,
                        found.age,
                        found.round_trip,
                    ])
                }));
            }
            table.print(lines)
        },
    )
}
