// SPDX-License-Identifier: GPL-2.0

//! Functions that run just before or after a change to nets, NIs, peers, routes or services, and never on the
//! data path. A kprobe on one is a hint that some directories are out of date.
//!
//! Lustre has no notifier for these changes.

use super::{
    layout::{hooked, read, Views},
    lnd::{Hook, Observe},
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

pub(super) const O2IB_HINTS: &[Hook<Nid>] = &[
    Hook::of::<hooked::kiblnd_create_peer>(),
    Hook::of::<hooked::kiblnd_destroy_peer>(),
];

pub(super) const SOCK_HINTS: &[Hook<Nid>] = &[
    Hook::of::<hooked::ksocknal_create_peer>(),
    Hook::of::<hooked::ksocknal_destroy_peer>(),
];

/// `nids! { function: |arguments| nid; ... }` says which NID each call is about.
macro_rules! nids {
    ($($function:ident: |$arguments:pat_param| $nid:expr;)*) => {$(
        impl Observe<Nid> for hooked::$function {
            fn observe($arguments: Views<'_, Self>) -> Option<Nid> {
                $nid
            }
        }
    )*};
}

nids! {
    lnet_udsp_apply_policies_on_lpni: |(ni,)| ni.map(|ni| read!(ni.lpni_nid));
    lnet_peer_ni_del_locked: |(ni,)| ni.map(|ni| read!(ni.lpni_nid));
    lnet_peer_discovery_complete: |(peer,)| peer.map(|peer| read!(peer.lp_primary_nid));
    kiblnd_create_peer: |(_, _, nid)| nid;
    kiblnd_destroy_peer: |(peer,)| peer.map(|peer| read!(peer.ibp_nid));
    ksocknal_create_peer: |(_, id)| id.and_then(|id| read!(id.nid));
    ksocknal_destroy_peer: |(peer,)| peer.map(|peer| read!(peer.nid));
}
