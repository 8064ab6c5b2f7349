// SPDX-License-Identifier: MIT OR Apache-2.0

//! Takes a sample for each line of its input, for tests and benchmarks.
//!
//! | Line | Prints |
//! |---|---|
//! | `whole` | The CPU seconds of `Source::sample`, and the number of its records |
//! | `repeated` | The same for the next of `Source::samples` |
//! | `compare` | What [`compare`] says |
//!
//! The time includes dropping the last sample of that kind.

use std::error::Error;
use std::time::{Duration, UNIX_EPOCH};

use lnet_sysfs::{Filter, Origin, Sample, Source};
use rustix::time::{ClockId, clock_gettime};

fn cpu_time() -> Duration {
    Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default()
}

/// Replaces `last`, and prints what that cost.
fn timed(
    last: &mut Option<Sample>,
    take: impl FnOnce() -> lnet_sysfs::Result<Sample>,
) -> lnet_sysfs::Result<()> {
    let start = cpu_time();
    let sample = last.insert(take()?);
    let seconds = (cpu_time() - start).as_secs_f64();
    println!("{seconds:.6} {}", sample.records().count());
    Ok(())
}

/// Compares a repeated sample with the whole ones before and after it.
///
/// Says `equal` and the numbers of peer NIs, LND peers and connections if it agrees with either,
/// `unsettled` if all three differ, and otherwise `different` and the first records that are.
fn compare(mut samples: [Sample; 3]) -> String {
    for sample in &mut samples {
        (sample.time, sample.uptime) = (UNIX_EPOCH, Duration::ZERO);
    }
    let [before, repeated, after] = samples;
    if repeated == before || repeated == after {
        let (peer_nis, lnd_peers) = (repeated.peer_nis.len(), repeated.lnd_peers.len());
        return format!("equal {peer_nis} {lnd_peers} {}", repeated.conns.len());
    }
    let verdict = if before == after {
        "different"
    } else {
        "unsettled"
    };
    let mut pairs = before.records().zip(repeated.records());
    format!("{verdict} {:?}", pairs.find(|(a, b)| a != b))
}

fn main() -> Result<(), Box<dyn Error>> {
    let source = Source::only(Origin::Snapshot);
    let mut samples = source.samples(Filter::all(), Duration::ZERO)?;
    let mut take_repeated = || samples.next().expect("a node's samples do not end");
    let take_whole = || source.sample(&Filter::all());
    let (mut whole, mut repeated) = (None, None);
    for line in std::io::stdin().lines() {
        let outcome = match line?.as_str() {
            "whole" => timed(&mut whole, take_whole),
            "repeated" => timed(&mut repeated, &mut take_repeated),
            "compare" => {
                let (before, repeated, after) = (take_whole(), take_repeated(), take_whole());
                repeated.and_then(|repeated| {
                    println!("{}", compare([before?, repeated, after?]));
                    Ok(())
                })
            }
            _ => return Err("a line is whole, repeated or compare".into()),
        };
        if let Err(error) = outcome {
            println!("error {error}");
        }
    }
    Ok(())
}
