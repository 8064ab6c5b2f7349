// SPDX-License-Identifier: GPL-2.0

//! Lustre's times, as they are published.

use crate::os::{self, MILLISECOND, SECOND};

/// Turns monotonic seconds into Unix seconds. 0 stays "never".
#[inline]
pub(super) fn unix_seconds(monotonic: i64) -> u64 {
    match u64::try_from(monotonic) {
        Ok(0) | Err(_) => 0,
        Ok(seconds) => os::unix_ns(seconds.saturating_mul(SECOND)) / SECOND,
    }
}

/// Milliseconds since a monotonic time. It is at least 1, as an age of 0 says that nothing waits.
pub(super) fn age_ms(start_ns: i64) -> u64 {
    let start_ns = u64::try_from(start_ns).unwrap_or(0);
    (os::now_ns().saturating_sub(start_ns) / MILLISECOND).max(1)
}
