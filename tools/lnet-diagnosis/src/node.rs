// SPDX-License-Identifier: MIT OR Apache-2.0

//! From windows of samples to symptoms, from those to the node's view, and from that to causes.

pub mod finding;
pub mod history;
pub mod identity;
mod needs;
mod observe;
pub mod report;
pub mod rules;
#[cfg(test)]
mod tests;
mod throughput;
pub mod window;

use std::borrow::Borrow;
use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use lnet_sysfs::{Counters, Interval, NidSet, Sample};

use self::finding::Subject;
use self::history::{Examined, History, MOST};
use self::report::Explained;
use self::rules::Rule;
use self::throughput::Throughput;
use self::window::Window;
use crate::causes::Severity;
use crate::limits::QUIET;
use crate::model::routes;
use crate::model::selection::Selection;
use crate::model::system::{Host, Netdev, ip};
use crate::view::{Role, View, milliseconds};

/// In the view that a node sends.
const MAX_COMPLAINTS: usize = 256;
const MAX_WORKS: usize = 4096;
const MAX_WARNINGS: usize = 20;

pub struct Diagnosis {
    history: History,
    explained: Vec<Explained>,
    /// That of the last sample with a network, once a later one has had none.
    configuration: Option<View>,
    role: Role,
    /// The messages that it has forwarded, and in how many seconds.
    forwarded: (f64, f64),
    throughput: Throughput,
    /// The node's name, unless it was not read.
    pub host: Option<String>,
    /// Of the first sample and the last.
    pub times: [SystemTime; 2],
    /// For each rule, the first reason why some sample did not have what it needs.
    unchecked: Vec<Option<String>>,
    pub warnings: BTreeSet<String>,
    pub sample_count: u64,
    pub elapsed: Duration,
    pub window_count: u64,
    longest_window: Duration,
    /// Some sample lacked peers, routes or NIs that its source should have given, or is damaged.
    pub is_partial: bool,
    selection: Option<Selection>,
}

impl Diagnosis {
    pub fn new(first: &Sample, nids: Option<NidSet>) -> Self {
        let mut diagnosis = Self {
            history: History::default(),
            explained: Vec::new(),
            configuration: None,
            role: Role::None,
            forwarded: (0.0, 0.0),
            throughput: Throughput::default(),
            host: Host::of(first).map(|host| host.name.into()),
            times: [first.time; 2],
            unchecked: vec![None; Rule::ALL.len()],
            warnings: BTreeSet::new(),
            sample_count: 0,
            elapsed: Duration::ZERO,
            window_count: 0,
            longest_window: Duration::ZERO,
            is_partial: false,
            selection: nids.map(Selection::new),
        };
        diagnosis.take_note_of(first);
        diagnosis
    }

    /// Takes note of each further sample.
    pub fn count(&mut self, before: &Sample, sample: &Sample) {
        let interval = Interval::new(before, sample);
        let seconds = interval.elapsed().as_secs_f64();
        self.elapsed = self.elapsed.saturating_add(interval.elapsed());
        if let Some(rate) = interval
            .counters()
            .and_then(|it| it.per_second(Counters::ROUTE_COUNT))
        {
            self.forwarded = (
                self.forwarded.0 + rate * seconds,
                self.forwarded.1 + seconds,
            );
        }
        self.throughput.add(before, sample);
        if has_network(before) && !has_network(sample) {
            self.configuration = Some(identity::configuration(before));
        }
        self.take_note_of(sample);
    }

    fn take_note_of(&mut self, sample: &Sample) {
        let role = Role::of(Host::of(sample).and_then(|host| host.role), Some(sample));
        self.role = if role == Role::None { self.role } else { role };
        self.sample_count += 1;
        self.times[1] = sample.time;
        self.is_partial |= sample.is_partial() || sample.omits_peers();
        if let Some(selection) = &mut self.selection {
            selection.learn(sample);
        }
        for (rule, reason) in Rule::ALL.iter().zip(&mut self.unchecked) {
            *reason = reason.take().or_else(|| rule.needs().lack(sample));
        }
        sample
            .warnings
            .iter()
            .for_each(|text| self.note(text.clone()));
    }

    pub fn note(&mut self, text: String) {
        let has_room = self.warnings.len() < MAX_WARNINGS || self.warnings.contains(&text);
        self.warnings.insert(match has_room {
            true => text,
            false => format!("notes after the first {MAX_WARNINGS} are left out"),
        });
    }

    /// `offsets` are those of its first and last sample, if they do not count from the first of all.
    pub fn examine(&mut self, window: &Window, offsets: Option<[Duration; 2]>) {
        self.window_count += 1;
        self.longest_window = self.longest_window.max(window.length());
        let seen = offsets.unwrap_or([self.elapsed.saturating_sub(window.length()), self.elapsed]);
        let times = [window.first().time, window.last().time];
        self.history.settle();
        let symptoms = rules::check(window);
        let observed = observe::observe(window, &symptoms);
        let subjects = symptoms.iter().map(|symptom| &symptom.finding.subject);
        let about = subjects.map(|subject| {
            let peer_ni = subject.peer().and_then(|nid| window.peer_ni(nid));
            (
                peer_ni.map(|peer_ni| peer_ni.primary),
                self.is_selected(subject, window.last()),
            )
        });
        self.history.unsettled = Some(Examined {
            about: about.collect(),
            symptoms,
            observed,
            seen,
            times,
        });
    }

    fn take_history(&mut self) -> History {
        self.history.settle();
        if self.history.has_overflowed {
            self.warnings
                .insert(format!("findings after the first {MOST} are left out"));
        }
        std::mem::take(&mut self.history)
    }

    /// All of the view but what it has observed. `window` is the last.
    fn frame(&mut self, window: &Window) -> View {
        let earlier = self
            .configuration
            .take()
            .filter(|_| !has_network(window.last()));
        let mut view = earlier.unwrap_or_else(|| identity::configuration(window.last()));
        view.addresses = ip::addresses(window.last()).collect();
        for ni in &mut view.nis {
            let packets = |sample| Netdev::of(sample, ni.nid)?.rx_packets;
            let counts = window
                .samples()
                .nth(1)
                .and_then(packets)
                .zip(packets(window.last()));
            ni.receives = counts.map(|(before, now)| before != now);
        }
        let (forwarded, seconds) = self.forwarded;
        View {
            host: self.host.clone().unwrap_or_default(),
            role: self.role,
            times: self.times.map(milliseconds),
            is_partial: self.is_partial,
            forwarded_per_second: (seconds > 0.0 && self.role == Role::Router)
                .then(|| forwarded / seconds),
            ..view
        }
    }

    /// What the node adds to a fleet's diagnosis. It has no gaps.
    pub fn view(mut self, window: Window) -> View {
        let mut view = self.frame(&window);
        drop(window);
        let history = self.take_history();
        view.works = history.works;
        let reasons: BTreeSet<_> = self.unchecked().map(|(_, reason)| reason).collect();
        let unchecked = reasons
            .into_iter()
            .map(|reason| format!("some rules were not checked, because {reason}"));
        view.notes = unchecked.chain(self.warnings.iter().cloned()).collect();
        let complaints = history
            .lasting
            .into_iter()
            .map(|it| it.observation.complaint);
        view.complaints = complaints.collect();
        if self.elapsed > QUIET {
            view.received = self.throughput.stretches;
        }
        view.cut_to(MAX_COMPLAINTS, MAX_WORKS);
        view
    }

    /// Finds the causes, once the last window has been examined. It frees that first, if it is given.
    /// Returns what they were found from.
    pub fn conclude(&mut self, window: impl Borrow<Window>) -> View {
        let view = self.frame(window.borrow());
        drop(window);
        let (explained, observed) = report::of(view, self.take_history());
        self.explained = explained;
        self.select();
        observed
    }

    fn select(&mut self) {
        let Some(selection) = &self.selection else {
            return;
        };
        let count = |all: &[Explained]| all.iter().map(|it| it.symptoms.len()).sum::<usize>();
        let before = count(&self.explained);
        // A selected peer's trouble is reported with its cause, even if that is an NI.
        self.explained.retain_mut(|Explained { cause, symptoms }| {
            let mut nids = cause.object.peer().into_iter().chain(cause.object.local());
            let is_wanted = nids.any(|nid| selection.contains(nid))
                || symptoms.iter().any(|it| {
                    it.is_selected
                        && (it.finding.subject != Subject::Node || cause.object == Subject::Node)
                });
            symptoms
                .retain(|it| is_wanted && (it.is_selected || it.finding.subject == cause.object));
            !symptoms.is_empty()
        });
        if count(&self.explained) < before {
            self.warnings
                .insert("there are findings about other objects than those of --nid".into());
        }
    }

    /// What is wrong with the whole node is wrong for every NID.
    fn is_selected(&self, subject: &Subject, sample: &Sample) -> bool {
        let Some(selection) = &self.selection else {
            return true;
        };
        let nids: Vec<_> = match subject {
            Subject::Node | Subject::Portal(_) => return true,
            Subject::RemoteNet(net) => {
                let routes = routes::of(sample)
                    .into_iter()
                    .filter(|route| route.net == *net);
                let behind = sample
                    .peer_nis
                    .iter()
                    .map(|ni| ni.nid)
                    .filter(|nid| nid.net() == *net);
                routes.map(|route| route.gateway).chain(behind).collect()
            }
            _ => subject.peer().into_iter().chain(subject.local()).collect(),
        };
        nids.into_iter().any(|nid| selection.contains(nid))
    }

    /// Whether NIDs were selected, and there was neither such an object nor a finding.
    pub fn has_missed_selection(&self) -> bool {
        self.selection.as_ref().is_some_and(|it| !it.is_found()) && self.explained.is_empty()
    }

    /// Worst first.
    pub fn explained(&self) -> &[Explained] {
        &self.explained
    }

    pub fn worst(&self) -> Option<Severity> {
        self.explained.iter().map(|it| it.cause.severity).max()
    }

    /// `warning` or `critical`; otherwise `ok`, or `unknown` if a part could not be read.
    pub fn status(&self) -> &'static str {
        self.worst()
            .filter(|worst| *worst > Severity::Notice)
            .map_or(
                if self.is_partial { "unknown" } else { "ok" },
                Severity::name,
            )
    }

    /// The rules that could not judge every object in every sample, each with the reason.
    pub fn unchecked(&self) -> impl Iterator<Item = (&'static str, &str)> {
        Rule::ALL
            .iter()
            .zip(&self.unchecked)
            .filter_map(|(rule, reason)| {
                let reason = reason.as_deref();
                Some((
                    rule.name(),
                    reason.or(rule.needs().lack_of_time(self.longest_window))?,
                ))
            })
    }
}

fn has_network(sample: &Sample) -> bool {
    sample.nis.iter().any(|ni| !ni.nid.is_loopback())
}

#[cfg(any(test, feature = "fixtures"))]
impl Diagnosis {
    /// Of windows of two samples, each from one [fixture](crate::model::fixture) text, a second apart.
    pub fn of(origin: lnet_sysfs::Origin, texts: &[&str]) -> Self {
        Self::over(origin, texts, 2)
    }

    /// The same, with windows of `count` samples.
    pub fn over(origin: lnet_sysfs::Origin, texts: &[&str], count: usize) -> Self {
        let mut samples = (0..).zip(texts).map(|(second, text)| {
            let mut changed = crate::model::fixture::sample(second, text);
            changed.origin = origin;
            changed
        });
        let mut window = Window::new(samples.next().unwrap(), count, jiff::tz::TimeZone::UTC);
        let mut diagnosis = Self::new(window.last(), None);
        for sample in samples {
            diagnosis.count(window.last(), &sample);
            window.push(sample);
            if window.is_full() {
                diagnosis.examine(&window, None);
            }
        }
        diagnosis.conclude(window);
        diagnosis
    }
}
