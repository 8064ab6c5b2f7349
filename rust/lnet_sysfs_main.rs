// SPDX-License-Identifier: GPL-2.0

//! Statistics trees for a stock LNet and its LNDs. See `docs/dev/architecture.md`.
//!
//! # Lock order
//!
//! 1. What is attached to `lnet` (`service`).
//! 2. A reader's stream (`device`), or the directories (`tree`).
//! 3. The attached LNDs (`attach`).
//! 4. The connection tracker (`tracker`), or the schedule of checks (`changes`).
//! 5. One partition of LNet's net lock, and for the posted buffers first the same of `ln_res_lock`.
//! 6. An LND's global lock. Under 5 it is only ever tried, and 5 is then dropped.
//! 7. One of Lustre's locks of a single NI, peer, peer NI, portal, LND peer, connection, set of
//!    pools, or queue of an LND's threads.
//!
//! Reading a file takes only 4 to 7, and directories are removed under 1 and 2 alone.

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
mod changes;
mod device;
mod lustre;
mod ordered;
mod os;
mod plain;
mod service;
mod state;
mod sysfs;
mod tracker;
mod tree;

use kernel::prelude::*;
use service::Service;

module! {
    type: Service,
    name: "lnet_sysfs",
    description: "Statistics trees for LNet and its LNDs",
    license: "GPL",
}
