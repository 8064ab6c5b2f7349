// SPDX-License-Identifier: GPL-2.0

//! The part of a snapshot that has been made but not yet read.

use crate::plain::sink::Sink;
use kernel::{prelude::*, uaccess::UserSliceWriter};

#[derive(Default)]
pub(super) struct Chunk {
    bytes: KVVec<u8>,
    made: usize,
    sent: usize,
}

impl Chunk {
    /// Adds what `write` writes, running it again with a larger buffer until it fits.
    ///
    /// If `write` returns `ENODEV`, its object is gone and nothing is added.
    pub(super) fn append(&mut self, mut write: impl FnMut(&mut Sink<'_>) -> Result) -> Result {
        loop {
            let mut sink = Sink::wire(self.bytes.get_mut(self.made..).unwrap_or_default());
            match write(&mut sink) {
                Err(error) if error == ENODEV => return Ok(()),
                result => result?,
            }
            if let Some(written) = sink.written() {
                self.made = self.made.saturating_add(written);
                return Ok(());
            }
            self.bytes
                .extend_with(self.bytes.len().max(16384), 0, GFP_KERNEL)?;
        }
    }

    /// Like [`Chunk::append`], after a frame's tag and length.
    pub(super) fn frame(
        &mut self,
        tag: u16,
        mut body: impl FnMut(&mut Sink<'_>) -> Result,
    ) -> Result {
        self.append(|sink| {
            sink.raw(&tag.to_le_bytes());
            sink.counted::<4, _>(&mut body)
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.sent == self.made
    }

    pub(super) fn len(&self) -> usize {
        self.made
    }

    /// Drops what was added since it had this length. None of that has been sent.
    pub(super) fn truncate(&mut self, len: usize) {
        self.made = self.made.min(len);
    }

    pub(super) fn clear(&mut self) {
        (self.made, self.sent) = (0, 0);
    }

    pub(super) fn send(&mut self, out: &mut UserSliceWriter) -> Result {
        let end = self.made.min(self.sent.saturating_add(out.len()));
        out.write_slice(self.bytes.get(self.sent..end).unwrap_or_default())?;
        self.sent = end;
        Ok(())
    }
}
