// SPDX-License-Identifier: GPL-2.0

//! Compiles the module's `rust/plain` for the host, and tests it against `std`.

#![cfg(test)]

// The module keeps to the kernel's oldest Rust, and uses what these tests do not.
#[allow(dead_code, clippy::unnecessary_map_or)]
#[path = "../../../rust"]
mod module {
    pub(crate) mod plain;
}
use module::plain;

mod chain;
mod deadline;
mod deletions;
mod diff;
mod encoding;
mod notes;
mod queue;

fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(988),
        failure_persistence: None,
        ..Default::default()
    }
}
