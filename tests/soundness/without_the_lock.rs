// SPDX-License-Identifier: GPL-2.0

//! For `tests/host/soundness.sh`. Only the marked lines are wrong.

use super::layout::{locks::*, *};
use crate::plain::queue::{Queue, Slot};

fn in_a_kprobe_handler((conn, _): Views<'_, hooked::kiblnd_connreq_done>) -> Option<()> {
    let conn = conn?;
    let peer = read!(conn.ibc_peer)?;
    read!(conn.ibc_state);
    part!(peer.ibp_conns); // error[E0308]
    part!(conn.ibc_tx_queue); // error[E0308]
    conn.locked(|conn| &conn.ibc_lock, |_| ()); // error[E0308]
    None
}

fn under_the_global_lock(conn: &Shared<kib_conn, KibGlobalLock>) {
    read!(conn.ibc_credits);
    part!(conn.ibc_tx_queue); // error[E0277]
}

fn under_a_connections_lock(conn: &Shared<kib_conn, IbcLock>) -> Option<()> {
    part!(conn.ibc_tx_queue).len();
    let peer = read!(conn.ibc_peer)?;
    part!(peer.ibp_conns); // error[E0308]
    None
}

fn under_another_partition(ni: &Shared<lnet_peer_ni, AnyCpt>) {
    read!(ni.lpni_healthv);
    part!(ni.lpni_rtr_pref_nids); // error[E0277]
    part!(ni.lpni_mintxcredits).write(0); // error[E0599]
}

fn protocol_state(ni: &Shared<lnet_peer_ni, PeerNiLock>) {
    part!(ni.lpni_mintxcredits).write(0);
    part!(ni.lpni_txcredits).write(0); // error[E0599]
}

fn the_wrong_link(peer: &Shared<lnet_peer_net, AnyCpt>) {
    let nis = part!(peer.lpn_peer_nis);
    nis.entries(|ni| &ni.lpni_peer_nis).count();
    nis.entries(|ni| &ni.lpni_hashlist).count(); // error[E0308]
}

fn not_lustres(ni: &Shared<lnet_ni, AnyCpt>, ours: &[(u32,)]) {
    read!(ni.ni_invented); // error[E0609]
    read!(ours.len); // error[E0599]
}

fn with_bottom_halves_on(data: &Shared<ksock_nal_data, KsndGlobalLock>) {
    data.locked_bh(|data| &data.ksnd_reaper_lock, |_| ());
    data.locked(|data| &data.ksnd_reaper_lock, |_| ()); // error[E0277]
}

fn another_lnds_data(message: &Shared<lnet_msg, KibGlobalLock>) -> Option<()> {
    let ni = read!(message.msg_rxni)?;
    read!(ni.ni_data); // error[E0277]
    None
}

fn two_queues(slots: &[Slot<u8>]) {
    Queue::new(slots); // error[E0277]
}
