// SPDX-License-Identifier: GPL-2.0

//! Statistics trees for a stock LNet and its LNDs. `docs/architecture.md` is the map.
//!
//! # Lock order
//!
//! 1. A reader's stream (`device`), or the directories (`tree`).
//! 2. The attachments (`attach`).
//! 3. The books (`ledger`).
//! 4. One partition of LNet's net lock.
//! 5. An LND's global lock. Under 4 it is only ever tried, and 4 is then dropped.
//! 6. One of Lustre's locks of a single NI, peer NI, connection or scheduler.
//!
//! Reading a file takes only 3 to 6, and directories are removed under 1 alone.

// A panic here would stop a storage server.
#![deny(
    clippy::arithmetic_side_effects,
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::unwrap_used
)]

mod attach;
mod bindings;
mod device;
mod ledger;
mod lustre;
mod os;
mod plain;
mod service;
mod state;
mod sysfs;
mod tree;

use kernel::prelude::*;
use service::Service;

module! {
    type: Service,
    name: "lnet_sysfs",
    description: "Statistics trees for LNet and its LNDs",
    license: "GPL",
}
