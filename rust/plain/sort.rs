// SPDX-License-Identifier: GPL-2.0

//! A merge sort that can reschedule between passes.
//!
//! `core`'s sorts put 4 KiB on the stack, can panic, and never reschedule.

/// Sorts `items`. `spare` is as long as it, and its content is overwritten.
pub(crate) fn sort<T: Copy + Ord>(items: &mut [T], spare: &mut [T], pause: impl Fn()) {
    let mut run = 1;
    while run < items.len() {
        merge_runs(items, spare, run);
        pause();
        merge_runs(spare, items, run.saturating_mul(2));
        pause();
        run = run.saturating_mul(4);
    }
}

/// Merges each two neighbouring runs of that length.
fn merge_runs<T: Copy + Ord>(from: &[T], to: &mut [T], run: usize) {
    let two_runs = run.saturating_mul(2).max(1);
    for (from, to) in from.chunks(two_runs).zip(to.chunks_mut(two_runs)) {
        let mut left = from.iter().take(run).peekable();
        let mut right = from.iter().skip(run).peekable();
        for slot in to {
            let is_first = |item: &&T| right.peek().map_or(true, |other| item <= other);
            if let Some(item) = left.next_if(is_first).or_else(|| right.next()) {
                *slot = *item;
            }
        }
    }
}
