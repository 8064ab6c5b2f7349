// SPDX-License-Identifier: GPL-2.0

//! `KVec` and `KVVec`.

use crate::{
    alloc::{self, AllocError, KVVec, KVec, GFP_KERNEL},
    host::{self, checked, failing, heap::KMALLOC_MAX, live_blocks, live_items},
    item::{Element, Empty, Odd, Word},
};
use proptest::{collection::vec, option::weighted, prelude::*};
use std::{iter, mem};

#[derive(Clone, Debug)]
enum Step {
    WithCapacity(usize),
    Reserve(usize),
    Push(u8),
    PushWithinCapacity(u8),
    ExtendWith(usize, u8),
    ExtendFromSlice(Vec<u8>),
    Pop,
    Clear,
    /// Keeps the items whose bits are set, and gives the first this value.
    Retain(u32, u8),
    /// Takes this many, and drops the rest with the iterator.
    DrainAll(usize),
    Set(usize, u8),
}

/// Each has the number of the allocation that fails in it.
fn steps() -> impl Strategy<Value = Vec<(Step, Option<usize>)>> {
    let (count, value) = (|| 0usize..9, any::<u8>);
    let step = prop_oneof![
        1 => count().prop_map(Step::WithCapacity),
        2 => count().prop_map(Step::Reserve),
        6 => value().prop_map(Step::Push),
        4 => value().prop_map(Step::PushWithinCapacity),
        2 => (count(), value()).prop_map(|(count, value)| Step::ExtendWith(count, value)),
        2 => vec(value(), count()).prop_map(Step::ExtendFromSlice),
        3 => Just(Step::Pop),
        1 => Just(Step::Clear),
        2 => (any::<u32>(), value()).prop_map(|(bits, value)| Step::Retain(bits, value)),
        1 => count().prop_map(Step::DrainAll),
        2 => (count(), value()).prop_map(|(index, value)| Step::Set(index, value)),
    ];
    vec((step, weighted(0.3, 0usize..2)), 0..40)
}

fn keeper<T: Element>(mut bits: u32, value: u8) -> impl FnMut(&mut T) -> bool {
    let mut first = Some(T::from(value));
    move |item| {
        if let Some(value) = first.take() {
            *item = value;
        }
        bits = bits.rotate_left(1);
        bits & 1 == 1
    }
}

/// Changes the model only if the vector reports success.
fn apply<T: Element, const V: bool>(
    step: &Step,
    vector: &mut alloc::Vec<T, V>,
    model: &mut Vec<T>,
) -> Result<(), AllocError> {
    match *step {
        Step::WithCapacity(count) => {
            *vector = alloc::Vec::with_capacity(count, GFP_KERNEL)?;
            assert_eq!(vector.capacity(), count);
            model.clear();
        }
        Step::Reserve(count) => {
            vector.reserve(count, GFP_KERNEL)?;
            assert!(vector.capacity() >= model.len() + count);
        }
        Step::Push(value) => {
            vector.push(value.into(), GFP_KERNEL)?;
            model.push(value.into());
        }
        Step::PushWithinCapacity(value) => {
            let full = model.len() == vector.capacity();
            let refused = vector.push_within_capacity(value.into()).err();
            assert_eq!(refused.map(|error| error.0), full.then(|| value.into()));
            model.extend((!full).then(|| value.into()));
        }
        Step::ExtendWith(count, value) => {
            vector.extend_with(count, value.into(), GFP_KERNEL)?;
            model.extend(iter::repeat_n(value.into(), count));
        }
        Step::ExtendFromSlice(ref values) => {
            let items: Vec<T> = values.iter().map(|&value| value.into()).collect();
            vector.extend_from_slice(&items, GFP_KERNEL)?;
            model.extend(items);
        }
        Step::Pop => assert_eq!(vector.pop(), model.pop()),
        Step::Clear => {
            vector.clear();
            model.clear();
        }
        Step::Retain(bits, value) => {
            vector.retain(keeper(bits, value));
            model.retain_mut(keeper(bits, value));
        }
        Step::DrainAll(count) => {
            assert!(vector
                .drain_all()
                .take(count)
                .eq(model.drain(..).take(count)));
        }
        Step::Set(index, value) => {
            let set = |item| mem::replace(item, value.into());
            assert_eq!(
                vector.get_mut(index).map(set),
                model.get_mut(index).map(set)
            );
        }
    }
    Ok(())
}

fn compare<T: Element, const V: bool>(steps: &[(Step, Option<usize>)]) {
    let (mut vector, mut model) = (alloc::Vec::<T, V>::default(), Vec::new());
    for (step, nth) in steps {
        let (buffer, capacity) = (vector.as_ptr(), vector.capacity());
        let (result, failed) = failing(*nth, || apply(step, &mut vector, &mut model));
        assert_eq!(result.is_err(), failed);
        assert_eq!(*vector, *model);
        assert_eq!((&vector).into_iter().count(), model.len());
        assert_eq!(live_items(), 2 * model.len());
        assert_eq!(
            live_blocks(),
            usize::from(vector.capacity() * size_of::<T>() != 0)
        );
        assert!(vector.len() <= vector.capacity() && vector.as_ptr().is_aligned());
        let stays = match step {
            Step::WithCapacity(_) => false,
            Step::Reserve(count) => model.len() + count <= capacity,
            _ => model.len() <= capacity,
        };
        if failed || stays {
            assert_eq!((vector.as_ptr(), vector.capacity()), (buffer, capacity));
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn it_behaves_as_a_vec(steps in steps()) {
        checked(|| compare::<Word, false>(&steps));
        checked(|| compare::<Odd, true>(&steps));
        checked(|| compare::<Empty, false>(&steps));
    }
}

#[test]
fn a_capacity_that_overflows_is_refused() {
    const MAX: usize = usize::MAX;
    checked(|| {
        let mut vector = KVVec::<Word>::new();
        assert!(vector.push(7.into(), GFP_KERNEL).is_ok());
        // With or without the item that is there, the size in bytes wraps to 0 or to little more.
        let wrapping = [MAX / 8, MAX / 8 + 1, MAX / 8 + 2, MAX / 2];
        for count in wrapping.into_iter().chain([MAX / 16, MAX - 1, MAX]) {
            assert!(KVec::<Word>::with_capacity(count, GFP_KERNEL).is_err());
            assert!(vector.reserve(count, GFP_KERNEL).is_err());
            assert!(vector.extend_with(count, 0.into(), GFP_KERNEL).is_err());
            assert_eq!((&*vector, vector.capacity()), (&[7.into()][..], 1));
        }
    });
}

#[test]
fn zero_sized_items_have_room_until_the_length_overflows() {
    checked(|| {
        let mut vector = KVec::<Empty>::new();
        assert!(vector.push(0.into(), GFP_KERNEL).is_ok());
        for count in [usize::MAX / 2, usize::MAX / 2 + 1, usize::MAX - 1] {
            assert!(vector.reserve(count, GFP_KERNEL).is_ok());
            assert!(vector.capacity() > count);
        }
        assert!(vector.reserve(usize::MAX, GFP_KERNEL).is_err());
        assert_eq!((vector.len(), live_blocks()), (1, 0));
    });
}

#[test]
fn only_a_kvvec_grows_beyond_kmalloc() {
    checked(|| {
        assert!(KVec::<u8>::with_capacity(KMALLOC_MAX + 1, GFP_KERNEL).is_err());
        assert!(KVVec::<u8>::with_capacity(KMALLOC_MAX + 1, GFP_KERNEL).is_ok());
    });
}

#[test]
fn the_capacity_doubles() {
    checked(|| {
        let mut vector = KVec::new();
        assert!((0..1024).all(|value| vector.push(value, GFP_KERNEL).is_ok()));
        assert_eq!(host::with(|host| host.heap.made()), 11);
    });
}

#[test]
fn a_forgotten_drain_leaves_the_vector_empty() {
    checked(|| {
        let mut vector = KVec::<Word>::new();
        assert!(vector.push(1.into(), GFP_KERNEL).is_ok());
        let mut drain = vector.drain_all();
        assert_eq!(drain.next(), Some(1.into()));
        mem::forget(drain);
        assert!(vector.is_empty());
    });
}
