// SPDX-License-Identifier: GPL-2.0

//! The peers that routes lead through.

use super::{
    collection::{Add, Collection, Key},
    layout::{lnet_peer, locks::AnyCpt, part, read, Shared, LNET_PEER_ROUTER_ENABLED},
    net_lock::NetLock,
    time::unix_seconds,
    Batch,
};
use crate::{
    os,
    plain::{
        chain::Position,
        sink::Sink,
        table::{object, table, Table},
    },
};
use kernel::prelude::*;

pub(super) const COLLECTION: Collection = Collection {
    object: object! {
        /// A peer that a route leads through. It also has a directory in `peers`.
        #[collection("gateways")]
        gateway(primary_nid: text)
    },
    fields: GATEWAY.fields,
    list,
    read: read_gateway,
};

type Gateway = Shared<lnet_peer, AnyCpt>;

const GATEWAY: Table<Gateway> = table! { #[of(gateway)] |gateway|
    /// 0 from when LNet's ping of it fails until it answers one, or forwards a message; else 1.
    /// So it is 1 before the first ping, and when only its connections have failed.
    "alive": Gauge u32 = read!(gateway.lp_alive) != 0;
    /// 1 if discovery last found that it routes, else 0.
    "routing": Gauge u32 = read!(gateway.lp_state) & LNET_PEER_ROUTER_ENABLED != 0;
    /// The routes that lead through it.
    "routes": Setting i32 = read!(gateway.lp_rtr_refcount);
    /// When any of its NIDs was last heard from; 0 is never.
    #[unit("Unix seconds")]
    "last_alive": Gauge u64 = unix_seconds(gateway.nis().map(|ni| read!(ni.lpni_last_alive)).max()?);
    /// The negative errno of its last discovery; 0 if that succeeded, or while the next is under way.
    "discovery_error": Gauge i32 = read!(gateway.lp_dc_error);
    /// The negative errno of a ping that failed, until discovery has dealt with it; otherwise 0.
    "ping_error": Gauge i32 = read!(gateway.lp_ping_error);
    /// The same for a push.
    "push_error": Gauge i32 = read!(gateway.lp_push_error);
};

impl NetLock {
    fn gateways(&self) -> impl Iterator<Item = &Gateway> {
        let lnet = self.lnet();
        let listed = part!(lnet.ln_routers).entries(|peer| &peer.lp_rtr_list);
        listed.filter(|peer| is_gateway(peer))
    }
}

fn is_gateway(peer: &Gateway) -> bool {
    read!(peer.lp_rtr_refcount) > 0
}

pub(crate) fn has_routes() -> bool {
    NetLock::any().is_ok_and(|lock| lock.gateways().next().is_some())
}

fn list(add: Add<'_>) -> Result {
    let (mut batch, mut next) = (Batch::of_keys(), Some(Position::at(0)));
    while let Some(from) = next {
        batch.fill(|batch| {
            next = None;
            let lock = NetLock::any()?;
            let chain = |index| (index == 0).then(|| lock.gateways());
            let key = |peer: &Gateway| part!(peer.lp_primary_nid).hash();
            let reached = batch.visit_table(from, chain, key, |batch, peer| {
                batch.add_key(peer.primary());
                1
            });
            next = Some(reached).filter(|next| next.chain == 0);
            Ok(())
        })?;
        batch.keys().try_for_each(|nid| add(&[Key::Nid(nid)]))?;
        os::reschedule();
    }
    Ok(())
}

fn read_gateway(keys: &[Key], sink: &mut Sink<'_>) -> Result {
    let [Key::Nid(primary)] = keys else {
        return Err(ENODEV);
    };
    let lock = NetLock::any()?;
    let gateway = Some(lock.peer(primary)?).filter(|peer| is_gateway(peer));
    (GATEWAY.emit)(gateway.ok_or(ENODEV)?, sink).ok_or(ENODEV)
}
