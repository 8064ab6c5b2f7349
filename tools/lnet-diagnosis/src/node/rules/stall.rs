// SPDX-License-Identifier: MIT OR Apache-2.0

//! Connections that have work and do none of it.

use lnet_sysfs::{Conn, LndPeer};

use crate::causes::Severity;
use crate::limits::SHORTEST_SILENCE;
use crate::model::levels::{count, is_positive, or_unknown, queued_on, total};
use crate::node::finding::{Finding, Size, Subject};
use crate::node::window::{Track, Window};

pub fn stalled_connection(window: &Window) -> Vec<Finding> {
    let findings = window
        .persistent(|conn: &Conn| is_positive(backlog(conn)))
        .filter(|track| window.last().ni(track.last().peer).is_none())
        .filter_map(|track| {
            let evidence = rdma_stall(window, &track).or_else(|| socket_stall(window, &track))?;
            let &Conn {
                peer, local, id, ..
            } = track.last();
            let hang = match Conn::NSENDS_POSTED.id().applies_to(track.last()) {
                true => " On Lustre 2.15 it can also make a later net del hang.",
                false => "",
            };
            Some(Finding {
                severity: Severity::Critical,
                subject: Subject::Conn { peer, local, id },
                size: Size::Count(backlog(track.last())?),
                evidence,
                remedy: format!(
                    "Check the peer and the fabric; more credits will not help. \
                     Closing the connection fails its queued sends, now {}, and LNet can lower the local NI's health for each.{hang} \
                     To close it: lnetstat peer del connection --nid {peer} --id {id}",
                    or_unknown(queued_on(track.last()))
                ),
            })
        });
    findings.collect()
}

/// Only ko2iblnd posts sends.
fn backlog(conn: &Conn) -> Option<u64> {
    let posted = Conn::NSENDS_POSTED
        .id()
        .applies_to(conn)
        .then(|| count(conn.nsends_posted()));
    total(posted.into_iter().chain([conn.tx_queue()]))
}

fn rdma_stall(window: &Window, track: &Track<'_, Conn>) -> Option<String> {
    if !track.is_steady(Conn::LAST_SEND_NS) {
        return None;
    }
    let (posted, queued) = (
        or_unknown(track.last().nsends_posted()),
        or_unknown(track.last().tx_queue()),
    );
    let cause = if track.always(|conn| is_positive(conn.nsends_posted())) {
        "the fabric completes no sends"
    } else if track.always(|conn| conn.credits() == Some(0)) {
        "the peer returns no credits"
    } else {
        return None;
    };
    Some(format!(
        "Nothing was sent for {:.1} s, with {posted} posted and {queued} queued: {cause}.",
        window.seconds()
    ))
}

fn socket_stall(window: &Window, track: &Track<'_, Conn>) -> Option<String> {
    let conn = track.last();
    let bytes = conn.tx_queued_bytes()?;
    let pair = window
        .last()
        .lnd_peers_of(conn.peer)
        .iter()
        .find(|pair| pair.local == conn.local)?;
    let is_silent =
        window.seconds() >= SHORTEST_SILENCE && window.track(pair)?.is_steady(LndPeer::LAST_ALIVE);
    (is_silent && bytes >= track.first().tx_queued_bytes()?).then(|| {
        format!(
            "The socket took none of {bytes} queued bytes for {:.1} s, and the peer sent nothing.",
            window.seconds()
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::node::finding::named;

    const STALLED: [&str; 1] = ["critical: peer 10.0.1.1@o2ib from 10.0.0.1@o2ib, connection 7"];

    fn conn(fields: impl Fn(u64) -> String) -> Vec<Finding> {
        stalled_connection(&Window::of(|second| {
            format!("ko2iblnd/conn peer_nid=B local_nid=A {}", fields(second))
        }))
    }

    #[test]
    fn the_cause_is_told() {
        for (fields, cause) in [
            ("credits=0 nsends_posted=0", "no credits"),
            ("credits=3 nsends_posted=8", "no sends"),
        ] {
            let findings = conn(|_| format!("id=7 last_send_ns=5 tx_queue=4 {fields}"));
            assert_eq!(named(&findings), STALLED);
            assert!(findings[0].evidence.contains(cause));
            assert!(findings[0].remedy.ends_with("--nid 10.0.1.1@o2ib --id 7"));
            assert!(findings[0].remedy.contains("2.15"));
        }
    }

    #[test]
    fn busy_idle_and_replaced_connections_are_not_stalled() {
        assert!(
            conn(|second| format!(
                "id=7 last_send_ns={second} credits=0 tx_queue=4 nsends_posted=8"
            ))
            .is_empty()
        );
        assert!(
            conn(|_| "id=7 last_send_ns=5 credits=0 tx_queue=0 nsends_posted=0".into()).is_empty()
        );
        assert!(
            conn(|second| format!(
                "id={} last_send_ns=5 credits=0 tx_queue=4 nsends_posted=0",
                second / 3
            ))
            .is_empty()
        );
    }

    #[test]
    fn a_full_socket_is_stalled_only_if_its_peer_is_silent() {
        let socket = |alive_step: u64| {
            stalled_connection(&Window::of(|second| {
                format!(
                    "ksocklnd/lnd_peer peer_nid=B local_nid=A last_alive={}
                     ksocklnd/conn peer_nid=B local_nid=A id=7 tx_queue=2 tx_queued_bytes=4096",
                    100 + second * alive_step
                )
            }))
        };
        assert_eq!(named(&socket(0)), STALLED);
        assert!(socket(1).is_empty());
    }
}
