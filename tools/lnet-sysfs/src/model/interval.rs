// SPDX-License-Identifier: MIT OR Apache-2.0

//! Differences between two samples.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use crate::{
    Conn, Count, Field, Kind, LndPeer, Ni, Nid, Object, PeerNi, Record, Sample, Stat, Value,
};

/// Two samples of one node, with each object of the later paired with its earlier self.
///
/// ```no_run
/// use lnet_sysfs::{Filter, Interval, Source};
///
/// let source = Source::new();
/// let before = source.sample(&Filter::local())?;
/// std::thread::sleep(std::time::Duration::from_secs(1));
/// let after = source.sample(&Filter::local())?;
/// for (ni, change) in Interval::new(&before, &after).nis() {
///     println!("{} sends {:?} messages a second", ni.nid, change.per_second(lnet_sysfs::Ni::SEND_COUNT));
/// }
/// # Ok::<(), lnet_sysfs::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Interval<'a> {
    before: &'a Sample,
    after: &'a Sample,
}

impl<'a> Interval<'a> {
    /// Both samples must have been taken with the same filter. A reset is seen for certain only
    /// if that has [`local`](crate::Filter::local) set.
    pub fn new(before: &'a Sample, after: &'a Sample) -> Self {
        Self { before, after }
    }

    /// The time between the samples; zero if they are in the wrong order.
    pub fn elapsed(self) -> Duration {
        let Self { before, after } = self;
        if !before.uptime.is_zero() && after.uptime > before.uptime {
            return after.uptime - before.uptime;
        }
        after.time.duration_since(before.time).unwrap_or_default()
    }

    /// Whether the statistics of `module`, such as `lnet`, were reset in between.
    pub fn was_reset(self, module: &str) -> bool {
        let resets = |sample: &Sample| {
            let root = if module == "lnet" {
                sample.node.as_ref()
            } else {
                sample.lnd(module)
            };
            root?.unsigned("reset_count")
        };
        // The count falls when our module is reloaded, which leaves LNet's counters alone.
        matches!((resets(self.before), resets(self.after)), (Some(before), Some(after)) if after > before)
    }

    /// The change of any object, given its record in each sample.
    pub fn change(self, before: Option<&'a Record>, after: &'a Record) -> Change<'a> {
        Change {
            interval: self,
            before,
            after,
        }
    }

    /// LNet's global counters.
    pub fn counters(self) -> Option<Change<'a>> {
        Some(self.change(self.before.counters.as_ref(), self.after.counters.as_ref()?))
    }

    /// Each driver's totals.
    pub fn lnds(self) -> impl Iterator<Item = (&'a Record, Change<'a>)> {
        let lnds = self.after.lnds.iter();
        lnds.map(move |lnd| {
            (
                lnd,
                self.change(self.before.lnd(lnd.schema().module()), lnd),
            )
        })
    }

    /// Each local interface.
    pub fn nis(self) -> impl Iterator<Item = (&'a Ni, Change<'a>)> {
        self.pair(&self.before.nis, &self.after.nis, |ni| ni.nid)
    }

    /// Each peer NI, followed even if it moved to another peer.
    pub fn peer_nis(self) -> impl Iterator<Item = (&'a PeerNi, Change<'a>)> {
        self.pair(&self.before.peer_nis, &self.after.peer_nis, |peer_ni| {
            peer_ni.nid
        })
    }

    /// Each LND peer.
    pub fn lnd_peers(self) -> impl Iterator<Item = (&'a LndPeer, Change<'a>)> {
        self.pair(&self.before.lnd_peers, &self.after.lnd_peers, ends)
    }

    /// Each pair of NIDs that had errors.
    pub fn failed_peers(self) -> impl Iterator<Item = (&'a LndPeer, Change<'a>)> {
        self.pair(&self.before.failed_peers, &self.after.failed_peers, ends)
    }

    /// Each connection.
    pub fn conns(self) -> impl Iterator<Item = (&'a Conn, Change<'a>)> {
        self.pair(&self.before.conns, &self.after.conns, |conn| conn.id)
    }

    fn pair<T, K>(
        self,
        before: &'a [T],
        after: &'a [T],
        key: fn(&T) -> K,
    ) -> impl Iterator<Item = (&'a T, Change<'a>)>
    where
        T: std::ops::Deref<Target = Record>,
        K: Eq + std::hash::Hash,
    {
        // Mostly nothing has come or gone, and the index is never needed.
        let mut index: Option<HashMap<K, &T>> = None;
        after.iter().enumerate().map(move |(position, now)| {
            let then = before
                .get(position)
                .filter(|then| key(then) == key(now))
                .or_else(|| {
                    let index = index.get_or_insert_with(|| {
                        before.iter().map(|then| (key(then), then)).collect()
                    });
                    index.get(&key(now)).copied()
                });
            (now, self.change(then.map(|then| &**then), now))
        })
    }
}

fn ends(pair: &LndPeer) -> (Nid, Nid) {
    (pair.peer, pair.local)
}

/// How one object changed over an [`Interval`].
#[derive(Clone, Copy)]
pub struct Change<'a> {
    interval: Interval<'a>,
    /// The object in the earlier sample, unless it is new.
    pub before: Option<&'a Record>,
    /// The object in the later sample.
    pub after: &'a Record,
}

impl Change<'_> {
    /// How much a counter rose. After a reset, and for a new object, that is its whole value.
    ///
    /// A counter that fell without a known reset has wrapped if that means a rise of less than
    /// half its range, and the same goes for every other counter of the object. Otherwise the
    /// object was made anew or reset by the stock `lnetctl`.
    ///
    /// It is `None` for a field that is absent, and for one that is not a [`Kind::Counter`].
    pub fn delta(&self, name: &str) -> Option<u64> {
        let position = self.after.schema().position(name)?;
        let field = &self.after.schema().fields()[position];
        if field.kind != Kind::Counter {
            return None;
        }
        let now = count(self.after.at(position)?)?;
        let Some(before) = self.before else {
            return Some(now);
        };
        let shared = Arc::ptr_eq(before.schema(), self.after.schema());
        let then = count(if shared {
            before.at(position)
        } else {
            before.get(name)
        }?)?;
        Some(if self.was_reset(field) {
            now
        } else if now >= then {
            now - then
        } else {
            wrapped(field, then, now)
                .filter(|_| !self.restarted(before))
                .unwrap_or(now)
        })
    }

    /// [`delta`](Self::delta) of a counter that is known when the program is compiled.
    pub fn rise<O>(&self, counter: Stat<O, Count>) -> Option<u64> {
        self.delta(counter.name())
    }

    /// [`rise`](Self::rise) per second.
    pub fn per_second<O>(&self, counter: Stat<O, Count>) -> Option<f64> {
        let seconds = self.interval.elapsed().as_secs_f64();
        (seconds > 0.0).then_some(self.rise(counter)? as f64 / seconds)
    }

    fn was_reset(&self, field: &Field) -> bool {
        let schema = self.after.schema();
        let survives = schema.object() == Object::Node || field.name == "reset_count";
        !survives && self.interval.was_reset(schema.module())
    }

    fn restarted(&self, before: &Record) -> bool {
        let mut counters = self
            .after
            .fields()
            .filter(|(field, _)| field.kind == Kind::Counter);
        counters.any(
            |(field, now)| match (before.unsigned(&field.name), count(now)) {
                (Some(then), Some(now)) => now < then && wrapped(field, then, now).is_none(),
                _ => false,
            },
        )
    }
}

fn count(value: Value<'_>) -> Option<u64> {
    value.number()?.try_into().ok()
}

/// The rise of a counter that fell from `then` to `now`, if a wrap can explain that.
fn wrapped(field: &Field, then: u64, now: u64) -> Option<u64> {
    let range = 1u128 << field.bits.min(64);
    let rise = (range + u128::from(now)).checked_sub(then.into())?;
    (u128::from(then) < range && rise < range / 2).then_some(rise as u64)
}
