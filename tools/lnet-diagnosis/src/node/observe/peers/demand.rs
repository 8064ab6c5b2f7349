// SPDX-License-Identifier: MIT OR Apache-2.0

//! Whether anything waits for a peer. LNet itself pings one that is off, for ever.

use lnet_sysfs::{Nid, PeerNi};

use super::peer::Peer;
use crate::limits::{ONE_REQUEST, RECOVERY_BYTES};
use crate::model::levels::{in_flight, is_router, is_unhealthy};
use crate::model::system::{Host, Role};
use crate::node::rules::Rule;
use crate::node::window::evidence::{Refusal, Stage};

impl Peer<'_> {
    /// A client needs its servers and its gateways at all times. Other nodes need a peer only while they ask for it.
    pub fn is_waited_for(&self) -> bool {
        let is_client =
            Host::of(self.window.last()).is_some_and(|host| host.role == Some(Role::Client));
        is_client
            || self.is_gateway
            || self.has(Rule::StalledConnection)
            || self
                .waits
                .iter()
                .any(|wait| matches!(wait.stage, Stage::Discovery | Stage::Reply))
            || self.rails.iter().any(|nid| self.is_asked_for(*nid))
    }

    /// Whether more is sent to the NID than LNet's own recovery pings.
    fn is_asked_for(&self, nid: Nid) -> bool {
        let peer_ni = self.window.peer_ni(nid);
        let pings = peer_ni
            .filter(|ni| is_in_recovery(ni))
            .map(recovery_pings_in_a_minute);
        let waits = self.window.evidence().waits_for(nid);
        let waits_beyond_pings = match pings {
            // A connect to an absent host can hang, and an RPC would wait for discovery or for its reply.
            None if self.window.has_never_heard(nid) => {
                peer_ni.and_then(in_flight) > Some(ONE_REQUEST)
            }
            None => {
                self.waits.iter().any(|wait| wait.nid == nid)
                    || self.has(Rule::PeerCredits)
                    || waits.iter().any(|wait| wait.stage == Stage::Connection)
                        && self.has(Rule::PeerUnreachable)
                        && !self.failures.is_empty()
            }
            Some(_) => {
                peer_ni.and_then(in_flight) > Some(1)
                    || waits.iter().any(|wait| wait.bytes > Some(RECOVERY_BYTES))
            }
        };
        let failures = self
            .standing_failures()
            .filter(|failure| failure.nid == nid && failure.is_recent(self.window));
        let sends = self.window.limits.sends;
        let (attempts, is_refused) = failures.fold((0u64, false), |(sum, is_refused), failure| {
            (
                sum.saturating_add(failure.attempts),
                is_refused || failure.refusal != Refusal::None,
            )
        });
        // One message alone is sent that often to a NID that does not answer.
        let least = if is_refused { 2 } else { sends.max(2) };
        let rise = self.window.rise_of(nid);
        let keeps_failing = attempts >= pings.unwrap_or(0) + least
            || u64::from(rise.failures) >= u64::from(rise.recovery_pings) + sends.max(2);
        // LNet pushes its own changes to every peer that it has discovered, and repeats that.
        let is_discovery = pings.is_some()
            && peer_ni
                .is_some_and(|ni| ni.discovery_error() < Some(0) && ni.discovery_error().is_some());
        waits_beyond_pings
            || keeps_failing && !is_discovery
            || is_router(self.window.last()) && rise.dropped > 0
    }
}

fn is_in_recovery(peer_ni: &PeerNi) -> bool {
    match peer_ni.in_recovery() {
        Some(1..) => true,
        // It is off the queue while its ping is made.
        _ => is_unhealthy(peer_ni.health_value()) && peer_ni.last_alive() != Some(0),
    }
}

/// At most. LNet doubles the time to the next with each, from one second.
fn recovery_pings_in_a_minute(peer_ni: &PeerNi) -> u64 {
    match peer_ni.ping_count().unwrap_or(0) {
        count @ ..=6 => count + 1,
        _ => 2,
    }
}
