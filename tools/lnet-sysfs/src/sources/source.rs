// SPDX-License-Identifier: MIT OR Apache-2.0

//! Where samples come from.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustix::io::Errno;
use rustix::time::{ClockId, clock_gettime};

use crate::sources::device::{self, Device};
use crate::sources::reading::{self, Way};
use crate::sources::tree;
use crate::storage::recording::Recording;
use crate::storage::snapshot::{Decoder, SampleDecoder};
use crate::{Error, Filter, Object, Origin, Record, Result, Sample};

pub(crate) const SYS_MODULE: &str = "/sys/module";
const TIME_LIMIT: Duration = Duration::from_secs(5);

/// A way to read a node. It holds nothing open, so it outlives reloads of the modules.
#[derive(Clone, Debug, Default)]
pub struct Source {
    copy: Option<PathBuf>,
    only: Option<Origin>,
    way: Way,
    limit: Option<Duration>,
    recording: Option<Recording>,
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
    /// This machine, by the best way that works at each reading.
    pub fn new() -> Self {
        Self::default()
    }

    /// This machine, by one way only. For [`Origin::Stock`] that is the stock `lnetctl`.
    pub fn only(origin: Origin) -> Self {
        Self {
            only: Some(origin),
            way: Way::Lnetctl,
            ..Self::default()
        }
    }

    /// This machine, by LNet's own ioctls even if the module is loaded.
    pub fn ioctls() -> Self {
        Self {
            way: Way::Ioctl,
            ..Self::only(Origin::Stock)
        }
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
            .find(|modules| tree::tree_of(modules, "lnet").is_dir());
        Ok(Self {
            copy: Some(copy.ok_or_else(|| Error::NoTree(root.into()))?),
            ..Self::default()
        })
    }

    /// A node as it was recorded.
    pub fn recorded(recording: Recording) -> Self {
        Self {
            recording: Some(recording),
            ..Self::default()
        }
    }

    /// The recording, if this reads one.
    pub fn recording(&self) -> Option<&Recording> {
        self.recording.as_ref()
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
        let sample = match (self.kind()?, decoder) {
            (SourceKind::Recording(recording), _) => return recording.sample(filter),
            (SourceKind::Snapshot(device), Some(decoder)) if selects_anything(filter) => {
                let mut sample = decoder.decode(time, select(device, filter)?)?;
                let unreadable = sample.lnds.iter().filter_map(|lnd| unreadable(filter, lnd));
                sample.warnings.extend(unreadable);
                sample
            }
            (kind, _) => {
                let mut sample = Sample::new(time, Origin::Snapshot);
                let report = kind.stream(filter, |record| sample.push(record))?;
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
        self.kind()?.stream(filter, visit)
    }

    /// Whether samples would have LND peers and connections now.
    pub fn has_module(&self) -> bool {
        if let Some(recording) = &self.recording {
            return recording
                .sample(&Filter::default())
                .is_ok_and(|sample| sample.origin != Origin::Stock);
        }
        self.copy.is_some() || (self.only != Some(Origin::Stock) && has_tree())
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
        match self.copy.is_some() || self.recording.is_some() {
            true => Err(Error::NotLive(action)),
            false => Ok(()),
        }
    }

    pub(crate) fn device(&self, action: &'static str) -> Result<Device> {
        self.require_module(action)?;
        Device::open().map_err(|error| match error.kind() {
            ErrorKind::PermissionDenied => Error::NotPermitted(action),
            _ => Error::io(device::PATH, error),
        })
    }

    fn kind(&self) -> Result<SourceKind<'_>> {
        if let Some(recording) = &self.recording {
            return Ok(SourceKind::Recording(recording));
        }
        let live_tree = SourceKind::Tree(Path::new(SYS_MODULE));
        match (&self.copy, self.only) {
            (Some(copy), _) => Ok(SourceKind::Tree(copy)),
            (None, Some(Origin::Snapshot)) => self
                .device("reading the snapshot")
                .map(SourceKind::Snapshot),
            (None, Some(Origin::Tree)) => {
                self.require_module("reading the tree").map(|()| live_tree)
            }
            (None, Some(Origin::Stock)) => Ok(SourceKind::Stock(self.way, self.time_limit())),
            // The device may be absent from a container, or busy with other users' descriptors.
            (None, None) => Ok(match Device::open() {
                Ok(device) => SourceKind::Snapshot(device),
                Err(_) if has_tree() => live_tree,
                Err(_) => SourceKind::Stock(self.way, self.time_limit()),
            }),
        }
    }
}

enum SourceKind<'a> {
    Snapshot(Device),
    Tree(&'a Path),
    Stock(Way, Duration),
    Recording(&'a Recording),
}

impl SourceKind<'_> {
    fn stream(self, filter: &Filter, mut visit: impl FnMut(&Record)) -> Result<Report> {
        let mut unreadable_lnds = Vec::new();
        let mut visit = |record: &Record| {
            unreadable_lnds.extend(unreadable(filter, record));
            visit(record);
        };
        let (origin, mut warnings) = match self {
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
            Self::Tree(modules) => (Origin::Tree, tree::walk(modules, filter, &mut visit)?),
            Self::Stock(way, limit) => (
                Origin::Stock,
                reading::read(way, limit, filter, &mut visit)?,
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

fn has_tree() -> bool {
    tree::tree_of(Path::new(SYS_MODULE), "lnet").is_dir()
}

/// Why there is no tree although the module is loaded; `None` if it is not.
pub(crate) fn why_no_tree() -> Option<Error> {
    // One that is being loaded or unloaded does not count.
    let is_loaded = |name| {
        std::fs::read(format!("{SYS_MODULE}/{name}/initstate"))
            .is_ok_and(|state| state == b"live\n")
    };
    match (is_loaded("lnet_sysfs"), is_loaded("lnet")) {
        (true, false) => Some(Error::NoLnet),
        (true, true) if !has_tree() => Some(Error::NotAttached),
        _ => None,
    }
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
