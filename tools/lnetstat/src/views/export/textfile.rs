// SPDX-License-Identifier: MIT OR Apache-2.0

//! Replaces a file so that a reader sees all of the old or all of the new.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::NamedTempFile;

/// If that fails the old file is removed, as it would go on saying that LNet is up.
pub fn replace(path: &Path, text: &str) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        return Err(io::Error::other("not a regular file"));
    }
    write(path, text).inspect_err(|_| _ = fs::remove_file(path))
}

/// Only its owner can read it. Its name does not end in `.prom`, so node_exporter ignores it.
pub fn temporary_beside(path: &Path) -> io::Result<NamedTempFile> {
    NamedTempFile::with_prefix_in(".lnetstat", path.parent().unwrap_or(path))
}

fn write(path: &Path, text: &str) -> io::Result<()> {
    let mut file = temporary_beside(path)?;
    // The umask would apply to a mode that is given on creation.
    file.as_file()
        .set_permissions(Permissions::from_mode(0o644))?;
    file.as_file_mut().write_all(text.as_bytes())?;
    file.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_keeps_the_old_text_and_nothing_is_left_behind() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("lnet.prom");
        replace(&path, "old").unwrap();
        let reader = fs::File::open(&path).unwrap();
        replace(&path, "new").unwrap();
        assert_eq!(io::read_to_string(reader).unwrap(), "old");
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
        assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
    }
}
