// SPDX-License-Identifier: GPL-2.0

//! The head of a snapshot, which describes its records from the tables that make them.

use super::chunk::Chunk;
use crate::{
    bindings::LNET_SYSFS_VERSION,
    lustre::{
        counters::{COUNTERS, COUNTERS_OBJECT},
        lnd::{CONN_OBJECT, LNDS, LND_PEER_OBJECT},
        ni::{NI, NI_CPT, NI_CPT_OBJECT, NI_OBJECT},
        peer::{PEER, PEER_NI, PEER_NI_OBJECT, PEER_OBJECT},
        COLLECTIONS,
    },
    plain::table::{Field, Object},
    state::{LND, LND_OBJECT, NODE, NODE_OBJECT},
    tracker::{EVENT, EVENT_OBJECT, FAILED_PEER_OBJECT, TOTALS},
};
use kernel::prelude::*;

pub(super) const END: u16 = 0;
const SCHEMA: u16 = 1;

/// The records that are not of [`COLLECTIONS`], which have tags of their own.
#[derive(Clone, Copy)]
pub(super) enum Schema {
    Node = 16,
    Counters,
    Ni,
    NiCpt,
    PeerNi = 21,
    Event,
    Lnd,
    LndPeer,
    Conn,
    FailedPeer,
}

impl Schema {
    /// `lnd` is the one whose fields the record has, if any.
    pub(super) fn tag(self, lnd: Option<usize>) -> u16 {
        let variant = lnd.map_or(0, |lnd| (lnd as u16).wrapping_add(1));
        variant.wrapping_shl(8) | self as u16
    }
}

const KEY: u8 = 0;
const FILE: u8 = 1;
const PARENT_FILE: u8 = 2;

pub(super) fn write_head(chunk: &mut Chunk) -> Result {
    chunk.append(|sink| {
        sink.raw(b"LNETSTAT");
        sink.raw(&LNET_SYSFS_VERSION.to_le_bytes());
        Ok(())
    })?;
    let mut lnet = |tag: u16, object: &Object, fields| {
        let parts = [(KEY, object.keys), (FILE, fields)];
        describe(chunk, tag, object.name, "lnet", &parts)
    };
    lnet(Schema::Node.tag(None), &NODE_OBJECT, NODE.fields)?;
    lnet(
        Schema::Counters.tag(None),
        &COUNTERS_OBJECT,
        COUNTERS.fields,
    )?;
    lnet(Schema::Ni.tag(None), &NI_OBJECT, NI.fields)?;
    lnet(Schema::NiCpt.tag(None), &NI_CPT_OBJECT, NI_CPT.fields)?;
    lnet(Schema::Event.tag(None), &EVENT_OBJECT, EVENT.fields)?;
    for (tag, collection) in COLLECTIONS {
        lnet(*tag, &collection.object, collection.fields)?;
    }
    let parts = [
        (KEY, PEER_OBJECT.keys),
        (KEY, PEER_NI_OBJECT.keys),
        (PARENT_FILE, PEER.fields),
        (FILE, PEER_NI.fields),
    ];
    describe(
        chunk,
        Schema::PeerNi.tag(None),
        PEER_NI_OBJECT.name,
        "lnet",
        &parts,
    )?;

    for (index, lnd) in LNDS.iter().enumerate() {
        let (module, fields) = (lnd.about().name, lnd.fields());
        let mut own = |schema: Schema, object: &Object, module, runs: &[&'static [Field]]| {
            let mut parts: [(u8, &[Field]); 5] = [
                (KEY, object.keys),
                (FILE, &[]),
                (FILE, &[]),
                (FILE, &[]),
                (FILE, &[]),
            ];
            for ((_, part), run) in parts.iter_mut().skip(1).zip(runs) {
                *part = run;
            }
            describe(chunk, schema.tag(Some(index)), object.name, module, &parts)
        };
        let (totals, rejects) = (TOTALS.fields, lnd.about().rejects.fields);
        let [first, second, third] = fields.ni;
        own(
            Schema::Ni,
            &NI_OBJECT,
            "lnet",
            &[NI.fields, first, second, third],
        )?;
        own(
            Schema::Lnd,
            &LND_OBJECT,
            module,
            &[LND.fields, totals, rejects],
        )?;
        own(
            Schema::LndPeer,
            &LND_PEER_OBJECT,
            module,
            &[fields.peer, lnd.about().history.fields, totals, rejects],
        )?;
        own(Schema::Conn, &CONN_OBJECT, module, &[fields.conn])?;
        own(
            Schema::FailedPeer,
            &FAILED_PEER_OBJECT,
            module,
            &[totals, rejects],
        )?;
    }
    Ok(())
}

/// `parts` are runs of fields, each with its role.
fn describe(
    chunk: &mut Chunk,
    tag: u16,
    object: &str,
    module: &str,
    parts: &[(u8, &'static [Field])],
) -> Result {
    let fields = || {
        parts
            .iter()
            .flat_map(|&(role, fields)| Field::present(fields).map(move |(_, field)| (role, field)))
    };
    chunk.frame(SCHEMA, |sink| {
        sink.raw(&tag.to_le_bytes());
        sink.text(object);
        sink.text(module);
        sink.raw(&(fields().count() as u16).to_le_bytes());
        fields().for_each(|(role, field)| field.describe(role, sink));
        Ok(())
    })
}
