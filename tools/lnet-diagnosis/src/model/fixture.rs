// SPDX-License-Identifier: MIT OR Apache-2.0

//! Samples written as text, for the tests of rules, rows and metrics.

use std::time::{Duration, UNIX_EPOCH};

use lnet_sysfs::{Origin, Record, Sample};

/// The Unix time of second 0.
pub const START: u64 = 1_700_000_000;

/// A sample of a configured node. Each line is a record: `[module/]object name=value...`.
///
/// `A`, `A2`, `B`, `B2` and `C` stand for NIDs. The first two are local.
pub fn sample(second: u64, lines: &str) -> Sample {
    let lines = ["node configured=1 has_routes=0 lnet_state=running api_mutex_held_ms=0"]
        .into_iter()
        .chain(lines.lines());
    let time = UNIX_EPOCH + Duration::from_secs(START + second);
    Sample::of(time, Origin::Snapshot, lines.filter_map(record))
}

fn record(line: &str) -> Option<Record> {
    let mut words = line.split_whitespace();
    let object = words.next()?;
    let (module, object) = object.split_once('/').unwrap_or(("lnet", object));
    let mut builder = Record::builder(object, module);
    for word in words {
        let (name, value) = word.split_once('=').expect("name=value");
        builder = match value.parse::<i64>() {
            Ok(count)
                if name.ends_with("_count")
                    || name.ends_with("_samples")
                    || matches!(name, "dropped_ack" | "health_error") =>
            {
                builder.counter(name, 32, count as u64)
            }
            Ok(count)
                if name.ends_with("_length") || name.ends_with("_sum_nsec") || name == "errors" =>
            {
                builder.counter(name, 64, count as u64)
            }
            Ok(level) => builder.gauge(name, level),
            Err(_) => builder.text(name, expand(value)),
        };
    }
    Some(builder.build())
}

fn expand(value: &str) -> &str {
    match value {
        "A" => "10.0.0.1@o2ib",
        "A2" => "10.0.0.2@o2ib",
        "B" => "10.0.1.1@o2ib",
        "B2" => "10.0.1.2@o2ib",
        "C" => "10.0.2.1@o2ib",
        other => other,
    }
}
