// SPDX-License-Identifier: MIT OR Apache-2.0

//! Opens a recording by its name on the command line, which may be `-` or a pipe.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, ensure};
use lnet_sysfs::recording::{MAGIC, Recording};

/// The start of a file that tells what it is. Views may follow what login scripts printed.
pub const TELLING_BYTES: u64 = 64 << 10;

/// A pipe can be read only once.
static COPIES: Mutex<BTreeMap<PathBuf, File>> = Mutex::new(BTreeMap::new());

pub fn recording(path: &Path) -> anyhow::Result<Recording> {
    Ok(match is_pipe(path) {
        true => Recording::of_file(copy_of(path, |_| false)?, name_of(path))?,
        false => Recording::open(path)?,
    })
}

pub fn is_pipe(path: &Path) -> bool {
    path == Path::new("-") || fs::metadata(path).is_ok_and(|found| found.file_type().is_fifo())
}

fn name_of(path: &Path) -> &Path {
    if path == Path::new("-") {
        Path::new("standard input")
    } else {
        path
    }
}

/// A file with what came through the pipe. It has only the first bytes unless those are
/// a recording's, or `is_other` accepts them.
pub fn copy_of(path: &Path, is_other: impl Fn(&[u8]) -> bool) -> anyhow::Result<File> {
    let mut copies = COPIES.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(copy) = copies.get(path) {
        return Ok(copy.try_clone()?);
    }
    let mut pipe: Box<dyn Read> = if path == Path::new("-") {
        ensure!(
            !io::stdin().is_terminal(),
            "standard input is a terminal, and no recording"
        );
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).with_context(|| format!("{path:?}"))?)
    };
    let mut copy = || {
        let (mut file, mut start) = (tempfile::tempfile()?, Vec::new());
        pipe.by_ref().take(TELLING_BYTES).read_to_end(&mut start)?;
        file.write_all(&start)?;
        if start.starts_with(MAGIC) || is_other(&start) {
            io::copy(&mut pipe, &mut file)?;
        }
        io::Result::Ok(file)
    };
    let file = copy().with_context(|| {
        format!(
            "copying {:?} to {:?}",
            name_of(path),
            tempfile::env::temp_dir()
        )
    })?;
    copies.insert(path.into(), file.try_clone()?);
    Ok(file)
}
