// SPDX-License-Identifier: MIT OR Apache-2.0

//! What closing connections does to the messages on them, by a sample taken just before.

use lnet_sysfs::{Conn, LndPeer, Nid, Sample};

use lnet_diagnosis::model::levels::{queued_on, total};

pub struct Losses {
    /// Sends that are queued on a connection, or wait for one.
    queued: Option<u64>,
    /// Sends that ko2iblnd has posted, and that await completion.
    active: Option<u64>,
    /// Our attempts to connect, which go on.
    attempts: Option<u64>,
}

impl Losses {
    pub const UNKNOWN: Self = Self {
        queued: None,
        active: None,
        attempts: None,
    };

    /// For closing one connection, or with `siblings` all between its two NIDs.
    pub fn of_connection(sample: &Sample, id: u64, siblings: bool) -> Self {
        match sample.conns.iter().find(|conn| conn.id == id) {
            Some(conn) if siblings => Self::of(sample.conns_of(conn.peer, conn.local).iter(), &[]),
            Some(conn) => Self::of([conn].into_iter(), &[]),
            None => Self::UNKNOWN,
        }
    }

    /// For closing every connection to these NIDs.
    pub fn of_nids(sample: &Sample, nids: &[Nid]) -> Self {
        if !nids.iter().all(|&nid| shows_connections(sample, nid)) {
            return Self::UNKNOWN;
        }
        let pairs: Vec<_> = nids
            .iter()
            .flat_map(|&nid| sample.lnd_peers_of(nid))
            .collect();
        Self::of(
            sample.conns.iter().filter(|conn| nids.contains(&conn.peer)),
            &pairs,
        )
    }

    fn of<'a>(conns: impl Iterator<Item = &'a Conn> + Clone, pairs: &[&LndPeer]) -> Self {
        let waiting = pairs.iter().map(|pair| pair.waiting_msgs());
        let posting = conns
            .clone()
            .filter(|&conn| Conn::ACTIVE_TXS.id().applies_to(conn));
        Self {
            queued: total(conns.map(queued_on).chain(waiting)),
            active: total(posting.map(|conn| conn.active_txs())),
            attempts: total(pairs.iter().map(|pair| pair.connecting())),
        }
    }

    /// Nothing if it is known that nothing is lost.
    pub fn warning(&self) -> Option<String> {
        const HEALTH: &str = "LNet can lower the local NI's health for each queued send";
        let sends = match (self.queued, self.active) {
            (Some(0), Some(0)) => None,
            (Some(queued), Some(active)) => Some(format!(
                "sends that fail: {queued} queued and {active} under way; {HEALTH}"
            )),
            _ => Some(format!("it is not known how many sends fail; {HEALTH}")),
        };
        let attempts = self.attempts.filter(|&attempts| attempts > 0);
        let attempts =
            attempts.map(|attempts| format!("attempts to connect that go on: {attempts}"));
        let parts: Vec<_> = sends.into_iter().chain(attempts).collect();
        (!parts.is_empty()).then(|| parts.join("; "))
    }
}

/// Whether every connection that there may be to this NID is in the sample.
fn shows_connections(sample: &Sample, nid: Nid) -> bool {
    let lnd = match nid.net().type_name() {
        Some("o2ib") => sample.lnd("ko2iblnd"),
        Some("tcp") => sample.lnd("ksocklnd"),
        _ => None,
    };
    lnd.is_some() || nid.is_loopback() || sample.nis.iter().all(|ni| ni.nid.net() != nid.net())
}

#[cfg(test)]
mod tests {
    use super::*;
    use lnet_diagnosis::model::fixture::sample;

    const IDLE: &str = "tx_queue=0 tx_queue_nocred=0 tx_queue_rsrvd=0 active_txs=0";

    fn deleting_b(lines: &str) -> Option<String> {
        let sample = sample(0, &format!("ni local_nid=A\n{lines}"));
        Losses::of_nids(&sample, &["10.0.1.1@o2ib".parse().unwrap()]).warning()
    }

    #[test]
    fn only_the_deleted_nids_sends_are_added_up() {
        let warning = deleting_b(
            "ko2iblnd/lnd reset_count=0
             ko2iblnd/lnd_peer peer_nid=B local_nid=A2 waiting_msgs=1 connecting=2
             ko2iblnd/conn peer_nid=B local_nid=A id=1 tx_queue=2 tx_queue_nocred=4 tx_queue_rsrvd=8 active_txs=7
             ko2iblnd/conn peer_nid=B2 local_nid=A id=2 tx_queue=16 tx_queue_nocred=0 tx_queue_rsrvd=0 active_txs=1",
        );
        let warning = warning.unwrap();
        assert!(warning.starts_with("sends that fail: 15 queued and 7 under way"));
        assert!(warning.ends_with("go on: 2"));
    }

    #[test]
    fn what_was_not_read_is_not_zero() {
        let conn = "ko2iblnd/lnd reset_count=0\nko2iblnd/conn peer_nid=B local_nid=A id=1";
        assert_eq!(deleting_b(&format!("{conn} {IDLE}")), None);
        for lines in [conn, ""] {
            assert!(deleting_b(lines).unwrap().starts_with("it is not known"));
        }
    }
}
