// SPDX-License-Identifier: GPL-2.0

//! A map on the kernel's red-black tree.

use crate::{
    alloc::{Flags, KBox},
    bindings as c,
    error::Result,
};
use core::{cmp::Ordering, iter, marker::PhantomData, mem, ptr::NonNull};

#[repr(C)]
struct Node<K, V> {
    links: c::portable_rb_node,
    key: K,
    value: V,
}

type NodePtr<K, V> = NonNull<Node<K, V>>;

/// # Invariants
///
/// It owns each node that is linked under `root`, and each came from [`KBox::into_raw`].
pub struct RBTree<K, V> {
    root: c::portable_rb_root,
    _owned: PhantomData<KBox<Node<K, V>>>,
}

/// Where the search for a key ended.
struct Search<K, V> {
    found: Option<NodePtr<K, V>>,
    /// The last node passed, and whether the key belongs to its right.
    parent: Option<(NodePtr<K, V>, bool)>,
    /// The node with the least greater key among those passed.
    above: Option<NodePtr<K, V>>,
}

impl<K, V> RBTree<K, V> {
    #[expect(clippy::new_without_default)]
    pub fn new() -> Self {
        Self {
            root: c::portable_rb_root { opaque: [0] },
            _owned: PhantomData,
        }
    }

    fn first(&self) -> Option<NodePtr<K, V>> {
        // SAFETY: By the type's invariant `self` owns every node under `root`, and `&self` excludes
        // changes.
        NonNull::new(unsafe { c::portable_rb_first(&self.root) }.cast())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        // SAFETY: `node` is in this tree, which cannot change while `self` is borrowed.
        let nodes = iter::successors(self.first(), |&node| unsafe { next(node) });
        // SAFETY: By the type's invariant the tree owns `node`, which cannot be removed or written
        // while `self` is borrowed.
        nodes.map(|node| unsafe { (&node.as_ref().key, &node.as_ref().value) })
    }

    pub fn keys(&self) -> impl Iterator<Item = &K> {
        self.iter().map(|(key, _)| key)
    }

    /// # Safety
    ///
    /// `node` is in this tree.
    unsafe fn unlink(&mut self, node: NodePtr<K, V>) -> Node<K, V> {
        // SAFETY: The caller guarantees that `node` is in this tree, so by the type's invariant it
        // came from `KBox::into_raw`. Once it is erased, nothing else refers to it.
        unsafe {
            c::portable_rb_erase(&mut self.root, node.as_ptr().cast());
            KBox::from_raw(node.as_ptr()).into_inner()
        }
    }
}

/// # Safety
///
/// `node` is in a tree that does not change meanwhile.
unsafe fn next<K, V>(node: NodePtr<K, V>) -> Option<NodePtr<K, V>> {
    // SAFETY: The caller guarantees that `node` is in a tree that does not change. `links` is the
    // first field of the `repr(C)` `Node`, so the two have one address.
    NonNull::new(unsafe { c::portable_rb_next(node.as_ptr().cast()) }.cast())
}

impl<K: Ord, V> RBTree<K, V> {
    fn search(&self, key: &K) -> Search<K, V> {
        let mut search = Search {
            found: None,
            parent: None,
            above: None,
        };
        // SAFETY: `self.root` is a valid `rb_root`, and `&self` excludes changes.
        let mut link = unsafe { c::portable_rb_top(&self.root) };
        while let Some(node) = NodePtr::<K, V>::new(link.cast()) {
            // SAFETY: By the type's invariant the tree owns `node`, which cannot be removed while
            // `self` is borrowed.
            let order = key.cmp(unsafe { &node.as_ref().key });
            match order {
                Ordering::Equal => {
                    search.found = Some(node);
                    break;
                }
                Ordering::Less => search.above = Some(node),
                Ordering::Greater => {}
            }
            search.parent = Some((node, order.is_gt()));
            // SAFETY: `link` is not null, so it is a node of this tree, which cannot change while
            // `self` is borrowed.
            link = unsafe { c::portable_rb_child(link, order.is_gt()) };
        }
        search
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        // SAFETY: `search` found the node in this tree, which owns it and cannot change while the
        // result borrows `self`.
        Some(unsafe { &self.search(key).found?.as_ref().value })
    }

    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        // SAFETY: `search` found the node in this tree, which owns it, and `&mut self` is
        // exclusive.
        Some(unsafe { &mut self.search(key).found?.as_mut().value })
    }

    /// Returns the value that the key had.
    pub fn try_create_and_insert(&mut self, key: K, value: V, flags: Flags) -> Result<Option<V>> {
        let Search { found, parent, .. } = self.search(&key);
        if let Some(mut node) = found {
            // SAFETY: `search` found the node in this tree, which owns it, and `&mut self` is
            // exclusive.
            let old = unsafe { &mut node.as_mut().value };
            return Ok(Some(mem::replace(old, value)));
        }
        let links = c::portable_rb_node { opaque: [0; 3] };
        let node = KBox::into_raw(KBox::new(Node { links, key, value }, flags)?);
        let (parent, right) = parent.map_or((core::ptr::null_mut(), false), |(parent, right)| {
            (parent.as_ptr().cast(), right)
        });
        // SAFETY: `search` ended at this empty child of `parent`, or at an empty root, and
        // `&mut self` has excluded changes since. `node` came from `KBox::into_raw`, as the type's
        // invariant requires.
        unsafe { c::portable_rb_insert(&mut self.root, node.cast(), parent, right) };
        Ok(None)
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        let node = self.search(key).found?;
        // SAFETY: `search` found `node` in this tree, as `unlink` requires.
        Some(unsafe { self.unlink(node) }.value)
    }

    /// At the first key that is not less than `key`.
    pub fn cursor_lower_bound(&mut self, key: &K) -> Option<Cursor<'_, K, V>> {
        let search = self.search(key);
        Some(Cursor(search.found.or(search.above)?, PhantomData))
    }
}

impl<K, V> Drop for RBTree<K, V> {
    fn drop(&mut self) {
        while let Some(node) = self.first() {
            // SAFETY: `first` found `node` in this tree, as `unlink` requires.
            drop(unsafe { self.unlink(node) });
        }
    }
}

/// A node of a tree that is borrowed.
pub struct Cursor<'a, K, V>(NodePtr<K, V>, PhantomData<&'a RBTree<K, V>>);

impl<K, V> Cursor<'_, K, V> {
    pub fn current(&self) -> (&K, &V) {
        // SAFETY: The cursor borrows the tree that owns this node, so the node cannot be removed.
        let node = unsafe { self.0.as_ref() };
        (&node.key, &node.value)
    }

    pub fn move_next(self) -> Option<Self> {
        // SAFETY: The cursor borrows the tree that this node is in, so the tree cannot change.
        Some(Self(unsafe { next(self.0) }?, PhantomData))
    }
}
