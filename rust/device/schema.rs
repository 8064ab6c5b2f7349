// SPDX-License-Identifier: GPL-2.0

//! The head of a snapshot, which describes its records from the tables that make them.

use super::chunk::Chunk;
use crate::{
    bindings::LNET_SYSFS_VERSION,
    lustre::{
        counters::COUNTERS,
        lnd::LNDS,
        ni::{NI, NI_CPT},
        peer::{PEER, PEER_NI},
        router::POOL,
    },
    plain::table::{Field, Kind, Type},
    state::{LND, NODE},
    tracker::{EVENT, TOTALS},
};
use kernel::prelude::*;

pub(super) const END: u16 = 0;
const SCHEMA: u16 = 1;

#[derive(Clone, Copy)]
pub(super) enum Object {
    Node = 16,
    Counters,
    Ni,
    NiCpt,
    RouterPool,
    PeerNi,
    Event,
    Lnd,
    LndPeer,
    Conn,
    FailedPeer,
}

impl Object {
    /// `lnd` is the one whose fields the record has, if any.
    pub(super) fn tag(self, lnd: Option<usize>) -> u16 {
        let variant = lnd.map_or(0, |lnd| (lnd as u16).wrapping_add(1));
        variant.wrapping_shl(8) | self as u16
    }
}

const KEY: u8 = 0;
const FILE: u8 = 1;
const PARENT_FILE: u8 = 2;

const LOCAL_NID: Field = Field::new("local_nid\0", Kind::Setting, Type::text);
const PEER_NID: Field = Field::new("peer_nid\0", Kind::Setting, Type::text);
const PRIMARY_NID: Field = Field::new("primary_nid\0", Kind::Setting, Type::text);
const CPT: Field = Field::new("cpt\0", Kind::Setting, Type::u32);
const POOL_NAME: Field = Field::new("pool\0", Kind::Setting, Type::text);
const ID: Field = Field::new("id\0", Kind::Setting, Type::u64);
const SEQUENCE: Field = Field::new("sequence\0", Kind::Setting, Type::u64);

pub(super) fn write_head(chunk: &mut Chunk) -> Result {
    chunk.append(|sink| {
        sink.raw(b"LNETSTAT");
        sink.raw(&LNET_SYSFS_VERSION.to_le_bytes());
        Ok(())
    })?;
    let mut lnet =
        |object: Object, name, parts: &[_]| describe(chunk, object.tag(None), name, "lnet", parts);
    lnet(Object::Node, "node", &[(FILE, NODE.fields)])?;
    lnet(Object::Counters, "counters", &[(FILE, COUNTERS.fields)])?;
    lnet(Object::Ni, "ni", &[(KEY, &[LOCAL_NID]), (FILE, NI.fields)])?;
    lnet(
        Object::NiCpt,
        "ni_cpt",
        &[(KEY, &[LOCAL_NID, CPT]), (FILE, NI_CPT.fields)],
    )?;
    lnet(
        Object::RouterPool,
        "router_pool",
        &[(KEY, &[CPT, POOL_NAME]), (FILE, POOL.fields)],
    )?;
    lnet(
        Object::PeerNi,
        "peer_ni",
        &[
            (KEY, &[PRIMARY_NID, PEER_NID]),
            (PARENT_FILE, PEER.fields),
            (FILE, PEER_NI.fields),
        ],
    )?;
    lnet(
        Object::Event,
        "event",
        &[(KEY, &[SEQUENCE]), (FILE, EVENT.fields)],
    )?;

    for (index, lnd) in LNDS.iter().enumerate() {
        let (module, fields) = (lnd.about().name, lnd.fields());
        let ni = [
            (KEY, &[LOCAL_NID][..]),
            (FILE, NI.fields),
            (FILE, fields.ni),
        ];
        describe(chunk, Object::Ni.tag(Some(index)), "ni", "lnet", &ni)?;

        let mut own = |object: Object, name, parts: &[_]| {
            describe(chunk, object.tag(Some(index)), name, module, parts)
        };
        let (pair, totals) = ((KEY, &[PEER_NID, LOCAL_NID][..]), (FILE, TOTALS.fields));
        own(Object::Lnd, "lnd", &[(FILE, LND.fields), totals])?;
        own(
            Object::LndPeer,
            "lnd_peer",
            &[pair, (FILE, fields.peer), totals],
        )?;
        own(
            Object::Conn,
            "conn",
            &[pair, (KEY, &[ID]), (FILE, fields.conn)],
        )?;
        own(Object::FailedPeer, "failed_peer", &[pair, totals])?;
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
