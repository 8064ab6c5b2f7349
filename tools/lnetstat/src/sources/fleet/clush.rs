// SPDX-License-Identifier: MIT OR Apache-2.0

//! Runs `lnetstat fleet view` on each node, through ClusterShell.

mod hosts;
mod run;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsStr;
use std::io::Write;
use std::time::{Duration, SystemTime};

use anyhow::bail;
use tempfile::NamedTempFile;

use self::run::{Ending, Run};
use crate::sources::names::Names;
use lnet_diagnosis::model::node_set;
use lnet_diagnosis::nodes::Gathering;
use lnet_diagnosis::view::{Interface, Milliseconds, View, milliseconds};

/// A clock that differs from ours by less may only have been read late.
const CLOCK_TOLERANCE: Milliseconds = 10_000;

pub struct Request<'a> {
    pub nodes: &'a [String],
    pub excluded: &'a [String],
    pub fanout: u32,
    /// For each node.
    pub limit: Duration,
    /// The program and its arguments.
    pub command: Vec<String>,
}

impl Request<'_> {
    pub fn gather(&self) -> anyhow::Result<Gathering> {
        let (set, mut waiting) = hosts::resolve(self.nodes, self.excluded)?;
        let mut gathering = Gathering::default();
        let mut ask = |set: &str, options: &[&OsStr], waiting: &mut HashSet<String>| {
            Run::of(self, set, options, waiting, |host, view| {
                Ok(gathering.add(by_our_clock(view.called(host)))?)
            })
        };
        let mut run = ask(&set, &[], &mut waiting)?;
        let tree_failure = match run.ending {
            Ending::Whole => None,
            Ending::Failed(error) => bail!("clush: {error}"),
            Ending::TreeFailed(ref error) => Some(error.clone()),
        };
        if tree_failure.is_some() && !waiting.is_empty() {
            let topology = topology_without_gateways()?;
            let options = ["--topology".as_ref(), topology.path().as_os_str()];
            let set = node_set::fold(waiting.iter().map(String::as_str));
            run = ask(&set, &options, &mut waiting)?;
        }
        for host in waiting {
            let (is_silent, reason) = run.why_unread(&host);
            gathering.add(match &tree_failure {
                None => View::unread(&host, is_silent, reason),
                // Perhaps only its gateway reaches it, so its silence says nothing of it.
                Some(error) => View::unread(
                    &host,
                    false,
                    format!("{error}; and without gateways: {reason}"),
                ),
            })?;
        }
        name_the_silent(gathering.views_mut());
        Ok(gathering)
    }
}

/// clush has no option that turns its tree off, but asks directly the nodes that a topology lacks.
fn topology_without_gateways() -> anyhow::Result<NamedTempFile> {
    let system = rustix::system::uname();
    let name = system.nodename().to_string_lossy();
    let root = name.split('.').next().unwrap_or_default();
    file_with(&format!("[routes]\n{root}: none.invalid\n"))
}

fn file_with(text: &str) -> anyhow::Result<NamedTempFile> {
    let mut file = NamedTempFile::new()?;
    file.write_all(text.as_bytes())?;
    Ok(file)
}

fn by_our_clock(mut view: View) -> View {
    let now = milliseconds(SystemTime::now());
    if view.printed.abs_diff(now) > CLOCK_TOLERANCE {
        let printed = view.printed;
        for time in view.times_mut() {
            *time = time.saturating_add(now).saturating_sub(printed);
        }
        view.printed = now;
        view.notes.push(
            "its clock differs from this machine's by over 10 s, so its times were converted"
                .into(),
        );
    }
    view
}

/// Gives a node that was not read the NIDs that resolve to its name, or to one such as `oss17-ib0`.
fn name_the_silent(views: &mut [View]) {
    let label = |name: &str| {
        name.rsplit('@')
            .next()
            .and_then(|name| name.split('.').next())
            .unwrap_or(name)
            .to_lowercase()
    };
    let unread = views
        .iter()
        .enumerate()
        .filter(|(_, view)| view.unread.is_some() && view.nis.is_empty());
    let unread: HashMap<_, _> = unread
        .map(|(place, view)| (label(&view.host), place))
        .collect();
    let by_address: HashMap<_, _> = views
        .iter()
        .enumerate()
        .filter(|(_, view)| view.unread.is_some())
        .filter_map(|(place, view)| Some((view.host.parse::<std::net::IpAddr>().ok()?, place)))
        .collect();
    if unread.is_empty() {
        return;
    }
    let owned: HashSet<_> = views
        .iter()
        .flat_map(|view| &view.nis)
        .map(|ni| ni.nid)
        .collect();
    let peers = views
        .iter()
        .flat_map(|view| &view.complaints)
        .map(|complaint| &complaint.peer);
    let peers: BTreeMap<_, _> = peers
        .flat_map(|peer| peer.iter().map(move |nid| (*nid, peer)))
        .filter(|(nid, _)| !owned.contains(nid))
        .map(|(nid, peer)| (nid, peer.clone()))
        .collect();
    let names = Names::of_resolver();
    names.wait_for(peers.keys().copied());
    for (nid, peer) in peers {
        let by_name = names.host(nid).map(|name| label(&name)).and_then(|name| {
            unread
                .get(&name)
                .or_else(|| unread.get(name.rsplit_once('-')?.0))
        });
        let place = by_name.or(nid.ip().and_then(|address| by_address.get(&address)));
        if let Some(view) = place.map(|place| &mut views[*place]) {
            let new: Vec<_> = peer
                .into_iter()
                .filter(|nid| view.nis.iter().all(|ni| ni.nid != *nid))
                .collect();
            view.nis
                .extend(new.into_iter().map(|nid| Interface::new(nid, "")));
        }
    }
}
