// SPDX-License-Identifier: MIT OR Apache-2.0

//! A complaint, with what only this node's own report shows of it.

use std::time::SystemTime;

use lnet_sysfs::Nid;

use crate::causes::{End, Kind, Severity};
use crate::node::finding::Subject;
use crate::node::window::Window;
use crate::view::{Complaint, milliseconds};

#[derive(Clone)]
pub struct Observation {
    pub complaint: Complaint,
    pub object: Subject,
    /// When a peer was last heard.
    pub since: Option<SystemTime>,
    /// Two or three words for the first line.
    pub detail: &'static str,
    /// What the loss of the peer means to this node.
    pub consequence: &'static str,
}

impl Observation {
    pub fn new(window: &Window, kind: Kind, object: Subject, end: End, severity: Severity) -> Self {
        let times = [window.first(), window.last()].map(|sample| milliseconds(sample.time));
        let peer = object.peer().filter(|_| !kind.harm().is_own_fault());
        Self {
            complaint: Complaint {
                moment: Some(times[1]),
                nid: object.local(),
                peer: peer.map_or(Vec::new(), |nid| all_nids(window, nid)),
                net: match object {
                    Subject::RemoteNet(net) => Some(net),
                    _ => None,
                },
                ..Complaint::new(kind, severity, end, times)
            },
            object,
            since: None,
            detail: "",
            consequence: "",
        }
    }

    /// Without a summary it has that of its first symptom. Without a remedy it has that of its cause.
    pub fn saying(mut self, summary: impl Into<String>, remedy: impl Into<String>) -> Self {
        (self.complaint.summary, self.complaint.remedy) = (summary.into(), remedy.into());
        self
    }

    pub fn is_alarm(&self) -> bool {
        self.complaint.severity > Severity::Notice
    }
}

/// The NID, and then its peer's others.
pub fn all_nids(window: &Window, nid: Nid) -> Vec<Nid> {
    let nis = window.last().peer(window.primary_of(nid)).iter();
    let others = nis.map(|ni| ni.nid).filter(|other| *other != nid);
    [nid].into_iter().chain(others).collect()
}
