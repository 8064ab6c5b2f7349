// SPDX-License-Identifier: GPL-2.0

//! Visiting a hash chain that changes between the holds of its lock.

use crate::plain::chain::{visit_first, visit_noted, Note, BUDGET};
use proptest::{collection::vec, prelude::*};
use std::collections::BTreeSet;

const COST: u32 = 8;

/// Deletes the entry with this key, or adds it at an address that is free, as an allocator reuses
/// addresses.
fn toggle(chain: &mut Vec<Note>, key: u64, at_head: bool) {
    if let Some(index) = chain.iter().position(|entry| entry.key == key) {
        chain.remove(index);
        return;
    }
    let is_free = |address: &usize| chain.iter().all(|entry| entry.address != *address);
    let address = (1..).find(is_free).unwrap();
    chain.insert(if at_head { 0 } else { chain.len() }, Note { address, key });
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn an_entry_that_stays_is_visited_once_and_none_twice(
        length in 0u64..60,
        mut changes in vec(vec((0u64..70, any::<bool>()), 0..6), 0..20),
    ) {
        let mut chain = Vec::new();
        (0..length).for_each(|key| toggle(&mut chain, key, false));
        let mut staying: BTreeSet<u64> = (0..length).collect();
        let mut visited = Vec::new();

        let mut entries = chain.iter().copied();
        visit_first(&mut entries, |entry| {
            visited.push(entry.key);
            COST
        });
        prop_assert!(visited.len() as u32 <= BUDGET / COST);
        let notes: Vec<Note> = entries.collect();

        let mut done = 0;
        while done < notes.len() {
            for (key, at_head) in changes.pop().unwrap_or_default() {
                toggle(&mut chain, key, at_head);
                staying.remove(&key);
            }
            let before = visited.len();
            let (address, key) = (|entry: &&Note| entry.address, |entry: &&Note| entry.key);
            let more = visit_noted(chain.iter(), &notes[done..], address, key, |entry| {
                visited.push(entry.key);
                COST
            });
            prop_assert!(more > 0);
            prop_assert!((visited.len() - before) as u32 <= BUDGET / COST);
            done += more;
        }

        let distinct: BTreeSet<u64> = visited.iter().copied().collect();
        prop_assert_eq!(distinct.len(), visited.len());
        prop_assert!(distinct.is_superset(&staying));
    }
}
