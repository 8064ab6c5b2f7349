// SPDX-License-Identifier: GPL-2.0

//! Lists and arrays. Only the holder of a list's lock can reach its head, and so walk it.

use super::{Element, InPlace, Read, Type};
use crate::{
    bindings as c,
    lustre::layout::{
        hlist_head, hlist_node, list_head,
        locks::{Token, Unlocked},
        read, Member, Shared, Struct,
    },
};
use core::{iter, marker::PhantomData};

/// The head of a list of `Entry`, each linked through its `Link<Owner>`.
pub(crate) struct List<Entry, Owner>(PhantomData<(Entry, Owner)>);
impl<Entry: 'static, Owner: 'static> InPlace for List<Entry, Owner> {}

pub(crate) struct Link<Owner>(PhantomData<Owner>);

/// The head of a list that is only counted.
pub(crate) enum Queue {}
impl InPlace for Queue {}

/// Lists are longest just when they matter, so a count stops here. The tables' comments give this
/// number.
pub(crate) const LONGEST_WALK: usize = 256;

/// A `list_head` that reads as `!list_empty()`. That looks at one word, and needs no lock.
pub(crate) enum Linked {}
impl InPlace for Linked {}

impl<K> Read for &Shared<Linked, K> {
    type Value = bool;

    #[inline(always)]
    fn read(self) -> bool {
        // SAFETY: A `Linked` is a `list_head`, and by `self`'s invariant it is live.
        let head = unsafe { Shared::<list_head, Unlocked>::at_nonzero(self.address()) };
        read!(head.next) as usize != self.address()
    }
}

/// An `hlist_head` of `Entry`, each linked through its one [`HLink`].
pub(crate) struct HList<Entry>(PhantomData<Entry>);

pub(crate) enum HLink {}

// SAFETY: `scripts/module/bind` checks that a `List` is a `list_head`, whose size this returns.
unsafe impl<Entry, Owner> Element for List<Entry, Owner> {
    fn size() -> usize {
        list_head::size()
    }
}

// SAFETY: `scripts/module/bind` checks that an `HList` is an `hlist_head`, whose size this returns.
unsafe impl<Entry> Element for HList<Entry> {
    fn size() -> usize {
        hlist_head::size()
    }
}

/// The addresses of a list's links, from its first or from its last.
///
/// # Safety
///
/// `head` is a `list_head`, and its lock is held while the result is used.
unsafe fn links(head: usize, is_backward: bool) -> impl Iterator<Item = usize> {
    let mut link = head;
    iter::from_fn(move || {
        // SAFETY: `link` is 0, `head` or a link of its list. The caller holds the list's lock, so
        // none of them is unlinked or freed.
        let current = unsafe { Shared::<list_head, Unlocked>::at(link) }?;
        let next = match is_backward {
            true => read!(current.prev),
            false => read!(current.next),
        } as usize;
        link = if next == head { 0 } else { next };
        (link != 0).then_some(link)
    })
}

impl<Entry: Struct, Owner: 'static, K: Token> Shared<List<Entry, Owner>, K> {
    pub(crate) fn entries<Lock: 'static>(
        &self,
        link: fn(&'static Entry) -> &'static Member<Entry, Link<Owner>, Lock>,
    ) -> impl Iterator<Item = &Shared<Entry, K::Beyond>> {
        let offset = link(Entry::members()).offset();
        // SAFETY: By `self`'s invariant `K` is held, and `members.rs` lists the head under the
        // list's lock. It also says that each link is the `Link<Owner>` of a live `Entry`.
        unsafe {
            links(self.address(), false).map(move |at| Shared::at_nonzero(at.wrapping_sub(offset)))
        }
    }

    /// The first 256 entries.
    pub(crate) fn first_entries<Lock: 'static>(
        &self,
        link: fn(&'static Entry) -> &'static Member<Entry, Link<Owner>, Lock>,
    ) -> impl Iterator<Item = &Shared<Entry, K::Beyond>> {
        self.entries(link).take(LONGEST_WALK)
    }

    /// The last 256 entries, last first.
    pub(crate) fn last_entries<Lock: 'static>(
        &self,
        link: fn(&'static Entry) -> &'static Member<Entry, Link<Owner>, Lock>,
    ) -> impl Iterator<Item = &Shared<Entry, K::Beyond>> {
        let offset = link(Entry::members()).offset();
        // SAFETY: By `self`'s invariant `K` is held, and `members.rs` lists the head under the
        // list's lock. It also says that each link is the `Link<Owner>` of a live `Entry`.
        unsafe {
            links(self.address(), true).map(move |at| Shared::at_nonzero(at.wrapping_sub(offset)))
        }
        .take(LONGEST_WALK)
    }

    /// For a list whose length the credits limit.
    pub(crate) fn len(&self) -> u32 {
        // SAFETY: A `List` is a `list_head`, which `members.rs` lists under the list's lock. By
        // `self`'s invariant `K`, which includes that lock, is held during the count.
        unsafe { links(self.address(), false) }.count() as u32
    }
}

impl<K> Shared<Queue, K> {
    /// 256 stands for that or more.
    #[inline]
    pub(crate) fn bounded_len(&self) -> u32 {
        // SAFETY: A `Queue` is a `list_head`, which `members.rs` lists under the queue's lock. By
        // `self`'s invariant `K`, which includes that lock, is held during the count.
        unsafe { links(self.address(), false) }
            .take(LONGEST_WALK)
            .count() as u32
    }
}

impl<Entry: Struct, K: Token> Shared<HList<Entry>, K> {
    pub(crate) fn entries<Lock: 'static>(
        &self,
        link: fn(&'static Entry) -> &'static Member<Entry, HLink, Lock>,
    ) -> impl Iterator<Item = &Shared<Entry, K::Beyond>> {
        let offset = link(Entry::members()).offset();
        // SAFETY: An `HList` is an `hlist_head`, and by `self`'s invariant it is live.
        let head = unsafe { Shared::<hlist_head, Unlocked>::at_nonzero(self.address()) };
        let mut next = read!(head.first) as usize;
        iter::from_fn(move || {
            // SAFETY: `next` is 0 or a link of this list. By `self`'s invariant `K`, which includes
            // the list's lock, is held, so no link is unlinked or freed.
            let link = unsafe { Shared::<hlist_node, Unlocked>::at(next) }?;
            next = read!(link.next) as usize;
            // SAFETY: `link` is the `HLink` at `offset` in an `Entry`, which the list's lock keeps
            // live while `self` is borrowed.
            Some(unsafe { Shared::at_nonzero(link.address().wrapping_sub(offset)) })
        })
    }
}

/// An array within a struct.
pub(crate) struct Array<T>(PhantomData<T>);

pub(crate) struct Elements<'a, T, K> {
    first: &'a Shared<T, K>,
    bytes: usize,
}

impl<T: 'static> Type for Array<T> {
    type View<'a, K: Token> = Elements<'a, T, K>;

    #[inline(always)]
    unsafe fn view<'a, K: Token>(address: usize, entry: &c::shim_member) -> Self::View<'a, K> {
        Elements {
            // SAFETY: The caller guarantees that the array is live and readable under `K` for `'a`.
            // If it could be absent, `Optional::view` has checked that it is not.
            first: unsafe { Shared::at_nonzero(address) },
            bytes: entry.size as usize,
        }
    }
}

impl<'a, T: Element, K> Elements<'a, T, K> {
    pub(crate) fn len(&self) -> usize {
        self.bytes.checked_div(T::size()).unwrap_or(0)
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<&'a Shared<T, K>> {
        let is_within = index.saturating_mul(T::size()) < self.bytes;
        // SAFETY: `first` begins an array of `bytes` bytes, a whole number of elements, and
        // `is_within` says that this one begins inside it.
        is_within.then(|| unsafe { self.first.nth(index) })
    }
}
