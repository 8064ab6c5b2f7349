// SPDX-License-Identifier: GPL-2.0

//! Sorting and comparing lists of directories.

use crate::plain::{
    diff::{Cursor, Quota},
    sort::sort,
};
use proptest::{
    collection::{btree_set, vec},
    prelude::*,
};
use std::{cmp::Reverse, collections::BTreeSet};

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn sorting_agrees_with_std(mut items in vec(0u8..40, 0..300)) {
        let (mut expected, mut spare) = (items.clone(), vec![0; items.len()]);
        expected.sort();
        sort(&mut items, &mut spare, || ());
        prop_assert_eq!(items, expected);
    }

    #[test]
    fn what_is_removed_is_the_set_difference_last_first(
        present in btree_set(0u8..60, 0..50),
        wanted in btree_set(0u8..60, 0..50),
    ) {
        let mut staying = Cursor::new(wanted.iter().rev().map(Reverse));
        let removed: Vec<_> = present.iter().rev().filter(|key| !staying.contains(Reverse(key))).collect();
        let mut expected: Vec<_> = present.difference(&wanted).collect();
        expected.reverse();
        prop_assert_eq!(removed, expected);
    }

    #[test]
    fn a_quota_is_filled_without_evicting_anyone(
        rounds in vec(btree_set(0u8..30, 0..30), 1..8),
        limit in 0usize..20,
    ) {
        let mut present = BTreeSet::new();
        for wanted in rounds {
            let staying: BTreeSet<_> = present.intersection(&wanted).copied().collect();
            let mut quota = Quota::new(limit, staying.len());
            let mut existing = Cursor::new(present.iter());
            let admitted: BTreeSet<_> =
                wanted.iter().filter(|key| quota.admits(existing.contains(key))).copied().collect();
            prop_assert!(admitted.is_superset(&staying));
            prop_assert_eq!(admitted.len(), wanted.len().min(limit));
            prop_assert_eq!(quota.refused, wanted.len() - admitted.len());
            present = admitted;
        }
    }
}
