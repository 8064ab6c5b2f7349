// SPDX-License-Identifier: MIT OR Apache-2.0

//! The manual against the diagnosis.

use lnet_diagnosis::node::causes::Kind;
use lnet_diagnosis::node::rules::Rule;

fn missing(page: &str, names: impl Iterator<Item = &'static str>) -> Vec<&'static str> {
    let is_missing = |name: &&str| !page.contains(&format!("`{name}`"));
    names.filter(is_missing).collect()
}

#[test]
fn troubleshooting_has_each_cause() {
    let page = include_str!("../../../docs/troubleshooting.md");
    let causes = Kind::ALL.iter().map(|kind| kind.name());
    assert_eq!(missing(page, causes), [""; 0]);
}

#[test]
fn the_reference_has_each_rule() {
    let page = include_str!("../../../docs/reference/doctor.md");
    let rules = Rule::ALL.iter().map(|rule| rule.name());
    assert_eq!(missing(page, rules), [""; 0]);
}
