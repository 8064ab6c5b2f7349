// SPDX-License-Identifier: MIT OR Apache-2.0

//! `routing show`.

use clap::Subcommand;
use lnet_sysfs::{Counters, Object, Role, RouterPool, Value, layout};

use crate::sources::input::Input;
use crate::views::lnetctl::printer::Printer;
use crate::views::lnetctl::show::{self, Presentation, Verbosity};
use crate::views::table::{Cell, Row, row};

#[derive(Subcommand)]
pub enum Command {
    /// Show whether this node routes, and its buffers on each CPU partition
    ///
    /// Level 1 adds the oldest message that waits for a buffer.
    Show {
        #[command(flatten)]
        verbosity: Verbosity,
        #[command(flatten)]
        presentation: Presentation,
    },
}

const HEADINGS: &str = "CPT POOL BUFFERS CREDITS FEWEST AGE";

fn row_of(pool: &RouterPool) -> Row {
    row![
        Cell::ordinal(Some(pool.cpt)),
        &*pool.pool,
        pool.nbuffers(),
        pool.credits(),
        pool.min_credits(),
        Cell::milliseconds(pool.oldest_msg_ms()),
    ]
}

impl Command {
    pub fn run(self, input: &Input) -> anyhow::Result<()> {
        let Self::Show {
            verbosity,
            presentation,
        } = self;
        let sample = show::local_sample(input)?;
        let pools = &sample.router_pools;
        if presentation.is_table() {
            let rows = pools.iter().map(row_of).collect();
            return presentation.listing.print(HEADINGS, rows, &sample.warnings);
        }
        let sections = layout::sections(Object::RouterPool);
        let mut printer = Printer::at_level(sections, Role::File, verbosity.level).with_unlisted();
        let mut output = presentation.listing.format.document();

        output.begin_list(&output.key("routing"));
        for partition in pools.chunk_by(|a, b| a.cpt == b.cpt) {
            output.begin_item()?;
            output.begin_map(&output.key(&format!("cpt[{}]", partition[0].cpt)));
            for pool in partition {
                output.begin_map(&output.key(&pool.pool));
                printer.print(&mut output, pool);
                output.end();
            }
            output.end();
            output.end();
        }
        if let Some(state) = sample.counters().and_then(Counters::routing) {
            output.begin_item()?;
            output.value(&output.key("enable"), Value::Signed(state));
            output.end();
        }
        output.end();

        if let Some(first) = pools.first() {
            output.begin_map(&output.key("buffers"));
            for size in pools.iter().take_while(|pool| pool.cpt == first.cpt) {
                let alike = pools.iter().filter(|pool| pool.pool == size.pool);
                let total = alike
                    .map(|pool| pool.nbuffers())
                    .try_fold(0, |sum: i64, count| sum.checked_add(count?));
                if let Some(total) = total {
                    output.value(&output.key(&size.pool), Value::Signed(total));
                }
            }
        }
        show::finish(output, &sample)
    }
}
