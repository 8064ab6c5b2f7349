// SPDX-License-Identifier: MIT OR Apache-2.0

//! Pings. LNet's ioctl for them cuts the long NIDs of an answer short.

use std::time::Duration;

use super::yaml::{self, Node};
use super::{Lnetctl, program};
use crate::{Error, Nid, Result};

/// What came of a ping.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pinged {
    /// The NIDs that the node says it has.
    Answer(Vec<Nid>),
    /// Why there was none, in LNet's words.
    Failure(String),
}

impl Lnetctl {
    pub(crate) fn ping(&self, target: Nid, source: Nid, wait: Duration) -> Result<Pinged> {
        let seconds = wait.as_secs_f64().ceil().to_string();
        let (source, target) = (source.to_string(), target.to_string());
        // 2.16 refuses a timeout without a source.
        let arguments = ["ping", "--timeout", &seconds, "--source", &source, &target];
        let document = match program::printed(&arguments, &self.output(&arguments)?) {
            Err(Error::Stock { reason, .. }) => return Ok(Pinged::Failure(reason)),
            printed => printed?,
        };
        let mut nids = Vec::new();
        let read = yaml::for_each(&document, &mut |_, peer| {
            let nis = peer.entries().iter().flat_map(|(_, value)| value.items());
            nids.extend(nis.filter_map(|ni| Nid::reported(ni.get("nid").and_then(Node::text)?)));
        });
        nids.retain(|nid| !nid.is_loopback());
        Ok(match read {
            Ok(()) if !nids.is_empty() || target == "0@lo" => Pinged::Answer(nids),
            _ => {
                Pinged::Failure(program::describe(&document).unwrap_or("it printed nothing".into()))
            }
        })
    }
}
