// SPDX-License-Identifier: MIT OR Apache-2.0

//! LNet's own ioctls, the source where the module is not loaded.
//!
//! They check the size of what they fill, unlike LNet's netlink dumps. They know no long NIDs.

mod connections;
mod counters;
mod device;
mod fields;
mod helper;
mod nis;
mod peers;
mod routes;
mod selection;
mod sockets;

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use rustix::io::Errno;

pub use self::connections::ListedConn;
use self::counters::Counters;
use self::device::{Device, Request, long, put, refusal, word};
use self::fields::Records;
use self::nis::Nis;
use self::routes::Routes;
use self::sockets::Sockets;
use crate::sources::modules::SYS_MODULE;
use crate::sources::reading::Reading;
use crate::{Filter, Net, Nid, Release, Result};

const LNET_DIST: Request = Request::data(58);

/// What the node has, and the ioctls cannot give.
#[derive(Default)]
pub(crate) struct Lacks {
    /// NIs with long NIDs, and so the routes too.
    pub(super) long_nis: bool,
    /// Latencies, and the tunables of other LNDs.
    pub(super) fields_of_nis: bool,
    pub(super) long_peer_nis: bool,
}

/// A configured LNet of a release whose ioctls are known.
pub(crate) struct Lnet {
    device: Device,
    counters: Counters,
    nis: Nis,
    pub(super) release: Release,
}

impl Lnet {
    /// `None` without `/dev/lnet`, or for another release. `limit` is the longest wait for an answer.
    pub(crate) fn open(limit: Duration) -> Result<Option<Self>> {
        // In 2.15 the device is libcfs's.
        if !Path::new(SYS_MODULE).join("lnet").exists() {
            return Ok(None);
        }
        let Some(mut device) = Device::open(limit)? else {
            return Ok(None);
        };
        let Some(length) = nis::argument_length(&mut device)? else {
            return Ok(None);
        };
        let (counters, nis) = (
            Counters::read(&mut device)?,
            Nis::read(&mut device, length)?,
        );
        Ok(Some(Self {
            release: Release::of_lnet(length, counters.has_resends()),
            device,
            counters,
            nis,
        }))
    }

    /// Reads what `filter` selects.
    pub(crate) fn read(&mut self, filter: &Filter) -> Result<(Reading, Lacks)> {
        let (mut reading, mut lacks) = (Reading::default(), Lacks::default());
        if !filter.local && !filter.peers {
            return Ok((reading, lacks));
        }
        let mut records = Records::default();
        let routes = Routes::read(&mut self.device)?;
        if filter.local {
            self.counters.add(&mut self.device, &mut records)?;
            let warning = self.nis.add(&mut self.device, self.release, &mut records)?;
            reading.warnings.extend(warning);
            lacks.long_nis = self.nis.has_long_nid();
            // Of a gateway's long NID, the ioctl gives a part.
            if !lacks.long_nis {
                routes.add(&mut records);
                reading.has_routes = Some(!routes.is_empty());
            }
            let is_of_other_lnd = |nid: Nid| !nid.is_loopback() && nid.net().lnd().is_none();
            lacks.fields_of_nis =
                self.release >= Release::V2_17 || self.nis.nids().any(is_of_other_lnd);
        }
        if filter.peers {
            lacks.long_peer_nis =
                peers::add(&mut self.device, filter, &routes.gateways(), &mut records)?;
        }
        reading.records = records.list;
        Ok((reading, lacks))
    }

    /// The NIs of the peer that has this NID, but for long ones.
    pub(crate) fn peer(&mut self, nid: Nid) -> Result<Vec<crate::Record>> {
        let filter = Filter {
            peer: Some(nid),
            ..Filter::default()
        };
        let (gateways, mut records) = (
            Routes::read(&mut self.device)?.gateways(),
            Records::default(),
        );
        peers::add(&mut self.device, &filter, &gateways, &mut records)?;
        Ok(records.list)
    }

    /// The connections that the LNDs list, and warnings of those that they do not.
    pub(crate) fn connections(
        &mut self,
        net: Option<Net>,
    ) -> Result<(Vec<ListedConn>, Vec<String>)> {
        // ko2iblnd leaks a connection when it is asked for one that has a long NID.
        if self.nis.has_long_nid() {
            return Err(crate::Error::NeedsModule(
                "listing connections beside an IPv6 NI",
            ));
        }
        let (mut conns, mut warnings, mut nets) = (Vec::new(), Vec::new(), HashSet::new());
        let (mut left_out, mut sockets) = (Vec::new(), None);
        let is_wanted = |nid: &Nid| !nid.is_loopback() && net.is_none_or(|net| net == nid.net());
        let is_tcp = |nid: &Nid| nid.net().kind() == Net::TCP.kind();
        for nid in self.nis.nids().filter(is_wanted) {
            let mut sharing = self
                .nis
                .nids()
                .filter(|other| is_tcp(other) && other.ip() == nid.ip());
            let listed = match nid.net().type_name() {
                // A socket does not say for which net it is.
                Some("tcp") if sharing.nth(1).is_none() => {
                    sockets.get_or_insert_with(Sockets::read).of(nid)
                }
                Some("o2ib") if nets.insert(nid.net()) => {
                    connections::of(&mut self.device, nid, &mut warnings)?
                }
                _ => None,
            };
            match listed {
                Some(listed) => conns.extend(listed),
                None => left_out.push(nid.to_string()),
            }
        }
        if !left_out.is_empty() {
            warnings.push(format!(
                "without the lnet_sysfs module only tcp NIs and the first NI of an o2ib net list their connections; \
                 those of {} are left out",
                left_out.join(", ")
            ));
        }
        Ok((conns, warnings))
    }

    /// `None` if no NI and no route leads to the NID's net.
    pub(crate) fn distance(&mut self, nid: Nid) -> Result<Option<Distance>> {
        // Unless the NID is this node's, only its net matters.
        let nid4 = nid.to_nid4().unwrap_or(u64::from(nid.net().id()) << 32);
        let (result, answer) = self
            .device
            .one(LNET_DIST, |argument| put(argument, 8, nid4.to_ne_bytes()))?;
        result.map_err(refusal)?;
        Ok(match word(answer, 36) as i32 {
            hops if hops == -Errno::HOSTUNREACH.raw_os_error() => None,
            hops => Some(Distance {
                hops: hops.unsigned_abs(),
                order: word(answer, 40),
                source: Some(Nid::from_nid4(long(answer, 8))).filter(|_| !self.nis.has_long_nid()),
            }),
        })
    }
}

/// How LNet would reach a NID. Lustre prefers the least `hops`, and then the least `order`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Distance {
    /// 0 for this node, 1 for a local net, and one more for each router.
    pub hops: u32,
    /// The place of the NI or the remote net in LNet's configuration.
    pub order: u32,
    /// The first NI on the net that leads there, unless the node has an IPv6 NI.
    pub source: Option<Nid>,
}
