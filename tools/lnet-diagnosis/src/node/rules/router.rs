// SPDX-License-Identifier: MIT OR Apache-2.0

//! Messages that wait on a router for a buffer.

use lnet_sysfs::{Nid, PeerNi, RouterPool, Sample};

use super::credits::drains_soon;
use crate::causes::Severity;
use crate::model::levels::{is_starved, or_unknown, waiting_for};
use crate::node::finding::{Finding, Size, Subject};
use crate::node::window::Window;

pub fn empty_pool(window: &Window) -> Vec<Finding> {
    let has_run_out =
        |pool: &&RouterPool| is_starved(pool.min_credits()) || is_starved(pool.credits());
    let findings = window.last().router_pools.iter().filter(has_run_out).filter_map(|pool| {
        let track = window.track(pool)?;
        let size = waiting_for(pool.min_credits()).max(waiting_for(pool.credits()))?;
        let (waiting, most) = (or_unknown(waiting_for(pool.credits())), or_unknown(waiting_for(pool.min_credits())));
        let lows = waiting_for(track.first().min_credits()).zip(waiting_for(pool.min_credits()));
        let (severity, state) = if track.always(|pool| is_starved(pool.credits())) {
            (Severity::Critical, format!("were all in use for {:.1} s, and {waiting} messages wait", window.seconds()))
        } else if lows.is_some_and(|(before, now)| now > before) || !track.always(|pool| !is_starved(pool.credits())) {
            (Severity::Warning, format!("ran out just now; at worst {most} messages waited"))
        } else {
            (Severity::Notice, format!("have run out in the past; at worst {most} messages waited"))
        };
        let enlarge = format!("the pool: lnetctl set {}_buffers COUNT", pool.pool);
        Some(Finding {
            severity,
            subject: Subject::Pool { pool: pool.pool.clone(), cpt: pool.cpt },
            size: Size::Count(size),
            evidence: format!("The {} buffers {state}.", or_unknown(pool.nbuffers())),
            remedy: match most_blocked(window.last()) {
                Some(peer) => format!("Look at {peer} first: messages that wait to be sent to it hold buffers. Then enlarge {enlarge}"),
                None => format!("Enlarge {enlarge}"),
            },
        })
    });
    findings.collect()
}

/// The peer with the longest queue, for a credit or for a connection.
pub fn most_blocked(sample: &Sample) -> Option<Nid> {
    let for_credit = sample
        .peer_nis
        .iter()
        .filter_map(|peer_ni| Some((waiting_for(peer_ni.available_tx_credits())?, peer_ni.nid)));
    let for_connection = sample
        .lnd_peers
        .iter()
        .filter_map(|pair| Some((pair.waiting_msgs()?, pair.peer)));
    let (queue, nid) = for_credit.chain(for_connection).max()?;
    (queue > 0).then_some(nid)
}

pub fn peer_starvation(window: &Window) -> Vec<Finding> {
    let starved = window.persistent(|peer_ni: &PeerNi| is_starved(peer_ni.available_rtr_credits()));
    let findings = starved.filter_map(|track| {
        let queue = track.mean(PeerNi::AVAILABLE_RTR_CREDITS)?.unsigned_abs();
        Some(Finding {
            severity: match drains_soon(window, queue, track.rise(PeerNi::RECV_COUNT)) {
                true => Severity::Notice,
                false => Severity::Warning,
            },
            subject: Subject::Peer(track.last().nid),
            size: Size::Count(queue),
            evidence: format!("It held all the router buffers that one peer may, and on average {queue} more of its messages waited."),
            remedy: "If the pools have buffers to spare and the next hop keeps up, raise peer_buffer_credits.".into(),
        })
    });
    findings.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::node::finding::named;

    fn pool(credits: [i64; 5], minimum: [i64; 5]) -> Vec<Finding> {
        empty_pool(&Window::of(|second| {
            format!(
                "router_pool cpt=1 pool=small nbuffers=64 credits=64 min_credits=3
                 router_pool cpt=1 pool=large nbuffers=4 credits={} min_credits={}
                 peer_ni primary_nid=B peer_nid=B available_tx_credits=8
                 peer_ni primary_nid=C peer_nid=C available_tx_credits=-2",
                credits[second as usize], minimum[second as usize]
            )
        }))
    }

    #[test]
    fn an_empty_pool_is_critical_and_the_blocked_peer_is_named() {
        let findings = pool([-9; 5], [-9; 5]);
        assert_eq!(named(&findings), ["critical: large router buffers, CPT 1"]);
        assert!(
            findings[0]
                .remedy
                .starts_with("Look at 10.0.2.1@o2ib first")
        );
    }

    #[test]
    fn running_out_for_a_moment_warns() {
        for findings in [
            pool([4; 5], [-9, -9, -12, -12, -12]),
            pool([4, -1, 4, 4, 4], [-9; 5]),
        ] {
            assert_eq!(named(&findings), ["warning: large router buffers, CPT 1"]);
        }
    }

    #[test]
    fn an_old_low_water_mark_is_no_alarm() {
        assert_eq!(
            named(&pool([4; 5], [-9; 5])),
            ["notice: large router buffers, CPT 1"]
        );
        assert!(pool([0; 5], [0; 5]).is_empty());
    }

    #[test]
    fn a_peer_over_its_share_of_buffers_is_named() {
        let window = Window::steady(
            "peer_ni primary_nid=B peer_nid=B available_rtr_credits=0 min_rtr_credits=-5
             peer_ni primary_nid=C peer_nid=C available_rtr_credits=-1",
        );
        assert_eq!(
            named(&peer_starvation(&window)),
            ["warning: peer 10.0.2.1@o2ib"]
        );
    }
}
