// SPDX-License-Identifier: MIT OR Apache-2.0

//! Finds ksocklnd's sockets that are stuck. With the module, its own files say more.

use std::cmp::Reverse;

use lnet_diagnosis::model::system::sockets::{StuckSocket, Trouble};
use lnet_diagnosis::model::system::{self, ACCEPT_PORT};
use lnet_sysfs::{Ni, Origin, Sample, TcpSocket, TcpState};

/// In one sample.
const MOST: usize = 256;

/// `nis` are those that are in this network namespace.
pub fn stuck(sample: &Sample, nis: &[&Ni]) -> Vec<StuckSocket> {
    let nids = nis.iter().map(|ni| ni.nid);
    let nids: Vec<_> = nids
        .filter(|nid| nid.net().lnd() == Some("ksocklnd"))
        .collect();
    if sample.origin != Origin::Stock || nids.is_empty() {
        return Vec::new();
    }
    let usual = ACCEPT_PORT.of(sample);
    let bulk = system::parameter(sample, "lnet", "accept_port_bulk").and_then(|it| it.parse().ok());
    let sockets = TcpSocket::with_ports(&[usual, bulk.unwrap_or(usual)]).unwrap_or_default();
    let stuck = sockets.iter().filter_map(|socket| {
        let trouble = match socket.state {
            TcpState::Connecting if socket.timeouts > 0 => Trouble::Connecting,
            TcpState::Established if socket.timeouts > 0 => Trouble::Retransmitting,
            TcpState::Established if socket.is_probing => Trouble::Probing,
            _ => return None,
        };
        // A socket does not say for which net it is.
        let mut own = nids.iter().filter(|nid| nid.ip() == Some(socket.near.ip()));
        let local = *own.next().filter(|_| own.next().is_none())?;
        Some(StuckSocket {
            local,
            peer: socket.peer_on(local.net())?,
            local_port: socket.near.port().into(),
            peer_port: socket.far.port().into(),
            trouble,
            timeouts: socket.timeouts.into(),
            bytes: socket.send_queue.into(),
        })
    });
    // The same ones should be kept in each sample. Connects are mostly to clients that are off.
    let mut stuck: Vec<_> = stuck.collect();
    stuck.sort_by_key(|it| {
        (
            it.trouble == Trouble::Connecting,
            it.peer,
            Reverse(it.bytes),
        )
    });
    stuck.truncate(MOST);
    stuck
}
