// SPDX-License-Identifier: MIT OR Apache-2.0

//! Reads the statistics of Lustre's LNet and its network drivers (LNDs).
//!
//! A [`Source`] gives [`Sample`]s. It reads the snapshot of `/dev/lnet_sysfs` when it can, walks
//! the `statistics` trees in sysfs when it cannot, and asks the stock `lnetctl` where the
//! `lnet_sysfs` module is not loaded.
//!
//! ```no_run
//! use lnet_sysfs::{Filter, Source};
//!
//! let sample = Source::new().sample(&Filter::all())?;
//! for peer_ni in &sample.peer_nis {
//!     if let Some(credits @ ..0) = peer_ni.signed("available_tx_credits") {
//!         println!("{} messages wait for {}", -credits, peer_ni.nid);
//!     }
//! }
//! # Ok::<(), lnet_sysfs::Error>(())
//! ```
//!
//! Keys are typed. Every other field is looked up by the name of its file, so fields and objects
//! of a newer module pass through, and a field that a Lustre release lacks is `None`, never zero.

mod assemble;
mod control;
mod device;
mod error;
mod event;
mod filter;
mod interval;
pub mod layout;
mod net;
mod nid;
mod nid_list;
mod objects;
mod record;
pub mod recording;
mod sample;
mod samples;
mod schema;
pub mod snapshot;
mod source;
pub mod stock;
mod tree;

pub use control::{Closed, Deleted};
pub use error::{Error, Result};
pub use event::{Event, EventBatch, EventWatch};
pub use filter::Filter;
pub use interval::{Change, Interval};
pub use net::Net;
pub use nid::Nid;
pub use objects::{Conn, LndPeer, Ni, NiCpt, PeerNi, RouterPool};
pub use record::{Record, RecordBuilder, Value};
pub use sample::{Origin, Sample};
pub use samples::Samples;
pub use schema::{Field, Kind, Object, Role, Schema, Type};
pub use source::{Report, Source};
