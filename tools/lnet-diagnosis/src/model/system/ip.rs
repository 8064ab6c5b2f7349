// SPDX-License-Identifier: MIT OR Apache-2.0

//! What the host's IP stack says of the way to a peer, of its neighbours and of its addresses.

use std::net::IpAddr;

use lnet_sysfs::{Nid, Record, Sample};
use strum::{EnumString, IntoStaticStr};

use super::{Optional, builder};

/// The next hop's entry in the neighbour table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Neighbour {
    /// The table was read, and has none.
    Absent,
    Unresolved,
    Resolved,
    Static,
}

/// How Linux would send from an NI to a peer NID.
#[derive(Debug)]
pub struct IpPath {
    pub local: Nid,
    pub peer: Nid,
    /// That of the route's look-up, if it failed.
    pub errno: Option<i64>,
    /// There is a route for ICMP, and none for the LND's port.
    pub is_filtered: bool,
    /// The route's interface, if that is not the NI's, and the NI's has a strict `rp_filter`.
    pub other_interface: Option<String>,
    pub gateway: Option<IpAddr>,
    pub neighbour: Option<Neighbour>,
    /// The next hop's Ethernet address.
    pub hardware: Option<String>,
}

impl IpPath {
    pub fn all(sample: &Sample) -> impl Iterator<Item = Self> {
        sample.records_of("ip_path").filter_map(|record| {
            Some(Self {
                local: record.nid("local_nid")?,
                peer: record.nid("peer_nid")?,
                errno: record.signed("errno"),
                is_filtered: record.unsigned("filtered")? != 0,
                other_interface: record.text("interface").map(String::from),
                gateway: record.text("gateway").and_then(|text| text.parse().ok()),
                neighbour: record.text("state").and_then(|text| text.parse().ok()),
                hardware: record.text("hardware").map(String::from),
            })
        })
    }

    pub fn record(&self) -> Record {
        builder("ip_path")
            .key("local_nid", &self.local.to_string())
            .key("peer_nid", &self.peer.to_string())
            .gauge("filtered", self.is_filtered.into())
            .number("errno", self.errno)
            .words("interface", self.other_interface.as_ref())
            .words("gateway", self.gateway)
            .words("state", self.neighbour.map(<&str>::from))
            .words("hardware", self.hardware.as_ref())
            .build()
    }
}

/// That of ARP, or of IPv6.
pub struct NeighbourTable {
    /// 4 or 6.
    pub version: u64,
    pub entries: u64,
    /// `gc_thresh3`.
    pub limit: u64,
    /// How often an entry could not be made.
    pub overflows: u64,
}

impl NeighbourTable {
    pub fn all(sample: &Sample) -> impl Iterator<Item = Self> {
        sample.records_of("neighbour_table").filter_map(|record| {
            Some(Self {
                version: record.unsigned("version")?,
                entries: record.unsigned("entries")?,
                limit: record.unsigned("limit")?,
                overflows: record.unsigned("overflows")?,
            })
        })
    }

    pub fn record(&self) -> Record {
        builder("neighbour_table")
            .index("version", self.version)
            .number("entries", Some(self.entries))
            .number("limit", Some(self.limit))
            .counter("overflows", 64, self.overflows)
            .build()
    }
}

/// Only a sample without a network has them. They tell whose NIDs the others ask for.
pub fn addresses(sample: &Sample) -> impl Iterator<Item = IpAddr> {
    let records = sample.records_of("ip_address");
    records.filter_map(|record| record.text("address")?.parse().ok())
}

pub fn address_record(address: IpAddr) -> Record {
    builder("ip_address")
        .key("address", &address.to_string())
        .build()
}
