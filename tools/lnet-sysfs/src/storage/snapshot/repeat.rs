// SPDX-License-Identifier: MIT OR Apache-2.0

//! Makes samples of one snapshot after another, and decodes only what changed between them.

use std::io::Read;
use std::mem;
use std::time::SystemTime;

use super::decode::{Decoder, Schemas};
use super::kept::Kept;
use crate::{Conn, LndPeer, Object, Origin, PeerNi, Result, Sample};

/// Makes a [`Sample`] of each snapshot that it is given.
///
/// The result never depends on the earlier snapshots, but the cost does. A peer NI, LND peer or
/// connection that has the same bytes as in the last one is neither decoded nor sorted again, and
/// the two samples share its record.
#[derive(Default)]
pub struct SampleDecoder {
    schemas: Schemas,
    peer_nis: Kept<PeerNi>,
    lnd_peers: Kept<LndPeer>,
    conns: Kept<Conn>,
    failed_peers: Kept<LndPeer>,
}

impl SampleDecoder {
    /// Reads one whole snapshot, which was begun at `time`.
    pub fn decode(&mut self, time: SystemTime, snapshot: impl Read) -> Result<Sample> {
        // An error drops what was kept, which is then partly of each snapshot.
        let mut kept = mem::take(self);
        let mut sample = Sample::new(time, Origin::Snapshot);
        let mut decoder = Decoder::after(snapshot, kept.schemas)?;
        while let Some((reader, body)) = decoder.next_encoded()? {
            let is_kept = match reader.schema().object() {
                Object::PeerNi => kept.peer_nis.add(reader, body)?,
                Object::LndPeer => kept.lnd_peers.add(reader, body)?,
                Object::Conn => kept.conns.add(reader, body)?,
                Object::FailedPeer => kept.failed_peers.add(reader, body)?,
                _ => false,
            };
            if !is_kept {
                sample.push(reader.read(body)?);
            }
        }
        kept.schemas = decoder.into_schemas();
        sample.sort();
        sample.peer_nis = kept.peer_nis.finish();
        sample.lnd_peers = kept.lnd_peers.finish();
        sample.conns = kept.conns.finish();
        sample.failed_peers = kept.failed_peers.finish();
        *self = kept;
        Ok(sample)
    }
}
