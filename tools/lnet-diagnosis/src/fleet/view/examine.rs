// SPDX-License-Identifier: MIT OR Apache-2.0

//! Makes a node's view from its samples and its diagnosis.

use std::collections::{BTreeMap, BTreeSet};

use lnet_sysfs::{Counters, Interval, Net, Nid, Origin, Route, Sample};

use super::{Class, Complaint, Interface, Role, Routes, VERSION, View, milliseconds};
use crate::model::routes::{self, Listed};
use crate::model::system::{self, Host, Netdev};
use crate::node::Diagnosis;
use crate::node::causes::Group;
use crate::node::finding::Subject;
use crate::node::report::Explained;

const MAX_COMPLAINTS: usize = 256;
/// They name a node's own interfaces, processors or neighbours, so they differ by design.
const OWN_PARAMETERS: [&str; 9] = [
    "networks",
    "ip2nets",
    "routes",
    "ipif_name",
    "cpu_pattern",
    "cpu_npartitions",
    "libcfs_debug_mb",
    "libcfs_debug_file_path",
    "libcfs_debug",
];
const NI_SETTINGS: [&str; 6] = [
    "peer_credits",
    "credits",
    "peer_timeout",
    "peer_buffer_credits",
    "lnd_conns_per_peer",
    "lnd_concurrent_sends",
];

/// A view with only the host's name, its role and its NIs.
pub fn identify(sample: &Sample) -> View {
    let (host, nis) = (
        Host::of(sample),
        sample.nis.iter().filter(|ni| !ni.nid.is_loopback()),
    );
    View {
        lnetstat_view: VERSION,
        host: host.as_ref().map_or("", |host| host.name).into(),
        role: Role::of(host.and_then(|host| host.role), Some(sample)),
        nis: nis
            .map(|ni| Interface {
                nid: ni.nid,
                interface: ni.interface().unwrap_or_default().into(),
            })
            .collect(),
        ..View::default()
    }
}

/// What the last window may no longer show.
#[derive(Default)]
pub struct History {
    /// The local objects of the last sample that had a network.
    configured: Option<Sample>,
    role: Option<Role>,
    /// The routes that were ever down.
    down: BTreeSet<(Net, Nid)>,
    forwarded: f64,
    seconds: f64,
}

impl History {
    /// The view, once each sample of the diagnosis has been added. It has no gaps.
    pub fn view(&self, diagnosis: &Diagnosis, last: &Sample) -> View {
        let local = self.configured.as_ref().unwrap_or(last);
        let (listed, explained) = (routes::of(local), diagnosis.explained());
        let alarms = explained.iter().filter(|explained| explained.is_alarm());
        let complaints =
            alarms.flat_map(|explained| complaints(explained, last, &listed, &self.down));
        let mut complaints: Vec<_> = complaints.take(MAX_COMPLAINTS + 1).collect();
        let mut notes = notes(diagnosis);
        if complaints.len() > MAX_COMPLAINTS {
            complaints.truncate(MAX_COMPLAINTS);
            notes.push(format!(
                "its complaints after the worst {MAX_COMPLAINTS} are left out"
            ));
        }
        View {
            host: diagnosis.host.clone().unwrap_or_default(),
            role: self.role.unwrap_or_default(),
            times: diagnosis.times.map(milliseconds),
            is_partial: diagnosis.is_partial,
            notes,
            routes: by_rank(&listed).into(),
            peers: last.peers().count(),
            forwarded_per_second: (self.seconds > 0.0 && self.role == Some(Role::Router))
                .then(|| self.forwarded / self.seconds),
            settings: settings(local).into(),
            complaints,
            ..identify(local)
        }
    }

    pub fn add(&mut self, sample: Sample) -> Sample {
        let role = Role::of(Host::of(&sample).and_then(|host| host.role), Some(&sample));
        self.role = Some(role).filter(|role| *role != Role::None).or(self.role);
        let down = routes::of(&sample)
            .into_iter()
            .filter(|route| route.is_up() == Some(false));
        self.down
            .extend(down.map(|route| (route.net, route.gateway)));
        if sample.nis.iter().any(|ni| !ni.nid.is_loopback()) {
            if let Some(interval) = self
                .configured
                .as_ref()
                .map(|before| Interval::new(before, &sample))
            {
                if let Some(rate) = interval
                    .counters()
                    .and_then(|change| change.per_second(Counters::ROUTE_COUNT))
                {
                    self.forwarded += rate * interval.elapsed().as_secs_f64();
                    self.seconds += interval.elapsed().as_secs_f64();
                }
            }
            let mut local = Sample::new(sample.time, Origin::Snapshot);
            let node = sample.node().map(|node| &**node);
            let counters = sample.counters().map(|counters| &**counters);
            node.into_iter()
                .chain(counters)
                .for_each(|record| local.push(record));
            (local.uptime, local.nis, local.other) =
                (sample.uptime, sample.nis.clone(), sample.other.clone());
            self.configured = Some(local);
        }
        sample
    }
}

fn notes(diagnosis: &Diagnosis) -> Vec<String> {
    let reasons: BTreeSet<_> = diagnosis.unchecked().map(|(_, reason)| reason).collect();
    let unchecked = reasons
        .into_iter()
        .map(|reason| format!("some rules were not checked, because {reason}"));
    unchecked
        .chain(diagnosis.warnings.iter().cloned())
        .collect()
}

fn by_rank(listed: &[Listed<'_>]) -> Vec<Routes> {
    let mut gateways = BTreeMap::<_, Vec<Nid>>::new();
    for Listed {
        net,
        gateway,
        route,
    } in listed
    {
        gateways
            .entry((*net, route.priority().zip(route.hop())))
            .or_default()
            .push(*gateway);
    }
    gateways
        .into_iter()
        .map(|((net, rank), gateways)| Routes {
            net,
            rank,
            gateways,
        })
        .collect()
}

fn settings(sample: &Sample) -> BTreeMap<String, String> {
    let mut all = BTreeMap::new();
    for record in sample.records_of("settings") {
        let module = record.text("module").unwrap_or_default();
        let shared = system::texts(record).filter(|(name, _)| !OWN_PARAMETERS.contains(name));
        all.extend(shared.map(|(name, value)| (format!("{module}.{name}"), value.into())));
    }
    let release = sample
        .records_of("versions")
        .find_map(|versions| versions.text("lustre"));
    all.extend(release.map(|release| ("the Lustre release".into(), release.into())));
    for ni in sample.nis.iter().filter(|ni| !ni.nid.is_loopback()) {
        let values = NI_SETTINGS
            .iter()
            .filter_map(|name| Some((*name, ni.get(name)?.to_string())));
        let mtu = Netdev::of(sample, ni.nid)
            .and_then(|netdev| Some(("the MTU", netdev.mtu?.to_string())));
        all.extend(
            values
                .chain(mtu)
                .map(|(name, value)| (format!("{name} on {}", ni.nid.net()), value)),
        );
    }
    all
}

/// One for each peer, where a cause stands for several.
fn complaints(
    explained: &Explained<'_>,
    last: &Sample,
    listed: &[Listed<'_>],
    down: &BTreeSet<(Net, Nid)>,
) -> Vec<Complaint> {
    let cause = explained.cause;
    let times = || {
        explained
            .symptoms
            .iter()
            .flat_map(|problem| problem.times)
            .map(milliseconds)
    };
    let times = [times().min(), times().max()].map(Option::unwrap_or_default);
    let whole = Complaint::new(cause.kind, cause.severity, cause.end, times);
    let about = |nid: Nid, net: Option<Net>| {
        let primary = last
            .peer_nis
            .iter()
            .find(|ni| ni.nid == nid)
            .map_or(nid, |ni| ni.primary);
        let others = last
            .peer(primary)
            .iter()
            .map(|ni| ni.nid)
            .filter(|other| *other != nid);
        let peer: Vec<_> = [nid].into_iter().chain(others).collect();
        let through = listed.iter().filter(|route| {
            peer.contains(&route.gateway)
                || route.route.nid(Route::GATEWAY_PRIMARY_NID.name()) == Some(nid)
        });
        let route = through.min_by_key(|route| !down.contains(&(route.net, route.gateway)));
        Complaint {
            net: net.or(route.map(|route| route.net)),
            peer,
            ..whole.clone()
        }
    };
    match &cause.object {
        Subject::Peers if whole.class() != Class::OwnFault => {
            let mut seen = BTreeSet::new();
            let peers = explained.symptoms.iter().filter_map(|problem| {
                let nid = problem.finding.subject.peer()?;
                seen.insert(problem.primary.unwrap_or(nid)).then_some(nid)
            });
            peers
                .take(MAX_COMPLAINTS + 1)
                .map(|nid| about(nid, None))
                .collect()
        }
        Subject::RemoteNet(net)
            if matches!(cause.kind.group(), Group::Own | Group::Gateway)
                && down.iter().any(|(of, _)| of == net) =>
        {
            let routes = down.iter().filter(|(of, _)| of == net);
            routes
                .map(|(_, gateway)| about(*gateway, Some(*net)))
                .collect()
        }
        Subject::RemoteNet(net) => vec![Complaint {
            net: Some(*net),
            ..whole
        }],
        object => vec![
            match object.peer().filter(|_| whole.class() != Class::OwnFault) {
                Some(nid) => about(nid, None),
                None => Complaint {
                    nid: object.local(),
                    summary: explained.summary().into(),
                    remedy: explained.remedy().into(),
                    ..whole
                },
            },
        ],
    }
}
