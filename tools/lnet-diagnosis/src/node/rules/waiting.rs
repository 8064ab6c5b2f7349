// SPDX-License-Identifier: MIT OR Apache-2.0

//! Messages that wait too long: for a peer, for a service's buffer, or while an NI is deleted.

use std::collections::BTreeMap;
use std::time::Duration;

use lnet_sysfs::{Deletion, Node, Portal};

use crate::causes::{Kind, Severity};
use crate::limits::{LONG_DELETION, LONG_RPC, LONG_SERVICE_WAIT, LONG_THREAD_WAIT, STALL};
use crate::model::levels::or_unknown;
use crate::model::system::pressure::Pressure;
use crate::node::finding::{Finding, Size, Subject};
use crate::node::window::Window;
use crate::node::window::evidence::{Stage, Wait};

pub fn is_stalled(window: &Window, wait: &Wait) -> bool {
    let evidence = window.evidence();
    let is_connecting = || {
        let mut waits = evidence.waits_for(wait.nid).iter();
        waits.any(|wait| wait.stage == Stage::Connection)
            && evidence.failures_of(wait.nid).is_empty()
    };
    let has_other_rpcs = || {
        let rise = window.rise_of_peer(wait.nid);
        rise.received > rise.responses
    };
    let least = match wait.stage {
        Stage::Reply if has_other_rpcs() => LONG_RPC,
        Stage::Acknowledgement | Stage::Reception => window.limits.stall.mul_f64(0.95),
        _ if is_connecting() => window.limits.long_connect,
        _ => window.limits.stall.mul_f64(0.95),
    };
    wait.age >= least
}

/// For each NID and local NID, the earliest stage that the LND can see, or else the oldest wait.
pub fn no_answer(window: &Window) -> Vec<Finding> {
    let mut waits = BTreeMap::new();
    for wait in window.evidence().waits() {
        let rank = |wait: &Wait| (wait.local.is_some(), wait.stage != Stage::Credit, wait.age);
        if is_stalled(window, wait) {
            let known = waits.entry((wait.nid, wait.local)).or_insert(wait);
            *known = std::cmp::max_by_key(*known, wait, |wait| rank(wait));
        }
    }
    let has_path = |nid| {
        let mut later = waits.range((nid, None)..).skip(1);
        later.next().is_some_and(|((other, _), _)| *other == nid)
    };
    let waits = waits.values();
    let findings = waits
        .filter(|wait| wait.local.is_some() || !has_path(wait.nid))
        .map(|wait| {
            let what = match wait.stage {
                Stage::Discovery => "the peer's discovery",
                Stage::Credit => "the LND, and nothing was sent or received",
                Stage::Connection => "a connection",
                Stage::Acknowledgement => "the peer's adapter or TCP to acknowledge it",
                Stage::Reception => "the peer's LNet to take it in",
                Stage::Response => "its reply or acknowledgement",
                Stage::Reply => "the reply or the data of its RPC",
            };
            Finding {
                severity: Severity::Warning,
                subject: match wait.local {
                    Some(local) => Subject::Path {
                        peer: wait.nid,
                        local,
                    },
                    None => Subject::Peer(wait.nid),
                },
                size: Size::Time(wait.age),
                evidence: format!(
                    "A message has waited at least {:.1} s for {what}.",
                    wait.age.as_secs_f64()
                ),
                remedy: format!("lnetctl ping {}", wait.nid),
            }
        });
    findings.collect()
}

pub fn slow_service(window: &Window) -> Vec<Finding> {
    let findings = window.last().all::<Portal>().filter_map(|portal| {
        let age = portal.oldest_msg_ms().filter(|age| Duration::from_millis(*age) >= LONG_SERVICE_WAIT)?;
        Some(Finding {
            severity: if Duration::from_millis(age) >= LONG_RPC { Severity::Critical } else { Severity::Warning },
            subject: Subject::Portal(portal.portal()?),
            size: Size::Time(Duration::from_millis(age)),
            evidence: format!(
                "{} requests have arrived and wait for a buffer of the service, the oldest for {:.1} s.",
                or_unknown(portal.waiting_msgs()),
                age as f64 / 1000.0
            ),
            remedy: "The network has delivered them. Look for service threads that are stuck, in dmesg and on the storage, \
                     and at the service's req_buffers_max and threads_max.".into(),
        })
    });
    findings.collect()
}

pub fn starved_thread(window: &Window) -> Vec<Finding> {
    let wait = Pressure::of(window.last())
        .thread_wait_ms
        .map(Duration::from_millis);
    let finding = wait
        .filter(|wait| *wait >= LONG_THREAD_WAIT)
        .map(|wait| Finding {
            severity: Severity::Critical,
            subject: Subject::Node,
            size: Size::Time(wait),
            evidence: format!(
                "A thread of an LND has waited {:.1} s or more for a CPU.",
                wait.as_secs_f64()
            ),
            remedy: Kind::CpuStarved.remedy(None),
        });
    finding.into_iter().collect()
}

pub fn hung_shutdown(window: &Window) -> Vec<Finding> {
    let remedy = "Do not kill the command. `lnetstat queues show` names the oldest message and its peer; \
                  the wait ends when that message does. If there is none, only a reboot ends it.";
    let finding = |subject, size, evidence| Finding {
        severity: Severity::Critical,
        subject,
        size,
        evidence,
        remedy: remedy.into(),
    };
    let deletions = window.last().all::<Deletion>().filter_map(|deletion| {
        let age = Duration::from_millis(deletion.age_ms()?);
        let what = match deletion.waits_for() {
            Some("references") => "the messages that use it",
            Some("lnd") => "the LND to free its peers and connections",
            Some("peer_nis") => "peer NIs that are still in use",
            _ => "its messages or the LND",
        };
        let evidence = format!(
            "Its deletion has waited {:.1} s for {what}.",
            age.as_secs_f64()
        );
        let subject = Subject::Ni(deletion.nid(Deletion::LOCAL_NID.name())?);
        (age >= LONG_DELETION).then(|| finding(subject, Size::Time(age), evidence))
    });
    let mut findings: Vec<_> = deletions.collect();
    let is_stopping = |node: Option<&Node>| node.and_then(Node::lnet_state) == Some("stopping");
    if findings.is_empty()
        && window.length() >= STALL
        && window.samples().all(|sample| is_stopping(sample.node()))
    {
        let evidence = format!(
            "LNet has been stopping for {:.1} s or more.",
            window.seconds()
        );
        findings.push(finding(Subject::Node, Size::None, evidence));
    }
    findings
}
