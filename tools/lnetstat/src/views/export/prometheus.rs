// SPDX-License-Identifier: MIT OR Apache-2.0

//! Prometheus's text format, which node_exporter's textfile collector reads too.

use std::fmt;

use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric, prometheus_text};
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::registry::Registry;

use super::family::{Family, Kind};

pub fn render(families: Vec<Family>) -> String {
    let mut registry = Registry::default();
    registry.register_collector(Box::new(Page(families)));
    let mut text = String::new();
    prometheus_text::encode(&mut text, &registry).expect("a String takes any text");
    text
}

#[derive(Debug)]
struct Page(Vec<Family>);

impl Collector for Page {
    fn encode(&self, mut encoder: DescriptorEncoder<'_>) -> fmt::Result {
        for family in &self.0 {
            let kind = match family.kind {
                Kind::Counter => MetricType::Counter,
                Kind::Gauge => MetricType::Gauge,
            };
            let mut encoder = encoder.encode_descriptor(family.name, family.help, None, kind)?;
            for (labels, value) in &family.series {
                let mut series = encoder.encode_family(labels)?;
                match (family.kind, family.fraction(*value)) {
                    (Kind::Counter, Some(value)) => ConstCounter::new(value).encode(series)?,
                    (Kind::Gauge, Some(value)) => series.encode_gauge(&value)?,
                    (Kind::Counter, None) => ConstCounter::new(*value as u64).encode(series)?,
                    (Kind::Gauge, None) => {
                        series.encode_gauge(&i64::try_from(*value).unwrap_or(i64::MAX))?
                    }
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::views::export::family::label;

    #[test]
    fn a_label_sends_no_code_to_a_terminal() {
        assert_eq!(label("host", "a\x1b[2J\u{9b}").1, "a\u{fffd}[2J\u{fffd}");
    }

    #[test]
    fn a_label_stays_text() {
        let family = Family::gauge(
            "name",
            "Help.",
            [(vec![label("interface", "a\"} 1\n\\")], -1)],
        );
        assert_eq!(
            render(vec![family]),
            "# HELP name Help.\n# TYPE name gauge\nname{interface=\"a\\\"} 1\\n\\\\\"} -1\n"
        );
    }
}
