// SPDX-License-Identifier: GPL-2.0

//! Routes: `lnetctl route show`.

use super::{
    collection::{Add, Collection, Key},
    layout::{has, lnet_peer, lnet_remotenet, lnet_route, locks::AnyCpt, part, read, Shared},
    net_lock::NetLock,
    or_empty, Batch,
};
use crate::{
    os,
    plain::{
        chain::Position,
        nid::{Net, Nid},
        sink::Sink,
        table::{object, table, Table},
    },
};
use kernel::prelude::*;

mod verdict;

pub(super) const COLLECTION: Collection = Collection {
    object: object! {
        /// A route to a remote net, through a gateway that is named by the NID that it was added
        /// with.
        #[collection("routes")]
        #[sections(top = 1, failure = never, ours = 4)]
        route(net: text, gateway: text)
    },
    fields: ROUTE.fields,
    list,
    read: read_route,
};

type Route = Shared<lnet_route, AnyCpt>;

const ROUTE: Table<Route> = table! { #[of(route)] |route|
    /// The hops to the remote net; -1 if none were given.
    "hop": Setting i32 = read!(route.lr_hops);
    /// Among the routes that are up, LNet prefers the lowest.
    "priority": Setting u32 = read!(route.lr_priority);
    /// The health that a failure costs the gateway. Absent from Lustre 2.17 on.
    #[only_if(has!(lnet_peer.lp_health_sensitivity))]
    "health_sensitivity": Setting u32 =
        route.gateway().and_then(|gateway| read!(gateway.lp_health_sensitivity))?;
    /// "up" if LNet would send through it, else "down".
    "state": Gauge text = if route.failure()?.is_some() { "down" } else { "up" };
    /// "single-hop" if the gateway is known to be on the remote net, else "multi-hop".
    "type": Gauge text = if read!(route.lr_single_hop) != 0 { "single-hop" } else { "multi-hop" };

    [failure]
    /// The first of LNet's tests that the route fails, and empty while it is up. In their order:
    /// "gateway_alive"; then without discovery only "route_alive"; otherwise "has_local_net",
    /// "local_net_alive", "has_remote_net", "remote_net_alive" and "routing_enabled".
    "failed_test": Gauge text = route.failure()?.map(|failure| failure.test);
    /// Why the route is down, in words; empty while it is up.
    "reason": Gauge text = route.failure()?.map(|failure| failure.reason);

    [ours]
    /// The gateway's directory in `gateways` and in `peers`.
    "gateway_primary_nid": Gauge text = route.gateway()?.primary();
    /// The best health among the gateway's NIDs on the local net; 0 if it has none there.
    "gateway_health": Gauge i32 =
        route.gateway()?.net(read!(route.lr_lnet)).map_or(0, |net| read!(net.lpn_healthv));
    /// When LNet next pings the gateway on the local net; 0 if it has no NID there.
    #[unit("Unix seconds")]
    "next_ping": Gauge i64 =
        route.gateway()?.net(read!(route.lr_lnet)).map_or(0, |net| read!(net.lpn_next_ping));
};

impl Route {
    fn gateway(&self) -> Option<&Shared<lnet_peer, AnyCpt>> {
        read!(self.lr_gateway)
    }
}

impl NetLock {
    fn remote_net_chains(&self) -> u32 {
        let lnet = self.lnet();
        1u32.wrapping_shl(read!(lnet.ln_remote_nets_hbits))
    }

    /// One chain of `ln_remote_nets_hash`; none past its end.
    fn remote_nets(
        &self,
        chain: u32,
    ) -> Option<impl Iterator<Item = &Shared<lnet_remotenet, AnyCpt>>> {
        let lnet = self.lnet();
        let first = read!(lnet.ln_remote_nets_hash).filter(|_| chain < self.remote_net_chains())?;
        // SAFETY: The table has `1 << ln_remote_nets_hbits` elements, and `chain` is less. `self`
        // holds a partition of `ln_net_lock` with LNet running, which keeps the table live.
        Some(unsafe { first.nth(chain as usize) }.entries(|net| &net.lrn_list))
    }

    fn routes(&self, chain: u32) -> Option<impl Iterator<Item = &Route>> {
        let (mut nets, mut routes) = (self.remote_nets(chain)?, or_empty(None));
        // Not `flat_map`: its type makes a symbol that is too long for the kernel.
        Some(core::iter::from_fn(move || loop {
            if let Some(route) = routes.next() {
                return Some(route);
            }
            routes = or_empty(Some(routes_to(nets.next()?)));
        }))
    }

    fn route(&self, net: Net, gateway: &Nid) -> Option<&Route> {
        // `lnet_net2rnethash()`, which is an inline function.
        let chain = u32::from(net.kind).wrapping_add(net.number.into());
        let mut nets = self.remote_nets(chain.checked_rem(self.remote_net_chains())?)?;
        let found = nets.find(|found| read!(found.lrn_net) == u32::from(net))?;
        routes_to(found).find(|route| part!(route.lr_nid).is(gateway))
    }
}

fn routes_to(net: &Shared<lnet_remotenet, AnyCpt>) -> impl Iterator<Item = &Route> {
    part!(net.lrn_routes).entries(|route| &route.lr_list)
}

fn list(add: Add<'_>) -> Result {
    if !super::has_routes() {
        return Ok(());
    }
    let (mut batch, mut next) = (Batch::of_keys(), Some(Position::at(0)));
    while let Some(from) = next {
        batch.fill(|batch| {
            next = None;
            let lock = NetLock::any()?;
            let key = |route: &Route| part!(route.lr_nid).hash() ^ u64::from(read!(route.lr_net));
            let reached = batch.visit_table(
                from,
                |chain| lock.routes(chain),
                key,
                |batch, route| {
                    batch.add_key((Net::from(read!(route.lr_net)), read!(route.lr_nid)));
                    1
                },
            );
            next = Some(reached).filter(|next| next.chain < lock.remote_net_chains());
            Ok(())
        })?;
        batch
            .keys()
            .try_for_each(|(net, gateway)| add(&[Key::Net(net), Key::Nid(gateway)]))?;
        os::reschedule();
    }
    Ok(())
}

fn read_route(keys: &[Key], sink: &mut Sink<'_>) -> Result {
    let [Key::Net(net), Key::Nid(gateway)] = keys else {
        return Err(ENODEV);
    };
    (ROUTE.emit)(NetLock::any()?.route(*net, gateway).ok_or(ENODEV)?, sink).ok_or(ENODEV)
}
