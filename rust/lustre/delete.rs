// SPDX-License-Identifier: GPL-2.0

//! Deletes peers and closes their connections.

use super::{ioctl, is_running, lnd, net_lock::PinnedNi, ni, peer};
use crate::{
    bindings as c,
    os::errno,
    plain::nid::{Nid, Pair},
};
use kernel::prelude::*;

pub(crate) enum Deleted {
    AsAsked,
    /// Lustre has locked the primary NID, so LNet deleted only the others.
    AllButThePrimary,
}

/// Deletes a peer or one of its NIDs, and if that succeeds, closes their connections.
pub(crate) fn delete_peer(primary: Nid, nid: Option<Nid>, force: bool) -> Result<Deleted> {
    let nid = nid.unwrap_or(primary);
    let (short_primary, short_nid) = primary
        .to_short()
        .zip(nid.to_short())
        .ok_or(errno(c::EAFNOSUPPORT))?;
    // LNet takes `ln_api_mutex` uninterruptibly, so first wait for it interruptibly.
    ioctl::wait_for_api_mutex()?;
    if !is_running() {
        return Err(errno(c::ENETDOWN));
    }

    let nids = peer::nids_of(&primary)?;
    let local_nis = ni::scan()?;
    let is_whole_peer = nid == primary;
    let keeps_primary = is_whole_peer && !force && peer::is_primary_locked(&primary);
    ioctl::del_lnet_peer(short_primary, short_nid, force)?;
    let is_deleted = |&member: &Nid| match member == nid {
        true => !keeps_primary,
        false => is_whole_peer,
    };
    for deleted in nids.keys().filter(is_deleted) {
        disconnect_from(local_nis.keys(), deleted)?;
    }
    Ok(if keeps_primary {
        Deleted::AllButThePrimary
    } else {
        Deleted::AsAsked
    })
}

/// Closes every connection to a NID.
pub(crate) fn disconnect(nid: Nid) -> Result {
    disconnect_from(ni::scan()?.keys(), nid)
}

fn disconnect_from(local_nis: impl Iterator<Item = ni::Ni>, peer: Nid) -> Result {
    let on_its_net = local_nis.filter(|local| local.nid.net == peer.net);
    for local in on_its_net {
        if let Some(short) = peer.to_short() {
            if let Ok(ni) = PinnedNi::new(&local.nid) {
                ioctl::del_lnd_peer(&ni, short)?;
            }
        } else if let Some(lnd) = lnd::of_net(peer.net) {
            lnd.close(
                Pair {
                    peer,
                    local: local.nid,
                },
                None,
            );
        }
    }
    Ok(())
}
