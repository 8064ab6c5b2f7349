// SPDX-License-Identifier: MIT OR Apache-2.0

//! Writes the recording of a simulated node, for the benchmarks.
//!
//! Usage: `simulate_node REAL OUT PEERS ACTIVE same|others SECONDS`
//!
//! Each peer is a copy of the busiest in the recording `REAL`, with one LND peer and one connection.
//! An active one has that peer's changes in some second, each scaled at random. The output is the
//! size that the last sample has in format 1.

use std::error::Error;
use std::fs::File;
use std::io::BufWriter;
use std::time::Duration;

use lnet_sysfs::recording::{Recording, Writer};
use lnet_sysfs::{Filter, Kind, Record, Role, Sample, Source, Value, snapshot};

const FORMAT_1_LEVEL: u8 = 2;

/// A seeded xorshift generator.
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 % limit as u64) as usize
    }
}

/// `record`, changed as `before` was into `after`. Gauges take the new value.
fn changed(record: &Record, [before, after]: [&Record; 2], percent: i128) -> Record {
    let start = Record::builder(record.schema().name(), record.schema().module());
    let fields = record.fields().zip(before.fields().zip(after.fields()));
    let builder = fields.fold(
        start,
        |builder, ((field, own), ((_, before), (_, after)))| {
            let rise = after
                .number()
                .zip(before.number())
                .map_or(0, |(after, before)| after - before);
            let is_time = field.name.starts_with("last_") || field.name.ends_with("_nsec");
            let sum = own.number().unwrap_or(0) + rise * percent / 100;
            let value = match own {
                _ if rise == 0 || field.role == Role::Key => own,
                _ if field.kind != Kind::Counter && !is_time => after,
                Value::Signed(_) => Value::Signed(sum as i64),
                _ => Value::Unsigned(sum.max(0) as u64),
            };
            builder.field(&field.name, field.role, field.kind, field.bits, value)
        },
    );
    builder.build()
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [real, out, peers, active, choice, seconds] = &arguments[..] else {
        return Err("usage: simulate_node REAL OUT PEERS ACTIVE same|others SECONDS".into());
    };
    let (peers, active, seconds): (usize, usize, u64) =
        (peers.parse()?, active.parse()?, seconds.parse()?);
    let samples =
        Source::recorded(Recording::open(real)?).samples(Filter::all(), Duration::ZERO)?;
    let mut real = samples.collect::<Result<Vec<_>, _>>()?;
    real.drain(..real.len().saturating_sub(12));
    let mut sample = real.first().ok_or("no sample")?.clone();
    let busiest = sample
        .peer_nis
        .iter()
        .max_by_key(|ni| ni.send_count())
        .ok_or("no peer")?
        .nid;
    let of_peer = |sample: &Sample| {
        let peer_ni = sample.peer_nis.iter().find(|ni| ni.nid == busiest)?;
        let conn = sample.conns.iter().find(|conn| conn.peer == busiest)?;
        Some([
            peer_ni.record.clone(),
            sample.lnd_peers_of(busiest).first()?.record.clone(),
            conn.record.clone(),
        ])
    };
    let history: Vec<_> = real.iter().filter_map(of_peer).collect();
    let mut dice = Dice(1);
    let act = |records: &mut [Record; 3], dice: &mut Dice, most: usize| {
        let (second, percent) = (dice.below(history.len() - 1), dice.below(most) as i128 + 1);
        for (at, record) in records.iter_mut().enumerate() {
            *record = changed(
                record,
                [&history[second][at], &history[second + 1][at]],
                percent,
            );
        }
    };

    (
        sample.peer_nis,
        sample.lnd_peers,
        sample.conns,
        sample.failed_peers,
    ) = Default::default();
    for number in 0..peers {
        let nid = format!(
            "10.{}.{}.{}@o2ib",
            number >> 16,
            (number >> 8) & 255,
            number & 255
        );
        let rename = |record: &Record| {
            record.map_texts(|field, text| {
                if ["peer_nid", "primary_nid"].contains(&&*field.name) {
                    &nid
                } else {
                    text
                }
                .into()
            })
        };
        let mut records = history[0].each_ref().map(rename);
        // Each has its own past.
        act(&mut records, &mut dice, 100_000);
        records.iter().for_each(|record| sample.push(record));
    }

    // Records that are read back share their schemas, as those of a node do.
    Writer::new(File::create(out)?)?.write(&sample)?;
    sample = Source::recorded(Recording::open(out)?).sample(&Filter::all())?;

    let mut writer = Writer::new(BufWriter::new(File::create(out)?))?;
    for second in 0..seconds {
        let step = Duration::from_nanos(1_000_000_000 + dice.below(200_000) as u64);
        (sample.time, sample.uptime) = (sample.time + step, sample.uptime + step);
        if active > 0 {
            let local = &real[second as usize % real.len()];
            if let Some(counters) = local.counters() {
                sample.push(counters);
            }
            (sample.nis, sample.other) = (local.nis.clone(), local.other.clone());
        }
        for turn in 0..active {
            let at = turn * (peers / active)
                + if choice == "same" {
                    0
                } else {
                    dice.below(peers / active)
                };
            let slots = [
                &mut sample.peer_nis[at].record,
                &mut sample.lnd_peers[at].record,
                &mut sample.conns[at].record,
            ];
            let mut records = slots.each_ref().map(|record| (**record).clone());
            act(&mut records, &mut dice, 200);
            slots
                .into_iter()
                .zip(records)
                .for_each(|(slot, record)| *slot = record);
        }
        writer.write(&sample)?;
    }
    let mut plain = Vec::new();
    snapshot::encode(sample.records(), &mut plain)?;
    println!(
        "{}",
        21 + miniz_oxide::deflate::compress_to_vec(&plain, FORMAT_1_LEVEL).len()
    );
    Ok(())
}
