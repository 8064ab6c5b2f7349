// SPDX-License-Identifier: MIT OR Apache-2.0

//! The frames of a file: their headers in each version, and how to find one after damage.

use std::io::{self, Read, Seek, SeekFrom};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::{MAGIC, MAX_STORED, invalid, too_large};
use crate::Sample;

pub const FILE_HEADER: &[u8; 12] = b"LNETRECD\x02\0\0\0";
pub const FIRST_FRAME: u64 = FILE_HEADER.len() as u64;
const MARK: &[u8; 4] = b"\xffLN2";
/// No frame ends in a zero, so zeros that a crash left at the end of a file are never data.
const END_MARK: u8 = b'\n';
const LONGEST_HEADER: usize = 49;
/// Damage that is longer than the longest frame is not searched any further.
const LONGEST_SEARCH: u64 = 2 * MAX_STORED as u64 + 4096;
const BLOCK: u64 = 64 << 10;
/// Enough to tell a tar archive.
const TELLING_BYTES: u64 = 512;

/// A sample's two clocks, in nanoseconds. An uptime of 0 is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clocks {
    pub unix: u64,
    pub uptime: u64,
}

impl Clocks {
    pub fn of(sample: &Sample) -> Self {
        let nanoseconds = |time: Duration| time.as_nanos().try_into().unwrap_or(u64::MAX);
        Self {
            unix: nanoseconds(sample.time.duration_since(UNIX_EPOCH).unwrap_or_default()),
            uptime: nanoseconds(sample.uptime),
        }
    }

    pub fn time(self) -> SystemTime {
        UNIX_EPOCH + Duration::from_nanos(self.unix)
    }

    /// By the wall clock; zero if that was set back.
    pub fn since(self, before: Self) -> Duration {
        Duration::from_nanos(self.unix.saturating_sub(before.unix))
    }

    /// The time that really passed since `before`, if the wall clock was set meanwhile.
    pub fn across_a_step(self, before: Self) -> Option<Duration> {
        let passed = self
            .uptime
            .checked_sub(before.uptime)
            .filter(|_| before.uptime > 0);
        let passed = passed.map(Duration::from_nanos);
        if self.unix < before.unix {
            return Some(passed.unwrap_or_default());
        }
        passed.filter(|passed| passed.abs_diff(self.since(before)) > Duration::from_secs(1))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Whole = 0,
    SinceWhole = 1,
    SincePrevious = 2,
    Index = 3,
    /// Any frame of version 1.
    Snapshot,
}

#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub kind: Kind,
    pub clocks: Clocks,
    /// The `checksum` of the frame whose sample this one changes.
    pub base: u32,
    /// How far back the last index frame starts; 0 without one.
    pub index_distance: u64,
    /// The payload is the log and then the body.
    pub log_length: u32,
    pub body_length: u32,
    pub payload_checksum: u32,
    pub checksum: u32,
}

impl Header {
    fn length(&self) -> u64 {
        if self.kind == Kind::Snapshot {
            20
        } else {
            LONGEST_HEADER as u64
        }
    }

    pub fn frame_length(&self) -> u64 {
        self.length() + u64::from(self.log_length) + u64::from(self.body_length) + 1
    }

    /// Sets the lengths and the checksums, and gives the whole frame.
    pub fn seal(&mut self, log: &[u8], body: &[u8]) -> Vec<u8> {
        let payload = [log, body].concat();
        (self.log_length, self.body_length) = (log.len() as u32, body.len() as u32);
        self.payload_checksum = crc32fast::hash(&payload);
        let mut bytes = MARK.to_vec();
        bytes.push(self.kind as u8);
        for long in [self.clocks.unix, self.clocks.uptime, self.index_distance] {
            bytes.extend(long.to_le_bytes());
        }
        for word in [
            self.base,
            self.log_length,
            self.body_length,
            self.payload_checksum,
        ] {
            bytes.extend(word.to_le_bytes());
        }
        self.checksum = crc32fast::hash(&bytes);
        bytes.extend(self.checksum.to_le_bytes());
        bytes.extend(payload);
        bytes.push(END_MARK);
        bytes
    }

    pub fn new(kind: Kind, clocks: Clocks) -> Self {
        Self {
            kind,
            clocks,
            base: 0,
            index_distance: 0,
            log_length: 0,
            body_length: 0,
            payload_checksum: 0,
            checksum: 0,
        }
    }

    fn parse(version: u32, bytes: &[u8]) -> Option<Self> {
        let long = |at: usize| Some(u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
        let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
        let header = if version == 1 {
            Self {
                body_length: word(8).filter(|length| *length > 0)?,
                payload_checksum: word(12)?,
                checksum: word(16)?,
                ..Self::new(
                    Kind::Snapshot,
                    Clocks {
                        unix: long(0)?,
                        uptime: 0,
                    },
                )
            }
        } else {
            let kinds = [
                Kind::Whole,
                Kind::SinceWhole,
                Kind::SincePrevious,
                Kind::Index,
            ];
            Self {
                kind: *kinds.get(usize::from(*bytes.strip_prefix(MARK)?.first()?))?,
                clocks: Clocks {
                    unix: long(5)?,
                    uptime: long(13)?,
                },
                index_distance: long(21)?,
                base: word(29)?,
                log_length: word(33)?,
                body_length: word(37)?,
                payload_checksum: word(41)?,
                checksum: word(45)?,
            }
        };
        (crc32fast::hash(&bytes[..header.length() as usize - 4]) == header.checksum)
            .then_some(header)
    }
}

fn what_else(start: &[u8]) -> String {
    match infer::get(start).map(|kind| kind.extension()) {
        Some(kind @ ("gz" | "bz2" | "xz" | "zst" | "lz4" | "zip" | "7z" | "tar")) => {
            format!("this is compressed or an archive (.{kind}): unpack it first")
        }
        _ => "not a recording made by lnetstat record".into(),
    }
}

/// What is at a position of a file.
pub enum Found {
    Frame(Header, Vec<u8>),
    /// The data ends before a frame would.
    End,
    /// With the header, if only the payload is wrong.
    Damage(Option<Header>),
}

/// A file of either version, as long as it was when this was made.
pub struct Frames<R> {
    input: R,
    /// Where `input` is.
    position: u64,
    version: u32,
    /// Where the data ends.
    end: u64,
    pub length: u64,
}

impl<R: Read + Seek> Frames<R> {
    pub fn new(mut input: R) -> io::Result<Self> {
        let length = input.seek(SeekFrom::End(0))?;
        let mut frames = Self {
            input,
            position: length,
            version: 0,
            end: length,
            length,
        };
        let start = frames.bytes(0, TELLING_BYTES)?;
        let version = start
            .strip_prefix(MAGIC)
            .and_then(|rest| rest.first_chunk());
        frames.version = match version.copied().map(u32::from_le_bytes) {
            None => return Err(invalid(what_else(&start))),
            Some(version @ 1..=2) => version,
            Some(version) => {
                return Err(invalid(format!(
                    "the recording has version {version}, and this release reads versions 1 and 2"
                )));
            }
        };
        frames.end = frames.end_of_data()?;
        Ok(frames)
    }

    /// Fewer at the end of the data.
    fn bytes(&mut self, position: u64, count: u64) -> io::Result<Vec<u8>> {
        let position = position.min(self.end);
        let mut bytes = vec![0; count.min(self.end - position) as usize];
        self.input
            .seek_relative(position.wrapping_sub(self.position) as i64)?;
        self.input.read_exact(&mut bytes)?;
        self.position = position + bytes.len() as u64;
        Ok(bytes)
    }

    /// After a crash, a file system may give zeros for the last blocks of a file. More of them than
    /// the largest sample count as data, and so as damage.
    fn end_of_data(&mut self) -> io::Result<u64> {
        let mut end = self.length;
        while end > FIRST_FRAME && self.length - end < MAX_STORED as u64 {
            let start = end.saturating_sub(4096).max(FIRST_FRAME);
            if let Some(last) = self
                .bytes(start, end - start)?
                .iter()
                .rposition(|byte| *byte != 0)
            {
                return Ok(start + last as u64 + 1);
            }
            end = start;
        }
        Ok(end)
    }

    fn header_length(&self) -> u64 {
        if self.version == 1 {
            20
        } else {
            LONGEST_HEADER as u64
        }
    }

    pub fn header(&mut self, position: u64) -> io::Result<Option<Header>> {
        Ok(Header::parse(
            self.version,
            &self.bytes(position, self.header_length())?,
        ))
    }

    pub fn read(&mut self, position: u64) -> io::Result<Found> {
        let available = self.end.saturating_sub(position);
        if available < self.header_length() {
            return Ok(Found::End);
        }
        let Some(header) = self.header(position)? else {
            return Ok(Found::Damage(None));
        };
        if header.log_length.max(header.body_length) as usize > MAX_STORED {
            return Err(too_large());
        }
        if available < header.frame_length() {
            return Ok(Found::End);
        }
        let mut payload = self.bytes(
            position + header.length(),
            header.frame_length() - header.length(),
        )?;
        let is_whole =
            payload.pop() == Some(END_MARK) && crc32fast::hash(&payload) == header.payload_checksum;
        Ok(if is_whole {
            Found::Frame(header, payload)
        } else {
            Found::Damage(Some(header))
        })
    }

    /// The first header that starts in the block at `start`, or the last.
    fn find_in_block(&mut self, start: u64, wants_last: bool) -> io::Result<Option<(u64, Header)>> {
        let block = self.bytes(start, BLOCK + LONGEST_HEADER as u64)?;
        let mut headers = (0..block.len().min(BLOCK as usize)).filter_map(|at| {
            Some((
                start + at as u64,
                Header::parse(self.version, &block[at..])?,
            ))
        });
        Ok(if wants_last {
            headers.next_back()
        } else {
            headers.next()
        })
    }

    /// Where the next header starts after `position`.
    pub fn find_after(&mut self, position: u64) -> io::Result<Option<u64>> {
        for start in (position + 1..self.end.min(position + LONGEST_SEARCH)).step_by(BLOCK as usize)
        {
            if let Some((found, _)) = self.find_in_block(start, false)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Where the last index frame starts, as the last header has it.
    pub fn last_index(&mut self) -> io::Result<Option<u64>> {
        let mut start = self.end;
        while self.version > 1 && start > 0 && self.end - start < LONGEST_SEARCH {
            start = start.saturating_sub(BLOCK);
            if let Some((position, header)) = self.find_in_block(start, true)? {
                return Ok(position
                    .checked_sub(header.index_distance)
                    .filter(|index| *index < position));
            }
        }
        Ok(None)
    }
}
