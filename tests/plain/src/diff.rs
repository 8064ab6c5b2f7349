// SPDX-License-Identifier: GPL-2.0

//! Sorting and comparing lists of directories.

use crate::plain::{diff::Cursor, sort::sort};
use proptest::{
    collection::{btree_set, vec},
    prelude::*,
};
use std::cmp::Reverse;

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
}
