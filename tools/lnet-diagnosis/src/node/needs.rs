// SPDX-License-Identifier: MIT OR Apache-2.0

//! What a rule needs to have been read, and why a sample does not have it.

use std::time::Duration;

use lnet_sysfs::{Ni, Node, Origin, Sample, StatId};

use crate::limits::STALL;
use crate::model::system::ip::NeighbourTable;
use crate::model::system::pressure::Pressure;
use crate::model::system::{self, Netdev};

pub struct Needs {
    pub source: Source,
    pub stats: &'static [StatId],
    /// Whether it tells some waits only by watching them for [`STALL`].
    pub watches: bool,
}

/// Where the objects that a rule looks at come from. Without that, a sample simply has none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// The module's watch of `ln_api_mutex`, or a reading that has waited for it.
    Mutex,
    /// The stock `lnetctl` will do.
    Any,
    /// The module, or debugfs.
    Partitions,
    Module,
    /// The module, on a Lustre that times its messages.
    Latencies,
    LndTree,
    /// What Linux says of each NI's interface.
    System,
    /// And of its routes and neighbours.
    IpStack,
    /// And of the kernel's threads.
    Threads,
    /// The kernel's log, if `drop_asym_route` is set.
    LogOfDrops,
}

impl Needs {
    /// Why the rule cannot vouch for all of `sample`, if it cannot.
    pub fn lack(&self, sample: &Sample) -> Option<String> {
        if let Some(reason) = self.source.lack(sample) {
            return Some(reason);
        }
        let missing = self
            .stats
            .iter()
            .filter(|stat| stat.is_missing_from(sample));
        let missing: Vec<_> = missing.map(StatId::to_string).collect();
        (!missing.is_empty()).then(|| format!("{} could not be read", missing.join(", ")))
    }

    /// The same for windows of this length.
    pub fn lack_of_time(&self, length: Duration) -> Option<&'static str> {
        (self.watches && length < STALL.mul_f64(0.95)).then_some("the samples span under 3 s")
    }
}

impl Source {
    fn lack(self, sample: &Sample) -> Option<String> {
        let mut nets = sample
            .nis
            .iter()
            .filter(|ni| !ni.nid.is_loopback())
            .map(|ni| ni.nid.net());
        match self {
            Self::Mutex => {
                let held = sample.node().map(Node::api_mutex_held_ms);
                (sample.origin != Origin::Stock && held == Some(None))
                    .then(|| "that lnet_sysfs does not watch ln_api_mutex".into())
            }
            _ if sample.waited_in_vain().is_some() => Some("LNet did not answer".into()),
            // There is nothing that could have been missed.
            _ if sample.is_unloaded() => None,
            Self::Any => None,
            Self::System => {
                let mut nis = sample
                    .nis
                    .iter()
                    .filter(|ni| ni.nid.ip().is_some() && ni.nid.net().lnd().is_some());
                let unread = nis.any(|ni| {
                    Netdev::of(sample, ni.nid)
                        .is_none_or(|netdev| netdev.state.is_none() || netdev.has_address.is_none())
                });
                unread.then(|| {
                    "the host's interfaces and addresses could not be read, or an NI is in another namespace".into()
                })
            }
            Self::IpStack => (nets.any(|net| net.lnd().is_some())
                && NeighbourTable::all(sample).next().is_none())
            .then(|| "the host's IP stack was not read".into()),
            Self::Threads => (nets.any(|net| net.lnd().is_some())
                && Pressure::of(sample).thread_wait_ms.is_none())
            .then(|| "the kernel's threads were not seen".into()),
            Self::LogOfDrops => {
                let drops = system::parameter(sample, "lnet", "lnet_drop_asym_route") == Some("1");
                system::why_no_kernel_log(sample)
                    .filter(|_| drops)
                    .map(|_| "the kernel's log could not be read".into())
            }
            Self::Partitions
                if nets.all(|net| sample.ni_cpts.iter().any(|share| share.nid.net() == net))
                    && !sample.ni_cpts.is_empty() =>
            {
                None
            }
            _ if sample.origin == Origin::Stock => {
                Some("the lnet_sysfs module is not loaded".into())
            }
            Self::Module | Self::Partitions => None,
            Self::Latencies => {
                let is_untimed = Ni::GET_RTT_SAMPLES.id().is_missing_from(sample);
                is_untimed.then(|| "this Lustre does not time its messages".into())
            }
            Self::LndTree if sample.lnds().any(|lnd| lnd.peers_unreadable() == Some(1)) => {
                Some("an LND is shutting down or starting, so its peers cannot be read".into())
            }
            Self::LndTree if sample.lnds().next().is_none() => {
                nets.next().map(|_| "no LND has a statistics tree".into())
            }
            Self::LndTree => nets
                .find(|net| net.lnd().and_then(|module| sample.lnd(module)).is_none())
                .map(|net| format!("the LND of {net} has no statistics tree")),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::time::UNIX_EPOCH;

    use lnet_sysfs::recording::Recording;
    use lnet_sysfs::{Filter, Record, Role};

    use super::*;
    use crate::model::fixture::sample;
    use crate::node::rules::Rule;

    const STOCK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../lnet-sysfs/tests/stock");

    fn unchecked(sample: &Sample) -> Vec<String> {
        let lacks = Rule::ALL
            .iter()
            .filter_map(|rule| Some((rule.name(), rule.needs().lack(sample)?)));
        lacks
            .map(|(rule, reason)| format!("{rule}: {reason}"))
            .collect()
    }

    /// The module's reading of a real Lustre.
    fn recorded() -> Sample {
        let recording = Recording::open(Path::new(STOCK).join("module.lnetrec")).unwrap();
        let source = lnet_sysfs::Source::recorded(recording);
        source.sample(&Filter::all()).unwrap()
    }

    /// The rules whose fields are newer than that recording.
    const NEWER: [&str; 12] = [
        "api-mutex-held",
        "shutdown-hung",
        "fault-rules",
        "interface",
        "link-downs",
        "neighbour-table",
        "ip-rule",
        "ip-route",
        "arp-off",
        "starved-thread",
        "routes-down",
        "no-answer",
    ];

    fn rule_of(reason: &str) -> &str {
        reason.split(':').next().unwrap()
    }

    fn without(sample: &Sample, object: &str, name: &str) -> Sample {
        let records = sample.records().map(|record| {
            let schema = record.schema();
            let kept = record.fields().filter(|(field, _)| {
                field.role == Role::Key || (schema.name(), field.name.as_str()) != (object, name)
            });
            let builder = Record::builder(schema.name(), schema.module());
            kept.fold(builder, |builder, (field, value)| {
                builder.field(&field.name, field.role, field.kind, field.bits, value)
            })
            .build()
        });
        Sample::of(sample.time, sample.origin, records)
    }

    #[test]
    fn a_real_node_has_all_that_every_rule_of_its_time_needs() {
        let reasons = unchecked(&recorded());
        assert_eq!(
            reasons
                .iter()
                .map(|reason| rule_of(reason))
                .collect::<Vec<_>>(),
            NEWER
        );
    }

    #[test]
    fn each_release_of_stock_lnetctl_lacks_only_the_module() {
        for release in ["2.15.8", "2.16.1", "2.17.0", "master"] {
            let yaml = std::fs::read_to_string(format!("{STOCK}/{release}.yaml")).unwrap();
            let mut records = vec![
                Record::builder("node", "lnet")
                    .gauge("configured", 1)
                    .gauge("has_routes", 0)
                    .build(),
            ];
            lnet_sysfs::stock::parse(&[&yaml], &mut |record| records.push(record.clone())).unwrap();
            let mut reasons = unchecked(&Sample::of(UNIX_EPOCH, Origin::Stock, records));
            reasons.retain(|reason| {
                !reason.ends_with("module is not loaded")
                    && !reason.contains("the host's")
                    && !reason.contains("the kernel's threads")
            });
            assert_eq!(reasons, [""; 0], "{release}");
        }
    }

    #[test]
    fn a_field_that_was_not_read_is_named_with_its_rule() {
        for (object, name, rule) in [
            ("peer_ni", "available_tx_credits", "peer-credits"),
            ("peer_ni", "health_value", "health"),
            ("ni", "fatal_error", "ni-failed"),
            ("ni", "lnd_concurrent_sends", "concurrent-sends"),
            ("ni_cpt", "available_tx_credits", "ni-credits"),
            ("conn", "last_send_ns", "stalled-connection"),
            ("lnd_peer", "races", "connection-races"),
            ("node", "configured", "lnet-down"),
        ] {
            let mut reasons = unchecked(&without(&recorded(), object, name));
            reasons.retain(|reason| !NEWER.contains(&rule_of(reason)));
            assert_eq!(
                reasons,
                [format!("{rule}: {object}.{name} could not be read")]
            );
        }
    }

    #[test]
    fn an_lnd_that_shuts_down_is_not_taken_for_one_without_peers() {
        let lack = |flag| {
            let lines = format!("ko2iblnd/lnd peers_unreadable={flag}");
            Source::LndTree.lack(&sample(0, &lines))
        };
        assert_eq!(lack(0), None);
        assert!(lack(1).unwrap().contains("cannot be read"));
    }

    #[test]
    fn one_lnd_with_a_tree_does_not_vouch_for_another() {
        let nis = "ni local_nid=A\nni local_nid=10.0.0.1@tcp1\nko2iblnd/lnd";
        assert_eq!(
            Source::LndTree.lack(&sample(0, nis)).as_deref(),
            Some("the LND of tcp1 has no statistics tree")
        );
        assert_eq!(
            Source::LndTree.lack(&sample(0, &format!("{nis}\nksocklnd/lnd"))),
            None
        );
    }
}
