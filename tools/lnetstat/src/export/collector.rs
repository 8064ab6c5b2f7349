// SPDX-License-Identifier: MIT OR Apache-2.0

//! Makes the metrics of each sample in turn.

use std::time::{Instant, UNIX_EPOCH};

use lnet_sysfs::{Change, Interval, Nid, Origin, Sample};

use super::catalog::{self, Fields, Metric};
use super::family::{Family, Kind, Labels, label};
use super::ledger::Ledger;
use super::summary;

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
    ledger: Ledger,
}

impl Collector {
    pub fn new(selection: Selection) -> Self {
        Self {
            selection,
            previous: Sample::new(UNIX_EPOCH, Origin::Snapshot),
            ledger: Ledger::default(),
        }
    }

    /// `None` stands for a node that could not be read.
    pub fn collect(&mut self, sample: Option<Sample>) -> Vec<Family> {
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
        ];
        if let Some(sample) = sample {
            families.extend(summary::of_node(&sample));
            families.extend(self.fields(&sample));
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
            ledger: &mut self.ledger,
            now: Instant::now(),
            was_whole: self.previous.warnings.is_empty(),
        };
        let node = || interval.counters().map(|change| (Labels::new(), change));
        let nis = || {
            interval
                .nis()
                .map(|(ni, change)| (vec![label("nid", ni.nid)], change))
        };
        page.add(catalog::NODE, node());
        page.add(catalog::NI, nis());
        page.add(
            catalog::NI_CPT,
            sample.ni_cpts.iter().map(|share| {
                (
                    vec![label("nid", share.nid), label("cpt", share.cpt)],
                    interval.change(None, share),
                )
            }),
        );
        page.add(
            catalog::ROUTER_POOL,
            sample.router_pools.iter().map(|pool| {
                (
                    vec![label("pool", &pool.pool), label("cpt", pool.cpt)],
                    interval.change(None, pool),
                )
            }),
        );
        page.add(
            catalog::LND,
            interval
                .lnds()
                .map(|(lnd, change)| (vec![label("lnd", lnd.schema().module())], change)),
        );
        if self.selection.per_peer {
            page.add(
                catalog::PEER_NI,
                interval
                    .peer_nis()
                    .map(|(peer_ni, change)| (vec![label("peer_nid", peer_ni.nid)], change)),
            );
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
            page.add(catalog::LUSTREFS_NODE, node());
            page.add(catalog::LUSTREFS_NI, nis());
        }
        page.ledger.forget_vanished(page.now);
        page.families
    }
}

struct Page<'a> {
    families: Vec<Family>,
    ledger: &'a mut Ledger,
    now: Instant,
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
                 name, help, kind, ..
             }| Family {
                name,
                help,
                kind,
                series: Vec::new(),
            },
        ));
        let has_counters = metrics.iter().any(|metric| metric.kind == Kind::Counter);
        for (labels, change) in objects {
            let object = || format!("{}{labels:?}", change.after.schema().name());
            let mut account = has_counters.then(|| self.ledger.account(object(), self.now));
            for (metric, family) in metrics.iter().zip(&mut self.families[start..]) {
                let mut push = |field, extra: Option<(&'static str, String)>| {
                    let value = match (metric.kind, &mut account) {
                        (Kind::Counter, Some(account)) => account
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

fn ends(peer: Nid, local: Nid) -> Labels {
    vec![label("peer_nid", peer), label("nid", local)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::export::prometheus::render;
    use crate::fixture::sample;

    /// The values that a series has after each sample, or `-`. `None` is a failed read.
    fn history(series: &str, samples: impl IntoIterator<Item = Option<Sample>>) -> String {
        let mut collector = Collector::new(Selection {
            per_peer: true,
            ..Selection::default()
        });
        let values = samples.into_iter().map(|sample| {
            let page = render(collector.collect(sample));
            let value = page
                .lines()
                .find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
            value.unwrap_or("-").to_owned()
        });
        values.collect::<Vec<_>>().join(" ")
    }

    fn sent(texts: &[&str]) -> String {
        history(
            r#"lnet_ni_sent_messages_total{nid="10.0.0.1@o2ib"}"#,
            (0..)
                .zip(texts)
                .map(|(second, text)| Some(sample(second, text))),
        )
    }

    #[test]
    fn a_wrap_adds_its_difference() {
        assert_eq!(
            sent(&[
                "ni local_nid=A send_count=4294967290",
                "ni local_nid=A send_count=10"
            ]),
            "4294967290 4294967306"
        );
    }

    #[test]
    fn a_reset_adds_what_came_after_it() {
        let before = "node reset_count=0\nni local_nid=A send_count=4294967290";
        assert_eq!(
            sent(&[before, "node reset_count=1\nni local_nid=A send_count=10"]),
            "4294967290 4294967300"
        );
    }

    #[test]
    fn an_object_made_anew_carries_on() {
        assert_eq!(
            sent(&[
                "ni local_nid=A send_count=100",
                "ni local_nid=A send_count=7"
            ]),
            "100 107"
        );
        assert_eq!(
            sent(&[
                "ni local_nid=A send_count=100",
                "",
                "ni local_nid=A send_count=150"
            ]),
            "100 - 250"
        );
    }

    #[test]
    fn what_could_not_be_read_is_not_counted_twice() {
        let counted = |count: u64| Some(sample(count, &format!("counters send_count={count}")));
        let partial = Sample {
            warnings: vec!["unreadable".into()],
            ..sample(101, "")
        };
        assert_eq!(
            history(
                "lnet_sent_messages_total",
                [counted(100), None, counted(110)]
            ),
            "100 - 110"
        );
        assert_eq!(
            history(
                "lnet_sent_messages_total",
                [counted(100), Some(partial), counted(110)]
            ),
            "100 - 110"
        );
    }

    #[test]
    fn lnet_is_down_while_unconfigured_or_unreadable() {
        let samples = || {
            [
                Some(sample(0, "")),
                Some(sample(1, "node configured=0")),
                None,
                Some(sample(3, "")),
            ]
        };
        assert_eq!(history("lnet_up", samples()), "1 0 0 1");
        assert_eq!(history("lnet_exporter_read_success", samples()), "1 1 0 1");
    }

    #[test]
    fn large_and_negative_values_are_exact() {
        let samples = || {
            [Some(sample(
                0,
                "counters send_length=9007199254740993\npeer_ni primary_nid=B peer_nid=B available_tx_credits=-56",
            ))]
        };
        assert_eq!(
            history("lnet_sent_bytes_total", samples()),
            "9007199254740993"
        );
        assert_eq!(
            history(
                r#"lnet_peer_available_tx_credits{peer_nid="10.0.1.1@o2ib"}"#,
                samples()
            ),
            "-56"
        );
    }

    #[test]
    fn by_default_more_peers_make_no_more_series() {
        let series = |peers: u32| {
            let peer = |n: u32| {
                let nid = format!("10.1.{}.{}@o2ib{}", n / 250, n % 250, n % 97);
                format!(
                    "peer_ni primary_nid={nid} peer_nid={nid} available_tx_credits=-3 health_value=5
                     ko2iblnd/conn peer_nid={nid} local_nid=A id={n} tx_queue=2
                     ko2iblnd/failed_peer peer_nid={nid} local_nid=A errors=2 last_error_time=1700000000\n"
                )
            };
            let sample = sample(0, &(0..peers).map(peer).collect::<String>());
            render(
                Collector::new(Selection {
                    worst: 5,
                    ..Selection::default()
                })
                .collect(Some(sample)),
            )
            .lines()
            .count()
        };
        assert_eq!(series(5), series(500));
    }
}
