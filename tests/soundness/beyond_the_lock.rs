// SPDX-License-Identifier: GPL-2.0

//! For `tests/host/soundness.sh`. Only the marked lines are wrong.

use super::{
    layout::{locks::*, *},
    net_lock::NetLock,
};

fn after_the_net_lock(lock: NetLock) -> Option<i32> {
    let ni = lock.nis().next()?;
    drop(lock); // error[E0505]
    Some(read!(ni.ni_healthv))
}

fn after_a_connections_lock(conn: &Shared<kib_conn, KibGlobalLock>) {
    let mut kept = None;
    conn.locked(|conn| &conn.ibc_lock, |conn| kept = Some(conn)); // error[E0521]
}
