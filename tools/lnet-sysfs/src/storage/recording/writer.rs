// SPDX-License-Identifier: MIT OR Apache-2.0

//! Writes a recording.

use std::io::{self, Write};

use super::{Frame, MAGIC, VERSION};
use crate::Sample;

/// Appends samples. A recording has no ending, so it is whole after every [`write`](Self::write).
pub struct Writer<W> {
    out: W,
}

impl<W: Write> Writer<W> {
    /// Starts a recording.
    pub fn new(mut out: W) -> io::Result<Self> {
        out.write_all(&[&MAGIC[..], &VERSION.to_le_bytes()].concat())?;
        Ok(Self { out })
    }

    /// Adds a sample. One that a reader would refuse for its size is an error, and adds nothing.
    pub fn write(&mut self, sample: &Sample) -> io::Result<()> {
        self.out.write_all(&Frame::of(sample)?.to_bytes())?;
        self.out.flush()
    }
}
