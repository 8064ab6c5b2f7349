// SPDX-License-Identifier: MIT OR Apache-2.0

//! From the node sets of `-w` and `-x` to hosts, through `nodeset`.

use std::collections::HashSet;
use std::process::{Command, Stdio};

use anyhow::{Context, bail, ensure};

use lnet_diagnosis::nodes::MAX_NODES;

/// The hosts as one node set without groups, and each by itself. ClusterShell 1.8 takes quadratic
/// time to read them one by one.
pub fn resolve(nodes: &[String], excluded: &[String]) -> anyhow::Result<(String, HashSet<String>)> {
    let mut sets = checked(nodes)?;
    // ClusterShell takes a group that it does not know for an empty one.
    for group in sets.iter().flat_map(|set| added_groups(set)) {
        ensure!(
            count(&[group])? > 0,
            "{group} has no nodes, or is no group: `nodeset --list` names them"
        );
    }
    if !excluded.is_empty() {
        sets.extend(checked(excluded)?.into_iter().flat_map(|set| ["-x", set]));
    }
    let names = nodeset("--expand", &sets)?;
    let hosts: HashSet<String> = names.split_whitespace().map(String::from).collect();
    ensure!(!hosts.is_empty(), "that node set is empty");
    let is_name = |host: &str| !host.starts_with(['-', '@']) && is_made_of(host, "_-.:@");
    match hosts.iter().find(|host| !is_name(host)) {
        Some(host) => bail!("{host:?} is not the name of a host"),
        None => Ok((nodeset("--fold", &sets)?, hosts)),
    }
}

fn checked(sets: &[String]) -> anyhow::Result<Vec<&str>> {
    let sets: Vec<_> = sets
        .iter()
        .flat_map(|set| set.split_whitespace())
        .map(|set| set.trim_matches(','))
        .filter(|set| !set.is_empty())
        .collect();
    ensure!(!sets.is_empty(), "that node set is empty");
    // ClusterShell gives the name of a group to a shell.
    let is_plain = |set: &str| !set.starts_with('-') && is_made_of(set, "_-.,:@[]/!&^*?");
    if let Some(set) = sets.iter().find(|set| !is_plain(set)) {
        bail!("{set:?} is not a node set, such as oss[1-8] or @lustre");
    }
    ensure!(
        !sets.iter().any(|set| is_huge(set)) && count(&sets)? <= MAX_NODES,
        "that is more than {MAX_NODES} nodes"
    );
    Ok(sets)
}

fn is_made_of(text: &str, signs: &str) -> bool {
    text.chars()
        .all(|sign| sign.is_ascii_alphanumeric() || signs.contains(sign))
}

/// ClusterShell would take minutes to count a range with a digit too many.
fn is_huge(set: &str) -> bool {
    let length = |range: &str| {
        let (first, last) = range.split_once('-')?;
        last.parse::<u128>().ok()?.checked_sub(first.parse().ok()?)
    };
    let mut lengths = set.split(['[', ']', ',', '/']).filter_map(length);
    lengths.any(|length| length > MAX_NODES as u128)
}

/// The groups and wildcards of a set, but for those after `!`, which may well be empty.
fn added_groups(set: &str) -> impl Iterator<Item = &str> {
    let mut is_in_brackets = false;
    let terms = set.split(move |sign| {
        is_in_brackets = sign == '[' || is_in_brackets && sign != ']';
        !is_in_brackets && ",&^".contains(sign)
    });
    terms
        .filter_map(|term| term.split('!').next())
        .filter(|term| term.starts_with('@') || term.contains(['*', '?']))
}

fn count(sets: &[&str]) -> anyhow::Result<usize> {
    Ok(nodeset("--count", sets)?.trim().parse()?)
}

fn nodeset(action: &str, sets: &[&str]) -> anyhow::Result<String> {
    let output = Command::new("nodeset")
        .arg(action)
        .args(sets)
        .stdin(Stdio::null())
        .output()
        .context("nodeset, of ClusterShell")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "nodeset: {}",
        complaint.trim().replace('\n', " ")
    );
    Ok(String::from_utf8(output.stdout)?)
}
