// SPDX-License-Identifier: MIT OR Apache-2.0

//! Peers to which no connection comes about.

use std::collections::BTreeMap;

use lnet_sysfs::LndPeer;

use super::waiting::is_stalled;
use crate::causes::Severity;
use crate::model::levels::{error_words, is_positive};
use crate::node::finding::{Finding, Size, Subject};
use crate::node::window::Window;

pub fn races(window: &Window) -> Vec<Finding> {
    let racing =
        window.persistent(|pair: &LndPeer| is_unconnected(pair) && is_positive(pair.races()));
    let racing = racing.filter(|track| window.last().ni(track.last().peer).is_none());
    let findings = racing.filter_map(|track| {
        let &LndPeer { peer, local, .. } = track.last();
        let races = track.last().races()?;
        Some(Finding {
            severity: Severity::Warning,
            subject: Subject::Path { peer, local },
            size: Size::Count(races),
            evidence: format!(
                "No connection for {:.1} s. The peer's attempts were refused {races} times in favour of ours, which has not finished.",
                window.seconds()
            ),
            remedy: format!(
                "Check that each end can reach the other. Deleting the peer lets a new attempt begin, \
                 but fails the sends that wait for it, and LNet can lower the local NI's health for each. \
                 To delete it: lnetstat peer del --prim_nid {}",
                window.primary_of(peer)
            ),
        })
    });
    findings.collect()
}

/// An attempt either hangs, with messages waiting for it, or fails, and the LND forgets the peer.
pub fn unreachable_peer(window: &Window) -> Vec<Finding> {
    let mut paths = BTreeMap::new();
    let is_waiting = |pair: &LndPeer| is_unconnected(pair) && is_positive(pair.waiting_msgs());
    for track in window.persistent(is_waiting) {
        let pair = track.last();
        let is_racing = track.always(|pair| is_positive(pair.races()));
        // A first connection is given longer than the samples span.
        let mut waits = window.evidence().waits_for(pair.peer).iter();
        let is_in_time =
            pair.oldest_msg_ms().is_some() && !waits.any(|wait| is_stalled(window, wait));
        if let Some(waiting) = pair.waiting_msgs().filter(|_| !is_racing && !is_in_time) {
            let evidence = format!(
                "No connection for {:.1} s, with {waiting} waiting to be sent.",
                window.seconds()
            );
            paths.insert((pair.peer, pair.local), (waiting, evidence));
        }
    }
    for failure in window.evidence().failures() {
        let (peer, local) = (failure.nid, failure.local);
        let error = failure.errno.and_then(error_words);
        let error = error.unwrap_or("the error is not known".into());
        let ago = window.age_of(failure.time).as_secs();
        let (count, evidence) = match (failure.rise, failure.attempts) {
            _ if !failure.is_recent(window) => continue,
            _ if failure.was_connected => (
                1,
                format!("An error closed the connection {ago} s ago: {error}."),
            ),
            (rise @ 2.., _) => (
                rise,
                format!(
                    "No connection, and {rise} attempts failed in {:.1} s: {error}.",
                    window.seconds()
                ),
            ),
            (_, attempts) => (
                attempts,
                format!("No connection. The last attempt failed {ago} s ago: {error}."),
            ),
        };
        paths.insert((peer, local), (count, evidence));
    }
    paths.retain(|(peer, _), _| window.last().ni(*peer).is_none());
    let findings = paths
        .into_iter()
        .map(|((peer, local), (size, evidence))| Finding {
            severity: Severity::Warning,
            subject: Subject::Path { peer, local },
            size: Size::Count(size),
            evidence,
            remedy: format!("lnetctl ping --source {local} {peer}"),
        });
    findings.collect()
}

fn is_unconnected(pair: &LndPeer) -> bool {
    pair.active_conns() == Some(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::node::finding::named;

    const PATH: [&str; 1] = ["warning: peer 10.0.1.2@o2ib from 10.0.0.1@o2ib"];

    fn pair(fields: impl Fn(u64) -> String) -> Window {
        Window::of(|second| {
            format!(
                "peer_ni primary_nid=B peer_nid=B2\nko2iblnd/lnd_peer peer_nid=B2 local_nid=A {}",
                fields(second)
            )
        })
    }

    #[test]
    fn races_without_a_connection_are_named_once() {
        let window = pair(|second| {
            format!(
                "active_conns=0 connecting=1 waiting_msgs=1 races={}",
                second + 1
            )
        });
        assert_eq!(named(&races(&window)), PATH);
        assert!(
            races(&window)[0]
                .remedy
                .ends_with("--prim_nid 10.0.1.1@o2ib")
        );
        assert!(unreachable_peer(&window).is_empty());
    }

    #[test]
    fn a_race_that_was_won_is_nothing() {
        assert!(
            races(&pair(|second| format!(
                "active_conns={} races=1",
                second / 4
            )))
            .is_empty()
        );
    }

    #[test]
    fn messages_that_wait_throughout_make_a_peer_unreachable() {
        assert_eq!(
            named(&unreachable_peer(&pair(|_| {
                "active_conns=0 waiting_msgs=3".into()
            }))),
            PATH
        );
        assert!(
            unreachable_peer(&pair(|second| format!(
                "active_conns=0 waiting_msgs={}",
                second / 3
            )))
            .is_empty()
        );
    }

    #[test]
    fn failures_count_while_they_go_on_and_nothing_connects() {
        let failing = |step: u64, conn: &str| {
            unreachable_peer(&Window::of(|second| {
                format!(
                    "ko2iblnd/failed_peer peer_nid=B2 local_nid=A last_error=-111 errors={}\n{conn}",
                    9 + second * step
                )
            }))
        };
        assert_eq!(named(&failing(1, "")), PATH);
        assert!(
            failing(1, "")[0]
                .evidence
                .contains("4 attempts failed in 4.0 s: Connection refused")
        );
        assert!(failing(0, "").is_empty());
        assert!(failing(1, "ko2iblnd/conn peer_nid=B2 local_nid=A id=1").is_empty());
    }
}
