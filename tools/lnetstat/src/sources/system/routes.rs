// SPDX-License-Identifier: MIT OR Apache-2.0

//! Asks Linux how it would send to the peers that messages wait for. Nothing is sent.

use std::collections::HashSet;
use std::net::IpAddr;
use std::path::Path;

use lnet_diagnosis::limits::YOUNGEST_WAIT;
use lnet_diagnosis::model::levels::{in_flight, is_positive, is_unhealthy};
use lnet_diagnosis::model::system::ACCEPT_PORT;
use lnet_diagnosis::model::system::ip::IpPath;
use lnet_diagnosis::model::system::sockets::StuckSocket;
use lnet_sysfs::{Ni, Nid, Origin, Sample};
use netlink_packet_core::{NLM_F_REQUEST, NetlinkMessage, NetlinkPayload};
use netlink_packet_route::route::{RouteAddress, RouteAttribute, RouteMessage};
use netlink_packet_route::{AddressFamily, RouteNetlinkMessage};
use netlink_sys::{Socket, protocols::NETLINK_ROUTE};

use super::files::{entries, interface_of, number};

/// In one sample. A fault of the IP stack seldom spares a peer, so a few show it.
const MOST_PATHS: usize = 32;
const ROCE_PORT: u16 = 4791;

/// `nis` are those that are in this network namespace.
pub fn paths(sample: &Sample, nis: &[&Ni], stuck: &[StuckSocket]) -> Option<Vec<IpPath>> {
    let socket = Socket::new(NETLINK_ROUTE).ok()?;
    let mut seen = HashSet::new();
    let of_sockets = stuck.iter().map(|it| (it.peer, Some(it.local)));
    let pairs = of_sockets
        .chain(waited_for(sample))
        .flat_map(|(peer, local)| {
            let from = nis.iter().filter(move |ni| {
                ni.nid.net() == peer.net() && local.is_none_or(|local| local == ni.nid)
            });
            from.map(move |ni| (*ni, peer))
        });
    let pairs =
        pairs.filter(|(ni, peer)| sample.ni(*peer).is_none() && seen.insert((ni.nid, *peer)));
    let (paths, port) = (pairs.take(MOST_PATHS), ACCEPT_PORT.of(sample));
    Some(
        paths
            .filter_map(|(ni, peer)| path(&socket, ni, peer, port))
            .collect(),
    )
}

/// Each peer NID, with the local one if that is known. Those that were connected are first.
fn waited_for(sample: &Sample) -> impl Iterator<Item = (Nid, Option<Nid>)> {
    let youngest = YOUNGEST_WAIT.as_millis() as u64;
    let conns = (sample.conns.iter())
        .filter(move |conn| conn.oldest_msg_ms() >= Some(youngest) || is_positive(conn.backoff()));
    let unconnected = (sample.lnd_peers.iter()).filter(|pair| pair.active_conns() == Some(0));
    let mut failed: Vec<_> = sample.failed_peers.iter().collect();
    failed.retain(|pair| sample.conns_of(pair.peer, pair.local).is_empty());
    failed.sort_by_cached_key(|pair| std::cmp::Reverse(pair.last_error_time()));
    let pairs = unconnected.chain(failed);
    let without_module = (sample.peer_nis.iter())
        .take_while(|_| sample.origin == Origin::Stock)
        .filter(|ni| is_positive(in_flight(ni)) || is_unhealthy(ni.health_value()));
    (conns.map(|conn| (conn.peer, Some(conn.local))))
        .chain(pairs.map(|pair| (pair.peer, Some(pair.local))))
        .chain(without_module.map(|ni| (ni.nid, None)))
}

fn path(socket: &Socket, ni: &Ni, peer: Nid, accept_port: u16) -> Option<IpPath> {
    let (ends, name) = ([ni.nid.ip()?, peer.ip()?], interface_of(ni)?);
    let index = index_of(&Path::new("/sys/class/net").join(name))?;
    let is_rdma = ni.nid.net().lnd() == Some("ko2iblnd");
    let (protocol, port) = match is_rdma {
        true => (libc::IPPROTO_UDP, ROCE_PORT),
        false => (libc::IPPROTO_TCP, accept_port),
    };
    let icmp = match ends[0] {
        IpAddr::V4(_) => libc::IPPROTO_ICMP,
        IpAddr::V6(_) => libc::IPPROTO_ICMPV6,
    };
    let icmp = || RouteAttribute::IpProto(icmp as u8);
    let of_port = [
        RouteAttribute::IpProto(protocol as u8),
        RouteAttribute::Dport(port),
    ];
    let plain = look_up(socket, ends, [icmp()])?;
    // RDMA binds to the interface, and so needs no route to a neighbour.
    let route = match is_rdma {
        true => look_up(socket, ends, [icmp(), RouteAttribute::Oif(index)])?,
        false => plain,
    };
    let other = plain.ok().and_then(|hop| hop.interface);
    let other = other.filter(|other| *other != index && ends[0].is_ipv4() && is_strict(name));
    Some(IpPath {
        local: ni.nid,
        peer,
        errno: route.err().map(i64::from),
        is_filtered: plain.is_ok() && look_up(socket, ends, of_port)?.is_err(),
        other_interface: other.and_then(name_of),
        gateway: route.ok().and_then(|hop| hop.gateway),
        neighbour: None,
        hardware: None,
    })
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Hop {
    interface: Option<u32>,
    gateway: Option<IpAddr>,
}

/// As `ip route get`, which takes no RTNL lock. An error is a negative errno.
fn look_up(
    socket: &Socket,
    [from, to]: [IpAddr; 2],
    more: impl IntoIterator<Item = RouteAttribute>,
) -> Option<Result<Hop, i32>> {
    let mut route = RouteMessage::default();
    let (family, bits) = match to {
        IpAddr::V4(_) => (AddressFamily::Inet, 32),
        IpAddr::V6(_) => (AddressFamily::Inet6, 128),
    };
    route.header.address_family = family;
    route.header.source_prefix_length = bits;
    route.header.destination_prefix_length = bits;
    route.attributes = vec![
        RouteAttribute::Source(from.into()),
        RouteAttribute::Destination(to.into()),
    ];
    route.attributes.extend(more);
    let mut request = NetlinkMessage::from(RouteNetlinkMessage::GetRoute(route));
    request.header.flags = NLM_F_REQUEST;
    request.finalize();
    let mut bytes = vec![0; request.buffer_len()];
    request.serialize(&mut bytes);
    socket.send(&bytes, 0).ok()?;
    let (reply, _) = socket.recv_from_full().ok()?;
    match NetlinkMessage::deserialize(&reply).ok()?.payload {
        NetlinkPayload::Error(error) => Some(Err(error.code?.get())),
        NetlinkPayload::InnerMessage(RouteNetlinkMessage::NewRoute(route)) => {
            let mut hop = Hop::default();
            for attribute in route.attributes {
                match attribute {
                    RouteAttribute::Oif(index) => hop.interface = Some(index),
                    RouteAttribute::Gateway(RouteAddress::Inet(it)) => {
                        hop.gateway = Some(it.into())
                    }
                    RouteAttribute::Gateway(RouteAddress::Inet6(it)) => {
                        hop.gateway = Some(it.into())
                    }
                    _ => {}
                }
            }
            Some(Ok(hop))
        }
        _ => None,
    }
}

/// Linux goes by the larger of the two values.
fn is_strict(name: &str) -> bool {
    let value = |name| {
        number(
            &Path::new("/proc/sys/net/ipv4/conf")
                .join(name)
                .join("rp_filter"),
        )
    };
    value("all").max(value(name)) == Some(1)
}

fn index_of(directory: &Path) -> Option<u32> {
    number(&directory.join("ifindex"))?.try_into().ok()
}

fn name_of(index: u32) -> Option<String> {
    let found = entries(Path::new("/sys/class/net")).find(|it| index_of(it) == Some(index))?;
    Some(found.file_name()?.to_string_lossy().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loopback_is_reached_directly_and_an_absent_interface_is_an_error() {
        let (socket, ends) = (
            Socket::new(NETLINK_ROUTE).unwrap(),
            [[127, 0, 0, 1].into(); 2],
        );
        let direct = Hop {
            interface: Some(1),
            gateway: None,
        };
        assert_eq!(look_up(&socket, ends, []), Some(Ok(direct)));
        let absent = [RouteAttribute::Oif(i32::MAX as u32)];
        assert_eq!(look_up(&socket, ends, absent), Some(Err(-libc::ENODEV)));
    }
}
