// SPDX-License-Identifier: GPL-2.0

//! Deletes peers and closes their connections.

use super::{is_running, lnd, net_lock::PinnedNi, ni, peer};
use crate::{
    bindings as c,
    os::errno,
    plain::nid::{Nid, Pair},
};
use kernel::{bindings as k, error::to_result, prelude::*};

pub(crate) enum Deleted {
    AsAsked,
    /// Lustre has locked the primary NID, so LNet deleted only the others.
    AllButThePrimary,
}

/// Deletes a peer or one of its NIDs, and only if LNet agrees, disconnects them.
pub(crate) fn delete_peer(primary: Nid, nid: Option<Nid>, force: bool) -> Result<Deleted> {
    let nid = nid.unwrap_or(primary);
    if !primary.is_short() || !nid.is_short() {
        return Err(errno(k::EAFNOSUPPORT));
    }
    // LNet takes this mutex uninterruptibly, so a long wait is sat out here.
    // SAFETY: The mutex exists while `lnet` is loaded.
    to_result(unsafe { c::shim_wait_for_api_mutex() })?;
    if !is_running() {
        return Err(errno(k::ENETDOWN));
    }

    let nids = peer::nids_of(&primary)?;
    let local_nis = ni::scan()?;
    let is_whole_peer = nid == primary;
    let keeps_primary = is_whole_peer && !force && peer::is_primary_locked(&primary);
    // SAFETY: It only reads the NIDs.
    to_result(unsafe { c::shim_del_lnet_peer(&mut primary.into(), &mut nid.into(), force) })?;
    let is_deleted = |&member: &Nid| match member == nid {
        true => !keeps_primary,
        false => is_whole_peer,
    };
    for deleted in nids.keys().filter(is_deleted) {
        disconnect_from(local_nis.keys(), deleted);
    }
    Ok(if keeps_primary {
        Deleted::AllButThePrimary
    } else {
        Deleted::AsAsked
    })
}

/// Closes every connection to a NID.
pub(crate) fn disconnect(nid: Nid) -> Result {
    disconnect_from(ni::scan()?.keys(), nid);
    Ok(())
}

fn disconnect_from(local_nis: impl Iterator<Item = ni::Ni>, peer: Nid) {
    let on_its_net = local_nis.filter(|local| local.nid.net == peer.net);
    for local in on_its_net {
        if peer.is_short() {
            // Any LND takes this, and it also gives up connections that are still being made.
            if let Ok(ni) = PinnedNi::new(&local.nid) {
                // SAFETY: The NI is pinned, no lock is held, and the NID is not a wildcard.
                unsafe { c::shim_del_lnd_peer(ni.as_ptr(), &mut peer.into()) };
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
}
