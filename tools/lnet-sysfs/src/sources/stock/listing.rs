// SPDX-License-Identifier: MIT OR Apache-2.0

//! LNet's list of peer NIDs in debugfs.

use super::records::Converter;
use super::yaml::Node;
use crate::{Nid, Record};

/// The columns after the NID, by `lnetctl`'s keys. `last` has none.
const COLUMNS: [Option<&str>; 9] = [
    Some("refcount"),
    Some("state"),
    None,
    Some("max_ni_tx_credits"),
    Some("available_rtr_credits"),
    Some("min_rtr_credits"),
    Some("available_tx_credits"),
    Some("min_tx_credits"),
    Some("tx_q_num_of_buf"),
];

/// Each NID with its other columns.
fn rows(listing: &str) -> impl Iterator<Item = (Nid, &str)> {
    listing.lines().filter_map(|line| {
        let (nid, rest) = line.split_once(' ')?;
        Some((Nid::reported(nid).filter(|nid| !nid.is_loopback())?, rest))
    })
}

/// Reads the text of debugfs `lnet/peers`. Gives `visit` each NID as a peer of its own, with
/// only its credits, and returns the warnings.
///
/// ```
/// let mut credits = None;
/// lnet_sysfs::stock::parse_listing("10.0.0.1@tcp  1  NA  -1  8  8  8  -3  -5 0", &mut |record| {
///     credits = record.signed("available_tx_credits");
/// });
/// assert_eq!(credits, Some(-3));
/// ```
pub fn parse_listing(listing: &str, visit: &mut dyn FnMut(&Record)) -> Vec<String> {
    let text = |key: &str, value: &str| (key.to_string(), Node::Scalar(value.into()));
    let mut converter = Converter::new(visit);
    for (nid, rest) in rows(listing) {
        let nid = nid.to_string();
        let columns = COLUMNS.iter().zip(rest.split_whitespace());
        let mut peer_ni = vec![text("nid", &nid)];
        peer_ni.extend(columns.filter_map(|(key, value)| Some(text((*key)?, value))));
        converter.peer(&Node::Map(vec![
            text("primary nid", &nid),
            ("peer ni".into(), Node::List(vec![Node::Map(peer_ni)])),
        ]));
    }
    converter.finish()
}
