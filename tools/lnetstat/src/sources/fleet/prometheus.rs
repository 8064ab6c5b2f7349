// SPDX-License-Identifier: MIT OR Apache-2.0

//! Makes the views of the nodes from what a Prometheus server has of `lnetstat export`.

mod query;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::ensure;
use lnet_sysfs::{Net, Nid};

use self::query::{Series, Server, Steps};
use crate::diagnosis::causes::{End, Kind};
use crate::diagnosis::finding::Severity;
use crate::fleet::nodes::{Gathering, MAX_NODES};
use crate::fleet::view::{Complaint, Interface, Role, Routes, View, milliseconds};
use crate::sources::span::Instants;

/// A node counts as silent if it had metrics this many seconds before the span.
const MEMORY: u64 = 3600;
/// The span of `--at` alone. A diagnosis reaches Prometheus a scrape or two after it was made.
const MOMENT: Duration = Duration::from_secs(60);

/// Each query, with the complaint that a series of it stands for. `max(..)` and `min(..)` are over a step.
type Rule = (&'static str, Kind, Severity, End);

const OF_ANY_NODE: [Rule; 2] = [
    (
        "min(lnet_up) == 0 and min(lnet_exporter_read_success) == 1",
        Kind::LnetDown,
        Severity::Critical,
        End::Local,
    ),
    (
        "max(lnet_api_mutex_held) == 1",
        Kind::LnetHung,
        Severity::Critical,
        End::Local,
    ),
];

/// For a node whose exporter makes no diagnosis.
const OF_PLAIN_METRICS: [Rule; 7] = [
    (
        "max(lnet_ni_fatal_error) == 1",
        Kind::LinkDown,
        Severity::Critical,
        End::Local,
    ),
    (
        "max(lnet_fault_rules) > 0",
        Kind::FaultRules,
        Severity::Warning,
        End::Local,
    ),
    (
        "max(lnet_portal_oldest_message_age_seconds) > 5",
        Kind::SlowService,
        Severity::Warning,
        End::Local,
    ),
    (
        "max(lnet_router_available_buffers) < 0",
        Kind::RouterBuffers,
        Severity::Warning,
        End::Local,
    ),
    (
        "min(lnet_route_up) == 0",
        Kind::RoutesDown,
        Severity::Warning,
        End::Gateway,
    ),
    (
        "min(lnet_worst_peer_health) < 1000 and max(lnet_worst_peer_connection_errors)",
        Kind::Errors,
        Severity::Warning,
        End::Unknown,
    ),
    (
        "max(lnet_worst_peer_response_wait_seconds) > 1",
        Kind::PeerSlow,
        Severity::Warning,
        End::Unknown,
    ),
];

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
}

struct Reading<'a> {
    server: Server<'a>,
    /// By cluster and instance.
    nodes: HashMap<(String, String), Node>,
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
        nodes: HashMap::new(),
    };
    reading.find_nodes(steps)?;
    reading.describe(steps)?;
    reading.complaints(steps)?;

    let mut gathering = Gathering::default();
    for Node {
        mut view,
        routes,
        has_diagnosis,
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
        gathering.add(view)?;
    }
    Ok(gathering)
}

impl Reading<'_> {
    fn find_nodes(&mut self, steps: Steps) -> anyhow::Result<()> {
        let Self { server, nodes } = self;
        server.query(
            &format!("last(lnet_up, {})", steps.seconds() + MEMORY),
            steps.last(),
            |series| {
                let host = series
                    .metric
                    .instance
                    .rsplit_once(':')
                    .map_or(&*series.metric.instance, |(host, _)| host);
                let view =
                    View::unread(host, true, "Prometheus has no metrics of it for that time");
                if nodes.len() <= MAX_NODES {
                    nodes.insert(
                        series.node(),
                        Node {
                            view,
                            ..Node::default()
                        },
                    );
                }
            },
        )?;
        ensure!(
            !nodes.is_empty(),
            "Prometheus has no lnet_up for that time and those labels: does it scrape lnetstat export?"
        );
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
        let latest = |name| format!("now({name}) or on (cluster, instance) last({name}, {memory})");
        self.each(
            &latest("lnet_node_info"),
            at_the_end,
            |Node { view, .. }, Series { metric, .. }| {
                view.host.clone_from(&metric.host);
                view.role = Role::ALL
                    .into_iter()
                    .find(|role| {
                        [&metric.role, &metric.exported_role].contains(&&role.name().into())
                    })
                    .unwrap_or_default();
            },
        )?;
        self.each(
            &latest("lnet_ni_info"),
            at_the_end,
            |node, Series { metric, .. }| {
                let nid = metric
                    .nid
                    .parse()
                    .ok()
                    .filter(|nid: &Nid| !nid.is_loopback());
                node.view.nis.extend(nid.map(|nid| Interface {
                    nid,
                    interface: metric.interface.clone(),
                }));
            },
        )?;
        self.each(
            &latest("lnet_route_up"),
            at_the_end,
            |node, Series { metric, .. }| {
                if let (Ok(net), Ok(gateway)) = (metric.net.parse(), metric.gateway.parse()) {
                    let gateways = node.routes.entry(net).or_default();
                    gateways.insert(gateways.partition_point(|known| *known < gateway), gateway);
                }
            },
        )?;
        self.each("now(lnet_peers)", at_the_end, |node, series| {
            node.view.peers = series.value().unwrap_or_default() as usize
        })?;
        self.each("now(lnet_ni_peer_credits)", at_the_end, |node, series| {
            if let Some((nid, credits)) = series
                .metric
                .nid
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

    fn complaints(&mut self, steps: Steps) -> anyhow::Result<()> {
        self.each("max(lnet_diagnosis_age_seconds)", steps, |node, _| {
            node.has_diagnosis = true
        })?;
        self.each("max(lnet_cause)", steps, |node, series| {
            let metric = &series.metric;
            let whole = Complaint::new(
                Kind::named(&metric.cause),
                Severity::named(&metric.severity),
                End::named(&metric.end),
                series.times(),
            );
            node.view.complaints.push(about(whole, series));
        })?;
        let rules = OF_ANY_NODE
            .iter()
            .map(|rule| (rule, true))
            .chain(OF_PLAIN_METRICS.iter().map(|rule| (rule, false)));
        let has_plain_nodes = self
            .nodes
            .values()
            .any(|node| !node.has_diagnosis && node.view.unread.is_none());
        for (&(query, cause, severity, end), is_of_any) in
            rules.filter(|(_, is_of_any)| *is_of_any || has_plain_nodes)
        {
            self.each(query, steps, |node, series| {
                if is_of_any || !node.has_diagnosis {
                    node.view.complaints.push(about(
                        Complaint::new(cause, severity, end, series.times()),
                        series,
                    ));
                }
            })?;
        }
        Ok(())
    }

    fn each(
        &mut self,
        query: &str,
        steps: Steps,
        mut visit: impl FnMut(&mut Node, &Series),
    ) -> anyhow::Result<()> {
        self.server.query(query, steps, |series| {
            if let Some(node) = self.nodes.get_mut(&series.node()) {
                visit(node, series);
            }
        })
    }
}

fn about(complaint: Complaint, Series { metric, .. }: &Series) -> Complaint {
    let peer = metric.peer_nid.parse().or_else(|_| metric.gateway.parse());
    Complaint {
        nid: metric.nid.parse().ok(),
        peer: peer.into_iter().collect(),
        net: metric.net.parse().ok(),
        ..complaint
    }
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
