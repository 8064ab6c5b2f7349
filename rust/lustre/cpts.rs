// SPDX-License-Identifier: GPL-2.0

//! The number of CPU partitions, which is fixed while `lnet` is loaded.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

static COUNT: AtomicU32 = AtomicU32::new(0);

#[inline]
pub(crate) fn cpt_count() -> u32 {
    COUNT.load(Relaxed)
}

/// # Safety
///
/// `count` is the length of the per-partition arrays of the `lnet` that is read from now on.
pub(super) unsafe fn set_cpt_count(count: u32) {
    COUNT.store(count, Relaxed);
}
