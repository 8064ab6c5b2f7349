// SPDX-License-Identifier: MIT OR Apache-2.0

//! `peer show`.

use std::io;

use anyhow::{Context, ensure};
use clap::Args;
use lnet_sysfs::{Error, Filter, Net, Nid, Object, Role, Sample, layout};

use crate::sources::input::Input;
use crate::views::lnetctl::lnd::PairPrinter;
use crate::views::lnetctl::printer::Printer;
use crate::views::lnetctl::show::{self, Format, Output, Verbosity};

#[derive(Args)]
pub struct Show {
    /// Only the peer with this primary NID
    #[arg(short = 'k', long = "prim_nid", alias = "prim-nid", value_name = "NID")]
    primary: Option<String>,
    /// Only the peer that has this NID
    #[arg(short, long)]
    nid: Option<String>,
    /// Only peers on this net, and only their NIDs on it
    #[arg(long)]
    net: Option<String>,
    /// Add the network driver's state for each local NID
    #[arg(long = "lnd_peer", aliases = ["lnd-peer", "lnd_peers"])]
    lnd_peer: bool,
    /// Add each connection; implies --lnd_peer
    #[arg(long, visible_alias = "connection")]
    connections: bool,
    #[command(flatten)]
    verbosity: Verbosity,
    #[command(flatten)]
    format: Format,
}

impl Show {
    pub fn run(self, input: &Input) -> anyhow::Result<()> {
        let primary = self.primary.as_deref().map(Nid::resolve).transpose()?;
        let nid = self.nid.as_deref().map(Nid::resolve).transpose()?;
        let net: Option<Net> = self.net.as_deref().map(str::parse).transpose()?;
        let filter = Filter {
            // For the warning about an LND whose peers cannot be read.
            local: self.lnd_peer || self.connections,
            peers: true,
            lnd_peers: self.lnd_peer || self.connections,
            conns: self.connections,
            peer: primary.or(nid),
            net,
            ..Filter::default()
        };
        // A named peer is read whole, to tell "no such peer" from "none of its NIDs is on the net".
        let mut sample = input.sample(&Filter {
            net: net.filter(|_| filter.peer.is_none()),
            ..filter
        })?;
        if filter.lnd_peers {
            show::require_module(
                &sample,
                if filter.conns {
                    "--connections"
                } else {
                    "--lnd_peer"
                },
            )?;
        }
        if sample.peer_nis.is_empty() {
            show::local_sample(input)?;
        }
        if let Some(named) = filter.peer {
            let found = sample
                .peer_nis
                .first()
                .context(Error::NoSuchPeer(named))?
                .primary;
            ensure!(
                primary.is_none_or(|primary| primary == found),
                Error::NotPrimary {
                    nid: named,
                    primary: found
                }
            );
            if let Some(nid) = nid.filter(|nid| *nid != found) {
                let is_peers = sample.peer_nis.iter().any(|peer_ni| peer_ni.nid == nid);
                ensure!(
                    is_peers,
                    Error::ForeignNid {
                        nid,
                        primary: found
                    }
                );
            }
            sample.retain(&Filter {
                peer: None,
                ..filter
            });
        }
        if let Some(net) = net.filter(|_| sample.peer_nis.is_empty()) {
            ensure!(
                is_known(input, net)?,
                "no local interface and no peer is on net {net}"
            );
        }

        let mut output = self.format.document();
        print(&mut output, &sample, &filter, self.verbosity.level)?;
        show::finish(output, &sample)?;
        // Freeing 100,000 records one by one takes longer than ending the process.
        std::mem::forget(sample);
        Ok(())
    }
}

fn is_known(input: &Input, net: Net) -> anyhow::Result<bool> {
    let sample = input.sample(&Filter {
        peers: true,
        net: Some(net),
        ..Filter::local()
    })?;
    Ok(!sample.peer_nis.is_empty() || sample.nis.iter().any(|ni| ni.nid.net() == net))
}

fn print(output: &mut Output, sample: &Sample, filter: &Filter, level: u32) -> io::Result<()> {
    let [primary_key, peer_nis_key, nid_key] =
        ["primary nid", "peer ni", "nid"].map(|name| output.key(name));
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
