// SPDX-License-Identifier: MIT OR Apache-2.0

//! One file of a recording. A ring has several.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::frame::Frames;
use super::invalid;

#[derive(Clone, Debug)]
pub enum Segment {
    Named(PathBuf),
    Open(Arc<File>),
}

pub type SegmentFrames = Frames<BufReader<Shared>>;

impl Segment {
    pub fn open(&self) -> io::Result<SegmentFrames> {
        let file = match self {
            // Opening a pipe would wait for its writer.
            Self::Named(path) if !fs::metadata(path)?.is_file() => {
                return Err(invalid(
                    "a recording must be a regular file or a ring's directory",
                ));
            }
            Self::Named(path) => File::open(path)?.into(),
            Self::Open(file) => Arc::clone(file),
        };
        Frames::new(BufReader::new(Shared { file, position: 0 }))
    }

    /// A recorder makes a file before it writes to it, and may be killed in between.
    pub fn is_unwritten(&self) -> bool {
        matches!(self, Self::Named(path) if fs::metadata(path).is_ok_and(|it| it.len() == 0))
    }
}

pub fn path_in_ring(directory: &Path, number: u64) -> PathBuf {
    directory.join(format!("ring-{number:010}.lnetrec"))
}

/// The numbers of a ring's files, oldest first. Other files are not the ring's.
pub fn numbers_in_ring(directory: &Path) -> io::Result<Vec<u64>> {
    let mut numbers = Vec::new();
    for entry in fs::read_dir(directory)? {
        let path = entry?.path();
        let digits = path
            .file_stem()
            .and_then(|stem| stem.to_str()?.strip_prefix("ring-"));
        let number = digits.and_then(|digits| digits.parse().ok());
        numbers.extend(number.filter(|number| path_in_ring(directory, *number) == path));
    }
    numbers.sort_unstable();
    Ok(numbers)
}

/// Files that are a ring's under a longer name, as after `gzip`, and are not there under their own.
pub fn renamed_in_ring(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let mut renamed = Vec::new();
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        let name = entry.file_name();
        let digits = name
            .to_str()
            .and_then(|name| name.strip_prefix("ring-")?.split_once(".lnetrec."));
        let number = digits.and_then(|(digits, _)| digits.parse().ok());
        if number.is_some_and(|number| !path_in_ring(directory, number).exists()) {
            renamed.push(entry.path());
        }
    }
    renamed.sort();
    Ok(renamed)
}

/// A file with a position of its own, so that several readers can share it.
pub struct Shared {
    file: Arc<File>,
    position: u64,
}

impl Read for Shared {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read_at(buffer, self.position)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Shared {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(position) => position,
            SeekFrom::Current(step) => self.position.saturating_add_signed(step),
            SeekFrom::End(step) => self.file.metadata()?.len().saturating_add_signed(step),
        };
        Ok(self.position)
    }
}
