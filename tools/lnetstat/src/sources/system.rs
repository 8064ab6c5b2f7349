// SPDX-License-Identifier: MIT OR Apache-2.0

//! Reads what Linux says of this host and of the NIs' interfaces.
//!
//! It avoids the RTNL lock, which a hung `net add` can hold. That rules out netlink's dumps,
//! `getifaddrs` and the file `carrier`.

pub mod files;
mod namespaces;
mod neighbours;
mod rdma;
mod routes;
mod sockets;
mod threads;

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::net::{IpAddr, UdpSocket};
use std::path::Path;

use lnet_sysfs::{Ni, Record, Sample};

use self::files::{entries, interface_of, number, text};
pub use self::threads::Threads;
use lnet_diagnosis::model::system::ip::{self, IpPath};
use lnet_diagnosis::model::system::sockets::StuckSocket;
use lnet_diagnosis::model::system::{Host, Netdev, Role};

const MOST_ADDRESSES: usize = 64;

/// Adds the host, each NI's interface and the IP stack to a sample of this machine.
pub fn add_to(sample: &mut Sample, threads: &mut Threads) {
    let mut records = vec![host(), threads.pressure(sample).record()];
    // Only the first network namespace has this file. A container's interfaces are not LNet's.
    if Path::new("/proc/sys/net/core/netdev_max_backlog").exists() {
        let netdevs = sample.nis.iter();
        let netdevs =
            netdevs.filter_map(|ni| Some((ni, netdev(Path::new("/sys/class"), ni)?.record())));
        let (nis, netdevs): (Vec<_>, Vec<_>) = netdevs.unzip();
        records.extend(netdevs);
        let stuck = sockets::stuck(sample, &nis);
        records.extend(stuck.iter().map(StuckSocket::record));
        records.extend(ip_stack(sample, &nis, &stuck).unwrap_or_default());
    }
    sample.other.extend(records);
}

/// The neighbour tables are left out if the routes cannot be read, and so stand for both.
fn ip_stack(sample: &Sample, nis: &[&Ni], stuck: &[StuckSocket]) -> Option<Vec<Record>> {
    if sample.nis.iter().all(|ni| ni.nid.is_loopback()) {
        let addresses = neighbours::own_addresses().into_iter().take(MOST_ADDRESSES);
        return Some(addresses.map(ip::address_record).collect());
    }
    let (mut paths, mut records) = (routes::paths(sample, nis, stuck)?, Vec::new());
    let versions = nis.iter().map(|ni| if ni.nid.is_long() { 6 } else { 4 });
    for table in versions
        .collect::<BTreeSet<_>>()
        .into_iter()
        .filter_map(neighbours::table)
    {
        if table.version == 4 {
            neighbours::resolve(&mut paths, sample, &table);
        }
        records.push(table.record());
    }
    records.extend(paths.iter().map(IpPath::record));
    Some(records)
}

pub fn host() -> Record {
    let name = rustix::system::uname();
    Host {
        name: &name.nodename().to_string_lossy(),
        role: role(Path::new("/sys/fs/lustre")),
    }
    .record()
}

pub fn boot_id() -> Option<String> {
    text(Path::new("/proc/sys/kernel/random/boot_id"))
}

/// Lustre has a directory for each type of device, and in it one for each device.
fn role(lustre: &Path) -> Option<Role> {
    let has_any = |types: &[&str]| {
        let mut devices = types.iter().flat_map(|name| entries(&lustre.join(name)));
        devices.any(|device| device.is_dir())
    };
    match has_any(&["mgs", "mdt", "obdfilter"]) {
        true => Some(Role::Server),
        false => has_any(&["llite"]).then_some(Role::Client),
    }
}

fn netdev(class: &Path, ni: &Ni) -> Option<Netdev> {
    let (address, name) = (ni.nid.ip()?, interface_of(ni)?);
    if !class.join("net/lo").exists() {
        return None;
    }
    let has_address = is_local(address);
    // The host may have another interface of that name. Only the module says where an NI is.
    let is_elsewhere = match ni.other_namespace() {
        Some(flag) => flag != 0,
        None => has_address == Some(false) && namespaces::any(|| is_local(address) == Some(true)),
    };
    if is_elsewhere {
        return None;
    }
    let directory = class.join("net").join(name);
    let flags = text(&directory.join("flags"))
        .and_then(|flags| u64::from_str_radix(flags.trim_start_matches("0x"), 16).ok());
    let state = match flags {
        _ if !directory.exists() => Some("absent".into()),
        Some(flags) if flags & libc::IFF_UP as u64 == 0 => Some("disabled".into()),
        _ => text(&directory.join("operstate")),
    };
    let is_rdma = ni.nid.net().lnd() == Some("ko2iblnd");
    let carrier_downs = number(&directory.join("carrier_down_count"));
    let port = is_rdma.then(|| rdma::port_of(class, name)).flatten();
    let port =
        port.and_then(|port| rdma::read(port, (state.clone(), carrier_downs, ni.fatal_error())));
    let (rdma_state, downs_of_port) = port.unzip();
    let link_downs = carrier_downs.max(downs_of_port.flatten());
    let link_type = number(&directory.join("type")).and_then(|it| it.try_into().ok());
    let needs_arp = matches!(
        link_type,
        Some(libc::ARPHRD_ETHER | libc::ARPHRD_INFINIBAND)
    );
    Some(Netdev {
        nid: ni.nid,
        state,
        has_address,
        link_downs,
        mtu: number(&directory.join("mtu")),
        rdma_state,
        hardware: text(&directory.join("address"))
            .filter(|_| link_type == Some(libc::ARPHRD_ETHER)),
        uses_arp: flags.map(|flags| !needs_arp || flags & libc::IFF_NOARP as u64 == 0),
        rx_packets: number(&directory.join("statistics/rx_packets")),
    })
}

/// A socket can be bound only to an address of this host. Nothing is sent.
fn is_local(address: IpAddr) -> Option<bool> {
    let family = if address.is_ipv4() { "ipv4" } else { "ipv6" };
    let binds_to_any = number(Path::new(&format!(
        "/proc/sys/net/{family}/ip_nonlocal_bind"
    )))?;
    match UdpSocket::bind((address, 0)) {
        Ok(_) => (binds_to_any == 0).then_some(true),
        Err(error) => (error.kind() == ErrorKind::AddrNotAvailable).then_some(false),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use lnet_diagnosis::model::fixture::sample;

    fn tree(files: &[(&str, &str)]) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("{text}\n")).unwrap();
        }
        root
    }

    fn read(class: &Path, interface: &str) -> Option<Netdev> {
        let lines = format!("ni local_nid=127.0.0.1@o2ib interface={interface}");
        netdev(class, &sample(0, &lines).nis[0])
    }

    #[test]
    fn an_ipoib_interface_leads_to_its_own_port() {
        let class = tree(&[
            ("net/lo/flags", "0x9"),
            ("net/ib1/flags", "0x1003"),
            ("net/ib1/operstate", "up"),
            ("net/ib1/dev_port", "1"),
            ("net/ib1/carrier_down_count", "7"),
            ("net/ib1/device/infiniband/hca/ports/1/state", "4: ACTIVE"),
            ("net/ib1/device/infiniband/hca/ports/2/state", "2: INIT"),
            ("net/ib2/flags", "0x1002"),
        ]);
        let found = read(class.path(), "ib1:2").unwrap();
        assert_eq!(found.state.as_deref(), Some("up"));
        assert_eq!(found.rdma_state.as_deref(), Some("init"));
        assert_eq!((found.link_downs, found.mtu), (Some(7), None));
        for (interface, state) in [("ib2", "disabled"), ("ib3", "absent")] {
            assert_eq!(read(class.path(), interface).unwrap().state.unwrap(), state);
        }
    }

    #[test]
    fn a_child_a_vlan_and_a_bond_lead_to_the_port_below_them() {
        let class = tree(&[
            ("net/lo/flags", "0x9"),
            ("net/ib0/dev_port", "0"),
            ("net/ib0/device/infiniband/hca/ports/1/state", "2: INIT"),
            ("net/ib0.8001/parent", "ib0"),
            ("net/bond0/bonding/active_slave", "ib0.8001"),
            ("net/bond0.7/lower_bond0/flags", ""),
        ]);
        for interface in ["ib0.8001", "bond0", "bond0.7"] {
            assert_eq!(
                read(class.path(), interface).unwrap().rdma_state.unwrap(),
                "init"
            );
        }
    }

    #[test]
    fn an_active_port_is_asked_again_only_after_a_sign_of_change() {
        let port = tree(&[("state", "4: ACTIVE"), ("counters/link_downed", "1")]);
        let read = |downs| rdma::read(port.path().into(), (None, Some(downs), None)).unwrap();
        assert_eq!(read(0), ("active".into(), Some(1)));
        fs::write(port.path().join("state"), "1: DOWN").unwrap();
        fs::write(port.path().join("counters/link_downed"), "2").unwrap();
        assert_eq!(
            [read(0), read(1)],
            [("active".into(), Some(1)), ("down".into(), Some(2))]
        );
    }

    #[test]
    fn a_port_that_does_not_answer_is_unknown_until_it_does() {
        let port = tree(&[]);
        let state = port.path().join("state");
        rustix::fs::mkfifoat(rustix::fs::CWD, &state, rustix::fs::Mode::RWXU).unwrap();
        let read = || rdma::read(port.path().into(), (None, None, None));
        assert_eq!([read(), read()], [None, None]);
        fs::write(&state, "4: ACTIVE").unwrap();
        let mut tries = (0..6000).map(|_| std::thread::sleep(std::time::Duration::from_millis(10)));
        assert_eq!(tries.find_map(|()| read()), Some(("active".into(), None)));
    }

    #[test]
    fn without_sysfs_an_interface_is_not_taken_for_absent() {
        assert!(read(tree(&[]).path(), "ib0").is_none());
    }

    #[test]
    fn a_server_that_mounts_its_own_file_system_is_a_server() {
        let (client, server) = (("llite/fs-1/uuid", ""), ("mdt/fs-MDT0000/uuid", ""));
        assert_eq!(role(tree(&[client, server]).path()), Some(Role::Server));
        assert_eq!(role(tree(&[client]).path()), Some(Role::Client));
        assert_eq!(role(tree(&[("mdt/num_refs", "0")]).path()), None);
    }
}
