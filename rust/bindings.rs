// SPDX-License-Identifier: GPL-2.0

//! What bindgen made of `include/shims.h`.

#![allow(
    clippy::all,
    clippy::arithmetic_side_effects,
    clippy::indexing_slicing,
    dead_code,
    missing_docs,
    non_camel_case_types,
    non_upper_case_globals,
    unreachable_pub
)]

include!(env!("LNET_SYSFS_BINDINGS"));
