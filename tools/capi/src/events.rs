// SPDX-License-Identifier: MIT OR Apache-2.0

//! The module's events as C follows them: each batch is a sample.

use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::time::{Duration, SystemTime};

use library::{EventBatch, EventWatch, Origin, Source};
use rustix::time::{ClockId, clock_gettime};

use crate::sample::Sample;
use crate::status::Failure;

/// A cursor in the module's events, for one thread at a time. It does not keep the module from
/// being unloaded.
pub struct Events {
    watch: EventWatch,
}

impl Events {
    pub(crate) fn open(cursor: u64) -> Result<Self, Failure> {
        let watch = Source::new().watch_events(cursor)?;
        Ok(Self { watch })
    }

    /// The new events, and how many others were lost.
    pub(crate) fn read(&mut self) -> Result<(Sample, u64), Failure> {
        let mut sample = library::Sample::new(SystemTime::now(), Origin::Snapshot);
        sample.uptime = Duration::try_from(clock_gettime(ClockId::Boottime)).unwrap_or_default();
        let EventBatch { events, lost } = self.watch.read()?;
        sample.events = events;
        Ok((Sample::new(sample), lost))
    }

    pub(crate) fn cursor(&self) -> u64 {
        self.watch.cursor()
    }

    pub(crate) fn descriptor(&self) -> RawFd {
        self.watch.as_fd().as_raw_fd()
    }
}
