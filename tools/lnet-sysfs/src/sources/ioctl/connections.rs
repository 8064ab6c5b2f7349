// SPDX-License-Identifier: MIT OR Apache-2.0

//! The list of connections that `lctl conn_list` prints.

use rustix::io::Errno;

use super::device::{Device, Request, long, put, word};
use crate::{Error, Net, Nid, Result};

const GET_CONN: Request = Request::data(73);

/// For each entry the LND walks its table from the start, under its global lock.
pub(super) const MOST: usize = 8192;

/// A connection as its LND lists it without the module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListedConn {
    /// The far end.
    pub peer: Nid,
    /// The near end.
    pub local: Nid,
    /// On tcp, what it carries: `any`, `control`, `bulk_in` or `bulk_out`.
    pub kind: Option<&'static str>,
    /// On tcp, the port at the far end.
    pub peer_port: Option<u32>,
    /// On tcp, the partition of its scheduler.
    pub cpt: Option<u32>,
    /// On o2ib, in bytes; 0 on iWARP.
    pub path_mtu: Option<u32>,
}

/// Those of `local`, which must be the first NI of its net. `None` if its LND lists none.
pub(super) fn of(device: &mut Device, local: Nid) -> Result<Option<Vec<ListedConn>>> {
    let is_tcp = local.net().kind() == Net::TCP.kind();
    if !is_tcp && local.net().type_name() != Some("o2ib") {
        return Ok(None);
    }
    let listed = device.indexed(GET_CONN, MOST, |index, argument| {
        put(argument, 28, index.to_ne_bytes());
        put(argument, 32, local.net().id().to_ne_bytes());
    });
    let entries = match listed {
        Err(Error::Io { cause, .. }) if Errno::from_io_error(&cause) == Some(Errno::INVAL) => {
            return Ok(None);
        }
        listed => listed?,
    };
    let conns = entries.iter().map(|entry| {
        let member = |index: usize| word(entry, 36 + 4 * index);
        ListedConn {
            peer: Nid::from_nid4(long(entry, 8)),
            local,
            kind: ["any", "control", "bulk_in", "bulk_out"]
                .get(member(3) as usize)
                .copied()
                .filter(|_| is_tcp),
            peer_port: is_tcp.then(|| member(1)),
            cpt: is_tcp.then(|| member(4)),
            path_mtu: (!is_tcp).then(|| member(0)),
        }
    });
    Ok(Some(conns.collect()))
}
