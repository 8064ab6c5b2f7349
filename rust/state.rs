// SPDX-License-Identifier: GPL-2.0

//! What the files, the device and the worker share, and the tables that publish it.

use crate::{
    changes::Changes,
    lustre::{
        self,
        lnd::{LNDS, LND_COUNT},
    },
    plain::{
        sink::Sink,
        table::{object, table, Object, Table},
    },
    tracker::{ConnTracker, TOTALS},
};
use core::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use kernel::prelude::*;

#[pin_data]
pub(crate) struct State {
    #[pin]
    pub(crate) tracker: ConnTracker,
    #[pin]
    pub(crate) changes: Changes,
    pub(crate) status: Status,
}

#[derive(Default)]
pub(crate) struct Status {
    pub(crate) reset_count: AtomicU64,
    pub(crate) generation: AtomicU64,
    pub(crate) incomplete: AtomicU64,
    pub(crate) peers_omitted: AtomicU64,
    pub(crate) lnd_peers_omitted: [AtomicU64; LND_COUNT],
    /// Whether changes in `lnet` fire a kprobe.
    pub(crate) is_hinted: AtomicBool,
}

fn updates(is_hooked: bool) -> &'static str {
    if is_hooked {
        "hooks"
    } else {
        "polling"
    }
}

pub(crate) const NODE_OBJECT: Object = object! {
    /// The state of `lnet_sysfs` itself.
    #[directory("")]
    node()
};

pub(crate) const NODE: Table<State> = table! { #[of(node)] |state|
    /// 1 while LNet is configured, else 0.
    "configured": Gauge u32 = lustre::is_running();
    /// LNet's number of CPU partitions.
    "cpt_count": Setting u32 = lustre::cpt_count();
    /// Writes to `reset` since `lnet_sysfs` was loaded, so that a sampler can tell a reset from a
    /// wrap. It rises when the reset is complete. The stock lnetctl's reset is not counted.
    "reset_count": Counter u64 = state.status.reset_count.load(Relaxed);
    /// Rises when directories or links have changed, in any of the trees, and wakes `poll()` with
    /// `POLLPRI`.
    "generation": Counter u64 = state.status.generation.load(Relaxed);
    /// 0 while the trees are whole. Otherwise the number of directories, or whole sets of them,
    /// that could not be made for want of memory. They are tried again as often as `updates` would poll.
    "incomplete": Gauge u64 = state.status.incomplete.load(Relaxed);
    /// Peers that have no directory because of the `max_peers` parameter. `/dev/lnet_sysfs` still
    /// has them.
    "peers_omitted": Gauge u64 = state.status.peers_omitted.load(Relaxed);
    /// "hooks" if kprobes tell us of changes in LNet, or "polling" if it is compared with the tree
    /// twice a second, or with many peers less often (docs/tree.md).
    "updates": Setting text = updates(state.status.is_hinted.load(Relaxed));
    /// Connects, closes, failures and rejects of all LNDs, which is also the sequence number of the newest.
    /// Wakes `poll()` with `POLLPRI`. No reset clears it.
    "event_count": Counter u64 = state.tracker.lock().events().count();
    /// Those of `event_count` that can no longer be read: the ring keeps the newest 4096.
    /// A call that a kprobe missed, as it came within another's handler, counts here and in no total.
    "events_dropped": Counter u64 = state.tracker.lock().events().dropped();
    /// "shutdown", "running", or "stopping" until an unconfigure has ended.
    "lnet_state": Gauge text = lustre::state_name()?;
    /// LNet's users, such as a mounted file system. `lnet unconfigure` stops LNet only if it drops
    /// the last.
    "lnet_refcount": Gauge i32 = lustre::refcount()?;
    /// 1 while LNet is configured and has a route, else 0.
    "has_routes": Gauge u32 = lustre::has_routes();
    /// For how long one task has been seen to hold `ln_api_mutex`; 0 while that is free.
    /// Until it lets go, `lnetctl` waits, and so does the first message of each new peer. The time
    /// counts from when this file, a snapshot or the module's thread first saw it, and a read looks
    /// for 20 ms before it says that the mutex is held.
    #[unit("milliseconds")]
    "api_mutex_held_ms": Gauge u64 = lustre::api_mutex::held_ms();
};

pub(crate) struct LndStatus {
    reset_count: u64,
    is_hooked: bool,
    peers_omitted: u64,
    peers_unreadable: bool,
    totals_evicted: u64,
}

pub(crate) const LND_OBJECT: Object = object! {
    /// An LND, while it is loaded and is the build that `lnet_sysfs` was made for.
    #[lnd_directory("")]
    #[sections(top = 0, totals = 0, rejects = 0)]
    lnd()
};

pub(crate) const LND: Table<LndStatus> = table! { #[of(lnd)] |lnd|
    /// "hooks" if kprobes report every connect, close and failure. With "polling", connections are
    /// compared twice a second, or with many peers less often: a briefer one may be missed, and only connects and closes are
    /// counted.
    "updates": Setting text = updates(lnd.is_hooked);
    /// Writes to `reset` since the LND or `lnet_sysfs` was loaded.
    "reset_count": Counter u64 = lnd.reset_count;
    /// Peer NIDs that have no directory, in `peers` or in `failed_peers`, because of the
    /// `max_peers` parameter.
    "peers_omitted": Gauge u64 = lnd.peers_omitted;
    /// 1 while the LND's peers and connections cannot be read, because its last NI or all of LNet
    /// is shutting down, or its first NI is starting. Their directories then stay but their files
    /// give `ENODEV`, and the snapshot leaves them out.
    "peers_unreadable": Gauge u32 = lnd.peers_unreadable;
    /// LND peers whose totals were given up. The table holds 65536, and when it is full it keeps
    /// those with the latest events.
    "totals_evicted": Counter u64 = lnd.totals_evicted;
};

impl State {
    pub(crate) fn new() -> impl PinInit<Self, Error> {
        try_pin_init!(Self {
            tracker <- ConnTracker::new(),
            changes <- Changes::new(),
            status: Status::default(),
        })
    }

    pub(crate) fn read_lnd(&self, lnd: usize, sink: &mut Sink<'_>) -> Result {
        let mut tracked = self.tracker.lock();
        let lnd_state = tracked.lnd(lnd)?;
        let status = LndStatus {
            reset_count: lnd_state.reset_count,
            is_hooked: lnd_state.is_hooked,
            peers_omitted: self
                .status
                .lnd_peers_omitted
                .get(lnd)
                .ok_or(ENODEV)?
                .load(Relaxed),
            peers_unreadable: LNDS.get(lnd).ok_or(ENODEV)?.is_unreadable(),
            totals_evicted: lnd_state.totals_evicted(),
        };
        (LND.emit)(&status, sink).ok_or(ENODEV)
    }

    pub(crate) fn read_lnd_totals(&self, lnd: usize, sink: &mut Sink<'_>) -> Result {
        (TOTALS.emit)(self.tracker.lock().lnd(lnd)?.totals(), sink).ok_or(ENODEV)
    }

    pub(crate) fn read_lnd_rejects(&self, lnd: usize, sink: &mut Sink<'_>) -> Result {
        let rejects = &LNDS.get(lnd).ok_or(ENODEV)?.about().rejects;
        (rejects.emit)(&self.tracker.lock().lnd(lnd)?.totals().history, sink).ok_or(ENODEV)
    }

    /// One that fails for lack of memory has reset some counters, so it is counted too.
    pub(crate) fn reset_lnet(&self) -> Result {
        let result = lustre::reset::reset();
        self.status.reset_count.fetch_add(1, Relaxed);
        result
    }

    pub(crate) fn reset_lnd(&self, lnd: usize) -> Result {
        self.tracker.lock().lnd(lnd)?.reset();
        // For `failed_peers` to empty.
        self.changes.post_local();
        Ok(())
    }
}
