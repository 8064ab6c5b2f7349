// SPDX-License-Identifier: MIT OR Apache-2.0

//! Settings that do not fit each other, the device or the peers.

use std::collections::BTreeMap;

use lnet_sysfs::{Ni, Sample};

use crate::causes::Severity;
use crate::model::levels::{count, error_words, or_unknown, total};
use crate::node::finding::{Finding, Size, Subject};
use crate::node::window::Window;
use crate::node::window::evidence::Refusal;

/// What `kiblnd_send_wrs` reserves for each credit: the message, 257 fragments, and two to
/// register and invalidate memory.
const WORK_REQUESTS_PER_CREDIT: u64 = 260;

const DEFAULT_PEER_CREDITS: u64 = 8;

pub fn work_requests(window: &Window) -> Vec<Finding> {
    let findings = window.last().nis.iter().filter_map(|ni| {
        if let Some(finding) = refused_by_the_device(window, ni) {
            return Some(finding);
        }
        let (credits, depth) = (count(ni.peer_credits())?, deepest_queue(ni)?);
        (credits > depth).then(|| Finding {
            severity: Severity::Warning,
            subject: Subject::Ni(ni.nid),
            size: Size::Count(credits - depth),
            evidence: format!(
                "peer_credits {credits} needs {} work requests, and the device allows {}, so connections get a queue depth of {depth}.",
                credits.saturating_mul(WORK_REQUESTS_PER_CREDIT),
                or_unknown(ni.max_qp_wr())
            ),
            remedy: format!("Set peer_credits to {depth}, and raise conns_per_peer if more must be in flight."),
        })
    });
    findings.collect()
}

/// ko2iblnd asks for fewer work requests if it must, but not for a smaller completion queue.
fn refused_by_the_device(window: &Window, ni: &Ni) -> Option<Finding> {
    let credits = count(ni.peer_credits()).filter(|credits| *credits > DEFAULT_PEER_CREDITS)?;
    let failure = window.evidence().failures().find(|failure| {
        failure.local == ni.nid
            && failure.refusal == Refusal::Resources
            && failure.is_recent(window)
    });
    let error = error_words(failure?.errno?).filter(|_| ni.nid.net().lnd() == Some("ko2iblnd"))?;
    Some(Finding {
        severity: Severity::Critical,
        subject: Subject::Ni(ni.nid),
        size: Size::Count(credits),
        evidence: format!(
            "Connections fail here before anything is sent: {error}. With peer_credits {credits}, each needs a completion queue of over {} entries.",
            credits.saturating_mul(WORK_REQUESTS_PER_CREDIT)
        ),
        remedy: "Lower peer_credits until that fits max_cqe of `ibv_devinfo -v`. If it fits, the node is short of memory; dmesg says which.".into(),
    })
}

fn deepest_queue(ni: &Ni) -> Option<u64> {
    let limit = count(ni.max_qp_wr()).filter(|limit| *limit > 0)?;
    Some(limit / WORK_REQUESTS_PER_CREDIT)
}

/// One finding for a peer NID, however many connections it has.
pub fn mismatched_peer_credits(window: &Window) -> Vec<Finding> {
    let sample = window.last();
    let shallow = sample.conns.iter().filter_map(|conn| {
        let ni = sample.ni(conn.local)?;
        let (credits, depth) = (count(ni.peer_credits())?, conn.queue_depth()?);
        (depth < credits.min(deepest_queue(ni).unwrap_or(credits)))
            .then_some((conn.peer, (depth, credits)))
    });
    let findings = shallow.collect::<BTreeMap<_, _>>().into_iter().map(|(peer, (depth, credits))| Finding {
        severity: Severity::Notice,
        subject: Subject::Peer(peer),
        size: Size::Count(credits - depth),
        evidence: format!("Its connections have a queue depth of {depth}, and peer_credits here is {credits}."),
        remedy: "None: the ends agree on the smaller. For a deeper queue, raise peer_credits on the peer.".into(),
    });
    findings.collect()
}

pub fn concurrent_sends(window: &Window) -> Vec<Finding> {
    let findings = window.last().nis.iter().filter_map(|ni| {
        let (credits, sends) = (count(ni.peer_credits())?, ni.lnd_concurrent_sends()?);
        (1..credits).contains(&sends).then(|| Finding {
            severity: Severity::Notice,
            subject: Subject::Ni(ni.nid),
            size: Size::Count(credits - sends),
            evidence: format!("concurrent_sends {sends} is below peer_credits {credits}, so a connection cannot post all that it has credits for."),
            remedy: "Leave concurrent_sends at 0, which follows peer_credits.".into(),
        })
    });
    findings.collect()
}

/// Clients ping all at once, and each ping takes a small buffer.
pub fn router_sizing(window: &Window) -> Vec<Finding> {
    let sample = window.last();
    let small_pools = sample
        .router_pools
        .iter()
        .filter(|pool| pool.pool == "small");
    let buffers = total(small_pools.map(|pool| count(pool.nbuffers())));
    let Some((buffers, claims)) = buffers.zip(buffer_claims(sample)) else {
        return Vec::new();
    };
    let peers = sample.peers().count() as u64;
    let finding = (buffers > 0 && buffers < claims.max(peers)).then(|| Finding {
        severity: if buffers < peers { Severity::Warning } else { Severity::Notice },
        subject: Subject::Node,
        size: Size::None,
        evidence: format!("The router has {buffers} small buffers for {peers} peers, whose credits let them take {claims}."),
        remedy: format!("Each buffer costs one page: lnetctl set small_buffers {}", claims.max(peers)),
    });
    finding.into_iter().collect()
}

/// How many buffers all peers together may hold.
fn buffer_claims(sample: &Sample) -> Option<u64> {
    let allowance = |ni: &Ni| match count(ni.peer_buffer_credits()) {
        Some(0) => count(ni.peer_credits()),
        credits => credits,
    };
    let allowances: BTreeMap<_, _> = sample
        .nis
        .iter()
        .map(|ni| (ni.nid.net(), allowance(ni)))
        .collect();
    let claims = sample
        .peer_nis
        .iter()
        .filter_map(|peer_ni| allowances.get(&peer_ni.nid.net()));
    total(claims.copied())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::node::finding::named;

    fn node(ni: &str, queue_depth: u64) -> Window {
        Window::steady(&format!(
            "ni local_nid=A max_qp_wr=16351 {ni}
             ko2iblnd/conn peer_nid=B local_nid=A id=1 queue_depth={queue_depth}
             ko2iblnd/conn peer_nid=B local_nid=A id=2 queue_depth={queue_depth}"
        ))
    }

    #[test]
    fn the_device_limits_peer_credits() {
        let findings = work_requests(&node("peer_credits=63", 62));
        assert_eq!(named(&findings), ["warning: NI 10.0.0.1@o2ib"]);
        assert!(findings[0].remedy.starts_with("Set peer_credits to 62,"));
        assert!(work_requests(&node("peer_credits=62", 62)).is_empty());
    }

    #[test]
    fn a_shallow_queue_names_the_peer_unless_our_device_is_the_cause() {
        assert_eq!(
            named(&mismatched_peer_credits(&node("peer_credits=32", 8))),
            ["notice: peer 10.0.1.1@o2ib"]
        );
        assert!(mismatched_peer_credits(&node("peer_credits=32", 32)).is_empty());
        assert!(mismatched_peer_credits(&node("peer_credits=128", 62)).is_empty());
    }

    #[test]
    fn few_concurrent_sends_are_noted() {
        let with = |sends: u64| {
            concurrent_sends(&node(
                &format!("peer_credits=32 lnd_concurrent_sends={sends}"),
                32,
            ))
        };
        assert_eq!(named(&with(31)), ["notice: NI 10.0.0.1@o2ib"]);
        assert!(with(32).is_empty());
    }

    #[test]
    fn small_buffers_are_held_against_the_peers() {
        let router = |buffers: u64| {
            router_sizing(&Window::steady(&format!(
                "ni local_nid=A peer_credits=8 peer_buffer_credits=0
                 router_pool cpt=0 pool=small nbuffers={buffers}
                 router_pool cpt=0 pool=tiny nbuffers=2048
                 peer_ni primary_nid=B peer_nid=B
                 peer_ni primary_nid=C peer_nid=C"
            )))
        };
        assert_eq!(named(&router(1)), ["warning: this node"]);
        assert_eq!(named(&router(15)), ["notice: this node"]);
        assert!(router(16).is_empty());
    }
}
