// SPDX-License-Identifier: MIT OR Apache-2.0

//! Reads a recording from its start, a frame at a time.

use std::io::{self, Read, Seek, SeekFrom};

use super::frame::array;
use super::{Frame, MAGIC, MAX_STORED, VERSION, invalid};

const FIRST_FRAME: u64 = (MAGIC.len() + size_of_val(&VERSION)) as u64;

/// Gives the frames that were whole when it was made.
pub struct Reader<R> {
    input: R,
    position: u64,
    /// Where the data ends.
    end: u64,
    length: u64,
}

impl<R: Read + Seek> Reader<R> {
    /// Checks that `input` is a recording of a known version.
    pub fn new(mut input: R) -> io::Result<Self> {
        let length = input.seek(SeekFrom::End(0))?;
        input.rewind()?;
        if length < FIRST_FRAME || array(&mut input)? != *MAGIC {
            return Err(invalid("not a recording made by lnetstat record"));
        }
        let version = u32::from_le_bytes(array(&mut input)?);
        if version != VERSION {
            return Err(invalid(format!(
                "the recording has version {version}, and this release reads version {VERSION}"
            )));
        }
        let end = end_of_data(&mut input, length)?;
        let mut reader = Self {
            input,
            position: 0,
            end,
            length,
        };
        reader.seek(FIRST_FRAME)?;
        Ok(reader)
    }

    /// The next frame, or `None` after the last whole one. Nothing can be read after an error.
    pub fn next_frame(&mut self) -> io::Result<Option<Frame>> {
        let frame = Frame::read(&mut self.input, self.end.saturating_sub(self.position));
        match &frame {
            Ok(Some(frame)) => self.position += frame.stored_length(),
            _ => self.end = self.position,
        }
        frame
    }

    /// Once the frames have run out: whether part of another follows them.
    pub fn is_cut_short(&self) -> bool {
        self.position < self.length
    }

    /// Where the next frame starts.
    pub(super) fn position(&self) -> u64 {
        self.position
    }

    /// Goes to an earlier answer of [`position`](Self::position).
    pub(super) fn seek(&mut self, position: u64) -> io::Result<()> {
        self.position = self.input.seek(SeekFrom::Start(position))?;
        Ok(())
    }
}

/// After a crash, a file system may give zeros for the last blocks of a file. More of them than
/// the largest sample count as data, and so as damage.
fn end_of_data(mut input: impl Read + Seek, length: u64) -> io::Result<u64> {
    let mut block = [0; 4096];
    let mut end = length;
    while end > 0 && length - end < MAX_STORED as u64 {
        let start = end.saturating_sub(block.len() as u64);
        let block = &mut block[..(end - start) as usize];
        input.seek(SeekFrom::Start(start))?;
        input.read_exact(block)?;
        if let Some(last) = block.iter().rposition(|byte| *byte != 0) {
            return Ok(start + last as u64 + 1);
        }
        end = start;
    }
    Ok(end)
}
