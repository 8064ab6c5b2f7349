// SPDX-License-Identifier: GPL-2.0

//! What bindgen made of `include/shims.h` for this kernel and this Lustre.

#![allow(
    clippy::all,
    clippy::arithmetic_side_effects,
    clippy::cast_lossless,
    clippy::indexing_slicing,
    clippy::ptr_as_ptr,
    clippy::ref_as_ptr,
    clippy::undocumented_unsafe_blocks,
    dead_code,
    improper_ctypes,
    missing_docs,
    non_camel_case_types,
    non_snake_case,
    non_upper_case_globals,
    unreachable_pub,
    unsafe_op_in_unsafe_fn
)]

// The types that cross to the kernel crate's side; see `scripts/module/bindgen_parameters`.
use kernel::bindings::{attribute, attribute_group, kobject, task_struct, timer_list};

type __kernel_size_t = usize;
type __kernel_ssize_t = isize;

include!(env!("LNET_SYSFS_BINDINGS"));
