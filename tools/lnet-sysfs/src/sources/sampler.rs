// SPDX-License-Identifier: MIT OR Apache-2.0

//! Repeated samples.

use crate::storage::snapshot::SampleDecoder;
use crate::{Filter, Result, Sample, Source};

/// Takes the samples that [`Source::sample`] would, but decodes only what changed since its last.
///
/// It holds nothing open between samples, so it outlives reloads of the modules.
///
/// ```no_run
/// use lnet_sysfs::{Filter, Source};
///
/// let mut sampler = Source::new().sampler();
/// let before = sampler.sample(&Filter::all())?;
/// let after = sampler.sample(&Filter::all())?;
/// # Ok::<(), lnet_sysfs::Error>(())
/// ```
pub struct Sampler {
    source: Source,
    decoder: Box<SampleDecoder>,
}

impl Source {
    /// For repeated samples at your own pace. [`samples`](Self::samples) uses one too.
    pub fn sampler(&self) -> Sampler {
        Sampler {
            source: self.clone(),
            decoder: Box::default(),
        }
    }
}

impl Sampler {
    /// Reads what `filter` selects.
    pub fn sample(&mut self, filter: &Filter) -> Result<Sample> {
        self.source.sample_with(filter, Some(&mut self.decoder))
    }
}
