// SPDX-License-Identifier: GPL-2.0

//! `Arc`.

use crate::{
    alloc::GFP_KERNEL,
    error::{
        code::{EBUSY, ENOMEM},
        Error,
    },
    host::{checked, failing, live_blocks, live_items, on_this_host, require},
    item::{Element, Empty, Odd, Word},
    pair::Pair,
    sync::Arc,
};
use proptest::{collection::vec, option::weighted, prelude::*};
use std::{
    collections::BTreeSet,
    fmt::Debug,
    mem, ptr,
    sync::{
        atomic::{AtomicUsize, Ordering::Relaxed},
        Arc as Model, Barrier,
    },
    thread,
};

#[derive(Clone, Copy, Debug)]
enum Step {
    New,
    PinInit { fails: bool },
    Clone,
    Drop,
}

/// Each has a value or an index, and the number of the allocation that fails in it.
fn steps() -> impl Strategy<Value = Vec<(Step, u8, Option<usize>)>> {
    let step = prop_oneof![
        1 => Just(Step::New),
        1 => any::<bool>().prop_map(|fails| Step::PinInit { fails }),
        2 => Just(Step::Clone),
        3 => Just(Step::Drop),
    ];
    vec((step, any::<u8>(), weighted(0.3, 0usize..2)), 0..40)
}

fn compare<T: Element>(steps: &[(Step, u8, Option<usize>)]) {
    // Each `Arc`, its model, and where its value was at first.
    let mut held = Vec::new();
    for &(step, value, nth) in steps {
        match (step, usize::from(value).checked_rem(held.len())) {
            (Step::New | Step::PinInit { .. }, _) => {
                let (result, failed) = failing(nth, || match step {
                    Step::PinInit { fails } => Arc::pin_init(Pair::init(value, fails), GFP_KERNEL),
                    _ => Arc::new(Pair::<T>::new(value), GFP_KERNEL).map_err(Error::from),
                });
                let busy = matches!(step, Step::PinInit { fails: true }).then_some(EBUSY);
                assert!(result.as_ref().err() == failed.then_some(ENOMEM).or(busy).as_ref());
                if let Ok(arc) = result {
                    let address = ptr::from_ref(&*arc);
                    held.push((arc, Model::new(Pair::new(value)), address));
                }
            }
            (Step::Clone, Some(index)) => held.push(held[index].clone()),
            (Step::Drop, Some(index)) => drop(held.swap_remove(index)),
            (_, None) => {}
        }
        for (arc, model, address) in &held {
            assert_eq!((&**arc, ptr::from_ref(&**arc)), (&**model, *address));
        }
        let values: BTreeSet<_> = held
            .iter()
            .map(|(_, model, _)| Model::as_ptr(model))
            .collect();
        assert_eq!(
            (live_items(), live_blocks()),
            (4 * values.len(), values.len())
        );
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn it_behaves_as_an_arc(steps in steps()) {
        for case in [compare::<Word>, compare::<Odd>, compare::<Empty>] {
            checked(|| case(&steps));
        }
    }
}

#[test]
fn the_last_reference_may_be_to_a_trait_object() {
    checked(|| {
        let arc = Arc::new(Word::from(1), GFP_KERNEL).ok().unwrap();
        let text = format!("{:?}", *arc);
        // SAFETY: An `Arc` is one pointer, as `transmute` checks by its size. This adds the value's
        // vtable to it, which is all that the unstable coercion does.
        let object: Arc<dyn Debug> = unsafe {
            let thin: *const Word = mem::transmute(arc);
            mem::transmute(thin as *const dyn Debug)
        };
        assert_eq!(format!("{:?}", &*object.clone()), text);
        assert_eq!((live_items(), live_blocks()), (1, 1));
    });
}

const THREADS: usize = 4;

/// Checks that it outlives all the uses that it expects.
struct Used {
    uses: AtomicUsize,
    expected: usize,
    _item: Word,
}

impl Drop for Used {
    fn drop(&mut self) {
        let all_done = *self.uses.get_mut() == self.expected;
        require(all_done.then_some(()).ok_or("a drop before the last use"));
    }
}

/// Every thread clones, uses and drops each of `count` values `rounds` times, and then lets it go.
fn share(count: usize, rounds: usize) {
    let used = || Used {
        uses: 0.into(),
        expected: THREADS * rounds,
        _item: 0.into(),
    };
    let arcs: Vec<_> = (0..count)
        .map(|_| Arc::new(used(), GFP_KERNEL).ok().unwrap())
        .collect();
    let start = &Barrier::new(THREADS);
    thread::scope(|scope| {
        for arcs in vec![arcs; THREADS] {
            scope.spawn(on_this_host(move || {
                start.wait();
                for arc in arcs {
                    for _ in 0..rounds {
                        arc.clone().uses.fetch_add(1, Relaxed);
                    }
                }
            }));
        }
    });
}

#[test]
fn threads_lose_no_reference() {
    checked(|| share(1, 500_000));
}

#[test]
fn whichever_thread_is_last_drops_the_value() {
    checked(|| share(2000, 1));
}
