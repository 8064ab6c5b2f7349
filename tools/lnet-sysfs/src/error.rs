// SPDX-License-Identifier: MIT OR Apache-2.0

//! What can go wrong.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use crate::Nid;

/// The result of this crate's operations.
pub type Result<T> = std::result::Result<T, Error>;

/// An error. It displays as one line that names the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("{text:?} is not a NID: {reason}")]
    BadNid { text: String, reason: String },
    #[error("{text:?} is not a net: {reason}")]
    BadNet { text: String, reason: &'static str },
    #[error("{0} needs the lnet_sysfs module, which is not loaded")]
    NeedsModule(&'static str),
    #[error("the lnet_sysfs module is not loaded; {0}")]
    NoSource(String),
    #[error("LNet is not loaded")]
    NoLnet,
    #[error("LNet did not answer within {0:?}: something holds its ln_api_mutex")]
    NoAnswer(Duration),
    #[error("there is no /dev/lnet that takes the ioctls of Lustre 2.15 and later")]
    NoIoctls,
    #[error("the peers could not be listed: {0}")]
    NoPeers(String),
    #[error("the lnet_sysfs module has not attached to this LNet (the kernel's log says why)")]
    NotAttached,
    #[error("{0:?} holds no copy of the tree: it has no lnet/statistics")]
    NoTree(PathBuf),
    #[error("{0}: permission denied; it needs root")]
    NotPermitted(&'static str),
    #[error("LNet is not configured")]
    NotConfigured,
    #[error("no peer has the NID {0}")]
    NoSuchPeer(Nid),
    #[error("{nid} is not a primary NID: it belongs to peer {primary}")]
    NotPrimary { nid: Nid, primary: Nid },
    #[error("{nid} is not a NID of peer {primary}")]
    ForeignNid { nid: Nid, primary: Nid },
    #[error("LNet refuses to delete {0}: it is a gateway; delete its routes first")]
    Gateway(Nid),
    #[error(
        "LNet deleted {}, but the connections to {} were not closed: {}",
        if *primary_kept { "all but the peer's locked primary NID" } else { "what was asked" },
        nids.iter().map(Nid::to_string).collect::<Vec<_>>().join(", "),
        if *unsupported { "their LND offers no way to close them" } else { "their LND failed, and the kernel's log has its error" },
    )]
    NotClosed {
        nids: Vec<Nid>,
        primary_kept: bool,
        unsupported: bool,
    },
    #[error("no connection has the id {0}")]
    NoSuchConn(u64),
    #[error("connection {id} does not lead to {nid}")]
    ForeignConn { id: u64, nid: Nid },
    #[error("{0} needs the running kernel, not a copy of the tree or a recording")]
    NotLive(&'static str),
    #[error("the snapshot is not readable: {0}")]
    Snapshot(String),
    #[error("stock lnetctl {command}: {reason}")]
    Stock { command: String, reason: String },
    #[error("stock lnetctl {command}: it printed {mebibytes} MiB, which is the limit")]
    TooMuchOutput { command: String, mebibytes: u64 },
    #[error("{path:?}: {cause}")]
    Io { path: PathBuf, cause: io::Error },
}

impl Error {
    pub(crate) fn io(path: impl Into<PathBuf>, cause: impl Into<io::Error>) -> Self {
        Self::Io {
            path: path.into(),
            cause: cause.into(),
        }
    }
}
