// SPDX-License-Identifier: GPL-2.0

//! Keeps a set of directories and links equal to a list of the nodes that should exist.
//!
//! Nodes sort after their parents and after the targets of their links. They are made in that
//! order and removed in the reverse, one at a time, as sysfs has one lock for the whole machine.

use super::pass::Pass;
use crate::{
    os::{self, Kobject},
    plain::{diff::Cursor, sort::sort},
    sysfs::{Dir, Link},
};
use core::{cmp::Reverse, ffi::CStr};
use kernel::prelude::*;

/// Kept small, as there are several for each peer: a directory already holds its node.
pub(super) enum Entry<N> {
    Dir(Dir<N>),
    Link(KBox<(N, Link)>),
}

impl<N> Entry<N> {
    pub(super) fn link(node: N, parent: &Kobject, name: &CStr, target: &Kobject) -> Result<Self> {
        let link = Link::new(parent, name, target)?;
        Ok(Self::Link(KBox::new((node, link), GFP_KERNEL)?))
    }

    fn node(&self) -> &N {
        match self {
            Self::Dir(dir) => dir.key(),
            Self::Link(link) => &link.0,
        }
    }
}

/// The nodes that should exist.
pub(super) struct Wanted<N>(KVVec<N>);

impl<N: Copy + Ord> Wanted<N> {
    /// `list` may add them in any order, and more than once.
    pub(super) fn gather(list: impl FnOnce(&mut dyn FnMut(N) -> Result) -> Result) -> Result<Self> {
        let mut nodes = KVVec::new();
        list(&mut |node| Ok(nodes.push(node, GFP_KERNEL)?))?;
        let mut spare = KVVec::new();
        spare.extend_from_slice(&nodes, GFP_KERNEL)?;
        sort(&mut nodes, &mut spare, os::reschedule);
        let mut last = None;
        nodes.retain(|node| last.replace(*node) != Some(*node));
        Ok(Self(nodes))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Sorted. An entry is empty only within `retain`.
pub(super) struct Mirror<N>(KVVec<Option<Entry<N>>>);

impl<N: Copy + Ord> Mirror<N> {
    pub(super) fn new() -> Self {
        Self(KVVec::new())
    }

    fn nodes(&self) -> impl DoubleEndedIterator<Item = &N> {
        self.0.iter().flatten().map(Entry::node)
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    fn matches(&self, wanted: &Wanted<N>) -> bool {
        self.nodes().eq(wanted.0.iter())
    }

    /// Gives `ENOMEM` if it does not exist: a parent is missing only if its allocation failed.
    pub(super) fn dir(&self, node: &N) -> Result<&Kobject> {
        let index = self
            .0
            .binary_search_by_key(&Some(node), |entry| entry.as_ref().map(Entry::node));
        match index.ok().and_then(|index| self.0.get(index)) {
            Some(Some(Entry::Dir(dir))) => Ok(dir),
            _ => Err(ENOMEM),
        }
    }

    /// Removes the nodes for which `keep` is false, in reverse order.
    pub(super) fn retain(&mut self, pass: &mut Pass<'_>, mut keep: impl FnMut(&N) -> bool) {
        for slot in self.0.iter_mut().rev() {
            if slot.as_ref().is_some_and(|entry| !keep(entry.node())) {
                *slot = None;
                pass.count_change();
            }
        }
        self.0.retain(|slot| slot.is_some());
    }

    /// `make` receives the nodes before the one that it makes. It gives `ENOENT` for a link whose
    /// target has just gone.
    pub(super) fn sync(
        &mut self,
        wanted: &Wanted<N>,
        pass: &mut Pass<'_>,
        make: impl Fn(&N, &Self) -> Result<Entry<N>>,
    ) -> Result {
        if self.matches(wanted) {
            return Ok(());
        }
        let mut staying = Cursor::new(wanted.0.iter().rev().copied().map(Reverse));
        self.retain(pass, |node| staying.contains(Reverse(*node)));

        let mut grown = Self(KVVec::with_capacity(wanted.0.len(), GFP_KERNEL)?);
        let mut existing = self.0.drain_all().flatten().peekable();
        for node in &wanted.0 {
            let entry = existing.next_if(|entry| entry.node() == node).or_else(|| {
                match make(node, &grown).inspect(|_| pass.count_change()) {
                    Err(error) if error == ENOENT => None,
                    made => pass.note(made),
                }
            });
            // `grown` was allocated for every wanted node.
            let _ = entry.map(|entry| grown.0.push_within_capacity(Some(entry)));
        }
        drop(existing);
        *self = grown;
        Ok(())
    }
}

impl<N> Drop for Mirror<N> {
    fn drop(&mut self) {
        while self.0.pop().is_some() {
            os::reschedule();
        }
    }
}
