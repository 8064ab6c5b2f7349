// SPDX-License-Identifier: MIT OR Apache-2.0

//! Reads what Linux says of this host and of the NIs' interfaces.
//!
//! It avoids the RTNL lock, which a hung `net add` can hold. That rules out netlink, `getifaddrs`
//! and the file `carrier`.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::net::{IpAddr, UdpSocket};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use lnet_sysfs::{Ni, Record, Sample};

use crate::model::system::{Host, Netdev, Role};

const IFF_UP: u64 = 1;
const PORT_RECHECK: Duration = Duration::from_secs(300);

/// Adds the host and each NI's interface to a sample of this machine.
pub fn add_to(sample: &mut Sample) {
    sample.other.push(host());
    // Only the first network namespace has this file. A container's interfaces are not LNet's.
    if Path::new("/proc/sys/net/core/netdev_max_backlog").exists() {
        let netdevs = sample.nis.iter();
        let netdevs = netdevs.filter_map(|ni| Some(netdev(Path::new("/sys/class"), ni)?.record()));
        sample.other.extend(netdevs);
    }
}

pub fn host() -> Record {
    let name = rustix::system::uname();
    Host {
        name: &name.nodename().to_string_lossy(),
        role: role(Path::new("/sys/fs/lustre")),
    }
    .record()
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
    let address = ni.nid.ip()?;
    // LNet takes an address's label, such as `ib0:1`, for an interface.
    let name = ni.interface()?.split(':').next()?;
    if name.is_empty() || name.contains('/') || !class.join("net/lo").exists() {
        return None;
    }
    let directory = class.join("net").join(name);
    let flags = text(&directory.join("flags"))
        .and_then(|flags| u64::from_str_radix(flags.trim_start_matches("0x"), 16).ok());
    let state = match flags {
        _ if !directory.exists() => Some("absent".into()),
        Some(flags) if flags & IFF_UP == 0 => Some("disabled".into()),
        _ => text(&directory.join("operstate")),
    };
    let is_rdma = ni.nid.net().lnd() == Some("ko2iblnd");
    let port = is_rdma.then(|| rdma_port(class, name)).flatten();
    let of_port = |file| text(&port.as_ref()?.join(file));
    let downs_of_port =
        ["counters/link_downed", "hw_counters/link_downed"].map(|file| of_port(file)?.parse().ok());
    let link_downs = downs_of_port
        .into_iter()
        .fold(number(&directory.join("carrier_down_count")), Option::max);
    let rdma_state =
        port.and_then(|port| port_state(port, (state.clone(), link_downs, ni.fatal_error())));
    Some(Netdev {
        nid: ni.nid,
        state,
        has_address: is_local(address),
        link_downs,
        mtu: number(&directory.join("mtu")),
        rdma_state,
    })
}

/// What changes with a port's state: that of its interface, its link's downs, and the NI's fatal flag.
type Signs = (Option<String>, Option<u64>, Option<i64>);

/// Reading it asks the device, and some drivers take the RTNL lock or log a line for that. So a port
/// that was active is asked again only after a sign of change, or after some minutes.
fn port_state(port: PathBuf, signs: Signs) -> Option<String> {
    static ACTIVE: Mutex<BTreeMap<PathBuf, (Signs, Instant)>> = Mutex::new(BTreeMap::new());
    let mut active = ACTIVE.lock().unwrap_or_else(PoisonError::into_inner);
    if active
        .get(&port)
        .is_some_and(|(known, read)| *known == signs && read.elapsed() < PORT_RECHECK)
    {
        return Some("active".into());
    }
    active.remove(&port);
    // Such as "4: ACTIVE".
    let state = text(&port.join("state"))?
        .split_once(": ")?
        .1
        .to_lowercase();
    active.extend((state == "active").then(|| (port, (signs, Instant::now()))));
    Some(state)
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

/// A RoCE port names its interface. An IPoIB interface names its device, and counts ports from 0.
fn rdma_port(class: &Path, interface: &str) -> Option<PathBuf> {
    let directory = class.join("net").join(interface);
    let of_roce = entries(&class.join("infiniband"))
        .flat_map(|device| entries(&device.join("ports")))
        .find(|port| text(&port.join("gid_attrs/ndevs/0")).as_deref() == Some(interface));
    of_roce.or_else(|| {
        let device = entries(&directory.join("device/infiniband")).next()?;
        let port = number(&directory.join("dev_port"))?.checked_add(1)?;
        Some(device.join(format!("ports/{port}")))
    })
}

fn entries(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}

fn text(file: &Path) -> Option<String> {
    Some(fs::read_to_string(file).ok()?.trim_end().into())
}

fn number(file: &Path) -> Option<u64> {
    text(file)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixture::sample;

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
    fn an_active_port_is_asked_again_only_after_a_sign_of_change() {
        let port = tree(&[("state", "4: ACTIVE")]);
        let state = |downs| port_state(port.path().into(), (None, Some(downs), None)).unwrap();
        assert_eq!(state(0), "active");
        fs::write(port.path().join("state"), "1: DOWN").unwrap();
        assert_eq!([state(0), state(1)], ["active", "down"]);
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
