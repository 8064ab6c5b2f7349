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

const RULES: &str = include_str!("../../../packaging/prometheus/lnet.rules.yml");

#[test]
fn the_alerts_name_only_causes_that_exist() {
    let matchers = RULES
        .split(['{', ' '])
        .filter_map(|word| word.strip_prefix("cause"));
    let lists = matchers.filter_map(|rest| rest.split('"').nth(1));
    // That one is a label of lnet_failures_total.
    let lists = lists.filter(|list| *list != ".*timeout");
    let names: Vec<_> = lists.flat_map(|list| list.split('|')).collect();
    assert!(names.len() >= 12);
    for name in names {
        assert!(name.parse::<Kind>().is_ok(), "{name}");
    }
}

#[test]
fn each_cause_of_a_node_has_the_alert_that_it_declares() {
    let own = Kind::ALL
        .iter()
        .filter_map(|kind| Some((kind.name(), kind.alert()?)));
    let (causes, alerts): (Vec<_>, Vec<_>) = own.unzip();
    let others = format!("cause!~\"{}\"", causes.join("|"));
    assert!(
        RULES.contains(&others),
        "lnet:node:cause should have {others}"
    );
    for alert in alerts {
        assert!(
            RULES.contains(&format!(
                "- alert: {alert}
"
            )),
            "{alert}"
        );
    }
}
