// SPDX-License-Identifier: GPL-2.0

//! The queues of ko2iblnd's threads. Their locks need interrupts off, as `kib_global_lock` has them.

use super::{Locked, O2ib};
use crate::lustre::{
    layout::{kib_data, locks::KibConndLock, part, read, Shared},
    lnd::{Backlog, ThreadQueue},
};

pub(super) const QUEUES: &[ThreadQueue<O2ib>] = &[
    ThreadQueue {
        name: "scheduler",
        is_per_cpt: true,
        read: |data, cpt| {
            let scheduler = part!(data.kib_scheds).get(cpt)?;
            Some(Backlog {
                length: scheduler.locked(|it| &it.ibs_lock, |it| part!(it.ibs_conns).bounded_len()),
                threads: read!(scheduler.ibs_nthreads),
            })
        },
    },
    ThreadQueue {
        name: "connd_close",
        is_per_cpt: false,
        read: |data, _| of_connd(data, |data| part!(data.kib_connd_conns).bounded_len()),
    },
    ThreadQueue {
        name: "connd_free",
        is_per_cpt: false,
        read: |data, _| of_connd(data, |data| part!(data.kib_connd_zombies).bounded_len()),
    },
    ThreadQueue {
        name: "connd_reconnect",
        is_per_cpt: false,
        read: |data, _| {
            of_connd(data, |data| {
                let delayed = part!(data.kib_reconn_wait).bounded_len();
                part!(data.kib_reconn_list)
                    .bounded_len()
                    .saturating_add(delayed)
            })
        },
    },
];

fn of_connd(
    data: &Locked<kib_data>,
    length: fn(&Shared<kib_data, KibConndLock>) -> u32,
) -> Option<Backlog> {
    Some(Backlog {
        length: data.locked(|data| &data.kib_connd_lock, length),
        threads: 1,
    })
}
