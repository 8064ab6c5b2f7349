// SPDX-License-Identifier: MIT OR Apache-2.0

//! ksocklnd's connections, as Linux lists their sockets.
//!
//! The LND's own list follows a connection's pointer to its socket without a reference, and so
//! can oops the node if that connection closes meanwhile.

use std::fs;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use super::ListedConn;
use crate::Nid;
use crate::sources::modules::SYS_MODULE;

const ESTABLISHED: &str = "01";
const LISTENING: &str = "0A";

/// The two ends of each connection that has one of LNet's ports.
#[derive(Default)]
pub(super) struct Sockets {
    established: Vec<[SocketAddr; 2]>,
    /// Without that, LNet is in another network namespace, or accepts no connections.
    has_acceptor: bool,
}

impl Sockets {
    pub(super) fn read() -> Self {
        let text = |path: &str| fs::read_to_string(path).unwrap_or_default();
        let port = |name| {
            text(&format!("{SYS_MODULE}/lnet/parameters/{name}"))
                .trim()
                .parse()
                .ok()
        };
        let ports = ["accept_port", "accept_port_bulk"].map(port);
        Self::parse(&(text("/proc/net/tcp") + &text("/proc/net/tcp6")), &ports)
    }

    fn parse(table: &str, ports: &[Option<u16>]) -> Self {
        let mut sockets = Self::default();
        for line in table.lines() {
            let mut words = line.split_whitespace().skip(1);
            let [Some(near), Some(far)] = [(); 2].map(|()| end(words.next()?)) else {
                continue;
            };
            if [near, far]
                .iter()
                .any(|end| ports.contains(&Some(end.port())))
            {
                match words.next() {
                    Some(ESTABLISHED) => sockets.established.push([near, far]),
                    Some(LISTENING) => sockets.has_acceptor = true,
                    _ => {}
                }
            }
        }
        sockets
    }

    /// `None` if LNet's sockets cannot be seen from here.
    pub(super) fn of(&self, local: Nid) -> Option<Vec<ListedConn>> {
        let own = self
            .established
            .iter()
            .filter(|[near, _]| Some(near.ip()) == local.ip());
        let conns = own.filter_map(|[_, far]| {
            Some(ListedConn {
                peer: format!("{}@{}", far.ip(), local.net()).parse().ok()?,
                local,
                kind: None,
                peer_port: Some(far.port().into()),
                cpt: None,
                path_mtu: None,
            })
        });
        let conns: Vec<_> = conns.collect();
        (self.has_acceptor || !conns.is_empty()).then_some(conns)
    }
}

/// Each word of the address is printed as the processor reads it.
fn end(text: &str) -> Option<SocketAddr> {
    let (address, port) = text.split_once(':')?;
    let word = |at: usize| {
        Some(
            u32::from_str_radix(address.get(at..at + 8)?, 16)
                .ok()?
                .to_ne_bytes(),
        )
    };
    let address = match address.len() {
        8 => IpAddr::V4(Ipv4Addr::from(word(0)?)),
        _ => {
            let bytes: [u8; 16] = [word(0)?, word(8)?, word(16)?, word(24)?]
                .concat()
                .try_into()
                .ok()?;
            Ipv6Addr::from(bytes).to_canonical()
        }
    };
    Some(SocketAddr::new(
        address,
        u16::from_str_radix(port, 16).ok()?,
    ))
}
