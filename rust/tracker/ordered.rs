// SPDX-License-Identifier: GPL-2.0

//! Two walks over a red-black tree that can stop, and resume from a key.

use crate::os;
use core::ops::ControlFlow;
use kernel::rbtree::RBTree;

/// Visits the entries from `first` on, until `visit` breaks.
pub(super) fn visit_from<K: Ord, V, B>(
    tree: &mut RBTree<K, V>,
    first: &K,
    mut visit: impl FnMut(&K, &V) -> ControlFlow<B>,
) -> Option<B> {
    #[cfg(has_cursor_mut)]
    let mut cursor = tree.cursor_lower_bound_mut(first)?;
    #[cfg(not(has_cursor_mut))]
    let mut cursor = tree.cursor_lower_bound(first)?;
    loop {
        let (key, value) = cursor.current();
        if let ControlFlow::Break(result) = visit(key, value) {
            return Some(result);
        }
        cursor = cursor.move_next()?;
    }
}

/// Removes the entries that `is_stale` picks, and hands each to `removed`.
pub(super) fn remove_where<K: Copy + Ord, V>(
    tree: &mut RBTree<K, V>,
    is_stale: impl Fn(&V) -> bool,
    mut removed: impl FnMut(V),
) {
    let pick = |key: &K, value: &V| match is_stale(value) {
        true => ControlFlow::Break(*key),
        false => ControlFlow::Continue(()),
    };
    let mut next = tree.keys().next().copied();
    while let Some(key) = next.and_then(|first| visit_from(tree, &first, pick)) {
        tree.remove(&key).into_iter().for_each(&mut removed);
        next = Some(key);
        os::reschedule();
    }
}
