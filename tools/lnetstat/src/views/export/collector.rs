// SPDX-License-Identifier: MIT OR Apache-2.0

//! Makes the metrics of each sample in turn.

use std::collections::HashMap;
use std::time::{SystemTime, UNIX_EPOCH};

use lnet_sysfs::{Change, Interval, Nid, Origin, Record, Sample};

use super::catalog::{self, Collection, Fields, Metric};
use super::family::{Family, Kind, Labels, label};
use super::monotonic::{MonotonicCounters, TOTAL};
use super::summary;
use lnet_diagnosis::limits::HUNG_MUTEX;
use lnet_diagnosis::model::levels::mutex_hold;

/// Which series there are, besides those of the node and its NIs.
#[derive(Clone, Copy, Default, clap::Args)]
pub struct Selection {
    /// How many of the worst peers to name, for each symptom
    #[arg(long, value_name = "COUNT", default_value_t = 5)]
    pub worst: usize,
    /// Add series for every peer NID
    #[arg(long)]
    pub per_peer: bool,
    /// Add series for every LND peer and connection
    #[arg(long)]
    pub per_connection: bool,
    /// Add lustrefs-exporter's names for the LNet metrics that it has
    #[arg(long)]
    pub lustrefs_names: bool,
}

pub struct Collector {
    selection: Selection,
    previous: Sample,
    counters: MonotonicCounters,
}

impl Collector {
    pub fn new(selection: Selection) -> Self {
        Self {
            selection,
            previous: Sample::new(UNIX_EPOCH, Origin::Snapshot),
            counters: MonotonicCounters::default(),
        }
    }

    /// What another collector needs to carry the counters on.
    pub fn state(&self) -> Sample {
        let (previous, kinds) = (&self.previous, self.counters.kinds());
        let counted = previous
            .records()
            .filter(|record| kinds.contains(record.schema().name()));
        let records = previous.records_of("node").chain(counted).cloned();
        let mut state = Sample::of(
            previous.time,
            previous.origin,
            records.chain(self.counters.records(previous.time)),
        );
        state.warnings.clone_from(&previous.warnings);
        state
    }

    /// Goes on from a [`state`](Self::state). To be called first.
    pub fn resume(&mut self, state: Sample) {
        for total in state.records_of(TOTAL) {
            self.counters.restore(total, state.time);
        }
        self.previous = state.clone();
        // The other totals start from their fields.
        self.fields(&state);
    }

    /// `None` stands for a node that could not be read.
    pub fn collect(&mut self, sample: Option<Sample>) -> Vec<Family> {
        let is_held = sample.as_ref().and_then(|sample| match sample.origin {
            Origin::Stock => Some(sample.waited_in_vain().is_some()),
            _ => mutex_hold(sample).map(|hold| hold >= HUNG_MUTEX),
        });
        let sample = sample.filter(|sample| sample.waited_in_vain().is_none());
        let is_up = sample.as_ref().is_some_and(Sample::configured);
        let mut families = vec![
            Family::single(
                "lnet_up",
                "Whether LNet is configured and could be read.",
                is_up,
            ),
            Family::single(
                "lnet_exporter_read_success",
                "Whether the node could be read.",
                sample.is_some(),
            ),
            Family::gauge(
                "lnet_api_mutex_held",
                "Whether something has held LNet's ln_api_mutex for 5 s, or without the module for the time limit.",
                is_held.map(|is_held| (Labels::new(), is_held.into())),
            ),
        ];
        if let Some(sample) = sample {
            families.extend(summary::of_node(&sample));
            families.extend(self.fields(&sample));
            families.push(summary::of_portals(&sample));
            families.extend(summary::of_routes(&sample));
            families.extend(summary::of_peers(&sample, self.selection.worst));
            self.previous = sample;
        }
        families.retain(|family| !family.series.is_empty());
        families
    }

    fn fields(&mut self, sample: &Sample) -> Vec<Family> {
        let interval = Interval::new(&self.previous, sample);
        let mut page = Page {
            families: Vec::new(),
            counters: &mut self.counters,
            now: sample.time,
            was_whole: self.previous.warnings.is_empty(),
        };
        let node = || interval.counters().map(|change| (Labels::new(), change));
        let nis = || {
            interval
                .nis()
                .map(|(ni, change)| (vec![label("nid", ni.nid)], change))
        };
        page.add(catalog::COUNTERS, node());
        page.add(catalog::NI, nis());
        page.add(catalog::NI_LATENCY, nis());
        page.add(
            catalog::NI_CPT,
            sample.ni_cpts.iter().map(|share| {
                (
                    vec![label("nid", share.nid), label("cpt", share.cpt)],
                    interval.change(None, share),
                )
            }),
        );
        for collection in catalog::COLLECTIONS {
            let before: HashMap<_, _> = labelled(collection, &self.previous).collect();
            let changes = labelled(collection, sample).map(|(labels, record)| {
                let change = interval.change(before.get(&labels).copied(), record);
                (labels, change)
            });
            page.add(collection.metrics, changes);
        }
        page.add(
            catalog::LND,
            interval
                .lnds()
                .map(|(lnd, change)| (vec![label("lnd", lnd.schema().module())], change)),
        );
        if self.selection.per_peer {
            for metrics in [catalog::PEER_NI, catalog::PEER_LATENCY] {
                let peer_nis = interval.peer_nis();
                page.add(
                    metrics,
                    peer_nis
                        .map(|(peer_ni, change)| (vec![label("peer_nid", peer_ni.nid)], change)),
                );
            }
            page.families.push(summary::primaries(sample));
        }
        if self.selection.per_connection {
            page.add(
                catalog::LND_PEER,
                sample
                    .lnd_peers
                    .iter()
                    .map(|pair| (ends(pair.peer, pair.local), interval.change(None, pair))),
            );
            page.add(
                catalog::CONN,
                sample.conns.iter().map(|conn| {
                    (
                        [ends(conn.peer, conn.local), vec![label("id", conn.id)]].concat(),
                        interval.change(None, conn),
                    )
                }),
            );
        }
        if self.selection.lustrefs_names {
            page.add(catalog::LUSTREFS_COUNTERS, node());
            page.add(catalog::LUSTREFS_NI, nis());
        }
        page.counters.forget_vanished(page.now);
        page.families
    }
}

struct Page<'a> {
    families: Vec<Family>,
    counters: &'a mut MonotonicCounters,
    now: SystemTime,
    was_whole: bool,
}

impl Page<'_> {
    fn add<'a>(
        &mut self,
        metrics: &[Metric],
        objects: impl IntoIterator<Item = (Labels, Change<'a>)>,
    ) {
        let start = self.families.len();
        self.families.extend(metrics.iter().map(
            |&Metric {
                 name,
                 help,
                 kind,
                 decimals,
                 ..
             }| Family {
                name,
                help,
                kind,
                decimals,
                series: Vec::new(),
            },
        ));
        let has_counters = metrics.iter().any(|metric| metric.kind == Kind::Counter);
        for (labels, change) in objects {
            let object = || format!("{}{labels:?}", change.after.schema().name());
            let mut totals = has_counters.then(|| self.counters.of_object(object(), self.now));
            for (metric, family) in metrics.iter().zip(&mut self.families[start..]) {
                let mut push = |field, extra: Option<(&'static str, String)>| {
                    let value = match (metric.kind, &mut totals) {
                        (Kind::Counter, Some(totals)) => totals
                            .add(metric.name, field, &change, self.was_whole)
                            .map(i128::from),
                        _ => change.after.get(field).and_then(|value| value.number()),
                    };
                    family.series.extend(
                        value.map(|value| (labels.iter().cloned().chain(extra).collect(), value)),
                    );
                };
                match metric.fields {
                    Fields::One(field) => push(field, None),
                    Fields::By(name, fields) => fields
                        .iter()
                        .for_each(|(value, field)| push(field, Some(label(name, value)))),
                }
            }
        }
    }
}

fn labelled<'a>(
    collection: &'a Collection,
    sample: &'a Sample,
) -> impl Iterator<Item = (Labels, &'a Record)> {
    sample.records_of(collection.object).filter_map(|record| {
        let labels = collection
            .labels
            .iter()
            .map(|key| Some(label(key, record.get(key)?)));
        Some((labels.collect::<Option<_>>()?, record))
    })
}

fn ends(peer: Nid, local: Nid) -> Labels {
    vec![label("peer_nid", peer), label("nid", local)]
}

#[cfg(test)]
mod tests;
