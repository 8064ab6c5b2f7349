// SPDX-License-Identifier: MIT OR Apache-2.0

//! Reads a recording from its start, a frame at a time.

use std::io::{self, Read, Seek};
use std::time::SystemTime;

use super::frame::{Clocks, FIRST_FRAME, Found, Frames, Kind};
use super::invalid;
use super::payload::{self, Bases};
use crate::{Record, Sample};

/// Gives the frames that were whole when it was made. Unlike a [`Recording`](super::Recording), it
/// stops at damage.
pub struct Reader<R> {
    frames: Frames<R>,
    position: u64,
    bases: Bases,
    has_ended: bool,
}

/// A sample that has passed its checksums.
pub struct Frame {
    clocks: Clocks,
    content: Content,
}

enum Content {
    Packed(Vec<u8>),
    Records(Vec<Record>),
}

impl Frame {
    /// When the sample was taken.
    pub fn time(&self) -> SystemTime {
        self.clocks.time()
    }

    /// Unpacks the sample.
    pub fn sample(&self) -> io::Result<Sample> {
        Ok(match &self.content {
            Content::Packed(packed) => {
                payload::sample(self.clocks, payload::snapshot(packed)?.iter())
            }
            Content::Records(records) => payload::sample(self.clocks, records.iter()),
        })
    }
}

impl<R: Read + Seek> Reader<R> {
    /// Checks that `input` is a recording of a known version.
    pub fn new(input: R) -> io::Result<Self> {
        Ok(Self {
            frames: Frames::new(input)?,
            position: FIRST_FRAME,
            bases: Bases::default(),
            has_ended: false,
        })
    }

    /// The next frame, or `None` after the last whole one. Nothing can be read after an error.
    pub fn next_frame(&mut self) -> io::Result<Option<Frame>> {
        while !std::mem::replace(&mut self.has_ended, true) {
            let (header, payload) = match self.frames.read(self.position)? {
                Found::Frame(header, payload) => (header, payload),
                Found::End => break,
                Found::Damage(_) => return Err(invalid("a sample fails its checksum")),
            };
            let content = match header.kind {
                Kind::Index => None,
                Kind::Snapshot => Some(Content::Packed(payload)),
                _ if self.bases.advance(&header, &payload)? => {
                    let log = payload::log(&header, &payload)?;
                    Some(Content::Records(
                        self.bases.records().cloned().chain(log).collect(),
                    ))
                }
                _ => return Err(invalid("a sample needs one that is missing")),
            };
            self.position += header.frame_length();
            self.has_ended = false;
            if let Some(content) = content {
                return Ok(Some(Frame {
                    clocks: header.clocks,
                    content,
                }));
            }
        }
        Ok(None)
    }

    /// Once the frames have run out: whether part of another follows them.
    pub fn is_cut_short(&self) -> bool {
        self.position < self.frames.length
    }
}
