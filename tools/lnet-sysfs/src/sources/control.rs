// SPDX-License-Identifier: MIT OR Apache-2.0

//! Resets, deletions and disconnects. All need root.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use rustix::io::Errno;

use crate::sources::device::{self, Device};
use crate::sources::source::SYS_MODULE;
use crate::sources::{stock, tree};
use crate::{Error, Filter, Nid, PeerNi, Result, Source};

/// `LNET_PEER_LOCK_PRIMARY`, in `peer_state`.
const PRIMARY_IS_LOCKED: u64 = 1 << 20;

/// What [`Source::delete_peer`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Deleted {
    /// All that was asked.
    All,
    /// Lustre has locked the primary NID, so LNet kept that and deleted the others.
    PrimaryKept,
}

/// What [`Source::close_connection`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closed {
    /// The connection is closing, and no other.
    Alone,
    /// socklnd closes its other connections to this NID as well.
    WithSiblings(Nid),
}

impl Source {
    /// Zeroes the counters and re-arms the water marks of LNet and of every driver.
    pub fn reset(&self) -> Result<()> {
        const ACTION: &str = "resetting the statistics";
        self.require_module(ACTION)?;
        let modules = Path::new(SYS_MODULE);
        for module in ["lnet".into()].into_iter().chain(tree::lnds(modules)) {
            let path = tree::tree_of(modules, &module).join("reset");
            match File::options()
                .write(true)
                .open(&path)
                .and_then(|mut file| file.write_all(b"1\n"))
            {
                Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                    return Err(Error::NotPermitted(ACTION));
                }
                Err(error) if module == "lnet" || !tree::has_gone(&error) => {
                    return Err(Error::io(path, error));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Deletes `nids` from a peer, or the whole peer if there are none or the primary is among
    /// them, and closes every connection to what was deleted. `force` overrides a locked primary.
    ///
    /// If one of `nids` is not the peer's, or LNet refuses the first, nothing is changed.
    pub fn delete_peer(&self, primary: Nid, nids: &[Nid], force: bool) -> Result<Deleted> {
        let device = self.device(DELETING)?;
        let sample = Self::new().sample(&Filter {
            peers: true,
            peer: Some(primary),
            ..Filter::local()
        })?;
        let peer = &sample.peer_nis[..];
        match peer.first() {
            None if !sample.configured() => return Err(Error::NotConfigured),
            None => return Err(Error::NoSuchPeer(primary)),
            Some(found) if found.primary != primary => {
                return Err(Error::NotPrimary {
                    nid: primary,
                    primary: found.primary,
                });
            }
            Some(_) => {}
        }
        let is_peers = |nid: Nid| nid == primary || peer.iter().any(|peer_ni| peer_ni.nid == nid);
        if let Some(&nid) = nids.iter().find(|nid| !is_peers(**nid)) {
            return Err(Error::ForeignNid { nid, primary });
        }
        let deletion = Deletion {
            device,
            primary,
            peer,
            force,
        };
        if nids.is_empty() || nids.contains(&primary) {
            return deletion.delete(None);
        }
        for peer_ni in peer.iter().filter(|peer_ni| nids.contains(&peer_ni.nid)) {
            let _ = deletion.delete(Some(peer_ni.nid))?;
        }
        Ok(Deleted::All)
    }

    /// Closes the connection `id`, which must lead to `nid`, or to the peer whose primary that is.
    pub fn close_connection(&self, nid: Nid, id: u64) -> Result<Closed> {
        const ACTION: &str = "closing a connection";
        let device = self.device(ACTION)?;
        let sample = Self::new().sample(&Filter {
            peers: true,
            conns: true,
            peer: Some(nid),
            ..Filter::default()
        })?;
        let conn = sample.conns.iter().find(|conn| conn.id == id);
        let target = conn
            .filter(|_| !sample.peer(nid).is_empty())
            .map_or(nid, |conn| conn.peer);
        device.close_conn(target, id).map_err(|errno| match errno {
            Errno::NOENT => Error::NoSuchConn(id),
            Errno::XDEV => Error::ForeignConn { id, nid },
            _ => refusal(errno, ACTION),
        })?;
        let is_tcp = target.net().type_name() == Some("tcp");
        Ok(if is_tcp {
            Closed::WithSiblings(target)
        } else {
            Closed::Alone
        })
    }
}

const DELETING: &str = "deleting a peer";

struct Deletion<'a> {
    device: Device,
    primary: Nid,
    peer: &'a [PeerNi],
    force: bool,
}

impl Deletion<'_> {
    /// Deletes one NID, or with `None` the peer.
    fn delete(&self, nid: Option<Nid>) -> Result<Deleted> {
        let primary = self.primary;
        match (self.device.delete_peer(primary, nid, self.force), nid) {
            (Ok(false), _) => Ok(Deleted::All),
            (Ok(true), _) => Ok(Deleted::PrimaryKept),
            (Err(Errno::AFNOSUPPORT), _) => self.delete_long(nid),
            (Err(Errno::BUSY), _) => Err(Error::Gateway(primary)),
            (Err(Errno::NOENT | Errno::CHILD), Some(nid)) => {
                Err(Error::ForeignNid { nid, primary })
            }
            (Err(Errno::NOENT | Errno::NODEV), _) => Err(Error::NoSuchPeer(primary)),
            (Err(errno), _) => Err(refusal(errno, DELETING)),
        }
    }

    /// LNet lets no module delete a NID longer than 64 bits, but the stock `lnetctl` can.
    fn delete_long(&self, nid: Option<Nid>) -> Result<Deleted> {
        let has = |field, mask: u64| {
            self.peer
                .iter()
                .any(|ni| ni.unsigned(field).is_some_and(|bits| bits & mask != 0))
        };
        if has("gateway", 1) {
            return Err(Error::Gateway(self.primary));
        }
        let (primary, secondary) = (self.primary.to_string(), nid.map(|nid| nid.to_string()));
        let mut arguments = vec!["peer", "del", "--prim_nid", &primary];
        arguments.extend(secondary.iter().flat_map(|nid| ["--nid", nid]));
        arguments.extend(self.force.then_some("--force"));
        stock::run(&arguments)?;

        // The stock lnetctl reports success either way, and traffic can make the peer anew.
        let kept = nid.is_none() && !self.force && has("peer_state", PRIMARY_IS_LOCKED);
        let was_deleted = |candidate: &Nid| {
            nid.map_or(!kept || *candidate != self.primary, |nid| nid == *candidate)
        };
        for deleted in self
            .peer
            .iter()
            .map(|peer_ni| peer_ni.nid)
            .filter(was_deleted)
        {
            self.device
                .disconnect(deleted)
                .map_err(|errno| refusal(errno, DELETING))?;
        }
        Ok(if kept {
            Deleted::PrimaryKept
        } else {
            Deleted::All
        })
    }
}

fn refusal(errno: Errno, action: &'static str) -> Error {
    match errno {
        Errno::PERM | Errno::ACCESS => Error::NotPermitted(action),
        Errno::NETDOWN => Error::NotConfigured,
        _ => Error::io(device::PATH, errno),
    }
}
