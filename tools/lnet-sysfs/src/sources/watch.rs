// SPDX-License-Identifier: MIT OR Apache-2.0

//! Follows the module's events.

use std::fs::File;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;

use crate::sources::modules::{SYS_MODULE, tree_of, why_no_tree};
use crate::{Error, Event, Filter, Origin, Result, Source};

const ACTION: &str = "reading events";

/// Events in order.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct EventBatch {
    /// The events.
    pub events: Vec<Event>,
    /// How many others the module's ring overwrote before they could be read.
    pub lost: u64,
}

impl EventBatch {
    /// Counts what is missing from `events`, which should follow on from the sequence `after`.
    pub fn new(after: u64, events: Vec<Event>) -> Self {
        let expected = events
            .last()
            .map_or(0, |last| last.sequence.saturating_sub(after));
        Self {
            lost: expected.saturating_sub(events.len() as u64),
            events,
        }
    }
}

/// Follows the module's events. It does not keep the module from being unloaded.
///
/// ```no_run
/// let mut watch = lnet_sysfs::Source::new().watch_events(0)?;
/// loop {
///     for event in watch.read()?.events {
///         println!("{:?} {:?}", event.text("type"), event.nid("peer_nid"));
///     }
///     watch.wait()?;
/// }
/// # Ok::<(), lnet_sysfs::Error>(())
/// ```
#[derive(Debug)]
pub struct EventWatch {
    count: File,
    after: u64,
}

impl Source {
    /// Starts after the event with the sequence `after`; 0 is the oldest that the module has.
    pub fn watch_events(&self, after: u64) -> Result<EventWatch> {
        self.device(ACTION)?;
        let count = File::open(count_path()).map_err(|error| Error::io(count_path(), error))?;
        Ok(EventWatch { count, after })
    }
}

impl EventWatch {
    /// The events since the last call, which may be none.
    pub fn read(&mut self) -> Result<EventBatch> {
        // Reading the file first arms poll(), so that no event falls between this and `wait`.
        self.count
            .read_at(&mut [0; 32], 0)
            .map_err(|_| why_no_tree().unwrap_or(Error::NeedsModule(ACTION)))?;
        let sample = Source::only(Origin::Snapshot).sample(&Filter::events_after(self.after))?;
        let batch = EventBatch::new(self.after, sample.events);
        self.after = batch.events.last().map_or(self.after, |last| last.sequence);
        Ok(batch)
    }

    /// The sequence of the last event that was read, or at first the one that it was to start
    /// after. [`Source::watch_events`] resumes from it, until the module is loaded again.
    pub fn cursor(&self) -> u64 {
        self.after
    }

    /// Sleeps until there is something new since the last [`read`](Self::read), or the module is
    /// unloaded.
    pub fn wait(&self) -> Result<()> {
        // sysfs wakes nobody when it removes a file, but reports it to the next poll().
        const POLL_TIMEOUT: Timespec = Timespec {
            tv_sec: 1,
            tv_nsec: 0,
        };
        let mut files = [PollFd::new(&self.count, PollFlags::PRI)];
        while retry_on_intr(|| poll(&mut files, Some(&POLL_TIMEOUT)))
            .map_err(|errno| Error::io(count_path(), errno))?
            == 0
        {}
        Ok(())
    }
}

/// For a program's own `poll()`. The descriptor has `POLLPRI` when there is something new since the
/// last [`read`](EventWatch::read). Give a timeout: unloading the module wakes nobody.
impl AsFd for EventWatch {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.count.as_fd()
    }
}

fn count_path() -> PathBuf {
    tree_of(Path::new(SYS_MODULE), "lnet").join("event_count")
}
