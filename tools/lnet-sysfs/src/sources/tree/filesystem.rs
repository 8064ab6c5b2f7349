// SPDX-License-Identifier: MIT OR Apache-2.0

//! The system calls of a walk. Tests put a sysfs in their place that changes between any two.

use std::ffi::CStr;
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags, open, openat, statat};
use rustix::io::{Errno, pread};

pub(super) trait FileSystem {
    /// An open file or directory. It stays the same one if another takes its name.
    type Handle;

    fn open_directory(&self, path: &Path) -> io::Result<Self::Handle>;

    /// The names of the entries of one type, in no order and perhaps repeated.
    fn list(&self, directory: &Self::Handle, wanted: FileType) -> io::Result<Vec<Box<CStr>>>;

    fn open_file(&self, directory: &Self::Handle, name: &CStr) -> io::Result<Self::Handle>;

    /// Reads from the start, at which sysfs asks the module again.
    fn read(&self, file: &Self::Handle, buffer: &mut [u8]) -> io::Result<usize>;

    fn is_write_only(&self, directory: &Self::Handle, name: &CStr) -> bool;
}

/// This machine's files.
pub(super) struct Host;

impl FileSystem for Host {
    type Handle = OwnedFd;

    fn open_directory(&self, path: &Path) -> io::Result<OwnedFd> {
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        Ok(open(path, flags, Mode::empty())?)
    }

    fn list(&self, directory: &OwnedFd, wanted: FileType) -> io::Result<Vec<Box<CStr>>> {
        let mut names = Vec::new();
        for entry in Dir::read_from(directory)? {
            let entry = entry?;
            let name = entry.file_name();
            let found = match entry.file_type() {
                FileType::Unknown => FileType::from_raw_mode(
                    statat(directory, name, AtFlags::SYMLINK_NOFOLLOW)?.st_mode,
                ),
                known => known,
            };
            if found == wanted && name != c"." && name != c".." {
                names.push(name.into());
            }
        }
        Ok(names)
    }

    fn open_file(&self, directory: &OwnedFd, name: &CStr) -> io::Result<OwnedFd> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        Ok(openat(directory, name, flags, Mode::empty())?)
    }

    fn read(&self, file: &OwnedFd, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(pread(file, buffer, 0)?)
    }

    fn is_write_only(&self, directory: &OwnedFd, name: &CStr) -> bool {
        statat(directory, name, AtFlags::empty())
            .is_ok_and(|status| status.st_mode & 0o777 == 0o200)
    }
}

pub(super) fn is_forbidden(file: &Path) -> bool {
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    matches!(open(file, flags, Mode::empty()), Err(Errno::ACCESS))
}
