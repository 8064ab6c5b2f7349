// SPDX-License-Identifier: MIT OR Apache-2.0

//! The metrics that are worked out: states, distributions over peers, and the worst peers by name.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::UNIX_EPOCH;

use lnet_sysfs::{LndPeer, Messages, Nid, Origin, PeerNi, Portal, Sample};

use super::family::{Family, Kind, Labels, label};
use lnet_diagnosis::model::levels::{
    FULL_HEALTH, SEND_QUEUES, has_failed, is_starved, queued_on, waiting_for,
};
use lnet_diagnosis::model::system::Host;
use lnet_diagnosis::model::{portals, routes};
use lnet_diagnosis::view::Role;

const QUEUE_BOUNDS: [u64; 4] = [1, 8, 64, 512];
const HEALTH_BOUNDS: [i64; 3] = [1, 500, FULL_HEALTH];
/// For how many seconds an error keeps a peer among the worst.
const RECENT: u64 = 600;

pub fn of_host(host: &Host<'_>, sample: Option<&Sample>) -> Family {
    let labels = vec![
        label("host", host.name),
        label("role", Role::of(host.role, sample).name()),
    ];
    Family::gauge(
        "lnet_node_info",
        "The host's name, and whether it is a server, a router or a client.",
        [(labels, 1)],
    )
}

pub fn of_node(sample: &Sample) -> [Family; 7] {
    let fatal = sample
        .nis
        .iter()
        .filter_map(|ni| Some((vec![label("nid", ni.nid)], (ni.fatal_error()? != 0).into())));
    let states = sample
        .nis
        .iter()
        .filter_map(|ni| Some((vec![label("nid", ni.nid)], (!has_failed(ni)?).into())));
    let acks = sample.nis.iter();
    let acks = acks.filter_map(|ni| Some((vec![label("nid", ni.nid)], ni.dropped_ack()?.into())));
    let names = sample.nis.iter().map(|ni| {
        let interface = ni.interface().unwrap_or_default();
        (
            vec![
                label("nid", ni.nid),
                label("net", ni.nid.net()),
                label("interface", interface),
            ],
            1,
        )
    });
    let readable = sample
        .lnds()
        .filter(|lnd| lnd.peers_unreadable() != Some(1));
    let conns = readable.map(|lnd| {
        let module = lnd.schema().module();
        let count = sample
            .conns
            .iter()
            .filter(|conn| conn.schema().module() == module)
            .count();
        (vec![label("lnd", module)], count as i128)
    });
    // With lnet unloaded there is nothing to read through the module.
    let has_module = Some(sample.origin != Origin::Stock).filter(|_| !sample.is_unloaded());
    [
        Family::gauge(
            "lnet_exporter_module_loaded",
            "Whether lnet_sysfs is loaded. Without it there are no LND metrics and no ages.",
            has_module.map(|has_module| (Labels::new(), has_module.into())),
        ),
        Family::single(
            "lnet_exporter_warnings",
            "Things missing from this reading.",
            sample.warnings.len() as u64,
        ),
        Family::gauge(
            "lnet_ni_up",
            "Whether the NI is up and has no fatal error.",
            states,
        ),
        Family::gauge(
            "lnet_ni_fatal_error",
            "Whether the LND has reported the NI's link or device as failed.",
            fatal,
        ),
        Family {
            kind: Kind::Counter,
            ..Family::gauge(
                "lnet_ni_dropped_acks",
                "Acknowledgements that came when nothing waited for them any more.",
                acks,
            )
        },
        Family::gauge("lnet_ni_info", "The net and interface of the NI.", names),
        Family::gauge("lnet_lnd_connections", "Established connections.", conns),
    ]
}

pub fn of_portals(sample: &Sample) -> Family {
    let services = sample.all::<Portal>().filter_map(|portal| {
        let number = portal.portal()?;
        let service = portals::service(number)?;
        Some((vec![label("portal", number), label("service", service)], 1))
    });
    Family::gauge(
        "lnet_portal_info",
        "The Lustre service that takes its requests at the portal.",
        services,
    )
}

pub fn of_routes(sample: &Sample) -> [Family; 3] {
    let listed = routes::of(sample);
    let states = listed.iter().filter_map(|route| {
        Some((
            vec![label("net", route.net), label("gateway", route.gateway)],
            route.is_up()?.into(),
        ))
    });
    let by_net = |count: fn(&[routes::Listed<'_>]) -> Option<usize>| {
        routes::by_net(&listed)
            .filter_map(move |all| Some((vec![label("net", all[0].net)], count(all)? as i128)))
    };
    [
        Family::gauge(
            "lnet_route_up",
            "Whether LNet would send through the route.",
            states,
        ),
        Family::gauge(
            "lnet_remote_net_routes",
            "Routes to the remote net.",
            by_net(|all| Some(all.len())),
        ),
        Family::gauge(
            "lnet_remote_net_live_routes",
            "Routes to the remote net that are up.",
            by_net(routes::live),
        ),
    ]
}

pub fn of_peers(sample: &Sample, worst: usize) -> Vec<Family> {
    if !sample.configured() || sample.lacks_peers() || sample.omits_peers() {
        return Vec::new();
    }
    let for_credits = sample
        .peer_nis
        .iter()
        .filter_map(|peer_ni| Some((peer_ni.nid, waiting_for(peer_ni.available_tx_credits())?)));
    let for_credits: Vec<_> = for_credits.filter(|(_, queue)| *queue > 0).collect();
    let levels = sample
        .peer_nis
        .iter()
        .filter_map(|peer_ni| Some((peer_ni.nid, peer_ni.health_value()?)));
    let unhealthy: Vec<_> = levels.filter(|(_, health)| *health < FULL_HEALTH).collect();

    let by_queue = QUEUE_BOUNDS.map(|bound| {
        (
            vec![label("at_least", bound)],
            for_credits
                .iter()
                .filter(|(_, queue)| *queue >= bound)
                .count() as i128,
        )
    });
    let by_health = HEALTH_BOUNDS.map(|bound| {
        (
            vec![label("below", bound)],
            unhealthy
                .iter()
                .filter(|(_, health)| *health < bound)
                .count() as i128,
        )
    });
    let (credits, health) = (
        [PeerNi::AVAILABLE_TX_CREDITS.id()],
        [PeerNi::HEALTH_VALUE.id()],
    );
    // debugfs does not say which NIDs are one peer.
    let multi_rail = [PeerNi::MULTI_RAIL.id()];
    let grouping: &[_] = if sample.is_partial() {
        &multi_rail
    } else {
        &[]
    };
    vec![
        Family::single(
            "lnet_peers",
            "Peers that LNet knows.",
            sample.peers().count() as u64,
        ).needing(sample, grouping),
        Family::single(
            "lnet_peer_nids",
            "NIDs of those peers.",
            sample.peer_nis.len() as u64,
        ),
        Family::single(
            "lnet_queued_messages",
            "Messages that wait for a peer's send credit.",
            for_credits.iter().map(|(_, queue)| i128::from(*queue)).sum::<i128>(),
        ).needing(sample, &credits),
        Family::gauge(
            "lnet_peer_nids_queued",
            "Peer NIDs for whose credits at least this many messages wait.",
            by_queue,
        ).needing(sample, &credits),
        Family::gauge(
            "lnet_peer_nids_unhealthy",
            "Peer NIDs whose health is below this.",
            by_health,
        ).needing(sample, &health),
        Family::gauge(
            "lnet_worst_peer_queued_messages",
            "Messages that wait for a send credit, of the peer NIDs with the most.",
            first(for_credits, worst, Reverse),
        ).needing(sample, &credits),
        Family::gauge(
            "lnet_worst_peer_lnd_queued_messages",
            "Messages that wait in the LND, of the peer NIDs with the most.",
            first(lnd_queues(sample), worst, Reverse),
        ).needing(sample, &[LndPeer::WAITING_MSGS.id()]).needing(sample, &SEND_QUEUES.map(|queue| queue.id())),
        Family::gauge(
            "lnet_worst_peer_health",
            "Health, of the peer NIDs with the least.",
            first(unhealthy, worst, |health| health),
        ).needing(sample, &health),
        Family::gauge(
            "lnet_worst_peer_connection_errors",
            "Connection errors since a reset, of the peer NIDs with the most that had one in the last 10 minutes.",
            first(recent_errors(sample), worst, Reverse),
        ).needing(sample, &[LndPeer::ERRORS.id(), LndPeer::LAST_ERROR_TIME.id()]),
        Family {
            decimals: 3,
            ..Family::gauge(
                "lnet_worst_peer_queue_wait_seconds",
                "The age of the oldest message that waits for a send credit, of the peer NIDs with the oldest.",
                first(queue_waits(sample), worst, Reverse),
            )
        }.needing(sample, &[PeerNi::OLDEST_MSG_MS.id()]),
        Family {
            decimals: 3,
            ..Family::gauge(
                "lnet_worst_peer_response_wait_seconds",
                "How long the oldest reply or acknowledgement has been awaited, of the peer NIDs that have a CPU partition's oldest.",
                first(response_waits(sample), worst, Reverse),
            )
        },
    ]
}

/// The primary NID can change, so it is no label of a peer NID's own series.
pub fn primaries(sample: &Sample) -> Family {
    let series = sample.peer_nis.iter().map(|peer_ni| {
        (
            vec![
                label("peer_nid", peer_ni.nid),
                label("primary_nid", peer_ni.primary),
            ],
            1,
        )
    });
    Family::gauge("lnet_peer_info", "The peer that has the NID.", series)
}

/// A queue that has just formed is named too, so that an age near 0 shows that it moves.
fn queue_waits(sample: &Sample) -> Vec<(Nid, u64)> {
    let queued = sample
        .peer_nis
        .iter()
        .filter(|peer_ni| is_starved(peer_ni.available_tx_credits()));
    queued
        .filter_map(|peer_ni| Some((peer_ni.nid, peer_ni.oldest_msg_ms()?)))
        .collect()
}

fn response_waits(sample: &Sample) -> Vec<(Nid, u64)> {
    let mut oldest = HashMap::<Nid, u64>::new();
    for messages in sample.all::<Messages>() {
        if let Some((nid, age)) = messages
            .nid(Messages::OLDEST_RESPONSE_PEER.name())
            .zip(messages.oldest_response_ms())
        {
            oldest
                .entry(nid)
                .and_modify(|known| *known = age.max(*known))
                .or_insert(age);
        }
    }
    oldest.into_iter().collect()
}

fn lnd_queues(sample: &Sample) -> Vec<(Nid, u64)> {
    let for_connection = sample
        .lnd_peers
        .iter()
        .map(|pair| (pair.peer, pair.waiting_msgs()));
    sum_by_peer(for_connection.chain(sample.conns.iter().map(|conn| (conn.peer, queued_on(conn)))))
}

fn recent_errors(sample: &Sample) -> Vec<(Nid, u64)> {
    let now = sample
        .time
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default()
        .as_secs();
    let recent = sample.failed_peers.iter().filter(|pair| {
        pair.last_error_time()
            .is_some_and(|time| now.saturating_sub(time) <= RECENT)
    });
    sum_by_peer(recent.map(|pair| (pair.peer, pair.errors())))
}

fn sum_by_peer(amounts: impl Iterator<Item = (Nid, Option<u64>)>) -> Vec<(Nid, u64)> {
    let mut sums = HashMap::<Nid, u64>::new();
    for (nid, amount) in
        amounts.filter_map(|(nid, amount)| Some((nid, amount.filter(|amount| *amount > 0)?)))
    {
        let sum = sums.entry(nid).or_default();
        *sum = sum.saturating_add(amount);
    }
    sums.into_iter().collect()
}

/// Ties go to the lowest NID, so that the same peers are named from scrape to scrape.
fn first<V: Copy + Into<i128>, R: Ord>(
    mut peers: Vec<(Nid, V)>,
    count: usize,
    rank: impl Fn(V) -> R,
) -> Vec<(Labels, i128)> {
    peers.sort_unstable_by_key(|(nid, value)| (rank(*value), *nid));
    peers
        .iter()
        .take(count)
        .map(|(nid, value)| (vec![label("peer_nid", nid)], (*value).into()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::views::export::prometheus::render;
    use lnet_diagnosis::model::fixture::sample;

    #[test]
    fn peers_are_counted_and_the_worst_is_named() {
        let sample = sample(
            700,
            "peer_ni primary_nid=B peer_nid=B available_tx_credits=-7 health_value=0
             peer_ni primary_nid=B peer_nid=B2 available_tx_credits=-64 health_value=999
             peer_ni primary_nid=C peer_nid=C available_tx_credits=0 min_tx_credits=-900 health_value=1000
             ko2iblnd/lnd_peer peer_nid=C local_nid=A waiting_msgs=2 errors=0 last_error_time=0
             ko2iblnd/conn peer_nid=C local_nid=A2 id=1 tx_queue=3 tx_queue_nocred=1 tx_queue_rsrvd=0
             ko2iblnd/failed_peer peer_nid=B local_nid=A errors=50 last_error_time=1700000099
             ko2iblnd/failed_peer peer_nid=C local_nid=A errors=4 last_error_time=1700000100",
        );
        let page = render(of_peers(&sample, 1));
        let series: Vec<_> = page.lines().filter(|line| !line.starts_with('#')).collect();
        let expected = [
            "lnet_peers 2",
            "lnet_peer_nids 3",
            "lnet_queued_messages 71",
            r#"lnet_peer_nids_queued{at_least="1"} 2"#,
            r#"lnet_peer_nids_queued{at_least="8"} 1"#,
            r#"lnet_peer_nids_queued{at_least="64"} 1"#,
            r#"lnet_peer_nids_queued{at_least="512"} 0"#,
            r#"lnet_peer_nids_unhealthy{below="1"} 1"#,
            r#"lnet_peer_nids_unhealthy{below="500"} 1"#,
            r#"lnet_peer_nids_unhealthy{below="1000"} 2"#,
            r#"lnet_worst_peer_queued_messages{peer_nid="10.0.1.2@o2ib"} 64"#,
            r#"lnet_worst_peer_lnd_queued_messages{peer_nid="10.0.2.1@o2ib"} 6"#,
            r#"lnet_worst_peer_health{peer_nid="10.0.1.1@o2ib"} 0"#,
            r#"lnet_worst_peer_connection_errors{peer_nid="10.0.2.1@o2ib"} 4"#,
        ];
        assert_eq!(series, expected);
    }

    #[test]
    fn a_figure_over_peers_is_left_out_if_one_of_them_was_not_read() {
        let names = |second_peer: &str| {
            let first = "peer_ni primary_nid=B peer_nid=B available_tx_credits=-7 health_value=5";
            let text = format!("{first}\npeer_ni primary_nid=C peer_nid=C {second_peer}");
            let families = of_peers(&sample(0, &text), 1).into_iter().skip(2);
            let shown = families.filter(|family| !family.series.is_empty());
            shown.map(|family| family.name).collect::<Vec<_>>()
        };
        assert_eq!(
            names("health_value=1000"),
            ["lnet_peer_nids_unhealthy", "lnet_worst_peer_health"]
        );
        assert_eq!(
            names("available_tx_credits=8"),
            [
                "lnet_queued_messages",
                "lnet_peer_nids_queued",
                "lnet_worst_peer_queued_messages"
            ]
        );
    }

    #[test]
    fn live_routes_are_counted_only_if_all_were_read() {
        let sample = sample(
            0,
            "route net=tcp1 gateway=C state=up
             route net=tcp2 gateway=B state=up
             route net=tcp1 gateway=B state=down
             route net=tcp2 gateway=C",
        );
        let page = render(of_routes(&sample).into());
        let series: Vec<_> = page.lines().filter(|line| !line.starts_with('#')).collect();
        let expected = [
            r#"lnet_route_up{net="tcp1",gateway="10.0.1.1@o2ib"} 0"#,
            r#"lnet_route_up{net="tcp1",gateway="10.0.2.1@o2ib"} 1"#,
            r#"lnet_route_up{net="tcp2",gateway="10.0.1.1@o2ib"} 1"#,
            r#"lnet_remote_net_routes{net="tcp1"} 2"#,
            r#"lnet_remote_net_routes{net="tcp2"} 2"#,
            r#"lnet_remote_net_live_routes{net="tcp1"} 1"#,
        ];
        assert_eq!(series, expected);
    }

    #[test]
    fn a_portal_is_named_by_its_service() {
        let sample = sample(0, "portal portal=6\nportal portal=63");
        let page = render(vec![of_portals(&sample)]);
        let series: Vec<_> = page.lines().filter(|line| !line.starts_with('#')).collect();
        assert_eq!(
            series,
            [r#"lnet_portal_info{portal="6",service="ost_io"} 1"#]
        );
    }

    #[test]
    fn an_ni_is_up_only_if_that_was_read() {
        let up = |fields: &str| {
            let [_, _, up, ..] = of_node(&sample(0, &format!("ni local_nid=A {fields}")));
            up.series.first().map(|(_, value)| *value)
        };
        assert_eq!(up("status=up fatal_error=0"), Some(1));
        assert_eq!([up("status=down"), up("fatal_error=1")], [Some(0); 2]);
        assert_eq!([up("status=up"), up("fatal_error=0"), up("")], [None; 3]);
    }
}
