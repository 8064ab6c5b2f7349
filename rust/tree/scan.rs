// SPDX-License-Identifier: GPL-2.0

//! Compares every peer with its directories, in steps between which other work can be done.
//!
//! For each table it first visits what Lustre has, and then looks up again whatever has a directory
//! but was not visited. So it removes nothing on the word of the visit alone.

use super::{
    lnd::{self, LndTrees},
    pass::Pass,
    peers::PeerTree,
};
use crate::{
    lustre::lnd::LND_COUNT,
    os::{self, MILLISECOND},
    plain::{chain::Position, nid::Nid},
};

/// A step handles a few objects. One that took longer than this was preempted.
const MAX_STEP: u64 = 5 * MILLISECOND;

#[derive(Clone, Copy)]
enum Step {
    Lnd(usize, lnd::Step),
    Peers(Position),
    UnseenPeers(Option<Nid>),
}

pub(super) struct Scan {
    step: Step,
    began: u64,
    /// The nanoseconds of the steps that changed nothing, which is what another scan would take.
    pub(super) cost: u64,
}

impl Step {
    fn first_of_table(table: usize) -> Self {
        match table {
            ..LND_COUNT => Self::Lnd(table, lnd::Step::FIRST),
            _ => Self::Peers(Position::at(0)),
        }
    }
}

impl Scan {
    pub(super) fn new() -> Self {
        os::count_scan();
        Self {
            step: Step::first_of_table(0),
            began: os::now_ns(),
            cost: 0,
        }
    }

    /// Takes one step, and says whether there is another. After an error it leaves that table as it
    /// is.
    pub(super) fn advance(
        &mut self,
        lnds: &mut LndTrees,
        peers: &mut PeerTree,
        pass: &mut Pass<'_>,
    ) -> bool {
        let (step, began) = (self.step, self.began);
        let next = self.count_cost(pass, |pass| match step {
            Step::Lnd(index, step) => {
                let tree = lnds.get_mut(index).and_then(Option::as_mut);
                let next = tree.map_or(Ok(None), |tree| tree.scan(step, began, peers, pass));
                Some(match pass.note(next).flatten() {
                    Some(step) => Step::Lnd(index, step),
                    None => Step::first_of_table(index.saturating_add(1)),
                })
            }
            Step::Peers(from) => {
                let next = peers.scan(from, lnds, pass);
                let next = pass.note(next);
                next.map(|next| next.map_or(Step::UnseenPeers(None), Step::Peers))
            }
            Step::UnseenPeers(after) => {
                let last = peers.sweep(after, lnds, pass);
                let last = pass.note(last).flatten();
                last.map(|last| Step::UnseenPeers(Some(last)))
            }
        });
        pass.pause();
        self.step = next.unwrap_or(step);
        next.is_some()
    }

    pub(super) fn count_cost<R>(
        &mut self,
        pass: &mut Pass<'_>,
        work: impl FnOnce(&mut Pass<'_>) -> R,
    ) -> R {
        let (start, changes) = (os::now_ns(), pass.changes);
        let result = work(pass);
        if pass.changes == changes {
            let took = os::now_ns().saturating_sub(start);
            self.cost = self.cost.saturating_add(took.min(MAX_STEP));
        }
        result
    }
}
