// SPDX-License-Identifier: MIT OR Apache-2.0

//! A directory of numbered recordings, of which the oldest are removed.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::fs::{FlockOperation, flock};

use super::Writer;
use super::segment::{numbers_in_ring, path_in_ring};
use crate::Sample;

/// A file is closed at this share of the size or of the age, so that removing one loses little.
const FILES: u32 = 8;
/// What a crash of the node can lose.
const SYNC_INTERVAL: Duration = Duration::from_secs(5);

/// Keeps the latest samples within a size and an age. [`Recording::open`](super::Recording::open)
/// reads its directory.
pub struct Ring {
    directory: PathBuf,
    _lock: File,
    max_size: u64,
    max_age: Duration,
    /// Oldest first.
    files: VecDeque<Stored>,
    next_number: u64,
    /// That of the last of `files`.
    open: Option<Open>,
}

struct Stored {
    number: u64,
    size: u64,
    /// Its last sample had that age at that instant. Setting the clock so removes nothing.
    age: (Duration, Instant),
}

struct Open {
    file: File,
    writer: Writer<Vec<u8>>,
    begun: Instant,
    synced: Instant,
}

impl Ring {
    /// Makes the directory if need be, and goes on after what it holds.
    pub fn open(directory: impl AsRef<Path>, max_size: u64, max_age: Duration) -> io::Result<Self> {
        let directory = directory.as_ref();
        fs::create_dir_all(directory)?;
        let lock = File::open(directory)?;
        flock(&lock, FlockOperation::NonBlockingLockExclusive).map_err(|errno| match errno {
            rustix::io::Errno::WOULDBLOCK => {
                io::Error::other("another recorder is writing this ring")
            }
            _ => errno.into(),
        })?;
        let files = numbers_in_ring(directory)?.into_iter().map(|number| {
            let metadata = fs::metadata(path_in_ring(directory, number))?;
            let age = metadata.modified()?.elapsed().unwrap_or_default();
            Ok(Stored {
                number,
                size: metadata.len(),
                age: (age, Instant::now()),
            })
        });
        let files: VecDeque<_> = files.collect::<io::Result<_>>()?;
        Ok(Self {
            directory: directory.into(),
            _lock: lock,
            max_size,
            max_age,
            next_number: files.back().map_or(1, |last| last.number.saturating_add(1)),
            files,
            open: None,
        })
    }

    /// Adds a sample. An error, such as a full disk, loses only this one, and the next may be added.
    pub fn write(&mut self, sample: &Sample) -> io::Result<()> {
        let size = self.files.back().map_or(0, |last| last.size);
        let open = self.open.take().filter(|open| {
            size < self.max_size / u64::from(FILES) && open.begun.elapsed() < self.max_age / FILES
        });
        let Some(mut open) = open else {
            return self.begin_file(sample);
        };
        open.writer.write(sample)?;
        let bytes = std::mem::take(&mut open.writer.out);
        if size + bytes.len() as u64 > self.max_size {
            return self.begin_file(sample);
        }
        self.make_room(bytes.len() as u64, 1)?;
        self.append(open, &bytes)
    }

    fn begin_file(&mut self, sample: &Sample) -> io::Result<()> {
        let mut writer = Writer::new(Vec::new())?;
        writer.write(sample)?;
        let bytes = std::mem::take(&mut writer.out);
        if bytes.len() as u64 > self.max_size / 2 {
            let reason = format!(
                "one sample takes {} bytes, which is over half of the ring's size",
                bytes.len()
            );
            return Err(io::Error::new(io::ErrorKind::InvalidInput, reason));
        }
        self.make_room(bytes.len() as u64, 0)?;
        let (number, now) = (self.next_number, Instant::now());
        self.next_number = number.saturating_add(1);
        let file = File::create_new(path_in_ring(&self.directory, number))?;
        self.files.push_back(Stored {
            number,
            size: 0,
            age: (Duration::ZERO, now),
        });
        self.append(
            Open {
                file,
                writer,
                begun: now,
                synced: now,
            },
            &bytes,
        )
    }

    fn append(&mut self, mut open: Open, bytes: &[u8]) -> io::Result<()> {
        let Some(stored) = self.files.back_mut() else {
            return Err(io::Error::other("the ring has no file"));
        };
        if let Err(error) = open.file.write_all(bytes) {
            open.file.set_len(stored.size)?;
            if stored.size == 0 {
                fs::remove_file(path_in_ring(&self.directory, stored.number))?;
                self.files.pop_back();
            }
            return Err(error);
        }
        stored.size += bytes.len() as u64;
        stored.age = (Duration::ZERO, Instant::now());
        if open.synced.elapsed() >= SYNC_INTERVAL {
            open.file.sync_data()?;
            open.synced = Instant::now();
            // Somebody has removed it, so the next sample begins another.
            if rustix::fs::fstat(&open.file)?.st_nlink == 0 {
                self.files.pop_back();
                return fs::create_dir_all(&self.directory);
            }
        }
        self.open = Some(open);
        Ok(())
    }

    /// Removes the files that are too old or leave no room, but not the last `kept`.
    fn make_room(&mut self, more: u64, kept: usize) -> io::Result<()> {
        let mut total = self
            .files
            .iter()
            .map(|stored| stored.size)
            .fold(more, u64::saturating_add);
        while let Some(oldest) = self.files.front().filter(|_| self.files.len() > kept) {
            if total <= self.max_size
                && oldest.age.0.saturating_add(oldest.age.1.elapsed()) <= self.max_age
            {
                break;
            }
            match fs::remove_file(path_in_ring(&self.directory, oldest.number)) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => total -= oldest.size,
            }
            self.files.pop_front();
        }
        Ok(())
    }
}
