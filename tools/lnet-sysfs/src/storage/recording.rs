// SPDX-License-Identifier: MIT OR Apache-2.0

//! Timed samples in a file, in the format that `docs/dev/recording-format.md` describes.
//!
//! [`Source::recorded`](crate::Source::recorded) reads one as if it were the node.
//!
//! ```
//! use std::time::UNIX_EPOCH;
//!
//! use lnet_sysfs::recording::{Recording, Writer};
//! use lnet_sysfs::{Filter, Origin, Record, Sample, Source};
//!
//! let counters = Record::builder("counters", "lnet").counter("send_count", 32, 7).build();
//! let sample = Sample::of(UNIX_EPOCH, Origin::Snapshot, [counters]);
//! let file = tempfile::NamedTempFile::new()?;
//! Writer::new(&file)?.write(&sample)?;
//!
//! let source = Source::recorded(Recording::open(&file)?);
//! assert_eq!(source.sample(&Filter::all())?, sample);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod changes;
mod frame;
mod index;
mod payload;
mod playback;
mod ring;
mod segment;
mod timeline;
mod writer;

use std::io;

pub use ring::Ring;
pub use timeline::{Gap, Recording};
pub use writer::Writer;

pub(crate) use playback::Playback;

/// What a recording starts with.
pub const MAGIC: &[u8; 8] = b"LNETRECD";
/// The module name of records that tell of one moment, such as a kernel message. Like events, they
/// are stored once, are read only with events, and go to the next sample if their own is skipped.
pub const LOG: &str = "log";

/// The most bytes that a part of a sample has in the file, packed or not.
const MAX_STORED: usize = 64 << 20;
/// The most memory that an unpacked sample takes. A value of one byte becomes eight.
const MAX_MEMORY: usize = 256 << 20;

fn invalid(reason: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, reason.into())
}

fn too_large() -> io::Error {
    invalid("a sample is larger than a recording allows")
}
