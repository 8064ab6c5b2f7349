// SPDX-License-Identifier: GPL-2.0

//! What we keep ourselves because the LNDs do not: connection ids, totals and events.
//!
//! Hooks drop reports into an inbox without taking a lock. Whoever opens the books enters those
//! first, so the books are never behind.

mod account;
mod events;
mod inbox;
mod ordered;
mod totals;

pub(crate) use account::Account;
pub(crate) use events::EVENT;
pub(crate) use totals::{Totals, TOTALS};

use crate::{
    lustre::{
        lnd::{ConnKey, Found, Observation, Wanted, LNDS, LND_COUNT},
        Batch,
    },
    os,
    plain::nid::Pair,
};
use account::Journal;
use inbox::Inbox;
use kernel::{
    new_mutex,
    prelude::*,
    sync::{lock::mutex::MutexGuard, Mutex},
};

#[pin_data]
pub(crate) struct Ledger {
    inbox: Inbox,
    #[pin]
    books: Mutex<Books>,
}

pub(crate) struct Books {
    accounts: [Account; LND_COUNT],
    journal: Journal,
}

/// What the ledger adds to an object that a scan found.
pub(crate) enum Entry<'a> {
    Peer(&'a Totals),
    Conn(u64),
}

impl Ledger {
    pub(crate) fn new() -> impl PinInit<Self, Error> {
        try_pin_init!(Self {
            inbox: Inbox::new()?,
            books <- new_mutex!(Books {
                accounts: core::array::from_fn(Account::new),
                journal: Journal::new()?,
            }),
        })
    }

    /// Safe even in an NMI.
    pub(crate) fn report(&self, lnd: usize, observation: Observation) {
        self.inbox.post(lnd, observation);
    }

    pub(crate) fn open(&self) -> MutexGuard<'_, Books> {
        let mut books = self.books.lock();
        let Books { accounts, journal } = &mut *books;
        for report in self.inbox.collect() {
            if let Some(account) = accounts.get_mut(report.lnd) {
                account.enter(report.observation, report.time_ns, journal);
            }
        }
        for (account, missed) in accounts.iter_mut().zip(self.inbox.collect_missed()) {
            account.enter_missed(missed, journal);
        }
        books
    }

    /// Makes room in the inbox, for those who are busy with something long.
    pub(crate) fn keep_up(&self) {
        if !self.inbox.is_empty() {
            drop(self.open());
        }
    }

    /// Scans one bucket of an LND as [`Driver::scan`] does, and gives `visit` each object.
    ///
    /// The books stay open meanwhile, so that a connection cannot be written off between being
    /// seen and being given its id.
    ///
    /// [`Driver::scan`]: crate::lustre::lnd::Driver::scan
    pub(crate) fn scan(
        &self,
        lnd: usize,
        bucket: usize,
        wanted: Wanted,
        batch: &mut Batch<Found>,
        mut visit: impl FnMut(Found, Entry<'_>, &[u8]) -> Result,
    ) -> Result<bool> {
        let mut books = self.open();
        let Books { accounts, journal } = &mut *books;
        let (driver, account) = LNDS.get(lnd).zip(accounts.get_mut(lnd)).ok_or(ENODEV)?;
        let exists = driver.scan(bucket, wanted, batch)?;
        let now = os::now_ns();
        for (found, values) in batch.iter() {
            let entry = match found.conn {
                Some(key) => Entry::Conn(account.sight(found.pair, key, now, journal)?),
                None => Entry::Peer(account.totals_of(&found.pair)),
            };
            visit(found, entry, values)?;
        }
        Ok(exists)
    }
}

impl Books {
    pub(crate) fn account(&mut self, lnd: usize) -> Result<&mut Account> {
        self.accounts.get_mut(lnd).ok_or(ENODEV)
    }

    /// Writes off the connections that a whole scan, begun at `since`, did not see.
    pub(crate) fn sweep(&mut self, lnd: usize, since: u64) {
        if let Some(account) = self.accounts.get_mut(lnd) {
            account.sweep(since, &mut self.journal);
        }
    }

    /// The LND, ends and key of the connection with this id.
    pub(crate) fn connection(&self, id: u64) -> Option<(usize, Pair, ConnKey)> {
        self.accounts.iter().enumerate().find_map(|(lnd, account)| {
            let (pair, key) = account.connection(id)?;
            Some((lnd, pair, key))
        })
    }

    pub(crate) fn events(&self) -> &events::Ring {
        &self.journal.events
    }
}
