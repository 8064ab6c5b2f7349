// SPDX-License-Identifier: GPL-2.0

//! Compiles the containers of `rust/portable` for the host, and tests them against `std`.

#![cfg(test)]

mod host;
mod item;
#[macro_use]
mod kernel;
mod pair;
use kernel::*;

mod boxed;
mod shared;
mod tree;
mod types;
mod vector;

fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(988),
        failure_persistence: None,
        ..Default::default()
    }
}
