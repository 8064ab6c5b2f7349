// SPDX-License-Identifier: GPL-2.0

//! The queue between the hooks and the tracker.

use crate::plain::queue::{Queue, Slot};
use proptest::prelude::*;
use std::{collections::VecDeque, thread};

fn queue<T>(capacity: usize) -> Queue<Vec<Slot<T>>> {
    Queue::new((0..capacity).map(|_| Slot::default()).collect())
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn it_behaves_as_a_bounded_deque(capacity in 0usize..6, steps: Vec<Option<u8>>) {
        let (queue, mut model) = (queue(capacity), VecDeque::new());
        for step in steps {
            if let Some(value) = step {
                let has_room = model.len() < capacity;
                prop_assert_eq!(queue.push(value), has_room);
                model.extend(has_room.then_some(value));
            } else {
                prop_assert_eq!(queue.pop(), model.pop_front());
            }
            prop_assert_eq!(queue.is_empty(), model.is_empty());
        }
    }
}

#[test]
fn each_writers_values_arrive_once_and_in_order() {
    const EACH: u32 = 5000;
    let queue = &queue(64);
    let mut next = [0; 4];
    thread::scope(|scope| {
        for writer in 0..next.len() {
            scope.spawn(move || {
                for value in 0..EACH {
                    while !queue.push((writer, value)) {
                        thread::yield_now();
                    }
                }
            });
        }
        while next != [EACH; 4] {
            match queue.pop() {
                Some((writer, value)) => {
                    assert_eq!(value, next[writer]);
                    next[writer] += 1;
                }
                None => thread::yield_now(),
            }
        }
    });
    assert_eq!(queue.pop(), None);
}
