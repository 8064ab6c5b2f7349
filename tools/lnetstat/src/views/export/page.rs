// SPDX-License-Identifier: MIT OR Apache-2.0

//! The page of metrics, kept for reuse so that frequent scrapes take about a tenth of a CPU at most.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use flate2::Compression;
use flate2::write::GzEncoder;
use hyper::body::Bytes;

/// A page is given out again for this many times as long as it took to make, within a limit.
const REUSE_FACTOR: u32 = 9;
const LONGEST_REUSE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Identity,
    Gzip,
}

pub struct Page<F> {
    make: F,
    text: Bytes,
    /// `text` compressed, once a client has asked for that.
    gzip: Option<Bytes>,
    made: Instant,
    /// How long `text` and `gzip` took to make.
    cost: Duration,
}

impl<F: FnMut() -> String> Page<F> {
    pub fn new(make: F) -> Self {
        Self {
            make,
            text: Bytes::new(),
            gzip: None,
            made: Instant::now(),
            cost: Duration::ZERO,
        }
    }

    pub fn age(&self) -> Duration {
        self.made.elapsed()
    }

    pub fn get(&mut self, encoding: Encoding) -> io::Result<Bytes> {
        if self.age() >= LONGEST_REUSE.min(self.cost * REUSE_FACTOR) {
            self.remake();
        }
        match (encoding, &self.gzip) {
            (Encoding::Identity, _) => Ok(self.text.clone()),
            (Encoding::Gzip, Some(gzip)) => Ok(gzip.clone()),
            (Encoding::Gzip, None) => self.compress(),
        }
    }

    pub fn remake(&mut self) {
        let start = Instant::now();
        self.gzip = None;
        self.text = (self.make)().into();
        self.made = Instant::now();
        self.cost = self.made - start;
    }

    fn compress(&mut self) -> io::Result<Bytes> {
        let start = Instant::now();
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(&self.text)?;
        let gzip = Bytes::from(encoder.finish()?);
        self.cost += start.elapsed();
        self.gzip = Some(gzip.clone());
        Ok(gzip)
    }
}

#[cfg(test)]
mod tests {
    use flate2::read::GzDecoder;

    use super::*;

    #[test]
    fn both_encodings_are_reused_and_then_replaced_together() {
        let mut count = 0;
        let mut page = Page::new(|| {
            count += 1;
            count.to_string()
        });
        let unzip = |gzip: Bytes| io::read_to_string(GzDecoder::new(&gzip[..])).unwrap();
        assert_eq!(page.get(Encoding::Identity).unwrap(), "1");

        page.cost = Duration::from_secs(60);
        let gzip = page.get(Encoding::Gzip).unwrap();
        assert_eq!(page.get(Encoding::Gzip).unwrap().as_ptr(), gzip.as_ptr());
        assert_eq!(unzip(gzip), "1");

        page.made -= LONGEST_REUSE;
        assert_eq!(unzip(page.get(Encoding::Gzip).unwrap()), "2");
    }
}
