// SPDX-License-Identifier: MIT OR Apache-2.0

//! What the node observes, as metrics. From these `fleet` makes the view that `fleet view` would print.

use lnet_diagnosis::model::system::PORTS;
use lnet_diagnosis::view::{Complaint, REQUIRES_PRIVILEGED_PORT, USES_PRIVILEGED_PORT, View};

use super::family::{Family, Labels, label};

const MOST_COMPLAINTS: usize = 32;
const MOST_WORKS: usize = 32;

pub fn families(mut view: View) -> Vec<Family> {
    let omitted = view.cut_to(MOST_COMPLAINTS, MOST_WORKS);
    let mut complaints: Vec<_> = view.complaints.iter().map(labels).collect();
    // Two symptoms of one NI can differ only in their words.
    complaints.sort_unstable();
    complaints.dedup();
    let works = |name, is_own| {
        let works = view.works.iter();
        let works = works.filter(|it| view.nis.iter().any(|ni| ni.nid == it.nid) == is_own);
        works
            .map(|it| (vec![label(name, it.nid)], it.is_well.into()))
            .collect::<Vec<_>>()
    };
    let links = view.nis.iter().map(|ni| {
        let mtu = ni.mtu.map(|mtu| label("mtu", mtu));
        let hardware = ni.hardware.as_ref().map(|it| label("hardware", it));
        [Some(label("nid", ni.nid)), mtu, hardware]
            .into_iter()
            .flatten()
            .collect()
    });
    let receiving = view
        .nis
        .iter()
        .filter_map(|ni| Some((vec![label("nid", ni.nid)], ni.receives?.into())));
    let compared = PORTS.iter().map(|port| port.key());
    let compared =
        compared.chain([USES_PRIVILEGED_PORT, REQUIRES_PRIVILEGED_PORT].map(String::from));
    let settings = compared.filter_map(|name| {
        let value = label("value", view.settings.get(&name)?);
        Some(vec![label("parameter", name), value])
    });
    let addresses = view
        .addresses
        .iter()
        .map(|address| vec![label("address", address)]);
    vec![
        Family::info(
            "lnet_complaint",
            "Something that fails, before it is blamed on any part.",
            complaints,
        ),
        Family::single(
            "lnet_complaints_omitted",
            "How many are left out of lnet_complaint, which has the worst 32.",
            omitted as u64,
        ),
        Family::gauge(
            "lnet_ni_works",
            "Messages passed the NI both ways: 1 if none was late or lost.",
            works("nid", true),
        ),
        Family::gauge(
            "lnet_peer_works",
            "Messages passed to and from the NID: 1 if none was late or lost.",
            works("peer_nid", false),
        ),
        Family::info(
            "lnet_ni_link_info",
            "The MTU and the Ethernet address of the NI's interface.",
            links,
        ),
        Family::gauge(
            "lnet_ni_link_receiving",
            "Whether the NI's interface has just got any packet.",
            receiving,
        ),
        Family::info(
            "lnet_setting_info",
            "A module parameter on which both ends must agree.",
            settings,
        ),
        Family::info(
            "lnet_address_info",
            "An IP address of a host that has no NI.",
            addresses,
        ),
        Family::gauge(
            "lnet_routing",
            "Whether routing is on.",
            view.routing.map(|is_on| (Labels::new(), is_on.into())),
        ),
    ]
}

/// A summary has numbers that change, and each would begin a series.
fn labels(complaint: &Complaint) -> Labels {
    let others: Vec<_> = complaint
        .peer
        .iter()
        .skip(1)
        .map(ToString::to_string)
        .collect();
    let mut labels = vec![
        label("cause", complaint.cause.name()),
        label("severity", complaint.severity.name()),
        label("end", complaint.end.name()),
        label("other_nids", others.join(",")),
        label("remedy", &complaint.remedy),
    ];
    labels.extend(complaint.nid.map(|nid| label("nid", nid)));
    labels.extend(complaint.peer.first().map(|nid| label("peer_nid", nid)));
    labels.extend(complaint.net.map(|net| label("net", net)));
    labels.extend(complaint.never_heard.then(|| label("never_heard", 1)));
    if let Some(neighbour) = &complaint.neighbour {
        labels.push(label("neighbour_nid", neighbour.nid));
        labels.push(label("neighbour_hardware", &neighbour.hardware));
        labels.extend(neighbour.is_static.then(|| label("neighbour_static", 1)));
    }
    labels.retain(|(_, value)| !value.is_empty());
    labels
}
