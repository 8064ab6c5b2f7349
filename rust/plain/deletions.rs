// SPDX-License-Identifier: GPL-2.0

//! How far the deletion of each NI has come. Kprobe handlers write it, so it takes no lock.

use super::nid::Nid;
use core::sync::atomic::{AtomicU32, AtomicU64, AtomicU8, AtomicUsize, Ordering::SeqCst};

const CAPACITY: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stage {
    References = 2,
    Lnd,
    PeerNis,
}

/// The other values of a slot's `stage`. A slot keeps the net of an NI that is `FREED`, in case that
/// net is deleted next.
const UNUSED: u8 = 0;
const FREED: u8 = 1;

#[derive(Debug, PartialEq)]
pub(crate) struct Progress {
    pub(crate) nid: Nid,
    pub(crate) stage: Stage,
    pub(crate) began_ns: u64,
}

struct Slot {
    stage: AtomicU8,
    ni: AtomicUsize,
    net: AtomicUsize,
    nid: [AtomicU32; 5],
    began_ns: AtomicU64,
}

impl Slot {
    fn advance(&self, from: u8, to: u8) {
        let _ = self.stage.compare_exchange(from, to, SeqCst, SeqCst);
    }

    fn nid(&self) -> Nid {
        Nid::from_wire(self.nid.each_ref().map(|word| word.load(SeqCst)))
    }

    fn progress(&self) -> Option<Progress> {
        let began_ns = self.began_ns.load(SeqCst);
        let code = self.stage.load(SeqCst);
        let stages = [Stage::References, Stage::Lnd, Stage::PeerNis];
        let stage = stages.into_iter().find(|stage| *stage as u8 == code)?;
        let nid = self.nid();
        // Otherwise the slot has been used again meanwhile.
        (self.began_ns.load(SeqCst) == began_ns).then_some(Progress {
            nid,
            stage,
            began_ns,
        })
    }
}

/// NIs and nets are named by their addresses. Calls of `begin` must not overlap; LNet makes them
/// with `ln_api_mutex` held.
pub(crate) struct Deletions([Slot; CAPACITY]);

impl Deletions {
    pub(crate) const fn new() -> Self {
        Self(
            [const {
                Slot {
                    stage: AtomicU8::new(UNUSED),
                    ni: AtomicUsize::new(0),
                    net: AtomicUsize::new(0),
                    nid: [const { AtomicU32::new(0) }; 5],
                    began_ns: AtomicU64::new(0),
                }
            }; CAPACITY],
        )
    }

    /// A NID has one slot, so one that is added and deleted again replaces its earlier deletion.
    pub(crate) fn begin(&self, ni: usize, net: usize, nid: Nid, now_ns: u64) {
        let in_stage = |stage| self.0.iter().find(|slot| slot.stage.load(SeqCst) == stage);
        let earlier = self.0.iter().find(|slot| slot.nid() == nid);
        let Some(slot) = earlier
            .or_else(|| in_stage(UNUSED))
            .or_else(|| in_stage(FREED))
        else {
            return;
        };
        slot.stage.store(UNUSED, SeqCst);
        slot.began_ns.store(now_ns, SeqCst);
        slot.ni.store(ni, SeqCst);
        slot.net.store(net, SeqCst);
        for (place, word) in slot.nid.iter().zip(nid.to_wire()) {
            place.store(word, SeqCst);
        }
        slot.stage.store(Stage::References as u8, SeqCst);
    }

    fn of_ni(&self, ni: usize) -> impl Iterator<Item = &Slot> {
        self.0.iter().filter(move |slot| slot.ni.load(SeqCst) == ni)
    }

    fn of_net(&self, net: usize) -> impl Iterator<Item = &Slot> {
        self.0
            .iter()
            .filter(move |slot| slot.net.load(SeqCst) == net)
    }

    pub(crate) fn shut_down_lnd(&self, ni: usize) {
        self.of_ni(ni)
            .for_each(|slot| slot.advance(Stage::References as u8, Stage::Lnd as u8));
    }

    pub(crate) fn free_ni(&self, ni: usize) {
        for slot in self.of_ni(ni) {
            slot.advance(Stage::References as u8, FREED);
            slot.advance(Stage::Lnd as u8, FREED);
        }
    }

    /// The net's wait is shown under the last of its NIs.
    pub(crate) fn clean_up_net(&self, net: usize) {
        let freed = self
            .of_net(net)
            .filter(|slot| slot.stage.load(SeqCst) == FREED);
        if let Some(last) = freed.max_by_key(|slot| slot.began_ns.load(SeqCst)) {
            last.advance(FREED, Stage::PeerNis as u8);
        }
    }

    pub(crate) fn free_net(&self, net: usize) {
        self.of_net(net)
            .for_each(|slot| slot.stage.store(UNUSED, SeqCst));
    }

    pub(crate) fn clear(&self) {
        self.0
            .iter()
            .for_each(|slot| slot.stage.store(UNUSED, SeqCst));
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Progress> + '_ {
        self.0.iter().filter_map(Slot::progress)
    }
}
