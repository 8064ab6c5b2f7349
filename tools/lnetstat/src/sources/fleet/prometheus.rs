// SPDX-License-Identifier: MIT OR Apache-2.0

//! Makes the views of the nodes from what a Prometheus server has of `lnetstat export`.

mod observations;
mod query;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{bail, ensure};
use lnet_sysfs::{Net, Nid};

use self::query::{Labels, Series, Server, Steps};
use crate::sources::span::Instants;
use lnet_diagnosis::nodes::{Gathering, MAX_NODES};
use lnet_diagnosis::view::{Interface, Role, Routes, View, milliseconds};

/// A node counts as silent if it had metrics this many seconds before the span.
const MEMORY: u64 = 3600;
/// The seconds after which a textfile is out of date, as for the alert `LNetTextfileStale`.
const STALE: u64 = 600;
/// The span of `--at` alone. A diagnosis reaches Prometheus a scrape or two after it was made.
const MOMENT: Duration = Duration::from_secs(60);

/// Reads `NAME=VALUE` as a matcher of PromQL.
pub fn parse_label(text: &str) -> Result<String, &'static str> {
    let (name, value) = text
        .split_once('=')
        .ok_or("expected NAME=VALUE, such as cluster=north")?;
    let (name, value) = (name.trim(), value.trim());
    let value = value
        .strip_prefix('"')
        .and_then(|value| value.strip_suffix('"'))
        .unwrap_or(value);
    let is_name = name.starts_with(|first: char| !first.is_ascii_digit())
        && name
            .chars()
            .all(|sign| sign.is_ascii_alphanumeric() || sign == '_');
    // PromQL has every escape that JSON writes.
    is_name
        .then(|| format!("{name}={}", serde_json::Value::from(value)))
        .ok_or("a label's name has only letters, digits and _")
}

#[derive(Default)]
struct Node {
    view: View,
    routes: BTreeMap<Net, Vec<Nid>>,
    has_diagnosis: bool,
    /// The exporter of an earlier release gives only its causes.
    has_observations: bool,
    /// The name that it gives at the end of the span.
    host: Option<String>,
}

struct Reading<'a> {
    server: Server<'a>,
    /// The labels that tell the nodes apart. The first is `instance`.
    key: Vec<String>,
    /// By the values of those.
    nodes: HashMap<Vec<String>, Node>,
}

pub fn gather(
    url: &str,
    matchers: &[String],
    span: Instants,
    limit: Duration,
) -> anyhow::Result<Gathering> {
    let now = SystemTime::now();
    let end = span
        .until
        .or(span.at.map(|at| now.min(at + MOMENT)))
        .unwrap_or(now);
    let steps = Steps::new(span.at.map(milliseconds), milliseconds(end));
    let mut reading = Reading {
        server: Server::new(url, matchers, limit)?,
        key: Vec::new(),
        nodes: HashMap::new(),
    };
    reading.find_nodes(steps)?;
    reading.find_stale_textfiles(steps)?;
    reading.describe(steps)?;
    reading.observations(steps)?;

    let mut gathering = Gathering::default();
    for Node {
        mut view,
        routes,
        has_diagnosis,
        ..
    } in reading.nodes.into_values()
    {
        view.routes = routes
            .into_iter()
            .map(|(net, gateways)| Routes {
                net,
                rank: None,
                gateways,
            })
            .collect();
        if !has_diagnosis && view.unread.is_none() {
            view.notes
                .push("its exporter makes no diagnosis, so single metrics were judged".into());
        }
        // What is missing may then be in the store that did not answer.
        for warning in reading.server.warnings.iter().take(3) {
            (view.is_partial, view.gaps) = (true, Vec::new());
            view.unread.iter_mut().for_each(|it| it.is_silent = false);
            view.notes
                .push(format!("Prometheus's reply is partial: {warning}"));
        }
        gathering.add(view)?;
    }
    Ok(gathering)
}

impl Reading<'_> {
    fn find_nodes(&mut self, steps: Steps) -> anyhow::Result<()> {
        let mut targets = Vec::new();
        let query = format!("last(lnet_up, {})", steps.seconds() + MEMORY);
        self.server
            .query(&query, steps.last(), None, &mut |series| {
                if targets.len() <= MAX_NODES {
                    targets.push(Labels(series.metric.0.clone()));
                }
            })?;
        ensure!(
            !targets.is_empty(),
            "Prometheus has no lnet_up for that time and those labels: does it scrape lnetstat export?{}",
            self.server
                .warnings
                .first()
                .map_or(String::new(), |text| format!(" It warns: {text}"))
        );
        self.key = telling_labels(&targets);
        for target in targets {
            let instance = target.get("instance");
            let host = instance.rsplit_once(':').map_or(instance, |(host, _)| host);
            let node = Node {
                view: View::unread(host, true, "Prometheus has no metrics of it for that time"),
                ..Node::default()
            };
            self.nodes.insert(values_of(&self.key, &target), node);
        }
        self.each("max(lnet_up)", steps, |node, series| {
            let view = &mut node.view;
            (view.unread, view.times) = (None, series.times());
            let pairs = series
                .values
                .windows(2)
                .map(|pair| [pair[0].time(), pair[1].time()]);
            view.gaps = pairs
                .filter(|[before, after]| steps.misses_one(*before, *after))
                .collect();
            if !view.gaps.is_empty() || !steps.is_last(view.times[1]) {
                view.is_partial = true;
                view.notes
                    .push("Prometheus has no metrics of it for a part of the span".into());
            }
        })?;
        self.each("min(lnet_exporter_read_success) == 0", steps, |node, _| {
            node.view.is_partial = true;
            node.view
                .notes
                .push("its exporter could not read LNet".into());
        })
    }

    fn describe(&mut self, steps: Steps) -> anyhow::Result<()> {
        let (at_the_end, memory) = (steps.last(), steps.seconds() + MEMORY);
        let key = self.key.join(", ");
        let latest = |name| format!("now({name}) or on ({key}) last({name}, {memory})");
        let mut shared = None;
        self.each(
            "now(lnet_node_info)",
            at_the_end,
            |node, Series { metric, .. }| {
                let host = metric.own("host");
                if let Some(other) = node.host.replace(host.into()).filter(|other| other != host) {
                    shared = Some(format!(
                        "{other} and {host} are both {}",
                        metric.get("instance")
                    ));
                }
            },
        )?;
        if let Some(shared) = shared {
            bail!(
                "{shared} to Prometheus, so their metrics are mixed: give each node an instance of its own"
            );
        }
        self.each(
            &latest("lnet_node_info"),
            at_the_end,
            |Node { view, .. }, Series { metric, .. }| {
                view.host = metric.own("host").into();
                view.role = Role::ALL
                    .into_iter()
                    .find(|role| metric.own("role") == role.name())
                    .unwrap_or_default();
            },
        )?;
        self.each(
            &latest("lnet_ni_info"),
            at_the_end,
            |node, Series { metric, .. }| {
                let nid = metric
                    .own("nid")
                    .parse()
                    .ok()
                    .filter(|nid: &Nid| !nid.is_loopback());
                node.view
                    .nis
                    .extend(nid.map(|nid| Interface::new(nid, metric.own("interface"))));
            },
        )?;
        self.each(
            &latest("lnet_route_up"),
            at_the_end,
            |node, Series { metric, .. }| {
                if let (Ok(net), Ok(gateway)) =
                    (metric.own("net").parse(), metric.own("gateway").parse())
                {
                    let gateways = node.routes.entry(net).or_default();
                    gateways.insert(gateways.partition_point(|known| *known < gateway), gateway);
                }
            },
        )?;
        self.each("now(lnet_ni_peer_credits)", at_the_end, |node, series| {
            if let Some((nid, credits)) = series
                .metric
                .own("nid")
                .parse::<Nid>()
                .ok()
                .filter(|nid| !nid.is_loopback())
                .zip(series.value())
            {
                Arc::make_mut(&mut node.view.settings).insert(
                    format!("peer_credits on {}", nid.net()),
                    credits.to_string(),
                );
            }
        })?;
        let forwarded = format!(
            "rate(lnet_routed_messages_total, {})",
            steps.seconds().max(300)
        );
        self.each(&forwarded, at_the_end, |node, series| {
            node.view.forwarded_per_second =
                series.value().filter(|_| node.view.role == Role::Router)
        })
    }

    /// node_exporter serves a file for ever, as if it were new.
    fn find_stale_textfiles(&mut self, steps: Steps) -> anyhow::Result<()> {
        let query = format!(
            "time() - max(node_textfile_mtime_seconds) > {}",
            STALE + steps.step()
        );
        self.each(&query, steps, |Node { view, .. }, series| {
            let name = series.metric.get("file").rsplit('/').next();
            if !name.is_some_and(|name| name.contains("lnet")) {
                return;
            }
            let reason = format!("its textfile is over {} minutes old", STALE / 60);
            if series.times() == view.times {
                view.unread = View::unread("", false, reason).unread;
            } else {
                view.is_partial = true;
                view.notes.push(format!("for a part of the span, {reason}"));
            }
        })
    }

    fn each(
        &mut self,
        query: &str,
        steps: Steps,
        visit: impl FnMut(&mut Node, &Series),
    ) -> anyhow::Result<()> {
        self.each_of(|_| true, query, steps, visit)
    }

    fn each_of(
        &mut self,
        is_wanted: fn(&Node) -> bool,
        query: &str,
        steps: Steps,
        mut visit: impl FnMut(&mut Node, &Series),
    ) -> anyhow::Result<()> {
        let Self { server, key, nodes } = self;
        let wanted = nodes.iter().filter(|(_, node)| is_wanted(node));
        let instances: BTreeSet<_> = wanted.map(|(values, _)| values[0].clone()).collect();
        let instances: Vec<_> = instances.iter().map(String::as_str).collect();
        if instances.is_empty() {
            return Ok(());
        }
        // Naming most of the nodes would take more requests than it saves.
        let is_all = instances.len() * 2 > nodes.len();
        server.query_in_parts(query, steps, &instances, is_all, &mut |series| {
            let node = nodes.get_mut(&values_of(key, &series.metric));
            if let Some(node) = node.filter(|node| is_wanted(node)) {
                visit(node, series);
            }
        })
    }
}

/// `instance`, `cluster`, and the labels in which targets differ that have those two in common. An
/// agent on each node gives all of them the instance `127.0.0.1:9988`.
fn telling_labels(targets: &[Labels]) -> Vec<String> {
    let usual = ["instance", "cluster"].map(String::from);
    let (mut first_with, mut others) = (HashMap::new(), BTreeSet::new());
    for target in targets {
        let first: &Labels = first_with
            .entry(values_of(&usual, target))
            .or_insert(target);
        let names = first.0.keys().chain(target.0.keys());
        others.extend(names.filter(|name| first.get(name) != target.get(name)));
    }
    usual.iter().chain(others).cloned().collect()
}

fn values_of(names: &[String], labels: &Labels) -> Vec<String> {
    names.iter().map(|name| labels.get(name).into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_labels_value_stays_text() {
        assert_eq!(
            parse_label(r#"cluster="north""#).unwrap(),
            r#"cluster="north""#
        );
        assert_eq!(
            parse_label("a = x\"} or up{\\\n1").unwrap(),
            r#"a="x\"} or up{\\\n1""#
        );
        for text in ["north", "=x", "1a=x", "a}=x", "a!=x"] {
            assert!(parse_label(text).is_err(), "{text}");
        }
    }
}
