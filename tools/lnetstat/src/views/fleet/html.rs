// SPDX-License-Identifier: MIT OR Apache-2.0

//! A fleet's diagnosis as one page, which has no script and loads nothing.

mod axis;
mod map;
mod throughput;
mod timeline;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::text::{coverage, headline, title, when};
use crate::model::clock;
use crate::views::status::and_more;
use lnet_diagnosis::fleet::FleetDiagnosis;
use lnet_diagnosis::fleet::finding::Finding;
use lnet_diagnosis::model::node_set::shortened;
use lnet_diagnosis::nodes::{Id, Nodes};
use lnet_diagnosis::view::time;

const MOST_LISTED: usize = 50;

pub fn page(diagnosis: &FleetDiagnosis<'_>) -> String {
    let (nodes, status) = (diagnosis.nodes, diagnosis.status());
    let unread = nodes.by_text(|view| view.unread.as_ref().map(|unread| &unread.reason));
    let (what, alarms) = headline(diagnosis);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { "LNet: " (status) }
                style { (PreEscaped(include_str!("html/style.css"))) }
            }
            body {
                h1 { span class={ "badge " (status) } { (status) } " " (what) (and_more(alarms)) }
                p.quiet {
                    (coverage(nodes))
                    @if let Some([start, end]) = nodes.times() {
                        ", from " (clock::with_zone(time(start))) " to " (clock::with_zone(time(end)))
                    }
                }
                h2 { "Timeline" }
                (timeline::of(diagnosis))
                h2 { "Who cannot reach whom" }
                (map::of(diagnosis))
                @if !diagnosis.findings.is_empty() {
                    h2 { "Findings" }
                    @for (number, finding) in (1..).zip(diagnosis.findings.iter().take(MOST_LISTED)) { (card(nodes, number, finding)) }
                    (more(diagnosis.findings.len(), MOST_LISTED, "findings"))
                }
                (remarks(nodes, "Not read", &unread))
                (remarks(nodes, "Notes", &nodes.by_text(|view| &view.notes)))
            }
        }
    };
    page.into_string() + "\n"
}

fn card(nodes: &Nodes, number: usize, finding: &Finding<'_>) -> Markup {
    html! {
        section id={ "finding-" (number) } {
            h3 { (number) ". " (title(nodes, finding)) " " span class={ "badge " (finding.severity.name()) } { (finding.severity.name()) } }
            @if let Some(when) = when(nodes, finding) { p.quiet { (when) } }
            p { (finding.summary) }
            p { b { "Remedy: " } (finding.remedy) }
            @if finding.culprits.len() > 1 { p { b { "Nodes: " } (set(nodes, &finding.culprits)) } }
            @if !finding.witnesses.is_empty() { p { b { "Seen by: " } (set(nodes, &finding.witnesses)) } }
        }
    }
}

/// A long one opens on a click.
fn set(nodes: &Nodes, ids: &[Id]) -> Markup {
    let whole = nodes.fold(ids);
    let short = shortened(&whole, 100);
    html! {
        @if short == whole { code { (whole) } }
        @else { details { summary { code { (short) } " (" (ids.len()) " nodes)" } code { (whole) } } }
    }
}

fn remarks(nodes: &Nodes, heading: &str, texts: &[(&str, Vec<Id>)]) -> Markup {
    html! {
        @if !texts.is_empty() {
            h2 { (heading) }
            ul { @for (text, ids) in texts.iter().take(MOST_LISTED) { li { (text) ": " (set(nodes, ids)) } } }
            (more(texts.len(), MOST_LISTED, "lines"))
        }
    }
}

fn more(count: usize, shown: usize, what: &str) -> Markup {
    html! { @if count > shown { p.quiet { (count - shown) " more " (what) " are left out." } } }
}
