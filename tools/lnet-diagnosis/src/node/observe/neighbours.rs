// SPDX-License-Identifier: MIT OR Apache-2.0

//! Gives each complaint the Ethernet address that this host has for the peer, to compare with the peer's own.

use std::collections::HashMap;

use super::observation::Observation;
use crate::model::system::ip::{self, IpPath};
use crate::node::window::Window;
use crate::view::Neighbour;

pub fn add(window: &Window, observations: &mut [Observation]) {
    let direct = IpPath::all(window.last()).filter(|path| path.gateway.is_none());
    let neighbours = direct.filter_map(|path| {
        let neighbour = Neighbour {
            nid: path.peer,
            // An anonymous recording has a word in its place.
            hardware: path.hardware.filter(|text| text.contains(':'))?,
            is_static: path.neighbour == Some(ip::Neighbour::Static),
        };
        Some((path.peer, neighbour))
    });
    let neighbours: HashMap<_, _> = neighbours.collect();
    for Observation { complaint, .. } in observations {
        let found = complaint.peer.iter().find_map(|nid| neighbours.get(nid));
        complaint.neighbour = found.cloned().map(Box::new);
    }
}
