// SPDX-License-Identifier: MIT OR Apache-2.0

//! From what one node or 25,000 observe to the fewest parts that explain it.
//!
//! Each complaint makes [suspects] of the parts that its messages cross, less those that are seen
//! to work. The suspect with the best [`Rank`] takes the complaints that its cause explains, and so
//! on until none is left. Parts that would explain the same are a tie.

mod culprit;
mod disagreements;
pub mod episodes;
mod inference;
mod one_way;
mod part;
mod rank;
mod seen;
mod site;
mod suspects;

use std::collections::{BTreeMap, BinaryHeap, HashMap};
use std::rc::Rc;

pub use self::culprit::Culprit;
pub use self::part::{Basis, Part, Proof};
use self::rank::{Rank, Suspect, Tier};
pub use self::seen::Seen;
use self::site::{Key, Site};
use crate::causes::{Harm, Kind};
use crate::nodes::{Id, Nodes};

/// The one with the best evidence is first. Each complaint belongs to one.
pub fn diagnose(nodes: &Nodes) -> Vec<Culprit<'_>> {
    let site = Site::of(nodes);
    let suspects = all_suspects(&site);
    let mut engine = Engine {
        is_open: vec![true; site.seen.len()],
        culprits: Vec::new(),
        left: HashMap::new(),
        site: &site,
    };
    let rank = |engine: &Engine<'_, '_>, at: usize| suspects[at].rank(&site, &engine.is_open);
    let steps = (0..suspects.len()).filter_map(|at| Some((rank(&engine, at)?, Step::Judge(at))));
    let mut steps: BinaryHeap<_> = steps.collect();
    while let Some((known, step)) = steps.pop() {
        match step {
            Step::Reach(culprit) => engine.reach(culprit),
            // Others may have explained some of its complaints since it was ranked.
            Step::Judge(at) => match rank(&engine, at) {
                Some(now) if now < known => steps.push((now, step)),
                Some(now) => {
                    let reach = Step::Reach(engine.culprits.len());
                    engine.accept(&suspects[at], now.tier);
                    steps.push((
                        Rank {
                            tier: Tier::OnTheWay,
                            ..now
                        },
                        reach,
                    ));
                }
                None => {}
            },
        }
    }
    engine.take_symptoms();
    let left = site
        .seen
        .iter()
        .zip(engine.is_open)
        .filter(|(_, is_open)| *is_open);
    engine
        .culprits
        .extend(left.map(|(seen, _)| Culprit::alone(&site, *seen)));
    engine.culprits
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Judge(usize),
    /// Lets a culprit explain the complaints of messages that may have crossed it.
    Reach(usize),
}

/// One for each part and episode.
fn all_suspects(site: &Site<'_>) -> Vec<Suspect> {
    let mut all = one_way::routes(site);
    all.extend(disagreements::duplicates(site));
    let mut by_part = BTreeMap::<(Part, Option<Kind>), (Option<Rc<Proof>>, Vec<usize>)>::new();
    for (place, seen) in site
        .seen
        .iter()
        .enumerate()
        .filter(|(_, seen)| seen.is_alarm())
    {
        if seen.harm.is_own_fault() {
            all.push(Suspect::new(seen.own_part(), Basis::Own, vec![place]));
        }
        if let Some((part, proof)) = disagreements::between_the_ends(site, seen) {
            let key = (part, Some(proof.cause));
            let entry = by_part
                .entry(key)
                .or_insert((Some(proof.into()), Vec::new()));
            entry.1.push(place);
        }
        for part in suspects::of(site, seen).parts {
            by_part.entry((part, None)).or_default().1.push(place);
        }
    }
    for ((part, _), (proof, places)) in by_part {
        let basis = proof.map_or(Basis::Inferred, Basis::Compared);
        let episodes = episodes::of(places, |place| site.seen[*place].times);
        all.extend(episodes.map(|places| Suspect::new(part, basis.clone(), places)));
    }
    all
}

struct Engine<'s, 'a> {
    site: &'s Site<'a>,
    is_open: Vec<bool>,
    culprits: Vec<Culprit<'a>>,
    /// What is still open of the long lists that thousands of culprits can reach.
    left: HashMap<Key, Vec<usize>>,
}

impl<'a> Engine<'_, 'a> {
    /// Closes the open ones among `places` that are `wanted`.
    fn take(&mut self, places: &[usize], wanted: impl Fn(&Seen<'a>) -> bool) -> Vec<Seen<'a>> {
        let (site, is_open) = (self.site, &mut self.is_open);
        let taken = places.iter().filter(|place| {
            is_open[**place] && wanted(&site.seen[**place]) && std::mem::take(&mut is_open[**place])
        });
        taken.map(|place| site.seen[*place]).collect()
    }

    fn accept(&mut self, suspect: &Suspect, tier: Tier) {
        let site = self.site;
        let is_inferred = matches!(suspect.basis, Basis::Inferred) && tier != Tier::NetDown;
        let seen = self.take(&suspect.places, |seen| {
            !is_inferred || !seen.harm.is_own_fault()
        });
        let mut culprit = Culprit::of(site, suspect, tier, seen);
        let nodes: Vec<_> = culprit.nodes().collect();
        for id in nodes {
            let more = self.take(site.at_node(id), |seen| culprit.explains(site, id, seen));
            culprit.seen.extend(more);
        }
        if let (Part::Net(net), Kind::NetDown) = (suspect.part, culprit.cause) {
            let places = [site.on_net(net), site.at(Key::Into(net))].concat();
            let more = self.take(&places, |seen| culprit.fits(seen));
            culprit.seen.extend(more);
        }
        culprit.look_past_a_stop(site);
        self.culprits.push(culprit);
    }

    fn reach(&mut self, at: usize) {
        let (site, culprit) = (self.site, &self.culprits[at]);
        let Some(id) = culprit
            .part
            .node()
            .filter(|_| culprit.is_confirmed(site.nodes))
        else {
            return;
        };
        let (cause, times, is_client) =
            (culprit.cause, culprit.times, culprit.is_client(site.nodes));
        // Some clients are always off, and they hold up nobody.
        if is_client && matches!(culprit.basis, Basis::Gone) || !cause.explains(Harm::Delay) {
            return;
        }
        let fits = |seen: &Seen<'_>| {
            cause.explains(seen.harm)
                && episodes::are_near(times, seen.times)
                && !(is_client && seen.harm == Harm::Buffers)
        };
        for key in site.crossing(id) {
            let mut places = self
                .left
                .remove(&key)
                .unwrap_or_else(|| site.at(key).to_vec());
            let more = self.take(&places, fits);
            self.culprits[at].seen.extend(more);
            places.retain(|place| self.is_open[*place]);
            self.left.insert(key, places);
        }
    }

    /// A node's queues and errors follow from what it complains of.
    fn take_symptoms(&mut self) {
        let mut concerned = HashMap::<Id, Vec<usize>>::new();
        for (at, culprit) in self.culprits.iter().enumerate() {
            for seen in culprit
                .seen
                .iter()
                .filter(|_| culprit.cause.explains(Harm::Symptom))
            {
                let known = concerned.entry(seen.witness).or_default();
                known.extend((known.last() != Some(&at)).then_some(at));
            }
        }
        for (seen, is_open) in self.site.seen.iter().zip(&mut self.is_open) {
            let mut culprits = concerned.get(&seen.witness).into_iter().flatten();
            if *is_open && seen.is_symptom() {
                if let Some(at) = culprits.find(|at| self.culprits[**at].fits(seen)) {
                    self.culprits[*at].seen.push(*seen);
                    *is_open = false;
                }
            }
        }
    }
}
