// SPDX-License-Identifier: MIT OR Apache-2.0

//! Lists and ranges of NIDs, as `lnetctl peer del --nid` takes them.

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
        let mut in_brackets = false;
        let items = text.split(|character| {
            in_brackets = character == '[' || (in_brackets && character != ']');
            !in_brackets && matches!(character, ',' | ' ')
        });
        let mut spellings = Vec::new();
        for item in items.filter(|item| !item.is_empty()) {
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

const TOO_MANY: &str = "a peer has at most 128 NIDs";
const BAD_RANGE: &str = "a range is written [FIRST-LAST] or [FIRST-LAST/STEP]";

fn expand(item: &str) -> std::result::Result<Vec<String>, &'static str> {
    let mut pieces = item.split('[');
    let mut spellings = Vec::from_iter(pieces.next().map(String::from));
    for piece in pieces {
        let (set, rest) = piece.split_once(']').ok_or(BAD_RANGE)?;
        let mut numbers = Vec::new();
        for range in set.split(',') {
            numbers.extend(
                parse_range(range.trim())
                    .ok_or(BAD_RANGE)?
                    .take(MAX_NIDS + 1),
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

fn parse_range(text: &str) -> Option<impl Iterator<Item = u32>> {
    let (bounds, step) = text.split_once('/').unwrap_or((text, "1"));
    let (first, last) = bounds.split_once('-').unwrap_or((bounds, bounds));
    let (first, last, step): (u32, u32, usize) =
        (first.parse().ok()?, last.parse().ok()?, step.parse().ok()?);
    (first <= last && step > 0).then(|| (first..=last).step_by(step))
}
