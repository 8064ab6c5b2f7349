// SPDX-License-Identifier: GPL-2.0

//! For how long one task has held `ln_api_mutex`. Nothing here waits for it.
//!
//! A mutex keeps no time, so this notes when its owner was first seen.

use super::{layout::part, lnet::symbols};
use crate::{
    bindings as c,
    os::{self, MILLISECOND},
};
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A task that takes the mutex again and again is seen without it at one of these.
const LOOKS: u32 = 20;
const TIME_BITS: u32 = 40;
const TIME: u64 = (1 << TIME_BITS) - 1;

/// A hash of the owner above the milliseconds at which it was first seen, or 0.
static SEEN: AtomicU64 = AtomicU64::new(0);

/// The time since it was last seen free or with another owner; `None` while it is free.
pub(crate) fn look() -> Option<u64> {
    let owner = symbols().map_or(0, |symbols| {
        let lnet = symbols.the_lnet();
        // SAFETY: `symbols` keeps `lnet`'s globals in memory, and this only reads one word of them.
        unsafe { c::shim_mutex_owner(part!(lnet.ln_api_mutex).as_ptr()) }
    });
    if owner == 0 {
        SEEN.store(0, Relaxed);
        return None;
    }
    let hash = ((owner as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) | (1 << 63)) & !TIME;
    let (seen, now) = (SEEN.load(Relaxed), (os::now_ns() / MILLISECOND) & TIME);
    if seen & !TIME != hash {
        SEEN.store(hash | now, Relaxed);
        return Some(0);
    }
    Some(now.saturating_sub(seen & TIME))
}

/// It sleeps while the mutex is held.
pub(crate) fn held_ms() -> u64 {
    for _ in 1..LOOKS {
        if look().is_none() {
            return 0;
        }
        os::sleep_a_millisecond();
    }
    look().unwrap_or(0)
}
