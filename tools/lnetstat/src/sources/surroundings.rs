// SPDX-License-Identifier: MIT OR Apache-2.0

//! All that the host says beside LNet. A diagnosis and a recording get the same.

use lnet_sysfs::Sample;

use super::kernel_log::KernelLog;
use super::settings::Settings;
use super::system::{self, Threads};

/// It adds nothing to the samples of another machine.
#[derive(Default)]
pub struct Surroundings(Option<(Threads, Settings, KernelLog)>);

impl Surroundings {
    pub fn of_this_machine(with_versions: bool) -> std::io::Result<Self> {
        let readers = (
            Threads::default(),
            Settings::start(with_versions)?,
            KernelLog::open(),
        );
        Ok(Self(Some(readers)))
    }

    pub fn is_of_another_machine(&self) -> bool {
        self.0.is_none()
    }

    pub fn add_to(&mut self, mut sample: Sample) -> Sample {
        if let Some((threads, settings, log)) = &mut self.0 {
            sample.other.extend_from_slice(settings.latest());
            system::add_to(&mut sample, threads);
            log.add_to(&mut sample);
        }
        sample
    }
}
