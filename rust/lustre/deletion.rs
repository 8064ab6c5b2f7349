// SPDX-License-Identifier: GPL-2.0

//! NIs that are being deleted, and what each waits for.
//!
//! Such an NI is on no list that can be reached, so nothing of it can be read. Kprobes note the steps
//! of its deletion instead. The addresses that they keep are only ever compared.

use super::{
    collection::{Add, Collection, Key},
    layout::{hooked, read, Shared, Views},
    lnd::{Hook, Observe},
    time, LOOPBACK,
};
use crate::{
    os,
    plain::{
        deletions::{Deletions, Progress, Stage},
        nid::Nid,
        sink::Sink,
        table::{object, table, Table},
    },
};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use kernel::prelude::*;

pub(super) const COLLECTION: Collection = Collection {
    object: object! {
        /// A local NI that `net del` or `lnet unconfigure` is deleting; at most 16. There are none while
        /// `updates` is "polling", nor for a deletion that began before `lnet_sysfs` was loaded.
        #[collection("deletions")]
        deletion(local_nid: text)
    },
    fields: DELETION.fields,
    list,
    read: read_deletion,
};

const DELETION: Table<Progress> = table! { #[of(deletion)] |progress|
    /// "references" until the messages that use the NI have ended; see `messages`. Then "lnd" until
    /// the LND has freed its peers and connections. After a net's last NI, "peer_nis" until
    /// `zombie_peer_nis` is 0. "references_or_lnd" stands for the first two if the LND has no kprobes.
    "waits_for": Gauge text = match progress.stage {
        Stage::References if is_followed(progress.nid.net.kind) => "references",
        Stage::References => "references_or_lnd",
        Stage::Lnd => "lnd",
        Stage::PeerNis => "peer_nis",
    };
    /// The time since the deletion began.
    #[unit("milliseconds")]
    #[metric("lnet_ni_deletion_age_seconds")]
    "age_ms": Gauge u64 = time::age_ms(progress.began_ns as i64);
};

static DELETIONS: Deletions = Deletions::new();
/// A bit for each type of net whose LND's shutdown has a kprobe.
static FOLLOWED: AtomicU32 = AtomicU32::new(0);

/// An NI that LNet has just unlisted.
pub(crate) struct Unlisted {
    ni: usize,
    net: usize,
    nid: Nid,
}

pub(crate) const FIRST_STEP: &Hook<Unlisted> = &Hook::external::<hooked::lnet_clear_lazy_portal>();

/// A function, and what takes its first argument.
pub(crate) type Step = (&'static str, fn(usize));

/// Those of `lnet`. Each is called from another file than its own, so those calls are not inlined.
pub(crate) const LATER_STEPS: &[Step] = &[
    ("lnet_ni_free", |ni| DELETIONS.free_ni(ni)),
    ("lnet_peer_tables_cleanup", |net| {
        DELETIONS.clean_up_net(net)
    }),
    ("lnet_net_free", |net| DELETIONS.free_net(net)),
];

/// It is called for each portal in turn, and without an NI when a service stops.
impl Observe<Unlisted> for hooked::lnet_clear_lazy_portal {
    fn observe((ni, portal): Views<'_, Self>) -> Option<Unlisted> {
        let ni = ni.filter(|ni| portal == 0 && read!(ni.ni_nid).net.kind != LOOPBACK)?;
        Some(Unlisted {
            ni: ni.address(),
            net: read!(ni.ni_net).map(Shared::address)?,
            nid: read!(ni.ni_nid),
        })
    }
}

pub(crate) fn begin(Unlisted { ni, net, nid }: Unlisted) {
    DELETIONS.begin(ni, net, nid, os::now_ns());
}

/// It takes no lock, so a hook may ask.
pub(crate) fn has_begun(nid: Nid) -> bool {
    DELETIONS.iter().any(|progress| progress.nid == nid)
}

pub(crate) fn shut_down_lnd(ni: usize) {
    DELETIONS.shut_down_lnd(ni);
}

/// For when the kprobes have not been in place.
pub(crate) fn forget_all() {
    DELETIONS.clear();
}

fn bit(net_type: u8) -> u32 {
    1u32.checked_shl(net_type.into()).unwrap_or(0)
}

pub(crate) fn set_followed(net_type: u8, is_followed: bool) {
    match is_followed {
        true => FOLLOWED.fetch_or(bit(net_type), Relaxed),
        false => FOLLOWED.fetch_and(!bit(net_type), Relaxed),
    };
}

fn is_followed(net_type: u8) -> bool {
    FOLLOWED.load(Relaxed) & bit(net_type) != 0
}

fn list(add: Add<'_>) -> Result {
    DELETIONS
        .iter()
        .try_for_each(|progress| add(&[Key::Nid(progress.nid)]))
}

fn read_deletion(keys: &[Key], sink: &mut Sink<'_>) -> Result {
    let found = DELETIONS
        .iter()
        .find(|progress| keys == [Key::Nid(progress.nid)]);
    (DELETION.emit)(&found.ok_or(ENODEV)?, sink).ok_or(ENODEV)
}
