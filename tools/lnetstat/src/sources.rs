// SPDX-License-Identifier: MIT OR Apache-2.0

//! What to read, and what to do while it cannot be read.

pub mod examination;
pub mod fleet;
pub mod input;
pub mod installation;
pub mod kernel_log;
pub mod memory;
pub mod names;
pub mod outage;
pub mod pace;
pub mod settings;
pub mod span;
pub mod spool;
pub mod surroundings;
pub mod system;
pub mod watch;
