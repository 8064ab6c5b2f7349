// SPDX-License-Identifier: MIT OR Apache-2.0

//! Host names in ClusterShell's notation, such as `oss[01-17,20]`.

use std::collections::{BTreeMap, BTreeSet};

/// Names that differ in several numbers are folded along the one that varies most.
pub fn fold<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut alike = BTreeMap::<Vec<&str>, Vec<Vec<&str>>>::new();
    for runs in names.into_iter().map(runs_of) {
        let shape = runs.iter().map(|run| if is_number(run) { "" } else { run });
        alike.entry(shape.collect()).or_default().push(runs);
    }
    let mut sets = Vec::new();
    for (shape, names) in alike {
        let variety = |at: &usize| {
            names
                .iter()
                .map(|runs| runs[*at])
                .collect::<BTreeSet<_>>()
                .len()
        };
        let Some(at) = (0..shape.len())
            .filter(|at| shape[*at].is_empty())
            .max_by_key(variety)
        else {
            sets.push(shape.concat());
            continue;
        };
        let mut numbers = BTreeMap::<_, BTreeSet<_>>::new();
        for runs in &names {
            numbers
                .entry((&runs[..at], &runs[at + 1..]))
                .or_default()
                .insert((runs[at].len(), runs[at]));
        }
        for ((before, after), numbers) in numbers {
            let (open, close) = if numbers.len() > 1 {
                ("[", "]")
            } else {
                ("", "")
            };
            let ranges = ranges(numbers.into_iter().map(|(_, digits)| digits));
            sets.push([&before.concat(), open, &ranges, close, &after.concat()].concat());
        }
    }
    sets.join(",")
}

fn runs_of(mut name: &str) -> Vec<&str> {
    let mut runs = Vec::new();
    while let Some(first) = name.chars().next() {
        let end = name.find(|next: char| next.is_ascii_digit() != first.is_ascii_digit());
        let run;
        (run, name) = name.split_at(end.unwrap_or(name.len()));
        runs.push(run);
    }
    runs
}

fn is_number(run: &str) -> bool {
    run.parse::<u32>().is_ok() && !run.starts_with('+')
}

/// All numbers of a range that begins with a padded one have its width.
fn ranges<'a>(numbers: impl Iterator<Item = &'a str>) -> String {
    let mut ranges = Vec::<(&str, &str)>::new();
    for digits in numbers {
        let follows = |(first, last): &&mut (&str, &str)| {
            let next = last
                .parse::<u64>()
                .map(|last| format!("{:01$}", last + 1, first.len()));
            let is_padded = first.len() > 1 && first.starts_with('0');
            next.is_ok_and(|next| next == digits) && (!is_padded || digits.len() == first.len())
        };
        match ranges.last_mut().filter(follows) {
            Some((_, last)) => *last = digits,
            None => ranges.push((digits, digits)),
        }
    }
    let texts = ranges.into_iter().map(|(first, last)| {
        if first == last {
            first.into()
        } else {
            format!("{first}-{last}")
        }
    });
    texts.collect::<Vec<String>>().join(",")
}

/// For a line that people read.
pub fn shortened(set: &str, most: usize) -> String {
    match set.char_indices().nth(most) {
        Some((end, _)) => format!(
            "{}...",
            &set[..set[..end].rfind(',').map_or(end, |comma| comma + 1)]
        ),
        None => set.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each is what `nodeset --fold` prints.
    #[test]
    fn names_are_folded_as_clustershell_folds_them() {
        for (names, set) in [
            ("oss3 oss1 oss2 oss10 oss9 oss2 mds", "mds,oss[1-3,9-10]"),
            ("c009 c010 c012", "c[009-010,012]"),
            ("n9 n09 n10", "n[9,09-10]"),
            ("oss17-ib0 oss18-ib0", "oss[17-18]-ib0"),
            ("router1", "router1"),
            ("", ""),
        ] {
            assert_eq!(fold(names.split_whitespace()), set);
        }
    }
}
