// SPDX-License-Identifier: MIT OR Apache-2.0

//! What a sample says of the parts that could not be read. These are fields of the node's record,
//! so that a recording keeps them.

use std::time::{Duration, SystemTime};

use crate::{Messages, Node, Object, Origin, Record, Sample, StatId};

pub(crate) const NO_PEERS: &str = "peers_unreadable";
pub(crate) const PARTIAL: &str = "partly_unreadable";
const NO_ANSWER: &str = "no_answer_ms";
/// A value of `lnet_state`.
pub(crate) const UNLOADED: &str = "unloaded";

impl Record {
    /// Without the values that stand in for unknown ones, if it has any. A snapshot cannot leave them out.
    #[inline]
    pub(crate) fn known_part(&self) -> Option<Self> {
        let is_cut_short = self.schema().object() == Object::Other
            && self.unsigned(Messages::TRACKERS_UNSEEN.name()) == Some(1);
        let count = Messages::AWAITED_RESPONSES.name();
        let unknown = match is_cut_short.then(|| self.unsigned(count))?? {
            0 => &[count, Messages::OLDEST_RESPONSE_MS.name()][..],
            _ => &[count],
        };
        let known = self
            .fields()
            .filter(|(field, _)| !unknown.contains(&&*field.name));
        Some(self.with_only(known))
    }
}

impl Sample {
    /// Stands for a reading that ended with [`Error::NoAnswer`](crate::Error::NoAnswer).
    pub fn unanswered(time: SystemTime, limit: Duration) -> Self {
        let waited = limit.as_millis().try_into().unwrap_or(i64::MAX);
        let node = Record::builder("node", "lnet")
            .gauge(NO_ANSWER, waited)
            .gauge(NO_PEERS, 1);
        Self::of(time, Origin::Stock, [node.build()])
    }

    /// How long LNet was waited for, if this is [`unanswered`](Self::unanswered).
    pub fn waited_in_vain(&self) -> Option<Duration> {
        self.node
            .as_ref()?
            .unsigned(NO_ANSWER)
            .map(Duration::from_millis)
    }

    /// Whether the `lnet` module was not loaded. LNet is then not [`configured`](Self::configured) either.
    pub fn is_unloaded(&self) -> bool {
        self.node
            .as_ref()
            .is_some_and(|node| node.text("lnet_state") == Some(UNLOADED))
    }

    /// Whether the peers could not be listed, so that an empty list says nothing.
    pub fn lacks_peers(&self) -> bool {
        self.has_flag(NO_PEERS)
    }

    /// Whether this is from the tree, and some peers or connections have no directory there.
    pub fn omits_peers(&self) -> bool {
        let of_node = self.node().into_iter();
        let of_node = of_node.flat_map(|node| [Node::peers_omitted(node), node.incomplete()]);
        let mut counts = of_node.chain(self.lnds().map(|lnd| lnd.peers_omitted()));
        self.origin == Origin::Tree && counts.any(|count| count > Some(0))
    }

    /// Whether the routes, some NIs, or the health of some peers could not be read.
    pub fn is_partial(&self) -> bool {
        self.lacks_peers() || self.has_flag(PARTIAL)
    }

    fn has_flag(&self, name: &str) -> bool {
        self.node
            .as_ref()
            .is_some_and(|node| node.unsigned(name) == Some(1))
    }
}

impl StatId {
    /// Whether a record that should have the field lacks it.
    ///
    /// That leaves out the loopback NI, and for a field of one LND the objects of others. A sample
    /// that has no such objects at all lacks nothing, unless it says that its peers could not be
    /// listed. There is always a node.
    pub fn is_missing_from(self, sample: &Sample) -> bool {
        if self.objects == [Object::Node.name()] && sample.node.is_none() {
            return true;
        }
        if sample.lacks_peers() && self.objects.contains(&Object::PeerNi.name()) {
            return true;
        }
        let records = self
            .objects
            .iter()
            .flat_map(|object| sample.records_of(object));
        records
            .filter(|record| record.get(self.name).is_none())
            .any(|record| self.applies_to(record))
    }

    /// Whether a record of its object should have the field.
    pub fn applies_to(self, record: &Record) -> bool {
        let schema = record.schema();
        let lnd = match record
            .nid("local_nid")
            .filter(|_| schema.object() == Object::Ni)
        {
            Some(nid) if nid.is_loopback() => return false,
            Some(nid) => nid.net().lnd(),
            None => Some(schema.module()),
        };
        self.lnds.is_empty() || lnd.is_some_and(|lnd| self.lnds.contains(&lnd))
    }
}
