// SPDX-License-Identifier: GPL-2.0

//! The `portable_rb_*` functions, on a binary tree that checks each node it is given.
//!
//! It is not balanced. It rotates on insertion and on removal all the same, so that the caller can
//! rely on the order of the nodes and on nothing else.
//!
//! The functions are `unsafe` only as those that bindgen declares are.

#![allow(non_camel_case_types)]

use std::ptr::{dangling_mut, null_mut, with_exposed_provenance_mut};

#[repr(C)]
pub struct portable_rb_node {
    pub opaque: [u64; 3],
}

#[repr(C)]
pub struct portable_rb_root {
    pub opaque: [u64; 1],
}

type Node = *mut portable_rb_node;
type Root = portable_rb_root;

const LEFT: usize = 0;
const RIGHT: usize = 1;
const PARENT: usize = 2;

fn link(node: Node, which: usize) -> *mut Node {
    let live = super::with(|host| host.heap.is_live(node.addr()));
    assert!(live, "a node that is not a live block");
    node.cast::<Node>().wrapping_add(which)
}

fn get(node: Node, which: usize) -> Node {
    // SAFETY: `link` checked that the node is allocated, and its owner initialised its three words.
    unsafe { link(node, which).read() }
}

fn set(node: Node, which: usize, to: Node) {
    // SAFETY: `link` checked that the node is allocated, and its three words belong to this file.
    unsafe { link(node, which).write(to) };
}

fn top(root: &Root) -> Node {
    with_exposed_provenance_mut(root.opaque[0] as usize)
}

fn furthest(mut node: Node, which: usize) -> Node {
    while !node.is_null() && !get(node, which).is_null() {
        node = get(node, which);
    }
    node
}

/// The parent of `node`, and the side of it that `node` is on.
fn place(node: Node) -> (Node, usize) {
    let parent = get(node, PARENT);
    (
        parent,
        usize::from(!parent.is_null() && get(parent, RIGHT) == node),
    )
}

fn attach(root: &mut Root, (parent, side): (Node, usize), child: Node) {
    match parent.is_null() {
        true => root.opaque[0] = child.expose_provenance() as u64,
        false => set(parent, side, child),
    }
    if !child.is_null() {
        set(child, PARENT, parent);
    }
}

/// Puts `node` above its parent, if it has one.
fn rotate_up(root: &mut Root, node: Node) {
    let (parent, side) = place(node);
    if !parent.is_null() {
        attach(root, place(parent), node);
        attach(root, (parent, side), get(node, 1 - side));
        attach(root, (node, 1 - side), parent);
    }
}

pub unsafe fn portable_rb_top(root: &Root) -> Node {
    top(root)
}

pub unsafe fn portable_rb_child(node: Node, right: bool) -> Node {
    get(node, right.into())
}

pub unsafe fn portable_rb_first(root: &Root) -> Node {
    furthest(top(root), LEFT)
}

pub unsafe fn portable_rb_next(mut node: Node) -> Node {
    if !get(node, RIGHT).is_null() {
        return furthest(get(node, RIGHT), LEFT);
    }
    while let (parent, RIGHT) = place(node) {
        node = parent;
    }
    get(node, PARENT)
}

pub unsafe fn portable_rb_insert(root: &mut Root, node: Node, parent: Node, right: bool) {
    let side = right.into();
    let there = if parent.is_null() {
        top(root)
    } else {
        get(parent, side)
    };
    assert!(there.is_null(), "an insertion over another node");
    assert_eq!(
        furthest(parent, PARENT),
        top(root),
        "a parent in another tree"
    );
    set(node, LEFT, null_mut());
    set(node, RIGHT, null_mut());
    attach(root, (parent, side), node);
    rotate_up(root, node);
}

pub unsafe fn portable_rb_erase(root: &mut Root, node: Node) {
    assert_eq!(furthest(node, PARENT), top(root), "a node of another tree");
    while !get(node, LEFT).is_null() {
        rotate_up(root, get(node, LEFT));
    }
    attach(root, place(node), get(node, RIGHT));
    for which in [LEFT, RIGHT, PARENT] {
        set(node, which, dangling_mut());
    }
}
