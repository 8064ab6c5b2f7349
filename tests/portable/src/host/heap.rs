// SPDX-License-Identifier: GPL-2.0

//! An allocator that gives no more than the kernel's promises, and checks how it is used.
//!
//! No address is used twice, so a container that grows always moves, and a stale pointer always
//! finds poison.

use std::{collections::BTreeMap, ptr, slice};

/// `KMALLOC_MAX_SIZE` on x86-64.
pub const KMALLOC_MAX: usize = 4 << 20;
const KVMALLOC_MAX: usize = 2 * KMALLOC_MAX;
const ZERO_SIZE_PTR: usize = 16;

/// After a multiple of 16, this leaves a block aligned to 8 bytes and no more.
const GUARD_SIZE: usize = 72;
const GUARD: u8 = 0xcc;
const FRESH: u8 = 0x5a;
const FREED: u8 = 0x6b;

struct Block {
    /// A guard, `size` bytes and a guard. It is reached only through raw pointers.
    memory: Vec<u128>,
    size: usize,
    live: bool,
}

impl Block {
    fn new(size: usize) -> Self {
        let memory = Vec::with_capacity((size + 2 * GUARD_SIZE).div_ceil(16));
        let mut block = Self {
            memory,
            size,
            live: true,
        };
        block.fill(0, size + 2 * GUARD_SIZE, GUARD);
        block.fill(GUARD_SIZE, size, FRESH);
        block
    }

    fn at(&mut self, offset: usize) -> *mut u8 {
        self.memory.as_mut_ptr().cast::<u8>().wrapping_add(offset)
    }

    fn fill(&mut self, offset: usize, size: usize, byte: u8) {
        // SAFETY: Every caller's range is within the two guards, for which `memory` has room.
        unsafe { self.at(offset).write_bytes(byte, size) };
    }

    fn holds(&mut self, offset: usize, size: usize, byte: u8) -> bool {
        // SAFETY: Every caller's range is within what `new` filled.
        unsafe { slice::from_raw_parts(self.at(offset), size) == vec![byte; size] }
    }

    fn check_guards(&mut self) -> Result<(), &'static str> {
        let guards = [0, GUARD_SIZE + self.size];
        let intact = guards.iter().all(|&at| self.holds(at, GUARD_SIZE, GUARD));
        intact.then_some(()).ok_or("a write outside a block")
    }
}

#[derive(Default)]
pub struct Heap {
    /// By address, the freed ones too.
    blocks: BTreeMap<usize, Block>,
    /// This many allocations succeed, and then one fails.
    pub fail_after: Option<usize>,
}

impl Heap {
    fn allocate(&mut self, size: usize, limit: usize) -> *mut u8 {
        if size == 0 {
            return ptr::without_provenance_mut(ZERO_SIZE_PTR);
        }
        let fails = self.fail_after == Some(0);
        self.fail_after = self.fail_after.and_then(|left| left.checked_sub(1));
        if fails || size > limit {
            return ptr::null_mut();
        }
        let mut block = Block::new(size);
        let start = block.at(GUARD_SIZE);
        self.blocks.insert(start.addr(), block);
        start
    }

    fn free(&mut self, address: usize) -> Result<(), &'static str> {
        if address == 0 || address == ZERO_SIZE_PTR {
            return Ok(());
        }
        let block = self
            .blocks
            .get_mut(&address)
            .ok_or("a free of what was not allocated")?;
        if !block.live {
            return Err("a double free");
        }
        block.live = false;
        block.fill(GUARD_SIZE, block.size, FREED);
        block.check_guards()
    }

    pub fn is_live(&self, address: usize) -> bool {
        self.blocks.get(&address).is_some_and(|block| block.live)
    }

    pub fn live(&self) -> usize {
        self.blocks.values().filter(|block| block.live).count()
    }

    pub fn made(&self) -> usize {
        self.blocks.len()
    }

    pub fn check_freed(&mut self) -> Result<(), &'static str> {
        for block in self.blocks.values_mut().filter(|block| !block.live) {
            if !block.holds(GUARD_SIZE, block.size, FREED) {
                return Err("a write to a freed block");
            }
            block.check_guards()?;
        }
        Ok(())
    }
}

/// They are `unsafe` only as the functions that bindgen declares are.
pub mod c {
    use super::{KMALLOC_MAX, KVMALLOC_MAX};
    use crate::host::{require, with};
    use std::ffi::c_void;

    pub unsafe fn portable_kmalloc(size: usize) -> *mut c_void {
        with(|host| host.heap.allocate(size, KMALLOC_MAX)).cast()
    }

    pub unsafe fn portable_kvmalloc(size: usize) -> *mut c_void {
        with(|host| host.heap.allocate(size, KVMALLOC_MAX)).cast()
    }

    pub unsafe fn portable_kvfree(pointer: *mut c_void) {
        require(with(|host| host.heap.free(pointer.addr())));
    }
}
