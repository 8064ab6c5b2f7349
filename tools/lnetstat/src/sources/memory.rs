// SPDX-License-Identifier: MIT OR Apache-2.0

//! Ends with a message, and not with an abort or by the OOM killer, if an input takes too much memory.

#![allow(unsafe_code, reason = "an allocator is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicI32, Ordering};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

const MESSAGE: &[u8] = b"lnetstat: out of memory: the input needs more than --max-memory or this process's limits allow\n";

static STATUS: AtomicI32 = AtomicI32::new(1);

#[global_allocator]
static ALLOCATOR: OrExit = OrExit;

pub fn set_exit_status(status: u8) {
    STATUS.store(status.into(), Ordering::Relaxed);
}

/// A lower limit stays.
pub fn limit(bytes: u64) -> rustix::io::Result<()> {
    let Rlimit { current, maximum } = getrlimit(Resource::Data);
    let current = Some(current.map_or(bytes, |current| current.min(bytes)));
    setrlimit(Resource::Data, Rlimit { current, maximum })
}

struct OrExit;

#[inline]
fn or_exit(memory: *mut u8) -> *mut u8 {
    if memory.is_null() {
        // SAFETY: `MESSAGE` is static, and neither call allocates or unwinds.
        unsafe {
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::_exit(STATUS.load(Ordering::Relaxed));
        }
    }
    memory
}

// SAFETY: Every block is made and freed by `System`, with the caller's own arguments.
unsafe impl GlobalAlloc for OrExit {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: The caller gives a layout that is not empty.
        or_exit(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: The caller gives a layout that is not empty.
        or_exit(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: The caller owns `block`, which `System` made with `layout`, and gives a valid size.
        or_exit(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: The caller owns `block`, which `System` made with `layout`.
        unsafe { System.dealloc(block, layout) }
    }
}
