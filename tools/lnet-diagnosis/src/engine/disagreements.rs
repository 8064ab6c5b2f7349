// SPDX-License-Identifier: MIT OR Apache-2.0

//! Faults that show when the two ends of a failing path are compared.

use std::collections::BTreeMap;

use lnet_sysfs::Nid;

use super::part::{Basis, Part, Proof};
use super::rank::Suspect;
use super::seen::Seen;
use super::site::{Proven, Site};
use crate::causes::{Harm, Kind};
use crate::limits::SETTINGS_HOLD;
use crate::model::system::PORTS;
use crate::nodes::Id;
use crate::view::{Interface, REQUIRES_PRIVILEGED_PORT, USES_PRIVILEGED_PORT};

pub fn duplicates(site: &Site<'_>) -> impl Iterator<Item = Suspect> {
    let mut owners = BTreeMap::<Nid, Vec<Id>>::new();
    for (id, nid) in &site.nodes.duplicates {
        owners.entry(*nid).or_default().push(*id);
    }
    owners.into_iter().map(|(nid, ids)| {
        let summary = format!(
            "{} nodes have the NID {nid}: {}",
            ids.len(),
            site.nodes.named(&ids)
        );
        let proof = Proof {
            more: ids[1..].to_vec(),
            stands_alone: true,
            ..Proof::new(Kind::DuplicateNid, Some(nid), summary)
        };
        Suspect::new(
            Part::Node(ids[0]),
            Basis::Compared(proof.into()),
            Vec::new(),
        )
    })
}

pub fn between_the_ends(site: &Site<'_>, seen: &Seen<'_>) -> Option<(Part, Proof)> {
    let accused = seen.accused.filter(|id| {
        let view = &site.nodes[*id];
        view.unread.is_none() && !view.nis.is_empty() && !site.nodes.is_gone(*id, seen.times)
    })?;
    // A view has the NIs and the settings of its end.
    let age = site.nodes[seen.witness].times[1].saturating_sub(seen.complaint.times[1]);
    (u128::from(age) <= SETTINGS_HOLD.as_millis()).then_some(())?;
    let view = &site.nodes[accused];
    if site.nodes.is_gateway(accused) && view.routing == Some(false) && seen.harm != Harm::Silence {
        let summary = format!("{} has routing turned off", view.host);
        return Some((
            Part::Node(accused),
            Proof::new(Kind::GatewayNotRouting, None, summary),
        ));
    }
    let far = (seen.complaint.net).filter(|_| seen.complaint.cause == Kind::GatewayFarSideDown);
    if let Some(net) = far.filter(|net| !view.is_on(*net)) {
        let mut known = seen.complaint.peer.iter().copied();
        let summary = format!("{} has no NI on {net}", view.host);
        let proof = Proof::new(Kind::MissingNi, known.find(|nid| nid.net() == net), summary);
        return Some((Part::Node(accused), proof));
    }
    (!seen.harm.is_own_fault() && !seen.is_indirect()).then_some(())?;
    let ends = Ends {
        site,
        seen,
        accused,
        nid: seen.nid(site.nodes)?,
    };
    let found = [
        Ends::lacked_nid,
        Ends::port,
        Ends::privilege,
        Ends::hardware,
        Ends::mtu,
    ];
    found.into_iter().find_map(|compare| compare(&ends))
}

struct Ends<'s, 'a> {
    site: &'s Site<'a>,
    seen: &'s Seen<'a>,
    accused: Id,
    /// That which the witness sends to.
    nid: Nid,
}

impl Ends<'_, '_> {
    fn host(&self, id: Id) -> &str {
        &self.site.nodes[id].host
    }

    fn setting(&self, id: Id, name: &str) -> Option<&str> {
        self.site.nodes[id].settings.get(name).map(String::as_str)
    }

    fn nis(&self, id: Id) -> impl Iterator<Item = &Interface> {
        let nis = self.site.nodes[id].nis.iter();
        nis.filter(|ni| ni.nid.net() == self.nid.net())
    }

    fn works(&self, id: Id) -> bool {
        let mut nis = self.site.nodes[id].nis.iter();
        nis.any(|ni| {
            self.site
                .nid_works(ni.nid, Proven::Passes, self.seen.moment)
        })
    }

    fn lacked_nid(&self) -> Option<(Part, Proof)> {
        let (nid, host) = (self.nid, self.host(self.accused));
        let mut all = self.site.nodes[self.accused].nis.iter();
        (self.seen.harm.cuts_off() && all.clone().all(|ni| ni.nid != nid)).then_some(())?;
        let renumbered = all.find(|ni| nid.ip().is_some() && ni.nid.ip() == nid.ip());
        let (id, cause, summary) = match (renumbered, self.nis(self.accused).next()) {
            // The others agree with it, so the wrong number is the witness's.
            (Some(_), None) if self.works(self.accused) && !self.works(self.seen.witness) => {
                let summary = format!(
                    "{} asks for {nid}, on a net that {host} lacks",
                    self.host(self.seen.witness)
                );
                (self.seen.witness, Kind::ConnectRejected, summary)
            }
            (Some(ni), None) => (
                self.accused,
                Kind::ConnectRejected,
                format!("{host} has that address as {}", ni.nid),
            ),
            (None, None) => (
                self.accused,
                Kind::MissingNi,
                format!("{host} has no NI on {}", nid.net()),
            ),
            (_, Some(_)) => {
                let summary = format!(
                    "{} sends to {nid}, which {host} does not have",
                    self.host(self.seen.witness)
                );
                (self.seen.witness, Kind::StaleNid, summary)
            }
        };
        let proof = Proof {
            remedy: (cause == Kind::ConnectRejected)
                .then_some("Give both ends the same net number."),
            ..Proof::new(cause, Some(nid), summary)
        };
        Some((Part::Node(id), proof))
    }

    /// The end is at fault whose value fewer nodes of the net have, or else the one that lacks the default.
    fn port(&self) -> Option<(Part, Proof)> {
        let port = PORTS
            .iter()
            .find(|port| self.nid.net().lnd() == Some(port.lnd))?;
        let (name, default) = (&port.key(), port.default.to_string());
        let of = |id| Some((id, self.setting(id, name)?));
        let mut ends = [of(self.seen.witness)?, of(self.accused)?];
        (self.seen.harm.cuts_off() && ends[0].1 != ends[1].1).then_some(())?;
        ends.sort_by_cached_key(|(_, value)| {
            (
                self.sharing(|id| self.setting(id, name) == Some(value)),
                *value == default,
            )
        });
        let [(id, odd), (other, usual)] = ends;
        let name = port.name;
        let summary = format!(
            "{}'s {name} is {odd}, and {}'s is {usual}",
            self.host(id),
            self.host(other)
        );
        Some((
            Part::Node(id),
            Proof::new(Kind::PortMismatch, None, summary),
        ))
    }

    /// Among some of the net's nodes, so that the cost of a complaint does not grow with them.
    fn sharing(&self, has: impl Fn(Id) -> bool) -> usize {
        const SOME: usize = 64;
        let members = self.site.members(self.nid.net());
        let some = members.iter().step_by(members.len() / SOME + 1);
        some.filter(|id| has(**id)).count()
    }

    fn privilege(&self) -> Option<(Part, Proof)> {
        (self.seen.harm == Harm::Refusal).then_some(())?;
        let ends = [self.seen.witness, self.accused];
        let [id, other] = [ends, [ends[1], ends[0]]].into_iter().find(|[id, other]| {
            self.nid.net().lnd() == Some("ko2iblnd")
                && self.setting(*id, USES_PRIVILEGED_PORT) == Some("0")
                && self.setting(*other, REQUIRES_PRIVILEGED_PORT) == Some("1")
        })?;
        let summary = format!(
            "{} connects from an ordinary port, and {} requires a privileged one",
            self.host(id),
            self.host(other)
        );
        let proof = Proof {
            remedy: Some("Set ko2iblnd's `use_privileged_port` to 1."),
            ..Proof::new(Kind::ConnectRejected, None, summary)
        };
        Some((Part::Node(id), proof))
    }

    fn hardware(&self) -> Option<(Part, Proof)> {
        let neighbour = self.seen.complaint.neighbour.as_ref()?;
        let mut nis = self.site.nodes[self.accused].nis.iter();
        // Linux answers ARP for any of its addresses on any of its interfaces.
        let is_other = nis.all(|ni| ni.hardware.as_ref() != Some(&neighbour.hardware));
        let own = self.nis(self.accused).find(|ni| ni.nid == neighbour.nid)?;
        let own = own.hardware.as_ref().filter(|_| is_other)?;
        let (nid, found, host) = (neighbour.nid, &neighbour.hardware, self.host(self.accused));
        let (part, cause, summary) = match neighbour.is_static {
            true => {
                let witness = self.host(self.seen.witness);
                let summary = format!(
                    "{witness}'s static ARP entry for {nid} has {found}, and {host} has {own}"
                );
                (Part::Node(self.seen.witness), Kind::Arp, summary)
            }
            false => {
                let summary = format!(
                    "another host answers for the address of {nid}, as {found}; {host} has {own}"
                );
                (Part::Ni(self.accused, nid), Kind::DuplicateAddress, summary)
            }
        };
        Some((part, Proof::new(cause, Some(nid), summary)))
    }

    /// TCP agrees on the smaller, and InfiniBand does not use IP's. RoCE does neither.
    fn mtu(&self) -> Option<(Part, Proof)> {
        let is_roce = self.nid.net().lnd() == Some("ko2iblnd")
            && self.nis(self.accused).any(|ni| ni.hardware.is_some());
        // A large message that is lost holds up all behind it.
        let is_silent = self.seen.harm == Harm::Silence && !self.seen.complaint.never_heard;
        (self.seen.is_of_size()
            || is_roce && (is_silent || matches!(self.seen.harm, Harm::Delay | Harm::Breakage)))
        .then_some(())?;
        let nodes = self.site.nodes;
        let path = [self.seen.near_nids(nodes), self.seen.far_nids(nodes)].concat();
        let ends = [self.seen.witness, self.accused].into_iter();
        let mut nis: Vec<_> = ends
            .flat_map(|id| self.nis(id).filter_map(move |ni| Some((ni.mtu?, id, ni))))
            .filter(|(.., ni)| !is_silent || path.contains(&ni.nid))
            .collect();
        nis.sort_by_cached_key(|(mtu, ..)| {
            (
                self.sharing(|id| self.nis(id).any(|ni| ni.mtu == Some(*mtu))),
                *mtu,
            )
        });
        let (&(odd, id, ni), &(usual, other, _)) = nis.first().zip(nis.last())?;
        // Where others work with that MTU, it is no reason for silence.
        let works = |ni: &Interface| {
            ni.mtu == Some(odd)
                && self
                    .site
                    .nid_works(ni.nid, Proven::Passes, self.seen.moment)
        };
        (!is_silent || self.sharing(|id| self.nis(id).any(works)) == 0).then_some(())?;
        let summary = format!(
            "{}'s {} has the MTU {odd}, and {} has {usual}",
            self.host(id),
            ni.interface,
            self.host(other)
        );
        let proof = Proof::new(Kind::LargeMessagesFail, Some(ni.nid), summary);
        (odd != usual).then_some((Part::Ni(id, ni.nid), proof))
    }
}
