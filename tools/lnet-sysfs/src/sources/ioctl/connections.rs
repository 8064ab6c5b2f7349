// SPDX-License-Identifier: MIT OR Apache-2.0

//! The list of connections that `lctl conn_list` prints, and how ko2iblnd gives it.

use std::time::{Duration, Instant};

use rustix::io::Errno;

use super::device::{Device, Request, long, put, word};
use crate::{Error, Nid, Result};

const GET_CONN: Request = Request::data(73);

/// For each entry ko2iblnd walks its table from the start, with interrupts off. So after this many
/// the list ends by time, which keeps the last walk short.
const FEWEST: usize = 256;
const LONGEST: Duration = Duration::from_millis(250);

/// A connection as its LND lists it without the module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListedConn {
    /// The far end.
    pub peer: Nid,
    /// The near end.
    pub local: Nid,
    /// What a tcp connection carries. Only the module can tell that safely, so this is `None`.
    pub kind: Option<&'static str>,
    /// On tcp, the port at the far end.
    pub peer_port: Option<u32>,
    /// The partition of its scheduler, which is `None` for the same reason.
    pub cpt: Option<u32>,
    /// On o2ib, in bytes; 0 on iWARP.
    pub path_mtu: Option<u32>,
}

/// Those of `local`, which must be the first NI of an o2ib net. `None` if its LND lists none.
pub(super) fn of(
    device: &mut Device,
    local: Nid,
    warnings: &mut Vec<String>,
) -> Result<Option<Vec<ListedConn>>> {
    let (start, mut is_whole) = (Instant::now(), true);
    let more = |count| {
        is_whole = count < FEWEST || start.elapsed() < LONGEST;
        if is_whole { usize::MAX } else { 0 }
    };
    let listed = device.indexed(GET_CONN, more, |index, argument| {
        put(argument, 28, index.to_ne_bytes());
        put(argument, 32, local.net().id().to_ne_bytes());
    });
    let entries = match listed {
        Err(Error::Io { cause, .. }) if Errno::from_io_error(&cause) == Some(Errno::INVAL) => {
            return Ok(None);
        }
        listed => listed?,
    };
    if !is_whole {
        warnings.push(format!(
            "only the first {} connections of {local} are listed, as asking for more would hold up its traffic",
            entries.len()
        ));
    }
    let conns = entries.iter().map(|entry| ListedConn {
        peer: Nid::from_nid4(long(entry, 8)),
        local,
        kind: None,
        peer_port: None,
        cpt: None,
        path_mtu: Some(word(entry, 36)),
    });
    Ok(Some(conns.collect()))
}
