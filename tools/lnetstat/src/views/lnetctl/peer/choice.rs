// SPDX-License-Identifier: MIT OR Apache-2.0

//! The options that choose peers.

use std::collections::HashSet;

use anyhow::{Context, ensure};
use clap::Args;
use lnet_sysfs::{Error, Filter, Net, Nid, NidSet, Sample};

use crate::model::selection::{NO_PEER, set_of};
use crate::sources::input::Input;
use crate::views::lnetctl::show;
use lnet_diagnosis::model::selection::has_any;

#[derive(Args)]
pub struct Choice {
    /// Only the peers with these primary NIDs
    #[arg(short = 'k', long = "prim_nid", value_name = "NIDS")]
    primary: Vec<String>,
    /// Only the peers that have these NIDs: a list, with ranges such as 10.0.0.[1-8]@o2ib
    #[arg(short, long, value_name = "NIDS")]
    nid: Vec<String>,
    /// Only peers on this net, and only their NIDs on it
    #[arg(long)]
    net: Option<String>,
}

impl Choice {
    /// Reads the objects that `filter` names, of the chosen peers. It is an error if a choice by NID
    /// finds none.
    pub fn sample(&self, input: &Input, filter: &Filter) -> anyhow::Result<Sample> {
        let primaries = set_of(&self.primary)?;
        let nids = set_of(&self.nid)?;
        let net: Option<Net> = self.net.as_deref().map(str::parse).transpose()?;
        let is_by_nid = primaries.is_some() || nids.is_some();
        let (primary, nid) = (
            primaries.as_ref().and_then(NidSet::only),
            nids.as_ref().and_then(NidSet::only),
        );
        let is_one = primary.is_some() == primaries.is_some() && nid.is_some() == nids.is_some();
        // A named peer is read whole, to tell "no such peer" from "none of its NIDs is on the net".
        let mut sample = input.sample(&Filter {
            peer: primary.or(nid).filter(|_| is_one),
            net: net.filter(|_| !is_by_nid),
            ..*filter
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
            // A recording says here that its peers were not read.
            let local = show::local_sample(input)?;
            ensure!(!local.lacks_peers(), "the peers could not be listed");
        }
        match primary.or(nid) {
            Some(named) if is_one => check_one(&sample, named, primary, nid)?,
            _ if is_by_nid => keep(&mut sample, primaries.as_ref(), nids.as_ref())?,
            _ => {}
        }
        if is_by_nid {
            sample.retain(&Filter { net, ..*filter });
        }
        if let Some(net) = net.filter(|_| sample.peer_nis.is_empty()) {
            ensure!(
                is_known(input, net)?,
                "no local interface and no peer is on net {net}"
            );
        }
        Ok(sample)
    }
}

fn check_one(
    sample: &Sample,
    named: Nid,
    primary: Option<Nid>,
    nid: Option<Nid>,
) -> anyhow::Result<()> {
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
    Ok(())
}

fn keep(
    sample: &mut Sample,
    primaries: Option<&NidSet>,
    nids: Option<&NidSet>,
) -> anyhow::Result<()> {
    let chosen = sample.peers().filter(|peer| {
        primaries.is_none_or(|set| set.contains(peer[0].primary))
            && nids.is_none_or(|set| has_any(set, peer))
    });
    let kept: HashSet<_> = chosen.flatten().map(|peer_ni| peer_ni.nid).collect();
    ensure!(!kept.is_empty(), NO_PEER);
    sample
        .peer_nis
        .retain(|peer_ni| kept.contains(&peer_ni.nid));
    sample.lnd_peers.retain(|pair| kept.contains(&pair.peer));
    sample.conns.retain(|conn| kept.contains(&conn.peer));
    Ok(())
}

fn is_known(input: &Input, net: Net) -> anyhow::Result<bool> {
    let sample = input.sample(&Filter {
        peers: true,
        net: Some(net),
        ..Filter::local()
    })?;
    Ok(!sample.peer_nis.is_empty() || sample.nis.iter().any(|ni| ni.nid.net() == net))
}
