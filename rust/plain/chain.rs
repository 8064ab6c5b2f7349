// SPDX-License-Identifier: GPL-2.0

//! Visits a hash chain a few entries at a time, with its lock dropped in between.
//!
//! The first hold visits the first few entries, and only notes the others. Each later hold finds
//! the next few of those again. So an entry that stays in the chain is visited exactly once, and
//! one that is added after the first hold is not visited.

/// What one hold may cost. Each visit returns its own cost, in the same units.
pub(crate) const BUDGET: u32 = 32;

/// Recognises an entry after its lock has been dropped. The address is only ever compared.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Note {
    pub(crate) address: usize,
    /// Tells the entry from another that has taken its address.
    pub(crate) key: u64,
}

/// Where a walk of a hash table goes on.
#[derive(Clone, Copy, Default)]
pub(crate) struct Position {
    pub(crate) chain: u32,
    /// How many of the chain's notes are done; `None` before its first hold.
    pub(crate) notes_done: Option<usize>,
}

impl Position {
    pub(crate) fn at(chain: u32) -> Self {
        Self {
            chain,
            notes_done: None,
        }
    }
}

/// Visits entries until the budget is spent, and leaves the others in `entries`.
pub(crate) fn visit_first<T>(
    entries: &mut impl Iterator<Item = T>,
    mut visit: impl FnMut(T) -> u32,
) {
    let mut cost = 0u32;
    while cost < BUDGET {
        let Some(entry) = entries.next() else { break };
        cost = cost.saturating_add(visit(entry));
    }
}

/// Visits the entries of the first few `notes` that are still in the chain. Returns how many notes
/// are done, which is at least one if there is any.
pub(crate) fn visit_noted<T>(
    mut entries: impl Iterator<Item = T>,
    notes: &[Note],
    address: impl Fn(&T) -> usize,
    key: impl Fn(&T) -> u64,
    mut visit: impl FnMut(T) -> u32,
) -> usize {
    let mut cost = 0u32;
    for (done, note) in notes.iter().enumerate() {
        if cost >= BUDGET {
            return done;
        }
        // Only a search from the chain's head shows that an entry is gone.
        let Some(entry) = entries.find(|entry| address(entry) == note.address) else {
            return done.max(1);
        };
        if key(&entry) == note.key {
            cost = cost.saturating_add(visit(entry));
        }
    }
    notes.len()
}
