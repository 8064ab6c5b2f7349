// SPDX-License-Identifier: MIT OR Apache-2.0

//! Reads the small files of sysfs and procfs. What cannot be read is not known.

use std::fs;
use std::path::{Path, PathBuf};

use lnet_sysfs::Ni;

pub fn entries(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}

pub fn text(file: &Path) -> Option<String> {
    Some(fs::read_to_string(file).ok()?.trim_end().into())
}

pub fn number(file: &Path) -> Option<u64> {
    text(file)?.parse().ok()
}

/// The name of its interface's directory. LNet takes an address's label, such as `ib0:1`, for an interface.
pub fn interface_of(ni: &Ni) -> Option<&str> {
    let name = ni.interface()?.split(':').next();
    name.filter(|name| !name.is_empty() && !name.contains('/'))
}
