// SPDX-License-Identifier: MIT OR Apache-2.0

//! The binary format of `/dev/lnet_sysfs`, which `docs/dev/snapshot.md` describes.
//!
//! ```
//! use lnet_sysfs::{Record, snapshot};
//!
//! let record = Record::builder("counters", "lnet").counter("send_length", 64, 1 << 60).build();
//! let mut bytes = Vec::new();
//! snapshot::encode([&record], &mut bytes)?;
//!
//! let mut decoder = snapshot::Decoder::new(bytes.as_slice())?;
//! assert_eq!(decoder.next_record()?, Some(&record));
//! assert_eq!(decoder.next_record()?, None);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod decode;
mod encode;
mod kept;
mod repeat;

pub use decode::Decoder;
pub use encode::encode;
pub use repeat::SampleDecoder;

pub(crate) use encode::put_unsigned;

const MAGIC: &[u8; 8] = b"LNETSTAT";
const VERSION: u32 = 1;
const END_TAG: u16 = 0;
const SCHEMA_TAG: u16 = 1;
const FIRST_RECORD_TAG: u16 = 16;
