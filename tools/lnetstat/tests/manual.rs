// SPDX-License-Identifier: MIT OR Apache-2.0

//! The manual and the alerts against the diagnosis.

use lnet_diagnosis::causes::{Kind, SECTIONS};
use lnet_diagnosis::node::rules::Rule;

#[test]
fn troubleshooting_has_the_table_that_each_section_declares() {
    let page = include_str!("../../../docs/troubleshooting.md");
    let tables = SECTIONS.iter().map(|(heading, kinds)| {
        let rows = kinds.iter().map(|kind| {
            format!(
                "| `{}` | {}. | {} |",
                kind.name(),
                kind.about(),
                kind.remedy(None)
            )
        });
        let rows = rows.collect::<Vec<_>>().join("\n");
        format!("## {heading}\n\n| Cause | It means | Do this |\n|---|---|---|\n{rows}\n\n")
    });
    let missing: String = tables.filter(|table| !page.contains(table)).collect();
    assert!(missing.is_empty(), "the page should have:\n{missing}");
}

#[test]
fn the_reference_has_each_rule() {
    let page = include_str!("../../../docs/reference/doctor.md");
    let mut rules: Vec<_> = Rule::ALL.iter().map(|rule| rule.name()).collect();
    rules.retain(|name| !page.contains(&format!("`{name}`")));
    assert_eq!(rules, [""; 0]);
}

#[test]
fn the_alerts_name_only_causes_that_exist() {
    let rules = include_str!("../../../packaging/prometheus/lnet.rules.yml");
    let lists = rules
        .split(" cause!")
        .skip(1)
        .filter_map(|rest| rest.split('"').nth(1));
    let names: Vec<_> = lists.flat_map(|list| list.split('|')).collect();
    assert!(names.len() >= 7);
    for name in names {
        assert!(name.parse::<Kind>().is_ok(), "{name}");
    }
}
