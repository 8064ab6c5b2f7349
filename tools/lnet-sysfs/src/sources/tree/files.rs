// SPDX-License-Identifier: MIT OR Apache-2.0

//! Reads directories and files that can vanish at any moment.

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags, open, openat, statat};
use rustix::io::Errno;

use crate::Role;
use crate::model::layout::{self, Section};
use crate::sources::assemble::Cell;

/// sysfs gives a page at most, and the largest pages have this size.
const MAX_FILE: usize = 64 << 10;
const MAX_WARNINGS: usize = 20;
const WRITE_ONLY: [&str; 2] = ["reset", "refresh"];

pub(super) fn is_forbidden(file: &Path) -> bool {
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    matches!(open(file, flags, Mode::empty()), Err(Errno::ACCESS))
}

/// Keeps a warning for what it cannot read, and none for what has merely gone.
#[derive(Default)]
pub(super) struct Reader {
    warnings: Vec<String>,
    unreported: usize,
    buffer: Vec<u8>,
}

impl Reader {
    pub(super) fn warn(&mut self, warning: String) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(warning);
        } else {
            self.unreported += 1;
        }
    }

    pub(super) fn into_warnings(mut self) -> Vec<String> {
        if self.unreported > 0 {
            self.warnings
                .push(format!("and {} more such problems", self.unreported));
        }
        self.warnings
    }

    fn directory_names(&mut self, parent: &Path) -> Vec<Box<CStr>> {
        self.list(parent, FileType::Directory)
            .map(|(_, names)| names)
            .unwrap_or_default()
    }

    /// The names of the directories in `parent`. Links are never followed.
    pub(super) fn directories(&mut self, parent: &Path) -> Vec<String> {
        self.directory_names(parent)
            .iter()
            .map(|name| name.to_string_lossy().into_owned())
            .collect()
    }

    /// The same as paths, for names that need not be UTF-8.
    pub(super) fn directory_paths(&mut self, parent: &Path) -> Vec<PathBuf> {
        self.directory_names(parent)
            .iter()
            .map(|name| parent.join(OsStr::from_bytes(name.to_bytes())))
            .collect()
    }

    /// The directories in `parent` whose names are numbers.
    pub(super) fn numbered(&mut self, parent: &Path) -> Vec<(u64, PathBuf)> {
        let names = self.directories(parent);
        names
            .iter()
            .filter_map(|name| Some((name.parse().ok()?, parent.join(name))))
            .collect()
    }

    /// The wanted files of a directory, or `None` if its object has gone.
    pub(super) fn cells(
        &mut self,
        directory: &Path,
        sections: &'static [Section],
        role: Role,
        wanted: impl Fn(&str) -> bool,
    ) -> Option<Vec<Cell>> {
        let (parent, files) = self.list(directory, FileType::RegularFile)?;
        let mut cells = self.cells_of(directory, &parent, &files, sections, role, &wanted)?;
        // sysfs shows a new directory before it has all its files.
        let (parent, mut later) = self.list(directory, FileType::RegularFile)?;
        later.retain(|file| files.binary_search(file).is_err());
        cells.extend(self.cells_of(directory, &parent, &later, sections, role, &wanted)?);
        Some(cells)
    }

    fn cells_of(
        &mut self,
        directory: &Path,
        parent: &OwnedFd,
        files: &[Box<CStr>],
        sections: &'static [Section],
        role: Role,
        wanted: impl Fn(&str) -> bool,
    ) -> Option<Vec<Cell>> {
        let mut cells = Vec::with_capacity(files.len());
        for file in files {
            let name = file.to_string_lossy();
            if WRITE_ONLY.contains(&&*name) || !wanted(&name) {
                continue;
            }
            let problem = match self.read(parent, file) {
                Ok(text) => match Cell::parse(&name, role, layout::find(sections, &name), &text) {
                    Some(cell) => {
                        cells.push(cell);
                        continue;
                    }
                    None => format!(
                        "{:?} is not a number",
                        text.chars().take(40).collect::<String>()
                    ),
                },
                Err(error) if has_gone(&error) => return None,
                Err(_) if is_write_only(parent, file) => continue,
                Err(error) => error.to_string(),
            };
            self.warn(format!("{:?}: {problem}", directory.join(&*name)));
        }
        Some(cells)
    }

    fn read(&mut self, parent: &OwnedFd, name: &CStr) -> io::Result<String> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let mut file = File::from(openat(parent, name, flags, Mode::empty())?);
        self.buffer.resize(MAX_FILE + 1, 0);
        // One read gives all of a sysfs file, and all of a small regular one.
        let length = file.read(&mut self.buffer)?;
        if length > MAX_FILE {
            return Err(ErrorKind::FileTooLarge.into());
        }
        let text = String::from_utf8_lossy(&self.buffer[..length]);
        Ok(text
            .trim_start_matches('\u{feff}')
            .trim_end_matches(['\r', '\n'])
            .into())
    }

    fn list(&mut self, directory: &Path, wanted: FileType) -> Option<(OwnedFd, Vec<Box<CStr>>)> {
        match list(directory, wanted) {
            Ok(listing) => Some(listing),
            Err(error) if has_gone(&error) => None,
            Err(error) => {
                self.warn(format!("{directory:?}: {error}"));
                None
            }
        }
    }
}

/// The open directory, and the sorted names of its entries of one type.
fn list(directory: &Path, wanted: FileType) -> io::Result<(OwnedFd, Vec<Box<CStr>>)> {
    let parent = open(
        directory,
        OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC,
        Mode::empty(),
    )?;
    let mut names: Vec<Box<CStr>> = Vec::new();
    for entry in Dir::read_from(&parent)? {
        let entry = entry?;
        let name = entry.file_name();
        let found = match entry.file_type() {
            FileType::Unknown => {
                FileType::from_raw_mode(statat(&parent, name, AtFlags::SYMLINK_NOFOLLOW)?.st_mode)
            }
            known => known,
        };
        if found == wanted && name != c"." && name != c".." {
            names.push(name.into());
        }
    }
    names.sort_unstable();
    names.dedup();
    Ok((parent, names))
}

pub(crate) fn has_gone(error: &io::Error) -> bool {
    matches!(
        Errno::from_io_error(error),
        Some(Errno::NOENT | Errno::NODEV)
    )
}

/// Whether the file is a control of a newer module, as `reset` is of this one.
fn is_write_only(parent: &OwnedFd, name: &CStr) -> bool {
    statat(parent, name, AtFlags::empty()).is_ok_and(|status| status.st_mode & 0o777 == 0o200)
}
