// SPDX-License-Identifier: MIT OR Apache-2.0

//! Timed samples in a file, in the format that `docs/record.md` describes.
//!
//! [`Source::recorded`](crate::Source::recorded) reads one as if it were the node.
//!
//! ```
//! use std::io::Cursor;
//! use std::time::UNIX_EPOCH;
//!
//! use lnet_sysfs::recording::{Reader, Writer};
//! use lnet_sysfs::{Origin, Record, Sample};
//!
//! let counters = Record::builder("counters", "lnet").counter("send_count", 32, 7).build();
//! let sample = Sample::of(UNIX_EPOCH, Origin::Snapshot, [counters]);
//! let mut bytes = Vec::new();
//! Writer::new(&mut bytes)?.write(&sample)?;
//!
//! let mut reader = Reader::new(Cursor::new(bytes))?;
//! assert_eq!(reader.next_frame()?.unwrap().sample()?, sample);
//! assert!(reader.next_frame()?.is_none());
//! # Ok::<(), std::io::Error>(())
//! ```

mod file;
mod frame;
mod payload;
mod reader;
mod writer;

use std::io;

pub use file::Recording;
pub use frame::Frame;
pub use reader::Reader;
pub use writer::Writer;

pub(crate) use file::Playback;

const MAGIC: &[u8; 8] = b"LNETRECD";
const VERSION: u32 = 1;

/// The most bytes that a sample has in the file, packed or not.
const MAX_STORED: usize = 64 << 20;

fn invalid(reason: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, reason.into())
}

fn too_large() -> io::Error {
    invalid("a sample is larger than a recording allows")
}
