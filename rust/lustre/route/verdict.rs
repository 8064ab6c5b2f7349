// SPDX-License-Identifier: GPL-2.0

//! The tests of `lnet_is_route_alive()`, in its order. That function does not say which one failed.

use super::Route;
use crate::lustre::{
    layout::{
        lnet_peer_net, locks::AnyCpt, read, Shared, LNET_NI_STATUS_UP, LNET_PEER_MULTI_RAIL,
        LNET_PEER_NO_DISCOVERY, LNET_PEER_ROUTER_ENABLED,
    },
    lnet::symbols,
};

pub(super) struct Failure {
    pub(super) test: &'static str,
    pub(super) reason: &'static str,
}

/// `lnet_is_gateway_net_alive()`. Up to 2.16 a NID that is up can still have too little health.
enum GatewayNet {
    Alive,
    Unhealthy,
    Down,
}

impl GatewayNet {
    fn of(net: &Shared<lnet_peer_net, AnyCpt>, least_health: u32) -> Self {
        let up = net
            .nis()
            .filter(|ni| read!(ni.lpni_ns_status) == LNET_NI_STATUS_UP);
        match up.map(|ni| read!(ni.lpni_healthv) as u32).max() {
            Some(health) if health >= least_health => Self::Alive,
            Some(_) => Self::Unhealthy,
            None => Self::Down,
        }
    }
}

impl Route {
    /// `Some(None)` if it is up.
    pub(super) fn failure(&self) -> Option<Option<Failure>> {
        let fails = |test, reason| Some(Some(Failure { test, reason }));
        let (gateway, symbols) = (self.gateway()?, symbols().ok()?);
        let state = read!(gateway.lp_state);
        let net = |id| {
            Some(GatewayNet::of(
                gateway.net(id)?,
                symbols.least_alive_health(),
            ))
        };

        if read!(gateway.lp_alive) == 0 {
            return fails("gateway_alive", "the gateway does not answer");
        }
        if symbols.is_discovery_disabled()
            || state & (LNET_PEER_MULTI_RAIL | LNET_PEER_NO_DISCOVERY) != LNET_PEER_MULTI_RAIL
        {
            return match read!(self.lr_alive) {
                1 => Some(None),
                _ => fails(
                    "route_alive",
                    "the gateway does not route, or is down on one of the two nets; without discovery LNet does not keep which",
                ),
            };
        }
        match net(read!(self.lr_lnet)) {
            Some(GatewayNet::Alive) => {}
            Some(GatewayNet::Unhealthy) => {
                return fails(
                    "local_net_alive",
                    "the gateway has too little health on the local net",
                )
            }
            Some(GatewayNet::Down) => {
                return fails("local_net_alive", "the gateway is down on the local net")
            }
            None => return fails("has_local_net", "the gateway has no NI on the local net"),
        }
        let is_single_hop = read!(self.lr_hops) == 1 || read!(self.lr_single_hop) != 0;
        if symbols.avoids_asym_router_failure() && is_single_hop {
            match net(read!(self.lr_net)) {
                Some(GatewayNet::Alive) => {}
                Some(GatewayNet::Unhealthy) => {
                    return fails(
                        "remote_net_alive",
                        "the gateway has too little health on the remote net",
                    )
                }
                Some(GatewayNet::Down) => {
                    return fails(
                        "remote_net_alive",
                        "the gateway answers, but is down on the remote net",
                    )
                }
                None => return fails("has_remote_net", "the gateway has no NI on the remote net"),
            }
        }
        if state & LNET_PEER_ROUTER_ENABLED == 0 {
            return fails("routing_enabled", "the gateway has routing turned off");
        }
        Some(None)
    }
}
