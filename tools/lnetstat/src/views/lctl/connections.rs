// SPDX-License-Identifier: MIT OR Apache-2.0

//! `peer_list` and `conn_list`.

use std::collections::BTreeMap;

use anyhow::ensure;
use clap::Args;
use lnet_sysfs::{Filter, ListedConn, Net, Nid, Origin, Sample};

use crate::model::selection;
use crate::sources::input::Input;
use crate::sources::outage;
use crate::views::lnetctl::peer::table::{self, Rows};
use crate::views::lnetctl::show::Listing;
use crate::views::table::{Cell, row};
use lnet_diagnosis::model::selection::Selection;

#[derive(Args)]
pub struct List {
    /// Only those of these peers or local NIs: a list, with ranges such as 10.0.0.[1-8]@o2ib
    #[arg(short, long, value_name = "NIDS")]
    nid: Vec<String>,
    /// Only those on this net
    #[arg(long)]
    net: Option<String>,
    #[command(flatten)]
    listing: Listing,
}

impl List {
    pub fn peers(&self, input: &Input) -> anyhow::Result<()> {
        self.print(input, table::lnd_peers, |conns| {
            let mut counts = BTreeMap::<_, u64>::new();
            conns
                .iter()
                .for_each(|conn| *counts.entry((conn.peer, conn.local)).or_default() += 1);
            let rows = counts
                .into_iter()
                .map(|((peer, local), count)| row![peer, local, count]);
            ("PEER LOCAL CONNECTIONS", rows.collect())
        })
    }

    pub fn connections(&self, input: &Input) -> anyhow::Result<()> {
        self.print(input, table::connections, |conns| {
            let rows = conns.iter().map(|conn| {
                row![
                    conn.peer,
                    conn.local,
                    conn.kind,
                    Cell::ordinal(conn.peer_port),
                    Cell::ordinal(conn.path_mtu)
                ]
            });
            ("PEER LOCAL TYPE PORT MTU", rows.collect())
        })
    }

    fn print(
        &self,
        input: &Input,
        of_sample: fn(&Sample) -> Rows,
        of_list: fn(&[ListedConn]) -> Rows,
    ) -> anyhow::Result<()> {
        let mut selection = selection::set_of(&self.nid)?.map(Selection::new);
        let net: Option<Net> = self.net.as_deref().map(str::parse).transpose()?;
        let mut sample = input.sample(&Filter {
            peers: selection.is_some(),
            ..Filter::all()
        })?;
        outage::require_lnet(&sample)?;
        if let Some(net) = net {
            ensure!(
                sample.nis.iter().any(|ni| ni.nid.net() == net),
                "this node has no net {net}"
            );
        }
        if let Some(selection) = &mut selection {
            selection.learn(&sample);
            ensure!(selection.is_found(), selection::NOT_FOUND);
        }
        let is_chosen = |peer: Nid, local: Nid| {
            net.is_none_or(|net| net == local.net())
                && selection
                    .as_ref()
                    .is_none_or(|selection| selection.contains(peer) || selection.contains(local))
        };
        let ((headings, rows), warnings) = if sample.origin == Origin::Stock {
            let (mut conns, warnings) = input.source()?.listed_connections_on(net)?;
            conns.retain(|conn| is_chosen(conn.peer, conn.local));
            conns.sort_by_key(|conn| (conn.peer, conn.local));
            (of_list(&conns), warnings)
        } else {
            sample
                .lnd_peers
                .retain(|pair| is_chosen(pair.peer, pair.local));
            sample.conns.retain(|conn| is_chosen(conn.peer, conn.local));
            (of_sample(&sample), sample.warnings)
        };
        self.listing.print(headings, rows, &warnings)
    }
}
