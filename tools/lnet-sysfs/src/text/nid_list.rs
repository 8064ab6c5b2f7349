// SPDX-License-Identifier: MIT OR Apache-2.0

//! Lists and ranges of NIDs, as `lnetctl peer del --nid` takes them.

use crate::model::nid::parse_number;
use crate::{Error, Nid, Result};

/// LNet's limit on the NIDs of one peer.
const MAX_NIDS: usize = 128;

impl Nid {
    /// [Resolves](Self::resolve) a list that is separated by commas or spaces. A number in an
    /// address may be a set in brackets, of numbers and ranges with optional steps.
    ///
    /// ```
    /// use lnet_sysfs::Nid;
    ///
    /// let nids = Nid::resolve_list("10.0.0.[1-5/2,8]@o2ib,7@gni")?;
    /// assert_eq!(
    ///     format!("{nids:?}"),
    ///     "[10.0.0.1@o2ib, 10.0.0.3@o2ib, 10.0.0.5@o2ib, 10.0.0.8@o2ib, 7@gni]"
    /// );
    /// # Ok::<(), lnet_sysfs::Error>(())
    /// ```
    pub fn resolve_list(text: &str) -> Result<Vec<Self>> {
        Self::expand_list(text)?
            .iter()
            .map(|spelling| Self::resolve(spelling))
            .collect()
    }

    /// The spellings that [`resolve_list`](Self::resolve_list) would resolve.
    pub fn expand_list(text: &str) -> Result<Vec<String>> {
        let bad = |reason: &str| Error::BadNid {
            text: text.into(),
            reason: reason.into(),
        };
        let mut spellings = Vec::new();
        for item in items(text) {
            spellings.extend(expand(item).map_err(bad)?);
            if spellings.len() > MAX_NIDS {
                return Err(bad(TOO_MANY));
            }
        }
        if spellings.is_empty() {
            Err(bad("it is empty"))
        } else {
            Ok(spellings)
        }
    }
}

/// Splits a list at the commas and the white space that are not in brackets.
pub(super) fn items(text: &str) -> impl Iterator<Item = &str> {
    let mut in_brackets = false;
    let items = text.split(move |character: char| {
        in_brackets = character == '[' || (in_brackets && character != ']');
        !in_brackets && (character == ',' || character.is_whitespace())
    });
    items.filter(|item| !item.is_empty())
}

const TOO_MANY: &str = "a list that is spelled out has at most 128 NIDs, as a peer does";
pub(super) const BAD_RANGE: &str = "a range is written [FIRST-LAST] or [FIRST-LAST/STEP]";

fn expand(item: &str) -> std::result::Result<Vec<String>, &'static str> {
    let mut pieces = item.split('[');
    let mut spellings = Vec::from_iter(pieces.next().map(String::from));
    for piece in pieces {
        let (set, rest) = piece.split_once(']').ok_or(BAD_RANGE)?;
        let mut numbers = Vec::new();
        for range in set.split(',') {
            // As in a node set, oss[01-04] keeps its zeroes.
            let first = range.trim().split('-').next().unwrap_or_default();
            let width = if first.starts_with('0') && !first.contains(['x', 'X']) {
                first.len()
            } else {
                0
            };
            numbers.extend(
                Range::parse(range)
                    .ok_or(BAD_RANGE)?
                    .numbers()
                    .take(MAX_NIDS + 1)
                    .map(|number| format!("{number:0width$}")),
            );
            if numbers.len() * spellings.len() > MAX_NIDS {
                return Err(TOO_MANY);
            }
        }
        let extend = |start| {
            numbers
                .iter()
                .map(move |number| format!("{start}{number}{rest}"))
        };
        spellings = spellings.iter().flat_map(extend).collect();
    }
    Ok(spellings)
}

/// `FIRST`, `FIRST-LAST` or `FIRST-LAST/STEP`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Range {
    first: u32,
    pub(super) last: u32,
    step: u32,
}

impl Range {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (bounds, step) = text.split_once('/').unwrap_or((text, "1"));
        let (first, last) = bounds.split_once('-').unwrap_or((bounds, bounds));
        let [first, last, step] = [first, last, step].map(|number| parse_number(number.trim()));
        let range = Self {
            first: first?,
            last: last?,
            step: step?,
        };
        (range.first <= range.last && range.step > 0).then_some(range)
    }

    pub(super) fn contains(self, number: u32) -> bool {
        (self.first..=self.last).contains(&number) && (number - self.first) % self.step == 0
    }

    fn numbers(self) -> impl Iterator<Item = u32> {
        (self.first..=self.last).step_by(self.step as usize)
    }
}
