// SPDX-License-Identifier: MIT OR Apache-2.0

//! Resets, deletions and disconnects. All need root.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use rustix::io::Errno;

use crate::sources::device::{self, Device};
use crate::sources::modules::{SYS_MODULE, tree_of};
use crate::sources::stock::Lnetctl;
use crate::sources::tree;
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
            let path = tree_of(modules, &module).join("reset");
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
    /// After [`Error::NotClosed`] the deletion is done, and only the NIDs that it names may still
    /// have connections.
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
        let mut deletion = Deletion {
            device,
            stock: Lnetctl::within(self.time_limit()),
            primary,
            peer,
            force,
            not_closed: Vec::new(),
        };
        let mut deleted = Deleted::All;
        if nids.is_empty() || nids.contains(&primary) {
            deleted = deletion.delete(None)?;
        } else {
            for peer_ni in peer.iter().filter(|peer_ni| nids.contains(&peer_ni.nid)) {
                let _ = deletion.delete(Some(peer_ni.nid))?;
            }
        }
        let not_closed = deletion.not_closed;
        if not_closed.is_empty() {
            return Ok(deleted);
        }
        Err(Error::NotClosed {
            nids: not_closed.iter().map(|&(nid, _)| nid).collect(),
            primary_kept: deleted == Deleted::PrimaryKept,
            unsupported: not_closed
                .iter()
                .all(|&(_, errno)| errno == Errno::OPNOTSUPP),
        })
    }

    /// Closes the connection `id`, which must lead to `nid`, or to the peer whose primary that is.
    ///
    /// Its queued sends fail, and LNet can lower the local NI's health for each. The same goes for
    /// the connections that [`Source::delete_peer`] closes.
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
    stock: Lnetctl,
    primary: Nid,
    peer: &'a [PeerNi],
    force: bool,
    not_closed: Vec<(Nid, Errno)>,
}

impl Deletion<'_> {
    /// Deletes one NID, or with `None` the peer.
    fn delete(&mut self, nid: Option<Nid>) -> Result<Deleted> {
        let primary = self.primary;
        match (self.device.delete_peer(primary, nid, self.force), nid) {
            (Ok(false), _) => Ok(Deleted::All),
            (Ok(true), _) => Ok(Deleted::PrimaryKept),
            (Err(Errno::AFNOSUPPORT), _) => self.delete_long(nid),
            // The errno does not say which NID it is for, so each is asked alone. Those that are
            // sure to have been closed are not, as they may have connected again.
            (Err(Errno::OPNOTSUPP), _) => self.disconnect(nid, |nid| {
                nid.is_long() || !matches!(nid.net().type_name(), Some("tcp" | "o2ib"))
            }),
            (Err(Errno::REMOTEIO), _) => self.disconnect(nid, |_| true),
            (Err(Errno::BUSY), _) => Err(Error::Gateway(primary)),
            (Err(Errno::NOENT | Errno::CHILD), Some(nid)) => {
                Err(Error::ForeignNid { nid, primary })
            }
            (Err(Errno::NOENT | Errno::NODEV), _) => Err(Error::NoSuchPeer(primary)),
            (Err(errno), _) => Err(refusal(errno, DELETING)),
        }
    }

    /// LNet lets no module delete a NID longer than 64 bits, but the stock `lnetctl` can.
    fn delete_long(&mut self, nid: Option<Nid>) -> Result<Deleted> {
        if self.has("gateway", 1) {
            return Err(Error::Gateway(self.primary));
        }
        let (primary, secondary) = (self.primary.to_string(), nid.map(|nid| nid.to_string()));
        let mut arguments = vec!["peer", "del", "--prim_nid", &primary];
        arguments.extend(secondary.iter().flat_map(|nid| ["--nid", nid]));
        arguments.extend(self.force.then_some("--force"));
        self.stock.run(&arguments)?;
        self.disconnect(nid, |_| true)
    }

    fn has(&self, field: &str, mask: u64) -> bool {
        let mut values = self.peer.iter().filter_map(|ni| ni.unsigned(field));
        values.any(|bits| bits & mask != 0)
    }

    /// Closes the connections to the chosen NIDs among those that deleting `nid` has deleted.
    fn disconnect(&mut self, nid: Option<Nid>, is_chosen: fn(Nid) -> bool) -> Result<Deleted> {
        // The stock lnetctl reports success either way, and traffic can make the peer anew.
        let kept = nid.is_none() && !self.force && self.has("peer_state", PRIMARY_IS_LOCKED);
        for member in self.peer.iter().map(|peer_ni| peer_ni.nid) {
            let was_deleted = nid.map_or(!kept || member != self.primary, |nid| nid == member);
            if !was_deleted || member.is_loopback() || !is_chosen(member) {
                continue;
            }
            match self.device.disconnect(member) {
                Err(errno @ (Errno::OPNOTSUPP | Errno::REMOTEIO)) => {
                    self.not_closed.push((member, errno));
                }
                result => result.map_err(|errno| refusal(errno, DELETING))?,
            }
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
