// SPDX-License-Identifier: MIT OR Apache-2.0

//! What Linux says of the host and of the NIs' interfaces. They are records of a sample, so that
//! a recording keeps them.

use lnet_sysfs::{Nid, Record, Sample};

const MODULE: &str = "system";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Client,
    Server,
}

pub struct Host<'a> {
    pub name: &'a str,
    /// `None` if nothing of Lustre's is mounted.
    pub role: Option<Role>,
}

const ROLES: [(Role, &str); 2] = [(Role::Client, "client"), (Role::Server, "server")];

impl<'a> Host<'a> {
    pub fn of(sample: &'a Sample) -> Option<Self> {
        let record = sample.records_of("host").next()?;
        let role = ROLES
            .iter()
            .find(|(_, name)| Some(*name) == record.text("role"));
        Some(Self {
            name: record.text("name")?,
            role: role.map(|(role, _)| *role),
        })
    }

    pub fn record(&self) -> Record {
        let role = ROLES.iter().find(|(role, _)| Some(*role) == self.role);
        Record::builder("host", MODULE)
            .text("name", self.name)
            .text("role", role.map_or("", |(_, name)| name))
            .build()
    }
}

/// The interface of an NI.
pub struct Netdev {
    pub nid: Nid,
    /// `absent`, `disabled`, or its `operstate`.
    pub state: Option<String>,
    /// Whether the host has the NID's address.
    pub has_address: Option<bool>,
    /// How often its link has gone down since the interface was made.
    pub link_downs: Option<u64>,
    pub mtu: Option<u64>,
    /// The state of its RDMA port, such as `active`.
    pub rdma_state: Option<String>,
}

impl Netdev {
    pub fn of(sample: &Sample, nid: Nid) -> Option<Self> {
        let mut records = sample.records_of("netdev");
        let record = records.find(|record| record.nid("local_nid") == Some(nid))?;
        Some(Self {
            nid,
            state: record.text("state").map(String::from),
            has_address: record.unsigned("has_address").map(|flag| flag != 0),
            link_downs: record.unsigned("link_downs"),
            mtu: record.unsigned("mtu"),
            rdma_state: record.text("rdma_state").map(String::from),
        })
    }

    pub fn record(&self) -> Record {
        let texts = [("state", &self.state), ("rdma_state", &self.rdma_state)];
        let numbers = [
            ("has_address", self.has_address.map(u64::from)),
            ("link_downs", self.link_downs),
            ("mtu", self.mtu),
        ];
        let mut builder = Record::builder("netdev", MODULE).key("local_nid", &self.nid.to_string());
        for (name, text) in texts {
            if let Some(text) = text {
                builder = builder.text(name, text);
            }
        }
        for (name, number) in numbers {
            if let Some(number) = number.and_then(|number| number.try_into().ok()) {
                builder = builder.gauge(name, number);
            }
        }
        builder.build()
    }
}
