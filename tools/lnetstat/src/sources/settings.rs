// SPDX-License-Identifier: MIT OR Apache-2.0

//! The versions of what runs on this node, and the parameters of LNet's modules.

use std::fs;
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use lnet_sysfs::Record;

use super::installation::lustre_release;
use super::system::files::text;
use lnet_diagnosis::model::system;

const MODULES: [&str; 6] = [
    "libcfs",
    "lnet",
    "ko2iblnd",
    "in_kernel_ko2iblnd",
    "ksocklnd",
    "lnet_sysfs",
];
/// A node that restarts LNet with another port is cut off at once.
const REFRESH: Duration = Duration::from_secs(3);
const REFRESH_OF_VERSIONS: Duration = Duration::from_secs(60);
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// A thread reads them, as reading a parameter waits for whoever sets one, who may wait for a hung LNet.
pub struct Settings {
    readings: Receiver<Vec<Record>>,
    latest: Option<Vec<Record>>,
}

impl Settings {
    /// Finding Lustre's release can take a run of `lctl`, which a diagnosis of one node does without.
    pub fn start(with_versions: bool) -> std::io::Result<Self> {
        let (sender, readings) = mpsc::sync_channel(1);
        thread::Builder::new().spawn(move || {
            let (modules, mut known) = (Path::new("/sys/module"), None::<(Instant, Record)>);
            loop {
                known = known.filter(|(read, _)| read.elapsed() < REFRESH_OF_VERSIONS);
                known =
                    known.or_else(|| with_versions.then(|| (Instant::now(), versions(modules))));
                let records = parameters(modules).chain(known.iter().map(|(_, it)| it.clone()));
                if sender.send(records.collect()).is_err() {
                    return;
                }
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

fn versions(modules: &Path) -> Record {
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
        ("lnet_sysfs", text(&modules.join("lnet_sysfs/version"))),
    ];
    let versions = versions
        .into_iter()
        .filter_map(|(name, version)| Some((name.into(), version?)));
    system::versions_record(versions.collect())
}

fn parameters(modules: &Path) -> impl Iterator<Item = Record> {
    MODULES.iter().filter_map(|module| {
        let files = fs::read_dir(modules.join(module).join("parameters"))
            .ok()?
            .flatten();
        let values = files
            .filter_map(|file| Some((file.file_name().into_string().ok()?, text(&file.path())?)));
        Some(system::settings_record(
            module.trim_start_matches("in_kernel_"),
            values.collect(),
        ))
    })
}
