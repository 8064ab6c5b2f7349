// SPDX-License-Identifier: MIT OR Apache-2.0

//! What a node's view says of the node itself.

use std::collections::BTreeMap;

use lnet_sysfs::{Counters, Nid, Sample};

use crate::model::routes::{self, Listed};
use crate::model::system::{self, Host, Netdev, ip};
use crate::view::{Interface, Role, Routes, VERSION, View};

/// They name a node's own interfaces, processors or neighbours, or are measurements, so they differ by design.
const OWN_PARAMETERS: [&str; 11] = [
    "scans",
    "longest_hold_ns",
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
            .map(|ni| {
                let (mtu, hardware) = Netdev::of(sample, ni.nid)
                    .map(|it| (it.mtu, it.hardware))
                    .unzip();
                Interface {
                    mtu: mtu.flatten(),
                    hardware: hardware.flatten(),
                    ..Interface::new(ni.nid, ni.interface().unwrap_or_default())
                }
            })
            .collect(),
        addresses: ip::addresses(sample).collect(),
        ..View::default()
    }
}

/// And with its routes and its settings.
pub fn configuration(sample: &Sample) -> View {
    View {
        routing: sample
            .counters()
            .and_then(Counters::routing)
            .map(|flag| flag != 0),
        routes: by_rank(&routes::of(sample)).into(),
        settings: settings(sample).into(),
        ..identify(sample)
    }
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

#[cfg(test)]
mod tests {
    use crate::model::fixture::sample;

    #[test]
    fn the_modules_measurements_are_no_settings() {
        let sample = sample(
            0,
            "settings module=lnet_sysfs hooks=Y scans=x longest_hold_ns=1,2,3",
        );
        let names: Vec<_> = super::settings(&sample).into_keys().collect();
        assert!(names.contains(&"lnet_sysfs.hooks".into()), "{names:?}");
        assert!(
            !names
                .iter()
                .any(|name| name.contains("scans") || name.contains("hold")),
            "{names:?}"
        );
    }
}
