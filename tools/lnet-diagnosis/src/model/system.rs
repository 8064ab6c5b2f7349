// SPDX-License-Identifier: MIT OR Apache-2.0

//! What Linux says of the host, its settings and the NIs' interfaces. They are records of a sample,
//! so that a recording keeps them.

pub mod ip;
pub mod pressure;
pub mod sockets;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use lnet_sysfs::recording::LOG;
use lnet_sysfs::{Nid, Record, RecordBuilder, Sample};

const MODULE: &str = "system";

fn builder(object: &str) -> RecordBuilder {
    Record::builder(object, MODULE)
}

/// Leaves out the fields that could not be read.
trait Optional {
    fn number(self, name: &str, number: Option<impl TryInto<i64>>) -> Self;
    fn words(self, name: &str, text: Option<impl Display>) -> Self;
}

impl Optional for RecordBuilder {
    fn number(self, name: &str, number: Option<impl TryInto<i64>>) -> Self {
        match number.and_then(|number| number.try_into().ok()) {
            Some(number) => self.gauge(name, number),
            None => self,
        }
    }

    fn words(self, name: &str, text: Option<impl Display>) -> Self {
        match text {
            Some(text) => self.text(name, &text.to_string()),
            None => self,
        }
    }
}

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
        Self::in_record(sample.records_of("host").next()?)
    }

    pub fn in_record(record: &'a Record) -> Option<Self> {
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
        builder("host")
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
    /// Its address, if it is of Ethernet.
    pub hardware: Option<String>,
    /// False if it is of a type that needs ARP, and has that turned off.
    pub uses_arp: Option<bool>,
    pub rx_packets: Option<u64>,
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
            hardware: record.text("hardware").map(String::from),
            uses_arp: record.unsigned("uses_arp").map(|flag| flag != 0),
            rx_packets: record.unsigned("rx_packets"),
        })
    }

    pub fn is_set_down(&self) -> bool {
        self.state.as_deref() == Some("disabled")
    }

    pub fn lacks_carrier(&self) -> bool {
        matches!(self.state.as_deref(), Some("down" | "lowerlayerdown"))
    }

    pub fn record(&self) -> Record {
        builder("netdev")
            .key("local_nid", &self.nid.to_string())
            .words("state", self.state.as_ref())
            .words("rdma_state", self.rdma_state.as_ref())
            .words("hardware", self.hardware.as_ref())
            .number("has_address", self.has_address)
            .number("link_downs", self.link_downs)
            .number("mtu", self.mtu)
            .number("uses_arp", self.uses_arp)
            .number("rx_packets", self.rx_packets)
            .build()
    }
}

pub fn versions_record(versions: BTreeMap<String, String>) -> Record {
    with_texts(builder("versions"), &versions)
}

/// The parameters of a kernel module.
pub fn settings_record(module: &str, values: BTreeMap<String, String>) -> Record {
    with_texts(builder("settings").key("module", module), &values)
}

pub fn parameter<'a>(sample: &'a Sample, module: &str, name: &str) -> Option<&'a str> {
    let mut records = sample.records_of("settings");
    records
        .find(|record| record.text("module") == Some(module))?
        .text(name)
}

/// The parameter that says on which port an LND listens.
pub struct Port {
    pub lnd: &'static str,
    pub module: &'static str,
    pub name: &'static str,
    pub default: u16,
}

pub const ACCEPT_PORT: Port = Port {
    lnd: "ksocklnd",
    module: "lnet",
    name: "accept_port",
    default: 988,
};
pub const PORTS: [Port; 2] = [
    ACCEPT_PORT,
    Port {
        lnd: "ko2iblnd",
        module: "ko2iblnd",
        name: "service",
        default: 987,
    },
];

impl Port {
    /// The default, if it was not read.
    pub fn of(&self, sample: &Sample) -> u16 {
        let text = parameter(sample, self.module, self.name);
        text.and_then(|text| text.parse().ok())
            .unwrap_or(self.default)
    }

    /// Among a view's settings.
    pub fn key(&self) -> String {
        format!("{}.{}", self.module, self.name)
    }
}

fn with_texts(builder: RecordBuilder, texts: &BTreeMap<String, String>) -> Record {
    texts
        .iter()
        .fold(builder, |builder, (name, text)| builder.text(name, text))
        .build()
}

/// The names and values in a record of versions or settings.
pub fn texts(record: &Record) -> impl Iterator<Item = (&str, &str)> {
    let fields = record
        .fields()
        .filter(|(field, _)| field.role != lnet_sysfs::Role::Key);
    fields.filter_map(|(field, value)| Some((&*field.name, value.text()?)))
}

pub fn kernel_log_record(error: Option<&std::io::Error>) -> Record {
    let error = error.map(|error| format!("/dev/kmsg: {error}"));
    builder("kernel_log")
        .text("error", &error.unwrap_or_default())
        .build()
}

pub fn why_no_kernel_log(sample: &Sample) -> Option<&str> {
    let error = sample
        .records_of("kernel_log")
        .next()
        .and_then(|record| record.text("error"));
    Some(error.unwrap_or("they were not recorded")).filter(|reason| !reason.is_empty())
}

pub struct KernelMessage {
    pub time: SystemTime,
    /// The kernel's, which counts all its lines since the boot.
    pub sequence: u64,
    pub text: String,
}

impl KernelMessage {
    pub fn of(record: &Record) -> Option<Self> {
        (record.schema().name() == "kernel_message").then_some(())?;
        Some(Self {
            time: UNIX_EPOCH + Duration::from_nanos(record.unsigned("time_ns")?),
            sequence: record.unsigned("sequence")?,
            text: record.text("text")?.into(),
        })
    }

    pub fn record(&self) -> Record {
        let time = self.time.duration_since(UNIX_EPOCH).unwrap_or_default();
        Record::builder("kernel_message", LOG)
            .index("sequence", self.sequence)
            .gauge("time_ns", time.as_nanos().try_into().unwrap_or(i64::MAX))
            .text("text", &self.text)
            .build()
    }
}

/// A line of a bundle's diagnosis.
pub fn diagnosis_record(line: &str) -> Record {
    Record::builder("diagnosis", LOG).text("text", line).build()
}

pub fn diagnosis_line(record: &Record) -> Option<&str> {
    record
        .text("text")
        .filter(|_| record.schema().name() == "diagnosis")
}
