// SPDX-License-Identifier: GPL-2.0

//! Functions that run just before or after a change to nets, NIs, peers, routes or services, and never on the
//! data path. A kprobe on one is a hint that some directories are out of date.
//!
//! Lustre has no notifier for these changes.

use super::{
    layout::{hooked, read},
    lnd::{nids, Hook},
};
use crate::plain::nid::Nid;

/// Of `lnet`. Only the fact of a call is used, never its arguments.
pub(crate) const LOCAL_HINTS: &[&str] = &[
    // LNet is configured, or unconfigured.
    "lnet_router_debugfs_init",
    "lnet_router_debugfs_fini",
    // An NI is added, or deleted.
    "lnet_udsp_apply_policies_on_ni",
    "lnet_clear_lazy_portal",
    // Routing starts, or has stopped.
    "lnet_rtrpools_enable",
    "lnet_rtrpools_free",
    // A route is added, deleted, or moved to another peer.
    "lnet_add_route",
    "lnet_del_route",
    "lnet_rtr_transfer_to_peer",
    // A service starts. `lnet_clear_lazy_portal` also runs when one stops.
    "LNetSetLazyPortal",
];

/// Of `lnet`. Each runs with every partition of the net lock held, and gives a NID of the peer.
pub(crate) const PEER_HINTS: &[Hook<Nid>] = &[
    // A peer NI is added or moved, deleted, or its peer may have a new primary NID.
    Hook::of::<hooked::lnet_udsp_apply_policies_on_lpni>(),
    Hook::of::<hooked::lnet_peer_ni_del_locked>(),
    Hook::of::<hooked::lnet_peer_discovery_complete>(),
];

nids! {
    lnet_udsp_apply_policies_on_lpni: |(ni,)| ni.map(|ni| read!(ni.lpni_nid));
    lnet_peer_ni_del_locked: |(ni,)| ni.map(|ni| read!(ni.lpni_nid));
    lnet_peer_discovery_complete: |(peer,)| peer.map(|peer| read!(peer.lp_primary_nid));
}
