// SPDX-License-Identifier: MIT OR Apache-2.0

//! One NID or net.

use std::net::{IpAddr, ToSocketAddrs};
use std::str::FromStr;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::model::nid::Address;
use crate::{Error, Net, Nid, Result};

/// A second more than glibc waits before it asks the next name server.
const LOOK_UP_LIMIT: Duration = Duration::from_secs(6);

impl Nid {
    /// Reads a NID as `libcfs_str2nid()` does, looking a host name up for six seconds at most. IPv6 is accepted too.
    pub fn resolve(text: &str) -> Result<Self> {
        Self::read(text, look_up).map_err(|reason| bad(text, reason))
    }
}

impl FromStr for Nid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::numeric(text).map_err(|reason| bad(text, reason))
    }
}

impl FromStr for Net {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text).map_err(|reason| Error::BadNet {
            text: text.into(),
            reason,
        })
    }
}

fn bad(text: &str, reason: String) -> Error {
    Error::BadNid {
        text: text.into(),
        reason,
    }
}

/// The first IPv4 address of a host, or failing that its first IPv6 address.
fn look_up(host: &str) -> std::result::Result<Address, String> {
    let (host, (sender, answer)) = (host.to_string(), mpsc::channel());
    // getaddrinfo() has no time limit of its own.
    thread::Builder::new()
        .spawn(move || sender.send((host, 0).to_socket_addrs()))
        .map_err(|error| error.to_string())?;
    let found = answer
        .recv_timeout(LOOK_UP_LIMIT)
        .map_err(|_| format!("the resolver did not answer within {LOOK_UP_LIMIT:?}"))?
        .map_err(|error| error.to_string())?;
    match found.map(|socket| socket.ip()).min_by_key(IpAddr::is_ipv6) {
        Some(IpAddr::V4(address)) => Ok(Address::V4(address.into())),
        Some(IpAddr::V6(address)) => Ok(Address::V6(address)),
        None => Err("the host has no address".into()),
    }
}
