// SPDX-License-Identifier: MIT OR Apache-2.0

//! Where samples come from.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustix::io::Errno;
use rustix::time::{ClockId, clock_gettime};

use crate::sources::device::{self, Device};
use crate::sources::modules::{SYS_MODULE, has_tree, tree_of, why_no_tree};
use crate::sources::tree;
use crate::sources::without_module::{self, Way};
use crate::storage::recording::Recording;
use crate::storage::snapshot::{Decoder, SampleDecoder};
use crate::{Error, Filter, Object, Origin, Record, Result, Sample};

const TIME_LIMIT: Duration = Duration::from_secs(5);

/// A way to read a node. It holds nothing open, so it outlives reloads of the modules.
#[derive(Clone, Debug, Default)]
pub struct Source {
    choice: Choice,
    limit: Option<Duration>,
}

#[derive(Clone, Debug, Default)]
enum Choice {
    /// The snapshot; else the tree or Lustre's own interfaces, with a warning.
    #[default]
    Best,
    Snapshot,
    Tree,
    Ioctls,
    Lnetctl,
    Copy(PathBuf),
    Recording(Recording),
}

/// What a [`Source::stream`] has to say besides its records.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    /// Where the records came from.
    pub origin: Origin,
    /// What is missing from them and why, a line each.
    pub warnings: Vec<String>,
}

impl Source {
    fn of(choice: Choice) -> Self {
        Self {
            choice,
            limit: None,
        }
    }

    /// This machine, by the best way that works at each reading.
    pub fn new() -> Self {
        Self::default()
    }

    /// This machine, by one way only. For [`Origin::Stock`] that is the stock `lnetctl`.
    pub fn only(origin: Origin) -> Self {
        Self::of(match origin {
            Origin::Snapshot => Choice::Snapshot,
            Origin::Tree => Choice::Tree,
            Origin::Stock => Choice::Lnetctl,
        })
    }

    /// This machine, by LNet's own ioctls even if the module is loaded.
    pub fn ioctls() -> Self {
        Self::of(Choice::Ioctls)
    }

    /// Sets how long to wait for an ioctl of LNet's or for the stock `lnetctl`, which is otherwise
    /// five seconds. After that a reading fails with [`Error::NoAnswer`].
    #[must_use]
    pub fn with_time_limit(self, limit: Duration) -> Self {
        Self {
            limit: Some(limit.max(Duration::from_millis(1))),
            ..self
        }
    }

    pub(crate) fn time_limit(&self) -> Duration {
        self.limit.unwrap_or(TIME_LIMIT)
    }

    /// A copy of the trees. `root` stands for `/sys/module`, `/sys` or `/`.
    pub fn at(root: impl AsRef<Path>) -> Result<Self> {
        let root = root.as_ref();
        let candidates = [root.into(), root.join("module"), root.join("sys/module")];
        let copy = candidates
            .into_iter()
            .find(|modules| tree_of(modules, "lnet").is_dir());
        Ok(Self::of(Choice::Copy(
            copy.ok_or_else(|| Error::NoTree(root.into()))?,
        )))
    }

    /// A node as it was recorded.
    pub fn recorded(recording: Recording) -> Self {
        Self::of(Choice::Recording(recording))
    }

    /// The recording, if this reads one.
    pub fn recording(&self) -> Option<&Recording> {
        match &self.choice {
            Choice::Recording(recording) => Some(recording),
            _ => None,
        }
    }

    /// Reads what `filter` selects. An LNet that is not configured or not loaded gives a sample that says so.
    pub fn sample(&self, filter: &Filter) -> Result<Sample> {
        self.sample_with(filter, None)
    }

    /// With a `decoder` that has read an earlier snapshot, the same sample costs less.
    pub(crate) fn sample_with(
        &self,
        filter: &Filter,
        decoder: Option<&mut SampleDecoder>,
    ) -> Result<Sample> {
        let time = SystemTime::now();
        let uptime = Duration::try_from(clock_gettime(ClockId::Boottime)).unwrap_or_default();
        let sample = match (self.open()?, decoder) {
            (Opened::Recording(recording), _) => return recording.sample(filter),
            (Opened::Snapshot(device), Some(decoder)) if selects_anything(filter) => {
                let mut sample = decoder.decode(time, select(device, filter)?)?;
                let unreadable = sample.lnds.iter().filter_map(|lnd| unreadable(filter, lnd));
                sample.warnings.extend(unreadable);
                sample
            }
            (opened, _) => {
                let mut sample = Sample::new(time, Origin::Snapshot);
                let report = opened.stream(filter, |record| sample.push(record))?;
                (sample.origin, sample.warnings) = (report.origin, report.warnings);
                sample.sort();
                sample
            }
        };
        Ok(Sample { uptime, ..sample })
    }

    /// Gives `visit` each record that `filter` selects, in no order, and keeps none.
    ///
    /// ```no_run
    /// use lnet_sysfs::{Filter, Source};
    ///
    /// // None if the queue of some connection was not read.
    /// let mut queued = Some(0);
    /// Source::new().stream(&Filter { conns: true, ..Filter::default() }, |conn| {
    ///     queued = queued.zip(conn.unsigned("tx_queue")).map(|(sum, more)| sum + more);
    /// })?;
    /// # Ok::<(), lnet_sysfs::Error>(())
    /// ```
    pub fn stream(&self, filter: &Filter, visit: impl FnMut(&Record)) -> Result<Report> {
        self.open()?.stream(filter, visit)
    }

    /// Whether samples would have LND peers and connections now.
    pub fn has_module(&self) -> bool {
        match &self.choice {
            Choice::Best | Choice::Snapshot | Choice::Tree => has_tree(),
            Choice::Ioctls | Choice::Lnetctl => false,
            Choice::Copy(_) => true,
            Choice::Recording(recording) => (recording.sample(&Filter::default()))
                .is_ok_and(|sample| sample.origin != Origin::Stock),
        }
    }

    /// Fails unless this is the running kernel with the module loaded. `action` names the caller.
    pub(crate) fn require_module(&self, action: &'static str) -> Result<()> {
        self.require_live(action)?;
        match has_tree() {
            true => Ok(()),
            false => Err(why_no_tree().unwrap_or(Error::NeedsModule(action))),
        }
    }

    pub(crate) fn require_live(&self, action: &'static str) -> Result<()> {
        match self.choice {
            Choice::Copy(_) | Choice::Recording(_) => Err(Error::NotLive(action)),
            _ => Ok(()),
        }
    }

    pub(crate) fn device(&self, action: &'static str) -> Result<Device> {
        self.require_module(action)?;
        Device::open().map_err(|error| match error.kind() {
            ErrorKind::PermissionDenied => Error::NotPermitted(action),
            _ => Error::io(device::PATH, error),
        })
    }

    fn open(&self) -> Result<Opened<'_>> {
        let (modules, limit) = (Path::new(SYS_MODULE), self.time_limit());
        Ok(match &self.choice {
            // The device may be absent from a container, or busy with other users' descriptors.
            Choice::Best => match Device::open() {
                Ok(device) => Opened::Snapshot(device),
                Err(error) if has_tree() => Opened::Tree(modules, Some(error)),
                Err(_) => Opened::Stock(Way::Either, limit),
            },
            Choice::Snapshot => Opened::Snapshot(self.device("reading the snapshot")?),
            Choice::Tree => {
                self.require_module("reading the tree")?;
                Opened::Tree(modules, None)
            }
            Choice::Ioctls => Opened::Stock(Way::Ioctl, limit),
            Choice::Lnetctl => Opened::Stock(Way::Lnetctl, limit),
            Choice::Copy(copy) => Opened::Tree(copy, None),
            Choice::Recording(recording) => Opened::Recording(recording),
        })
    }
}

/// What one reading comes from.
enum Opened<'a> {
    Snapshot(Device),
    /// With why the device could not be opened, if this takes its place.
    Tree(&'a Path, Option<io::Error>),
    Stock(Way, Duration),
    Recording(&'a Recording),
}

impl Opened<'_> {
    fn stream(self, filter: &Filter, mut visit: impl FnMut(&Record)) -> Result<Report> {
        let mut unreadable_lnds = Vec::new();
        let mut visit = |record: &Record| {
            unreadable_lnds.extend(unreadable(filter, record));
            visit(record);
        };
        let (origin, mut warnings) =
            match self {
                Self::Recording(recording) => {
                    let sample = recording.sample(filter)?;
                    sample.records().for_each(visit);
                    return Ok(Report {
                        origin: sample.origin,
                        warnings: sample.warnings,
                    });
                }
                Self::Snapshot(device) => {
                    (Origin::Snapshot, read_snapshot(device, filter, &mut visit)?)
                }
                Self::Tree(modules, failure) => {
                    let mut warnings = tree::walk(modules, filter, &mut visit)?;
                    warnings.extend(failure.map(|error| {
                        format!("{}: {error}, so this is from the tree", device::PATH)
                    }));
                    (Origin::Tree, warnings)
                }
                Self::Stock(way, limit) => (
                    Origin::Stock,
                    without_module::read(way, limit, filter, &mut visit)?,
                ),
            };
        warnings.append(&mut unreadable_lnds);
        if origin == Origin::Tree && filter.events_after.is_some() {
            warnings.push("there are no events: only the snapshot has them".into());
        }
        Ok(Report { origin, warnings })
    }
}

/// A warning, if this is the record of an LND whose peers are wanted and are left out.
#[inline]
fn unreadable(filter: &Filter, record: &Record) -> Option<String> {
    let is_left_out = record.schema().object() == Object::Lnd
        && (filter.lnd_peers || filter.conns)
        && record.unsigned("peers_unreadable") == Some(1);
    is_left_out.then(|| {
        let lnd = record.schema().module();
        format!("{lnd} is shutting down or starting, so its peers and connections cannot be read")
    })
}

fn selects_anything(filter: &Filter) -> bool {
    let objects = Filter {
        peer: None,
        net: None,
        ..*filter
    };
    objects != Filter::default()
}

fn select(device: Device, filter: &Filter) -> Result<File> {
    device.select(filter).map_err(|errno| match errno {
        Errno::PROTONOSUPPORT => Error::Snapshot("the module speaks another version".into()),
        _ => Error::io(device::PATH, errno),
    })
}

fn read_snapshot(
    device: Device,
    filter: &Filter,
    visit: &mut impl FnMut(&Record),
) -> Result<Vec<String>> {
    if !selects_anything(filter) {
        return Ok(Vec::new());
    }
    let mut decoder = Decoder::new(select(device, filter)?)?;
    while let Some(record) = decoder.next_record()? {
        visit(record.known_part().as_ref().unwrap_or(record));
    }
    Ok(Vec::new())
}
