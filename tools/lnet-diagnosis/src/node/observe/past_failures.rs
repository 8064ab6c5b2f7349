// SPDX-License-Identifier: MIT OR Apache-2.0

//! Signs in the events: an NI has failed with a peer, and is connected to it again.
//!
//! The messages that were lost leave the other end without replies, and this one without a symptom.

use std::collections::{BTreeMap, HashMap};

use lnet_sysfs::EventKind;
use rustix::io::Errno;

use super::observation::Observation;
use crate::causes::{End, Kind, Severity};
use crate::limits::QUICK_RECONNECT;
use crate::model::levels::error_words;
use crate::node::finding::Subject;
use crate::node::window::Window;
use crate::node::window::evidence::{errno_of, is_lack_of_resources};

/// The last of each kind for each NI, as a server can have thousands.
pub fn of(window: &Window) -> impl Iterator<Item = Observation> {
    let (mut signs, mut timed_out) = (BTreeMap::new(), HashMap::new());
    let recent = window.events().filter_map(|event| {
        let time = (event.time()).filter(|time| window.age_of(*time) <= window.limits.recent)?;
        // LNet pings its own NIDs to restore their health.
        let peer = event
            .peer()
            .filter(|nid| window.last().ni(*nid).is_none())?;
        Some((event, event.local()?, peer, time))
    });
    for (event, local, peer, time) in recent {
        match (event.kind(), errno_of(event.errno())) {
            (Some(EventKind::Failure), Some(errno)) if is_lack_of_resources(errno) => {
                let error = event.errno().and_then(error_words).unwrap_or_default();
                let summary = format!("{local} could not set up a connection to {peer}: {error}.");
                signs.insert((local, Kind::DeviceLimit), (peer, summary));
            }
            // ko2iblnd's error for a send that the adapter has given up.
            (Some(EventKind::Close), Some(Errno::IO)) => {
                timed_out.insert((local, peer), (time + QUICK_RECONNECT, event.incarnation()));
            }
            (Some(EventKind::Connect), _)
                if timed_out
                    .remove(&(local, peer))
                    .is_some_and(|(limit, was)| time <= limit && was == event.incarnation()) =>
            {
                let summary = format!(
                    "A send from {local} to {peer} timed out, and they connected again at once: \
                     small packets pass."
                );
                signs.insert((local, Kind::LargeMessagesFail), (peer, summary));
            }
            _ => {}
        }
    }
    signs.retain(|(_, kind), (peer, _)| {
        *kind != Kind::LargeMessagesFail || !window.sends_large_messages(*peer)
    });
    signs.into_iter().map(|((local, kind), (peer, summary))| {
        let sign = Observation::new(
            window,
            kind,
            Subject::Ni(local),
            End::Local,
            Severity::Notice,
        );
        let mut sign = sign.saying(summary, kind.remedy(Some(peer)));
        sign.complaint.peer = vec![peer];
        sign
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixture::START;

    /// Each event is its age in seconds, and its type with its other fields.
    fn after(events: &[(u64, &str)]) -> Vec<Kind> {
        let lines = events.iter().enumerate().map(|(sequence, (age, rest))| {
            let time_ns = (START - age) * 1_000_000_000;
            format!(
                "event sequence={sequence} time_ns={time_ns} peer_nid=B local_nid=A type={rest}\n"
            )
        });
        let lines: String = lines.collect();
        let window = Window::of(|second| {
            if second == 0 {
                lines.clone()
            } else {
                String::new()
            }
        });
        of(&window).map(|sign| sign.complaint.cause).collect()
    }

    #[test]
    fn a_timeout_is_of_size_only_if_the_same_peer_connects_again_at_once() {
        let closed = (9, "close errno=-5 incarnation=7");
        let again = "connect incarnation=7";
        assert_eq!(after(&[closed, (8, again)]), [Kind::LargeMessagesFail]);
        assert!(after(&[closed, (6, again)]).is_empty());
        assert!(after(&[closed, (8, "connect incarnation=8")]).is_empty());
        assert!(after(&[(9, "close errno=0 incarnation=7"), (8, again)]).is_empty());
    }

    #[test]
    fn only_a_recent_lack_of_resources_is_a_sign() {
        assert_eq!(after(&[(9, "failure errno=-12")]), [Kind::DeviceLimit]);
        assert!(after(&[(70, "failure errno=-12")]).is_empty());
        assert!(after(&[(9, "failure errno=-113")]).is_empty());
    }
}
