// SPDX-License-Identifier: MIT OR Apache-2.0

//! Where samples come from.

use std::time::SystemTime;

use crate::device::{self, Device};
use crate::snapshot::Decoder;
use crate::{Error, Filter, Origin, Result, Sample};

/// A way to read a node. It holds nothing open, so it outlives reloads of the modules.
#[derive(Clone, Debug, Default)]
pub struct Source {}

impl Source {
    /// This machine.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads what `filter` selects.
    pub fn sample(&self, filter: &Filter) -> Result<Sample> {
        let mut sample = Sample::new(SystemTime::now(), Origin::Snapshot);
        let device = Device::open().map_err(|error| Error::io(device::PATH, error))?;
        let stream = device
            .select(filter)
            .map_err(|error| Error::io(device::PATH, error))?;
        let mut decoder = Decoder::new(stream)?;
        while let Some(record) = decoder.next_record()? {
            sample.push(record);
        }
        sample.sort();
        Ok(sample)
    }
}
