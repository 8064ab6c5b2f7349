// SPDX-License-Identifier: GPL-2.0

//! Walks over a red-black tree that can stop, and resume from a key.

use crate::os;
use core::ops::ControlFlow;
use kernel::rbtree::RBTree;

/// Visits the entries from `first` on, until `visit` breaks.
pub(crate) fn visit_from<K: Ord, V, B>(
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
pub(crate) fn remove_where<K: Copy + Ord, V>(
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

/// Entries that one call of [`find_after`] looks at.
const STRIDE: usize = 128;

/// How far [`find_after`] got.
pub(crate) struct Searched<K, T> {
    pub(crate) last: K,
    /// What `pick` made of the entry at `last`, if it picked that.
    pub(crate) found: Option<T>,
}

/// Looks at the next few entries, until `pick` picks one. Gives nothing at the end of the tree.
pub(crate) fn find_after<K: Copy + Ord, V, T>(
    tree: &mut RBTree<K, V>,
    after: Option<K>,
    pick: impl Fn(&V) -> Option<T>,
) -> Option<Searched<K, T>> {
    let first = after.or_else(|| tree.keys().next().copied())?;
    let mut stride = 1..STRIDE;
    visit_from(tree, &first, |&last, value| {
        if after == Some(last) {
            return ControlFlow::Continue(());
        }
        match pick(value) {
            None if stride.next().is_some() => ControlFlow::Continue(()),
            found => ControlFlow::Break(Searched { last, found }),
        }
    })
}
