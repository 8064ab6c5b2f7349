// SPDX-License-Identifier: MIT OR Apache-2.0

//! Keeps a long-running command going while the node cannot be read.

use lnet_sysfs::Sample;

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
        sample.ok()
    }
}
