// SPDX-License-Identifier: MIT OR Apache-2.0

//! Reads and decodes whole snapshots, for benchmarks.
//!
//! Usage: `read_snapshot [all|peers|local] [ROUNDS [PAUSE_MS]]`
//!
//! Prints the records and values of the last round, and the mean seconds that a round took.

use std::error::Error;
use std::time::{Duration, Instant};

use lnet_sysfs::{Filter, Origin, Source};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let filter = match arguments.next().as_deref() {
        None | Some("all") => Filter::all(),
        Some("peers") => Filter {
            peers: true,
            ..Filter::default()
        },
        Some("local") => Filter::local(),
        Some(_) => return Err("usage: read_snapshot [all|peers|local] [ROUNDS [PAUSE_MS]]".into()),
    };
    let rounds: u32 = arguments.next().map_or(Ok(1), |text| text.parse())?;
    let pause = Duration::from_millis(arguments.next().map_or(Ok(0), |text| text.parse())?);

    let source = Source::only(Origin::Snapshot);
    let (mut records, mut values, mut busy) = (0, 0, Duration::ZERO);
    for _ in 0..rounds {
        (records, values) = (0, 0);
        let start = Instant::now();
        source.stream(&filter, |record| {
            records += 1;
            values += std::hint::black_box(record).schema().fields().len();
        })?;
        busy += start.elapsed();
        std::thread::sleep(pause);
    }
    println!("records {records}\nvalues {values}");
    println!("seconds {:.6}", busy.as_secs_f64() / f64::from(rounds));
    Ok(())
}
