// SPDX-License-Identifier: MIT OR Apache-2.0

//! Tests of the library that need no kernel. The command's tests cover copies of the tree.

mod interval;
mod nid;
mod repeat;
mod serialize;
mod snapshot;
mod stock;
mod typed;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(988),
        failure_persistence: None,
        ..Config::default()
    }
}
