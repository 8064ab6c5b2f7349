// SPDX-License-Identifier: MIT OR Apache-2.0

//! The versions of what runs on this node, and the parameters of LNet's modules.

use std::fs;
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use lnet_sysfs::Record;

use super::installation::lustre_release;
use lnet_diagnosis::model::system;

const MODULES: [&str; 6] = [
    "libcfs",
    "lnet",
    "ko2iblnd",
    "in_kernel_ko2iblnd",
    "ksocklnd",
    "lnet_sysfs",
];
const REFRESH: Duration = Duration::from_secs(60);
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// A thread reads them, as reading a parameter waits for whoever sets one, who may wait for a hung LNet.
pub struct Settings {
    readings: Receiver<Vec<Record>>,
    latest: Option<Vec<Record>>,
}

impl Settings {
    pub fn start() -> std::io::Result<Self> {
        let (sender, readings) = mpsc::sync_channel(1);
        thread::Builder::new().spawn(move || {
            while sender.send(read(Path::new("/sys/module"))).is_ok() {
                thread::sleep(REFRESH);
            }
        })?;
        Ok(Self {
            readings,
            latest: None,
        })
    }

    /// Only the first call waits.
    pub fn latest(&mut self) -> &[Record] {
        let first = || self.readings.recv_timeout(LONGEST_WAIT).unwrap_or_default();
        let latest = self.latest.get_or_insert_with(first);
        if let Ok(newer) = self.readings.try_recv() {
            *latest = newer;
        }
        latest
    }
}

fn read(modules: &Path) -> Vec<Record> {
    let text = |path| Some(fs::read_to_string(path).ok()?.trim_end().to_string());
    let versions = [
        (
            "kernel",
            Some(rustix::system::uname().release().to_string_lossy().into()),
        ),
        (
            "lustre",
            Some(lustre_release().0).filter(|release| release != "unknown"),
        ),
        ("lnetstat", Some(env!("CARGO_PKG_VERSION").into())),
        ("lnet_sysfs", text(modules.join("lnet_sysfs/version"))),
    ];
    let versions = versions
        .into_iter()
        .filter_map(|(name, version)| Some((name.into(), version?)));
    let settings = MODULES.iter().filter_map(|module| {
        let files = fs::read_dir(modules.join(module).join("parameters"))
            .ok()?
            .flatten();
        let values = files
            .filter_map(|file| Some((file.file_name().into_string().ok()?, text(file.path())?)));
        Some(system::settings_record(
            module.trim_start_matches("in_kernel_"),
            values.collect(),
        ))
    });
    settings
        .chain([system::versions_record(versions.collect())])
        .collect()
}
