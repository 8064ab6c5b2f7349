// SPDX-License-Identifier: MIT OR Apache-2.0

//! Tells the kinds of trouble with one peer apart, by how far messages come and what the errors say.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use lnet_sysfs::Nid;
use rustix::io::Errno;

use super::peer::Peer;
use crate::causes::{End, Harm, Kind, Severity};
use crate::limits::{OVERDUE, SMALLEST_MTU, STALL};
use crate::model::levels::in_flight;
use crate::model::levels::{error_words, is_positive, is_unhealthy};
use crate::model::system::{Host, Role};
use crate::node::finding::Size;
use crate::node::rules::slow::has_late_rpc;
use crate::node::rules::waiting::is_stalled;
use crate::node::rules::{Rule, Symptom};
use crate::node::window::evidence::{Failure, Refusal, Stage};

pub struct Verdict {
    pub kind: Kind,
    /// The primary NID, or the one NID that has the trouble.
    pub nid: Nid,
    pub end: End,
    pub severity: Severity,
    pub is_gateway: bool,
    /// The NID to try, and from where.
    pub tried: (Nid, Option<Nid>),
    /// The one NI of this node that has the trouble.
    pub local: Option<Nid>,
    /// The rails that are known to fail, and all that this node has a net for.
    pub rails: (usize, usize),
    pub last_heard: Option<SystemTime>,
    pub is_heard: bool,
    pub longest_wait: Option<Duration>,
    /// Of a reject.
    pub reason: String,
}

impl Peer<'_> {
    /// `None` leaves the symptoms to speak for themselves. `short_lived` has the local NIDs of each peer NID
    /// whose connections time out.
    pub fn judge(&self, short_lived: &HashMap<Nid, Vec<Nid>>) -> Option<Verdict> {
        let mut races = self
            .symptoms
            .iter()
            .filter(|it| it.rule == Rule::ConnectionRaces);
        if let Some(nid) = races.find_map(|it| it.finding.subject.peer()) {
            let verdict = self.verdict(Kind::ConnectionRace, End::Unknown, Severity::Warning);
            return Some(Verdict { nid, ..verdict });
        }
        let failing: Vec<_> = self
            .rails
            .iter()
            .copied()
            .filter(|nid| self.is_failing(*nid))
            .collect();
        let verdict = (self.refused())
            .or_else(|| self.only_small_messages_pass(short_lived))
            .or_else(|| self.hung())
            .or_else(|| self.silent(&failing))
            .or_else(|| self.on_a_rail(&failing))
            .or_else(|| self.while_connected());
        verdict.or_else(|| {
            let is_past =
                |symptom: &&Symptom| matches!(symptom.rule, Rule::Health | Rule::PeerUnreachable);
            // Nothing is sent straight to a NID on another net, so its health can stay low for good.
            let is_remote = |symptom: &&Symptom| {
                let nid = symptom.finding.subject.peer();
                nid.is_some_and(|nid| !self.rails.contains(&nid))
            };
            let is_known =
                self.is_heard || !self.failures.is_empty() || self.symptoms.iter().all(is_remote);
            (is_known && self.symptoms.iter().all(is_past))
                .then(|| self.verdict(Kind::Recovering, End::Peer, Severity::Notice))
        })
    }

    fn verdict(&self, kind: Kind, end: End, severity: Severity) -> Verdict {
        let wait = self
            .waits
            .iter()
            .max_by_key(|wait| (wait.local.is_some(), wait.age));
        let tried = (wait.map(|wait| (wait.nid, wait.local))).or(self
            .failures
            .first()
            .map(|failure| (failure.nid, Some(failure.local))));
        Verdict {
            kind,
            nid: self.primary,
            end: if self.is_gateway && end == End::Peer {
                End::Gateway
            } else {
                end
            },
            severity,
            is_gateway: self.is_gateway,
            tried: tried.unwrap_or((self.primary, None)),
            local: self
                .only_local()
                .filter(|_| kind.harm() == Harm::Silence || end == End::Path),
            rails: (0, self.rails.len()),
            last_heard: self.last_heard(),
            is_heard: self.is_heard,
            longest_wait: self.waits.iter().map(|wait| wait.age).max(),
            reason: String::new(),
        }
    }

    /// A server outlives its clients, and a node outlives one of its gateways.
    fn severity_of_loss(&self) -> Severity {
        let is_server =
            Host::of(self.window.last()).is_some_and(|host| host.role == Some(Role::Server));
        match self.is_gateway {
            true if self
                .window
                .evidence()
                .has_spare_gateway(self.primary, |_| true) =>
            {
                Severity::Warning
            }
            false if is_server => Severity::Warning,
            _ => Severity::Critical,
        }
    }

    fn refused(&self) -> Option<Verdict> {
        let recent = self.failures.iter().filter(|failure| {
            failure.is_recent(self.window) && !self.window.has_connected_since(failure)
        });
        let failure = recent.max_by_key(|failure| failure.time)?;
        let (kind, end, reason) = match &failure.refusal {
            Refusal::ByThisNode(reason) => (Kind::RejectingPeer, End::Unknown, reason.clone()),
            Refusal::Resources => (
                Kind::DeviceLimit,
                End::Local,
                failure.errno.and_then(error_words)?,
            ),
            _ if self.window.last_heard(failure.nid) > Some(failure.time) => return None,
            Refusal::ByPeer(reason) => (Kind::ConnectRejected, End::Peer, reason.clone()),
            Refusal::NotListening if !self.is_heard && self.is_waited_for() => {
                (Kind::PeerLnetDown, End::Peer, String::new())
            }
            _ => return None,
        };
        let severity = match kind {
            // One that is starting or stopping refuses for a moment.
            Kind::ConnectRejected if self.last_heard().is_some() && !self.is_waited_for() => {
                return None;
            }
            Kind::PeerLnetDown => self.severity_of_loss(),
            _ => Severity::Warning,
        };
        let verdict = self.verdict(
            if self.is_gateway && kind == Kind::PeerLnetDown {
                Kind::GatewayDown
            } else {
                kind
            },
            end,
            severity,
        );
        Some(Verdict {
            nid: if kind == Kind::PeerLnetDown {
                self.primary
            } else {
                failure.nid
            },
            tried: (failure.nid, Some(failure.local)),
            rails: (self.rails.len(), self.rails.len()),
            reason,
            ..verdict
        })
    }

    fn only_small_messages_pass(&self, short_lived: &HashMap<Nid, Vec<Nid>>) -> Option<Verdict> {
        // Each type of message has a socket of its own.
        let mut large = self
            .waits_at(Stage::Acknowledgement)
            .filter(|wait| wait.bytes > Some(SMALLEST_MTU));
        let on_tcp = large.find(|wait| {
            let is_the_only_path = self.window.last().lnd_peers_of(wait.nid).len() == 1
                || wait
                    .local
                    .is_some_and(|local| !self.window.has_sibling(local));
            self.window.hears(wait.nid) && is_the_only_path
        });
        let is_connected = |nid: Nid| {
            self.window.hears(nid)
                || self.window.has_just_connected(nid)
                || self
                    .window
                    .last()
                    .lnd_peers_of(nid)
                    .iter()
                    .any(|pair| is_positive(pair.active_conns()))
        };
        let on_any = self.rails.iter().find(|nid| {
            short_lived.contains_key(nid)
                && is_connected(**nid)
                && (!self.window.sends_large_messages(**nid)
                    || self.waits.iter().any(|wait| wait.nid == **nid))
        });
        let nid = on_tcp.map(|wait| wait.nid).or(on_any.copied())?;
        let locals: Vec<_> = self
            .rails
            .iter()
            .filter_map(|nid| short_lived.get(nid))
            .flatten()
            .collect();
        let is_of_one_ni = locals.len() > 1 && locals.iter().all(|local| *local == locals[0]);
        Some(Verdict {
            nid,
            tried: (nid, None),
            local: is_of_one_ni
                .then(|| *locals[0])
                .filter(|local| self.window.has_sibling(*local))
                .or_else(|| self.only_local()),
            ..self.verdict(Kind::LargeMessagesFail, End::Path, Severity::Critical)
        })
    }

    fn hung(&self) -> Option<Verdict> {
        self.waits_at(Stage::Reception).next()?;
        let is_lost = self
            .waits_at(Stage::Acknowledgement)
            .chain(self.waits_at(Stage::Connection))
            .next()
            .is_some();
        (!self.is_heard && !is_lost)
            .then(|| self.verdict(Kind::PeerHung, End::Peer, Severity::Critical))
    }

    fn silent(&self, failing: &[Nid]) -> Option<Verdict> {
        let first_failing = failing
            .iter()
            .filter_map(|nid| self.window.last_heard(*nid))
            .max();
        // Another rail has answered since these stopped.
        let has_answered = first_failing
            .zip(self.last_heard())
            .is_some_and(|(theirs, any)| {
                any.duration_since(theirs).is_ok_and(|later| later > STALL)
            });
        if failing.is_empty() || self.is_heard || has_answered {
            return None;
        }
        let were_read = |nid: &Nid| {
            self.window
                .peer_ni(*nid)
                .is_none_or(|ni| in_flight(ni).is_some() && ni.recv_count().is_some())
        };
        if !self.is_waited_for() {
            return self
                .rails
                .iter()
                .all(were_read)
                .then(|| self.verdict(Kind::PeerOff, End::Peer, Severity::Notice));
        }
        let is_on_tcp = |nid: Nid| nid.net().lnd() == Some("ksocklnd");
        let hangs = self
            .waits_at(Stage::Connection)
            .any(|wait| is_on_tcp(wait.nid));
        let timed_out = |failure: &&Failure| {
            is_on_tcp(failure.nid)
                && !failure.was_connected
                && failure.errno == Some(-i64::from(Errno::TIMEDOUT.raw_os_error()))
        };
        let was_never_heard = self.last_heard().is_none()
            && self
                .window
                .peer_ni(self.primary)
                .is_none_or(|ni| ni.last_alive().is_some());
        if was_never_heard
            && (hangs || !self.failures.is_empty())
            && self.failures.iter().all(timed_out)
        {
            return Some(self.verdict(Kind::PortFiltered, End::Path, self.severity_of_loss()));
        }
        // Separate rails seldom fail together, and a gateway seldom shares the fault with another that is up.
        let has_spare = self.is_gateway
            && self
                .window
                .evidence()
                .has_spare_gateway(self.primary, |_| true);
        let is_likely =
            failing.len() > 1 && self.only_local().is_none() || has_spare && !was_never_heard;
        let end = if is_likely { End::Peer } else { End::Unknown };
        let kind = if self.is_gateway {
            Kind::GatewayDown
        } else {
            Kind::PeerDown
        };
        Some(Verdict {
            rails: (failing.len(), self.rails.len()),
            ..self.verdict(kind, end, self.severity_of_loss())
        })
    }

    fn on_a_rail(&self, failing: &[Nid]) -> Option<Verdict> {
        let still_fails = |nid: &&Nid| {
            let failures: Vec<_> = self
                .standing_failures()
                .filter(|failure| failure.nid == **nid)
                .collect();
            let waits = self.window.evidence().waits_for(**nid);
            let has_no_times = self
                .window
                .peer_ni(**nid)
                .is_some_and(|ni| ni.last_alive().is_none());
            let is_waiting = waits.iter().any(|wait| {
                wait.stage <= Stage::Acknowledgement
                    && (is_stalled(self.window, wait) || !failures.is_empty())
            });
            is_waiting
                || !failures.is_empty() && !self.waits.is_empty()
                || has_no_times && self.is_heard
                || failures.iter().any(|failure| {
                    !failure.was_connected && !self.window.has_restarted_since(failure)
                })
        };
        if let Some(&nid) = failing
            .iter()
            .find(still_fails)
            .filter(|_| failing.len() < self.rails.len())
        {
            let end = if self.window.has_never_heard(nid) {
                End::Unknown
            } else {
                End::Peer
            };
            return Some(Verdict {
                nid,
                tried: (nid, None),
                last_heard: self.window.last_heard(nid),
                rails: (failing.len(), self.rails.len()),
                ..self.verdict(Kind::PeerRailDown, end, Severity::Warning)
            });
        }
        let undelivered = self
            .waits_at(Stage::Connection)
            .chain(self.waits_at(Stage::Acknowledgement));
        let undelivered = undelivered.filter_map(|wait| Some((wait.nid, wait.local?)));
        let failed = self.failures.iter().filter(|failure| {
            let ni = self.window.last().ni(failure.local);
            failure.refusal == Refusal::None
                && failure.is_recent(self.window)
                && ni.is_some_and(|ni| {
                    self.window.receives_from_others(ni) == Some(false)
                        && (is_unhealthy(ni.health_value()) || !failure.was_connected)
                })
                && !self.window.has_connected_since(failure)
        });
        let mut paths = undelivered.chain(failed.map(|failure| (failure.nid, failure.local)));
        let (nid, local) = paths
            .find(|(nid, local)| self.window.hears(*nid) && self.window.has_sibling(*local))?;
        Some(Verdict {
            nid,
            tried: (nid, Some(local)),
            local: Some(local),
            ..self.verdict(Kind::PathDown, End::Path, Severity::Warning)
        })
    }

    /// Messages are delivered, to the peer or to its gateway.
    fn while_connected(&self) -> Option<Verdict> {
        let warn = |kind, end| self.verdict(kind, end, Severity::Warning);
        // What a gateway does not answer is mostly meant for a node behind it.
        let far_end = match self.is_delivered() {
            Some(false) if !self.rails.is_empty() => End::Path,
            _ if self.rails.is_empty() || self.is_gateway => End::Beyond,
            Some(_) => End::Peer,
            None => End::Unknown,
        };
        if self.waits_at(Stage::Discovery).next().is_some() {
            return Some(warn(Kind::DiscoveryStuck, far_end));
        }
        if self.has(Rule::Flapping) {
            return Some(warn(Kind::ConnectionFlapping, End::Unknown));
        }
        let slow = self
            .symptoms
            .iter()
            .filter(|symptom| symptom.rule == Rule::SlowPeer);
        let slowest = slow
            .clone()
            .filter_map(|symptom| match symptom.finding.size {
                Size::Time(time) => Some(time),
                _ => None,
            })
            .max();
        let unanswered = self
            .waits_at(Stage::Response)
            .chain(self.waits_at(Stage::Reply))
            .map(|wait| wait.age)
            .max();
        if unanswered.is_some_and(|age| slowest.is_none_or(|time| age > time * OVERDUE)) {
            let forwards =
                |other| self.window.hears(other) || self.window.rise_of_peer(other).received > 0;
            let is_the_only_one = self.is_gateway
                && !self.is_heard
                && self
                    .window
                    .evidence()
                    .has_spare_gateway(self.primary, forwards);
            let is_the_gateway = is_the_only_one && far_end == End::Beyond;
            return Some(warn(
                Kind::NoReply,
                if is_the_gateway {
                    End::Gateway
                } else {
                    far_end
                },
            ));
        }
        let slow: Vec<_> = slow
            .filter_map(|symptom| symptom.finding.subject.peer())
            .collect();
        let is_quick =
            |other: &Nid| !slow.contains(other) && self.window.rise_of(*other).received > 0;
        match slow[..] {
            [] => self
                .has(Rule::MessageLoss)
                .then(|| warn(Kind::Lossy, End::Path)),
            // An RPC names the primary NID, whichever rail it took.
            [nid]
                if !has_late_rpc(self.window, self.primary)
                    && self.rails.iter().any(is_quick)
                    && !self.is_gateway =>
            {
                Some(Verdict {
                    nid,
                    tried: (nid, None),
                    ..warn(Kind::RailSlow, End::Peer)
                })
            }
            _ => Some(warn(Kind::PeerSlow, far_end)),
        }
    }
}
