// SPDX-License-Identifier: MIT OR Apache-2.0

//! LNet's tables in debugfs, which a kernel in lockdown refuses to open.

use std::fs::File;
use std::io::{self, BufRead, BufReader};

use rustix::io::Errno;

use crate::{Error, Nid, Result};

/// Where they are, and where they were up to 2.10.
const DIRECTORIES: [&str; 2] = ["/sys/kernel/debug/lnet", "/proc/sys/lnet"];
/// A read of `peers` fails if one is added meanwhile.
const TRIES: usize = 3;
/// One read of `nis` gives a line of up to 128 bytes for each partition, and must have room for all.
const BUFFER_BYTES: usize = 1 << 16;

/// The send credits of an NI on one partition.
pub(super) struct Credits {
    pub(super) nid: Nid,
    /// The most, those that are available, and the fewest.
    pub(super) levels: [i32; 3],
}

pub(super) fn credits() -> Result<Vec<Credits>> {
    let parse = |line: &str| {
        let columns: Vec<_> = line.split_whitespace().collect();
        let [nid, _, _, _, _, _, most, available, fewest] = columns[..] else {
            return None;
        };
        let levels = [
            most.parse().ok()?,
            available.parse().ok()?,
            fewest.parse().ok()?,
        ];
        Some(Credits {
            nid: Nid::reported(nid)?,
            levels,
        })
    };
    Ok(read("nis")?.lines().filter_map(parse).collect())
}

pub(super) fn read(table: &str) -> Result<String> {
    let paths = DIRECTORIES.map(|directory| format!("{directory}/{table}"));
    let path = paths
        .iter()
        .find(|path| std::path::Path::new(path).exists())
        .unwrap_or(&paths[0]);
    let is_stale = |error: &io::Error| Errno::from_io_error(error) == Some(Errno::STALE);
    let mut text = lines_of(path);
    for _ in 1..TRIES {
        if text.as_ref().is_err_and(is_stale) {
            text = lines_of(path);
        }
    }
    text.map_err(|error| Error::io(path, error))
}

/// LNet refuses a read that has no room for a whole line, as `read_to_string` makes.
fn lines_of(path: &str) -> io::Result<String> {
    let lines = BufReader::with_capacity(BUFFER_BYTES, File::open(path)?).lines();
    Ok(lines.collect::<io::Result<Vec<_>>>()?.join("\n"))
}
