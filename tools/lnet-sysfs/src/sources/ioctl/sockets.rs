// SPDX-License-Identifier: MIT OR Apache-2.0

//! ksocklnd's connections, as Linux lists their sockets.
//!
//! The LND's own list follows a connection's pointer to its socket without a reference, and so
//! can oops the node if that connection closes meanwhile.

use std::fs;

use super::ListedConn;
use crate::Nid;
use crate::sources::modules::SYS_MODULE;
use crate::sources::sock_diag::{TcpSocket, TcpState};

/// Those that have one of LNet's ports. There are none if Linux does not list them.
pub(super) struct Sockets(Vec<TcpSocket>);

impl Sockets {
    pub(super) fn read() -> Self {
        let port = |name| {
            let text = fs::read_to_string(format!("{SYS_MODULE}/lnet/parameters/{name}"));
            text.ok()?.trim().parse().ok()
        };
        let ports: Vec<_> = ["accept_port", "accept_port_bulk"]
            .into_iter()
            .filter_map(port)
            .collect();
        Self(TcpSocket::with_ports(&ports).unwrap_or_default())
    }

    /// `None` if LNet's sockets cannot be seen from here.
    pub(super) fn of(&self, local: Nid) -> Option<Vec<ListedConn>> {
        let own = self.0.iter().filter(|socket| {
            socket.state == TcpState::Established && Some(socket.near.ip()) == local.ip()
        });
        let conns = own.filter_map(|socket| {
            Some(ListedConn {
                peer: socket.peer_on(local.net())?,
                local,
                kind: None,
                peer_port: Some(socket.far.port().into()),
                cpt: None,
                path_mtu: None,
            })
        });
        let conns: Vec<_> = conns.collect();
        // Without an acceptor, LNet is in another network namespace, or accepts no connections.
        let has_acceptor = self
            .0
            .iter()
            .any(|socket| socket.state == TcpState::Listening);
        (has_acceptor || !conns.is_empty()).then_some(conns)
    }
}
