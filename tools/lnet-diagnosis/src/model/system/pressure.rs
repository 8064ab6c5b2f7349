// SPDX-License-Identifier: MIT OR Apache-2.0

//! How long the host's tasks, and LNet's threads among them, wait for a CPU or for memory.

use lnet_sysfs::{Record, Sample};

use super::{Optional, builder};

#[derive(Default)]
pub struct Pressure {
    /// The longest that one of the LNDs' threads has been runnable without running.
    pub thread_wait_ms: Option<u64>,
    /// Since the boot, the time in which some task waited for a CPU.
    pub cpu_us: Option<u64>,
    /// And that in which all waited for memory.
    pub memory_us: Option<u64>,
}

impl Pressure {
    pub fn of(sample: &Sample) -> Self {
        let record = sample.records_of("pressure").next();
        record.map_or_else(Self::default, |record| Self {
            thread_wait_ms: record.unsigned("thread_wait_ms"),
            cpu_us: record.unsigned("cpu_us"),
            memory_us: record.unsigned("memory_us"),
        })
    }

    pub fn record(&self) -> Record {
        builder("pressure")
            .number("thread_wait_ms", self.thread_wait_ms)
            .number("cpu_us", self.cpu_us)
            .number("memory_us", self.memory_us)
            .build()
    }
}
