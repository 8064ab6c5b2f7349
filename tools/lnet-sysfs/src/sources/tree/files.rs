// SPDX-License-Identifier: MIT OR Apache-2.0

//! Reads directories and files that can appear and vanish at any moment.
//!
//! sysfs shows a directory before it has all its files, and cuts a listing short if the directory
//! goes. Neither can be told from a release of Lustre that has fewer files. But the module lets no
//! file be read unless all of its set are there, and an open file that was removed never reads again.
//! So a set is whole if one open file, the witness, reads both before and after the set is listed
//! and read.

use std::ffi::{CStr, OsStr};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::FileType;
use rustix::io::Errno;

use super::filesystem::FileSystem;
use crate::Role;
use crate::model::layout::{self, Section};
use crate::sources::assemble::Cell;

const MAY_BE_UNKNOWN: [&str; 2] = ["awaited_responses", "oldest_response_ms"];

/// sysfs gives a page at most, and the largest pages have this size.
const MAX_FILE: usize = 64 << 10;
const MAX_WARNINGS: usize = 20;
const WRITE_ONLY: [&str; 2] = ["reset", "refresh"];

/// All the files of one object.
pub(super) struct Reading<F: FileSystem> {
    pub(super) cells: Vec<Cell>,
    witness: Witness<F::Handle>,
}

enum Witness<H> {
    File(H),
    /// For a tree made by hand, a directory that has no files but has subdirectories. The module
    /// makes a directory's files before its subdirectories.
    Parent(H),
}

/// Keeps a warning for what it cannot read, and none for what has merely gone.
pub(super) struct Reader<F> {
    system: F,
    warnings: Vec<String>,
    unreported: usize,
    buffer: Vec<u8>,
}

impl<F: FileSystem> Reader<F> {
    pub(super) fn new(system: F) -> Self {
        Self {
            system,
            warnings: Vec::new(),
            unreported: 0,
            buffer: vec![0; MAX_FILE + 1],
        }
    }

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
        self.open(parent)
            .and_then(|handle| self.list(parent, &handle, FileType::Directory))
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

    /// The wanted files of a directory, or `None` if its object is not whole yet or has gone.
    pub(super) fn object(
        &mut self,
        directory: &Path,
        sections: &'static [Section],
        role: Role,
        wanted: impl Fn(&str) -> bool,
    ) -> Option<Reading<F>> {
        let handle = self.open(directory)?;
        let first = self.file_names(directory, &handle, &wanted)?;
        let (cells, witness) = match self.readable(&handle, &first, sections).ok()? {
            Some(file) => {
                let names = self.file_names(directory, &handle, &wanted)?;
                let cells = self.cells(directory, &handle, &names, sections, role)?;
                (cells, Witness::File(file))
            }
            None => {
                // This warns of each file.
                let cells = self.cells(directory, &handle, &first, sections, role)?;
                if !self.has_subdirectory(&handle)
                    || self.file_names(directory, &handle, &wanted)? != first
                {
                    return None;
                }
                (cells, Witness::Parent(handle))
            }
        };
        let reading = Reading { cells, witness };
        self.is_still_there(&reading).then_some(reading)
    }

    /// If it is, then whatever was read under its path meanwhile belongs to it, and not to a new
    /// object of the same name.
    pub(super) fn is_still_there(&mut self, reading: &Reading<F>) -> bool {
        match &reading.witness {
            Witness::File(file) => !self.read(file).is_err_and(|error| has_gone(&error)),
            Witness::Parent(directory) => self.has_subdirectory(directory),
        }
    }

    /// One of the files, which has just been read. It fails if the object is not there.
    fn readable(
        &mut self,
        directory: &F::Handle,
        names: &[Box<CStr>],
        sections: &'static [Section],
    ) -> io::Result<Option<F::Handle>> {
        // A file of a newer module could be of either set in LNet's own directory.
        let is_known = |name: &CStr| layout::find(sections, &name.to_string_lossy()).is_some();
        let known = names.iter().filter(|name| is_known(name));
        for name in known.chain(names.iter().filter(|name| !is_known(name))) {
            let file = self.system.open_file(directory, name);
            match file.and_then(|file| self.read(&file).map(|_| file)) {
                Ok(file) => return Ok(Some(file)),
                Err(error) if has_gone(&error) => return Err(error),
                Err(_) => {}
            }
        }
        Ok(None)
    }

    fn cells(
        &mut self,
        directory: &Path,
        handle: &F::Handle,
        files: &[Box<CStr>],
        sections: &'static [Section],
        role: Role,
    ) -> Option<Vec<Cell>> {
        let mut cells = Vec::with_capacity(files.len());
        for file in files {
            let name = file.to_string_lossy();
            let opened = self.system.open_file(handle, file);
            let problem = match opened.and_then(|opened| self.read(&opened)) {
                Ok(text) => match Cell::parse(&name, role, layout::find(sections, &name), &text) {
                    Some(cell) => {
                        cells.push(cell);
                        continue;
                    }
                    // The module does not know the value.
                    None if text.trim().is_empty() && MAY_BE_UNKNOWN.contains(&&*name) => continue,
                    None => format!(
                        "{:?} is not a number",
                        text.chars().take(40).collect::<String>()
                    ),
                },
                Err(error) if has_gone(&error) => return None,
                // A control of a newer module, as `reset` is of this one.
                Err(_) if self.system.is_write_only(handle, file) => continue,
                Err(error) => error.to_string(),
            };
            self.warn(format!("{:?}: {problem}", directory.join(&*name)));
        }
        Some(cells)
    }

    fn read(&mut self, file: &F::Handle) -> io::Result<String> {
        // One read gives all of a sysfs file, and all of a small regular one.
        let length = self.system.read(file, &mut self.buffer)?;
        if length > MAX_FILE {
            return Err(ErrorKind::FileTooLarge.into());
        }
        let text = String::from_utf8_lossy(&self.buffer[..length]);
        Ok(text
            .trim_start_matches('\u{feff}')
            .trim_end_matches(['\r', '\n'])
            .into())
    }

    fn has_subdirectory(&self, directory: &F::Handle) -> bool {
        let names = self.system.list(directory, FileType::Directory);
        names.is_ok_and(|names| !names.is_empty())
    }

    fn file_names(
        &mut self,
        directory: &Path,
        handle: &F::Handle,
        wanted: impl Fn(&str) -> bool,
    ) -> Option<Vec<Box<CStr>>> {
        let mut names = self.list(directory, handle, FileType::RegularFile)?;
        names.retain(|name| {
            let name = name.to_string_lossy();
            !WRITE_ONLY.contains(&&*name) && wanted(&name)
        });
        Some(names)
    }

    fn open(&mut self, directory: &Path) -> Option<F::Handle> {
        let opened = self.system.open_directory(directory);
        self.or_warn(directory, opened)
    }

    /// The sorted names of a directory's entries of one type.
    fn list(
        &mut self,
        directory: &Path,
        handle: &F::Handle,
        wanted: FileType,
    ) -> Option<Vec<Box<CStr>>> {
        let listed = self.system.list(handle, wanted);
        let mut names = self.or_warn(directory, listed)?;
        names.sort_unstable();
        names.dedup();
        Some(names)
    }

    fn or_warn<T>(&mut self, directory: &Path, result: io::Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) if has_gone(&error) => None,
            Err(error) => {
                self.warn(format!("{directory:?}: {error}"));
                None
            }
        }
    }
}

pub(crate) fn has_gone(error: &io::Error) -> bool {
    matches!(
        Errno::from_io_error(error),
        Some(Errno::NOENT | Errno::NODEV)
    )
}
