// SPDX-License-Identifier: MIT OR Apache-2.0

//! Reads the statistics of Lustre's LNet and its network drivers (LNDs).
//!
//! A [`Source`] gives [`Sample`]s. It reads the snapshot of `/dev/lnet_sysfs` when it can, walks
//! the `statistics` trees in sysfs when it cannot, and uses LNet's own ioctls where the
//! `lnet_sysfs` module is not loaded.
//!
//! ```no_run
//! use lnet_sysfs::{Filter, Source};
//!
//! let sample = Source::new().sample(&Filter::all())?;
//! for peer_ni in &sample.peer_nis {
//!     if let Some(credits @ ..0) = peer_ni.available_tx_credits() {
//!         println!("{} messages wait for {}", -credits, peer_ni.nid);
//!     }
//! }
//! # Ok::<(), lnet_sysfs::Error>(())
//! ```
//!
//! Each file has a method of its name, and a [`Stat`] constant. A field that was not read, or that
//! a Lustre release lacks, is `None`, never zero. Fields and objects of a newer module pass
//! through, and [`Record::get`] finds them by name.

mod error;
mod model;
mod sources;
mod storage;
mod text;

pub use error::{Error, Result};
pub use model::event::{Direction, Event, EventKind};
pub use model::filter::Filter;
pub use model::generated::accessors::*;
pub use model::interval::{Change, Interval};
pub use model::layout;
pub use model::net::Net;
pub use model::nid::Nid;
pub use model::objects::{Conn, LndPeer, Ni, NiCpt, PeerNi, RouterPool};
pub use model::record::{Record, RecordBuilder, Value};
pub use model::sample::{Origin, Sample};
pub use model::schema::{Field, Kind, Object, Role, Schema, Type};
pub use model::stat::{Count, Stat, StatId, StatType, Text, View};
pub use sources::control::{Closed, Deleted};
pub use sources::ioctl::{Distance, ListedConn};
pub use sources::release::Release;
pub use sources::sampler::Sampler;
pub use sources::series::Samples;
pub use sources::sock_diag::{TcpSocket, TcpState};
pub use sources::source::{Report, Source};
pub use sources::stock;
pub use sources::watch::{EventBatch, EventWatch};
pub use storage::{recording, snapshot};
pub use text::nid_set::NidSet;
