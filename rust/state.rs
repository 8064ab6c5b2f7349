// SPDX-License-Identifier: GPL-2.0

//! What the files, the device and the worker share, and the tables that publish it.

use crate::{
    lustre::{self, lnd::LND_COUNT},
    os::Wakeup,
    plain::{
        sink::Sink,
        table::{table, Table},
    },
    tracker::{ConnTracker, TOTALS},
};
use core::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use kernel::prelude::*;

#[pin_data]
pub(crate) struct State {
    #[pin]
    pub(crate) tracker: ConnTracker,
    /// Signalled when directories may have to change.
    pub(crate) wakeup: Wakeup,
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

pub(crate) const NODE: Table<State> = table! { |state|
    "configured": Gauge u32 = lustre::is_running();
    "cpt_count": Setting u32 = lustre::cpt_count();
    "reset_count": Counter u64 = state.status.reset_count.load(Relaxed);
    "generation": Counter u64 = state.status.generation.load(Relaxed);
    "incomplete": Gauge u64 = state.status.incomplete.load(Relaxed);
    "peers_omitted": Gauge u64 = state.status.peers_omitted.load(Relaxed);
    "updates": Setting text = updates(state.status.is_hinted.load(Relaxed));
    "event_count": Counter u64 = state.tracker.lock().events().count();
    "events_dropped": Counter u64 = state.tracker.lock().events().dropped();
};

pub(crate) struct LndStatus {
    reset_count: u64,
    is_hooked: bool,
    peers_omitted: u64,
    totals_evicted: u64,
}

pub(crate) const LND: Table<LndStatus> = table! { |lnd|
    "reset_count": Counter u64 = lnd.reset_count;
    "updates": Setting text = updates(lnd.is_hooked);
    "peers_omitted": Gauge u64 = lnd.peers_omitted;
    "totals_evicted": Counter u64 = lnd.totals_evicted;
};

impl State {
    pub(crate) fn new() -> impl PinInit<Self, Error> {
        try_pin_init!(Self {
            tracker <- ConnTracker::new(),
            wakeup: Wakeup::new()?,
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
            totals_evicted: lnd_state.totals_evicted(),
        };
        (LND.emit)(&status, sink).ok_or(ENODEV)
    }

    pub(crate) fn read_lnd_totals(&self, lnd: usize, sink: &mut Sink<'_>) -> Result {
        (TOTALS.emit)(self.tracker.lock().lnd(lnd)?.totals(), sink).ok_or(ENODEV)
    }

    pub(crate) fn reset_lnet(&self) {
        lustre::reset::reset();
        self.status.reset_count.fetch_add(1, Relaxed);
    }

    pub(crate) fn reset_lnd(&self, lnd: usize) -> Result {
        self.tracker.lock().lnd(lnd)?.reset();
        // For `failed_peers` to empty.
        self.wakeup.signal();
        Ok(())
    }
}
