// SPDX-License-Identifier: MIT OR Apache-2.0

//! The header's numbers. cbindgen cannot export a string, so those are in `cbindgen.toml`.

use std::ffi::c_int;

/// Objects `node`, `counters`, `ni`, `ni_cpt`, `router_pool` and `lnd`.
pub const LNET_SYSFS_READ_LOCAL: u32 = 0x01;
/// Object `peer_ni`.
pub const LNET_SYSFS_READ_PEERS: u32 = 0x02;
/// Objects `lnd_peer` and `failed_peer`.
pub const LNET_SYSFS_READ_LND_PEERS: u32 = 0x04;
/// Object `conn`.
pub const LNET_SYSFS_READ_CONNS: u32 = 0x08;
/// Object `event`.
pub const LNET_SYSFS_READ_EVENTS: u32 = 0x10;
/// Everything but events.
pub const LNET_SYSFS_READ_ALL: u32 = 0x0f;
/// Room for any NID and its NUL.
pub const LNET_SYSFS_NID_SIZE: usize = 64;

/// A field's `role`: a key, which is part of the path of the object's directory.
pub const LNET_SYSFS_ROLE_KEY: u8 = 0;
/// A field's `role`: a file of the object's directory.
pub const LNET_SYSFS_ROLE_FILE: u8 = 1;
/// A field's `role`: a file of the parent directory.
pub const LNET_SYSFS_ROLE_PARENT: u8 = 2;

/// A field's `kind`: it only rises, until it wraps or is reset.
pub const LNET_SYSFS_KIND_COUNTER: u8 = 0;
/// A field's `kind`: it rises and falls.
pub const LNET_SYSFS_KIND_GAUGE: u8 = 1;
/// A field's `kind`: the least that a gauge has been.
pub const LNET_SYSFS_KIND_LOW_WATER: u8 = 2;
/// A field's `kind`: the most that a gauge has been.
pub const LNET_SYSFS_KIND_HIGH_WATER: u8 = 3;
/// A field's `kind`: configuration.
pub const LNET_SYSFS_KIND_SETTING: u8 = 4;

/// From `lnet_sysfs_delete_peer()`: all that was asked for is deleted.
pub const LNET_SYSFS_DELETED_ALL: c_int = 0;
/// From `lnet_sysfs_delete_peer()`: LNet kept a locked primary NID, and deleted the others.
pub const LNET_SYSFS_DELETED_PRIMARY_KEPT: c_int = 1;

/// From `lnet_sysfs_close_connection()`: only that connection is closing.
pub const LNET_SYSFS_CLOSED_ALONE: c_int = 0;
/// From `lnet_sysfs_close_connection()`: socklnd closes its other connections to the NID too.
pub const LNET_SYSFS_CLOSED_WITH_SIBLINGS: c_int = 1;
