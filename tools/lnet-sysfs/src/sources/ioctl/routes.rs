// SPDX-License-Identifier: MIT OR Apache-2.0

//! Routes and their gateways.

use std::collections::{BTreeMap, HashSet};

use super::device::{Device, Request, long, put, word};
use super::fields::{Fields, Member, Records};
use super::peers::{self, Peer};
use crate::{Net, Nid, Result};

const GET_ROUTE: Request = Request::config(83, 184);
const FLAGS: usize = 36;
const ALIVE: u32 = 1;
const MULTI_HOP: u32 = 2;
/// From 2.17 LNet leaves this member as it was.
const SENSITIVITY: usize = 40;
/// `LNET_PEER_ROUTER_ENABLED`
const ROUTER_ENABLED: u32 = 4;

/// Each route's `struct lnet_ioctl_config_data`, and the peer of each gateway's NID.
pub(super) struct Routes {
    routes: Vec<Vec<u8>>,
    peers: BTreeMap<u64, Peer>,
}

impl Routes {
    pub(super) fn read(device: &mut Device) -> Result<Self> {
        let mut routes = device.indexed(
            GET_ROUTE,
            |_| usize::MAX,
            |index, argument| {
                put(argument, 12, index.to_ne_bytes());
                put(argument, SENSITIVITY, u32::MAX.to_ne_bytes());
            },
        )?;
        // A route that is added meanwhile moves the rest up a place.
        let mut seen = HashSet::new();
        routes.retain(|route| seen.insert((word(route, 8), long(route, 16))));
        let mut nids: Vec<_> = routes.iter().map(|route| long(route, 16)).collect();
        nids.sort_unstable();
        nids.dedup();
        let mut found = BTreeMap::new();
        for nids in nids.chunks(peers::AT_ONCE) {
            found.extend(peers::read(device, nids)?);
        }
        Ok(Self {
            routes,
            peers: found,
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.routes.is_empty()
    }

    /// Their primary NIDs.
    pub(super) fn gateways(&self) -> HashSet<u64> {
        self.peers.values().map(Peer::primary).collect()
    }

    pub(super) fn add(&self, records: &mut Records) {
        let mut gateways = BTreeMap::new();
        for route in &self.routes {
            let flags = word(route, FLAGS);
            let mut fields = Fields::of("route");
            fields
                .text("net", Net::from_id(word(route, 8)).to_string())
                .text("gateway", Nid::from_nid4(long(route, 16)).to_string())
                .members(route, 28, Member::I32, &["hop"])
                .members(route, 32, Member::U32, &["priority"])
                .known(
                    "health_sensitivity",
                    Some(word(route, SENSITIVITY)).filter(|value| *value != u32::MAX),
                )
                .text("state", if flags & ALIVE != 0 { "up" } else { "down" })
                .text(
                    "type",
                    if flags & MULTI_HOP != 0 {
                        "multi-hop"
                    } else {
                        "single-hop"
                    },
                );
            if let Some(peer) = self.peers.get(&long(route, 16)) {
                fields.text(
                    "gateway_primary_nid",
                    Nid::from_nid4(peer.primary()).to_string(),
                );
                let (_, count, is_alive) =
                    gateways
                        .entry(peer.primary())
                        .or_insert((peer.state(), 0, false));
                *count += 1;
                *is_alive |= flags & ALIVE != 0;
            }
            records.add(&fields);
        }
        for (primary, (state, count, is_alive)) in gateways {
            // A route needs a live gateway, but can be down for other reasons.
            records.add(
                Fields::of("gateway")
                    .text("primary_nid", Nid::from_nid4(primary).to_string())
                    .known("alive", is_alive.then_some(1))
                    .number("routing", state & ROUTER_ENABLED != 0)
                    .number("routes", count),
            );
        }
    }
}
