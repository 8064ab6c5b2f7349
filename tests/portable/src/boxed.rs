// SPDX-License-Identifier: GPL-2.0

//! `KBox`.

use crate::{
    alloc::{KBox, GFP_KERNEL},
    error::code::{EBUSY, ENOMEM},
    host::{checked, failing, live_blocks, live_items},
    item::{Element, Empty, Odd, Word},
    pair::Pair,
};
use proptest::{option::weighted, prelude::*};
use std::{fmt::Debug, mem};

fn own<T: Element>([first, second]: [u8; 2], nth: Option<usize>) {
    let (result, failed) = failing(nth, || KBox::new(T::from(first), GFP_KERNEL));
    assert_eq!(result.is_err(), failed);
    let Ok(mut boxed) = result else { return };
    assert_eq!((live_items(), live_blocks()), (1, size_of::<T>().min(1)));
    assert_eq!(mem::replace(&mut *boxed, second.into()), first.into());
    let raw = KBox::into_raw(boxed);
    assert!(raw.is_aligned());
    // SAFETY: `raw` came from `into_raw`, and is not used again.
    assert_eq!(unsafe { KBox::from_raw(raw) }.into_inner(), second.into());
}

fn pin<T: Element>(value: u8, nth: Option<usize>, fails: bool) {
    let (result, failed) = failing(nth, || KBox::pin(T::from(value), GFP_KERNEL));
    assert_eq!(result.ok().as_deref(), (!failed).then_some(&value.into()));

    let (result, failed) = failing(nth, || {
        KBox::pin_init(Pair::<T>::init(value, fails), GFP_KERNEL)
    });
    let error = failed.then_some(ENOMEM).or(fails.then_some(EBUSY));
    assert!(result.as_deref().map_err(|&error| error) == error.map_or(Ok(&Pair::new(value)), Err));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn it_owns_its_value(values: [u8; 2], nth in weighted(0.5, 0usize..2)) {
        for case in [own::<Word>, own::<Odd>, own::<Empty>] {
            checked(|| case(values, nth));
        }
    }

    #[test]
    fn pinning_succeeds_or_leaves_nothing(value: u8, nth in weighted(0.5, 0usize..2), fails: bool) {
        for case in [pin::<Word>, pin::<Odd>, pin::<Empty>] {
            checked(|| case(value, nth, fails));
        }
    }
}

#[test]
fn a_trait_object_is_dropped_and_freed() {
    checked(|| {
        let boxed = KBox::new(Word::from(1), GFP_KERNEL).ok().unwrap();
        let text = format!("{:?}", *boxed);
        let raw = KBox::into_raw(boxed);
        // SAFETY: `raw` came from `into_raw`, and is not used again.
        let boxed = unsafe { KBox::<dyn Debug>::from_raw(raw) };
        assert_eq!(format!("{:?}", &*boxed), text);
    });
}
