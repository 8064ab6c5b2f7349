// SPDX-License-Identifier: MIT OR Apache-2.0

//! What a rule looks at: a few samples in a row, and the recent events.

pub(crate) mod evidence;
pub(crate) mod steps;

use std::cell::OnceCell;
use std::collections::{HashSet, VecDeque};
use std::mem;
use std::ops::Deref;
use std::time::Duration;

use jiff::tz::TimeZone;
use lnet_sysfs::{
    Conn, Count, Event, Interval, LndPeer, Messages, Ni, NiCpt, Nid, PeerNi, Record, RouterPool,
    Sample, Stat, StatType,
};

use self::evidence::Evidence;
use self::steps::{Counts, Step, Stepper};
use crate::limits::{EVENT_MEMORY, Limits};
use crate::model::levels::total;
use crate::model::system::KernelMessage;

const MAX_EVENTS: usize = 1 << 16;
const MAX_MESSAGES: usize = 1 << 10;

/// It always has a sample. The last is whole, and the others have only the peer NIs, LND peers and
/// connections that [may show a symptom](evidence::is_notable).
pub struct Window {
    samples: VecDeque<Sample>,
    capacity: usize,
    events: VecDeque<Event>,
    /// LNet's lines in the kernel's log, as far back as the events.
    messages: VecDeque<KernelMessage>,
    /// One from each sample to the next.
    steps: VecDeque<Step>,
    stepper: Stepper,
    /// For each sample, the oldest posted buffer of each CPT that has one.
    posted: VecDeque<Vec<Posted>>,
    evidence: OnceCell<Evidence>,
    /// By the settings of the last sample.
    pub(crate) limits: Limits,
    /// For the times in a cause's summary.
    pub(crate) zone: TimeZone,
}

/// A buffer that waits for one peer's reply or bulk data.
#[derive(Clone, Copy)]
pub struct Posted {
    pub peer: Nid,
    cookie: u64,
    /// Since the first sample that had it, which may have left the window.
    pub age: Duration,
}

impl Window {
    pub fn new(first: Sample, capacity: usize, zone: TimeZone) -> Self {
        let mut window = Self {
            samples: VecDeque::new(),
            capacity,
            events: VecDeque::new(),
            messages: VecDeque::new(),
            steps: VecDeque::new(),
            stepper: Stepper::default(),
            posted: VecDeque::new(),
            evidence: OnceCell::new(),
            limits: Limits::of(&first),
            zone,
        };
        window.push(first);
        window
    }

    /// Adds a sample, and drops the oldest if the window was full.
    pub fn push(&mut self, mut sample: Sample) {
        self.limits = Limits::of(&sample);
        let oldest = sample.time.checked_sub(EVENT_MEMORY);
        self.events.extend(mem::take(&mut sample.events));
        self.events
            .retain(|event| event.time().is_some_and(|time| Some(time) >= oldest));
        self.events
            .drain(..self.events.len().saturating_sub(MAX_EVENTS));
        self.messages
            .extend(sample.other.iter().filter_map(KernelMessage::of));
        self.messages.retain(|message| Some(message.time) >= oldest);
        self.messages
            .drain(..self.messages.len().saturating_sub(MAX_MESSAGES));
        self.thin();
        let last = self.samples.back();
        let elapsed = last.map(|last| Interval::new(last, &sample).elapsed());
        let step = self.stepper.step(&sample, elapsed.unwrap_or_default());
        self.steps.extend(elapsed.map(|_| step));
        let posted = self.posted_in(&sample, elapsed.unwrap_or_default());
        if self.is_full() {
            self.samples.pop_front();
            self.steps.pop_front();
            self.posted.pop_front();
        }
        self.posted.push_back(posted);
        self.samples.push_back(sample);
    }

    /// Whether the node has booted between the last sample and this one.
    pub fn has_rebooted_before(&self, sample: &Sample) -> bool {
        !sample.uptime.is_zero() && sample.uptime < self.last().uptime
    }

    /// Begins again with this sample, and keeps only the events.
    pub fn restart(&mut self, sample: Sample) {
        self.samples.clear();
        self.steps.clear();
        self.posted.clear();
        (self.stepper, self.evidence) = Default::default();
        self.push(sample);
    }

    /// Frees most of the last sample. Call it before reading the next, and then only [`push`](Self::push).
    pub fn thin(&mut self) {
        self.evidence.take();
        let Some(sample) = self.samples.back_mut() else {
            return;
        };
        sample.peer_nis.retain(evidence::is_notable);
        sample.conns.retain(evidence::has_work);
        let busy: HashSet<_> = sample.conns.iter().map(|conn| conn.peer).collect();
        sample
            .lnd_peers
            .retain(|pair| pair.active_conns() == Some(0) || busy.contains(&pair.peer));
        sample.peer_nis.shrink_to_fit();
        sample.conns.shrink_to_fit();
        sample.lnd_peers.shrink_to_fit();
    }

    fn posted_in(&self, sample: &Sample, elapsed: Duration) -> Vec<Posted> {
        let before = self.posted.back().map_or(&[][..], Vec::as_slice);
        let posted = sample.all::<Messages>().filter_map(|messages| {
            let peer = messages.nid(Messages::OLDEST_POSTED_PEER.name())?;
            let cookie = messages.oldest_posted_cookie()?;
            let mut same = before.iter();
            let same = same.find(|other| (other.peer, other.cookie) == (peer, cookie));
            let age = same.map_or(Duration::ZERO, |same| same.age.saturating_add(elapsed));
            Some(Posted { peer, cookie, age })
        });
        posted.collect()
    }

    /// For each sample, the oldest posted buffer of each CPT.
    pub fn posted(&self) -> impl DoubleEndedIterator<Item = &[Posted]> {
        self.posted.iter().map(Vec::as_slice)
    }

    pub fn steps(&self) -> impl DoubleEndedIterator<Item = &Step> {
        self.steps.iter()
    }

    /// The last two. They span less than a stall, so what passed in them passed after one began.
    pub fn latest_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().rev().take(2)
    }

    pub fn has_logged(&self, words: &str) -> bool {
        self.logged(words).next().is_some()
    }

    pub fn logged(&self, words: &str) -> impl Iterator<Item = &KernelMessage> {
        let messages = self.messages.iter();
        messages.filter(move |message| message.text.contains(words))
    }

    /// How much a peer NID's counters rose in all.
    pub fn rise_of(&self, nid: Nid) -> Counts {
        let mut sum = Counts::default();
        self.steps().for_each(|step| sum += step.of_peer(nid));
        sum
    }

    /// What several rules and the causes share. It is gathered once.
    pub fn evidence(&self) -> &Evidence {
        self.evidence.get_or_init(|| Evidence::of(self))
    }

    pub fn is_full(&self) -> bool {
        self.samples.len() == self.capacity
    }

    pub fn samples(&self) -> impl Iterator<Item = &Sample> {
        self.samples.iter()
    }

    pub fn first(&self) -> &Sample {
        &self.samples[0]
    }

    pub fn last(&self) -> &Sample {
        &self.samples[self.samples.len() - 1]
    }

    /// From each sample to the next. For peer NIs, LND peers and connections use [`steps`](Self::steps).
    pub fn intervals(&self) -> impl Iterator<Item = Interval<'_>> {
        self.samples()
            .zip(self.samples().skip(1))
            .map(|(before, after)| Interval::new(before, after))
    }

    /// The time from the first sample to the last.
    pub fn length(&self) -> Duration {
        self.intervals().map(Interval::elapsed).sum()
    }

    pub fn seconds(&self) -> f64 {
        self.length().as_secs_f64()
    }

    /// Oldest first.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.events.iter()
    }

    /// Follows an object, if it is in every sample.
    pub fn track<'a, T: Tracked>(&'a self, object: &T) -> Option<Track<'a, T>> {
        let states = self.samples().map(|sample| object.find_in(sample));
        Some(Track {
            window: self,
            states: states.collect::<Option<_>>()?,
        })
    }

    /// The objects of which `symptom` is true in every sample.
    pub fn persistent<T: Tracked>(
        &self,
        symptom: impl Fn(&T) -> bool + Copy,
    ) -> impl Iterator<Item = Track<'_, T>> {
        T::list(self.last())
            .iter()
            .filter(move |object| symptom(object))
            .filter_map(|object| self.track(object))
            .filter(move |track| track.always(symptom))
    }
}

/// One object in each sample of a window.
pub struct Track<'a, T> {
    window: &'a Window,
    states: Vec<&'a T>,
}

impl<'a, T: Tracked> Track<'a, T> {
    pub fn first(&self) -> &'a T {
        self.states[0]
    }

    pub fn last(&self) -> &'a T {
        self.states[self.states.len() - 1]
    }

    pub fn always(&self, symptom: impl Fn(&T) -> bool) -> bool {
        self.states.iter().all(|state| symptom(state))
    }

    /// Whether a field is there and never changes.
    pub fn is_steady<V: StatType>(&self, stat: Stat<T, V>) -> bool {
        let first = stat.of(self.first());
        first.is_some() && self.states.iter().all(|state| stat.of(state) == first)
    }

    pub fn mean(&self, stat: Stat<T, i64>) -> Option<i64> {
        let levels = self
            .states
            .iter()
            .map(|state| stat.of(state).map(i128::from));
        Some((levels.sum::<Option<i128>>()? / self.states.len() as i128) as i64)
    }

    /// How much a counter rose from each sample to the next.
    pub fn rises(&self, counter: Stat<T, Count>) -> impl Iterator<Item = Option<u64>> {
        let steps = self.window.intervals().zip(self.states.windows(2));
        steps.map(move |(interval, pair)| interval.change(Some(pair[0]), pair[1]).rise(counter))
    }

    /// How much a counter rose in all.
    pub fn rise(&self, counter: Stat<T, Count>) -> Option<u64> {
        total(self.rises(counter))
    }
}

/// An object that can be found again in another sample.
pub trait Tracked: Deref<Target = Record> + Sized + 'static {
    fn list(sample: &Sample) -> &[Self];
    fn find_in<'a>(&self, sample: &'a Sample) -> Option<&'a Self>;
}

macro_rules! tracked {
    ($($object:ty: $list:ident by $($key:ident),+;)*) => {$(
        impl Tracked for $object {
            fn list(sample: &Sample) -> &[Self] {
                &sample.$list
            }

            fn find_in<'a>(&self, sample: &'a Sample) -> Option<&'a Self> {
                let key = |object: &Self| ($(object.$key,)+);
                let position = sample.$list.binary_search_by_key(&key(self), key).ok()?;
                sample.$list.get(position)
            }
        }
    )*};
}

tracked! {
    Ni: nis by nid;
    NiCpt: ni_cpts by nid, cpt;
    PeerNi: peer_nis by primary, nid;
    LndPeer: lnd_peers by peer, local;
    Conn: conns by peer, local, id;
}

impl Tracked for RouterPool {
    fn list(sample: &Sample) -> &[Self] {
        &sample.router_pools
    }

    fn find_in<'a>(&self, sample: &'a Sample) -> Option<&'a Self> {
        sample
            .router_pools
            .iter()
            .find(|other| other.cpt == self.cpt && other.pool == self.pool)
    }
}

#[cfg(test)]
impl Window {
    /// Five samples a second apart, each from the [fixture](crate::model::fixture) text for its second.
    pub fn of(lines: impl Fn(u64) -> String) -> Self {
        let sample = |second| crate::model::fixture::sample(second, &lines(second));
        let mut window = Self::new(sample(0), 5, TimeZone::UTC);
        (1..5).for_each(|second| window.push(sample(second)));
        window
    }

    pub fn steady(lines: &str) -> Self {
        Self::of(|_| lines.into())
    }
}
