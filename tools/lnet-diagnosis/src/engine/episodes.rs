// SPDX-License-Identifier: MIT OR Apache-2.0

//! Tells one stretch of trouble from the next.

use crate::limits::QUIET;
use crate::view::Milliseconds;

pub type Span = [Milliseconds; 2];

pub const ALWAYS: Span = [0, Milliseconds::MAX];

/// How an episode stands at the end of the samples. The worst is first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    GoesOn,
    NotSeenSince,
    /// A quiet time has passed, and the part has been seen to work.
    Recovered,
}

pub fn are_near([first, last]: Span, [other_first, other_last]: Span) -> bool {
    let apart = (first.saturating_sub(other_last)).max(other_first.saturating_sub(last));
    u128::from(apart) <= QUIET.as_millis()
}

pub fn union(spans: impl IntoIterator<Item = Span>) -> Option<Span> {
    let spans = spans.into_iter();
    spans.reduce(|[first, last], [start, end]| [first.min(start), last.max(end)])
}

/// The items in runs, with a quiet time between each two. No run is empty.
pub fn of<T>(mut items: Vec<T>, span: impl Fn(&T) -> Span) -> impl Iterator<Item = Vec<T>> {
    items.sort_by_key(|item| span(item)[0]);
    let mut runs = Vec::<(Span, Vec<T>)>::new();
    for item in items {
        match runs.last_mut() {
            Some((known, run)) if are_near(*known, span(&item)) => {
                known[1] = known[1].max(span(&item)[1]);
                run.push(item);
            }
            _ => runs.push((span(&item), vec![item])),
        }
    }
    runs.into_iter().map(|(_, run)| run)
}
