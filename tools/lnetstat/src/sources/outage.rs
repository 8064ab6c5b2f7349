// SPDX-License-Identifier: MIT OR Apache-2.0

//! Keeps a long-running command going while the node cannot be read.

use std::io;
use std::time::SystemTime;

use anyhow::Context;
use lnet_sysfs::{Error, Sample, Samples};

/// That LNet does not answer is something to diagnose, export and record, and no failure to do so.
pub fn or_unanswered(sample: lnet_sysfs::Result<Sample>) -> lnet_sysfs::Result<Sample> {
    match sample {
        Err(Error::NoAnswer(limit)) => Ok(Sample::unanswered(SystemTime::now(), limit)),
        sample => sample,
    }
}

/// Fails unless a sample of the local objects shows LNet to be up.
pub fn require_lnet(sample: &Sample) -> lnet_sysfs::Result<()> {
    match sample.waited_in_vain() {
        Some(limit) => Err(Error::NoAnswer(limit)),
        None if sample.is_unloaded() => Err(Error::NoLnet),
        None if !sample.configured() => Err(Error::NotConfigured),
        None => Ok(()),
    }
}

#[derive(Default)]
pub struct Outage {
    cause: Option<String>,
}

impl Outage {
    /// Gives the sample if there is one. An error is reported once, and so is its end.
    pub fn watch(&mut self, sample: lnet_sysfs::Result<Sample>) -> Option<Sample> {
        let cause = sample.as_ref().err().map(ToString::to_string);
        if cause != self.cause {
            crate::warn(cause.as_deref().unwrap_or("the node can be read again"));
            self.cause = cause;
        }
        or_unanswered(sample).ok()
    }
}

/// Gives `visit` each sample with the one before it, `count` times at most. LNet must be up at first.
pub fn for_each_interval(
    mut samples: Samples,
    count: Option<u64>,
    mut visit: impl FnMut(&Sample, &Sample) -> io::Result<()>,
) -> anyhow::Result<()> {
    let mut before = samples.next().context("there is no sample")??;
    require_lnet(&before)?;
    before.warnings.iter().for_each(crate::warn);
    let mut outage = Outage::default();
    let count = count
        .and_then(|count| count.try_into().ok())
        .unwrap_or(usize::MAX);
    for after in samples
        .take(count)
        .filter_map(|sample| outage.watch(sample))
    {
        visit(&before, &after)?;
        before = after;
    }
    Ok(())
}
