// SPDX-License-Identifier: MIT OR Apache-2.0

//! `lnd show`, and the LND peers of `peer show`.

use std::io;

use clap::{Args, Subcommand};
use lnet_sysfs::{Filter, LndPeer, Object, Sample, Value};

use crate::sources::input::Input;
use crate::views::document::Key;
use crate::views::lnetctl::printer::Printer;
use crate::views::lnetctl::show::{self, Format, Output};

#[derive(Subcommand)]
pub enum Command {
    /// Show each network driver's totals, and the peers that it had errors with
    Show(Show),
}

#[derive(Args)]
pub struct Show {
    /// Add every LND peer and connection, those that LNet has no peer for included
    #[arg(long, visible_alias = "connection")]
    connections: bool,
    #[command(flatten)]
    format: Format,
}

impl Command {
    pub fn run(self, input: &Input) -> anyhow::Result<()> {
        let Self::Show(Show {
            connections,
            format,
        }) = self;
        let sample = input.sample(&Filter {
            lnd_peers: true,
            conns: connections,
            ..Filter::local()
        })?;
        show::require_module(&sample, "lnd show")?;

        let mut output = format.document();
        let mut lists = vec![(
            "failed peers",
            &sample.failed_peers,
            PairPrinter::new(&output, Object::FailedPeer, false),
        )];
        if connections {
            lists.push((
                "peers",
                &sample.lnd_peers,
                PairPrinter::new(&output, Object::LndPeer, true),
            ));
        }
        output.begin_list(&output.key("lnd"));
        for lnd in sample.lnds() {
            let module = lnd.schema().module();
            output.begin_item()?;
            output.text(&output.key("module"), module);
            Printer::whole(Object::Lnd).print(&mut output, lnd);
            for (title, pairs, printer) in &mut lists {
                output.begin_list(&output.key(title));
                for pairs in pairs.chunk_by(|a, b| a.peer == b.peer) {
                    if pairs[0].schema().module() == module {
                        output.begin_item()?;
                        output.text(&output.key("nid"), pairs[0].peer);
                        printer.print(&mut output, &sample, pairs)?;
                        output.end();
                    }
                }
                output.end();
            }
            output.end();
        }
        show::finish(output, &sample)
    }
}

/// Prints the `LND peer ni` list of a peer NID.
pub struct PairPrinter {
    /// The keys of the list, a local NID, its connections and one's id.
    keys: [Key; 4],
    pair: Printer,
    conn: Option<Printer>,
}

impl PairPrinter {
    pub fn new(output: &Output, object: Object, with_conns: bool) -> Self {
        Self {
            keys: ["LND peer ni", "ni", "connections", "connection"].map(|name| output.key(name)),
            pair: Printer::whole(object),
            conn: with_conns.then(|| Printer::whole(Object::Conn)),
        }
    }

    pub fn print(
        &mut self,
        output: &mut Output,
        sample: &Sample,
        pairs: &[LndPeer],
    ) -> io::Result<()> {
        let [pairs_key, local_key, conns_key, id_key] = &self.keys;
        output.begin_list(pairs_key);
        for pair in pairs {
            output.begin_item()?;
            output.text(local_key, pair.local);
            self.pair.print(output, pair);
            if let Some(printer) = &mut self.conn {
                output.begin_list(conns_key);
                for conn in sample.conns_of(pair.peer, pair.local) {
                    output.begin_item()?;
                    output.value(id_key, Value::Unsigned(conn.id));
                    printer.print(output, conn);
                    output.end();
                }
                output.end();
            }
            output.end();
        }
        output.end();
        Ok(())
    }
}
