// SPDX-License-Identifier: GPL-2.0

//! Deletes peers and closes their connections.

use super::{ioctl, is_running, lnd, net_lock::PinnedNi, ni, peer, LOOPBACK};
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
///
/// After `EOPNOTSUPP` or `EREMOTEIO` the deletion is done, and so is every close that could be.
pub(crate) fn delete_peer(primary: Nid, nid: Option<Nid>, force: bool) -> Result<Deleted> {
    let nid = nid.unwrap_or(primary);
    let (short_primary, short_nid) = primary
        .to_short()
        .zip(nid.to_short())
        .ok_or(errno(c::EAFNOSUPPORT))?;
    // This wait can be interrupted, so a deletion that finds LNet hung can be killed. It keeps
    // nobody out: LNet then takes `ln_api_mutex` itself, and those waits cannot be interrupted.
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
    let can_be_connected = |member: &Nid| member.net.kind != LOOPBACK;
    let mut outcome = Ok(());
    for deleted in nids.keys().filter(is_deleted).filter(can_be_connected) {
        outcome = outcome.and(disconnect_from(local_nis.keys(), deleted));
    }
    outcome?;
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

/// Tries every local NI, even after an error. That is `EOPNOTSUPP` or `EREMOTEIO`, neither of which
/// LNet gives for a deletion.
fn disconnect_from(local_nis: impl Iterator<Item = ni::Ni>, peer: Nid) -> Result {
    let mut outcome = Ok(());
    for local in local_nis.filter(|local| local.nid.net == peer.net) {
        let local = local.nid;
        match disconnect_pair(Pair { peer, local }) {
            Ok(()) => {}
            Err(error) if error == errno(c::EOPNOTSUPP) => outcome = Err(error),
            Err(error) => {
                pr_notice!(
                    "an LND failed to close connections (error {})\n",
                    error.to_errno()
                );
                outcome = Err(errno(c::EREMOTEIO));
            }
        }
    }
    outcome
}

fn disconnect_pair(pair: Pair) -> Result {
    let Some(short) = pair.peer.to_short() else {
        // `lnd_ctl` takes no such NID, so only an LND that we can walk will do.
        lnd::of_net(pair.peer.net)
            .ok_or(errno(c::EOPNOTSUPP))?
            .close(pair, None);
        return Ok(());
    };
    // An NI that is being deleted closes its connections by itself.
    PinnedNi::new(&pair.local).map_or(Ok(()), |ni| ioctl::del_lnd_peer(&ni, short))
}
