// SPDX-License-Identifier: GPL-2.0

//! Sharing between threads.

mod arc;
mod mutex;

pub use arc::Arc;
pub use mutex::{LockClass, Mutex};

pub mod lock {
    pub mod mutex {
        pub use crate::sync::mutex::MutexGuard;
    }
}
