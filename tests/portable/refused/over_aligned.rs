// SPDX-License-Identifier: GPL-2.0

//! Must fail to compile, once for each container. `src/types.rs` checks that.

#![feature(coerce_unsized, unsize)]

#[path = "../src"]
mod src {
    pub mod host;
    pub mod kernel;
}
use src::{host, kernel::*};

use alloc::{KBox, KVec, GFP_KERNEL};

#[repr(align(16))]
struct Wide<const N: usize>;

#[no_mangle]
fn refused() {
    let _ = KBox::new(Wide::<0>, GFP_KERNEL);
    let _ = KVec::new().push(Wide::<1>, GFP_KERNEL);
    let _ = sync::Arc::new(Wide::<2>, GFP_KERNEL);
    let _ = rbtree::RBTree::new().try_create_and_insert(0, Wide::<3>, GFP_KERNEL);
}

/// These add no error. Only here are the unstable coercions compiled on the host.
fn accepted(boxed: KBox<u8>, arc: sync::Arc<u8>) -> (KBox<dyn Send>, sync::Arc<dyn Send>) {
    (boxed, arc)
}
