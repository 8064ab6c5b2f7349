// SPDX-License-Identifier: MIT OR Apache-2.0

//! ksocklnd's sockets that do not get their bytes out. Only a sample without the module has them.

use lnet_sysfs::{Nid, Record, Sample};
use strum::{EnumString, IntoStaticStr};

use super::{Optional, builder};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Trouble {
    /// Its SYN has had no answer.
    Connecting,
    Retransmitting,
    /// The peer has no room, or nothing leaves this host.
    Probing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StuckSocket {
    pub local: Nid,
    pub peer: Nid,
    pub local_port: u64,
    pub peer_port: u64,
    pub trouble: Trouble,
    /// In a row.
    pub timeouts: u64,
    /// Those that are not acknowledged.
    pub bytes: u64,
}

impl StuckSocket {
    pub fn all(sample: &Sample) -> impl Iterator<Item = Self> {
        sample.records_of("socket").filter_map(|record| {
            Some(Self {
                local: record.nid("local_nid")?,
                peer: record.nid("peer_nid")?,
                local_port: record.unsigned("local_port")?,
                peer_port: record.unsigned("peer_port")?,
                trouble: record.text("state")?.parse().ok()?,
                timeouts: record.unsigned("timeouts")?,
                bytes: record.unsigned("bytes")?,
            })
        })
    }

    pub fn record(&self) -> Record {
        builder("socket")
            .key("local_nid", &self.local.to_string())
            .key("peer_nid", &self.peer.to_string())
            .index("local_port", self.local_port)
            .index("peer_port", self.peer_port)
            .text("state", self.trouble.into())
            .number("timeouts", Some(self.timeouts))
            .number("bytes", Some(self.bytes))
            .build()
    }
}
