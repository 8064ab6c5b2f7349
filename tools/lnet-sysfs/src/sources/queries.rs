// SPDX-License-Identifier: MIT OR Apache-2.0

//! Questions that LNet answers apart from a sample. All need root, and none needs the module.

use std::time::Duration;

use crate::sources::ioctl::{Distance, ListedConn, Lnet};
use crate::sources::modules::is_unloaded;
use crate::stock::{Lnetctl, Pinged};
use crate::{Error, Net, Nid, Release, Result, Source};

impl Source {
    /// The connections as the stock `lctl conn_list` has them, and warnings of those that are left out.
    ///
    /// The LND walks its table once for each, so this is not for repeated samples.
    pub fn listed_connections(&self) -> Result<(Vec<ListedConn>, Vec<String>)> {
        self.listed_connections_on(None)
    }

    /// The same, but with a net it asks for no other.
    pub fn listed_connections_on(
        &self,
        net: Option<Net>,
    ) -> Result<(Vec<ListedConn>, Vec<String>)> {
        self.lnet("listing connections")?.connections(net)
    }

    /// How LNet would reach each NID; `None` where no NI and no route leads to its net.
    pub fn distances(&self, nids: &[Nid]) -> Result<Vec<Option<Distance>>> {
        let mut lnet = self.lnet("asking for a distance")?;
        nids.iter().map(|nid| lnet.distance(*nid)).collect()
    }

    /// The release of a configured LNet, by the sizes of its structs.
    pub fn release(&self) -> Result<Release> {
        Ok(self.lnet("asking for the release")?.release)
    }

    /// Pings `target` from the NI `source` with the stock `lnetctl`, and waits for the time limit.
    pub fn ping(&self, target: Nid, source: Nid) -> Result<Pinged> {
        self.require_live("a ping")?;
        // After its timeout a ping still waits for the LND to give the message up.
        let limit = self.time_limit();
        match Lnetctl::within(limit + Duration::from_secs(2)).ping(target, source, limit) {
            Err(Error::NoAnswer(_)) => Ok(Pinged::Failure(format!("no answer within {limit:?}"))),
            pinged => pinged,
        }
    }

    fn lnet(&self, action: &'static str) -> Result<Lnet> {
        self.require_live(action)?;
        match Lnet::open(self.time_limit()) {
            Ok(Some(lnet)) => Ok(lnet),
            Ok(None) if is_unloaded() => Err(Error::NoLnet),
            Ok(None) => Err(Error::NoIoctls),
            Err(Error::NotPermitted(_)) => Err(Error::NotPermitted(action)),
            Err(error) => Err(error),
        }
    }
}
