// SPDX-License-Identifier: GPL-2.0

//! The queues of ksocklnd's threads.

use super::{Locked, Sock};
use crate::lustre::{
    layout::{
        ksock_nal_data, ksock_sched,
        locks::{KsndConndLock, KsndReaperLock, KssLock},
        part, read, Shared,
    },
    lnd::{Backlog, ThreadQueue},
};

pub(super) const QUEUES: &[ThreadQueue<Sock>] = &[
    ThreadQueue {
        name: "rx",
        is_per_cpt: true,
        read: |data, cpt| of_scheduler(data, cpt, |it| part!(it.kss_rx_conns).bounded_len()),
    },
    ThreadQueue {
        name: "tx",
        is_per_cpt: true,
        read: |data, cpt| of_scheduler(data, cpt, |it| part!(it.kss_tx_conns).bounded_len()),
    },
    ThreadQueue {
        name: "connd_connect",
        is_per_cpt: false,
        read: |data, _| of_connd(data, |data| part!(data.ksnd_connd_routes).bounded_len()),
    },
    ThreadQueue {
        name: "connd_accept",
        is_per_cpt: false,
        read: |data, _| of_connd(data, |data| part!(data.ksnd_connd_connreqs).bounded_len()),
    },
    ThreadQueue {
        name: "connd_connecting",
        is_per_cpt: false,
        read: |data, _| of_connd(data, |data| read!(data.ksnd_connd_connecting)),
    },
    ThreadQueue {
        name: "reaper_enomem",
        is_per_cpt: false,
        read: |data, _| of_reaper(data, |data| part!(data.ksnd_enomem_conns).bounded_len()),
    },
    ThreadQueue {
        name: "reaper_close",
        is_per_cpt: false,
        read: |data, _| of_reaper(data, |data| part!(data.ksnd_deathrow_conns).bounded_len()),
    },
];

type Data = Locked<ksock_nal_data>;
type Length<T, Lock> = fn(&Shared<T, Lock>) -> u32;

fn of_scheduler(data: &Data, cpt: u32, length: Length<ksock_sched, KssLock>) -> Option<Backlog> {
    let scheduler = part!(data.ksnd_schedulers).get(cpt)?;
    Some(Backlog {
        length: scheduler.locked_bh(|it| &it.kss_lock, length),
        threads: read!(scheduler.kss_nthreads),
    })
}

fn of_connd(data: &Data, length: Length<ksock_nal_data, KsndConndLock>) -> Option<Backlog> {
    data.locked_bh(
        |data| &data.ksnd_connd_lock,
        |data| {
            Some(Backlog {
                length: length(data),
                threads: read!(data.ksnd_connd_running),
            })
        },
    )
}

fn of_reaper(data: &Data, length: Length<ksock_nal_data, KsndReaperLock>) -> Option<Backlog> {
    Some(Backlog {
        length: data.locked_bh(|data| &data.ksnd_reaper_lock, length),
        threads: 1,
    })
}
