// SPDX-License-Identifier: MIT OR Apache-2.0

//! One sample as it is stored: a header, the packed payload and an end mark.

use std::io::{self, Read};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::{MAX_STORED, invalid, payload, too_large};
use crate::Sample;

const HEADER_LENGTH: u64 = 20;
/// No frame ends in a zero, so zeros that a crash left at the end of a file are never data.
const END_MARK: u8 = b'\n';

/// A sample that has passed its checksums and is still packed.
pub struct Frame {
    time_ns: u64,
    packed: Vec<u8>,
}

impl Frame {
    /// When the sample was taken.
    pub fn time(&self) -> SystemTime {
        UNIX_EPOCH + Duration::from_nanos(self.time_ns)
    }

    /// Unpacks the sample.
    pub fn sample(&self) -> io::Result<Sample> {
        payload::unpack(self.time(), &self.packed)
    }

    pub(super) fn of(sample: &Sample) -> io::Result<Self> {
        let since_epoch = sample.time.duration_since(UNIX_EPOCH).unwrap_or_default();
        Ok(Self {
            time_ns: since_epoch.as_nanos().try_into().unwrap_or(u64::MAX),
            packed: payload::pack(sample)?,
        })
    }

    pub(super) fn stored_length(&self) -> u64 {
        HEADER_LENGTH + self.packed.len() as u64 + 1
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = header(
            self.time_ns,
            self.packed.len() as u32,
            crc32fast::hash(&self.packed),
        );
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes.extend(&self.packed);
        bytes.push(END_MARK);
        bytes
    }

    /// Reads a frame, or gives `None` if the `available` bytes do not hold all of one.
    pub(super) fn read(mut input: impl Read, available: u64) -> io::Result<Option<Self>> {
        if available < HEADER_LENGTH {
            return Ok(None);
        }
        let time_ns = u64::from_le_bytes(array(&mut input)?);
        let length = u32::from_le_bytes(array(&mut input)?);
        let checksum = u32::from_le_bytes(array(&mut input)?);
        // Without a checksum of its own, a damaged length would be taken for a truncated file.
        if array(&mut input)? != crc32fast::hash(&header(time_ns, length, checksum)).to_le_bytes() {
            return Err(invalid("a sample's header fails its checksum"));
        }
        if length as usize > MAX_STORED {
            return Err(too_large());
        }
        if available <= HEADER_LENGTH + u64::from(length) {
            return Ok(None);
        }
        let mut packed = vec![0; length as usize];
        input.read_exact(&mut packed)?;
        if crc32fast::hash(&packed) != checksum || array(&mut input)? != [END_MARK] {
            return Err(invalid("a sample fails its checksum"));
        }
        Ok(Some(Self { time_ns, packed }))
    }
}

fn header(time_ns: u64, length: u32, checksum: u32) -> Vec<u8> {
    [
        &time_ns.to_le_bytes()[..],
        &length.to_le_bytes(),
        &checksum.to_le_bytes(),
    ]
    .concat()
}

pub(super) fn array<const N: usize>(mut input: impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes)?;
    Ok(bytes)
}
