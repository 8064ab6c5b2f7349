// SPDX-License-Identifier: GPL-2.0

//! Stands in for `helpers/portable.c`. Each test case has a host of its own.

pub mod heap;
pub mod links;

use std::{
    cell::RefCell,
    collections::BTreeMap,
    sync::{Arc, Mutex},
    thread,
};

#[derive(Default)]
pub struct Host {
    pub heap: heap::Heap,
    /// How many live items have each id.
    pub items: BTreeMap<u64, usize>,
    pub items_made: u64,
}

thread_local!(static HOST: RefCell<Arc<Mutex<Host>>> = RefCell::default());

pub fn with<R>(action: impl FnOnce(&mut Host) -> R) -> R {
    HOST.with_borrow(|host| action(&mut host.lock().unwrap()))
}

/// Runs `case` on a new host, and checks that it leaves nothing behind.
pub fn checked(case: impl FnOnce()) {
    HOST.take();
    case();
    assert_eq!(live_items(), 0, "items were never dropped");
    assert_eq!(live_blocks(), 0, "blocks were never freed");
    require(with(|host| host.heap.check_freed()));
}

/// Makes `work` use this thread's host, whichever thread runs it.
pub fn on_this_host(work: impl FnOnce() + Send) -> impl FnOnce() + Send {
    let host = HOST.with_borrow(Arc::clone);
    move || {
        HOST.set(host);
        work();
    }
}

/// Runs `action` with its allocation number `nth` failing, counted from 0. Also says whether it
/// came to that one.
pub fn failing<R>(nth: Option<usize>, action: impl FnOnce() -> R) -> (R, bool) {
    with(|host| host.heap.fail_after = nth);
    let result = action();
    (
        result,
        with(|host| host.heap.fail_after.take()).is_none() && nth.is_some(),
    )
}

pub fn live_items() -> usize {
    with(|host| host.items.values().sum())
}

pub fn live_blocks() -> usize {
    with(|host| host.heap.live())
}

/// Fails the test, unless it has failed already: a second panic in a `drop` would abort them all.
pub fn require(check: Result<(), &str>) {
    if let (Err(fault), false) = (check, thread::panicking()) {
        panic!("{fault}");
    }
}
