// SPDX-License-Identifier: MIT OR Apache-2.0

//! What fails and what works on each node, from the series of its exporter's diagnosis.

use std::collections::HashSet;
use std::sync::Arc;

use lnet_diagnosis::causes::{End, Kind, Severity};
use lnet_diagnosis::limits::{LONG_SERVICE_WAIT, SLOW};
use lnet_diagnosis::view::{Complaint, Interface, Neighbour, Works};
use lnet_sysfs::Nid;

use super::query::{Labels, Series, Steps};
use super::{Node, Reading};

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
        "max(lnet_portal_oldest_message_age_seconds) >= LONG_SERVICE_WAIT",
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
        "max(lnet_worst_peer_response_wait_seconds) >= SLOW",
        Kind::PeerSlow,
        Severity::Warning,
        End::Unknown,
    ),
];

impl Reading<'_> {
    pub(super) fn observations(&mut self, steps: Steps) -> anyhow::Result<()> {
        self.each("max(lnet_diagnosis_age_seconds)", steps, |node, _| {
            node.has_diagnosis = true
        })?;
        self.each("max(lnet_complaints_omitted)", steps, |node, series| {
            node.has_observations = true;
            if series.values.iter().any(|point| point.value() > Some(0.0)) {
                node.view
                    .notes
                    .push("its exporter left some complaints out".into());
            }
        })?;
        let has_only_causes: fn(&Node) -> bool =
            |node| node.has_diagnosis && !node.has_observations;
        self.each_of(
            has_only_causes,
            "max(lnet_causes_omitted) > 0",
            steps,
            |node, _| {
                node.view
                    .notes
                    .push("its exporter left some causes out".into())
            },
        )?;
        for (query, is_wanted) in [
            ("max(lnet_cause)", has_only_causes),
            ("max(lnet_complaint)", observes),
        ] {
            self.each_of(is_wanted, query, steps, |node, series| {
                let said = |name| series.metric.own(name);
                let what = (
                    Kind::named(said("cause")),
                    Severity::named(said("severity")),
                    End::named(said("end")),
                );
                node.view.complaints.extend(complaints(what, series, steps));
            })?;
        }
        let is_read: fn(&Node) -> bool = |node| node.view.unread.is_none();
        let is_plain = |node: &Node| node.view.unread.is_none() && !node.has_diagnosis;
        for (rules, is_wanted) in [(&OF_ANY_NODE[..], is_read), (&OF_PLAIN_METRICS, is_plain)] {
            for &(query, cause, severity, end) in rules {
                let limits = [("LONG_SERVICE_WAIT", LONG_SERVICE_WAIT), ("SLOW", SLOW)];
                let query = limits
                    .iter()
                    .fold(query.to_string(), |query, (name, limit)| {
                        query.replace(name, &limit.as_secs_f64().to_string())
                    });
                self.each_of(is_wanted, &query, steps, |node, series| {
                    node.view
                        .complaints
                        .extend(complaints((cause, severity, end), series, steps));
                })?;
            }
        }
        if self
            .nodes
            .values()
            .any(|node| !node.view.complaints.is_empty())
        {
            self.what_works(steps)?;
            self.what_is_compared(steps.last())?;
        }
        Ok(())
    }

    /// A node that was read speaks for itself, so the many series of peers are asked for only if another is named.
    fn what_works(&mut self, steps: Steps) -> anyhow::Result<()> {
        let views = || self.nodes.values().map(|node| &node.view);
        let read = views().filter(|view| view.unread.is_none());
        let own: HashSet<Nid> = read.flat_map(|view| &view.nis).map(|ni| ni.nid).collect();
        let named = views()
            .flat_map(|view| &view.complaints)
            .flat_map(|it| &it.peer);
        let others: HashSet<Nid> = named.copied().filter(|nid| !own.contains(nid)).collect();
        let of_peers = (!others.is_empty()).then_some(("now(lnet_peer_works)", "peer_nid"));
        for (query, label) in [("now(lnet_ni_works)", "nid")].into_iter().chain(of_peers) {
            self.each_of(observes, query, steps, |node, series| {
                let nid = series.metric.own(label).parse().ok();
                let Some(nid) = nid.filter(|nid| label == "nid" || others.contains(nid)) else {
                    return;
                };
                let runs = series
                    .runs(steps)
                    .flat_map(|run| run.chunk_by(|a, b| a.value() == b.value()));
                node.view.works.extend(runs.map(|run| Works {
                    nid,
                    // They passed before the scrape.
                    times: [run[0].time().saturating_sub(1), run[run.len() - 1].time()],
                    is_well: run[0].value() == Some(1.0),
                }));
            })?;
        }
        Ok(())
    }

    fn what_is_compared(&mut self, at_the_end: Steps) -> anyhow::Result<()> {
        let mut each =
            |query, visit: fn(&mut Node, &Series)| self.each_of(observes, query, at_the_end, visit);
        each("now(lnet_ni_link_info)", |node, Series { metric, .. }| {
            if let Some(ni) = interface(node, metric) {
                ni.mtu = metric.own("mtu").parse().ok();
                ni.hardware = Some(metric.own("hardware").to_string()).filter(|it| !it.is_empty());
            }
        })?;
        each("now(lnet_ni_link_receiving)", |node, series| {
            if let Some(ni) = interface(node, &series.metric) {
                ni.receives = series.value().map(|flag| flag != 0.0);
            }
        })?;
        each("now(lnet_setting_info)", |node, Series { metric, .. }| {
            let settings = Arc::make_mut(&mut node.view.settings);
            settings.insert(metric.own("parameter").into(), metric.own("value").into());
        })?;
        each("now(lnet_address_info)", |node, Series { metric, .. }| {
            node.view
                .addresses
                .extend(metric.own("address").parse::<std::net::IpAddr>());
        })?;
        each("now(lnet_routing)", |node, series| {
            node.view.routing = series.value().map(|flag| flag != 0.0);
        })
    }
}

fn observes(node: &Node) -> bool {
    node.has_observations
}

fn interface<'a>(node: &'a mut Node, metric: &Labels) -> Option<&'a mut Interface> {
    let nid: Nid = metric.own("nid").parse().ok()?;
    node.view.nis.iter_mut().find(|ni| ni.nid == nid)
}

/// One for each episode of the series.
fn complaints(
    (cause, severity, end): (Kind, Severity, End),
    series: &Series,
    steps: Steps,
) -> impl Iterator<Item = Complaint> {
    let said = |name| series.metric.own(name);
    let peer = [said("peer_nid"), said("gateway")]
        .into_iter()
        .chain(said("other_nids").split(','));
    let neighbour = said("neighbour_nid").parse().ok().map(|nid| Neighbour {
        nid,
        hardware: said("neighbour_hardware").into(),
        is_static: said("neighbour_static") == "1",
    });
    let whole = Complaint {
        nid: said("nid").parse().ok(),
        peer: peer.filter_map(|nid| nid.parse().ok()).collect(),
        net: said("net").parse().ok(),
        never_heard: said("never_heard") == "1",
        neighbour: neighbour.map(Box::new),
        remedy: said("remedy").into(),
        ..Complaint::new(cause, severity, end, series.times())
    };
    series.runs(steps).map(move |run| Complaint {
        times: [run[0].time(), run[run.len() - 1].time()],
        // A point says that it held at some time in the step before. It may have ended in the last.
        moment: Some(run[run.len().saturating_sub(2)].time()),
        ..whole.clone()
    })
}
