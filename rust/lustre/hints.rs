// SPDX-License-Identifier: GPL-2.0

//! Functions of `lnet` that run just before or after a change to its nets, NIs, peers or routing,
//! and never on the data path. A kprobe on one is a hint that the directories are out of date.
//!
//! LNet has no notifier for these changes. Only the fact of a call is used, never its arguments.

pub(crate) const LNET_HINTS: &[&str] = &[
    // LNet is configured, or unconfigured.
    "lnet_router_debugfs_init",
    "lnet_router_debugfs_fini",
    // An NI is added, or deleted.
    "lnet_udsp_apply_policies_on_ni",
    "lnet_clear_lazy_portal",
    // A peer NI is added or moved, deleted, or its peer may have a new primary NID.
    "lnet_udsp_apply_policies_on_lpni",
    "lnet_peer_ni_del_locked",
    "lnet_peer_discovery_complete",
    // Routing starts, or has stopped.
    "lnet_rtrpools_enable",
    "lnet_rtrpools_free",
];
