// SPDX-License-Identifier: MIT OR Apache-2.0

//! `peer show` and `peer list`.

use std::io;

use clap::Args;
use lnet_sysfs::{Filter, Object, Role, Sample, layout};

use super::choice::Choice;
use super::table;
use crate::sources::input::Input;
use crate::sources::names::{Names, NamesOption};
use crate::views::lnetctl::lnd::PairPrinter;
use crate::views::lnetctl::printer::Printer;
use crate::views::lnetctl::show::{self, Format, Output, Presentation, Verbosity};

#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    choice: Choice,
    /// Add the network driver's state for each local NID
    #[arg(long = "lnd_peer")]
    lnd_peer: bool,
    /// Add each connection; implies --lnd_peer
    #[arg(long, visible_alias = "connection")]
    connections: bool,
    #[command(flatten)]
    verbosity: Verbosity,
    #[command(flatten)]
    presentation: Presentation,
}

impl Show {
    pub fn run(self, input: &Input) -> anyhow::Result<()> {
        let filter = Filter {
            // For the warning about an LND whose peers cannot be read.
            local: self.lnd_peer || self.connections,
            peers: true,
            lnd_peers: self.lnd_peer || self.connections,
            conns: self.connections,
            ..Filter::default()
        };
        let sample = self.choice.sample(input, &filter)?;
        let (listing, level) = (&self.presentation.listing, self.verbosity.level);
        if self.presentation.is_table() {
            let (headings, rows) = match (filter.conns, filter.lnd_peers, level) {
                (true, ..) => table::connections(&sample),
                (_, true, _) => table::lnd_peers(&sample),
                (.., 0) => table::peers(&sample),
                _ => table::peer_nis(&sample),
            };
            return listing.print(headings, rows, &sample.warnings);
        }
        let names = listing
            .names
            .of(sample.peer_nis.iter().map(|peer_ni| peer_ni.nid));
        let mut output = listing.format.document();
        print(&mut output, &sample, &filter, level, &names)?;
        show::finish(output, &sample)?;
        // Freeing 100,000 records one by one takes longer than ending the process.
        std::mem::forget(sample);
        Ok(())
    }
}

#[derive(Args)]
pub struct List {
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    names: NamesOption,
    #[command(flatten)]
    format: Format,
}

impl List {
    pub fn run(self, input: &Input) -> anyhow::Result<()> {
        let sample = self.choice.sample(
            input,
            &Filter {
                peers: true,
                ..Filter::default()
            },
        )?;
        let primaries = || sample.peers().map(|peer| peer[0].primary);
        let names = self.names.of(primaries());
        let mut output = self.format.document();
        let [list_key, nid_key, host_key] =
            ["peer list", "nid", "host"].map(|name| output.key(name));
        output.begin_list(&list_key);
        for primary in primaries() {
            output.begin_item()?;
            output.text(&nid_key, primary);
            if let Some(host) = names.host(primary) {
                output.text(&host_key, host);
            }
            output.end();
        }
        show::finish(output, &sample)
    }
}

fn print(
    output: &mut Output,
    sample: &Sample,
    filter: &Filter,
    level: u32,
    names: &Names,
) -> io::Result<()> {
    let [primary_key, peer_nis_key, nid_key, host_key] =
        ["primary nid", "peer ni", "nid", "host"].map(|name| output.key(name));
    let mut peer_printer = Printer::at_level(layout::PEER, Role::Parent, level);
    let mut peer_ni_printer =
        Printer::at_level(layout::sections(Object::PeerNi), Role::File, level);
    let mut pair_printer = PairPrinter::new(output, Object::LndPeer, filter.conns);

    output.begin_list(&output.key("peer"));
    for peer in sample.peers() {
        output.begin_item()?;
        output.text(&primary_key, peer[0].primary);
        peer_printer.print(output, &peer[0]);
        output.begin_list(&peer_nis_key);
        for peer_ni in peer {
            output.begin_item()?;
            output.text(&nid_key, peer_ni.nid);
            if let Some(host) = names.host(peer_ni.nid) {
                output.text(&host_key, host);
            }
            peer_ni_printer.print(output, peer_ni);
            if filter.lnd_peers {
                pair_printer.print(output, sample, sample.lnd_peers_of(peer_ni.nid))?;
            }
            output.end();
        }
        output.end();
        output.end();
    }
    Ok(())
}
