// SPDX-License-Identifier: MIT OR Apache-2.0

//! The time between samples.

use std::time::Duration;

use lnet_sysfs::{Filter, Result, Samples, Source};

use crate::model::duration;

const USUAL: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Pace {
    /// The time between samples, from 100ms [default: 1s; without the module, longer if sampling
    /// would take 2% of the processors]
    #[arg(short, long, value_name = "TIME", value_parser = duration::parse_interval)]
    interval: Option<Duration>,
}

impl Pace {
    pub fn interval(&self) -> Duration {
        self.interval.unwrap_or(USUAL)
    }

    pub fn is_default(&self) -> bool {
        self.interval.is_none()
    }

    pub fn samples(&self, source: &Source, filter: Filter) -> Result<Samples> {
        let samples = source.samples(filter, self.interval())?;
        Ok(if self.is_default() {
            samples.sparing()
        } else {
            samples
        })
    }
}
