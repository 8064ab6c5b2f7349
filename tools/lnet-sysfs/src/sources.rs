// SPDX-License-Identifier: MIT OR Apache-2.0

//! Where samples and events come from, and the requests that change a node.

mod assemble;
pub(crate) mod control;
mod debugfs;
mod device;
pub(crate) mod ioctl;
mod modules;
pub(crate) mod queries;
mod reading;
pub(crate) mod release;
pub(crate) mod sampler;
pub(crate) mod series;
pub(crate) mod sock_diag;
pub(crate) mod source;
pub mod stock;
mod tree;
pub(crate) mod watch;
mod without_module;
