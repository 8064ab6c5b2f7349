// SPDX-License-Identifier: MIT OR Apache-2.0

//! Peers to which no connection comes about.

use std::collections::BTreeMap;
use std::io;

use lnet_sysfs::{LndPeer, Nid};

use crate::diagnosis::finding::{Finding, Severity, Subject};
use crate::diagnosis::window::Window;
use crate::model::levels::is_positive;

pub fn races(window: &Window) -> Vec<Finding> {
    let racing =
        window.persistent(|pair: &LndPeer| is_unconnected(pair) && is_positive(pair.races()));
    let findings = racing.filter_map(|track| {
        let &LndPeer { peer, local, .. } = track.last();
        let races = track.last().races()?;
        Some(Finding {
            severity: Severity::Warning,
            subject: Subject::Path { peer, local },
            size: races,
            evidence: format!(
                "No connection for {:.1} s. The peer's attempts were refused {races} times in favour of ours, which has not finished.",
                window.seconds()
            ),
            remedy: format!(
                "Check that each end can reach the other. Deleting the peer lets a new attempt begin, \
                 but fails the sends that wait for it, and LNet can lower the local NI's health for each. \
                 To delete it: lnetstat peer del --prim_nid {}",
                primary_of(window, peer)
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
        if let Some(waiting) = pair.waiting_msgs().filter(|_| !is_racing) {
            let evidence = format!(
                "No connection for {:.1} s, with {waiting} waiting to be sent.",
                window.seconds()
            );
            paths.insert((pair.peer, pair.local), (waiting, evidence));
        }
    }
    for ((peer, local), (failures, errno)) in failures(window) {
        if window
            .samples()
            .all(|sample| sample.conns_of(peer, local).is_empty())
        {
            let error = errno.map_or("the error is not known".into(), |errno| {
                io::Error::from_raw_os_error((errno as i32).saturating_neg()).to_string()
            });
            let evidence = format!(
                "No connection for {:.1} s, and {failures} attempts failed: {error}.",
                window.seconds()
            );
            paths.insert((peer, local), (failures, evidence));
        }
    }
    let findings = paths.into_iter().map(|((peer, local), (size, evidence))| Finding {
        severity: Severity::Warning,
        subject: Subject::Path { peer, local },
        size,
        evidence,
        remedy: format!(
            "If lnetstat events shows the failures as passive, this node refused them, and its kernel log says why. \
             Otherwise check that the peer is up and has LNet configured with this NID: lnetctl ping {peer}"
        ),
    });
    findings.collect()
}

/// For each peer and local NID that had errors within the window: how many, and the last.
fn failures(window: &Window) -> BTreeMap<(Nid, Nid), (u64, Option<i64>)> {
    let mut failures = BTreeMap::<_, (u64, Option<i64>)>::new();
    for (pair, change) in window
        .intervals()
        .flat_map(|interval| interval.failed_peers())
    {
        if let Some(errors @ 1..) = change.rise(LndPeer::ERRORS) {
            let (count, errno) = failures.entry((pair.peer, pair.local)).or_default();
            *count = count.saturating_add(errors);
            *errno = pair.last_error();
        }
    }
    failures
}

fn is_unconnected(pair: &LndPeer) -> bool {
    pair.active_conns() == Some(0)
}

fn primary_of(window: &Window, nid: Nid) -> Nid {
    let peer_ni = window
        .last()
        .peer_nis
        .iter()
        .find(|peer_ni| peer_ni.nid == nid);
    peer_ni.map_or(nid, |peer_ni| peer_ni.primary)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnosis::finding::named;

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
                .contains("4 attempts failed: Connection refused")
        );
        assert!(failing(0, "").is_empty());
        assert!(failing(1, "ko2iblnd/conn peer_nid=B2 local_nid=A id=1").is_empty());
    }
}
