// SPDX-License-Identifier: MIT OR Apache-2.0

//! The bytes that a node received, in a bounded number of stretches.

use lnet_sysfs::{Counters, Interval, Sample};

use crate::view::{Received, milliseconds};

const MOST_STRETCHES: usize = 240;

#[derive(Default)]
pub struct Throughput {
    pub stretches: Vec<Received>,
    /// One that is shorter is continued by the next interval.
    shortest: u64,
}

impl Throughput {
    pub fn add(&mut self, before: &Sample, after: &Sample) {
        let bytes = Interval::new(before, after)
            .counters()
            .and_then(|it| it.rise(Counters::RECV_LENGTH));
        let times = [before, after].map(|sample| milliseconds(sample.time));
        if let Some(bytes) = bytes.filter(|_| times[0] < times[1]) {
            self.push(Received { times, bytes });
        }
        if self.stretches.len() > MOST_STRETCHES {
            let all = std::mem::take(&mut self.stretches);
            self.shortest =
                2 * all.iter().map(Received::milliseconds).sum::<u64>() / all.len() as u64;
            all.into_iter().for_each(|stretch| self.push(stretch));
            // Gaps can keep them apart.
            self.stretches
                .drain(..self.stretches.len().saturating_sub(MOST_STRETCHES));
        }
    }

    fn push(&mut self, new: Received) {
        match self.stretches.last_mut() {
            Some(last) if last.times[1] == new.times[0] && last.milliseconds() < self.shortest => {
                (last.times[1], last.bytes) = (new.times[1], last.bytes.saturating_add(new.bytes));
            }
            _ => self.stretches.push(new),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixture::sample;

    #[test]
    fn a_long_span_keeps_every_byte_in_few_stretches() {
        let at = |second: u64| sample(second, &format!("counters recv_length={}", 1000 * second));
        let mut throughput = Throughput::default();
        (0..2000).for_each(|second| throughput.add(&at(second), &at(second + 1)));
        let all = throughput.stretches;
        assert!((60..=MOST_STRETCHES).contains(&all.len()));
        assert_eq!(all.iter().map(|it| it.bytes).sum::<u64>(), 2_000_000);
        assert!(all.iter().all(|it| it.per_second() == 1000.0));
    }
}
