// SPDX-License-Identifier: MIT OR Apache-2.0

//! The file that carries the counters from one run to the next. It is a recording of one sample.

use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use lnet_sysfs::recording::{Recording, Writer};
use lnet_sysfs::{Filter, Record, Sample, Source};

use crate::sources::system;

const BOOT: &str = "boot";

pub struct StateFile {
    path: PathBuf,
    boot_id: String,
    has_failed: bool,
}

impl StateFile {
    pub fn at(path: PathBuf) -> Self {
        Self {
            path,
            boot_id: system::boot_id().unwrap_or_default(),
            has_failed: false,
        }
    }

    /// Its name does not end in `.prom`, so node_exporter ignores it.
    pub fn beside(textfile: &Path) -> Self {
        let mut name = OsString::from(".");
        name.extend([textfile.file_name().unwrap_or_default(), ".state".as_ref()]);
        Self::at(textfile.with_file_name(name))
    }

    /// There is none from before a reboot, which starts every counter anew.
    pub fn read(&self) -> anyhow::Result<Option<Sample>> {
        let read = || {
            match fs::metadata(&self.path) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
                found => {
                    let found = found?;
                    ensure!(found.is_file(), "not a regular file");
                    if found.len() == 0 {
                        return Ok(None);
                    }
                }
            }
            let state = Source::recorded(Recording::open(&self.path)?).sample(&Filter::all())?;
            let boot_id = state.records_of(BOOT).find_map(|boot| boot.text("id"));
            let is_current = boot_id.context("it is another recording")? == self.boot_id;
            Ok(is_current.then_some(state))
        };
        read().with_context(|| format!("{:?} is not the state of an export", self.path))
    }

    /// A failure is reported once, as the metrics are right without this until the next run.
    pub fn write(&mut self, mut state: Sample) {
        state.push(
            &Record::builder(BOOT, "export")
                .text("id", &self.boot_id)
                .build(),
        );
        let write = || -> std::io::Result<()> {
            let file = super::textfile::temporary_beside(&self.path)?;
            Writer::new(file.as_file())?.write(&state)?;
            file.persist(&self.path)?;
            Ok(())
        };
        let outcome = write();
        if let (Err(error), false) = (&outcome, self.has_failed) {
            crate::warn(format_args!(
                "{:?}: {error}; the next run cannot carry the counters on",
                self.path
            ));
        }
        self.has_failed = outcome.is_err();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use lnet_diagnosis::model::fixture::sample;

    #[test]
    fn a_state_lasts_until_a_reboot() {
        let directory = tempfile::tempdir().unwrap();
        let mut file = StateFile::beside(&directory.path().join("lnet.prom"));
        assert!(file.read().unwrap().is_none());
        file.write(sample(0, "counters send_count=7"));
        assert_eq!(
            file.read()
                .unwrap()
                .unwrap()
                .counters()
                .unwrap()
                .send_count(),
            Some(7)
        );
        file.boot_id = "another".into();
        assert!(file.read().unwrap().is_none());
    }

    #[test]
    fn a_recording_is_not_taken_for_a_state() {
        let file = tempfile::NamedTempFile::new().unwrap();
        Writer::new(&file).unwrap().write(&sample(0, "")).unwrap();
        let error = StateFile::at(file.path().into()).read().unwrap_err();
        assert!(
            format!("{error:#}")
                .ends_with("is not the state of an export: it is another recording")
        );
    }
}
