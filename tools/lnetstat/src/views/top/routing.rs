// SPDX-License-Identifier: MIT OR Apache-2.0

//! The rows of routes and of router buffers.

use lnet_sysfs::Sample;

use super::row::{Extra, Key, Row, oldest};
use crate::views::printable::printable;
use lnet_diagnosis::model::levels::waiting_for;
use lnet_diagnosis::model::routes;

pub fn routes(sample: &Sample) -> Vec<Row> {
    let rows = routes::of(sample).into_iter().map(|listed| {
        let (net, gateway, route) = (listed.net, listed.gateway, listed.route);
        let reason = route.reason().unwrap_or_default();
        Row {
            has_failed: listed.is_up() == Some(false),
            extra: Extra::Route {
                is_up: listed.is_up(),
                hop: route.hop().filter(|hop| *hop > 0),
                priority: route.priority(),
                // The row has named the gateway already.
                reason: printable(reason.trim_start_matches("the gateway ")).into(),
            },
            ..Row::named(Key::Route(net, gateway), format!("{net} via {gateway}"))
        }
    });
    rows.collect()
}

pub fn pools(sample: &Sample) -> Vec<Row> {
    let rows = sample
        .router_pools
        .iter()
        .enumerate()
        .map(|(place, pool)| Row {
            queued: waiting_for(pool.credits()),
            credits: pool.credits(),
            age: oldest([pool.oldest_msg_ms()]),
            extra: Extra::Pool {
                buffers: pool.nbuffers(),
                fewest: pool.min_credits(),
            },
            ..Row::named(
                Key::Pool(place),
                format!("{}, CPT {}", printable(&pool.pool), pool.cpt),
            )
        });
    rows.collect()
}
