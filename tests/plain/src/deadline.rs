// SPDX-License-Identifier: GPL-2.0

use crate::plain::deadline::Timeout;
use proptest::prelude::*;

const SECOND: u64 = 1_000_000_000;

/// The age at 1000 s + `now` of what began at 1000 s + `start`. The timeout changes at 1000 s.
fn age((old, new): (u32, u32), start: i64, now: i64) -> i64 {
    let ns = |seconds: i64| (1000 + seconds) * SECOND as i64;
    let timeout = Timeout::new();
    timeout.see(old, SECOND);
    timeout.see(new, ns(0) as u64);
    let deadline = ns(start + i64::from(if start < 0 { old } else { new }));
    (ns(now) - timeout.start_ns(deadline, new, ns(now) as u64)) / SECOND as i64
}

#[test]
fn what_began_before_the_timeout_was_raised_keeps_its_age() {
    assert_eq!(age((50, 150), -3, 2), 5);
}

#[test]
fn so_it_does_after_it_was_lowered_until_a_later_start_fits_too() {
    assert_eq!(age((150, 50), -3, 96), 99);
    assert_eq!(age((150, 50), -3, 98), 1);
}

#[test]
fn a_value_is_remembered_through_further_changes() {
    let timeout = Timeout::new();
    for (second, seconds) in [(1, 50), (10, 100), (11, 150), (12, 200)] {
        timeout.see(seconds, second * SECOND);
    }
    let start = timeout.start_ns(59 * SECOND as i64, 200, 13 * SECOND);
    assert_eq!(start, 9 * SECOND as i64);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn an_age_is_never_too_large_and_is_exact_for_what_began_after_the_change(
        timeouts in (1..300u32, 1..300u32),
        start in -300..300i64,
        since in 0..300i64,
    ) {
        let now = start.max(0) + since;
        let age = age(timeouts, start, now);
        prop_assert!((0..=now - start).contains(&age));
        if start >= 0 || timeouts.0 <= timeouts.1 {
            prop_assert_eq!(age, now - start);
        }
    }
}
