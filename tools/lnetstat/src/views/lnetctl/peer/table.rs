// SPDX-License-Identifier: MIT OR Apache-2.0

//! The tables of peers, their NIDs, their LND peers and their connections.

use std::time::{Duration, UNIX_EPOCH};

use lnet_sysfs::{PeerNi, Sample};

use crate::views::table::{Cell, Row, row};
use lnet_diagnosis::model::levels::{count, queued_on, total, waiting_for};

/// The headings and the rows.
pub type Rows = (&'static str, Vec<Row>);

/// A NID behind a router has no credits, which is not the same as none left.
fn has_credits(ni: &&PeerNi) -> bool {
    ni.max_ni_tx_credits() != Some(0)
}

/// Counts add up. Credits and health are the least of its NIDs.
pub fn peers(sample: &Sample) -> Rows {
    let rows = sample.peers().map(|peer| {
        let sum = |amount: fn(&PeerNi) -> Option<u64>| total(peer.iter().map(amount));
        let least = |credits: fn(&PeerNi) -> Option<i64>| {
            peer.iter().filter(has_credits).map(credits).min().flatten()
        };
        row![
            peer[0].primary,
            peer.len() as u64,
            sum(PeerNi::send_count),
            sum(PeerNi::recv_count),
            sum(PeerNi::drop_count),
            sum(|ni| waiting_for(ni.available_tx_credits())),
            least(PeerNi::available_tx_credits),
            peer.iter().map(PeerNi::health_value).min().flatten(),
            least(PeerNi::min_tx_credits),
            least(PeerNi::available_rtr_credits),
            least(PeerNi::min_rtr_credits),
        ]
    });
    (
        "PEER NIDS SENT RECEIVED DROPPED QUEUE CREDITS HEALTH \
         ?MIN_TX_CREDITS=FEWEST ?AVAILABLE_RTR_CREDITS=ROUTER ?MIN_RTR_CREDITS=RTR_FEWEST",
        rows.collect(),
    )
}

pub fn peer_nis(sample: &Sample) -> Rows {
    let rows = sample.peer_nis.iter().map(|ni| {
        row![
            ni.nid,
            ni.primary,
            ni.state(),
            ni.send_count(),
            ni.recv_count(),
            ni.drop_count(),
            waiting_for(ni.available_tx_credits()),
            ni.available_tx_credits().filter(|_| has_credits(&ni)),
            ni.health_value(),
            Cell::milliseconds(ni.oldest_msg_ms()),
            ni.min_tx_credits().filter(|_| has_credits(&ni)),
            ni.available_rtr_credits().filter(|_| has_credits(&ni)),
            ni.min_rtr_credits().filter(|_| has_credits(&ni)),
        ]
    });
    (
        "NID PEER STATE SENT RECEIVED DROPPED QUEUE CREDITS HEALTH AGE \
         ?MIN_TX_CREDITS=FEWEST ?AVAILABLE_RTR_CREDITS=ROUTER ?MIN_RTR_CREDITS=RTR_FEWEST",
        rows.collect(),
    )
}

pub fn lnd_peers(sample: &Sample) -> Rows {
    let rows = sample.lnd_peers.iter().map(|pair| {
        let heard = pair.last_alive().filter(|time| *time > 0);
        row![
            pair.peer,
            pair.local,
            pair.active_conns(),
            pair.connecting(),
            pair.accepting(),
            pair.waiting_msgs(),
            pair.errors(),
            heard.and_then(|time| UNIX_EPOCH.checked_add(Duration::from_secs(time))),
        ]
    });
    (
        "PEER LOCAL CONNECTIONS=CONNS CONNECTING ACCEPTING QUEUE ERRORS HEARD",
        rows.collect(),
    )
}

pub fn connections(sample: &Sample) -> Rows {
    let rows = sample.conns.iter().map(|conn| {
        row![
            Cell::ordinal(Some(conn.id)),
            conn.peer,
            conn.local,
            conn.r#type(),
            Cell::ordinal(conn.peer_port()),
            Cell::ordinal(conn.path_mtu()),
            queued_on(conn),
            count(conn.nsends_posted()),
            conn.credits(),
            Cell::milliseconds(conn.oldest_msg_ms()),
            conn.rtt_us()
                .filter(|time| *time > 0)
                .map(Duration::from_micros),
        ]
    });
    (
        "ID PEER LOCAL TYPE PORT MTU QUEUE POSTED CREDITS AGE RTT",
        rows.collect(),
    )
}
