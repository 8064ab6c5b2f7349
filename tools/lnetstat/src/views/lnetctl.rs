// SPDX-License-Identifier: MIT OR Apache-2.0

//! The commands that take their form and their output from the stock `lnetctl`.

pub mod events;
pub mod lnd;
pub mod net;
pub mod peer;
mod printer;
pub mod queues;
pub mod route;
pub mod routing;
pub mod show;
pub mod stats;
