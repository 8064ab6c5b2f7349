// SPDX-License-Identifier: MIT OR Apache-2.0

//! The parts that can have caused one complaint.

use lnet_sysfs::Nid;

use super::part::Part;
use super::seen::Seen;
use super::site::{Proven, Site};
use crate::causes::{End, Harm, Kind};
use crate::nodes::{Id, distinct};

#[derive(Default)]
pub struct Suspects {
    pub parts: Vec<Part>,
    /// These are not cleared, and the complaint is no evidence against them. They can only share a tie.
    pub doubts: Vec<Part>,
    /// Each part works with others. The far end then stands for the way between the two.
    pub is_between: bool,
}

impl Suspects {
    pub fn all(&self) -> impl Iterator<Item = Part> {
        self.parts.iter().chain(&self.doubts).copied()
    }
}

pub fn of(site: &Site<'_>, seen: &Seen<'_>) -> Suspects {
    let mut suspects = by_the_complaint(site, seen);
    if !suspects.parts.is_empty() && !seen.harm.is_own_fault() {
        // That it works again does not clear a part that has just failed.
        for part in site.failures_behind(seen).map(Seen::own_part) {
            if !suspects.parts.contains(&part) {
                suspects.parts.push(part);
            }
        }
    }
    suspects
}

fn by_the_complaint(site: &Site<'_>, seen: &Seen<'_>) -> Suspects {
    let (nodes, complaint) = (site.nodes, seen.complaint);
    let net = || seen.net(nodes).into_iter();
    let (parts, doubts) = match (seen.harm, seen.accused) {
        (Harm::Link, _) if matches!(complaint.cause, Kind::LinkDown | Kind::NiIsolated) => {
            (net().map(Part::Net).collect(), Vec::new())
        }
        (harm, _) if harm.is_own_fault() || seen.is_symptom() || harm == Harm::Remark => {
            Default::default()
        }
        (_, Some(id)) if nodes.is_gone(id, seen.times) => (vec![Part::Node(id)], Vec::new()),
        (Harm::Delay, Some(id)) if seen.is_indirect() && nodes.is_gateway(id) => {
            (vec![Part::Node(id)], net().map(Part::NodeOn).collect())
        }
        (_, Some(id)) if complaint.cause == Kind::GatewayFarSideDown => {
            return far_side(site, seen, id);
        }
        (_, Some(id)) if !seen.is_indirect() => return on_the_path(site, seen, id),
        (_, accused) => {
            let unnamed = net().filter(|_| accused.is_none()).map(Part::NodeOn);
            let parts = accused
                .map(Part::Node)
                .into_iter()
                .chain(net().map(Part::Net));
            (
                parts.collect(),
                unnamed.chain(net().map(Part::Gateways)).collect(),
            )
        }
    };
    Suspects {
        parts,
        doubts,
        is_between: false,
    }
}

fn far_side(site: &Site<'_>, seen: &Seen<'_>, gateway: Id) -> Suspects {
    let (view, net) = (&site.nodes[gateway], seen.complaint.net);
    let far = view
        .nis
        .iter()
        .map(|ni| ni.nid)
        .filter(|nid| Some(nid.net()) == net && view.unread.is_none());
    let mut suspects = Suspects {
        parts: end_of(gateway, &far.collect::<Vec<_>>()).collect(),
        ..Suspects::default()
    };
    let net = net.filter(|net| !site.net_works(*net, Proven::Passes, seen.moment));
    let list = if seen.is_indirect() {
        &mut suspects.parts
    } else {
        &mut suspects.doubts
    };
    list.extend(net.map(Part::Net));
    suspects
}

/// What a complaint of a neighbour says of this end.
#[derive(PartialEq)]
enum Near {
    Cleared,
    Doubt,
    Suspect,
}

fn on_the_path(site: &Site<'_>, seen: &Seen<'_>, accused: Id) -> Suspects {
    let (nodes, complaint) = (site.nodes, seen.complaint);
    let (far, near) = (seen.far_nids(nodes), seen.near_nids(nodes));
    let (nets, is_read) = (
        distinct(far.iter().map(|nid| nid.net())),
        nodes[accused].unread.is_none(),
    );
    let has_odd_port = || {
        site.own(seen.witness, seen.times)
            .any(|it| it.complaint.cause == Kind::PortMismatch)
    };
    // What the other end has answered or acknowledged, the net has carried.
    let (proven, has_net, this_end) = match (seen.harm, complaint.cause, complaint.end) {
        (Harm::Silence, ..) => (Proven::Passes, true, Near::Suspect),
        (Harm::Breakage, ..) | (Harm::Delay, _, End::Path | End::Unknown) => {
            (Proven::Well, true, Near::Suspect)
        }
        (Harm::Delay, ..) => (Proven::Well, false, Near::Doubt),
        (Harm::Unexplained, ..) => (Proven::Passes, false, Near::Doubt),
        (Harm::Refusal, ..) if is_read || has_odd_port() => (Proven::Passes, false, Near::Suspect),
        (Harm::Refusal, kind, _) if kind != Kind::PeerLnetDown => {
            (Proven::Passes, false, Near::Doubt)
        }
        // TCP also backs off without sending again if its segments do not leave this host.
        (Harm::Hang, ..) if nets.iter().any(|net| net.lnd() == Some("ksocklnd")) => {
            (Proven::Passes, false, Near::Doubt)
        }
        _ => (Proven::Passes, false, Near::Cleared),
    };
    let works = |nid: &Nid| !seen.is_of_size() && site.nid_works(*nid, proven, seen.moment);
    let unless_it_works = |id: Id, nids: &[Nid]| {
        let is_whole = nids.len() != 1 || !nodes[id].nis.iter().any(|ni| works(&ni.nid));
        let is_cleared = nids.iter().any(works);
        end_of(id, nids).filter(move |part| !is_cleared && (is_whole || *part != Part::Node(id)))
    };
    let mut suspects = Suspects::default();
    if this_end == Near::Suspect {
        suspects.parts.extend(unless_it_works(accused, &far));
        // Separate nets do not fail together.
        suspects
            .parts
            .extend(unless_it_works(seen.witness, &near).filter(|_| nets.len() <= 1 || is_read));
    }
    if let ([net], true) = (&nets[..], has_net) {
        let is_cleared = !seen.is_of_size() && site.net_works(*net, proven, seen.moment);
        suspects
            .parts
            .extend((!is_cleared).then_some(Part::Net(*net)));
    }
    if suspects.parts.is_empty() {
        suspects.is_between = this_end == Near::Suspect;
        suspects.parts.extend(end_of(accused, &far));
    }
    // It is not known which NI the messages took; or this node may have been given a NID, or
    // an Ethernet address, that does not exist.
    let is_static = complaint.neighbour.as_ref().is_some_and(|it| it.is_static);
    let may_be_one_ni = near.is_empty() || !near.iter().all(works);
    // This end can cause these too, while its other messages pass.
    let is_of_either = seen.harm == Harm::Unexplained
        || matches!(
            (complaint.cause, complaint.end),
            (Kind::NoReply | Kind::ConnectionRace, _) | (Kind::PeerSlow, End::Unknown)
        );
    let is_configured = complaint.cause == Kind::PeerRailDown || nodes.is_gateway(accused);
    if this_end != Near::Cleared
        && (may_be_one_ni || is_of_either)
        && (nets.len() <= 1 || seen.harm != Harm::Silence)
        || (complaint.never_heard && is_configured || is_static) && !is_read
    {
        suspects.doubts.push(Part::Node(seen.witness));
    }
    suspects
}

/// The node, and before it the NI if only one is concerned.
fn end_of(id: Id, nids: &[Nid]) -> impl Iterator<Item = Part> + use<> {
    let ni = (nids.len() == 1).then(|| Part::Ni(id, nids[0]));
    ni.into_iter().chain([Part::Node(id)])
}
