// SPDX-License-Identifier: GPL-2.0

//! Values that the host counts, so that a leak, a second drop and a use after a drop all show.

use crate::host::{require, with};
use std::{cmp::Ordering, fmt};

/// `SIZE` bytes of an id, aligned as `A` is. The first byte is the value, by which items compare.
pub struct Item<const SIZE: usize, A>([u8; SIZE], [A; 0]);

pub type Word = Item<8, u64>;
pub type Odd = Item<3, u8>;
/// These all have the id 0, and so the value 0.
pub type Empty = Item<0, u64>;

impl<const SIZE: usize, A> Item<SIZE, A> {
    pub fn id(&self) -> u64 {
        let mut id = [0; 8];
        id[..SIZE].copy_from_slice(&self.0);
        u64::from_le_bytes(id)
    }

    pub fn value(&self) -> u8 {
        let live = with(|host| host.items.contains_key(&self.id()));
        assert!(live, "a use of an item that is not live");
        self.id() as u8
    }
}

impl<const SIZE: usize, A> From<u8> for Item<SIZE, A> {
    fn from(value: u8) -> Self {
        with(|host| {
            host.items_made += 1;
            let id = ((host.items_made << 8) | u64::from(value)).to_le_bytes();
            let item = Self(id[..SIZE].try_into().unwrap(), []);
            *host.items.entry(item.id()).or_default() += 1;
            item
        })
    }
}

impl<const SIZE: usize, A> Drop for Item<SIZE, A> {
    fn drop(&mut self) {
        require(with(|host| {
            let count = host
                .items
                .remove(&self.id())
                .ok_or("a drop of an item that is not live")?;
            host.items
                .extend((count > 1).then_some((self.id(), count - 1)));
            Ok(())
        }));
    }
}

impl<const SIZE: usize, A> Clone for Item<SIZE, A> {
    fn clone(&self) -> Self {
        self.value().into()
    }
}

impl<const SIZE: usize, A> Ord for Item<SIZE, A> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.value().cmp(&other.value())
    }
}

impl<const SIZE: usize, A> PartialOrd for Item<SIZE, A> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<const SIZE: usize, A> PartialEq for Item<SIZE, A> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<const SIZE: usize, A> Eq for Item<SIZE, A> {}

impl<const SIZE: usize, A> fmt::Debug for Item<SIZE, A> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:#x}", self.id())
    }
}

/// An [`Item`] of any size.
pub trait Element: From<u8> + Clone + Ord + fmt::Debug + 'static {}

impl<const SIZE: usize, A: 'static> Element for Item<SIZE, A> {}
