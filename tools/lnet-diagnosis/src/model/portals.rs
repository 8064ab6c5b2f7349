// SPDX-License-Identifier: MIT OR Apache-2.0

//! The names of Lustre's services.

/// The portals on which Lustre's services take requests. The first is LNet's own, for pings and pushes.
const SERVICES: [(u64, &str); 17] = [
    (0, "lnet"),
    (6, "ost_io"),
    (7, "ost_create"),
    (12, "mdt"),
    (13, "mdt_io"),
    (15, "ldlm_cbd"),
    (17, "ldlm_canceld"),
    (23, "mdt_readpage"),
    (24, "out"),
    (26, "mgs"),
    (28, "ost"),
    (29, "mdt_fld"),
    (30, "mdt_seqm"),
    (31, "ost_seq"),
    (32, "mdt_seqs"),
    (50, "lnet_selftest"),
    (51, "lnet_selftest framework"),
];

pub fn service(portal: u64) -> Option<&'static str> {
    let found = SERVICES.iter().find(|(number, _)| *number == portal);
    found.map(|(_, name)| *name)
}
