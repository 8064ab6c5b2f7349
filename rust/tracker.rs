// SPDX-License-Identifier: GPL-2.0

//! What we keep ourselves because the LNDs do not: connection ids, totals and events.
//!
//! Hooks queue their reports without taking a lock. Taking the tracker's lock drains that queue, so
//! its state is up to date.

mod events;
mod lnd_state;
mod reports;
mod totals;

pub(crate) use events::{EVENT, EVENT_OBJECT};
pub(crate) use lnd_state::{ConnPlace, LndState};
pub(crate) use totals::{Totals, FAILED_PEER_OBJECT, TOTALS};

use crate::{
    lustre::{
        lnd::{ConnKey, Found, Observation, Wanted, LNDS, LND_COUNT},
        Batch,
    },
    os,
    plain::{
        chain::Position,
        nid::{Nid, Pair},
    },
};
use kernel::{
    new_mutex,
    prelude::*,
    sync::{lock::mutex::MutexGuard, Mutex},
};
use lnd_state::{EventLog, Swept};
use reports::ReportQueue;

#[pin_data]
pub(crate) struct ConnTracker {
    reports: ReportQueue,
    #[pin]
    tracked: Mutex<TrackerState>,
}

pub(crate) struct TrackerState {
    lnds: [LndState; LND_COUNT],
    log: EventLog,
}

/// What the tracker adds to an object that a scan found.
pub(crate) enum Entry<'a> {
    Peer(&'a Totals),
    Conn(u64),
}

impl ConnTracker {
    pub(crate) fn new() -> impl PinInit<Self, Error> {
        try_pin_init!(Self {
            reports: ReportQueue::new()?,
            tracked <- new_mutex!(TrackerState {
                lnds: core::array::from_fn(LndState::new),
                log: EventLog::new()?,
            }),
        })
    }

    /// Safe even in an NMI.
    pub(crate) fn report(&self, lnd: usize, observation: Observation) {
        self.reports.push(lnd, observation);
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, TrackerState> {
        let mut tracked = self.tracked.lock();
        let TrackerState { lnds, log } = &mut *tracked;
        for report in self.reports.collect() {
            if let Some(lnd_state) = lnds.get_mut(report.lnd) {
                lnd_state.apply(report, log);
            }
        }
        for (lnd_state, missed) in lnds.iter_mut().zip(self.reports.collect_missed()) {
            lnd_state.apply_missed(missed, log);
        }
        tracked
    }

    /// Makes room in the report queue, for those who are busy with something long.
    pub(crate) fn drain_reports(&self) {
        if !self.reports.is_empty() {
            drop(self.lock());
        }
    }

    /// Scans a few of an LND's peers as [`Driver::scan`] does, and gives `visit` each object.
    ///
    /// The tracker stays locked meanwhile, so that a connection cannot be forgotten between being
    /// seen and being given its id.
    ///
    /// [`Driver::scan`]: crate::lustre::lnd::Driver::scan
    pub(crate) fn scan(
        &self,
        lnd: usize,
        from: Position,
        wanted: Wanted,
        batch: &mut Batch<Found>,
        mut visit: impl FnMut(Found, Entry<'_>, &[u8]) -> Result,
    ) -> Result<Option<Position>> {
        let mut tracked = self.lock();
        let TrackerState { lnds, log } = &mut *tracked;
        let (driver, lnd_state) = LNDS.get(lnd).zip(lnds.get_mut(lnd)).ok_or(ENODEV)?;
        let next = driver.scan(from, wanted, batch)?;
        let now = os::now_ns();
        for (found, values) in batch.iter() {
            let entry = match found.conn {
                Some(key) => Entry::Conn(lnd_state.note_seen(found.pair, key, now, log)?),
                None => Entry::Peer(lnd_state.totals_of(&found.pair)),
            };
            visit(found, entry, values)?;
        }
        Ok(next)
    }
}

impl TrackerState {
    pub(crate) fn lnd(&mut self, lnd: usize) -> Result<&mut LndState> {
        self.lnds.get_mut(lnd).ok_or(ENODEV)
    }

    /// One step of [`LndState::sweep`].
    pub(crate) fn sweep(&mut self, lnd: usize, after: Option<ConnPlace>, since: u64) -> Swept {
        let lnd_state = self.lnds.get_mut(lnd);
        lnd_state.map_or(Swept::default(), |state| {
            state.sweep(after, since, &mut self.log)
        })
    }

    /// The LND, ends and key of the connection with this id. It is found quickly if it leads to
    /// `peer`.
    pub(crate) fn connection(&mut self, id: u64, peer: Nid) -> Option<(usize, Pair, ConnKey)> {
        [Some(peer), None].into_iter().find_map(|peer| {
            self.lnds
                .iter_mut()
                .enumerate()
                .find_map(|(lnd, lnd_state)| {
                    let (pair, key) = lnd_state.connection(id, peer)?;
                    Some((lnd, pair, key))
                })
        })
    }

    pub(crate) fn lose_events(&mut self, count: u64) {
        self.log.events.skip(count);
    }

    pub(crate) fn events(&self) -> &events::Ring {
        &self.log.events
    }
}
