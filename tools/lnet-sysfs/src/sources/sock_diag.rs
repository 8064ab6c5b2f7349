// SPDX-License-Identifier: MIT OR Apache-2.0

//! TCP's sockets, as `ss` lists them. This takes no socket's lock, and no privilege.

use std::io;
use std::net::SocketAddr;

use netlink_packet_core::{NLM_F_DUMP, NLM_F_REQUEST, NetlinkMessage, NetlinkPayload};
use netlink_packet_sock_diag::SockDiagMessage;
use netlink_packet_sock_diag::constants::{
    AF_INET, AF_INET6, IPPROTO_TCP, TCP_LISTEN, TCP_SYN_SENT,
};
use netlink_packet_sock_diag::inet::{
    ExtensionFlags, InetRequest, InetResponseHeader, SocketId, StateFlags, Timer,
};
use netlink_sys::{Socket, protocols::NETLINK_SOCK_DIAG};

use crate::{Net, Nid};

/// What a socket does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TcpState {
    /// It accepts connections.
    Listening,
    /// It has sent a SYN.
    Connecting,
    /// It is connected.
    Established,
}

/// A socket of the caller's network namespace.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TcpSocket {
    /// This host's end. An IPv4 address that is mapped into IPv6 is given as IPv4.
    pub near: SocketAddr,
    /// The other end.
    pub far: SocketAddr,
    /// What it does.
    pub state: TcpState,
    /// How often in a row it has timed out, and sent again.
    pub timeouts: u8,
    /// It has bytes to send and none in flight, and asks the peer for room.
    pub is_probing: bool,
    /// The bytes that are not acknowledged, sent or not.
    pub send_queue: u32,
}

impl TcpSocket {
    /// Those that have one of these ports at either end.
    pub fn with_ports(ports: &[u16]) -> io::Result<Vec<Self>> {
        let (netlink, mut found) = (Socket::new(NETLINK_SOCK_DIAG)?, Vec::new());
        for (family, id) in [
            (AF_INET, SocketId::new_v4()),
            (AF_INET6, SocketId::new_v6()),
        ] {
            dump(&netlink, family, id, |header| {
                let id = &header.socket_id;
                if ports.contains(&id.source_port) || ports.contains(&id.destination_port) {
                    found.push(Self::of(header));
                }
            })?;
        }
        Ok(found)
    }

    /// The NID that the other end has, if this is a connection of ksocklnd's on that net.
    pub fn peer_on(&self, net: Net) -> Option<Nid> {
        format!("{}@{net}", self.far.ip()).parse().ok()
    }

    fn of(header: &InetResponseHeader) -> Self {
        let id = &header.socket_id;
        Self {
            near: (id.source_address.to_canonical(), id.source_port).into(),
            far: (id.destination_address.to_canonical(), id.destination_port).into(),
            state: match header.state {
                TCP_LISTEN => TcpState::Listening,
                TCP_SYN_SENT => TcpState::Connecting,
                _ => TcpState::Established,
            },
            timeouts: match header.timer {
                Some(Timer::Retransmit(_, count)) => count,
                _ => 0,
            },
            is_probing: matches!(header.timer, Some(Timer::Probe(_))),
            send_queue: header.send_queue,
        }
    }
}

fn dump(
    netlink: &Socket,
    family: u8,
    socket_id: SocketId,
    mut visit: impl FnMut(&InetResponseHeader),
) -> io::Result<()> {
    let mut request = NetlinkMessage::from(SockDiagMessage::InetRequest(InetRequest {
        family,
        protocol: IPPROTO_TCP,
        extensions: ExtensionFlags::empty(),
        states: StateFlags::LISTEN | StateFlags::SYN_SENT | StateFlags::ESTABLISHED,
        socket_id,
    }));
    request.header.flags = NLM_F_REQUEST | NLM_F_DUMP;
    request.finalize();
    let mut bytes = vec![0; request.buffer_len()];
    request.serialize(&mut bytes);
    netlink.send(&bytes, 0)?;
    loop {
        let (batch, _) = netlink.recv_from_full()?;
        let mut rest = &batch[..];
        while !rest.is_empty() {
            let message = NetlinkMessage::deserialize(rest).map_err(io::Error::other)?;
            match message.payload {
                NetlinkPayload::InnerMessage(SockDiagMessage::InetResponse(response)) => {
                    visit(&response.header)
                }
                NetlinkPayload::Done(done) if done.code == 0 => return Ok(()),
                NetlinkPayload::Done(done) => return Err(io::Error::from_raw_os_error(-done.code)),
                NetlinkPayload::Error(error) => return Err(error.to_io()),
                _ => {}
            }
            let length = (message.header.length as usize).next_multiple_of(4);
            rest = rest.get(length..).unwrap_or_default();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::net::{TcpListener, TcpStream};
    use std::time::Duration;

    use super::*;

    #[test]
    fn both_ends_and_the_listener_are_listed_and_a_full_socket_probes() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let mut sender = TcpStream::connect(address).unwrap();
        let _receiver = listener.accept().unwrap();
        let list = || TcpSocket::with_ports(&[address.port()]).unwrap();
        let mut idle: Vec<_> = list()
            .iter()
            .map(|it| {
                (
                    it.near == address,
                    it.state == TcpState::Listening,
                    it.is_probing,
                )
            })
            .collect();
        idle.sort_unstable();
        assert_eq!(
            idle,
            [
                (false, false, false),
                (true, false, false),
                (true, true, false)
            ]
        );

        sender.set_nonblocking(true).unwrap();
        let full = (0..6000).find_map(|_| {
            while sender.write(&[0; 1 << 16]).is_ok() {}
            std::thread::sleep(Duration::from_millis(10));
            list().into_iter().find(|socket| socket.is_probing)
        });
        let full = full.unwrap();
        assert_eq!(
            (full.near, full.far),
            (sender.local_addr().unwrap(), address)
        );
        assert!(full.send_queue > 0);
    }
}
