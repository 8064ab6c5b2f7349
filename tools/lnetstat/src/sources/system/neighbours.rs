// SPDX-License-Identifier: MIT OR Apache-2.0

//! The neighbour tables, and this host's own addresses.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::net::IpAddr;
use std::path::Path;

use lnet_diagnosis::model::system::ip::{IpPath, Neighbour, NeighbourTable};
use lnet_sysfs::Sample;
use procfs::net::ARPFlags;

use super::files::{interface_of, number, text};

/// Linux walks the table from its start for each page of `/proc/net/arp`.
const MOST_ENTRIES: u64 = 4096;
/// One that answers for more addresses than a node has rails is a proxy.
const MOST_ADDRESSES: usize = 16;
const LONGEST_TRIE: u64 = 1 << 20;

pub fn table(version: u64) -> Option<NeighbourTable> {
    let name = if version == 4 { "arp" } else { "ndisc" };
    let statistics = text(Path::new(&format!("/proc/net/stat/{name}_cache")))?;
    let limit = format!("/proc/sys/net/ipv{version}/neigh/default/gc_thresh3");
    Some(NeighbourTable {
        version,
        entries: column(&statistics, "entries")?.next()?,
        limit: number(Path::new(&limit))?,
        overflows: column(&statistics, "table_fulls")?.fold(0, u64::wrapping_add),
    })
}

/// There is a row for each CPU.
fn column<'a>(statistics: &'a str, name: &str) -> Option<impl Iterator<Item = u64> + use<'a>> {
    let mut rows = statistics.lines().map(str::split_whitespace);
    let place = rows.next()?.position(|heading| heading == name)?;
    Some(rows.filter_map(move |mut row| u64::from_str_radix(row.nth(place)?, 16).ok()))
}

/// Gives each path its next hop's entry in the table of ARP.
pub fn resolve(paths: &mut [IpPath], sample: &Sample, table: &NeighbourTable) {
    if paths.is_empty() || table.entries > MOST_ENTRIES {
        return;
    }
    let Ok(entries) = procfs::net::arp() else {
        return;
    };
    for path in paths.iter_mut().filter(|path| !path.peer.is_long()) {
        let (hop, device) = (path.gateway.or(path.peer.ip()), sample.ni(path.local));
        let Some(entry) = entries.iter().find(|entry| {
            Some(entry.ip_address.into()) == hop
                && Some(&*entry.device) == device.and_then(interface_of)
        }) else {
            path.neighbour = Some(Neighbour::Absent);
            continue;
        };
        path.neighbour = Some(match entry.flags {
            flags if flags.contains(ARPFlags::PERM) => Neighbour::Static,
            flags if flags.contains(ARPFlags::COM) => Neighbour::Resolved,
            _ => Neighbour::Unresolved,
        });
        let sharing = entries
            .iter()
            .filter(|it| it.hw_address == entry.hw_address);
        let is_its_own = entry.flags.contains(ARPFlags::COM) && sharing.count() <= MOST_ADDRESSES;
        let bytes = entry.hw_address.filter(|_| is_its_own);
        path.hardware = bytes.map(|bytes| bytes.map(|byte| format!("{byte:02x}")).join(":"));
    }
}

/// Those of IPv4, without loopback's.
pub fn own_addresses() -> BTreeSet<IpAddr> {
    let trie = File::open("/proc/net/fib_trie");
    let trie = trie.and_then(|file| io::read_to_string(file.take(LONGEST_TRIE)));
    local_leaves(&trie.unwrap_or_default())
}

fn local_leaves(trie: &str) -> BTreeSet<IpAddr> {
    let (mut leaf, mut found) = (None::<IpAddr>, BTreeSet::new());
    for line in trie.lines().map(str::trim) {
        match line.strip_prefix("|-- ") {
            Some(address) => leaf = address.parse().ok(),
            None if line == "/32 host LOCAL" => found.extend(leaf.filter(|it| !it.is_loopback())),
            None => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_is_found_by_its_heading() {
        let statistics = "entries  allocs table_fulls\n00000400 1 0000000a\n00000400 2 00000001";
        let fulls: Vec<_> = column(statistics, "table_fulls").unwrap().collect();
        assert_eq!(fulls, [10, 1]);
        assert!(column(statistics, "hits").is_none());
    }

    #[test]
    fn only_the_hosts_own_addresses_are_taken() {
        let trie = "Main:\n  +-- 0.0.0.0/0 2 0 2\n  |-- 10.0.0.0\n  /24 link UNICAST\n  |-- 10.0.0.7\n  \
                    /32 host LOCAL\n  |-- 10.0.0.255\n  /32 link BROADCAST\n  |-- 127.0.0.1\n  /32 host LOCAL";
        assert_eq!(local_leaves(trie), [[10, 0, 0, 7].into()].into());
    }
}
