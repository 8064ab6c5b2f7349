// SPDX-License-Identifier: MIT OR Apache-2.0

//! A directory of numbered recordings, of which the oldest are removed.

use std::collections::VecDeque;
use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::fs::{FlockOperation, flock};

use super::segment::{Segment, numbers_in_ring, path_in_ring};
use super::{Writer, index};
use crate::Sample;

/// A file is closed at this share of the size or of the age, so that removing one loses little.
const FILES: u32 = 8;
/// What a crash of the node can lose.
const SYNC_INTERVAL: Duration = Duration::from_secs(5);
/// What a file system may need beyond the bytes that are written.
const BLOCKS: u64 = 128 << 10;

/// Keeps the latest samples within a size and an age. [`Recording::open`](super::Recording::open)
/// reads its directory.
pub struct Ring {
    directory: PathBuf,
    lock: File,
    max_size: u64,
    max_age: Duration,
    /// Oldest first.
    files: VecDeque<Stored>,
    next_number: u64,
    /// That of the last of `files`.
    open: Option<Open>,
    /// What [`now`](Self::now) was at that instant.
    start: (Duration, Instant),
    /// That of the last sample of an earlier recorder, until this one has written.
    uptime: Option<Duration>,
    /// The bytes that were removed for a full disk since a write last succeeded.
    freed: u64,
    reach: Option<Duration>,
}

struct Stored {
    number: u64,
    size: u64,
    /// [`Ring::now`] at its last sample.
    ended: Duration,
}

struct Open {
    file: File,
    writer: Writer<Vec<u8>>,
    max_size: u64,
    begun: Instant,
    synced: Instant,
}

impl Ring {
    /// Makes the directory if need be, and goes on after what it holds.
    pub fn open(directory: impl AsRef<Path>, max_size: u64, max_age: Duration) -> io::Result<Self> {
        let directory = directory.as_ref();
        make_directory(directory)?;
        let lock = File::open(directory)?;
        flock(&lock, FlockOperation::NonBlockingLockExclusive).map_err(|errno| match errno {
            rustix::io::Errno::WOULDBLOCK => {
                io::Error::other("another recorder is writing this ring")
            }
            _ => errno.into(),
        })?;
        let (mut files, mut uptime) = (VecDeque::new(), None);
        for number in numbers_in_ring(directory)? {
            let path = path_in_ring(directory, number);
            let uptimes = uptimes_in(&path).ok().flatten();
            let passed = uptimes.map_or(0, |[first, last]| {
                let before = uptime.replace(last).unwrap_or(first);
                first.saturating_sub(before) + last.saturating_sub(first)
            });
            let earlier = files.back().map_or(Duration::ZERO, |it: &Stored| it.ended);
            files.push_back(Stored {
                number,
                size: fs::metadata(path)?.len(),
                ended: earlier.saturating_add(Duration::from_nanos(passed)),
            });
        }
        Ok(Self {
            directory: directory.into(),
            lock,
            max_size,
            max_age,
            next_number: files.back().map_or(1, |last| last.number.saturating_add(1)),
            start: (
                files.back().map_or(Duration::ZERO, |last| last.ended),
                Instant::now(),
            ),
            uptime: uptime.map(Duration::from_nanos),
            files,
            open: None,
            freed: 0,
            reach: None,
        })
    }

    /// How far back the ring reached when it last had to remove a file that was not too old.
    pub fn reach(&self) -> Option<Duration> {
        self.reach
    }

    /// Adds a sample. On a full disk it removes its oldest file. An error loses only this sample,
    /// and the next may be added.
    pub fn write(&mut self, sample: &Sample) -> io::Result<()> {
        if let Some(uptime) = self.uptime.take() {
            self.start.0 = self
                .start
                .0
                .saturating_add(sample.uptime.saturating_sub(uptime));
        }
        let size = self.files.back().map_or(0, |last| last.size);
        let open = self
            .open
            .take()
            .filter(|open| size < open.max_size && open.begun.elapsed() < self.max_age / FILES);
        let Some(mut open) = open else {
            return self.begin_file(sample);
        };
        open.writer.write(sample)?;
        let bytes = std::mem::take(&mut open.writer.out);
        if size + bytes.len() as u64 > self.max_size {
            return self.begin_file(sample);
        }
        self.make_room(bytes.len() as u64, 1)?;
        match self.append(open, &bytes) {
            // Only a new file lets this one be removed.
            Err(error) if is_full(&error) => self.begin_file(sample),
            outcome => outcome,
        }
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
        let disk = rustix::fs::fstatvfs(&self.lock)?;
        // A file system without a limit has no blocks.
        let room = match disk.f_blocks {
            0 => u64::MAX,
            _ => self
                .size()
                .saturating_add(disk.f_bavail.saturating_mul(disk.f_frsize)),
        };
        let (number, now) = (self.next_number, Instant::now());
        self.next_number = number.saturating_add(1);
        let (path, mut options) = (path_in_ring(&self.directory, number), File::options());
        options.write(true).create_new(true).mode(0o600);
        let file = self.with_room(bytes.len(), 0, || options.open(&path))?;
        self.files.push_back(Stored {
            number,
            size: 0,
            ended: self.now(),
        });
        let open = Open {
            file,
            writer,
            // Each file begins with a whole sample, so very small ones would hold little else.
            max_size: (self.max_size / u64::from(FILES))
                .min((room / u64::from(FILES)).max(4 * bytes.len() as u64)),
            begun: now,
            synced: now,
        };
        self.append(open, &bytes)
    }

    fn append(&mut self, mut open: Open, bytes: &[u8]) -> io::Result<()> {
        let end = self.files.back().map_or(0, |last| last.size);
        let written = self.with_room(bytes.len(), 1, || open.file.write_all_at(bytes, end));
        let now = self.now();
        let Some(stored) = self.files.back_mut() else {
            return Err(io::Error::other("the ring has no file"));
        };
        if let Err(error) = written {
            open.file.set_len(end)?;
            if end == 0 {
                fs::remove_file(path_in_ring(&self.directory, stored.number))?;
                self.files.pop_back();
            }
            return Err(error);
        }
        (stored.size, stored.ended, self.freed) = (end + bytes.len() as u64, now, 0);
        if open.synced.elapsed() >= SYNC_INTERVAL {
            open.file.sync_data()?;
            open.synced = Instant::now();
            // Somebody has removed it, so the next sample begins another.
            if rustix::fs::fstat(&open.file)?.st_nlink == 0 {
                self.files.pop_back();
                return make_directory(&self.directory);
            }
        }
        self.open = Some(open);
        Ok(())
    }

    /// While the disk is full, removes the oldest file and tries again, but keeps the last `kept`.
    /// It gives up where that frees nothing, as under a snapshot, rather than remove them all.
    fn with_room<T>(
        &mut self,
        length: usize,
        kept: usize,
        mut attempt: impl FnMut() -> io::Result<T>,
    ) -> io::Result<T> {
        loop {
            let may_help = self.files.len() > kept && self.freed < length as u64 + BLOCKS;
            match attempt() {
                Err(error) if is_full(&error) && may_help => self.freed += self.remove_oldest()?,
                outcome => return outcome,
            }
        }
    }

    /// Removes the files that are too old or leave no room, but not the last `kept`.
    fn make_room(&mut self, more: u64, kept: usize) -> io::Result<()> {
        let mut total = self.size().saturating_add(more);
        while let Some(oldest) = self.files.front().filter(|_| self.files.len() > kept) {
            if total <= self.max_size && self.now().saturating_sub(oldest.ended) <= self.max_age {
                break;
            }
            total -= self.remove_oldest()?;
        }
        Ok(())
    }

    /// Returns its size.
    fn remove_oldest(&mut self) -> io::Result<u64> {
        let Some(&Stored {
            number,
            size,
            ended,
        }) = self.files.front()
        else {
            return Ok(0);
        };
        match fs::remove_file(path_in_ring(&self.directory, number)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => self.files.pop_front(),
        };
        self.reach = Some(self.now().saturating_sub(ended)).filter(|age| *age <= self.max_age);
        Ok(size)
    }

    fn size(&self) -> u64 {
        let sizes = self.files.iter().map(|stored| stored.size);
        sizes.fold(0, u64::saturating_add)
    }

    /// The time for which the node has run since the ring's oldest file began. It owes nothing to
    /// the wall clock, so neither setting that nor days of being down remove a file.
    fn now(&self) -> Duration {
        self.start.0.saturating_add(self.start.1.elapsed())
    }
}

/// Those of a file's first sample and its last.
fn uptimes_in(path: &Path) -> io::Result<Option<[u64; 2]>> {
    let stretches = index::contents(&mut Segment::Named(path.into()).open()?)?.stretches;
    let ends = stretches.first().zip(stretches.last());
    Ok(ends.map(|(first, last)| [first.first.uptime, last.last.uptime]))
}

/// Samples can have the kernel's messages, so only the owner may read them.
fn make_directory(directory: &Path) -> io::Result<()> {
    fs::create_dir_all(directory.parent().unwrap_or(directory))?;
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(directory)
}

fn is_full(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded
    )
}
