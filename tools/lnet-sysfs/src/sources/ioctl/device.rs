// SPDX-License-Identifier: MIT OR Apache-2.0

//! `/dev/lnet`, and what its requests have in common.
//!
//! The numbers and offsets in this directory are those of a 64-bit kernel. From 2.15 on Lustre has
//! only lengthened these structs, and LNet refuses one that is too short, but for a peer's NIs.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::time::Duration;

use rustix::io::Errno;

use super::helper::Helper;
use crate::{Error, Result};

const PATH: &str = "/dev/lnet";
/// `LNET_IOCTL_VERSION2`
const VERSION: u32 = 0x0001_000b;

/// How many calls go to the helper at once, at most.
pub(super) const BATCH: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Request {
    number: u32,
    /// Of the struct that LNet copies in and out.
    length: usize,
    /// Room after that, for a member to point to.
    bulk: usize,
}

impl Request {
    /// One whose number has the size of `struct lnet_ioctl_config_data`.
    pub(super) const fn config(command: u32, length: usize) -> Self {
        Self::new(command, 184, length)
    }

    /// One that takes a `struct libcfs_ioctl_data`.
    pub(super) const fn data(command: u32) -> Self {
        Self::new(command, 8, 128)
    }

    const fn new(command: u32, size: u32, length: usize) -> Self {
        // _IOWR('e', command, size)
        let number = (3 << 30) | (size << 16) | ((b'e' as u32) << 8) | command;
        Self {
            number,
            length,
            bulk: 0,
        }
    }

    pub(super) const fn with_bulk(self, bulk: usize) -> Self {
        Self { bulk, ..self }
    }
}

/// A call's result, with its argument as LNet left it.
pub(super) type Answer<'a> = (std::result::Result<(), Errno>, &'a [u8]);

pub(crate) struct Device {
    helper: Helper,
    limit: Duration,
}

impl Device {
    /// `None` if there is no such device.
    pub(super) fn open(limit: Duration) -> Result<Option<Self>> {
        let file = match File::open(PATH) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            opened => opened.map_err(|error| failure(error, limit))?,
        };
        let helper = Helper::start(file, limit).map_err(|error| failure(error, limit))?;
        Ok(Some(Self { helper, limit }))
    }

    /// Makes `count` calls. Their own errors are in the answers.
    pub(super) fn each(
        &mut self,
        request: Request,
        count: usize,
        mut fill: impl FnMut(usize, &mut [u8]),
    ) -> Result<impl Iterator<Item = Answer<'_>>> {
        let limit = self.limit;
        let with_header = move |index, argument: &mut [u8]| {
            put(argument, 0, (request.length as u32).to_ne_bytes());
            put(argument, 4, VERSION.to_ne_bytes());
            fill(index, argument);
        };
        let length = request.length + request.bulk;
        let answers = self.helper.call(request.number, length, count, with_header);
        answers.map_err(|error| failure(error, limit))
    }

    pub(super) fn one(&mut self, request: Request, fill: impl Fn(&mut [u8])) -> Result<Answer<'_>> {
        let mut answers = self.each(request, 1, move |_, argument| fill(argument))?;
        answers.next().ok_or_else(|| refusal(Errno::IO))
    }

    /// Asks for entry 0, 1 and so on, until there is none. `more` says how many may follow those so far.
    pub(super) fn indexed(
        &mut self,
        request: Request,
        mut more: impl FnMut(usize) -> usize,
        fill: impl Fn(u32, &mut [u8]),
    ) -> Result<Vec<Vec<u8>>> {
        let mut entries = Vec::new();
        while let most @ 1.. = more(entries.len()) {
            let first = entries.len();
            let count = first.clamp(2, 32).min(most);
            for answer in self.each(request, count, |index, argument| {
                fill((first + index) as u32, argument)
            })? {
                match found(answer)? {
                    Some(entry) => entries.push(entry.to_vec()),
                    None => return Ok(entries),
                }
            }
        }
        Ok(entries)
    }
}

/// `None` if LNet has no such object, as when it has just gone.
pub(super) fn found((result, bytes): Answer<'_>) -> Result<Option<&[u8]>> {
    match result {
        Ok(()) => Ok(Some(bytes)),
        Err(Errno::NOENT) => Ok(None),
        Err(errno) => Err(refusal(errno)),
    }
}

pub(super) fn refusal(errno: Errno) -> Error {
    match errno {
        Errno::NETDOWN | Errno::SHUTDOWN => Error::NotConfigured,
        Errno::ACCESS | Errno::PERM => Error::NotPermitted(PATH),
        _ => Error::io(PATH, errno),
    }
}

fn failure(error: io::Error, limit: Duration) -> Error {
    match error.kind() {
        ErrorKind::TimedOut => Error::NoAnswer(limit),
        ErrorKind::PermissionDenied => Error::NotPermitted(PATH),
        _ => Error::io(PATH, error),
    }
}

pub(super) fn put<const N: usize>(argument: &mut [u8], offset: usize, bytes: [u8; N]) {
    argument[offset..offset + N].copy_from_slice(&bytes);
}

pub(super) fn take<const N: usize>(answer: &[u8], offset: usize) -> [u8; N] {
    let mut bytes = [0; N];
    bytes.copy_from_slice(&answer[offset..offset + N]);
    bytes
}

pub(super) fn word(answer: &[u8], offset: usize) -> u32 {
    u32::from_ne_bytes(take(answer, offset))
}

pub(super) fn long(answer: &[u8], offset: usize) -> u64 {
    u64::from_ne_bytes(take(answer, offset))
}

/// An array of 128 characters.
pub(super) fn string(answer: &[u8], offset: usize) -> std::borrow::Cow<'_, str> {
    let array = &answer[offset..offset + 128];
    String::from_utf8_lossy(array.split(|byte| *byte == 0).next().unwrap_or(array))
}
